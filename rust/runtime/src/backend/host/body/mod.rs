//! Rust bodies: loading them through the plug-in ABI, and running them on the CPU's threads.

mod call;
mod declared;
mod launch;
mod level;
mod library;
mod parts;
mod streamed;
mod team;
#[cfg(test)]
mod tests;

use std::any::Any;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use gangway_kernel::abi;

use self::call::{Arguments, invoke};
use self::declared::{Declared, Variant};
use self::launch::{Launch, Pace};
pub(crate) use self::level::vector_level;
use self::library::Plugin;
pub use self::team::share;
pub(crate) use self::team::{for_each_part, threads};
use crate::backend::{Argument, Constant, InPlace, Parameter, ParameterKind, Program, Streamed};
use crate::error::{bail, error};
use crate::{Range, Result};

/// Nothing but the size of an `int` limits a group on the host.
const MAX_GROUP_SIZE: u64 = i32::MAX as u64;

/// One kernel of a plug-in, or a built-in one.
pub(crate) struct RustBody {
    declared: Declared,
    pace: Pace,
    stencil: OnceLock<Stencil>,
}

/// Two parameters of a body that computes each pixel from the `picture`'s rows within `reach` of it, wrapping round at
/// most, and that cares for its row in no other way.
pub(crate) struct Stencil {
    pub picture: &'static str,
    pub reach: &'static str,
}

impl RustBody {
    /// The kernel `name` of the plug-in at `path`, which then stays loaded.
    pub(crate) fn load(path: &Path, name: &str) -> Result<Arc<Self>> {
        Plugin::open(path)?.kernel(name)
    }

    pub(crate) fn builtin(name: &str) -> Result<Arc<Self>> {
        Plugin::builtin()?.kernel(name)
    }

    pub(crate) fn declare(&self, stencil: Stencil) {
        self.stencil.get_or_init(|| stencil);
    }

    pub(crate) fn name(&self) -> &str {
        &self.declared.name
    }

    pub(crate) fn parameters(&self) -> &[Parameter] {
        &self.declared.parameters
    }

    /// The author's check of values and lengths. It reads no array.
    pub(crate) fn check(&self, range: &Range, arguments: &[Argument]) -> Result<()> {
        let Some(check) = self.declared.check else { return Ok(()) };
        let arguments = Arguments::without_data(&self.declared, arguments);
        // SAFETY: a check gets the kernel's arguments without their data.
        unsafe { invoke(check, range, ([0; 3], range.size()), 0, &arguments) }
            .map_err(|reason| error!(Argument, "the kernel {} refuses this launch: {reason}", self.name()))
    }

    /// Whether it writes every byte of the argument at `index`, whatever that held before.
    pub(crate) fn overwrites(&self, range: &Range, arguments: &[Argument], index: usize) -> bool {
        let (slot, parameter) = (&self.declared.slots[index], &self.declared.parameters[index]);
        let (ParameterKind::Pointer(pointer), Argument::Global(view)) = (&parameter.kind, &arguments[index]) else {
            return false;
        };
        let written = u128::from(range.count()) * u128::from(slot.per_index);
        let is_whole = written.checked_mul(pointer.pointee_bytes.into()) == Some(view.bytes.into());
        self.declared.overwrites && slot.kind == abi::SHARE && slot.per_index_parameter.is_none() && is_whole
    }

    /// The general body.
    pub(crate) fn program(self: &Arc<Self>) -> Arc<dyn Program> {
        Arc::new(RustProgram { body: self.clone(), variants: Vec::new() })
    }

    fn check_shares(&self, range: &Range, arguments: &[Argument]) -> Result<()> {
        for (position, slot) in self.declared.slots.iter().enumerate().filter(|(_, slot)| slot.kind == abi::SHARE) {
            let (kernel, name) = (self.name(), &self.parameters()[position].name);
            let mut per_index = u128::from(slot.per_index);
            if let Some(other) = slot.per_index_parameter {
                let count = self.declared.slots[other].integer(&arguments[other]);
                let Ok(count) = u128::try_from(count) else {
                    let other = &self.parameters()[other].name;
                    bail!(Argument, "`{other}` of the kernel {kernel} counts elements of `{name}`, but is {count}");
                };
                per_index *= count;
            }
            let length = slot.length(&arguments[position]);
            if per_index.saturating_mul(range.count().into()) > length.into() {
                bail!(
                    Argument,
                    "`{name}` of the kernel {kernel} has {length} elements, but needs {per_index} for each of the {} \
                     indices of the range {range}; pass a longer array, or launch over less",
                    range.count()
                );
            }
        }
        Ok(())
    }
}

