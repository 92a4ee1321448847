//! Portable kernels: translated to OpenCL C when they are loaded, and then built and launched as any such source is.

mod faults;

use std::any::Any;
use std::sync::Arc;

pub(crate) use faults::Record;
use gangway_hal::{
    Access, Argument, Body, Constant, Language, Parameter, ParameterKind, Program, Range, Result, Signature, View,
    bail, log,
};
use gangway_portable::opencl::{Hidden, Translation, translate};
use gangway_portable::{Kernel, Kind, LoadError, Type};

use crate::commands::{Enqueued, Target};
use crate::context::Shared;
use crate::program::KernelProgram;
use crate::raw::Event;
use crate::source::{LANGUAGE, OpenClBody};

pub(crate) struct PortableBody {
    name: String,
    /// Or the later version of the form that it is in, which does not keep it from running on the host.
    translated: std::result::Result<Arc<Translated>, u64>,
}

struct Translated {
    kernel: Kernel,
    translation: Translation,
    parameters: Vec<Parameter>,
}

/// Whether the form takes a parameter as the plug-in declares it.
fn agrees(own: &gangway_portable::Parameter, declared: &Parameter) -> bool {
    let (bytes, is_float) = (own.ty.bytes() * own.width, own.ty.is_float());
    match (own.kind, &declared.kind) {
        (Kind::Value, ParameterKind::Boolean) => own.ty == Type::Bool,
        (Kind::Value, ParameterKind::Enum(_)) => own.ty == Type::U32,
        (Kind::Value, ParameterKind::Integer { bytes: size, .. }) => own.ty.is_integer() && bytes == u64::from(*size),
        (Kind::Value, ParameterKind::Float { bytes: size }) => is_float && bytes == u64::from(*size),
        (Kind::Block, ParameterKind::Block { bytes: size, .. }) => bytes == *size,
        (kind, ParameterKind::Pointer(pointer)) if pointer.pointee_bytes == bytes => matches!(
            (kind, pointer.access, pointer.share),
            (Kind::Read, Access::ReadOrCache, _)
                | (Kind::Share, Access::Write, Some(_))
                | (Kind::Scatter, Access::Write, None)
                | (Kind::Accumulator, Access::Accumulator, _)
                | (Kind::Accumulators, Access::Accumulators, _)
        ),
        _ => false,
    }
}

impl PortableBody {
    pub fn load(text: &str, signature: &dyn Signature) -> Result<Self> {
        let (name, parameters) = (signature.kernel().to_owned(), signature.parameters().to_vec());
        let kernel = match Kernel::load(text) {
            Ok(kernel) => kernel,
            Err(LoadError::Newer(version)) => return Ok(Self { name, translated: Err(version) }),
            Err(LoadError::Malformed(cause)) => {
                bail!(Kernel, "the portable body of {name} is malformed: {cause}; rebuild the plug-in")
            }
        };
        if kernel.parameters.len() != parameters.len()
            || !kernel.parameters.iter().zip(&parameters).all(|(a, b)| agrees(a, b))
        {
            bail!(
                Kernel,
                "the portable body of {name} takes other parameters than the plug-in declares; rebuild the plug-in"
            );
        }
        Ok(Self { name, translated: Ok(Arc::new(Translated { translation: translate(&kernel), kernel, parameters })) })
    }

    pub fn of(body: &dyn Body) -> Option<&Self> {
        (body as &dyn Any).downcast_ref()
    }

    fn fit_for(&self, device: &Shared) -> std::result::Result<&Arc<Translated>, String> {
        let has_atomics = device.description.extensions.iter().any(|name| name == "cl_khr_int64_base_atomics");
        match &self.translated {
            Err(version) => Err(format!("its portable body has version {version}, which needs a newer Gangway")),
            Ok(it) if it.kernel.needs_doubles() && !device.description.doubles => {
                Err("the kernel uses f64, and the device has no double precision (cl_khr_fp64)".into())
            }
            Ok(it) if it.kernel.needs_wide_atomics() && !has_atomics => {
                Err("the kernel needs 64-bit atomics, and the device has none (cl_khr_int64_base_atomics)".into())
            }
            Ok(translated) => Ok(translated),
        }
    }

    pub fn obstacle(&self, device: &Shared) -> Option<String> {
        self.fit_for(device).err()
    }

    pub fn build(&self, device: &Arc<Shared>) -> Result<Arc<dyn Program>> {
        let (name, translated) = (&self.name, self.fit_for(device).cloned());
        let translated = translated.map_err(|reason| {
            let (device, cure) = (&device.description.name, "pick one with Device.selector().supporting(kernel)");
            gangway_hal::error!(Kernel, "the kernel {name} cannot be built for {device}: {reason}; {cure}")
        })?;
        let Translation { source, entry, .. } = &translated.translation;
        log!(Debug, "the OpenCL C of {name}:\n{source}");
        let rounding = if device.rounds_correctly() { "-cl-fp32-correctly-rounded-divide-sqrt" } else { "" };
        // Oclgrind's interpreter lacks some of the instructions that its own optimiser makes.
        let is_simulated = device.description.name.contains("Oclgrind");
        let options = &format!("-w {rounding} {}", if is_simulated { "-cl-opt-disable" } else { "" });
        let inner = KernelProgram::general(device, &OpenClBody::new(source, entry)?.built_with(options)?)?;
        Ok(Arc::new(PortableProgram { inner: Arc::new(inner), translated }))
    }
}

