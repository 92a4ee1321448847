//! The one way into the library. It turns every error and panic into a Java exception.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gangway_runtime::{Error, ErrorKind, LogLevel, log};
use jni::JNIEnv;
use jni::objects::JThrowable;

use crate::receiver::Receiver;

pub(crate) type Outcome<T> = Result<T, Failure>;

/// Why an operation failed. It is boxed so that an [`Outcome`] comes back in registers.
pub(crate) struct Failure(Box<Cause>);

enum Cause {
    Runtime(Error),
    Enum(gangway_enums::Error),
    Jni(jni::errors::Error),
}

macro_rules! causes {
    ($($cause:ident($error:ty),)+) => {$(
        impl From<$error> for Failure {
            #[cold]
            fn from(error: $error) -> Self {
                Self(Box::new(Cause::$cause(error)))
            }
        }
    )+};
}

causes! { Runtime(Error), Enum(gangway_enums::Error), Jni(jni::errors::Error), }

/// The options of `#[operation]` that concern the gate.
pub(crate) struct Manner {
    /// How a trace names the call. Those of Gangway's own threads are no news to the log.
    pub traced_as: Option<&'static str>,
    /// Whether log sinks may run at its end.
    pub delivers: bool,
}

/// Runs the body of an export. If that fails, an exception is pending and the value means nothing.
#[inline(always)]
pub(crate) fn gate<'local, T: Default>(
    env: &mut JNIEnv<'local>,
    manner: Manner,
    body: impl FnOnce(&mut JNIEnv<'local>) -> Outcome<T>,
) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        if let Some(name) = manner.traced_as.filter(|_| log::enabled(LogLevel::Trace)) {
            record_call(name);
        }
        body(env)
    }));
    let outcome = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic).into()));
    if manner.delivers {
        gangway_bridge::log::deliver(&mut Receiver(env));
    }
    outcome.unwrap_or_else(|failure| {
        throw(env, failure);
        T::default()
    })
}

/// Out of line, so that the shortest exports need no stack frame for it.
#[cold]
#[inline(never)]
fn record_call(name: &str) {
    log!(Trace, "call {name}");
}

#[cold]
fn throw(env: &mut JNIEnv<'_>, failure: Failure) {
    // An exception that is pending already is the cause. If throwing fails, the JVM has thrown an error of its own.
    if env.exception_check().unwrap_or(true) {
        return;
    }
    let _ = catch_unwind(AssertUnwindSafe(|| match *failure.0 {
        Cause::Enum(error) => {
            error.throw(env);
            Ok(())
        }
        Cause::Jni(jni::errors::Error::NullPtr(what)) => env.throw_new("java/lang/NullPointerException", what),
        Cause::Jni(error) => env.throw_new(class_of(ErrorKind::Internal), format!("a JNI call failed: {error}")),
        // This class has no constructor that takes a message.
        Cause::Runtime(error) if error.kind() == ErrorKind::ReadOnly => {
            log!(Debug, "{error}");
            let exception = env.new_object(class_of(error.kind()), "()V", &[])?;
            env.throw(JThrowable::from(exception))
        }
        Cause::Runtime(error) => env.throw_new(class_of(error.kind()), error.message()),
    }));
}

fn class_of(kind: ErrorKind) -> &'static str {
    match kind {
        ErrorKind::Argument => "java/lang/IllegalArgumentException",
        ErrorKind::Bounds => "java/lang/IndexOutOfBoundsException",
        ErrorKind::State => "java/lang/IllegalStateException",
        ErrorKind::ReadOnly => "java/nio/ReadOnlyBufferException",
        ErrorKind::Rejected => "java/util/concurrent/RejectedExecutionException",
        ErrorKind::NoSuchDevice => "dev/gangway/NoSuchDeviceException",
        ErrorKind::Data => "dev/gangway/DataException",
        ErrorKind::Kernel => "dev/gangway/KernelException",
        ErrorKind::Device => "dev/gangway/DeviceException",
        ErrorKind::NoSuchFile => "java/nio/file/NoSuchFileException",
        ErrorKind::Io => "java/io/IOException",
        _ => "dev/gangway/GangwayException",
    }
}