struct RustProgram {
    body: Arc<RustBody>,
    /// Those that agree with the constants that this program was asked for; none for the general body.
    variants: Vec<Variant>,
}

impl RustProgram {
    /// The CPU must have `level`.
    fn run_at(
        &self,
        level: gangway_kernel::Level,
        range: &Range,
        arguments: &[Argument],
        indices: std::ops::Range<u64>,
        streamed: &[Streamed<'_>],
    ) -> Result<()> {
        let RustBody { declared, pace, .. } = &*self.body;
        Launch { declared, function: self.function(arguments), features: level.features(), range, arguments, streamed }
            .run(indices, pace)
    }

    fn function(&self, arguments: &[Argument]) -> abi::Function {
        let holds = |constant: &Constant| call::bits(&arguments[constant.index]) == constant.bits;
        let variant = self.variants.iter().find(|variant| variant.constants.iter().all(holds));
        variant.map_or(self.body.declared.run, |variant| variant.run)
    }
}

impl Program for RustProgram {
    fn parameters(&self) -> &[Parameter] {
        self.body.parameters()
    }

    fn max_group_size(&self) -> u64 {
        MAX_GROUP_SIZE
    }

    fn own_local_bytes(&self) -> u64 {
        0
    }

    fn ready(&self, range: &Range, arguments: &[Argument]) -> Result<()> {
        self.body.check_shares(range, arguments)
    }

    fn variant(&self, constants: &[Constant]) -> Result<Option<Arc<dyn Program>>> {
        let agrees = |variant: &&Variant| constants.iter().all(|constant| variant.constants.contains(constant));
        let variants: Vec<_> = self.body.declared.variants.iter().filter(agrees).cloned().collect();
        Ok((!variants.is_empty()).then(|| Arc::new(Self { body: self.body.clone(), variants }) as _))
    }

    fn compiled_ahead(&self) -> bool {
        true
    }

    fn in_place(&self) -> Option<&dyn InPlace> {
        self.body.declared.in_place.then_some(self)
    }
}

impl InPlace for RustProgram {
    fn run(
        &self,
        range: &Range,
        arguments: &[Argument],
        indices: std::ops::Range<u64>,
        streamed: &[Streamed<'_>],
    ) -> Result<()> {
        self.run_at(level::level(), range, arguments, indices, streamed)
    }

    fn index_bytes(&self, arguments: &[Argument], index: usize) -> Option<u64> {
        let (declared, slot) = (&self.body.declared, &self.body.declared.slots[index]);
        let ParameterKind::Pointer(pointer) = &declared.parameters[index].kind else { return None };
        let count = slot.per_index_parameter.map_or(1, |other| declared.slots[other].integer(&arguments[other]));
        let bytes =
            u64::try_from(count).ok()?.checked_mul(slot.per_index.into())?.checked_mul(pointer.pointee_bytes)?;
        (slot.kind == abi::SHARE && !declared.coarse && bytes > 0).then_some(bytes)
    }

    fn stencil(&self, range: &Range, arguments: &[Argument], index: usize) -> Option<(u64, u64)> {
        let Declared { parameters, slots, .. } = &self.body.declared;
        let stencil = self.body.stencil.get().filter(|stencil| stencil.picture == parameters[index].name)?;
        let other = parameters.iter().position(|parameter| parameter.name == stencil.reach)?;
        let reach = u64::try_from(slots[other].integer(&arguments[other])).ok()?;
        let has_rows_to_share = range.size()[1] >= 4 * streamed::MIN_ROWS * threads() as u64;
        (2 * reach <= streamed::MIN_ROWS && has_rows_to_share).then_some((slots[index].element_bytes, reach))
    }

    fn slice_end(&self, range: &Range, first: u64, most: u64) -> u64 {
        parts::slice_end(range, first, most)
    }
}

/// Runs a launch to its end, on this thread and on any others that are worth waking.
pub(crate) fn run(program: &dyn Program, range: &Range, arguments: &[Argument]) -> Result<()> {
    run_at(level::level(), program, range, arguments)
}

/// The CPU must have `level`.
fn run_at(level: gangway_kernel::Level, program: &dyn Program, range: &Range, arguments: &[Argument]) -> Result<()> {
    let Some(program) = (program as &dyn Any).downcast_ref::<RustProgram>() else {
        bail!(Internal, "the host was given another device's program");
    };
    program.run_at(level, range, arguments, 0..range.count(), &[])
}
