//! The pool as a Rust program uses it.

use std::sync::{Arc, Barrier, mpsc};
use std::thread;
use std::time::Duration;

use gangway_runtime::pool::{Options, Pool, PoolConfig, Task};
use gangway_runtime::{Device, ElementType, Error, ErrorKind, FinishAction, Kernel, Queue, Range, Result, Var};

fn host_pool(queues: usize, capacity: usize) -> Result<Pool> {
    let mut config = PoolConfig::new(vec![Device::host()]);
    (config.queues_per_device, config.capacity) = (queues, capacity);
    Pool::new(&config)
}

/// Keeps one queue busy until the sender is dropped.
fn block(pool: &Pool) -> Result<mpsc::Sender<()>> {
    let ((release, released), started) = (mpsc::channel(), Arc::new(Barrier::new(2)));
    let starts = Arc::clone(&started);
    pool.submit(move |_| {
        starts.wait();
        Ok(released.recv().ok())
    })?;
    started.wait();
    Ok(release)
}

fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn a_closure_launches_and_its_action_follows() -> Result<()> {
    let pool = host_pool(1, 8)?;
    pool.set_action(FinishAction::Flush);
    let task = pool.submit(|queue| {
        let (x, mut y) = ([1.0f32, 2.0], [10.0f32, 20.0]);
        let arguments = [2.0f32.into(), Var::of(&x).into(), Var::of_mut(&mut y).into()];
        queue.launch(&Kernel::saxpy(), Range::of(&[2])?, &arguments)?;
        Ok(y)
    })?;
    assert_eq!(task.join()?, [12.0, 24.0]);
    pool.submit_with(Options { device: Some(&Device::host()), action: Some(FinishAction::Finish) }, |_| Ok(()))?;
    pool.finish()?;
    let stats = pool.stats();
    assert_eq!((stats.completed, stats.queues[0].flushes, stats.queues[0].finishes), (2, 1, 1));
    Ok(())
}

#[test]
fn errors_and_panics_reach_their_own_task() -> Result<()> {
    let pool = host_pool(1, 8)?;
    let fails = pool.submit(|_| Err::<(), _>(Error::new(ErrorKind::Data, "mine")))?;
    let panics: Task<()> = pool.submit(|_| panic!("on purpose"))?;
    assert_eq!(pool.submit(|_| Ok(7))?.join()?, 7);
    assert_eq!(kind(fails.join()), Some(ErrorKind::Data));
    assert!(panics.join().is_err_and(|error| error.message().contains("on purpose")));
    assert_eq!(pool.stats().failed, 2);
    Ok(())
}

#[test]
fn a_full_pool_waits_and_cancelling_makes_room() -> Result<()> {
    let pool = host_pool(1, 1)?;
    let release = block(&pool)?;
    let waiting: Task<()> = pool.submit(|_| unreachable!("it is cancelled"))?;
    assert!(pool.try_submit(Options::default(), Duration::from_millis(5), |_| Ok(()))?.is_none());
    let last = thread::scope(|scope| {
        let submitter = scope.spawn(|| pool.submit(|_| Ok(3)));
        assert!(waiting.cancel() && !waiting.cancel());
        submitter.join().unwrap()
    })?;
    drop(release);
    assert_eq!((kind(waiting.join()), last.join()?), (Some(ErrorKind::Rejected), 3));
    let stats = pool.stats();
    assert_eq!((stats.submitted, stats.cancelled, stats.failed), (3, 1, 0));
    Ok(())
}

fn fibonacci(pool: &Arc<Pool>, n: u32) -> Result<Task<u32>> {
    let own = Arc::clone(pool);
    pool.submit(
        move |_| if n < 2 { Ok(n) } else { Ok(fibonacci(&own, n - 1)?.join()? + fibonacci(&own, n - 2)?.join()?) },
    )
}

#[test]
fn nested_waits_work_on_one_queue_also_after_the_spare_threads_have_ended() -> Result<()> {
    let pool = Arc::new(host_pool(1, 1)?);
    assert_eq!(fibonacci(&pool, 10)?.join()?, 55);
    thread::sleep(Duration::from_millis(1200));
    assert_eq!(fibonacci(&pool, 5)?.join()?, 5);
    pool.close()
}

#[test]
fn closing_runs_accepted_tasks_and_is_refused_from_within() -> Result<()> {
    let pool = Arc::new(host_pool(1, 8)?);
    let own = Arc::clone(&pool);
    let inside = pool.submit(move |queue| Ok([kind(own.finish()), kind(own.close()), kind(queue.close())]))?;
    pool.close()?;
    assert!(inside.is_done() && pool.is_closed());
    assert_eq!(inside.join()?, [Some(ErrorKind::State); 3]);
    assert_eq!(kind(pool.submit(|_| Ok(()))), Some(ErrorKind::Rejected));
    pool.close()
}

#[test]
fn a_task_may_drop_the_last_reference_to_its_pool() -> Result<()> {
    let pool = host_pool(1, 8)?;
    let (send, receive) = mpsc::channel::<Pool>();
    let task = pool.submit(move |queue| Ok((receive.recv().is_ok(), queue.clone())))?;
    send.send(pool).unwrap();
    let (dropped, queue) = task.join()?;
    assert!(dropped);
    while !queue.is_closed() {
        thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

#[test]
fn an_impossible_configuration_is_refused() {
    for refused in [host_pool(0, 1), host_pool(1, 0), host_pool(usize::MAX, 1), Pool::new(&PoolConfig::new(vec![]))] {
        assert_eq!(kind(refused), Some(ErrorKind::Argument));
    }
}

#[test]
fn neither_of_two_closes_returns_before_the_commands_are_complete() -> Result<()> {
    const SIDE: u64 = 768;
    let device = Device::host();
    let enqueue = move |queue: &Queue| {
        let [a, c] = [(); 2].map(|()| queue.device().allocate(ElementType::Float, SIDE * SIDE));
        let (a, c) = (a?, c?);
        let (a, c) = (Var::of_buffer(&a), Var::of_buffer(&c));
        let arguments = [(SIDE as i32).into(), 1.0f32.into(), a.into(), a.into(), 0.0f32.into(), c.into()];
        (0..4).try_for_each(|_| queue.launch(&Kernel::sgemm(), Range::of(&[SIDE, SIDE])?, &arguments))
    };
    // Each closer gives the time of the kernels that were complete when its close returned.
    let race = |close: &(dyn Fn() -> Result<u64> + Sync)| {
        let [first, second] = thread::scope(|scope| [(); 2].map(|()| scope.spawn(close)).map(|closer| closer.join()));
        assert_eq!(first.unwrap()?, second.unwrap()?);
        Result::Ok(())
    };

    let queue = device.new_profiling_queue()?;
    enqueue(&queue)?;
    race(&|| queue.close().map(|()| queue.stats().kernel_nanos))?;

    let mut config = PoolConfig::new(vec![device]);
    (config.queues_per_device, config.profiling) = (1, true);
    let pool = Pool::new(&config)?;
    pool.submit(enqueue)?.join()?;
    race(&|| pool.close().map(|()| pool.stats().queues[0].kernel_nanos))
}
