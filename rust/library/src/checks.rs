//! What the kernels' checks have in common.

use gangway_kernel::{Array, Part};

/// Refuses a range with more dimensions in use than the kernel has.
pub fn sizes<const DIMENSIONS: usize>(range: Part, form: &str) -> Result<[usize; DIMENSIONS], String> {
    let size = range.size();
    if size[DIMENSIONS..].iter().any(|&extra| extra > 1) {
        return Err(format!("its range is {form}, not {:?}", &size[..range.dimensions()]));
    }
    Ok(std::array::from_fn(|axis| size[axis]))
}

pub fn not_negative(name: &str, value: i32) -> Result<usize, String> {
    usize::try_from(value).map_err(|_| format!("`{name}` is {value}, but must not be negative"))
}

#[inline]
pub fn vectors(range: Part, x: Array, y: Array) -> Result<(), String> {
    let length = sizes::<1>(range, "Range.of(n)")?;
    x.require(&length)?;
    y.require(&length)
}
