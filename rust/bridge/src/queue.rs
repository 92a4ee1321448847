//! The operations of `CommandQueue` and `DataRegion`.

use gangway_runtime::bridge::{Errand, OpenRegion};
use gangway_runtime::{Device, DeviceBuffer, Error, ErrorKind, Kernel, Queue, QueueStats, Result, log};

use crate::call::{Packed, with_args, with_java_vars, with_launch, with_vars};
use crate::handles::Handle;
use crate::values::long;
use crate::{operation, shared};

/// What `QueueStats` holds.
#[shared]
pub struct QueueCounts {
    launches: i64,
    bytes_to_device: i64,
    bytes_to_host: i64,
    flushes: i64,
    finishes: i64,
    build_nanos: i64,
    transfer_nanos: i64,
    kernel_nanos: i64,
}

pub(crate) fn counts(stats: &QueueStats) -> [i64; QueueCounts::WORDS] {
    let counts = QueueCounts {
        launches: long(stats.launches),
        bytes_to_device: long(stats.bytes_to_device),
        bytes_to_host: long(stats.bytes_to_host),
        flushes: long(stats.flushes),
        finishes: long(stats.finishes),
        build_nanos: long(stats.build_nanos),
        transfer_nanos: long(stats.transfer_nanos),
        kernel_nanos: long(stats.kernel_nanos),
    };
    counts.into_words()
}

#[operation("Device.newQueue")]
pub fn new_queue(device: Handle<Device>, profiling: bool) -> Result<Handle<Queue>> {
    let device = device.get()?;
    if profiling { device.new_profiling_queue() } else { device.new_queue() }.map(Handle::new)
}

#[operation("CommandQueue.launch", waits)]
pub fn launch(queue: Handle<Queue>, kernel: Handle<Kernel>, call: &impl Packed) -> Result<()> {
    if let Some(launched) = Errand::take_launched() {
        return with_java_vars(call, |var| launched.copy_back(var));
    }
    let (queue, kernel) = (queue.get()?, kernel.get()?);
    with_launch(call, |range, args| queue.launch(&kernel, range, args))
}

#[operation("CommandQueue.data", waits)]
pub fn open_region(queue: Handle<Queue>, call: &impl Packed) -> Result<Handle<OpenRegion>> {
    with_vars(call, |vars| OpenRegion::new(&*queue.get()?, vars).map(Handle::new))
}

#[operation("DataRegion.close", waits)]
pub fn close_region(region: Handle<OpenRegion>, call: &impl Packed) -> Result<()> {
    with_vars(call, |vars| region.close(|region| region.close(vars)).unwrap_or(Ok(())))
}

/// Ends a region without copying anything back.
#[operation("DataRegion.close")]
pub fn abandon_region(region: Handle<OpenRegion>, leaked: bool) -> Result<()> {
    let abandon = |region: &OpenRegion| {
        if leaked {
            log!(Warning, "a DataRegion was never closed: a leak; it is released now, and nothing is copied back");
        }
        region.close(&[])
    };
    region.close(abandon).unwrap_or(Ok(()))
}

#[operation("CommandQueue.enter", waits)]
pub fn enter(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with_vars(call, |vars| queue.get()?.enter(vars))
}

#[operation("CommandQueue.exit", waits)]
pub fn exit(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with_vars(call, |vars| queue.get()?.exit(vars))
}

#[operation("CommandQueue.forceExit", waits)]
pub fn force_exit(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with_vars(call, |vars| queue.get()?.force_exit(vars))
}

#[operation("CommandQueue.update", waits)]
pub fn update(queue: Handle<Queue>, call: &impl Packed) -> Result<()> {
    with_vars(call, |vars| queue.get()?.update(vars))
}

/// A buffer that stands for the call's one variable, which is mapped.
#[operation("CommandQueue.buffer", waits)]
pub fn view(queue: Handle<Queue>, call: &impl Packed) -> Result<Handle<DeviceBuffer>> {
    with_vars(call, |vars| queue.get()?.buffer(&vars[0]).map(Handle::new))
}

