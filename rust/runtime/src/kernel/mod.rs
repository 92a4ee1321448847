//! Kernels: their bodies, their arguments and their variants.

mod arg;
mod bind;
mod builtin;
mod prepared;
mod twins;
mod variants;
mod warnings;

use std::fmt;
use std::panic::RefUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

pub use arg::Arg;
pub(crate) use bind::{Bound, Operand, Source};
pub use builtin::Edge;
use gangway_hal::{Body, EnumType, Language, Result, Signature, bail};
use parking_lot::Mutex;
use prepared::Prepared;
pub(crate) use variants::Choice;
pub(crate) use warnings::{Pitfall, Warnings};

use crate::{Device, SpecializationKind, backends};

/// The attachment that names the parameters on which a plug-in's kernel is specialized from the start.
const SPECIALIZE: &str = "specialize";

/// A Rust body, an OpenCL C body, or both. It is tied to no device, and clones are the same kernel.
///
/// Each method that returns a kernel makes a new one, whose specialization starts afresh.
#[derive(Clone)]
pub struct Kernel(Arc<Inner>);

struct Inner {
    recipe: Recipe,
    prepared: Mutex<Vec<Arc<Prepared>>>,
    inherited: History,
    warnings: Warnings,
}

// A panic leaves nothing half changed in it that a caller could see.
impl RefUnwindSafe for Inner {}

/// A kernel's specialization on each device that it has been built for, as plain numbers.
pub type History = Vec<(Device, Vec<u64>)>;

#[derive(Clone)]
struct Recipe {
    /// At least one, and at most one in each language. One that has a signature comes first.
    bodies: Vec<Arc<dyn Body>>,
    specialized: Vec<String>,
    variant_limit: Option<usize>,
}

/// Is told how long a caller has waited for a build.
pub(crate) type OnBuild<'a> = Option<&'a dyn Fn(Duration)>;

impl Kernel {
    /// The kernel of this body, with those that it carries for other back ends.
    pub(crate) fn of(body: Arc<dyn Body>) -> Result<Self> {
        let mut recipe = Recipe { bodies: vec![body.clone()], specialized: Vec::new(), variant_limit: None };
        for (attachment, signature) in body.attachments().iter().filter_map(|one| Some((one, body.signature()?))) {
            if attachment.format == SPECIALIZE {
                recipe.specialized.extend(attachment.text.split_whitespace().map(str::to_owned));
            } else if let Some(carried) = backends::ALL.iter().find_map(|backend| backend.adopt(attachment, signature))
            {
                recipe.bodies.push(carried?);
            }
        }
        Ok(Self::from_recipe(recipe))
    }

    fn from_recipe(mut recipe: Recipe) -> Self {
        recipe.bodies.iter_mut().for_each(|body| *body = body.renewed().unwrap_or_else(|| body.clone()));
        Self::with_history(recipe, History::new())
    }

    fn with_history(recipe: Recipe, inherited: History) -> Self {
        Self(Arc::new(Inner { recipe, prepared: Mutex::default(), inherited, warnings: Warnings::default() }))
    }

    /// Makes every check that needs no build.
    fn derive(&self, change: impl FnOnce(&mut Recipe) -> Result<()>) -> Result<Self> {
        let mut recipe = self.0.recipe.clone();
        change(&mut recipe)?;
        let derived = Self::from_recipe(recipe);
        if let Some(signature) = derived.signature() {
            variants::indices(derived.name(), signature.parameters(), &derived.0.recipe.specialized)?;
            for (twin, parameters) in derived.twins() {
                twins::check(&*derived.0.recipe.bodies[0], twin, &parameters)?;
            }
        }
        Ok(derived)
    }

    /// The bodies that follow the first, where their parameters are known without a build.
    fn twins(&self) -> impl Iterator<Item = (Language, Vec<gangway_hal::Parameter>)> {
        self.0.recipe.bodies[1..].iter().filter_map(|body| Some((body.language(), body.declared_parameters()?)))
    }

