//! How a tiled body covers a range on one device.

use gangway_hal::{Argument, Range, Reduction};

use super::context::Shared;
use super::geometry::Plan;
use super::source::adapter::Role;
use super::source::signature::{Declaration, Space, Type};
use super::source::tiles::{Tile, Tiles};

/// The tiles that are within the device's limits, best first.
pub(super) fn fitting(tiles: &Tiles, device: &Shared) -> impl Iterator<Item = Tile> {
    tiles.all.iter().copied().filter(|tile| {
        tile.cpu == device.is_cpu()
            && tile.group_size() <= device.limits.group_size
            && tile.group.iter().zip(device.description.max_group_extent).all(|(&size, most)| size as u64 <= most)
            && tile.local_bytes <= device.description.local_memory_bytes
    })
}

pub(super) fn plan(tile: &Tile, device: &Shared, range: &Range) -> Plan {
    let (size, depth) = (range.size(), range.size()[2] as usize);
    let shares = if tile.together { [1, 1] } else { tile.group };
    let groups = |share: [usize; 2]| [0, 1].map(|axis| (size[axis] as usize).div_ceil(shares[axis] * share[axis]));
    let mut counts = groups(tile.share);
    if tile.halves
        && counts[0].saturating_mul(counts[1]).saturating_mul(depth) < device.description.compute_units as usize
    {
        counts = groups(tile.share.map(|share| share / 2));
    }
    let items = |axis: usize| counts[axis] * tile.group[axis];
    Plan::single(if depth > 1 { 3 } else { 2 }, [items(0), items(1), depth], [tile.group[0], tile.group[1], 1])
}

/// A tiled body takes as many of these as it has dimensions.
pub(super) fn hidden_arguments(range: &Range) -> [Argument; 2] {
    let [width, height, _] = range.size();
    [width, height].map(|bits| Argument::Scalar { bits, bytes: 8 })
}

/// The roles in a launch without clauses, in which a `__local` parameter is a sum.
pub(super) fn usual_roles(declarations: &[Declaration], types: &[Type]) -> Vec<Role> {
    let role = |(declared, of): (&Declaration, &Type)| match (declared.space, of.lane()) {
        (Space::Global | Space::Constant, _) => Role::Shifted,
        (Space::Local, Some(scalar)) => Role::Reduced(Reduction::Sum, scalar.element),
        _ => Role::Direct,
    };
    declarations.iter().zip(types).map(role).collect()
}

/// The roles of the first build. A plain pass over vectors can be so short that each argument shows in the cost of a
/// launch, so it takes offsets only once a section needs them.
pub(super) fn first_roles(tiles: &Tiles, declarations: &[Declaration], types: &[Type]) -> Vec<Role> {
    let is_plain = declarations.len() == tiles.visible + 1 && declarations.iter().all(|one| one.space != Space::Local);
    if is_plain { vec![Role::Direct; declarations.len()] } else { usual_roles(declarations, types) }
}
