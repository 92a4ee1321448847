//! Learns whether a portable kernel failed a check.
//!
//! A queue has one record, which is read after each launch that can fail. Each launch has a ticket of its own to write
//! there, so the record need not be cleared between them.

use std::sync::Arc;

use gangway_hal::{Error, HostBytes, Result, View};
use gangway_portable::opencl::RECORD_WORDS;
use parking_lot::Mutex;

use crate::commands::{Enqueued, Target};
use crate::memory::DeviceMemory;

const BYTES: usize = 4 * RECORD_WORDS;
pub(super) const NO_RECORD: View = View { memory: None, offset: 0, bytes: BYTES as u64 };

/// Its memory, and the last ticket.
#[derive(Default)]
pub(crate) struct Record(Mutex<Option<(Arc<DeviceMemory>, u32)>>);

impl Record {
    /// `explain` is given the site of a fault, and the index and length if it has those.
    pub(super) fn watch(
        &self,
        target: Target<'_>,
        launch: impl FnOnce(&View, u32) -> Result<Enqueued>,
        explain: impl Fn(usize, Option<(u64, u64)>) -> Error + Send + Sync + 'static,
    ) -> Result<Enqueued> {
        let (mut state, report) = (self.0.lock(), HostBytes::zeroed(BYTES)?);
        let (memory, ticket, clearing) = match state.take().filter(|(_, last)| *last < u32::MAX) {
            Some((memory, last)) => (memory, last + 1, Vec::new()),
            None => {
                static ZEROS: [u8; BYTES] = [0; BYTES];
                // SAFETY: the bytes last for ever, and an upload only reads them.
                let zeros = unsafe { HostBytes::new(std::ptr::NonNull::from(&ZEROS).cast(), BYTES, None) };
                let memory = Arc::new(DeviceMemory::new(target.device, BYTES as u64)?);
                let upload = target.queue.upload(&zeros, (memory.buffer(), 0), &[]);
                (memory, 1, vec![upload.map_err(|failure| target.device.blame(failure))?])
            }
        };
        *state = Some((memory.clone(), ticket));
        let view = View { memory: Some(memory.clone()), ..NO_RECORD };
        let mut commands = launch(&view, ticket)?.preceded_by(clearing);
        commands.then(|| target.queue.download((memory.buffer(), 0), &report, &[]));
        commands.verdict = Some(Box::new(move || {
            // SAFETY: a verdict is asked for once the download is complete, and nothing else writes these bytes.
            let words = unsafe { report.start().cast::<[u32; RECORD_WORDS]>().read_unaligned() };
            let long = |at: usize| u64::from(words[at]) | u64::from(words[at + 1]) << 32;
            if words[0] == ticket {
                Err(explain(words[1] as usize / 2, (words[1] % 2 == 1).then(|| (long(2), long(4)))))
            } else {
                Ok(())
            }
        }));
        Ok(commands)
    }
}
