//! A `cl_kernel` that is ready to launch: the user's own, or an adapter.

use std::ops::Range;
use std::sync::Arc;

use gangway_hal::{Argument, Result};
use opencl_sys::{CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};
use parking_lot::Mutex;

use super::builds::Build;
use super::commands::{Enqueued, Target};
use super::context::Shared;
use super::geometry::Plan;
use super::memory::buffer_of;
use super::raw::{Buffer, Event, Kernel, Status, Value};
use super::source::adapter::{FINISHER, Role};

/// The work-items of a group that folds partial results, on a device that is no CPU.
const FINISHER_ITEMS: usize = 256;
/// One such group folds this many results for each of its work-items in the time of another launch.
const FOLDS_PER_ITEM: usize = 16;
/// Workspaces up to this size are rounded up to a power of two, so that one is reused for many ranges.
const ROUNDED_WORKSPACE_BYTES: u64 = 1 << 20;

pub(super) struct Entry {
    pub roles: Vec<Role>,
    pub max_group: usize,
    /// The local memory that it needs besides its arguments.
    pub own_local_bytes: u64,
    pub required_group: Option<[usize; 3]>,
    /// Locked from the first argument until the last launch, since the arguments are the kernel's state.
    kernel: Mutex<Kernel>,
    finisher: Option<Finisher>,
    /// Keeps the build there for others to share.
    _build: Arc<Build>,
}

/// Folds the groups' partial results. Very many are first folded by several groups, into a few more after them.
struct Finisher {
    kernel: Mutex<Kernel>,
    items: usize,
    reductions: usize,
}

/// Sets a kernel's arguments one after another.
struct Arguments<'a> {
    kernel: &'a mut Kernel,
    next: usize,
}

impl Arguments<'_> {
    fn add(&mut self, value: Value<'_>) -> Status<()> {
        self.next += 1;
        self.kernel.set(self.next - 1, value)
    }

    fn add_ulong(&mut self, value: u64) -> Status<()> {
        self.add(Value::Number(value, 8))
    }

    /// Adds what the adapter takes in this role, for groups of at most `group` work-items.
    fn add_as(&mut self, role: Role, argument: &Argument, group: usize) -> Status<()> {
        match (argument, role) {
            (_, Role::Fixed(_)) => Ok(()),
            (&Argument::Scalar { bits, bytes }, _) => self.add(Value::Number(bits, bytes)),
            (Argument::Block(bytes), _) => self.add(Value::Bytes(bytes)),
            (&Argument::Scratch { bytes, .. }, _) => {
                self.add(Value::Local(bytes as usize))?;
                if let Role::Zeroed(unit) = role { self.add_ulong(bytes / unit.bytes()) } else { Ok(()) }
            }
            (Argument::Reduce { element, result, .. }, Role::ReducedArray(..)) => {
                self.add(Value::Local(group * result.bytes as usize))?;
                self.add_ulong(result.bytes / element.bytes())?;
                self.add(Value::Buffer(buffer_of(result)))?;
                self.add_ulong(result.offset)
            }
            (Argument::Reduce { element, .. }, _) => self.add(Value::Local(group * element.bytes() as usize)),
            (Argument::Global(view) | Argument::FirstPrivate(view) | Argument::Cache(view), _) => {
                if let Role::Staged(unit) = role {
                    self.add(Value::Local(view.bytes as usize))?;
                    self.add_ulong(view.bytes / unit.bytes())?;
                }
                self.add(Value::Buffer(buffer_of(view)))?;
                if role == Role::Direct { Ok(()) } else { self.add_ulong(view.offset) }
            }
        }
    }
}

impl Entry {
    pub fn new(device: &Shared, build: Arc<Build>, name: &str, roles: Vec<Role>) -> Status<Self> {
        let program = &build.built().program;
        let max_group = |kernel: &Kernel| kernel.group_value::<usize>(CL_KERNEL_WORK_GROUP_SIZE).map(|n| n.max(1));
        let reductions = roles.iter().filter(|role| matches!(role, Role::Reduced(..))).count();
        let finisher = if reductions > 0 {
            let (kernel, description) = (program.kernel(FINISHER)?, &device.description);
            let fitting = (description.local_memory_bytes as usize / (16 * reductions)).max(1);
            let most = max_group(&kernel)?.min(description.max_group_extent[0] as usize).min(fitting);
            let items = if device.is_cpu() { 1 } else { most.min(FINISHER_ITEMS) };
            Some(Finisher { kernel: Mutex::new(kernel), items, reductions })
        } else {
            None
        };
        let kernel = program.kernel(name)?;
        let required: [usize; 3] = kernel.group_value(CL_KERNEL_COMPILE_WORK_GROUP_SIZE)?;
        Ok(Self {
            roles,
            max_group: max_group(&kernel)?,
            // It would count local arguments too, but none has been set yet.
            own_local_bytes: kernel.group_value(CL_KERNEL_LOCAL_MEM_SIZE)?,
            required_group: (!required.contains(&0)).then_some(required),
            kernel: Mutex::new(kernel),
            finisher,
            _build: build,
        })
    }

