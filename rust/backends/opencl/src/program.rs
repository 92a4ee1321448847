//! A kernel's general body, or one of its variants, on one device.

use std::sync::{Arc, OnceLock};

use gangway_hal::{
    Argument, Constant, ElementType, Error, ErrorKind, Parameter, Program, Range, Result, View, bail, log,
};
use parking_lot::Mutex;

use super::commands::{Enqueued, Target};
use super::compiler::Purpose;
use super::context::Shared;
use super::entry::Entry;
use super::geometry::{Fit, Plan};
use super::memory::{DeviceMemory, buffer_of};
use super::process::stacks;
use super::raw::Event;
use super::routine::Routine;
use super::source::OpenClBody;
use super::source::adapter::Role;
use super::source::signature::Space;
use super::tiling;

/// The size of the widest vector.
const LOCAL_PADDING: u64 = 128;
/// PoCL counts groups in 32 bits, and no GPU takes more.
const MAX_GROUPS: usize = u32::MAX as usize;

pub(super) struct KernelProgram {
    routine: Arc<Routine>,
    /// Empty for the general body.
    constants: Vec<Constant>,
    /// The entry that was built first, which most launches use, and find without a lock.
    first: OnceLock<Entry>,
    /// One for each further combination of clauses.
    others: Mutex<Vec<Arc<Entry>>>,
    /// The adapters that the compiler has refused, and is not asked for again.
    refused: Mutex<Vec<(Vec<Role>, Error)>>,
}

impl KernelProgram {
    pub fn general(device: &Arc<Shared>, body: &OpenClBody) -> Result<Self> {
        let (routine, entry) = Routine::build(device, body)?;
        Ok(Self {
            first: entry.map(OnceLock::from).unwrap_or_default(),
            ..Self::unbuilt(Arc::new(routine), Vec::new())
        })
    }

    fn unbuilt(routine: Arc<Routine>, constants: Vec<Constant>) -> Self {
        Self { routine, constants, first: OnceLock::new(), others: Mutex::default(), refused: Mutex::default() }
    }

    fn fixed(&self, index: usize) -> Option<Role> {
        self.constants.iter().find(|constant| constant.index == index).map(|constant| Role::Fixed(constant.bits))
    }

    /// The role of a parameter in an adapter. Every adapter takes offsets, so that sections cost one build at most.
    fn role(&self, index: usize, argument: &Argument) -> Role {
        // Local memory is filled in whole numbers of the parameter's own type, or else in bytes.
        let unit = |bytes: u64| {
            let element = self.routine.types[index].lane().map(|lane| lane.element);
            element.filter(|element| bytes.is_multiple_of(element.bytes())).unwrap_or(ElementType::Byte)
        };
        match argument {
            Argument::Scalar { .. } => self.fixed(index).unwrap_or(Role::Direct),
            Argument::Block(_) | Argument::Scratch { zeroed: false, .. } => Role::Direct,
            Argument::Scratch { bytes, .. } => Role::Zeroed(unit(*bytes)),
            Argument::FirstPrivate(view) | Argument::Cache(view) if self.is_local(index) => {
                Role::Staged(unit(view.bytes))
            }
            Argument::Global(_) | Argument::FirstPrivate(_) | Argument::Cache(_) => Role::Shifted,
            Argument::Reduce { operator, element, result } if result.bytes > element.bytes() => {
                Role::ReducedArray(*operator, *element)
            }
            Argument::Reduce { operator, element, .. } => Role::Reduced(*operator, *element),
        }
    }

    fn is_local(&self, index: usize) -> bool {
        self.routine.declarations[index].space == Space::Local
    }

    fn suits(&self, entry: &Entry, arguments: &[Argument]) -> bool {
        entry.roles.iter().zip(arguments).enumerate().all(|(index, (&role, argument))| match argument {
            Argument::Scalar { .. } | Argument::Block(_) => true,
            Argument::Global(view) => role == Role::Shifted || view.offset == 0,
            _ => role == self.role(index, argument),
        })
    }

    fn adapt(&self, roles: Vec<Role>) -> Result<Entry> {
        let general = if self.first.get().is_some() { Purpose::Adapter } else { Purpose::Tiled };
        self.routine.adapt(roles, if self.constants.is_empty() { general } else { Purpose::Variant })
    }

