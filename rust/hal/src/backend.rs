//! What a back end implements: finding devices, their memory, and their streams of commands.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use crate::{Attachment, Body, Command, Description, HostBytes, Language, Program, Result, Signature};

/// A family of devices that run bodies of one language.
pub trait Backend: Sync {
    /// What users call it, in any letter case, to ask for one of its devices.
    fn name(&self) -> &'static str;

    fn language(&self) -> Language;

    /// Looks for devices, which may be slow.
    fn discover(&self) -> Discovery;

    /// The body that a plug-in's kernel carries for this back end, if `attachment` is one.
    fn adopt(&self, _attachment: &Attachment, _signature: &dyn Signature) -> Option<Result<Arc<dyn Body>>> {
        None
    }

    /// Lets its devices come to rest, for at most `limit`, because the process is about to exit.
    fn stop_for_exit(&self, _limit: Duration) {}
}

#[derive(Default)]
pub struct Discovery {
    /// Each with an identity that is the same in every discovery of its back end.
    pub devices: Vec<(usize, Arc<dyn Device>)>,
    /// What is missing or broken, and the cure.
    pub problems: Vec<String>,
    /// Whether a driver failed, so that another discovery may find more.
    pub retry: bool,
}

pub trait Device: Send + Sync {
    fn description(&self) -> &Description;

    /// New memory of at least one byte. Its contents are unspecified unless [`Memory::starts_zeroed`].
    fn allocate(&self, bytes: u64) -> Result<Arc<dyn Memory>>;

    /// Memory of the process that this device copies to and from at its best speed.
    fn allocate_transit(&self, bytes: usize) -> Result<HostBytes> {
        HostBytes::zeroed(bytes)
    }

    /// The same bytes as device memory. It is asked only of a device that shares memory.
    fn share(&self, _bytes: HostBytes) -> Arc<dyn Memory> {
        unreachable!("{} shares no memory", self.description().name)
    }

    fn new_stream(&self, profiling: bool) -> Result<Box<dyn Stream>>;

    /// The general program of a body in this device's language.
    fn build(&self, body: &Arc<dyn Body>) -> Result<Arc<dyn Program>>;

    /// Why it cannot run a body in its language, as far as is known without building.
    fn obstacle(&self, _body: &dyn Body) -> Option<String> {
        None
    }
}

/// Device memory, freed on drop.
pub trait Memory: Any + Send + Sync {
    /// Lets `fill` overwrite a range that is not empty, and that no command uses. It is asked only as
    /// [`crate::Capabilities::direct_from_bytes`] allows.
    fn write(&self, _offset: u64, _bytes: u64, _fill: &mut dyn FnMut(&mut [u8]) -> Result<()>) -> Result<()> {
        unreachable!("this memory is reached by commands alone")
    }

    /// Likewise shows a range to `take`. Commands that only read the memory may be running meanwhile.
    fn read(&self, _offset: u64, _bytes: u64, _take: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        unreachable!("this memory is reached by commands alone")
    }

    /// Whether it held only zeros when it was allocated.
    fn starts_zeroed(&self) -> bool;

    /// What another binding knows it by, such as a `cl_mem` or an address.
    fn native_handle(&self) -> u64;
}

/// Runs commands in order. A command that fails does not stop later ones. It is idle when it is dropped.
pub trait Stream: Send + Sync {
    /// Enqueues `command` to run after the events `after`, which are of this device's other streams
    /// or, if it shares memory, any at all. Once this
    /// stream is started, it must complete without a further call on those. On an error nothing has been enqueued that
    /// writes the command's memory. It runs under the device's lock, so it neither waits nor builds.
    fn enqueue(&self, command: Command, after: &[Arc<dyn Event>]) -> Result<Arc<dyn Event>>;

    /// Starts all that is enqueued.
    fn flush(&self) -> Result<()>;

    /// What another binding knows it by, such as a `cl_command_queue`; or 0.
    fn native_handle(&self) -> u64;
}

/// The completion of one command, and so of all that came before it in its stream.
pub trait Event: Any + Send + Sync {
    /// Whether it has succeeded or failed. It runs under the device's lock, so it neither waits nor flushes.
    fn is_complete(&self) -> bool;

    /// Starts its stream if need be, and waits until [`Event::is_complete`].
    fn wait(&self);

    /// Starts its stream, and has `wake` called once [`Event::wait`] would no longer wait for the command. No thread
    /// waits meanwhile. `wake` may run on this thread or on a driver's, so it must only pass the news on.
    fn notify(&self, wake: Box<dyn FnOnce() + Send>) -> Result<()>;

    /// Once complete: its failure, or how long it ran (zero is fine unless the stream is a profiling one).
    fn outcome(&self) -> Result<Duration>;
}
