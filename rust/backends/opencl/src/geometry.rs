//! Cuts a range that has no group into launches whose groups are full.
//!
//! A group's size must divide its launch, and a CPU driver compiles a kernel anew for each size of group. So sizes
//! come from a short ladder of powers of two, and one axis is cut into a piece for each rung that is worth a launch:
//! 1,009 is 3 groups of 256, 15 of 16, and 1 of 1. A GPU takes all that is left of its largest groups as one more
//! piece. No index lies outside the range, so the body needs no guard.
//!
//! A piece's global offset is the number of indices *before* it, which is a multiple of a power of two that is at least
//! its group size, plus the number *after* it, which is less than its group size. From that the prelude in
//! `source::body` gets both the true index and the true size of the range, in any function and with no extra parameter.

use gangway_hal::Range;

use super::raw::Grid;

const CPU_LADDER: &[usize] = &[256, 16, 1];
const GPU_LADDER: &[usize] = &[256, 128, 64, 32, 16, 8, 4, 2, 1];
/// The first axis that is at least this long is the one to group.
const LONG_AXIS: usize = 32;
/// A group of a multiple of this leaves no lane of any GPU idle.
const FULL_WAVE: usize = 64;
/// On a CPU, a smaller range gains less from a divisor than the compile for that size of group costs.
const WORTH_A_COMPILE: usize = 1 << 15;

/// What the device and the kernel allow.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    pub cpu: bool,
    pub compute_units: usize,
    pub max_group: usize,
    pub max_extent: [u64; 3],
    /// The kernel can see its groups, so they must all be alike and in one launch.
    pub uniform: bool,
    /// Each group first fills local memory.
    pub costly_groups: bool,
}

/// The launches of one range: at least one.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub first: Grid,
    pub rest: Vec<Grid>,
}

impl Plan {
    pub fn single(dimensions: usize, global: [usize; 3], local: [usize; 3]) -> Self {
        Self { first: Grid { dimensions, offset: [0; 3], global, local }, rest: Vec::new() }
    }

    pub fn grids(&self) -> impl Iterator<Item = &Grid> {
        [&self.first].into_iter().chain(&self.rest)
    }

    pub fn groups(&self) -> usize {
        self.grids().map(Grid::groups).sum()
    }

    /// The first launch has the largest groups.
    pub fn choose(range: &Range, fit: &Fit) -> Self {
        let size = range.size().map(|size| size as usize);
        let longest = (0..3).rev().max_by_key(|&axis| size[axis]).unwrap_or(0);
        let axis = (0..3).find(|&axis| size[axis] >= LONG_AXIS).unwrap_or(longest);
        let count = range.count() as usize;
        let rows = count / size[axis];
        // Every core of a CPU should get a group. A GPU gains more from full groups.
        let shared = if fit.cpu { count / fit.compute_units } else { count };
        let ladder = if fit.cpu { CPU_LADDER } else { GPU_LADDER };
        let most = fit.max_group.min(ladder[0]).min(fit.max_extent[axis] as usize).min(shared);
        let rung = |fits: &dyn Fn(usize) -> bool| ladder.iter().copied().find(|&n| n <= most && fits(n)).unwrap_or(1);
        // How many groups cost as much as one more launch.
        let launch_cost = if fit.cpu && !fit.costly_groups { 256 } else { 16 };

        let piece = |before: usize| {
            let left = size[axis] - before;
            let (mut exact, largest) = (rung(&|n| left & (n - 1) == 0), rung(&|n| n <= left));
            if fit.uniform && exact < FULL_WAVE && (!fit.cpu || count >= WORTH_A_COMPILE) {
                exact = largest_divisor(left, most);
            } else if !fit.cpu && left <= most {
                exact = left;
            }
            let cut = !fit.uniform && exact < largest && (left / exact - left / largest) * rows > launch_cost;
            let (length, group) = if cut { (left - left % largest, largest) } else { (left, exact) };
            let mut grid = Grid { dimensions: range.dimensions(), offset: [0; 3], global: size, local: [1; 3] };
            (grid.offset[axis], grid.global[axis], grid.local[axis]) = (before + (left - length), length, group);
            if !fit.cpu {
                widen(&mut grid, axis, fit);
            }
            grid
        };
        let mut plan = Self { first: piece(0), rest: Vec::new() };
        let mut done = plan.first.global[axis];
        while done < size[axis] {
            let next = piece(done);
            done += next.global[axis];
            plan.rest.push(next);
        }
        plan
    }
}

