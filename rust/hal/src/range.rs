//! The index space of a launch.

use std::fmt;

use crate::{Result, bail};

/// The indices that a kernel runs over: one to three dimensions, perhaps cut into work-groups.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    size: [u64; 3],
    group: Option<[u64; 3]>,
    dimensions: u8,
}

impl Range {
    /// A range with these sizes, `x` first. Their product must be below 2^63.
    pub fn of(sizes: &[u64]) -> Result<Self> {
        if !(1..=3).contains(&sizes.len()) {
            bail!(Argument, "a range has 1 to 3 dimensions, not {}", sizes.len());
        }
        let size = padded(sizes);
        let count = size.iter().try_fold(1i64, |count, &n| count.checked_mul(i64::try_from(n.max(1)).ok()?));
        if count.is_none() {
            bail!(Argument, "the range {sizes:?} has more than {} indices; split the work", i64::MAX);
        }
        Ok(Self { size, group: None, dimensions: sizes.len() as u8 })
    }

    /// The same range in work-groups of this size, which must divide it.
    pub fn group(self, sizes: &[u64]) -> Result<Self> {
        if sizes.len() != self.dimensions() {
            bail!(Argument, "the group {sizes:?} needs one size for each dimension of the range {self}");
        }
        if let Some((&group, &size)) = sizes.iter().zip(&self.size).find(|&(&g, &n)| g == 0 || n % g != 0) {
            bail!(Argument, "a group size of {group} does not divide the size {size} of the range {self}");
        }
        Ok(Self { group: Some(padded(sizes)), ..self })
    }

    /// The size in each dimension; 1 in those that the range lacks.
    #[doc(hidden)]
    pub fn size(&self) -> [u64; 3] {
        self.size
    }

    /// The work-group size, if the caller gave one; 1 in the dimensions that the range lacks.
    #[doc(hidden)]
    pub fn group_size(&self) -> Option<[u64; 3]> {
        self.group
    }

    #[doc(hidden)]
    pub fn dimensions(&self) -> usize {
        self.dimensions.into()
    }

    /// The number of indices.
    #[doc(hidden)]
    pub fn count(&self) -> u64 {
        self.size.iter().product()
    }
}

fn padded(sizes: &[u64]) -> [u64; 3] {
    std::array::from_fn(|axis| sizes.get(axis).copied().unwrap_or(1))
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", &self.size[..self.dimensions()])?;
        self.group.map_or(Ok(()), |group| write!(f, " in groups of {:?}", &group[..self.dimensions()]))
    }
}