    fn adapt_for_launch(&self, roles: Vec<Role>) -> Result<Entry> {
        if let Some((_, error)) = self.refused.lock().iter().find(|(refused, _)| *refused == roles) {
            return Err(error.clone());
        }
        self.adapt(roles.clone()).inspect_err(|error| {
            if error.kind() == ErrorKind::Kernel {
                self.refused.lock().push((roles, error.clone()));
            }
            if !self.constants.is_empty() {
                let (name, device) = (self.routine.body.name(), &self.routine.device.description.name);
                log!(Warning, "a variant of {name} failed to build on {device}; using the general body: {error}");
            }
        })
    }

    /// Calls `then` with the entry for these arguments, if that has been built.
    fn with_entry<R>(&self, arguments: &[Argument], then: impl FnOnce(&Entry) -> R) -> Option<R> {
        if let Some(entry) = self.first.get().filter(|entry| self.suits(entry, arguments)) {
            return Some(then(entry));
        }
        let found = self.others.lock().iter().find(|entry| self.suits(entry, arguments)).cloned();
        found.map(|entry| then(&entry))
    }

    /// No lock is held during the build; threads that race here share it in `compiler`.
    fn add_entry(&self, arguments: &[Argument]) -> Result<()> {
        let role = |index| arguments.get(index).map_or(Role::Direct, |argument| self.role(index, argument));
        let entry = self.adapt_for_launch((0..self.routine.declarations.len()).map(role).collect())?;
        if let Err(entry) = self.first.set(entry) {
            let mut others = self.others.lock();
            if !others.iter().any(|other| self.suits(other, arguments)) {
                others.push(Arc::new(entry));
            }
        }
        Ok(())
    }

    /// The local memory of the arguments: that of each group, and that of each work-item.
    fn local_bytes(&self, arguments: &[Argument]) -> (u64, u64) {
        let (mut each_group, mut each_item) = (0u64, 0);
        for (index, argument) in arguments.iter().enumerate() {
            match argument {
                Argument::Scratch { bytes, .. } => each_group = each_group.saturating_add(*bytes),
                Argument::FirstPrivate(view) | Argument::Cache(view) if self.is_local(index) => {
                    each_group = each_group.saturating_add(view.bytes);
                }
                Argument::Reduce { result, .. } => each_item += result.bytes,
                _ => {}
            }
        }
        (each_group, each_item)
    }

    /// The group that the caller or the source insists on.
    fn fixed_group(&self, range: &Range) -> Result<Option<[usize; 3]>> {
        let given = range.group_size().map(|group| group.map(|size| size as usize));
        let Some(required) = self.routine.required_group else { return Ok(given) };
        let divides = range.size().iter().zip(required).all(|(size, group)| size.is_multiple_of(group as u64));
        if !divides || given.is_some_and(|given| given != required) {
            bail!(
                Argument,
                "the kernel {} requires groups of {required:?} (reqd_work_group_size), which does not suit the range \
                 {range}; give that group, and sizes that it divides",
                self.routine.body.name()
            );
        }
        Ok(Some(required))
    }

    /// The largest group to choose, given that it must be possible to have one of so many `items`.
    fn room_for_private_arrays(&self, items: usize) -> Result<usize> {
        let Routine { device, body, private_bytes, .. } = &*self.routine;
        if !device.is_cpu() || *private_bytes == 0 {
            return Ok(usize::MAX);
        }
        if private_bytes.saturating_mul(items as u64) > stacks::private_bytes() {
            bail!(
                Argument,
                "the kernel {} has {private_bytes} bytes of private arrays for each work-item, and a group of {items} \
                 may have {} in all on {}; use smaller groups, or a __global buffer",
                body.name(),
                stacks::private_bytes(),
                device.description.name
            );
        }
        Ok((stacks::CHOSEN_PRIVATE_BYTES / private_bytes).max(1) as usize)
    }

