use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use shuttle::scheduler::{PctScheduler, RandomScheduler};
use shuttle::{Config, Runner, thread};

use crate::model::{Latch, Pool};
use crate::scheduler::{Counts, Refusal};

/// Runs a scenario under seeded random schedules, and under schedules that pre-empt a few times at random points.
fn check(scenario: fn()) {
    let rounds = std::env::var("GANGWAY_MODEL_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    Runner::new(RandomScheduler::new_from_seed(1, rounds), Config::new()).run(scenario);
    Runner::new(PctScheduler::new_from_seed(2, 4, rounds), Config::new()).run(scenario);
}

#[test]
fn an_accepted_task_runs_once_or_is_withdrawn_whenever_the_pool_stops() {
    check(|| {
        let pool = Pool::start(1, 2, 2);
        let submitters = [false, true].map(|cancels| {
            let pool = pool.clone();
            thread::spawn(move || {
                let accepted = (0..3).filter_map(|_| pool.offer(None, |_| ()).ok());
                let withdraw = |number| cancels && pool.scheduler.withdraw(number).is_some();
                accepted.map(|future| (withdraw(future.number), future)).collect::<Vec<_>>()
            })
        });
        assert!(pool.scheduler.counts().waiting <= 2);
        pool.scheduler.stop();
        assert!(pool.scheduler.is_closed());
        let counts = pool.scheduler.counts();
        let tasks: Vec<_> = submitters.into_iter().flat_map(|thread| thread.join().unwrap()).collect();
        assert!(tasks.iter().all(|(withdrawn, future)| future.done.is_open() != *withdrawn));
        let withdrawn = tasks.iter().filter(|(withdrawn, _)| *withdrawn).count() as u64;
        assert_eq!(counts, Counts { submitted: tasks.len() as u64, withdrawn, waiting: 0 });
    });
}

#[test]
fn a_pool_is_full_exactly_at_its_capacity() {
    check(|| {
        let (pool, started, release) = (Pool::start(1, 1, 2), Latch::default(), Latch::default());
        let (starts, waits) = (started.clone(), release.clone());
        pool.submit(None, move |_| {
            starts.open();
            waits.wait();
        });
        started.wait();
        let waiting = [pool.submit(None, |_| ()), pool.submit(None, |_| ())];
        assert_eq!(pool.offer(None, |_| ()).err(), Some(Refusal::Full));
        assert!(pool.scheduler.withdraw(waiting[0].number).is_some());
        pool.submit(None, |_| ());
        release.open();
        pool.scheduler.stop();
        assert_eq!(pool.offer(None, |_| ()).err(), Some(Refusal::Closed));
    });
}

/// The first task blocks until the second has run, so a seat that sleeps through either is a deadlock.
#[test]
fn no_task_waits_while_a_seat_that_suits_it_is_idle() {
    check(|| {
        let pool = Pool::start(2, 2, 8);
        for (first, second) in [(None, Some(0)), (None, Some(1)), (Some(1), None)] {
            let release = Latch::default();
            let waits = release.clone();
            let blocked = pool.submit(first, move |_| waits.wait());
            pool.submit(second, move |seat| {
                assert!(second.is_none_or(|device| usize::from(device) == seat.index / 2));
                release.open();
            });
            blocked.done.wait();
        }
        pool.scheduler.stop();
    });
}

#[test]
fn settling_waits_for_descendants() {
    check(|| {
        let (pool, ran) = (Pool::start(1, 2, 1), Arc::new(AtomicBool::new(false)));
        let runs = ran.clone();
        pool.submit(None, move |seat| {
            seat.submit(None, |_| ());
            seat.submit(None, move |seat| drop(seat.submit(None, move |_| runs.store(true, SeqCst))));
        });
        let other = pool.clone();
        let later = thread::spawn(move || {
            let _ = other.offer(None, |_| ());
            other.scheduler.settle();
        });
        pool.scheduler.settle();
        assert!(ran.load(SeqCst));
        later.join().unwrap();
        pool.scheduler.stop();
    });
}

#[test]
fn nested_waits_end_on_one_seat() {
    check(|| {
        let pool = Pool::start(1, 1, 8);
        let parent = pool.submit(None, |seat| {
            seat.join(&seat.submit(None, |seat| seat.join(&seat.submit(None, |_| ()))));
        });
        let awaited = parent.clone();
        let follower = pool.submit(None, move |seat| seat.join(&awaited));
        pool.scheduler.settle();
        assert!(parent.done.is_open() && follower.done.is_open());
        pool.scheduler.stop();
    });
}

#[test]
fn tasks_on_two_devices_can_wait_for_each_others_device() {
    check(|| {
        let pool = Pool::start(2, 1, 8);
        let parents =
            [0, 1].map(|own| pool.submit(Some(own), move |seat| seat.join(&seat.submit(Some(1 - own), |_| ()))));
        let bystander = pool.submit(None, |_| ());
        parents.iter().chain([&bystander]).for_each(|future| future.done.wait());
        pool.scheduler.stop();
    });
}

#[test]
fn a_lender_resumes_before_an_unrelated_task_starts() {
    check(|| {
        let (pool, all_submitted) = (Pool::start(1, 1, 8), Latch::default());
        let waits = all_submitted.clone();
        let parent = pool.submit(None, move |seat| {
            waits.wait();
            seat.join(&seat.submit(None, |_| ()));
        });
        let unrelated = pool.submit(None, move |_| assert!(parent.done.is_open()));
        all_submitted.open();
        unrelated.done.wait();
        pool.scheduler.stop();
    });
}
