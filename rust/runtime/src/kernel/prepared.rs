//! A kernel that has been built for one device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use gangway_hal::activity::{self, Work};
use gangway_hal::{Access, Argument, ParameterKind, Pointer, Program, Range, Result, bail};

use super::bind::Bound;
use super::variants::{self, Choice, Variants};
use super::{Kernel, OnBuild, twins};
use crate::{Arg, Device, SpecializationKind};

/// How many variants a device builds unless the kernel says otherwise.
const DEFAULT_VARIANT_LIMIT: usize = 3;
/// Readying a launch takes a microsecond unless it builds something.
const SHORTEST_BUILD: Duration = Duration::from_millis(5);

pub(crate) struct Prepared {
    pub device: Device,
    pub(super) general: Arc<dyn Program>,
    pub(super) variants: Variants,
    /// Whether the signature's check must get arguments of its own, because this body takes some value in another
    /// form: an enum in another order, say.
    needs_own_binding: bool,
}

impl Prepared {
    pub(super) fn new(kernel: &Kernel, device: &Device, on_build: OnBuild<'_>) -> Result<Self> {
        let (name, recipe, backend) = (kernel.name(), &kernel.0.recipe, &device.0.backend);
        let start = Instant::now();
        let language = device.description().language;
        let Some(body) = kernel.body_in(language) else {
            let cure = "pick a device with Device.selector().supporting(kernel), or add a body with or(..)";
            bail!(Kernel, "the kernel {name} has no body for {device}: it has no {language} body; {cure}");
        };
        let general = backend.build(body)?;
        if !general.compiled_ahead() {
            report_build(kernel, device, false, start.elapsed(), on_build);
        }

        // A kernel goes by its signature's parameter names on every device.
        let (mut named, mut needs_own_binding) = (general.parameters(), false);
        if let Some(signature) = kernel.signature().filter(|_| body.signature().is_none()) {
            twins::check(&*recipe.bodies[0], language, named)?;
            if body.declared_parameters().is_none() {
                twins::warn_of_order(&*recipe.bodies[0], language, named);
            }
            needs_own_binding = !twins::take_same_values(signature.parameters(), named);
            named = signature.parameters();
        }
        let default_limit = if general.compiled_ahead() { usize::MAX } else { DEFAULT_VARIANT_LIMIT };
        let indices = variants::indices(name, named, &recipe.specialized)?;
        let mut variants =
            Variants::new(indices, recipe.variant_limit.unwrap_or(default_limit), general.compiled_ahead());
        variants.resume(kernel.inherited(device));
        Ok(Self { device: device.clone(), general, variants, needs_own_binding })
    }

    pub(super) fn max_group_size(&self) -> u64 {
        self.general.max_group_size()
    }

    pub(super) fn state(&self) -> SpecializationKind {
        self.variants.state()
    }

