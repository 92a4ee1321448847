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
    /// A file that does not exist.
    NoSuchFile,
    /// A file that cannot be read, or is too short.
    Io,
}

/// A failure, with a message that says what was wrong and what to do. Cheap to clone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Arc<Details>);

#[derive(Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    device_is_full: bool,
}

/// The text with escapes for the control characters that are no part of its layout, which a terminal would obey.
pub(crate) fn legible(text: String) -> String {
    let is_hidden = |next: char| next.is_control() && !matches!(next, '\n' | '\t');
    if !text.contains(is_hidden) {
        return text;
    }
    let show = |next: char| if is_hidden(next) { next.escape_debug().to_string() } else { next.into() };
    text.replace("\r\n", "\n").chars().map(show).collect()
}

impl Error {
    /// An error of this kind.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Arc::new(Details { kind, message: legible(message.into()), device_is_full: false }))
    }

    /// An [`ErrorKind::Device`] error that freeing memory may cure.
    #[doc(hidden)]
    #[cold]
    pub fn of_full_device(message: String) -> Self {
        Self(Arc::new(Details { kind: ErrorKind::Device, message, device_is_full: true }))
    }

    #[doc(hidden)]
    pub fn device_is_full(&self) -> bool {
        self.0.device_is_full
    }

    /// An [`ErrorKind::Internal`] error with the text of a caught panic.
    #[cold]
    pub fn from_panic(payload: &(dyn Any + Send)) -> Self {
        let text = payload.downcast_ref::<&str>().copied().or_else(|| payload.downcast_ref::<String>().map(|s| &**s));
        Self::new(ErrorKind::Internal, format!("Rust code panicked: {}", text.unwrap_or("no message")))
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The message.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The same error, with `context` in front of its message.
    #[cold]
    #[doc(hidden)]
    pub fn within(&self, context: impl fmt::Display) -> Self {
        self.reworded(format!("{context}: {self}"))
    }

    /// The same error, with another message.
    #[doc(hidden)]
    #[cold]
    pub fn reworded(&self, message: String) -> Self {
        Self(Arc::new(Details { message, ..*self.0 }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// `error!(Argument, "format", ..)` makes an [`Error`].
#[macro_export]
macro_rules! error {
    ($kind:ident, $($format:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($format)+))
    };
}

/// `bail!(Argument, "format", ..)` returns an [`Error`].
#[macro_export]
macro_rules! bail {
    ($($arguments:tt)+) => {
        return Err($crate::error!($($arguments)+))
    };
}