    /// The room for the partial results of this plan's groups.
    pub fn workspace_bytes(&self, plan: &Plan) -> u64 {
        let Some(finisher) = &self.finisher else { return 0 };
        let bytes = (finisher.slots(plan.groups()) as u64).saturating_mul(8 * finisher.reductions as u64);
        if bytes <= ROUNDED_WORKSPACE_BYTES { bytes.next_power_of_two() } else { bytes }
    }

    /// `hidden` follow the caller's arguments: a tiled body's sizes, and then the workspace of any reductions.
    pub fn launch(
        &self,
        target: Target<'_>,
        plan: &Plan,
        arguments: &[Argument],
        hidden: [&[Argument]; 2],
        after: &[&Event],
    ) -> Result<Enqueued> {
        let [sizes, workspace] = hidden;
        let blame = |failure| target.device.blame(failure);
        let group = plan.grids().map(|grid| grid.group_size()).max().unwrap_or(1);
        let mut kernel = self.kernel.lock();
        let mut list = Arguments { kernel: &mut kernel, next: 0 };
        for (&role, argument) in self.roles.iter().zip(arguments.iter().chain(sizes)) {
            list.add_as(role, argument, group).map_err(blame)?;
        }
        let Some(finisher) = &self.finisher else {
            let mut commands = Enqueued::new(kernel.launch(target.queue, &plan.first, after).map_err(blame)?);
            plan.rest.iter().for_each(|grid| commands.then(|| kernel.launch(target.queue, grid, &[])));
            return Ok(commands);
        };

        let [Argument::Global(workspace)] = workspace else { unreachable!("a reduction has a workspace") };
        let (partials, groups) = (buffer_of(workspace), plan.groups());
        let slots = finisher.slots(groups);
        list.add(Value::Buffer(partials)).and_then(|()| list.add_ulong(slots as u64)).map_err(blame)?;
        let (first_group, mut done) = (list.next, 0);
        let mut piece = |grid, after| {
            kernel.set(first_group, Value::Number(done as u64, 8))?;
            kernel.launch(target.queue, grid, after).inspect(|_| done += grid.groups())
        };
        let mut commands = Enqueued::new(piece(&plan.first, after).map_err(blame)?);
        plan.rest.iter().for_each(|grid| commands.then(|| piece(grid, &[])));
        let mut left = 0..groups;
        if slots > groups {
            commands.then(|| finisher.launch(target, partials, slots, 0..groups, slots - groups, arguments));
            left = groups..slots;
        }
        commands.then(|| finisher.launch(target, partials, slots, left, 1, arguments));
        Ok(commands)
    }
}

impl Finisher {
    /// How many partial results each reduction has in all.
    fn slots(&self, groups: usize) -> usize {
        let share = self.items * FOLDS_PER_ITEM;
        let folders = groups.div_ceil(share).min(share);
        if self.items > 1 && folders > 1 { groups.saturating_add(folders) } else { groups }
    }

    /// Folds these of the slots: with one group into the results, and with several into the slots after them.
    fn launch(
        &self,
        target: Target<'_>,
        partials: Option<&Buffer>,
        slots: usize,
        folded: Range<usize>,
        groups: usize,
        arguments: &[Argument],
    ) -> Status<Event> {
        let items = self.items.min(folded.len());
        let mut kernel = self.kernel.lock();
        let mut list = Arguments { kernel: &mut kernel, next: 0 };
        list.add(Value::Buffer(partials))?;
        [slots, folded.start, folded.end].into_iter().try_for_each(|number| list.add_ulong(number as u64))?;
        for argument in arguments {
            if let Argument::Reduce { element, result, .. } = argument
                && result.bytes == element.bytes()
            {
                list.add(Value::Buffer(buffer_of(result)))?;
                list.add_ulong(result.offset / element.bytes())?;
                list.add(Value::Local(items * element.bytes() as usize))?;
            }
        }
        kernel.launch(target.queue, &Plan::single(1, [groups * items, 1, 1], [items, 1, 1]).first, &[])
    }
}
