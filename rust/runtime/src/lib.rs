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

mod backends;
#[doc(hidden)]
pub mod bridge;
mod data;
mod device;
mod enums;
mod kernel;
pub mod library;
pub mod pool;
mod queue;
pub mod settings;

pub use data::{DeviceBuffer, Element, Var, Wrapped};
pub use device::{Device, Selector};
pub use enums::{Attribute, DeviceType, FinishAction, SpecializationKind};
pub use gangway_enums::{EnumSet, JavaEnum};
#[doc(hidden)]
pub use gangway_hal::activity;
pub use gangway_hal::{ElementType, Error, ErrorKind, LogLevel, Range, Reduction, Result, log};
pub use kernel::{Arg, Edge, Kernel};
pub use queue::{Completion, DataRegion, Queue, QueueStats, Readback};
