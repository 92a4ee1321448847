//! A `cl_kernel` that is ready to launch: the user's own, or an adapter.

use std::sync::{Arc, Mutex};

use opencl_sys::{CL_KERNEL_COMPILE_WORK_GROUP_SIZE, CL_KERNEL_LOCAL_MEM_SIZE, CL_KERNEL_WORK_GROUP_SIZE};

use super::compiler::Build;
use super::geometry::Plan;
use super::memory::buffer_of;
use super::raw::{Buffer, Event, Kernel, Status, Value};
use super::source::adapter::{FINISHER, Role};
use super::stream::{Enqueued, Lane};
use crate::Result;
use crate::backend::Argument;
use crate::sync::lock;

/// The work-items that fold the groups' partial results, on a device that is no CPU.
const FINISHER_ITEMS: usize = 128;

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

struct Finisher {
    kernel: Mutex<Kernel>,
    max_group: usize,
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
    pub fn new(build: Arc<Build>, name: &str, roles: Vec<Role>) -> Status<Self> {
        let program = &build.built().program;
        let max_group = |kernel: &Kernel| kernel.group_value::<usize>(CL_KERNEL_WORK_GROUP_SIZE).map(|n| n.max(1));
        let finisher = if roles.iter().any(|role| matches!(role, Role::Reduced(..))) {
            let kernel = program.kernel(FINISHER)?;
            Some(Finisher { max_group: max_group(&kernel)?, kernel: Mutex::new(kernel) })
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

    /// `hidden` are further arguments, after the caller's.
    pub fn launch(
        &self,
        lane: &Lane,
        plan: &Plan,
        arguments: &[Argument],
        hidden: &[Argument],
        after: &[&Event],
    ) -> Result<Enqueued> {
        let blame = |failure| lane.device.blame(failure);
        let group = plan.grids().map(|grid| grid.group_size()).max().unwrap_or(1);
        let mut kernel = lock(&self.kernel);
        let mut list = Arguments { kernel: &mut kernel, next: 0 };
        for (&role, argument) in self.roles.iter().zip(arguments.iter().chain(hidden)) {
            list.add_as(role, argument, group).map_err(blame)?;
        }
        let Some(finisher) = &self.finisher else {
            let mut commands = Enqueued::new(kernel.launch(&lane.queue, &plan.first, after).map_err(blame)?);
            plan.rest.iter().for_each(|grid| commands.then(|| kernel.launch(&lane.queue, grid, &[])));
            return Ok(commands);
        };

        let groups: usize = plan.grids().map(|grid| grid.groups()).sum();
        let reductions = self.roles.iter().filter(|role| matches!(role, Role::Reduced(..))).count();
        let mut partials_guard = lock(&lane.partials);
        let partials = partials_guard.at_least(&lane.device, groups.saturating_mul(8 * reductions))?;
        list.add(Value::Buffer(Some(&partials))).and_then(|()| list.add_ulong(groups as u64)).map_err(blame)?;
        let (first_group, mut done) = (list.next, 0);
        let mut piece = |grid, after| {
            kernel.set(first_group, Value::Number(done as u64, 8))?;
            kernel.launch(&lane.queue, grid, after).inspect(|_| done += grid.groups())
        };
        let mut commands = Enqueued::new(piece(&plan.first, after).map_err(blame)?);
        plan.rest.iter().for_each(|grid| commands.then(|| piece(grid, &[])));
        commands.then(|| finisher.launch(lane, &partials, groups, reductions, arguments));
        Ok(commands)
    }
}

impl Finisher {
    fn launch(
        &self,
        lane: &Lane,
        partials: &Buffer,
        groups: usize,
        reductions: usize,
        arguments: &[Argument],
    ) -> Status<Event> {
        let description = &lane.device.description;
        let fitting = (description.local_memory_bytes as usize / (16 * reductions)).max(1);
        let most = FINISHER_ITEMS.min(self.max_group).min(description.max_group_extent[0] as usize).min(fitting);
        let items = if lane.device.is_cpu() { 1 } else { most.min(groups) };
        let mut kernel = lock(&self.kernel);
        let mut list = Arguments { kernel: &mut kernel, next: 0 };
        list.add(Value::Buffer(Some(partials)))?;
        list.add_ulong(groups as u64)?;
        for argument in arguments {
            if let Argument::Reduce { element, result, .. } = argument {
                list.add(Value::Buffer(buffer_of(result)))?;
                list.add(Value::Local(items * element.bytes() as usize))?;
            }
        }
        kernel.launch(&lane.queue, &Plan::single(1, [items, 1, 1], [items, 1, 1]).first, &[])
    }
}
