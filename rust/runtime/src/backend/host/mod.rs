//! The host device: Rust bodies on this CPU.

pub(crate) mod body;
mod machine;
pub(crate) mod memory;
mod stream;

use std::sync::Arc;

use super::{Backend, Bodies, Description, DeviceClass, Memory, Program, Stream};
use crate::Result;

/// The most group memory that a launch may ask for: about what a core's own caches hold.
const LOCAL_MEMORY_BYTES: u64 = 1 << 20;

pub(crate) struct Host {
    description: Description,
}

impl Host {
    /// `memory_limit` takes the place of the machine's or the container's memory.
    pub fn new(memory_limit: Option<u64>) -> Self {
        let memory_bytes = memory_limit.unwrap_or_else(machine::memory_bytes);
        let description = Description {
            name: format!("Host ({})", machine::processor_name()),
            vendor: "Gangway".to_owned(),
            board: None,
            platform: None,
            driver: format!("Rust, {}", body::vector_level()),
            class: DeviceClass::Host,
            compute_units: body::threads() as u32,
            lanes_per_unit: 1,
            clock_mhz: 0,
            memory_bytes,
            max_allocation_bytes: memory_bytes,
            local_memory_bytes: LOCAL_MEMORY_BYTES,
            max_group_extent: [u64::MAX; 3],
            doubles: true,
            extensions: Vec::new(),
        };
        Self { description }
    }
}

impl Backend for Host {
    fn description(&self) -> &Description {
        &self.description
    }

    fn allocate(&self, bytes: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(memory::HostMemory::new(bytes)?))
    }

    fn new_stream(&self, profiling: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::HostStream::new(profiling)))
    }

    fn build(&self, bodies: &Bodies) -> Option<Result<Arc<dyn Program>>> {
        bodies.rust.as_ref().map(|body| Ok(body.program()))
    }

    fn obstacle(&self, bodies: &Bodies) -> Option<String> {
        bodies.rust.is_none().then(|| "it has no Rust body".to_owned())
    }
}
