//! The entry points of `CommandQueue` and `DataRegion`.

use std::sync::Arc;

use gangway_runtime::bridge::OpenRegion;
use gangway_runtime::{Error, ErrorKind, QueueStats, log};
use jni::JNIEnv;
use jni::objects::{JLongArray, JObject, JObjectArray};
use jni_toolbox::jni;

use crate::call::{self, Call};
use crate::gate::gate;
use crate::handles::{BUFFERS, DEVICES, KERNELS, QUEUES, REGIONS};
use crate::values::{long, new_longs};

/// In the order in which `QueueStats` reads them.
pub(crate) fn stats_values(stats: &QueueStats) -> [i64; 8] {
    let QueueStats { launches, bytes_to_device, bytes_to_host, flushes, finishes, .. } = *stats;
    let QueueStats { build_nanos, transfer_nanos, kernel_nanos, .. } = *stats;
    [launches, bytes_to_device, bytes_to_host, flushes, finishes, build_nanos, transfer_nanos, kernel_nanos].map(long)
}

#[jni(package = "dev.gangway", class = "Native")]
fn newQueue<'local>(env: &mut JNIEnv<'local>, device: i64, profiling: bool) -> i64 {
    gate(env, "Device.newQueue", |_| {
        let device = DEVICES.get(device)?;
        Ok(QUEUES.insert(Arc::new(if profiling { device.new_profiling_queue()? } else { device.new_queue()? })))
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn checkRange<'local>(env: &mut JNIEnv<'local>, words: JLongArray<'local>) {
    gate(env, "Range", |env| {
        let mut header = [0; call::RANGE_WORDS];
        env.get_long_array_region(&words, 0, &mut header)?;
        Ok(call::range(&header).map(drop)?)
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn launch<'local>(
    env: &mut JNIEnv<'local>,
    queue: i64,
    kernel: i64,
    count: i32,
    words: JLongArray<'local>,
    objects: JObjectArray<'local>,
) {
    gate(env, "CommandQueue.launch", |env| {
        let (queue, kernel) = (QUEUES.get(queue)?, KERNELS.get(kernel)?);
        Call::with(env, count, &words, &objects, |call| {
            call.with_launch(|range, args| queue.launch(&kernel, range, args))
        })
    })
}

/// The calls that take only variables, by the codes in `Call.java`. `target` is the handle of what was called.
#[jni(package = "dev.gangway", class = "Native")]
fn withVars<'local>(
    env: &mut JNIEnv<'local>,
    code: i32,
    target: i64,
    count: i32,
    words: JLongArray<'local>,
    objects: JObjectArray<'local>,
) -> i64 {
    gate(env, VAR_CALLS.get(code as usize).unwrap_or(&"?"), |env| {
        Call::with(env, count, &words, &objects, |call| {
            let (vars, queue) = (call.vars()?, || QUEUES.get(target));
            match code {
                0 => Ok(REGIONS.insert(Arc::new(OpenRegion::new(&*queue()?, &vars)?))),
                1 => queue()?.enter(&vars).map(|()| 0),
                2 => queue()?.exit(&vars).map(|()| 0),
                3 => queue()?.force_exit(&vars).map(|()| 0),
                4 => queue()?.update(&vars).map(|()| 0),
                5 => Ok(BUFFERS.insert(Arc::new(queue()?.buffer(&vars[0])?))),
                6 => REGIONS.close(target, |region| region.close(&vars)).unwrap_or(Ok(())).map(|()| 0),
                7 => DEVICES.get(target)?.is_present(&vars[0]).map(i64::from),
                _ => unreachable!("no call has the code {code}"),
            }
        })
    })
}

const VAR_CALLS: [&str; 8] = [
    "CommandQueue.data",
    "CommandQueue.enter",
    "CommandQueue.exit",
    "CommandQueue.forceExit",
    "CommandQueue.update",
    "CommandQueue.buffer",
    "DataRegion.close",
    "Device.isPresent",
];

#[jni(package = "dev.gangway", class = "Native")]
fn transfer<'local>(
    env: &mut JNIEnv<'local>,
    queue: i64,
    write: bool,
    buffer: i64,
    offset: i64,
    words: JLongArray<'local>,
    objects: JObjectArray<'local>,
) {
    gate(env, if write { "CommandQueue.write" } else { "CommandQueue.read" }, |env| {
        let (queue, buffer) = (QUEUES.get(queue)?, BUFFERS.get(buffer)?);
        let negative = |_| Error::new(ErrorKind::Bounds, format!("the offset must not be negative: {offset}"));
        let offset = u64::try_from(offset).map_err(negative)?;
        Call::with(env, 1, &words, &objects, |call| {
            let var = &call.vars()?[0];
            if write { queue.write(&buffer, offset, var) } else { queue.read(&buffer, offset, var) }
        })
    })
}

#[jni(package = "dev.gangway", class = "Native")]
fn flush<'local>(env: &mut JNIEnv<'local>, queue: i64) {
    gate(env, "CommandQueue.flush", |_| Ok(QUEUES.get(queue)?.flush()?))
}

#[jni(package = "dev.gangway", class = "Native")]
fn finish<'local>(env: &mut JNIEnv<'local>, queue: i64) {
    gate(env, "CommandQueue.finish", |_| Ok(QUEUES.get(queue)?.finish()?))
}

#[jni(package = "dev.gangway", class = "Native")]
fn isIdle<'local>(env: &mut JNIEnv<'local>, queue: i64) -> bool {
    gate(env, "CommandQueue.isIdle", |_| Ok(QUEUES.get(queue)?.is_idle()?))
}

#[jni(package = "dev.gangway", class = "Native")]
fn queueStats<'local>(env: &mut JNIEnv<'local>, queue: i64) -> JObject<'local> {
    gate(env, "CommandQueue.stats", |env| new_longs(env, &stats_values(&QUEUES.get(queue)?.stats())))
}

#[jni(package = "dev.gangway", class = "Native")]
fn queueHandle<'local>(env: &mut JNIEnv<'local>, queue: i64) -> i64 {
    gate(env, "CommandQueue.nativeHandle", |_| Ok(QUEUES.get(queue)?.native_handle()? as i64))
}

#[jni(package = "dev.gangway", class = "Native")]
fn closeQueue<'local>(env: &mut JNIEnv<'local>, handle: i64, leaked: bool) {
    gate(env, "CommandQueue.close", |_| {
        let Ok(queue) = QUEUES.get(handle) else { return Ok(()) };
        if leaked {
            log!(Warning, "a CommandQueue on {} was never closed: a leak; it is released now", queue.device());
        }
        let outcome = queue.close();
        // A pool's queue refuses, and stays open.
        if queue.is_closed() {
            QUEUES.remove(handle);
        }
        match outcome {
            Err(failure) if leaked => log!(Error, "a command of a queue that was never closed failed: {failure}"),
            outcome => outcome?,
        }
        Ok(())
    })
}

/// Ends a region without copying anything back.
#[jni(package = "dev.gangway", class = "Native")]
fn abandonRegion<'local>(env: &mut JNIEnv<'local>, region: i64, leaked: bool) {
    gate(env, "DataRegion.close", |_| {
        let abandon = |region: &OpenRegion| {
            if leaked {
                log!(Warning, "a DataRegion was never closed: a leak; it is released now, and nothing is copied back");
            }
            region.close(&[])
        };
        Ok(REGIONS.close(region, abandon).unwrap_or(Ok(()))?)
    })
}
