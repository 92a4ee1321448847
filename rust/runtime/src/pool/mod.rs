//! A pool of queues that runs each task with a queue to itself.
//!
//! ```
//! use gangway_runtime::pool::{Pool, PoolConfig};
//! use gangway_runtime::{DeviceType, FinishAction};
//!
//! let mut config = PoolConfig::select(DeviceType::Cpu, &[])?;
//! config.action = FinishAction::Finish;
//! let pool = Pool::new(&config)?;
//! let task = pool.submit(|queue| Ok(queue.device().is_host()))?;
//! assert!(task.join()?);
//! pool.close()?;
//! # Ok::<(), gangway_runtime::Error>(())
//! ```

mod closures;
mod config;
mod dispatcher;
mod primitives;
mod scheduler;
mod task;

pub use self::closures::Pool;
pub use self::config::PoolConfig;
#[doc(hidden)]
pub use self::dispatcher::{Dispatcher, LentSeat};
pub use self::task::Task;
use crate::{Device, FinishAction, QueueStats};

/// Where and how one task runs. The default is any device, with the pool's action.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// One of the pool's devices.
    pub device: Option<&'a Device>,
    /// The finish action for this task alone.
    pub action: Option<FinishAction>,
}

/// A pool's counts at one moment. An accepted task ends up as one of completed, failed and cancelled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PoolStats {
    /// Tasks accepted.
    pub submitted: u64,
    /// Tasks that gave a result.
    pub completed: u64,
    /// Tasks that gave an error or panicked, or whose finish action failed.
    pub failed: u64,
    /// Tasks cancelled.
    pub cancelled: u64,
    /// Tasks that have not started.
    pub waiting: u64,
    /// Each queue's statistics, device by device.
    pub queues: Vec<QueueStats>,
}
