//! The calls up into `Log.java`.

use std::sync::OnceLock;

use gangway_bridge::log::{self, Courier, Entry};
use jni::errors::Result;
use jni::objects::{JClass, JStaticMethodID, JValue, WeakRef};
use jni::signature::{Primitive, ReturnType};
use jni::{JNIEnv, JavaVM};
use parking_lot::RwLock;

struct Methods {
    /// Weak, so that the class loader can be collected.
    class: WeakRef,
    record: JStaticMethodID,
    event: JStaticMethodID,
}

static METHODS: RwLock<Option<Methods>> = RwLock::new(None);
static VM: OnceLock<JavaVM> = OnceLock::new();

/// `Log.java`, as this thread reaches it.
pub(crate) struct Receiver<'a, 'local>(pub &'a mut JNIEnv<'local>);

impl Courier for Receiver<'_, '_> {
    fn send(&mut self, entries: impl Iterator<Item = Entry>) {
        // There is nowhere left to report a failure of the log.
        let _ = send(self.0, entries);
    }
}

/// Sends the runtime's records to the `Log` class of the caller's class loader.
pub(crate) fn bind(env: &mut JNIEnv<'_>) -> Result<()> {
    let vm = env.get_java_vm()?;
    VM.get_or_init(|| vm);
    let class = env.find_class("dev/gangway/Log")?;
    let record = env.get_static_method_id(&class, "record", "(ILjava/lang/String;)V")?;
    let event = env.get_static_method_id(&class, "event", "(ILjava/lang/String;Ljava/lang/String;JZJ)V")?;
    let methods = env.new_weak_ref(&class)?.map(|class| Methods { class, record, event });
    *METHODS.write() = methods;
    log::collect(|| VM.get().is_some_and(|vm| vm.get_env().is_ok()));
    Ok(())
}

/// Sends the entries, with any pending exception set aside meanwhile.
fn send(env: &mut JNIEnv<'_>, entries: impl Iterator<Item = Entry>) -> Result<()> {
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
        let methods = METHODS.read();
        let Some(methods) = &*methods else { return Ok(()) };
        let Some(class) = methods.class.upgrade_local(env)? else { return Ok(()) };
        (JClass::from(class), methods.record, methods.event)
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
