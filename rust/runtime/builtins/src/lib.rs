//! The Rust bodies of Gangway's built-in kernels.
//!
//! This is an ordinary plug-in, but linked statically. It is a crate of its own so that it can be optimised in every
//! profile and seldom recompiled. The runtime's tests exercise it, through the ABI.

mod convolve;
mod level1;
mod sgemm;
mod vector;

/// The description of `saxpy`, `sdot`, `sgemm` and `convolve`.
pub fn plugin() -> &'static gangway_kernel::abi::Plugin {
    gangway_kernel::plugin!(level1::saxpy, level1::sdot, sgemm::sgemm, convolve::convolve)
}

/// Refuses a range with more dimensions in use than the kernel has.
fn sizes<const DIMENSIONS: usize>(range: gangway_kernel::Part, form: &str) -> Result<[usize; DIMENSIONS], String> {
    let size = range.size();
    if size[DIMENSIONS..].iter().any(|&extra| extra > 1) {
        return Err(format!("its range is {form}, not {:?}", &size[..range.dimensions()]));
    }
    Ok(std::array::from_fn(|axis| size[axis]))
}

fn not_negative(name: &str, value: i32) -> Result<usize, String> {
    usize::try_from(value).map_err(|_| format!("`{name}` is {value}, but must not be negative"))
}
