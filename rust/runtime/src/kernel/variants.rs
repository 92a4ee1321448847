//! The variants of one kernel on one device, and its [`SpecializationKind`].

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use gangway_enums::JavaEnum;
use gangway_hal::{Argument, Constant, Parameter, ParameterKind, Program, Result, bail};
use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::SpecializationKind::{self, Generic, Polymorphic, Specialized};

type Constants = SmallVec<[Constant; 4]>;
/// Threads that want the same variant wait for one build here. It holds `None` if that failed.
type Slot = Arc<OnceLock<Option<Arc<dyn Program>>>>;

/// What a launch runs.
pub(crate) struct Choice {
    pub program: Arc<dyn Program>,
    /// Which variant it is; `None` for the general body.
    pub variant: Option<usize>,
    /// See [`Program::ready`].
    pub workspace_bytes: u64,
}

pub(super) struct Variants {
    /// The parameters to specialize on.
    indices: Vec<usize>,
    limit: usize,
    compiled_ahead: bool,
    slots: Mutex<Vec<(Constants, Slot)>>,
    /// The ordinal of the state.
    state: AtomicUsize,
    first_run: OnceLock<usize>,
}

impl Variants {
    pub fn new(indices: Vec<usize>, limit: usize, compiled_ahead: bool) -> Self {
        Self { indices, limit, compiled_ahead, slots: Mutex::default(), state: 0.into(), first_run: OnceLock::new() }
    }

    pub fn state(&self) -> SpecializationKind {
        SpecializationKind::VARIANTS[self.state.load(Ordering::Relaxed)]
    }

    /// All that its launches have decided: the state, the variant that ran first plus one, and each variant's values.
    pub fn history(&self) -> Vec<u64> {
        let first_run = self.first_run.get().map_or(0, |first| first + 1);
        let mut words = vec![self.state().ordinal() as u64, first_run as u64];
        words.extend(self.slots.lock().iter().flat_map(|(constants, _)| constants).map(|constant| constant.bits));
        words
    }

    /// Takes over the [`Self::history`] of the same kernel. Its variants are built when they are next used.
    pub fn resume(&mut self, history: &[u64]) {
        let [state, first_run, values @ ..] = history else { return };
        self.state = (*state as usize).into();
        self.first_run = first_run.checked_sub(1).map_or_else(OnceLock::new, |first| (first as usize).into());
        let constants =
            |bits: &[u64]| self.indices.iter().zip(bits).map(|(&index, &bits)| Constant { index, bits }).collect();
        let slots = values.chunks(self.indices.len().max(1)).map(|bits| (constants(bits), Slot::default()));
        self.slots = Mutex::new(slots.collect());
    }

    /// The variant for these arguments, if there is or can be one. `check` may refuse the launch before one is added.
    pub fn choose(
        &self,
        arguments: &[Argument],
        check: impl FnOnce() -> Result<()>,
        build: impl Fn(&[Constant]) -> Option<Arc<dyn Program>>,
    ) -> Result<Option<Choice>> {
        if self.indices.is_empty() {
            return Ok(None);
        }
        let constant = |&index: &usize| match arguments[index] {
            Argument::Scalar { bits, .. } => Some(Constant { index, bits }),
            _ => None,
        };
        let Some(constants) = self.indices.iter().map(constant).collect::<Option<Constants>>() else { return Ok(None) };

        let mut found = self.slot(&constants, false);
        if found.is_none() {
            if self.may_add(self.slots.lock().len()) {
                // Where asking is free, values that have no variant take no slot.
                if self.compiled_ahead && build(&constants).is_none() {
                    return Ok(None);
                }
                check()?;
            }
            // Even with no room left, another thread may just have given the last slot to these very values.
            found = self.slot(&constants, true);
        }
        Ok(found.and_then(|(number, slot)| {
            let program = slot.get_or_init(|| build(&constants)).clone()?;
            Some(Choice { program, variant: Some(number), workspace_bytes: 0 })
        }))
    }

    fn may_add(&self, count: usize) -> bool {
        count < self.limit && (self.compiled_ahead || self.state() != Generic)
    }

    fn slot(&self, constants: &Constants, add: bool) -> Option<(usize, Slot)> {
        let mut slots = self.slots.lock();
        let number = slots.iter().position(|(known, _)| known == constants).or_else(|| {
            (add && self.may_add(slots.len())).then(|| {
                slots.push((constants.clone(), Slot::default()));
                slots.len() - 1
            })
        })?;
        Some((number, slots[number].1.clone()))
    }

    /// Records a launch of a [`Choice`], and returns the new state if that changes it.
    pub fn note(&self, variant: Option<usize>) -> Option<SpecializationKind> {
        let reached = match variant {
            Some(number) if *self.first_run.get_or_init(|| number) == number => Specialized,
            Some(_) => Polymorphic,
            None => Generic,
        };
        let is_new =
            reached > self.state() && self.state.fetch_max(reached.ordinal(), Ordering::Relaxed) < reached.ordinal();
        is_new.then_some(reached)
    }
}

/// The state that a [`Variants::history`] had reached.
pub(super) fn state_in(history: &[u64]) -> SpecializationKind {
    SpecializationKind::VARIANTS[history.first().map_or(0, |&state| state as usize)]
}

/// The positions of the parameters with these names, which must be numbers or enums.
pub(super) fn indices(kernel: &str, parameters: &[Parameter], names: &[String]) -> Result<Vec<usize>> {
    let index_of = |name: &String| {
        let Some(index) = parameters.iter().position(|parameter| parameter.name == *name) else {
            let name = name.escape_debug();
            bail!(Argument, "{kernel}({}) has no parameter {name} to specialize on", super::twins::list(parameters));
        };
        match parameters[index].kind {
            ParameterKind::Pointer(_)
            | ParameterKind::Unsupported
            | ParameterKind::Block { element: Some(_), .. }
            | ParameterKind::Block { bytes: 9.., .. } => {
                let type_name = &parameters[index].type_name;
                bail!(Argument, "{kernel} cannot specialize on {name}: {type_name}, which is not a number or an enum")
            }
            _ => Ok(index),
        }
    };
    let mut indices = names.iter().map(index_of).collect::<Result<Vec<_>>>()?;
    indices.sort_unstable();
    indices.dedup();
    Ok(indices)
}
