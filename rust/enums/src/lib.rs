//! Any Java enum as a Rust enum.
