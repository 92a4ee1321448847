//! Sizes between Java's signed numbers and the runtime's unsigned ones.

use gangway_runtime::{Error, ErrorKind, Result, log};

/// `value`, which the message calls `what`, unless it is negative.
#[inline]
pub(crate) fn size(what: &str, value: i64) -> Result<u64> {
    u64::try_from(value).map_err(|_| Error::new(ErrorKind::Argument, format!("{what} must not be negative: {value}")))
}

/// A count or a limit as a Java `long`.
pub(crate) fn long(value: u64) -> i64 {
    log!(DebugTrace, "out: {value}");
    i64::try_from(value).unwrap_or(i64::MAX)
}
