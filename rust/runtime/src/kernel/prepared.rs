//! A kernel that has been built for one device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::bind::Bound;
use super::variants::{self, Body, Variants};
use super::{Kernel, OnBuild, signature};
use crate::activity::{self, Work};
use crate::backend::{Argument, Program};
use crate::error::{Result, bail, error};
use crate::{Arg, Device, Range, SpecializationKind};

/// How many variants a device builds unless the kernel says otherwise.
const DEFAULT_VARIANT_LIMIT: usize = 3;
/// Readying a launch takes a microsecond unless it builds something.
const SHORTEST_BUILD: Duration = Duration::from_millis(5);

pub(crate) struct Prepared {
    pub device: Device,
    general: Arc<dyn Program>,
    pub(super) variants: Variants,
    /// Whether the Rust body's check must get arguments of its own, because this body takes some value in another
    /// form: an enum in another order, say.
    needs_own_binding: bool,
}

impl Prepared {
    pub(super) fn new(kernel: &Kernel, device: &Device, on_build: OnBuild<'_>) -> Result<Self> {
        let (name, recipe, backend) = (kernel.name(), &kernel.0.recipe, &device.0.backend);
        let start = Instant::now();
        let general = backend.build(&recipe.bodies).unwrap_or_else(|| {
            let obstacle = backend.obstacle(&recipe.bodies).unwrap_or_default();
            let cure = "pick a device with Device.selector().supporting(kernel), or add a body with or(..)";
            Err(error!(Kernel, "the kernel {name} has no body for {device}: {obstacle}; {cure}"))
        })?;
        if !general.compiled_ahead() {
            report_build(kernel, device, false, start.elapsed(), on_build);
        }

        // A joined kernel goes by its Rust body's parameter names on every device.
        let (mut named, mut needs_own_binding) = (general.parameters(), false);
        if let Some(rust) = recipe.bodies.rust.as_ref().filter(|_| !device.is_host()) {
            signature::check_twins(name, rust.parameters(), general.parameters())?;
            named = rust.parameters();
            needs_own_binding = !signature::take_same_values(named, general.parameters());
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
        let Some(rust) = &kernel.bodies().rust else { return Ok(()) };
        for operand in bound.operands.iter_mut().filter(|operand| operand.writes) {
            operand.is_overwritten = rust.overwrites(range, &bound.arguments, operand.index());
        }
        if !self.needs_own_binding {
            return rust.check(range, &bound.arguments);
        }
        let mut own = Bound::default();
        own.bind(kernel.name(), rust.parameters(), args)?;
        rust.check(range, &own.arguments)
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
        // A Rust body has one accumulator for each part, and none in group memory.
        let accumulators = if device.is_host() { 0 } else { items };
        let bytes = arguments.iter().map(|argument| match argument {
            Argument::Scratch { bytes, .. } => *bytes,
            Argument::FirstPrivate(view) | Argument::Cache(view) => view.bytes,
            Argument::Reduce { element, .. } => element.bytes() * accumulators,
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
    ) -> Result<Body> {
        let check = || check_data().and_then(|()| self.check_ahead(range, arguments));
        let build = |constants: &[_]| {
            let start = Instant::now();
            let variant = self.general.variant(constants).unwrap_or_else(|failure| {
                let (name, device) = (kernel.name(), &self.device);
                crate::log!(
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
        if let Some(body) = self.variants.choose(arguments, check, build)? {
            let is_small_enough = |group: [u64; 3]| group.iter().product::<u64>() <= body.program.max_group_size();
            // A variant may need more registers than the general body, which alone the caller can ask about.
            if range.group_size().is_none_or(is_small_enough) && ready(&*body.program, true).is_ok() {
                return Ok(body);
            }
        }
        ready(&*self.general, false)?;
        Ok(Body { program: self.general.clone(), variant: None })
    }

    /// Asks the general body about a launch, where that builds nothing.
    fn check_ahead(&self, range: &Range, arguments: &[Argument]) -> Result<()> {
        if self.general.compiled_ahead() { self.general.ready(range, arguments) } else { Ok(()) }
    }

    /// Records that a [`Body`] has been enqueued.
    pub fn note(&self, kernel: &Kernel, variant: Option<usize>) {
        if let Some(state) = self.variants.note(variant) {
            crate::log!(Debug, "{} on {} is now {state}", kernel.name(), self.device);
        }
    }
}

fn report_build(kernel: &Kernel, device: &Device, variant: bool, duration: Duration, on_build: OnBuild<'_>) {
    if let Some(on_build) = on_build {
        on_build(duration);
    }
    activity::report(Work::Build { kernel: kernel.name(), variant }, device.name(), duration);
}
