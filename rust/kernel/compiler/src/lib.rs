//! Compiles a `#[portable]` module. It is not a stable interface.
//!
//! | step | modules |
//! | --- | --- |
//! | refuse what is too large to walk, and expand `assert!` and its like | `limits`, `macros` |
//! | find the items, and what paths name | `items`, with the language's library in `prelude.rs.in` |
//! | infer types, once for each instance of a function | `types`, `check`, which gives a `tree` |
//! | inline everything into the intermediate form | `lower`, `entry`; `constant` runs it for constants |
//! | write the host's lanes | `host` |
//! | make the module's own functions wrap as the kernels do | `plain` |
//!
//! rustc compiles the module too, with the inferred types written into it. So this compiler need not find the errors
//! that rustc finds, and cannot disagree with it in silence.

#![forbid(unsafe_code)]

mod check;
mod constant;
mod entry;
mod host;
mod items;
mod limits;
mod lower;
mod macros;
mod plain;
mod program;
mod tree;
mod types;

use std::panic::{self, AssertUnwindSafe};

use gangway_portable::{opencl, passes};
pub use limits::check_size;
use proc_macro2::{Span, TokenStream};
use syn::{Attribute, Error, Ident, Item, Result};

/// What a kernel's function comes to.
pub struct Compiled {
    pub name: Ident,
    /// The types of its parameters after the first, as a kernel over a `Part` has them.
    pub parameters: Vec<TokenStream>,
    /// The body of that kernel, in which the part is `__part`, and the arguments are `__0`, `__1` and so on.
    pub host: TokenStream,
    /// The intermediate form, as a plug-in carries it.
    pub stored: String,
    pub open_cl: String,
}

/// How the host runs a kernel. Tests choose; otherwise an estimate of the cost does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    #[default]
    Cheapest,
    Lanes,
    OneByOne,
}

/// Whether it is `#[kernel]`, by any path.
pub fn is_kernel(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|segment| segment.ident == "kernel")
}

/// Compiles the kernels among a module's items, and gives the items the same meaning.
pub fn compile(items: &mut [Item], strategy: Strategy) -> Result<Vec<Compiled>> {
    // Code that rustc is about to refuse may break what the steps take for granted.
    panic::catch_unwind(AssertUnwindSafe(|| steps(items, strategy))).unwrap_or_else(|_| {
        Err(Error::new(Span::call_site(), "this module could not be compiled; if it has no other error, report that"))
    })
}

fn steps(items: &mut [Item], strategy: Strategy) -> Result<Vec<Compiled>> {
    macros::expand(items)?;
    let mut prelude = syn::parse_file(include_str!("prelude.rs.in"))?.items;
    macros::expand(&mut prelude)?;
    let program = program::Program::new(items::Items::collect(&prelude, items)?);
    program.check_all()?;
    let kernels = program.items.kernels().map(|function| {
        let entry::Entry { name, kernel: carried, places, parameters, arguments } = entry::lower(&program, function)?;
        let stored = carried.store();
        if let Err(gangway_portable::LoadError::Malformed(cause)) = gangway_portable::Kernel::load(&stored) {
            return Err(Error::new(name.span(), format!("this kernel cannot be compiled: {cause}")));
        }
        let open_cl = opencl::translate(&carried).source;
        let host = host::emit(&passes::optimize(carried, true), &places, &arguments, strategy)?;
        Ok(Compiled { name, parameters, host, stored, open_cl })
    });
    let kernels = all(kernels)?;
    let rewrites = program.rewrites.take();
    plain::rewrite(items, &rewrites);
    Ok(kernels)
}

/// The values, or every distinct error.
fn all<T>(results: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors, mut seen) = (Vec::new(), Vec::new(), std::collections::HashSet::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) if seen.insert((error.span().start(), error.to_string())) => errors.push(error),
            Err(_) => {}
        }
    }
    let combined = errors.into_iter().reduce(|mut all, next| {
        all.combine(next);
        all
    });
    combined.map_or(Ok(values), Err)
}

/// `refuse!(span, "format", ..)` returns an error.
macro_rules! refuse {
    ($span:expr, $($format:tt)+) => {
        return Err(syn::Error::new($span, format!($($format)+)).into())
    };
}
use refuse;
