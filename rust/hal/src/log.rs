//! The runtime's log: a level, and a sink for the records that pass it.

use std::sync::atomic::{AtomicU8, Ordering};

use gangway_enums::JavaEnum;
use parking_lot::RwLock;

use crate::LogLevel;

/// Takes a record. It may run on any thread, under the runtime's locks, so it must not call the runtime.
pub type Sink = fn(LogLevel, String);

static LEVEL: AtomicU8 = AtomicU8::new(LogLevel::Error as u8);
static SINK: RwLock<Sink> = RwLock::new(to_standard_error);

fn to_standard_error(level: LogLevel, text: String) {
    use std::io::Write;
    // A closed standard error is no reason to fail the call that logs.
    let _ = writeln!(std::io::stderr(), "gangway {level}: {text}");
}

/// Sets the last level that passes. The default is [`LogLevel::Error`].
#[inline]
pub fn set_level(level: LogLevel) {
    LEVEL.store(level as u8, Ordering::Relaxed);
}

/// The last level that passes.
pub fn level() -> LogLevel {
    LogLevel::VARIANTS[usize::from(LEVEL.load(Ordering::Relaxed))]
}

/// Whether records of this level pass.
#[inline]
pub fn enabled(level: LogLevel) -> bool {
    level != LogLevel::Quiet && level as u8 <= LEVEL.load(Ordering::Relaxed)
}

/// Sends records to `sink` instead of standard error.
pub fn set_sink(sink: Sink) {
    *SINK.write() = sink;
}

#[doc(hidden)]
#[cold]
pub fn emit(level: LogLevel, text: std::fmt::Arguments<'_>) {
    let sink = *SINK.read();
    sink(level, crate::error::legible(text.to_string()));
}

/// `log!(Debug, "format", ..)` makes a record. The arguments are evaluated only if the level passes.
#[doc(hidden)]
#[macro_export]
macro_rules! log {
    ($level:ident, $($format:tt)+) => {
        if $crate::log::enabled($crate::LogLevel::$level) {
            $crate::log::emit($crate::LogLevel::$level, format_args!($($format)+));
        }
    };
}