    /// Makes every check of a launch that does not depend on what is mapped.
    pub fn bind<'a>(
        &'a self,
        kernel: &'a Kernel,
        range: &Range,
        args: &'a [Arg<'a>],
        bound: &mut Bound<'a>,
    ) -> Result<()> {
        bound.bind(kernel.name(), self.general.parameters(), args)?;
        self.check_group(range, &bound.arguments).map_err(|error| error.within(kernel.name()))?;
        bound.operands.iter().try_for_each(|operand| operand.check_padding(range, kernel.warnings()))?;
        let Some(signature) = kernel.signature() else { return Ok(()) };
        let own = self.needs_own_binding.then(|| {
            let mut own = Bound::default();
            own.bind(kernel.name(), signature.parameters(), args).map(|()| own.arguments)
        });
        let own = own.transpose()?;
        let arguments = own.as_ref().unwrap_or(&bound.arguments);
        signature.check(range, arguments)?;
        for operand in bound.operands.iter_mut().filter(|operand| operand.writes) {
            operand.is_overwritten = signature.overwrites(range, arguments, operand.index());
        }
        Ok(())
    }

    /// Whether a section's offset can cost it a build.
    pub fn minds_offsets(&self) -> bool {
        !self.general.compiled_ahead()
    }

    fn check_group(&self, range: &Range, arguments: &[Argument]) -> Result<()> {
        let (device, group) = (&self.device, range.group_size().unwrap_or([1; 3]));
        let (items, most) = (group.iter().fold(1u64, |items, &size| items.saturating_mul(size)), self.max_group_size());
        if items > most {
            bail!(Argument, "a group of {items} work-items is more than the {most} that it can have on {device}");
        }
        if let Some((size, most)) =
            group.into_iter().zip(device.description().max_group_extent).find(|(n, most)| n > most)
        {
            bail!(Argument, "a group size of {size} is more than the {most} that {device} allows in that dimension");
        }
        let accumulators = if device.capabilities().accumulators_in_group_memory { items } else { 0 };
        let bytes = arguments.iter().zip(self.general.parameters()).map(|(argument, parameter)| match argument {
            // These take any length, so they are never in group memory.
            _ if matches!(parameter.kind, ParameterKind::Pointer(Pointer { access: Access::Accumulators, .. })) => 0,
            Argument::Scratch { bytes, .. } => *bytes,
            Argument::FirstPrivate(view) | Argument::Cache(view) => view.bytes,
            Argument::Reduce { result, .. } => result.bytes.saturating_mul(accumulators),
            _ => 0,
        });
        let (bytes, most) =
            (bytes.fold(self.general.own_local_bytes(), u64::saturating_add), device.local_memory_bytes());
        if bytes > most {
            bail!(Argument, "a group needs {bytes} bytes of local memory, but {device} has {most}; use mapped data");
        }
        Ok(())
    }

    /// The body for a launch that is not empty, ready to be enqueued. `check_data` runs before a variant is added.
    pub fn choose(
        &self,
        kernel: &Kernel,
        range: &Range,
        arguments: &[Argument],
        check_data: impl FnOnce() -> Result<()>,
        on_build: OnBuild<'_>,
    ) -> Result<Choice> {
        let build = |constants: &[_]| {
            let start = Instant::now();
            let variant = self.general.variant(constants).unwrap_or_else(|failure| {
                let (name, device) = (kernel.name(), &self.device);
                gangway_hal::log!(
                    Warning,
                    "a variant of {name} failed to build on {device}; using the general body: {failure}"
                );
                None
            });
            if !self.general.compiled_ahead() {
                report_build(kernel, &self.device, true, start.elapsed(), on_build);
            }
            variant
        };
        let ready = |program: &dyn Program, variant| {
            let start = (!program.compiled_ahead() && (on_build.is_some() || activity::observed())).then(Instant::now);
            let outcome = program.ready(range, arguments);
            if let Some(duration) = start.map(|start| start.elapsed()).filter(|&duration| duration >= SHORTEST_BUILD) {
                report_build(kernel, &self.device, variant, duration, on_build);
            }
            outcome
        };
        if let Some(body) = self.variants.choose(arguments, check_data, build)? {
            let is_small_enough = |group: [u64; 3]| group.iter().product::<u64>() <= body.program.max_group_size();
            // A variant may need more registers than the general body, which alone the caller can ask about.
            if range.group_size().is_none_or(is_small_enough)
                && let Ok(workspace_bytes) = ready(&*body.program, true)
            {
                return Ok(Choice { workspace_bytes, ..body });
            }
        }
        Ok(Choice { workspace_bytes: ready(&*self.general, false)?, program: self.general.clone(), variant: None })
    }

    /// Records that a [`Choice`] has been enqueued.
    pub fn note(&self, kernel: &Kernel, variant: Option<usize>) {
        if let Some(state) = self.variants.note(variant) {
            gangway_hal::log!(Debug, "{} on {} is now {state}", kernel.name(), self.device);
        }
    }
}

fn report_build(kernel: &Kernel, device: &Device, variant: bool, duration: Duration, on_build: OnBuild<'_>) {
    if let Some(on_build) = on_build {
        on_build(duration);
    }
    activity::report(Work::Build { kernel: kernel.name(), variant }, device.name(), duration);
}
