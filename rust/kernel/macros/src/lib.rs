//! The `kernel` and `portable` attributes. Use them through `gangway-kernel`.

#![forbid(unsafe_code)]

mod expand;
mod parse;
mod portable;

use proc_macro::TokenStream;

/// Makes a function a kernel that `export!` can list. The function stays callable from Rust.
///
/// Its first parameter is a `Part`: the indices that this call works on. The others take the launch's arguments.
///
/// | parameter | takes | the body gets |
/// | --- | --- | --- |
/// | `i8` to `i64`, `u8` to `u64`, `usize`, `f32`, `f64`, `bool` | a number or boolean | its value |
/// | an enum that derives `JavaEnum` | a Java enum constant | the variant of that name |
/// | `[T; N]` | an array of that size | a copy |
/// | `&[T]` | mapped or cached data | the whole array |
/// | `&mut [T]` | mapped data | this part's share: one element for each index |
/// | `#[per_index(n)] &mut [T]` | mapped data | `n` elements for each index; `n` is a literal or a parameter |
/// | `&[AtomicI32]` and the other atomics | mapped data | the whole array, to write anywhere |
/// | `Private<T>` | `asPrivate()`, `firstPrivate()` | the work-group's own array |
/// | `&mut Accumulator<T>` | `reduce(op)` | somewhere to contribute values |
/// | `&mut Accumulators<T>` | `reduce(op)` on an array | the same for each of its elements |
///
/// | option | meaning |
/// | --- | --- |
/// | `specialize(edge, radius = 1..=3, scale = [0.5, 2.0])` | compiles a variant for each combination, 64 at most |
/// | `check = expression` | a `Result<(), String>` that can refuse a launch before anything runs |
/// | `coarse` | each part has a large fixed cost, so make one for each thread |
/// | `in_place` | the body never panics once `check` has passed, and all indices take about equally long |
/// | `overwrites` | the body writes all of each `&mut [T]` and never reads the old values, so these need not be zeroed first |
///
/// The `check` expression sees the parameters by name. There, the `Part` is the whole range, an array is an `Array`,
/// which has only a length, and an accumulator is its `Operator`.
///
/// The doc comments of the function, of its parameters and of their enums become the Javadoc of its Java method.
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, function: TokenStream) -> TokenStream {
    match parse::Kernel::new(options.into(), function.into()) {
        Ok(kernel) => expand::items(&kernel).into(),
        Err(error) => error.into_compile_error().into(),
    }
}

/// Compiles the `#[kernel]` functions of an inline module for every device: the host's vector lanes, and OpenCL.
///
/// Such a function describes one `Index`, in a subset of Rust in which integers wrap. It stays callable from Rust, and
/// `name::OPEN_CL` is its translation. The options of `#[kernel]` are the usual ones. Gangway's manual has the language.
///
/// | parameter | the body gets |
/// | --- | --- |
/// | `Index`, first | its place, and the range's size |
/// | a number, `bool`, `JavaEnum` or `[T; N]` | its value |
/// | `&[T]`, `&[[T; N]]` | the whole array |
/// | `&mut T`, `&mut [T; N]`, `#[per_index(n)] &mut [T]` | this index's own elements |
/// | a slice of atomics, `&mut Accumulator<T>`, `&mut Accumulators<T>` | as in any kernel |
///
/// The host runs a kernel one index at a time if that looks quicker than lanes. `#[portable(lanes)]` and
/// `#[portable(one_by_one)]` make that choice themselves.
#[proc_macro_attribute]
pub fn portable(options: TokenStream, module: TokenStream) -> TokenStream {
    portable::module(options.into(), module.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