    /// One kernel with the Rust body of one and the OpenCL C body of the other, whose parameters must agree.
    pub fn or(&self, other: &Self) -> Result<Self> {
        let joined = self.derive(|recipe| {
            let theirs = &other.0.recipe;
            recipe.bodies.extend(theirs.bodies.iter().cloned());
            let all = recipe.bodies.clone();
            let written =
                |language| all.iter().filter(move |body| body.language() == language && !body.is_translation());
            if all.iter().any(|body| written(body.language()).count() > 1) {
                let (first, second) = (self.name(), other.name());
                bail!(Argument, "{first} and {second} have the same kind of body; join a Rust and an OpenCL C one");
            }
            recipe.bodies.retain(|body| !body.is_translation() || written(body.language()).count() == 0);
            recipe.bodies.sort_by_key(|body| body.signature().is_none());
            recipe.specialized.extend(theirs.specialized.iter().cloned());
            recipe.variant_limit = recipe.variant_limit.or(theirs.variant_limit);
            Ok(())
        })?;
        for (twin, parameters) in joined.twins() {
            twins::warn_of_order(&*joined.0.recipe.bodies[0], twin, &parameters);
        }
        Ok(joined)
    }

    /// The same with more options for the OpenCL compiler. A Rust body takes no notice of them.
    pub fn build_options(&self, more: &str) -> Result<Self> {
        self.derive_bodies(|body| body.with_options(more))
    }

    /// The same with these enums declared for its OpenCL C body: each a name, and its constants' names.
    pub fn enums(&self, types: &[(&str, &[&str])]) -> Result<Self> {
        let declare = |&(name, constants): &(&str, &[&str])| {
            let constants = constants.iter().map(|&constant| vec![constant.to_owned()]).collect();
            Arc::new(EnumType { name: name.to_owned(), constants, catch_all: None })
        };
        self.derive_bodies(|body| body.with_enums(&types.iter().map(declare).collect::<Vec<_>>()))
    }

    fn derive_bodies(&self, change: impl Fn(&dyn Body) -> Result<Option<Arc<dyn Body>>>) -> Result<Self> {
        self.derive(|recipe| {
            for body in &mut recipe.bodies {
                if let Some(changed) = change(&**body)? {
                    *body = changed;
                }
            }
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
        self.prepared(device, None)?.general.prepare()
    }

    /// The most work-items that a group of this kernel can have on `device`.
    pub fn max_group_size(&self, device: &Device) -> Result<u64> {
        self.prepare(device)?;
        Ok(self.prepared(device, None)?.max_group_size())
    }

    /// Which of its bodies have run on `device`.
    pub fn specialization(&self, device: &Device) -> SpecializationKind {
        let prepared = find(&self.0.prepared.lock(), device);
        prepared.map_or_else(|| variants::state_in(self.inherited(device)), |prepared| prepared.state())
    }

    /// What a bridge must keep in order to drop this kernel, with its builds, and make it again later.
    #[doc(hidden)]
    pub fn history(&self) -> History {
        let all = self.0.prepared.lock();
        let own = all.iter().map(|prepared| (prepared.device.clone(), prepared.variants.history()));
        own.chain(self.0.inherited.iter().filter(|(device, _)| find(&all, device).is_none()).cloned()).collect()
    }

    /// The same, going on from the [`Self::history`] of a kernel that was made in the same way.
    #[doc(hidden)]
    #[must_use]
    pub fn resumed(&self, history: History) -> Self {
        Self::with_history(self.0.recipe.clone(), history)
    }

    fn inherited(&self, device: &Device) -> &[u64] {
        self.0.inherited.iter().find(|(known, _)| known == device).map_or(&[], |(_, history)| history)
    }

    /// The name of its Rust body, or else of its OpenCL C body.
    pub fn name(&self) -> &str {
        self.0.recipe.bodies[0].name()
    }

    pub(crate) fn body_in(&self, language: Language) -> Option<&Arc<dyn Body>> {
        self.0.recipe.bodies.iter().find(|body| body.language() == language)
    }

    /// What guards all its bodies.
    fn signature(&self) -> Option<&dyn Signature> {
        self.0.recipe.bodies[0].signature()
    }

    /// Why `device` cannot run it, as far as is known without a build.
    pub(crate) fn obstacle_on(&self, device: &Device) -> Option<String> {
        let language = device.description().language;
        match self.body_in(language) {
            Some(body) => device.0.backend.obstacle(&**body),
            None => Some(format!("it has no {language} body")),
        }
    }

    pub(crate) fn warnings(&self) -> &Warnings {
        &self.0.warnings
    }

    pub(crate) fn prepared(&self, device: &Device, on_build: OnBuild<'_>) -> Result<Arc<Prepared>> {
        if let Some(prepared) = find(&self.0.prepared.lock(), device) {
            return Ok(prepared);
        }
        // The back end shares one build among threads that get here together; the first result is kept.
        let built = Arc::new(Prepared::new(self, device, on_build)?);
        let mut all = self.0.prepared.lock();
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
