//! Gangway's back end for Rust bodies on this CPU. It is not a stable interface.

mod body;
mod machine;
mod memory;
mod runners;
mod stream;

use std::sync::Arc;

pub use body::{RustBody, share, vector_level};
use gangway_hal::{
    Backend, Body, Capabilities, Description, Device, DeviceClass, Discovery, HostBytes, Language, Memory, Program,
    Result, Stream,
};
pub use memory::copy;
use parking_lot::Mutex;

/// The most group memory that a launch may ask for: about what a core's own caches hold.
const LOCAL_MEMORY_BYTES: u64 = 1 << 20;

static MEMORY_LIMIT: Mutex<Option<u64>> = Mutex::new(None);

/// Sets the device's memory, in place of the machine's. It takes effect only before the device is discovered.
pub fn set_memory_limit(bytes: u64) {
    *MEMORY_LIMIT.lock() = Some(bytes);
}

pub struct Host;

impl Backend for Host {
    fn name(&self) -> &'static str {
        "host"
    }

    fn language(&self) -> Language {
        body::LANGUAGE
    }

    fn discover(&self) -> Discovery {
        Discovery { devices: vec![(0, Arc::new(Cpu::new(*MEMORY_LIMIT.lock())))], ..Discovery::default() }
    }
}

/// The one device.
pub struct Cpu {
    description: Description,
}

impl Cpu {
    /// `memory_limit` takes the place of the machine's or the container's memory.
    pub fn new(memory_limit: Option<u64>) -> Self {
        let memory_bytes = memory_limit.unwrap_or_else(machine::memory_bytes);
        let description = Description {
            backend: Host.name(),
            language: Host.language(),
            // Rust's references to what a kernel writes must never overlap.
            capabilities: Capabilities { shares_memory: true, direct_from_bytes: Some(0), ..Capabilities::default() },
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

impl Device for Cpu {
    fn description(&self) -> &Description {
        &self.description
    }

    fn allocate(&self, bytes: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(memory::HostMemory::new(bytes)?))
    }

    fn new_stream(&self, profiling: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::HostStream::new(profiling)))
    }

    fn share(&self, bytes: HostBytes) -> Arc<dyn Memory> {
        Arc::new(memory::HostMemory::shared(bytes))
    }

    fn build(&self, body: &Arc<dyn Body>) -> Result<Arc<dyn Program>> {
        Ok(RustBody::of(body).program())
    }
}
