//! Gangway's runtime: it selects devices, runs queues and pools, keeps OpenACC-style data regions, and launches
//! kernels with a Rust or an OpenCL C body. It knows nothing of Java.
//!
//! ```
//! use gangway_runtime::{Device, Kernel, Range, Var};
//!
//! let (x, mut y) = ([1.0f32, 2.0, 3.0], [10.0f32, 20.0, 30.0]);
//! let queue = Device::host().new_queue()?;
//! queue.launch(&Kernel::saxpy(), Range::of(&[3])?, &[2.0f32.into(), Var::of(&x).into(), Var::of_mut(&mut y).into()])?;
//! assert_eq!(y, [12.0, 24.0, 36.0]);
//! # Ok::<(), gangway_runtime::Error>(())
//! ```

#[doc(hidden)]
pub mod activity;
mod backend;
#[doc(hidden)]
pub mod bridge;
mod data;
mod device;
mod element;
mod enums;
mod error;
mod kernel;
pub mod log;
pub mod pool;
mod queue;
mod range;
pub mod settings;
mod sync;

pub use data::{DeviceBuffer, Element, Var};
pub use device::{Device, Selector};
pub use element::ElementType;
pub use enums::{Attribute, DeviceType, FinishAction, LogLevel, Reduction, SpecializationKind};
pub use error::{Error, ErrorKind, Result};
pub use gangway_enums::{EnumSet, JavaEnum};
pub use kernel::{Arg, Edge, Kernel};
pub use queue::{DataRegion, Queue, QueueStats};
pub use range::Range;
