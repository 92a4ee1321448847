//! The entry points of `PoolNative.java`. A task is a slot in Java's table of waiting tasks.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use gangway_runtime::pool::{Dispatcher, Options, PoolConfig};
use gangway_runtime::{DeviceType, Error, ErrorKind, Result, log};
use jni::JNIEnv;
use jni::objects::{JLongArray, JObject};
use jni_toolbox::jni;

use crate::device::handle_of;
use crate::enums;
use crate::gate::{gate, quiet_gate};
use crate::handles::{DEVICES, Handles, KERNELS, Kind, QUEUES, lock};
use crate::queue::stats_values;
use crate::values::{long, longs, new_longs};

struct Pool {
    dispatcher: Dispatcher<i32>,
    queue_handles: Vec<i64>,
    /// What closing has found. It stays, because Java asks again if its heap had no room for the exception.
    closing_failure: Mutex<Option<Error>>,
}

impl Pool {
    fn keep_for_close(&self, outcome: Result<()>) {
        let Err(later) = outcome else { return };
        let mut kept = lock(&self.closing_failure);
        *kept = Some(match kept.take() {
            Some(first) => Error::new(first.kind(), format!("{first}; and then: {later}")),
            None => later,
        });
    }
}

const STOP: i32 = -1;

static POOLS: Handles<Pool> = Handles::new(Kind::Pool);

thread_local! {
    /// A worker's pool and seat. This spares each task a look-up, on a count that the submitters are changing.
    static SEAT: RefCell<Option<(Arc<Pool>, usize)>> = const { RefCell::new(None) };
}

