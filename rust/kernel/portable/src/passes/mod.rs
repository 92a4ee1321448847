//! Rewrites that keep a kernel's meaning.

mod exits;
mod prune;
mod simplify;

use crate::Kernel;

/// Each round flattens one more level of branches, and finds more constants.
const ROUNDS: usize = 4;

/// Tidies a kernel, and with `unroll` writes its short loops out.
pub fn optimize(mut kernel: Kernel, unroll: bool) -> Kernel {
    for _ in 0..ROUNDS {
        exits::run(&mut kernel.body);
        kernel = simplify::run(kernel, unroll);
        prune::run(&mut kernel);
    }
    kernel
}
