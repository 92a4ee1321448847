//! Kernels: their bodies, their arguments and their variants.

mod arg;
mod bind;
mod builtin;
mod prepared;
mod signature;
mod variants;

use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use arg::Arg;
pub(crate) use bind::{Bound, Operand, Source};
pub use builtin::Edge;
use prepared::Prepared;

use crate::backend::host::body::RustBody;
use crate::backend::opencl::OpenClBody;
use crate::backend::{Bodies, EnumType};
use crate::error::{Result, bail};
use crate::sync::lock;
use crate::{Device, SpecializationKind};

/// A Rust body, an OpenCL C body, or both. It is tied to no device, and clones are the same kernel.
///
/// Each method that returns a kernel makes a new one, whose specialization starts afresh.
#[derive(Clone)]
pub struct Kernel(Arc<Inner>);

struct Inner {
    recipe: Recipe,
    prepared: Mutex<Vec<Arc<Prepared>>>,
    inherited: History,
}

/// A kernel's specialization on each device that it has been built for, as plain numbers.
pub type History = Vec<(Device, Vec<u64>)>;

#[derive(Clone)]
struct Recipe {
    bodies: Bodies,
    specialized: Vec<String>,
    variant_limit: Option<usize>,
}

/// Is told how long a caller has waited for a build.
pub(crate) type OnBuild<'a> = Option<&'a dyn Fn(Duration)>;

impl Kernel {
    /// The kernel `name` of some OpenCL C. It is built for a device on first use there.
    pub fn open_cl(source: &str, name: &str) -> Result<Self> {
        Ok(Self::of(Bodies { rust: None, opencl: Some(OpenClBody::new(source, name)?) }))
    }

    /// The kernel `name` of a plug-in. Loading it runs the library's code, so it must be one that you trust.
    pub fn rust(library: &Path, name: &str) -> Result<Self> {
        Ok(Self::of(Bodies { rust: Some(RustBody::load(library, name)?), opencl: None }))
    }

    fn of(bodies: Bodies) -> Self {
        Self::from_recipe(Recipe { bodies, specialized: Vec::new(), variant_limit: None })
    }

    fn from_recipe(recipe: Recipe) -> Self {
        Self(Arc::new(Inner { recipe, prepared: Mutex::default(), inherited: History::new() }))
    }

    /// Makes every check that needs no build.
    fn derive(&self, change: impl FnOnce(&mut Recipe) -> Result<()>) -> Result<Self> {
        let mut recipe = self.0.recipe.clone();
        change(&mut recipe)?;
        let Bodies { rust, opencl } = &recipe.bodies;
        if let Some(rust) = rust {
            variants::indices(self.name(), rust.parameters(), &recipe.specialized)?;
            if let Some(declared) = opencl.as_ref().and_then(OpenClBody::declared_parameters) {
                signature::check_twins(self.name(), rust.parameters(), &declared)?;
            }
        }
        Ok(Self::from_recipe(recipe))
    }

    /// One kernel with the Rust body of one and the OpenCL C body of the other, whose parameters must agree.
    pub fn or(&self, other: &Self) -> Result<Self> {
        self.derive(|recipe| {
            let (ours, theirs) = (&mut recipe.bodies, other.bodies().clone());
            if (ours.rust.is_some() && theirs.rust.is_some()) || (ours.opencl.is_some() && theirs.opencl.is_some()) {
                let (first, second) = (self.name(), other.name());
                bail!(Argument, "{first} and {second} have the same kind of body; join a Rust and an OpenCL C one");
            }
            *ours = Bodies { rust: ours.rust.take().or(theirs.rust), opencl: ours.opencl.take().or(theirs.opencl) };
            recipe.specialized.extend(other.0.recipe.specialized.iter().cloned());
            recipe.variant_limit = recipe.variant_limit.or(other.0.recipe.variant_limit);
            Ok(())
        })
    }

    /// The same with more options for the OpenCL compiler. A Rust body takes no notice of them.
    pub fn build_options(&self, more: &str) -> Result<Self> {
        self.derive_opencl(|body| body.with_options(more))
    }