    fn plan(&self, entry: &Entry, range: &Range, arguments: &[Argument]) -> Result<Plan> {
        let plan = self.cut(entry, range, arguments)?;
        if plan.groups() > MAX_GROUPS {
            bail!(
                Argument,
                "the range {range} makes {} groups, over the limit of {MAX_GROUPS}; split it, or use larger groups",
                plan.groups()
            );
        }
        Ok(plan)
    }

    fn cut(&self, entry: &Entry, range: &Range, arguments: &[Argument]) -> Result<Plan> {
        let Routine { device, body, tile, may_see_groups, .. } = &*self.routine;
        let (name, description) = (body.name(), &device.description);
        if let Some(tile) = tile {
            return Ok(tiling::plan(tile, device, range));
        }
        let (each_group, each_item) = self.local_bytes(arguments);
        let costly_groups = each_group > 0;
        let each_group = each_group.saturating_add(entry.own_local_bytes);
        let fixed = self.fixed_group(range)?;
        let items = fixed.map_or(1, |group| group.iter().product());
        let (needed, available) = (each_group.saturating_add(each_item * items as u64), description.local_memory_bytes);
        if needed > available {
            bail!(
                Argument,
                "the kernel {name} needs {needed} bytes of local memory for each group, and {} has {available}; use \
                 less, or smaller groups",
                description.name
            );
        }
        if items > entry.max_group {
            bail!(
                Argument,
                "a group of {items} work-items is too large for the kernel {name} on {}, which allows {} with these \
                 arguments; use a smaller group",
                description.name,
                entry.max_group
            );
        }
        let room = self.room_for_private_arrays(items)?;
        if let Some(group) = fixed {
            return Ok(Plan::single(range.dimensions(), range.size().map(|size| size as usize), group));
        }
        // The driver aligns each argument's local memory.
        let spare = (available - each_group).saturating_sub(LOCAL_PADDING * self.routine.local_parameters());
        let accumulators = spare.checked_div(each_item).map_or(usize::MAX, |items| items as usize);
        let fit = Fit {
            cpu: device.is_cpu(),
            compute_units: description.compute_units as usize,
            max_group: entry.max_group.min(accumulators).min(room),
            max_extent: description.max_group_extent,
            uniform: *may_see_groups,
            costly_groups,
        };
        Ok(Plan::choose(range, &fit))
    }

