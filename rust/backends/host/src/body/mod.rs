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
use std::sync::Arc;

use gangway_hal::{
    Argument, Attachment, Body, Constant, InPlace, Language, Parameter, Program, Range, Result, Signature, Streamed,
    bail,
};
use gangway_kernel::abi;

use self::call::{Arguments, invoke};
use self::declared::{Declared, Variant};
use self::launch::{Launch, Pace};
pub use self::level::vector_level;
use self::library::Plugin;
pub use self::team::share;
pub(crate) use self::team::{for_each_part, threads};

/// Nothing but the size of an `int` limits a group on the host.
const MAX_GROUP_SIZE: u64 = i32::MAX as u64;

pub(crate) const LANGUAGE: Language = Language("Rust");
/// The attachment that names two parameters, a picture and a reach. The body computes each pixel from the picture's rows
/// within that reach of it, wrapping round at most, and cares for its row in no other way.
const STENCIL: &str = "stencil";

/// One kernel of a plug-in.
pub struct RustBody {
    declared: Declared,
    pace: Pace,
}

impl RustBody {
    /// The kernel `name` of the plug-in at `path`, which then stays loaded.
    pub fn load(path: &Path, name: &str) -> Result<Arc<Self>> {
        Plugin::open(path)?.kernel(name)
    }

    /// Each kernel of the plug-in at `path`, or why it cannot be used.
    pub fn load_all(path: &Path) -> Result<Vec<Result<Arc<Self>>>> {
        Ok(Plugin::open(path)?.all())
    }

    /// The kernel `name` of a plug-in that is part of this program.
    ///
    /// # Safety
    /// Its pointers must be null or valid, as those that `gangway-kernel` makes are.
    pub unsafe fn linked(plugin: &'static abi::Plugin, name: &str) -> Result<Arc<Self>> {
        // SAFETY: the caller's promise.
        unsafe { Plugin::linked(plugin) }?.kernel(name)
    }

    /// A body that is known to be in Rust.
    pub(crate) fn of(body: &Arc<dyn Body>) -> Arc<Self> {
        (body.clone() as Arc<dyn Any + Send + Sync>).downcast().expect("the body is in Rust")
    }

    /// The general body.
    pub(crate) fn program(self: &Arc<Self>) -> Arc<dyn Program> {
        Arc::new(RustProgram { body: self.clone(), variants: Vec::new() })
    }

    fn as_signature(&self) -> &dyn Signature {
        self
    }
}

impl Body for RustBody {
    fn language(&self) -> Language {
        LANGUAGE
    }

    fn name(&self) -> &str {
        &self.declared.name
    }

    fn signature(&self) -> Option<&dyn Signature> {
        Some(self)
    }

    fn attachments(&self) -> &[Attachment] {
        &self.declared.attachments
    }
}

impl Signature for RustBody {
    fn kernel(&self) -> &str {
        &self.declared.name
    }

    fn parameters(&self) -> &[Parameter] {
        &self.declared.parameters
    }

    fn overwrites_shares(&self) -> bool {
        self.declared.overwrites
    }

    fn always_constant(&self) -> Vec<usize> {
        let Declared { parameters, variants, .. } = &self.declared;
        let fixes = |variant: &Variant, index| variant.constants.iter().any(|constant| constant.index == index);
        let is_fixed = |&index: &usize| !variants.is_empty() && variants.iter().all(|variant| fixes(variant, index));
        (0..parameters.len()).filter(is_fixed).collect()
    }

    fn authors_check(&self, range: &Range, arguments: &[Argument]) -> std::result::Result<(), String> {
        let Some(check) = self.declared.check else { return Ok(()) };
        let arguments = Arguments::without_data(&self.declared, arguments);
        // SAFETY: a check gets the kernel's arguments without their data.
        unsafe { invoke(check, range, ([0; 3], range.size()), 0, &arguments) }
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
        self.body.as_signature().index_bytes(arguments, index).filter(|&bytes| bytes > 0 && !self.body.declared.coarse)
    }

    fn stencil(&self, range: &Range, arguments: &[Argument], index: usize) -> Option<(u64, u64)> {
        let Declared { parameters, slots, attachments, .. } = &self.body.declared;
        let names = attachments.iter().find(|attachment| attachment.format == STENCIL)?.text.split_once(' ');
        let (_, reach) = names.filter(|(picture, _)| *picture == parameters[index].name)?;
        let other = parameters.iter().position(|parameter| parameter.name == reach)?;
        let reach = u64::try_from(self.body.as_signature().integer(arguments, other)).ok()?;
        let has_rows_to_share = range.size()[1] >= 4 * streamed::MIN_ROWS * threads() as u64;
        (reach <= streamed::MIN_ROWS / 2 && has_rows_to_share).then_some((slots[index].element_bytes, reach))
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
