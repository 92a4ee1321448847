//! A stream is an in-order `cl_command_queue`.

use std::any::Any;
use std::slice;
use std::sync::Arc;

use gangway_hal::{Command, Event, HostBytes, Pattern, Result, Stream, View};

use super::commands::{Enqueued, Target};
use super::completion::{Completion, Timeline};
use super::context::Shared;
use super::memory::buffer_of;
use super::portable::{PortableProgram, Record};
use super::process::exit;
use super::program::KernelProgram;
use super::raw::{self, Buffer};

/// What a fill that cannot use the driver's own uploads. It copies the rest from that.
const FILL_SEED_BYTES: u64 = 64 << 10;

pub(super) struct QueueStream(Arc<Timeline>, Record);

impl QueueStream {
    pub fn new(device: &Arc<Shared>, profiling: bool) -> Result<Self> {
        let queue = Arc::new(device.context()?.queue(profiling).map_err(|failure| device.blame(failure))?);
        exit::watch(&queue);
        Ok(Self(Arc::new(Timeline::new(queue, device.clone(), profiling)), Record::default()))
    }

    fn translate(&self, command: Command, after: &[&raw::Event]) -> Result<Enqueued> {
        let Timeline { queue, device, .. } = &*self.0;
        let single = |event: raw::Status<_>| event.map(Enqueued::new).map_err(|failure| device.blame(failure));
        match command {
            Command::Launch { program, range, arguments } => {
                let program: &dyn Any = &*program;
                if let Some(portable) = program.downcast_ref::<PortableProgram>() {
                    return portable.launch(Target { queue, device }, &self.1, &range, &arguments, after);
                }
                let program: &KernelProgram = program.downcast_ref().expect("the program is of this device");
                program.launch(Target { queue, device }, &range, &arguments, after)
            }
            Command::Upload { source, target } => {
                Ok(single(queue.upload(&source, place(&target), after))?.keeping(source))
            }
            Command::Download { source, target } => {
                Ok(single(queue.download(place(&source), &target, after))?.keeping(target))
            }
            Command::Copy { source, target } => {
                single(queue.copy(place(&source), place(&target), source.bytes as usize, after))
            }
            Command::Fill { target, pattern } if device.limits.fill_is_broken => {
                self.fill_by_copies(&target, pattern, after)
            }
            Command::Fill { target, pattern } => {
                single(queue.fill(place(&target), target.bytes as usize, pattern.widest_for(&target), after))
            }
            Command::Marker => single(queue.marker(after)),
        }
    }

    fn fill_by_copies(&self, target: &View, pattern: Pattern, after: &[&raw::Event]) -> Result<Enqueued> {
        let (Timeline { queue, device, .. }, (buffer, start)) = (&*self.0, place(target));
        let seed = HostBytes::zeroed(target.bytes.min(FILL_SEED_BYTES) as usize)?;
        // SAFETY: nothing else has these bytes yet.
        pattern.fill(unsafe { slice::from_raw_parts_mut(seed.start().as_ptr(), seed.length()) });
        let upload = queue.upload(&seed, (buffer, start), after).map_err(|failure| device.blame(failure))?;
        let (mut done, mut commands) = (seed.length(), Enqueued::new(upload).keeping(seed));
        while let more @ 1.. = done.min(target.bytes as usize - done) {
            commands.then(|| queue.copy((buffer, start), (buffer, start + done), more, &[]));
            done += more;
        }
        Ok(commands)
    }
}

fn place(view: &View) -> (&Buffer, usize) {
    (buffer_of(view).expect("a transfer is not empty"), view.offset as usize)
}

impl Stream for QueueStream {
    fn enqueue(&self, command: Command, after: &[Arc<dyn Event>]) -> Result<Arc<dyn Event>> {
        let mut wait_list = Vec::new();
        // A failed event in a wait list would fail this command too, so only pending ones go there.
        for event in after.iter().filter(|event| !event.is_complete()) {
            let event: &dyn Any = &**event;
            wait_list.push(event.downcast_ref::<Completion>().expect("the event is of this device").started()?);
        }
        Ok(Arc::new(Completion::new(&self.0, self.translate(command, &wait_list)?)))
    }

    fn flush(&self) -> Result<()> {
        self.0.flush()
    }

    fn native_handle(&self) -> u64 {
        self.0.queue.native_handle()
    }
}

impl Drop for QueueStream {
    fn drop(&mut self) {
        self.0.end();
    }
}
