//! The operations of `QueuePool`.

use std::sync::Arc;

use gangway_runtime::pool::{Dispatcher, Options, PoolConfig};
use gangway_runtime::{Device, DeviceType, Error, ErrorKind, FinishAction, Kernel, Queue, Result, log};
use parking_lot::Mutex;

use crate::device::handle_of;
use crate::handles::{Handle, get_all};
use crate::values::long;
use crate::{operation, queue, shared};

/// A task is known by its slot: its place in Java's `TaskTable`.
#[shared]
pub mod slots {
    pub const NONE: i32 = -1;
}

/// A seat is the index of one of a pool's queues.
#[shared]
pub mod seats {
    pub const NONE: i32 = -1;
}

#[shared]
struct PoolHandles {
    pool: i64,
}

#[shared]
struct SeatHandles {
    queue: i64,
    device: i64,
}

/// What `PoolStats` holds of the tasks.
#[shared]
struct PoolCounts {
    submitted: i64,
    completed: i64,
    failed: i64,
    cancelled: i64,
    waiting: i64,
}

pub struct Pool {
    pub(crate) dispatcher: Dispatcher<i32>,
    queue_handles: Vec<Handle<Queue>>,
    /// What closing has found. It stays, because Java asks again if its heap had no room for the exception.
    closing_failure: Mutex<Option<Error>>,
}

impl Pool {
    fn keep_for_close(&self, outcome: Result<()>) {
        let Err(later) = outcome else { return };
        let mut kept = self.closing_failure.lock();
        *kept = Some(match kept.take() {
            Some(first) => Error::new(first.kind(), format!("{first}; and then: {later}")),
            None => later,
        });
    }
}

/// The devices that a pool of this type uses.
#[operation("QueuePool.create")]
pub fn pool_devices(device_type: DeviceType, kernels: Vec<Handle<Kernel>>) -> Result<Vec<Handle<Device>>> {
    let kernels = get_all(&kernels)?;
    let config = PoolConfig::select(device_type, &kernels.iter().map(|kernel| &**kernel).collect::<Vec<_>>())?;
    Ok(config.devices.iter().map(handle_of).collect())
}

/// The words of `PoolHandles`, and then those of each seat's `SeatHandles`. A count of 0 stands for the default.
#[operation("QueuePool.Builder.build")]
pub fn open_pool(
    devices: Vec<Handle<Device>>,
    queues_per_device: i32,
    action: FinishAction,
    capacity: i32,
    profiling: bool,
) -> Result<Vec<i64>> {
    let mut config = PoolConfig::new(get_all(&devices)?.into_iter().map(Arc::unwrap_or_clone).collect());
    let given = |count: i32| usize::try_from(count).ok().filter(|&count| count > 0);
    config.queues_per_device = given(queues_per_device).unwrap_or(config.queues_per_device);
    config.capacity = given(capacity).unwrap_or(config.capacity);
    config.action = action;
    config.profiling = profiling;
    let dispatcher = Dispatcher::new(&config)?;
    let queue_handles: Vec<_> = dispatcher.queues().map(|queue| Handle::new(queue.clone())).collect();
    let seats = dispatcher.queues().zip(&queue_handles);
    let seats = seats.map(|(queue, own)| SeatHandles { queue: own.bits(), device: handle_of(queue.device()).bits() });
    let seats: Vec<_> = seats.flat_map(SeatHandles::into_words).collect();
    let pool = Handle::new(Pool { dispatcher, queue_handles, closing_failure: Mutex::new(None) });
    Ok(PoolHandles { pool: pool.bits() }.into_words().into_iter().chain(seats).collect())
}

/// The task's number, or 0 if there is no room. A null action stands for the pool's.
#[operation("QueuePool.submit")]
pub fn offer_task(
    pool: Handle<Pool>,
    slot: i32,
    device: Option<Handle<Device>>,
    action: Option<FinishAction>,
    from_seat: i32,
) -> Result<i64> {
    let device = device.map(Handle::get).transpose()?;
    let options = Options { device: device.as_deref(), action };
    let from = (from_seat != seats::NONE).then_some(from_seat as usize);
    let pool = pool.get().map_err(|closed| Error::new(ErrorKind::Rejected, closed.message()))?;
    Ok(pool.dispatcher.offer(&mut Some(slot), options, from)?.map_or(0, long))
}

/// The slot of a task that will now never run, or `Slots.NONE` if it has started.
#[operation("CompletableFuture.cancel")]
pub fn withdraw_task(pool: Handle<Pool>, number: i64) -> i32 {
    pool.get().ok().and_then(|pool| pool.dispatcher.withdraw(number as u64)).unwrap_or(slots::NONE)
}

/// Null after `forgetPool`.
#[operation("QueuePool.finishAction")]
pub fn pool_action(pool: Handle<Pool>) -> Option<FinishAction> {
    Some(pool.get().ok()?.dispatcher.action())
}

#[operation("QueuePool.setFinishAction")]
pub fn set_pool_action(pool: Handle<Pool>, action: FinishAction) {
    if let Ok(pool) = pool.get() {
        pool.dispatcher.set_action(action);
    }
}

#[operation("QueuePool.flush")]
pub fn flush_pool(pool: Handle<Pool>) -> Result<()> {
    pool.get()?.dispatcher.flush()
}

#[operation("QueuePool.finish")]
pub fn finish_pool(pool: Handle<Pool>) -> Result<()> {
    pool.get()?.dispatcher.finish()
}

#[operation("QueuePool.close")]
pub fn refuse_tasks(pool: Handle<Pool>, leaked: bool) -> Result<()> {
    if leaked {
        log!(Warning, "a QueuePool was never closed: a leak; it is released once its tasks have run");
    }
    pool.get()?.dispatcher.refuse();
    Ok(())
}

/// As `finishPool`, but leaves a failure for `closePool` to throw.
#[operation]
pub fn drain_pool(pool: Handle<Pool>) -> Result<()> {
    let pool = pool.get()?;
    pool.keep_for_close(pool.dispatcher.finish());
    Ok(())
}

/// Another call throws the same failure again.
#[operation]
pub fn close_pool(pool: Handle<Pool>) -> Result<()> {
    let pool = pool.get()?;
    pool.keep_for_close(pool.dispatcher.close());
    pool.closing_failure.lock().clone().map_or(Ok(()), Err)
}

/// Invalidates the handles of a closed pool and of its queues.
#[operation]
pub fn forget_pool(pool: Handle<Pool>) {
    for queue in pool.remove().iter().flat_map(|pool| &pool.queue_handles) {
        queue.remove();
    }
}

/// The words of `PoolCounts`, and then those of each seat's `QueueCounts`. Null after `forgetPool`.
#[operation("QueuePool.stats")]
pub fn pool_stats(pool: Handle<Pool>) -> Option<Vec<i64>> {
    let stats = pool.get().ok()?.dispatcher.stats();
    let counts = PoolCounts {
        submitted: long(stats.submitted),
        completed: long(stats.completed),
        failed: long(stats.failed),
        cancelled: long(stats.cancelled),
        waiting: long(stats.waiting),
    };
    Some(counts.into_words().into_iter().chain(stats.queues.iter().flat_map(queue::counts)).collect())
}