/// Fills a small group up along the other axes, as far as their sizes divide.
fn widen(grid: &mut Grid, grouped: usize, fit: &Fit) {
    for axis in (0..3).filter(|&axis| axis != grouped) {
        let room = (fit.max_group.min(GPU_LADDER[0]) / grid.group_size()).min(fit.max_extent[axis] as usize);
        grid.local[axis] = largest_divisor(grid.global[axis], room);
    }
}

fn largest_divisor(size: usize, most: usize) -> usize {
    (2..=most.min(size)).rev().find(|&n| size.is_multiple_of(n)).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const CPU: Fit = Fit {
        cpu: true,
        compute_units: 2,
        max_group: 4096,
        max_extent: [4096; 3],
        uniform: false,
        costly_groups: false,
    };

    #[test]
    fn the_pieces_cover_any_range_in_order_and_keep_to_the_limits() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let sizes: Vec<u64> =
                (0..random.usize(1..=3)).map(|_| 1 + (random.u64(..70_000) >> random.u8(..17))).collect();
            let range = Range::of(&sizes).unwrap();
            let fit = Fit {
                cpu: random.bool(),
                compute_units: random.usize(1..65),
                max_group: random.usize(1..1025),
                max_extent: [(); 3].map(|()| random.u64(1..1025)),
                uniform: random.u8(..4) == 0,
                costly_groups: random.bool(),
            };
            let plan = Plan::choose(&range, &fit);
            assert!(!fit.uniform || plan.rest.is_empty());
            let (mut next, mut count) = ([0; 3], 0);
            for grid @ Grid { offset, global, local, .. } in plan.grids() {
                assert!(grid.group_size() <= fit.max_group, "{range} {fit:?}");
                count += global.iter().product::<usize>() as u64;
                for axis in 0..3 {
                    assert!(global[axis] % local[axis] == 0 && local[axis] as u64 <= fit.max_extent[axis]);
                    // What the prelude computes.
                    let (first, size) =
                        (offset[axis] - (offset[axis] & (local[axis] - 1)), offset[axis] + global[axis]);
                    assert_eq!((first, size as u64), (next[axis], range.size()[axis]), "{range} {fit:?}");
                    next[axis] = (first + global[axis]) % size;
                }
            }
            assert_eq!((next, count), ([0; 3], range.count()));
        }
    }

    #[test]
    fn a_kernel_that_sees_its_groups_gets_the_largest_divisor() {
        let group = |sizes: &[u64], cpu| {
            Plan::choose(&Range::of(sizes).unwrap(), &Fit { cpu, uniform: true, ..CPU }).first.local
        };
        for cpu in [true, false] {
            assert_eq!(group(&[999_999], cpu), [231, 1, 1]);
            assert_eq!(group(&[1025, 1025], cpu), [205, 1, 1]);
            assert_eq!(group(&[250, 250], cpu), [250, 1, 1]);
        }
        assert_eq!(group(&[1009, 1025], false), [1, 205, 1]);
        assert_eq!(group(&[1920, 1080], false), [128, 2, 1]);
        assert_eq!(group(&[999], true), [1, 1, 1]);
    }

    #[test]
    fn a_gpu_needs_two_launches_at_most() {
        let plan = Plan::choose(&Range::of(&[8191, 8191]).unwrap(), &Fit { cpu: false, ..CPU });
        assert_eq!(plan.grids().map(|grid| grid.local[0]).collect::<Vec<_>>(), [256, 255]);
    }

    #[test]
    fn a_prime_size_runs_in_large_groups() {
        for fit in [CPU, Fit { cpu: false, ..CPU }] {
            let plan = Plan::choose(&Range::of(&[1_000_003]).unwrap(), &fit);
            assert!(plan.groups() < 4000 && plan.rest.len() <= 2, "{plan:?}");
        }
    }
}
