//! What can go wrong in a crossing.

use std::fmt;

use super::table::keep_rule;
use super::{Jni, Result};
use crate::{JavaClass, JavaEnum};

/// Why a crossing failed. Each message says what was wrong, with the names involved.
///
/// A Java exception is pending for [`Pending`](Self::Pending), and for no other variant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Java code threw, or the JVM is out of memory. Return to Java, and the exception goes on its way.
    Pending,
    /// An argument or an element was null. Thrown as `NullPointerException`.
    Null(String),
    /// An object was not of the class that it had to be. Thrown as `IllegalArgumentException`.
    WrongClass(String),
    /// One constant or variant has none to match it on the other side. Thrown as `IllegalArgumentException`.
    NoCounterpart(String),
    /// The Java class is missing, or differs from the Rust enum. Thrown as `IllegalStateException`.
    Mismatch(String),
    /// There is no binding yet, or its class has been unloaded. Thrown as `IllegalStateException`.
    Unbound(String),
    /// A slice is longer than a Java array can be. Thrown as `IllegalArgumentException`.
    TooLong(usize),
}

impl Error {
    /// Throws the error in Java, unless an exception is already pending. The native method should then return.
    #[cold]
    pub fn throw<'local>(&self, env: &impl Jni<'local>) {
        let class = match self {
            Self::Pending => return,
            Self::Null(_) => c"java/lang/NullPointerException",
            Self::WrongClass(_) | Self::NoCounterpart(_) | Self::TooLong(_) => c"java/lang/IllegalArgumentException",
            Self::Mismatch(_) | Self::Unbound(_) => c"java/lang/IllegalStateException",
        };
        // SAFETY: each of these classes is a `Throwable`.
        unsafe { env.raw().throw(class, &self.to_string()) }
    }

    #[cold]
    pub(super) fn null(expected: impl fmt::Display) -> Self {
        Self::Null(format!("expected {expected}, but got null"))
    }

    #[cold]
    pub(super) fn null_constant<E: JavaEnum>() -> Self {
        Self::null(format_args!("a constant for {}", E::INFO.name))
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn not_bound<E: JavaClass>() -> Self {
        Self::Unbound(format!("{} is not bound to {}; call bind_all! when the library loads", E::INFO.name, E::CLASS))
    }

    pub(super) fn no_values(class: &str) -> Self {
        Self::Mismatch(format!(
            "the constants of {class} cannot be listed: it is still creating them, or its values() was removed or \
             changed. {}",
            keep_rule(class)
        ))
    }

    /// Says which element of an array or set was at fault.
    #[cold]
    pub(super) fn within(mut self, place: impl fmt::Display) -> Self {
        if let Self::Null(message) | Self::WrongClass(message) | Self::NoCounterpart(message) = &mut self {
            *message = format!("{place}: {message}");
        }
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pending => f.write_str("a Java exception is pending"),
            Self::TooLong(length) => write!(f, "{length} elements do not fit in a Java array"),
            Self::Null(message)
            | Self::WrongClass(message)
            | Self::NoCounterpart(message)
            | Self::Mismatch(message)
            | Self::Unbound(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

/// The result of `bind_all!`.
pub fn join_errors(errors: impl IntoIterator<Item = Option<Error>>) -> Result<()> {
    let errors: Vec<_> = errors.into_iter().flatten().collect();
    if errors.contains(&Error::Pending) {
        Err(Error::Pending)
    } else if errors.is_empty() {
        Ok(())
    } else {
        Err(Error::Mismatch(errors.iter().map(Error::to_string).collect::<Vec<_>>().join("\n")))
    }
}