    /// The same with these enums declared for its OpenCL C body: each a name, and its constants' names.
    pub fn enums(&self, types: &[(&str, &[&str])]) -> Result<Self> {
        let declare = |&(name, constants): &(&str, &[&str])| {
            let constants = constants.iter().map(|&constant| vec![constant.to_owned()]).collect();
            Arc::new(EnumType { name: name.to_owned(), constants, catch_all: None })
        };
        self.derive_opencl(|body| body.with_enums(&types.iter().map(declare).collect::<Vec<_>>()))
    }

    fn derive_opencl(&self, change: impl FnOnce(&OpenClBody) -> Result<OpenClBody>) -> Result<Self> {
        self.derive(|recipe| {
            recipe.bodies.opencl = recipe.bodies.opencl.as_ref().map(change).transpose()?;
            Ok(())
        })
    }

    /// The same with a variant for each set of values of these parameters, in place of any named before.
    pub fn specialize_on(&self, parameters: &[&str]) -> Result<Self> {
        self.derive(|recipe| {
            recipe.specialized = parameters.iter().map(|&name| name.to_owned()).collect();
            Ok(())
        })
    }

    /// The same with at most `limit` variants on each device. Without a call, the limit is 3 for OpenCL C, whose
    /// variants must be built, and a Rust body uses all that it has.
    #[must_use]
    pub fn variant_limit(&self, limit: usize) -> Self {
        Self::from_recipe(Recipe { variant_limit: Some(limit), ..self.0.recipe.clone() })
    }

    /// Builds the general body for `device` now, so that a failure shows now.
    pub fn prepare(&self, device: &Device) -> Result<()> {
        self.prepared(device, None).map(drop)
    }

    /// The most work-items that a group of this kernel can have on `device`.
    pub fn max_group_size(&self, device: &Device) -> Result<u64> {
        Ok(self.prepared(device, None)?.max_group_size())
    }

    /// Which of its bodies have run on `device`.
    pub fn specialization(&self, device: &Device) -> SpecializationKind {
        let prepared = find(&lock(&self.0.prepared), device);
        prepared.map_or_else(|| variants::state_in(self.inherited(device)), |prepared| prepared.state())
    }

    /// What a bridge must keep in order to drop this kernel, with its builds, and make it again later.
    #[doc(hidden)]
    pub fn history(&self) -> History {
        let all = lock(&self.0.prepared);
        let own = all.iter().map(|prepared| (prepared.device.clone(), prepared.variants.history()));
        own.chain(self.0.inherited.iter().filter(|(device, _)| find(&all, device).is_none()).cloned()).collect()
    }

    /// The same, going on from the [`Self::history`] of a kernel that was made in the same way.
    #[doc(hidden)]
    #[must_use]
    pub fn resumed(&self, history: History) -> Self {
        Self(Arc::new(Inner { recipe: self.0.recipe.clone(), prepared: Mutex::default(), inherited: history }))
    }

    fn inherited(&self, device: &Device) -> &[u64] {
        self.0.inherited.iter().find(|(known, _)| known == device).map_or(&[], |(_, history)| history)
    }

    /// The name of its Rust body, or else of its OpenCL C body.
    pub fn name(&self) -> &str {
        let Bodies { rust, opencl } = self.bodies();
        rust.as_deref().map(RustBody::name).or_else(|| opencl.as_ref().map(OpenClBody::name)).unwrap_or_default()
    }

    pub(crate) fn bodies(&self) -> &Bodies {
        &self.0.recipe.bodies
    }

    pub(crate) fn prepared(&self, device: &Device, on_build: OnBuild<'_>) -> Result<Arc<Prepared>> {
        if let Some(prepared) = find(&lock(&self.0.prepared), device) {
            return Ok(prepared);
        }
        // The back end shares one build among threads that get here together; the first result is kept.
        let built = Arc::new(Prepared::new(self, device, on_build)?);
        let mut all = lock(&self.0.prepared);
        Ok(find(&all, device).unwrap_or_else(|| {
            all.push(built.clone());
            built
        }))
    }
}

fn find(all: &[Arc<Prepared>], device: &Device) -> Option<Arc<Prepared>> {
    all.iter().find(|prepared| prepared.device == *device).cloned()
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the kernel {}", self.name())
    }
}