#[inline]
fn on_seat<T>(call: impl FnOnce(&Dispatcher<i32>, usize) -> T) -> Result<T> {
    let answer = SEAT.with_borrow(|seat| seat.as_ref().map(|(pool, seat)| call(&pool.dispatcher, *seat)));
    answer.ok_or_else(|| Error::new(ErrorKind::State, "this thread is not a pool's worker"))
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn select<'local>(
    env: &mut JNIEnv<'local>,
    device_type: JObject<'local>,
    kernels: JLongArray<'local>,
) -> JObject<'local> {
    gate(env, "QueuePool.create", |env| {
        // SAFETY: the native method declares the parameter as a `DeviceType`.
        let device_type = unsafe { enums::read::<DeviceType>(env, &device_type) }?;
        let kernels = longs(env, kernels)?.into_iter().map(|kernel| KERNELS.get(kernel)).collect::<Result<Vec<_>>>()?;
        let config = PoolConfig::select(device_type, &kernels.iter().map(|kernel| &**kernel).collect::<Vec<_>>())?;
        new_longs(env, &config.devices.iter().map(handle_of).collect::<Vec<_>>())
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn open<'local>(
    env: &mut JNIEnv<'local>,
    devices: JLongArray<'local>,
    queues_per_device: i32,
    action: JObject<'local>,
    capacity: i32,
    profiling: bool,
) -> JObject<'local> {
    gate(env, "QueuePool.Builder.build", |env| {
        let devices = longs(env, devices)?.into_iter().map(|device| Ok((*DEVICES.get(device)?).clone()));
        let mut config = PoolConfig::new(devices.collect::<Result<_>>()?);
        let given = |count: i32| usize::try_from(count).ok().filter(|&count| count > 0);
        config.queues_per_device = given(queues_per_device).unwrap_or(config.queues_per_device);
        config.capacity = given(capacity).unwrap_or(config.capacity);
        // SAFETY: the native method declares the parameter as a `FinishAction`.
        config.action = unsafe { enums::read(env, &action) }?;
        config.profiling = profiling;
        let dispatcher = Dispatcher::new(&config)?;
        let queue_handles: Vec<_> = dispatcher.queues().map(|queue| QUEUES.insert(Arc::new(queue.clone()))).collect();
        let pairs = dispatcher.queues().zip(&queue_handles).map(|(queue, &own)| [own, handle_of(queue.device())]);
        let mut handles: Vec<_> = pairs.flatten().collect();
        handles
            .insert(0, POOLS.insert(Arc::new(Pool { dispatcher, queue_handles, closing_failure: Mutex::new(None) })));
        new_longs(env, &handles)
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn offer<'local>(
    env: &mut JNIEnv<'local>,
    pool: i64,
    slot: i32,
    device: i64,
    action: JObject<'local>,
    from: i32,
) -> i64 {
    gate(env, "QueuePool.submit", |env| {
        let device = (device != 0).then(|| DEVICES.get(device)).transpose()?;
        // SAFETY: the native method declares the parameter as a `FinishAction`.
        let action = (!action.is_null()).then(|| unsafe { enums::read(env, &action) }).transpose()?;
        let options = Options { device: device.as_deref(), action };
        let from = usize::try_from(from).ok();
        let pool = POOLS.get(pool).map_err(|closed| Error::new(ErrorKind::Rejected, closed.message()))?;
        Ok(pool.dispatcher.offer(&mut Some(slot), options, from)?.map_or(0, long))
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn withdraw<'local>(env: &mut JNIEnv<'local>, pool: i64, number: i64) -> i32 {
    gate(env, "CompletableFuture.cancel", |_| {
        Ok(POOLS.get(pool).ok().and_then(|pool| pool.dispatcher.withdraw(number as u64)).unwrap_or(-1))
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn action<'local>(env: &mut JNIEnv<'local>, pool: i64) -> JObject<'local> {
    gate(env, "QueuePool.finishAction", |env| {
        POOLS.get(pool).map_or(Ok(JObject::null()), |pool| enums::constant(env, pool.dispatcher.action()))
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn setAction<'local>(env: &mut JNIEnv<'local>, pool: i64, action: JObject<'local>) {
    gate(env, "QueuePool.setFinishAction", |env| {
        // SAFETY: the native method declares the parameter as a `FinishAction`.
        let action = unsafe { enums::read(env, &action) }?;
        if let Ok(pool) = POOLS.get(pool) {
            pool.dispatcher.set_action(action);
        }
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn flush<'local>(env: &mut JNIEnv<'local>, pool: i64) {
    gate(env, "QueuePool.flush", |_| Ok(POOLS.get(pool)?.dispatcher.flush()?))
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn finish<'local>(env: &mut JNIEnv<'local>, pool: i64) {
    gate(env, "QueuePool.finish", |_| Ok(POOLS.get(pool)?.dispatcher.finish()?))
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn refuse<'local>(env: &mut JNIEnv<'local>, pool: i64, leaked: bool) {
    gate(env, "QueuePool.close", |_| {
        if leaked {
            log!(Warning, "a QueuePool was never closed: a leak; it is released once its tasks have run");
        }
        POOLS.get(pool)?.dispatcher.refuse();
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn drain<'local>(env: &mut JNIEnv<'local>, pool: i64) {
    quiet_gate(env, |_| {
        let pool = POOLS.get(pool)?;
        pool.keep_for_close(pool.dispatcher.finish());
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn close<'local>(env: &mut JNIEnv<'local>, pool: i64) {
    quiet_gate(env, |_| {
        let pool = POOLS.get(pool)?;
        pool.keep_for_close(pool.dispatcher.close());
        Ok(lock(&pool.closing_failure).clone().map_or(Ok(()), Err)?)
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn forget<'local>(env: &mut JNIEnv<'local>, pool: i64) {
    quiet_gate(env, |_| {
        for &queue in POOLS.remove(pool).iter().flat_map(|pool| &pool.queue_handles) {
            QUEUES.remove(queue);
        }
        Ok(())
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn stats<'local>(env: &mut JNIEnv<'local>, pool: i64) -> JObject<'local> {
    gate(env, "QueuePool.stats", |env| {
        let Ok(pool) = POOLS.get(pool) else { return Ok(JObject::null()) };
        let stats = pool.dispatcher.stats();
        let counts = [stats.submitted, stats.completed, stats.failed, stats.cancelled, stats.waiting].map(long);
        new_longs(env, &counts.into_iter().chain(stats.queues.iter().flat_map(stats_values)).collect::<Vec<_>>())
    })
}

/// Entering and the first task are one call, so that no sink runs on a seat that has no task to lend it.
#[jni(package = "dev.gangway", class = "PoolNative")]
fn first<'local>(env: &mut JNIEnv<'local>, pool: i64, seat: i32) -> i32 {
    quiet_gate(env, |_| {
        // A record would stay with this thread for as long as it is idle.
        let Ok(pool) = crate::log::muted(|| POOLS.get(pool)) else { return Ok(STOP) };
        SEAT.set(Some((pool, seat as usize)));
        Ok(on_seat(|dispatcher, seat| dispatcher.enter(seat).then(|| dispatcher.next(seat)))?.flatten().unwrap_or(STOP))
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn next<'local>(env: &mut JNIEnv<'local>) -> i32 {
    quiet_gate(env, |env| {
        Ok(on_seat(|dispatcher, seat| {
            dispatcher.end_task(seat);
            // Before this thread goes idle, and before `finish` can return.
            if crate::log::pending() {
                crate::log::deliver(env);
            }
            dispatcher.next(seat).unwrap_or(STOP)
        })?)
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn skip<'local>(env: &mut JNIEnv<'local>) {
    quiet_gate(env, |_| Ok(on_seat(Dispatcher::skip)?))
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn conclude<'local>(env: &mut JNIEnv<'local>, task_failed: bool) -> bool {
    quiet_gate(env, |_| {
        let failed = on_seat(|dispatcher, seat| dispatcher.conclude(seat, task_failed).is_err())?;
        // A sink could lend the seat, and the next task replace the failure before it has been thrown.
        crate::log::postpone(failed);
        Ok(failed)
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn throwActionFailure<'local>(env: &mut JNIEnv<'local>) {
    quiet_gate(env, |_| {
        crate::log::postpone(false);
        Ok(on_seat(Dispatcher::last_failure)??)
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn disown<'local>(env: &mut JNIEnv<'local>, task_failed: bool, action_failed: bool) {
    quiet_gate(env, |_| Ok(on_seat(|dispatcher, seat| dispatcher.disown(seat, task_failed, action_failed))?))
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn hurry<'local>(env: &mut JNIEnv<'local>, number: i64) -> bool {
    quiet_gate(env, |_| Ok(on_seat(|dispatcher, _| dispatcher.hurry(number as u64))?))
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn lend<'local>(env: &mut JNIEnv<'local>, awaited: i64) -> i64 {
    quiet_gate(env, |_| {
        let loan = on_seat(|dispatcher, seat| dispatcher.lend(seat, (awaited != 0).then_some(awaited as u64)))?;
        // A sink that waited for this pool now could wait for the thread that the caller has yet to start.
        crate::log::postpone(loan.is_some());
        Ok(loan.map_or(0, |loan| if loan.needs_thread { -(loan.token as i64) } else { loan.token as i64 }))
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn reclaim<'local>(env: &mut JNIEnv<'local>, token: i64) {
    quiet_gate(env, |_| {
        crate::log::postpone(false);
        Ok(on_seat(|dispatcher, seat| dispatcher.reclaim(seat, token as u64))?)
    })
}

#[jni(package = "dev.gangway", class = "PoolNative")]
fn leave<'local>(env: &mut JNIEnv<'local>) {
    quiet_gate(env, |_| {
        SEAT.set(None);
        Ok(())
    })
}