#[operation("CommandQueue.write", waits)]
pub fn write(queue: Handle<Queue>, target: Handle<DeviceBuffer>, offset: i64, call: &impl Packed) -> Result<()> {
    let (queue, target, offset) = (queue.get()?, target.get()?, position(offset)?);
    with_vars(call, |vars| queue.write(&target, offset, &vars[0]))
}

#[operation("CommandQueue.read", waits)]
pub fn read(queue: Handle<Queue>, source: Handle<DeviceBuffer>, offset: i64, call: &impl Packed) -> Result<()> {
    let (queue, source, offset) = (queue.get()?, source.get()?, position(offset)?);
    with_vars(call, |vars| queue.read(&source, offset, &vars[0]))
}

pub(crate) fn position(offset: i64) -> Result<u64> {
    offset.try_into().map_err(|_| Error::new(ErrorKind::Bounds, format!("the offset must not be negative: {offset}")))
}

#[operation("CommandQueue.copy", waits)]
pub fn copy(
    queue: Handle<Queue>,
    source: Handle<DeviceBuffer>,
    source_offset: i64,
    target: Handle<DeviceBuffer>,
    target_offset: i64,
    length: i64,
) -> Result<()> {
    let length = length
        .try_into()
        .map_err(|_| Error::new(ErrorKind::Bounds, format!("the length must not be negative: {length}")))?;
    queue.get()?.copy(&*source.get()?, position(source_offset)?, &*target.get()?, position(target_offset)?, length)
}

/// The call's one argument is the value.
#[operation("CommandQueue.fill", waits)]
pub fn fill(queue: Handle<Queue>, target: Handle<DeviceBuffer>, call: &impl Packed) -> Result<()> {
    with_args(call, |args| queue.get()?.fill(&*target.get()?, args[0]))
}

#[operation("CommandQueue.flush")]
pub fn flush(queue: Handle<Queue>) -> Result<()> {
    queue.get()?.flush()
}

#[operation("CommandQueue.finish", waits)]
pub fn finish(queue: Handle<Queue>) -> Result<()> {
    match queue.get() {
        Ok(queue) if !queue.is_closed() => queue.finish(),
        // Another thread has closed it while this call waited, and has had its failures.
        _ if Errand::has_settled() => Ok(()),
        closed => closed?.finish(),
    }
}

#[operation("CommandQueue.isIdle")]
pub fn is_idle(queue: Handle<Queue>) -> Result<bool> {
    queue.get()?.is_idle()
}

#[operation("CommandQueue.stats")]
pub fn queue_stats(queue: Handle<Queue>) -> Result<[i64; QueueCounts::WORDS]> {
    Ok(counts(&queue.get()?.stats()))
}

#[operation("CommandQueue.nativeHandle")]
pub fn queue_handle(queue: Handle<Queue>) -> Result<i64> {
    queue.get()?.native_handle().map(u64::cast_signed)
}

#[operation("CommandQueue.close", waits)]
pub fn close_queue(queue: Handle<Queue>) -> Result<()> {
    release_queue(queue, false)
}

/// As `closeQueue`, for a clean-up, which can load no class and may find the heap full.
#[operation("CommandQueue.close")]
pub fn release_queue(handle: Handle<Queue>, leaked: bool) -> Result<()> {
    let Ok(queue) = handle.get() else { return Ok(()) };
    if leaked {
        log!(Warning, "a CommandQueue on {} was never closed: a leak; it is released now", queue.device());
    }
    let outcome = queue.close();
    // A pool's queue refuses, and stays open.
    if queue.is_closed() {
        handle.remove();
    }
    match outcome {
        Err(failure) if leaked => log!(Error, "a command of a queue that was never closed failed: {failure}"),
        outcome => outcome?,
    }
    Ok(())
}
