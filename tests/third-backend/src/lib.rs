//! A back end that knows only `gangway-hal`. Its one device has memory that only commands reach, and runs each command
//! at once. A body is one line, such as `add 3`, which changes the `i32` of each index in the kernel's one array.

use std::any::Any;
use std::slice;
use std::sync::Arc;
use std::time::Duration;

use gangway_hal::*;
use parking_lot::Mutex;

const LANGUAGE: Language = Language("Beads");

pub struct Abacus;

impl Backend for Abacus {
    fn name(&self) -> &'static str {
        "abacus"
    }

    fn language(&self) -> Language {
        LANGUAGE
    }

    fn discover(&self) -> Discovery {
        let description = Description {
            backend: self.name(),
            language: LANGUAGE,
            capabilities: Capabilities::default(),
            name: "Frame".into(),
            vendor: "Tests".into(),
            board: None,
            platform: None,
            driver: "by hand".into(),
            class: DeviceClass::Accelerator,
            compute_units: 1,
            lanes_per_unit: 1,
            clock_mhz: 1,
            memory_bytes: 1 << 30,
            max_allocation_bytes: 1 << 30,
            local_memory_bytes: 0,
            max_group_extent: [1; 3],
            doubles: false,
            extensions: Vec::new(),
        };
        Discovery { devices: vec![(0, Arc::new(Frame(description)))], ..Discovery::default() }
    }

    fn adopt(&self, attachment: &Attachment, signature: &dyn Signature) -> Option<Result<Arc<dyn Body>>> {
        let amount = attachment.text.strip_prefix("add ").filter(|_| attachment.format == "beads")?.parse().ok()?;
        Some(Ok(Arc::new(Add { amount, parameters: signature.parameters().to_vec() })))
    }
}

struct Frame(Description);

impl Device for Frame {
    fn description(&self) -> &Description {
        &self.0
    }

    fn allocate(&self, bytes: u64) -> Result<Arc<dyn Memory>> {
        Ok(Arc::new(Rod(Mutex::new(vec![0xa5; bytes as usize]))))
    }

    fn new_stream(&self, _: bool) -> Result<Box<dyn Stream>> {
        Ok(Box::new(AtOnce))
    }

    fn build(&self, body: &Arc<dyn Body>) -> Result<Arc<dyn Program>> {
        Ok((body.clone() as Arc<dyn Any + Send + Sync>).downcast::<Add>().expect("the body is in Beads"))
    }
}

struct Add {
    amount: i32,
    parameters: Vec<Parameter>,
}

impl Body for Add {
    fn language(&self) -> Language {
        LANGUAGE
    }

    fn name(&self) -> &str {
        "add"
    }
}

impl Program for Add {
    fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    fn max_group_size(&self) -> u64 {
        1
    }

    fn compiled_ahead(&self) -> bool {
        true
    }
}

struct Rod(Mutex<Vec<u8>>);

impl Memory for Rod {
    fn starts_zeroed(&self) -> bool {
        false
    }

    fn native_handle(&self) -> u64 {
        0
    }
}

fn with_bytes<R>(view: &View, work: impl FnOnce(&mut [u8]) -> R) -> R {
    let memory: &dyn Any = view.memory.as_deref().expect("it is not empty");
    work(
        &mut memory.downcast_ref::<Rod>().expect("it is a rod").0.lock()[view.offset as usize..][..view.bytes as usize],
    )
}

struct AtOnce;

impl Stream for AtOnce {
    fn enqueue(&self, command: Command, _: &[Arc<dyn Event>]) -> Result<Arc<dyn Event>> {
        // SAFETY: a command's host bytes are its own while it runs.
        let host = |bytes: &HostBytes| unsafe { slice::from_raw_parts_mut(bytes.start().as_ptr(), bytes.length()) };
        match command {
            Command::Launch { program, range, arguments } => {
                let amount = (&*program as &dyn Any).downcast_ref::<Add>().expect("it adds").amount;
                let [Argument::Global(values)] = &arguments[..] else { bail!(Kernel, "beads take one array") };
                let add = |value: &mut [u8; 4]| *value = (i32::from_ne_bytes(*value) + amount).to_ne_bytes();
                with_bytes(values, |bytes| bytes.as_chunks_mut().0[..range.count() as usize].iter_mut().for_each(add));
            }
            Command::Upload { source, target } => with_bytes(&target, |bytes| bytes.copy_from_slice(host(&source))),
            Command::Download { source, target } => with_bytes(&source, |bytes| host(&target).copy_from_slice(bytes)),
            Command::Copy { source, target } => {
                let values = with_bytes(&source, |bytes| bytes.to_vec());
                with_bytes(&target, |bytes| bytes.copy_from_slice(&values));
            }
            Command::Fill { target, pattern } => with_bytes(&target, |bytes| pattern.fill(bytes)),
            Command::Marker => {}
        }
        Ok(Arc::new(Self))
    }

    fn flush(&self) -> Result<()> {
        Ok(())
    }

    fn native_handle(&self) -> u64 {
        0
    }
}

impl Event for AtOnce {
    fn is_complete(&self) -> bool {
        true
    }

    fn wait(&self) {}

    fn notify(&self, wake: Box<dyn FnOnce() + Send>) -> Result<()> {
        wake();
        Ok(())
    }

    fn outcome(&self) -> Result<Duration> {
        Ok(Duration::ZERO)
    }
}
