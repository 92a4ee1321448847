//! Cuts an array into chunks, each of which is one index of a launch.

use crate::Queue;

/// Enough for a device to even out its units' loads.
const FOR_EACH_UNIT: u64 = 4;
/// Each chunk looks at the results of all the others.
const MOST: u64 = 512;

#[derive(Clone, Copy)]
pub(super) struct Chunks {
    pub count: u64,
    /// The last may be shorter.
    pub length: u64,
}

impl Chunks {
    pub fn of(queue: &Queue, total: u64, shortest: u64) -> Self {
        let wanted = (FOR_EACH_UNIT * u64::from(queue.device().compute_units())).min(MOST);
        let length = total.div_ceil(wanted).max(shortest).next_multiple_of(64);
        Self { count: total.div_ceil(length), length }
    }
}
