//! Jobs whose cost must grow in step with their size. `tests/checks/growth` counts their instructions at two sizes.

use std::sync::mpsc;

use gangway_runtime::pool::{Pool, PoolConfig};
use gangway_runtime::{Device, ElementType, Kernel, Queue, Range, Result, Var};

fn size() -> usize {
    std::env::var("GANGWAY_GROWTH_SIZE").map_or(100, |size| size.parse().expect("the size is a number"))
}

fn shuffled<T>(mut all: Vec<T>) -> Vec<T> {
    fastrand::Rng::with_seed(1).shuffle(&mut all);
    all
}

fn queues() -> Result<Vec<Queue>> {
    (0..size()).map(|_| Device::host().new_queue()).collect::<Result<_>>().map(shuffled)
}

#[test]
fn open_queues() -> Result<()> {
    for queue in queues()? {
        queue.close()?;
        assert!(queue.is_closed());
    }
    Ok(())
}

#[test]
fn readers_of_one_buffer() -> Result<()> {
    let (queues, saxpy, range) = (queues()?, Kernel::saxpy(), Range::of(&[1])?);
    let buffer = || Device::host().allocate(ElementType::Float, 1);
    let (x, mut result) = (buffer()?, [0.0f32]);
    queues[0].write(&x, 0, &Var::of(&[3.0f32]))?;
    let targets = queues.iter().map(|_| buffer()).collect::<Result<Vec<_>>>()?;
    for (queue, y) in queues.iter().zip(&targets) {
        queue.launch(&saxpy, range, &[2.0f32.into(), Var::of_buffer(&x).into(), Var::of_buffer(y).into()])?;
    }
    // This one must come after them all.
    queues[0].launch(&saxpy, range, &[1.0f32.into(), Var::of_buffer(&targets[0]).into(), Var::of_buffer(&x).into()])?;
    queues[0].finish()?;
    queues[0].read(&targets[size() - 1], 0, &Var::of_mut(&mut result))?;
    assert_eq!(result, [6.0]);
    Ok(())
}

#[test]
fn cancels_in_random_order() -> Result<()> {
    let mut config = PoolConfig::new(vec![Device::host()]);
    (config.queues_per_device, config.capacity) = (1, size() + 1);
    let (pool, (release, released)) = (Pool::new(&config)?, mpsc::channel::<()>());
    pool.submit(move |_| Ok(released.recv().ok()))?;
    let tasks = (0..size()).map(|_| pool.submit(|_| Ok(()))).collect::<Result<_>>()?;
    assert!(shuffled(tasks).iter().all(|task| task.cancel()));
    drop(release);
    pool.close()
}
