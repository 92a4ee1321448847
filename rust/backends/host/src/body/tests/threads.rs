//! Who runs the parts. Threads meet each other here, so no test depends on how fast they are.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use gangway_kernel::{Part, kernel, plugin};
use parking_lot::Mutex;

use super::super::{for_each_part, threads};
use super::*;

/// Whether a second thread arrived, or there can be none.
fn meet(arrived: &AtomicI32) -> bool {
    let start = Instant::now();
    arrived.fetch_add(1, SeqCst);
    while arrived.load(SeqCst) < threads().min(2) as i32 {
        if start.elapsed() > Duration::from_secs(60) {
            return false;
        }
        thread::sleep(Duration::from_micros(200));
    }
    true
}

/// The indices from `first_meeting` on need a second thread; if there are any, those before are slow.
#[kernel]
fn heavy(part: Part, first_meeting: usize, arrived: &[AtomicI32]) {
    if part.x().start >= first_meeting {
        assert!(meet(&arrived[0]), "no second thread came");
    } else if first_meeting < part.size()[0] {
        thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn a_few_heavy_items_use_several_threads() {
    let body = load(plugin!(heavy), "heavy").unwrap();
    let run = |size: usize, first_meeting: u64| launch(&body, range(&[size]), &[scalar(first_meeting), array(&[0])]);
    run(2, 0).unwrap();
    // Even when the kernel has a long record of being light.
    for _ in 0..100 {
        run(1000, u64::MAX).unwrap();
    }
    run(3, if threads() > 1 { 1 } else { 0 }).unwrap();
}

#[test]
fn many_callers_share_the_team() {
    thread::scope(|scope| {
        for parts in [0, 1, 2, 3, 50, 1000] {
            scope.spawn(move || {
                for _ in 0..200 {
                    let calls: Vec<_> = (0..parts).map(|_| AtomicUsize::new(0)).collect();
                    for_each_part(parts, &|part| _ = calls[part].fetch_add(1, SeqCst));
                    assert!(calls.iter().all(|calls| calls.load(SeqCst) == 1));
                }
            });
        }
    });
}

#[test]
fn a_helper_wakes_again_and_passes_its_panic_on() {
    let caller = thread::current().id();
    for _ in 0..3 {
        let (arrived, seen) = (AtomicI32::new(0), Mutex::new(HashSet::new()));
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            for_each_part(2, &|_| {
                seen.lock().insert(thread::current().id());
                if meet(&arrived) && thread::current().id() != caller {
                    resume_unwind(Box::new(()));
                }
            });
        }));
        assert_eq!((seen.lock().len(), outcome.is_err()), (threads().min(2), threads() > 1));
        thread::sleep(Duration::from_millis(5));
    }
}
