//! The runtime's one error type.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// The result of a runtime call.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong. Each kind is one Java exception class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A bad argument.
    Argument,
    /// A section that lies outside its data.
    Bounds,
    /// Use of something that is closed or stale.
    State,
    /// Read-only data that the call would write.
    ReadOnly,
    /// No device matches.
    NoSuchDevice,
    /// Data that is absent, already present or partly overlapping.
    Data,
    /// A failed build, no body for the device, or a panic in a body.
    Kernel,
    /// A driver failure, or too little device memory.
    Device,
    /// A pool that takes no more tasks.
    Rejected,
    /// A defect in Gangway.
    Internal,
}

/// A failure, with a message that says what was wrong and what to do. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Arc<(ErrorKind, String)>);

impl Error {
    /// An error of this kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new((kind, message.into())))
    }

    /// An [`ErrorKind::Internal`] error with the text of a caught panic.
    #[cold]
    pub fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(|s| &**s));
        Self::new(ErrorKind::Internal, format!("Rust code panicked: {}", text.unwrap_or("no message")))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    /// The message.
    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// The same error, with `context` in front of its message.
    #[cold]
    pub(crate) fn within(&self, context: impl fmt::Display) -> Self {
        Self::new(self.kind(), format!("{context}: {self}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// `error!(Argument, "format", ..)` makes an [`Error`].
macro_rules! error {
    ($kind:ident, $($format:tt)+) => {
        $crate::error::Error::new($crate::error::ErrorKind::$kind, format!($($format)+))
    };
}

/// `bail!(Argument, "format", ..)` returns an [`Error`].
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err($crate::error::error!($($arguments)+))
    };
}

pub(crate) use {bail, error};