impl Body for PortableBody {
    fn language(&self) -> Language {
        LANGUAGE
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn is_translation(&self) -> bool {
        true
    }
}

pub(crate) struct PortableProgram {
    /// A [`KernelProgram`].
    inner: Arc<dyn Program>,
    translated: Arc<Translated>,
}

fn view_of(argument: &Argument) -> Option<&View> {
    match argument {
        Argument::Global(view) | Argument::Cache(view) | Argument::Reduce { result: view, .. } => Some(view),
        _ => None,
    }
}

impl PortableProgram {
    /// The arguments of the OpenCL C, with any workspace still last.
    fn arguments(&self, given: &[Argument], record: &View, ticket: u32) -> Vec<Argument> {
        let Translated { kernel, translation, .. } = &*self.translated;
        let own = given.iter().zip(&kernel.parameters).map(|(argument, parameter)| match view_of(argument) {
            Some(view) if parameter.kind != Kind::Accumulator => Argument::Global(view.clone()),
            _ => argument.clone(),
        });
        let hidden = translation.hidden.iter().map(|hidden| match *hidden {
            Hidden::Length(at) => {
                let element = kernel.parameters[at].ty.bytes() * kernel.parameters[at].width;
                Argument::Scalar { bits: view_of(&given[at]).map_or(0, |view| view.bytes / element), bytes: 8 }
            }
            Hidden::Operator(at) => {
                let Argument::Reduce { operator, .. } = given[at] else {
                    unreachable!("an accumulator takes a reduction")
                };
                Argument::Scalar { bits: operator as u64 + 1, bytes: 4 }
            }
            Hidden::Record => Argument::Global(record.clone()),
            Hidden::Ticket => Argument::Scalar { bits: ticket.into(), bytes: 4 },
        });
        own.chain(hidden).chain(given[kernel.parameters.len()..].iter().cloned()).collect()
    }

    /// Other kernels on this device may write the same memory twice, but that would be a race here.
    fn check_exclusive(&self, arguments: &[Argument]) -> Result<()> {
        let Translated { kernel, parameters, .. } = &*self.translated;
        let written = arguments.iter().zip(&kernel.parameters).enumerate().filter(|(_, (_, it))| it.kind != Kind::Read);
        let views =
            written.filter_map(|(at, (argument, _))| Some((at, view_of(argument).filter(|view| view.bytes > 0)?)));
        for (at, one) in views.clone() {
            let overlaps = |other: &View| {
                one.memory.as_ref().zip(other.memory.as_ref()).is_some_and(|(a, b)| Arc::ptr_eq(a, b))
                    && one.offset < other.offset + other.bytes
                    && other.offset < one.offset + one.bytes
            };
            if let Some((other, _)) = views.clone().find(|(other, view)| *other > at && overlaps(view)) {
                let (first, second) = (&parameters[at].name, &parameters[other].name);
                bail!(
                    Argument,
                    "`{first}` and `{second}` of the kernel {} overlap, and it writes both; pass separate data",
                    kernel.name
                );
            }
        }
        Ok(())
    }

    pub fn launch(
        &self,
        target: Target<'_>,
        record: &Record,
        range: &Range,
        arguments: &[Argument],
        after: &[&Event],
    ) -> Result<Enqueued> {
        self.check_exclusive(arguments)?;
        let inner: &KernelProgram = (&*self.inner as &dyn Any).downcast_ref().expect("a variant is one too");
        let launch = |view: &View, ticket| inner.launch(target, range, &self.arguments(arguments, view, ticket), after);
        if !self.translated.translation.hidden.contains(&Hidden::Record) {
            return launch(&faults::NO_RECORD, 0);
        }
        let translated = self.translated.clone();
        record.watch(target, launch, move |site, numbers| {
            let Kernel { name, sites, .. } = &translated.kernel;
            let what = sites.get(site).map_or("failed".into(), |site| site.explain(numbers));
            gangway_hal::error!(Kernel, "the kernel {name} {what}")
        })
    }
}

impl Program for PortableProgram {
    fn parameters(&self) -> &[Parameter] {
        &self.translated.parameters
    }

    fn max_group_size(&self) -> u64 {
        self.inner.max_group_size()
    }

    fn ready(&self, range: &Range, arguments: &[Argument]) -> Result<u64> {
        self.inner.ready(range, &self.arguments(arguments, &faults::NO_RECORD, 0))
    }

    fn variant(&self, constants: &[Constant]) -> Result<Option<Arc<dyn Program>>> {
        Ok(self
            .inner
            .variant(constants)?
            .map(|inner| Arc::new(Self { inner, translated: self.translated.clone() }) as _))
    }

    fn compiled_ahead(&self) -> bool {
        false
    }
}
