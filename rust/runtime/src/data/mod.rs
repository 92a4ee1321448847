//! The data environment: what a caller names, what its attributes mean, and what a device holds.

mod allocator;
mod buffer;
mod clause;
mod file;
mod host_data;
mod host_lock;
mod slice;
mod spares;
mod storage;
mod table;
mod transit;
mod var;
mod wrap;
mod wraps;

pub(crate) use allocator::Allocator;
pub use buffer::DeviceBuffer;
pub(crate) use clause::{Clause, Home, Map, Place, Presence};
pub(crate) use host_data::HostSection;
pub use host_data::{FixedAddress, HostData, Pinnable, Section};
pub(crate) use host_lock::HostLock;
pub use slice::Element;
pub(crate) use storage::{Span, Storage};
pub(crate) use table::{Cluster, Key, Mapping, Table, clusters};
pub(crate) use transit::{LARGEST_BYTES as LARGEST_TRANSIT_BYTES, Transit, TransitPool};
pub(crate) use var::Data;
pub use var::Var;
pub use wrap::Wrapped;
pub(crate) use wraps::check_unwrapped;
