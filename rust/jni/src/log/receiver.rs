//! The calls up into `Log.java`.

use std::sync::{PoisonError, RwLock};

use jni::JNIEnv;
use jni::errors::Result;
use jni::objects::{JClass, JStaticMethodID, JValue, WeakRef};
use jni::signature::{Primitive, ReturnType};

use super::backlog::Entry;

struct Receiver {
    /// Weak, so that the class loader can be collected.
    class: WeakRef,
    record: JStaticMethodID,
    event: JStaticMethodID,
}

static RECEIVER: RwLock<Option<Receiver>> = RwLock::new(None);

pub(super) fn bind(env: &mut JNIEnv<'_>) -> Result<()> {
    let class = env.find_class("dev/gangway/Log")?;
    let record = env.get_static_method_id(&class, "record", "(ILjava/lang/String;)V")?;
    let event = env.get_static_method_id(&class, "event", "(ILjava/lang/String;Ljava/lang/String;JZJ)V")?;
    let receiver = env.new_weak_ref(&class)?.map(|class| Receiver { class, record, event });
    *RECEIVER.write().unwrap_or_else(PoisonError::into_inner) = receiver;
    Ok(())
}

/// Sends the entries, with any pending exception set aside meanwhile.
pub(super) fn send(env: &mut JNIEnv<'_>, entries: impl Iterator<Item = Entry>) -> Result<()> {
    let thrown = env.exception_occurred()?;
    env.exception_clear()?;
    let sent = env.with_local_frame(4, |env| send_all(env, entries));
    env.exception_clear()?;
    if !thrown.is_null() {
        env.throw(thrown)?;
    }
    sent
}

fn send_all(env: &mut JNIEnv<'_>, entries: impl Iterator<Item = Entry>) -> Result<()> {
    let (class, record, event) = {
        let receiver = RECEIVER.read().unwrap_or_else(PoisonError::into_inner);
        let Some(receiver) = &*receiver else { return Ok(()) };
        let Some(class) = receiver.class.upgrade_local(env)? else { return Ok(()) };
        (JClass::from(class), receiver.record, receiver.event)
    };
    let void = || ReturnType::Primitive(Primitive::Void);
    for entry in entries {
        let sent = env.with_local_frame(4, |env| match entry {
            Entry::Record(level, text) => {
                let text = env.new_string(text)?;
                let arguments = [JValue::Int(level as i32), JValue::Object(&text)].map(|value| value.as_jni());
                // SAFETY: `class` keeps the method alive, and the arguments match the signature given in `bind`.
                unsafe { env.call_static_method_unchecked(&class, record, void(), &arguments) }.map(drop)
            }
            Entry::Event { kind, kernel, device, amount, flag, duration } => {
                let (kernel, device) = (env.new_string(kernel)?, env.new_string(device)?);
                let arguments = [
                    JValue::Int(kind as i32),
                    JValue::Object(&kernel),
                    JValue::Object(&device),
                    JValue::Long(amount as i64),
                    JValue::Bool(flag.into()),
                    JValue::Long(duration.as_nanos() as i64),
                ]
                .map(|value| value.as_jni());
                // SAFETY: `class` keeps the method alive, and the arguments match the signature given in `bind`.
                unsafe { env.call_static_method_unchecked(&class, event, void(), &arguments) }.map(drop)
            }
        });
        if sent.is_err() {
            // The JVM is out of heap or stack. That loses this entry only.
            env.exception_clear()?;
        }
    }
    Ok(())
}
