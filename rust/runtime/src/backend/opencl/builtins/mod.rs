//! The built-in kernels' bodies.
//!
//! Each lays out its own work-items, so it takes the range as further parameters, which callers do not see. It is
//! built with `GROUP_X` and `GROUP_Y`, the size of its groups, `SHARE_X` and `SHARE_Y`, the indices that one work-item
//! covers, and `ON_CPU`.

use std::sync::Arc;

use super::device::Shared;
use super::geometry::Plan;
use super::source::adapter::Role;
use super::source::signature::{Declaration, Space};
use crate::backend::{Access, Argument, EnumType, Parameter, ParameterKind};
use crate::{ElementType, Range, Reduction};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Builtin {
    Saxpy,
    Sdot,
    Sgemm,
    Convolve,
}

/// How a built-in covers its range on one device.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tiling {
    cpu: bool,
    group: [usize; 2],
    share: [usize; 2],
    /// A range that would have fewer groups than this gets half the share.
    fewest_groups: usize,
}

impl Builtin {
    pub fn named(name: &str) -> Self {
        match name {
            "saxpy" => Self::Saxpy,
            "sdot" => Self::Sdot,
            "sgemm" => Self::Sgemm,
            "convolve" => Self::Convolve,
            _ => unreachable!("there is no built-in kernel {name}"),
        }
    }

    pub fn source(self) -> &'static str {
        match self {
            Self::Saxpy => include_str!("saxpy.cl"),
            Self::Sdot => include_str!("sdot.cl"),
            Self::Sgemm => include_str!("sgemm.cl"),
            Self::Convolve => include_str!("convolve.cl"),
        }
    }

    pub fn enums(self) -> Vec<Arc<EnumType>> {
        let constants = ["CLAMP", "WRAP", "ZERO"].map(|name| vec![name.to_owned()]).into();
        let edge = Arc::new(EnumType { name: "Edge".into(), constants, catch_all: None });
        if self == Self::Convolve { vec![edge] } else { Vec::new() }
    }

    /// The dimensions of its range, each of which is a hidden parameter.
    fn dimensions(self) -> usize {
        if matches!(self, Self::Saxpy | Self::Sdot) { 1 } else { 2 }
    }

    /// The parameters that callers see, which take the same clauses as those of the Rust bodies.
    pub fn visible(self, mut parameters: Vec<Parameter>) -> Vec<Parameter> {
        parameters.truncate(parameters.len() - self.dimensions());
        for parameter in &mut parameters {
            if let ParameterKind::Pointer(pointer) = &mut parameter.kind {
                pointer.access = match pointer.access {
                    Access::Read => Access::ReadOrCache,
                    Access::Local => Access::Accumulator,
                    other => other,
                };
            }
        }
        parameters
    }

    /// A built-in takes as many of these as it has dimensions.
    pub fn hidden_arguments(range: &Range) -> [Argument; 2] {
        let [width, height, _] = range.size();
        [width, height].map(|bits| Argument::Scalar { bits, bytes: 8 })
    }

    /// The roles in a launch without clauses. The only `__local` parameter of a built-in is SDOT's sum.
    pub fn usual_roles(declarations: &[Declaration]) -> Vec<Role> {
        let role = |declared: &Declaration| match declared.space {
            Space::Value | Space::Opaque => Role::Direct,
            Space::Global | Space::Constant => Role::Shifted,
            Space::Local => Role::Reduced(Reduction::Sum, ElementType::Float),
        };
        declarations.iter().map(role).collect()
    }

    /// The roles of its first build. SAXPY can be so short that each argument shows in the cost of a launch, so it
    /// takes offsets only once a section needs them.
    pub fn first_roles(self, declarations: &[Declaration]) -> Vec<Role> {
        if self == Self::Saxpy { vec![Role::Direct; declarations.len()] } else { Self::usual_roles(declarations) }
    }

    /// The tiling for groups of at most `room` work-items.
    pub fn tiling(self, device: &Shared, room: usize) -> Tiling {
        let (cpu, description) = (device.is_cpu(), &device.description);
        let [max_x, max_y, _] = description.max_group_extent.map(|extent| extent as usize);
        let floor = |n: usize| 1 << n.max(1).ilog2();
        let floats = description.local_memory_bytes as usize / size_of::<f32>();
        let row = [floor(256.min(room).min(max_x).min(floats / 2)), 1];
        let (group, share) = match self {
            // On a CPU a group is one work-item, with loops of its own.
            Self::Saxpy | Self::Sdot if cpu => ([1, 1], [16384, 1]),
            Self::Sgemm if cpu => ([1, 1], [16, 192]),
            Self::Convolve if cpu => ([1, 1], [4096, 24]),
            Self::Saxpy => (row, [4, 1]),
            Self::Sdot => (row, [32, 1]),
            Self::Sgemm => {
                // Two sets of two tiles, each of `8 * side` by 8, and some padding.
                let side = floor(16.min(room.isqrt()).min(max_x).min(max_y).min(floats / 288));
                ([side, side], if side > 1 { [8, 8] } else { [4, 4] })
            }
            Self::Convolve => {
                let width = floor(64.min(room).min(max_x));
                ([width, floor(4.min(room / width).min(max_y))], [1, 8])
            }
        };
        let can_halve = self == Self::Sgemm && share == [8, 8];
        Tiling { cpu, group, share, fewest_groups: if can_halve { description.compute_units as usize } else { 0 } }
    }
}

impl Tiling {
    pub fn options(&self) -> String {
        let Self { cpu, group: [group_x, group_y], share: [share_x, share_y], .. } = self;
        let cpu = u8::from(*cpu);
        format!("-DON_CPU={cpu} -DGROUP_X={group_x} -DGROUP_Y={group_y} -DSHARE_X={share_x} -DSHARE_Y={share_y}")
    }

    pub fn group_size(&self) -> usize {
        self.group[0] * self.group[1]
    }

    pub fn plan(&self, range: &Range) -> Plan {
        let size = range.size();
        let groups =
            |share: [usize; 2]| [0, 1].map(|axis| (size[axis] as usize).div_ceil(self.group[axis] * share[axis]));
        let mut counts = groups(self.share);
        if counts[0].saturating_mul(counts[1]) < self.fewest_groups {
            counts = groups(self.share.map(|share| share / 2));
        }
        let items = |axis: usize| counts[axis] * self.group[axis];
        Plan::single(2, [items(0), items(1), 1], [self.group[0], self.group[1], 1])
    }
}
