//! Cuts a range into the parts that a body is called with.

use std::ops::Range as Span;

use gangway_hal::Range;

/// The first index of a box, and the one past its last, in each dimension.
pub(super) type Bounds = ([u64; 3], [u64; 3]);

/// The fewest boxes that cover these row-major indices, in order. Each is contiguous.
pub(super) fn of_indices(size: [u64; 3], indices: Span<u64>) -> impl Iterator<Item = Bounds> {
    let ([width, height, depth], mut next) = (size, indices.start);
    let plane = width * height;
    std::iter::from_fn(move || {
        let left = indices.end.checked_sub(next).filter(|&left| left > 0)?;
        let (start, extent) = if height * depth == 1 {
            ([next, 0, 0], [left, 1, 1])
        } else {
            let (x, y, z) = (next % width, next / width % height, next / plane);
            let extent = match (x, y) {
                (0, 0) if left >= plane => [width, height, left / plane],
                (0, _) if left >= width => [width, (left / width).min(height - y), 1],
                _ => [left.min(width - x), 1, 1],
            };
            ([x, y, z], extent)
        };
        next += extent.iter().product::<u64>();
        Some((start, std::array::from_fn(|axis| start[axis] + extent[axis])))
    })
}

/// Contiguous boxes that cover the work-group with this row-major number, in order.
pub(super) fn of_group(size: [u64; 3], group: [u64; 3], number: u64) -> impl Iterator<Item = Bounds> {
    let (across, down) = (size[0] / group[0], size[1] / group[1]);
    let [x, y, z] = [number % across * group[0], number / across % down * group[1], number / across / down * group[2]];
    let rows = if across == 1 { group[1] } else { 1 };
    let planes = if across == 1 && down == 1 { group[2] } else { 1 };
    (z..z + group[2]).step_by(planes as usize).flat_map(move |z| {
        (y..y + group[1]).step_by(rows as usize).map(move |y| ([x, y, z], [x + group[0], y + rows, z + planes]))
    })
}

/// Rounds a number of indices up, so that pieces of that length start on the borders that suit a body best: planes,
/// bands of rows, rows, cache lines or vectors.
pub(super) fn round_piece(range: &Range, indices: u64) -> u64 {
    let [width, height, _] = range.size();
    let (plane, band) = (width * height, width.saturating_mul(4));
    let unit = if indices >= plane {
        plane
    } else if indices / 2 >= band {
        band
    } else if indices >= width {
        width
    } else if indices >= 512 {
        64
    } else if indices >= 32 {
        32
    } else {
        1
    };
    indices.max(1).next_multiple_of(unit)
}

/// The end of a slice of at most `most` indices from `first` on, and of at least one. It is on the coarsest border
/// that such a slice can hold twice, and a slice that starts between two of those goes only to the next.
pub(super) fn slice_end(range: &Range, first: u64, most: u64) -> u64 {
    if most >= range.count() - first {
        return range.count();
    }
    let [width, height, _] = range.size();
    let unit = [width * height, width.saturating_mul(4), width, 64].into_iter().find(|&unit| unit <= most / 2);
    let unit = unit.unwrap_or(1);
    if first.is_multiple_of(unit) { first + most.max(1) / unit * unit } else { first.next_multiple_of(unit) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_is_never_rounded_up() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..20_000 {
            let range = Range::of(&[(); 3].map(|()| 1 << random.u32(0..10) | random.u64(0..2))).unwrap();
            let (first, most) = (random.u64(0..range.count()), (1 << random.u32(0..24)) - random.u64(0..2));
            let end = slice_end(&range, first, most);
            assert!(first < end && end <= range.count().min(first + most.max(1)), "{first}..{end} of {range}");
        }
    }

    /// The row-major indices of a box, which must be contiguous.
    fn indices([width, height, _]: [u64; 3], (start, end): Bounds) -> Vec<u64> {
        let rows = (start[2]..end[2]).flat_map(|z| (start[1]..end[1]).map(move |y| z * height + y));
        let all: Vec<_> = rows.flat_map(|row| (start[0]..end[0]).map(move |x| row * width + x)).collect();
        assert!(!all.is_empty() && all.windows(2).all(|pair| pair[0] + 1 == pair[1]), "{start:?} to {end:?}");
        all
    }

    #[test]
    fn boxes_cover_exactly_their_indices() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let size = [(); 3].map(|()| random.u64(1..6));
            let end = random.u64(0..=size.iter().product());
            let span = random.u64(0..=end)..end;
            let boxes: Vec<_> = of_indices(size, span.clone()).collect();
            assert!(boxes.len() <= 5, "{boxes:?}");
            assert!(boxes.into_iter().flat_map(|bounds| indices(size, bounds)).eq(span));
        }
    }

    #[test]
    fn each_group_has_exactly_its_indices() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..300 {
            let (group, counts) = ([(); 3].map(|()| random.u64(1..4)), [(); 3].map(|()| random.u64(1..4)));
            let size: [u64; 3] = std::array::from_fn(|axis| group[axis] * counts[axis]);
            let group_of = |index: u64| {
                let (x, y, z) = (index % size[0], index / size[0] % size[1], index / size[0] / size[1]);
                (z / group[2] * counts[1] + y / group[1]) * counts[0] + x / group[0]
            };
            for number in 0..counts.iter().product() {
                let expected = (0..size.iter().product()).filter(|&index| group_of(index) == number);
                assert!(of_group(size, group, number).flat_map(|bounds| indices(size, bounds)).eq(expected));
            }
        }
    }
}
