//! The one way into the library. It turns every error and panic into a Java exception.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gangway_runtime::{Error, ErrorKind, LogLevel, log};
use jni::JNIEnv;
use jni::objects::JThrowable;

pub(crate) type Outcome<T> = Result<T, Failure>;

/// Why an entry point failed. It is boxed so that an [`Outcome`] comes back in registers.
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

/// Runs the body of the entry point `name`. If that fails, an exception is pending and the value means nothing.
#[inline]
pub(crate) fn gate<'local, T: Default>(
    env: &mut JNIEnv<'local>,
    name: &'static str,
    body: impl FnOnce(&mut JNIEnv<'local>) -> Outcome<T>,
) -> T {
    quiet_gate(env, |env| {
        if log::enabled(LogLevel::Trace) {
            record_call(name);
        }
        body(env)
    })
}

/// Out of line, so that the shortest entry points need no stack frame for it.
#[cold]
#[inline(never)]
fn record_call(name: &str) {
    log!(Trace, "call {name}");
}

/// As [`gate`], for calls that Gangway's own threads make, which are no news to the log.
#[inline]
pub(crate) fn quiet_gate<'local, T: Default>(
    env: &mut JNIEnv<'local>,
    body: impl FnOnce(&mut JNIEnv<'local>) -> Outcome<T>,
) -> T {
    let outcome = catch_unwind(AssertUnwindSafe(|| body(env)));
    let outcome = outcome.unwrap_or_else(|panic| Err(Error::from_panic(&*panic).into()));
    if crate::log::pending() {
        crate::log::deliver(env);
    }
    outcome.unwrap_or_else(|failure| {
        throw(env, failure);
        T::default()
    })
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
        _ => "dev/gangway/GangwayException",
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    /// The first line of the body of each entry point in `folder`.
    fn entry_points(folder: &Path) -> Vec<String> {
        let in_file = |path: &Path| {
            let source = fs::read_to_string(path).unwrap();
            let first_line = |rest: &str| rest.split_once("{\n").unwrap().1.lines().next().unwrap().trim().to_owned();
            source.split("\n#[jni(").skip(1).map(first_line).collect::<Vec<_>>()
        };
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        paths.flat_map(|path| if path.is_dir() { entry_points(&path) } else { in_file(&path) }).collect()
    }

    #[test]
    fn every_entry_point_starts_with_the_gate() {
        let lines = entry_points(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
        assert!(lines.len() > 40, "found only {}", lines.len());
        let ungated: Vec<_> =
            lines.iter().filter(|line| !line.trim_start_matches("quiet_").starts_with("gate(")).collect();
        assert!(ungated.is_empty(), "{ungated:?}");
    }
}