    /// Refuses what is wrong whichever entry runs, before that is built.
    fn check(&self, range: &Range, arguments: &[Argument]) -> Result<()> {
        let Routine { device, body, declarations, types, .. } = &*self.routine;
        let has_wide_atomics = || device.description.extensions.iter().any(|name| name == "cl_khr_int64_base_atomics");
        let (name, limits, device) = (body.name(), &device.limits, &device.description.name);
        if range.size().iter().any(|&size| size > limits.index) || usize::try_from(range.count()).is_err() {
            bail!(Argument, "the range {range} is past {}, the largest index on {device}; split it", limits.index);
        }
        for ((declared, of), argument) in declarations.iter().zip(types).zip(arguments) {
            match argument {
                Argument::Global(view) if declared.space == Space::Constant && view.bytes > limits.constant_bytes => {
                    bail!(
                        Argument,
                        "the __constant parameter {} of {name} is given {} bytes, and {device} allows {}; make it \
                         __global const",
                        declared.name,
                        view.bytes,
                        limits.constant_bytes
                    );
                }
                Argument::Reduce { element, .. }
                    if of.bytes() != element.bytes() || of.lane().is_some_and(|lane| lane.element != *element) =>
                {
                    bail!(
                        Argument,
                        "the parameter {} of {name} points at {}, so it cannot be a reduction of one {element}; give \
                         both the same scalar type",
                        declared.name,
                        declared.type_name
                    );
                }
                Argument::Reduce { element, result, .. }
                    if element.bytes() == 8 && result.bytes > 8 && !has_wide_atomics() =>
                {
                    bail!(
                        Argument,
                        "the parameter {} of {name} reduces into an array of {element}, and {device} has no 64-bit atomics \
                         (cl_khr_int64_base_atomics); use a narrower type",
                        declared.name
                    );
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn launch(
        &self,
        target: Target<'_>,
        range: &Range,
        arguments: &[Argument],
        after: &[&Event],
    ) -> Result<Enqueued> {
        let sizes = tiling::hidden_arguments(range);
        let (arguments, workspace) = arguments.split_at(self.routine.parameters.len());
        let hidden = [if self.routine.tile.is_some() { &sizes[..] } else { &[] }, workspace];
        let launch = |entry: &Entry| {
            let plan = self.plan(entry, range, arguments)?;
            match self.copy_constants(target, arguments, after)? {
                None => entry.launch(target, &plan, arguments, hidden, after),
                Some((arguments, copies)) => {
                    Ok(entry.launch(target, &plan, &arguments, hidden, after)?.preceded_by(copies))
                }
            }
        };
        self.with_entry(arguments, launch).expect("a launch is ready before it is enqueued")
    }

    /// The limit on a `__constant` argument holds for its whole buffer, so a small view of a large one is copied.
    fn copy_constants(
        &self,
        target: Target<'_>,
        arguments: &[Argument],
        after: &[&Event],
    ) -> Result<Option<(Vec<Argument>, Vec<Event>)>> {
        let (device, mut changed) = (target.device, None);
        for (index, (declared, argument)) in self.routine.declarations.iter().zip(arguments).enumerate() {
            if let (Space::Constant, Argument::Global(view)) = (declared.space, argument)
                && let Some(buffer) =
                    buffer_of(view).filter(|buffer| buffer.bytes() as u64 > device.limits.constant_bytes)
            {
                let (arguments, copies) = changed.get_or_insert_with(|| (arguments.to_vec(), Vec::new()));
                let mut copy = View { memory: None, offset: 0, bytes: view.bytes };
                if view.bytes > 0 {
                    let memory = DeviceMemory::new(device, view.bytes)?;
                    let (from, to) = ((buffer, view.offset as usize), (memory.buffer(), 0));
                    copies.push(
                        target
                            .queue
                            .copy(from, to, view.bytes as usize, after)
                            .map_err(|failure| device.blame(failure))?,
                    );
                    copy.memory = Some(Arc::new(memory));
                }
                arguments[index] = Argument::Global(copy);
            }
        }
        Ok(changed)
    }
}

impl Program for KernelProgram {
    fn parameters(&self) -> &[Parameter] {
        &self.routine.parameters
    }

    fn max_group_size(&self) -> u64 {
        self.routine.max_group as u64
    }

    fn own_local_bytes(&self) -> u64 {
        self.routine.own_local_bytes
    }

    fn prepare(&self) -> Result<()> {
        if self.first.get().is_none() {
            let _ = self.first.set(self.adapt(tiling::usual_roles(&self.routine.declarations, &self.routine.types))?);
        }
        Ok(())
    }

    fn ready(&self, range: &Range, arguments: &[Argument]) -> Result<u64> {
        self.check(range, arguments)?;
        let workspace = |entry: &Entry| Ok(entry.workspace_bytes(&self.plan(entry, range, arguments)?));
        self.with_entry(arguments, workspace).unwrap_or_else(|| {
            self.add_entry(arguments)?;
            self.with_entry(arguments, workspace).expect("it has just been built")
        })
    }

    fn variant(&self, constants: &[Constant]) -> Result<Option<Arc<dyn Program>>> {
        // A struct has no literal, though a caller may give a small one as a number.
        if constants.iter().any(|constant| self.routine.types[constant.index].lane().is_none()) {
            return Ok(None);
        }
        let variant = Self::unbuilt(self.routine.clone(), constants.to_vec());
        let declarations = &self.routine.declarations;
        // The roles of `__local` parameters depend on the launch, so such a variant is built by `ready`.
        if self.routine.local_parameters() == 0 {
            let usual = tiling::usual_roles(declarations, &self.routine.types).into_iter().enumerate();
            let entry = variant.adapt(usual.map(|(index, role)| variant.fixed(index).unwrap_or(role)).collect())?;
            if self.routine.tile.is_some_and(|tile| tile.group_size() > entry.max_group) {
                return Ok(None);
            }
            let _ = variant.first.set(entry);
        }
        Ok(Some(Arc::new(variant)))
    }

    fn compiled_ahead(&self) -> bool {
        false
    }
}
