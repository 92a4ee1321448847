//! Matrices, vector search, layers and bulk operations, on any device.
//!
//! Each function runs on its queue's device, and treats its data as a launch does: what is absent is copied as needed,
//! and what is present is used where it is. It waits only for what it returns or copies back. A wrong shape or type, or
//! an output that shares an element with an input, is an error of the kind `Argument`, and changes nothing.
//!
//! ```
//! use gangway_runtime::library::{Matrix, Metric, nearest};
//! use gangway_runtime::{Device, Var};
//!
//! let (rows, query) = ([0f32, 0.0, 3.0, 4.0, 1.0, 1.0], [3f32, 3.0]);
//! let (rows, query) = (Matrix::of(Var::of(&rows), 3, 2)?, Matrix::of(Var::of(&query), 1, 2)?);
//! let hits = nearest(&Device::host().new_queue()?, Metric::Euclidean, rows, query, 2)?;
//! assert_eq!((hits.indices(0), hits.scores(0)[0]), (&[1, 2][..], 1.0));
//! # Ok::<(), gangway_runtime::Error>(())
//! ```

mod bulk;
mod chunks;
mod layers;
mod layout;
mod matrix;
mod product;
mod scalar;
mod search;
mod select;
mod sort;
mod work;

pub use bulk::{histogram, reduce, scan};
pub use gangway_builtins::{Activation, Metric};
pub use layers::{add, gather, layer_norm, normalize, softmax};
#[doc(hidden)]
pub use layout::Layout;
pub use matrix::Matrix;
pub use product::{gemm, linear};
pub use scalar::Scalar;
pub use search::{Hits, nearest};
pub use select::{Comparison, select};
pub use sort::{Order, sort};
