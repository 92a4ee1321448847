//! The seam between Gangway's rules and the devices that carry them out. It names no back end, and it is not a stable
//! interface: programs use `gangway-runtime`.
//!
//! A back end trusts its caller. Arguments have been checked against the parameters, views lie inside their memory,
//! memory outlives the commands that use it, and nothing reads or writes memory while something else writes it,
//! unless a stream's order or an `after` list puts them in sequence. The runtime sees to all of that, once.

pub mod activity;
mod backend;
mod body;
mod command;
mod description;
mod element;
mod enums;
mod error;
mod host_bytes;
mod in_place;
pub mod log;
mod parameter;
mod range;
mod signature;

pub use backend::{Backend, Device, Discovery, Event, Memory, Stream};
pub use body::{Attachment, Body, Constant, Language, Program};
pub use command::{Argument, Command, Pattern, View};
pub use description::{Capabilities, Description, DeviceClass};
pub use element::ElementType;
pub use enums::{LogLevel, Reduction};
pub use error::{Error, ErrorKind, Result};
pub use host_bytes::HostBytes;
pub use in_place::{Flow, InPlace, SharedData, Start, Streamed};
pub use parameter::{Access, EnumType, MAX_PARAMETERS, Parameter, ParameterKind, Pointer, Share};
pub use range::Range;
pub use signature::Signature;
