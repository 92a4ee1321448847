//! Launches that are legal, and seldom what their author meant.

use std::fmt;

use gangway_hal::{LogLevel, log};
use parking_lot::Mutex;

use super::Operand;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pitfall {
    Length,
    ZerosIn,
    ResultLost,
}

/// What one kernel has warned of, by parameter.
#[derive(Default)]
pub(crate) struct Warnings(Mutex<Vec<(Pitfall, usize)>>);

impl Warnings {
    #[cold]
    pub fn once(&self, pitfall: Pitfall, operand: &Operand<'_>, text: fmt::Arguments<'_>) {
        let (mut given, key) = (self.0.lock(), (pitfall, operand.index()));
        if log::enabled(LogLevel::Warning) && !given.contains(&key) {
            given.push(key);
            log!(Warning, "{operand} {text}");
        }
    }
}
