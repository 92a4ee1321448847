/**
 * Runs Rust and OpenCL C kernels on Java arrays.
 *
 * <p>Pick a {@link dev.gangway.Device}, open a {@link dev.gangway.CommandQueue} on it or a pool of them, and launch a
 * {@link dev.gangway.Kernel} over a {@link dev.gangway.Range}. A {@link dev.gangway.Var} says how an array moves.
 *
 * <p>Every class is thread-safe, and no parameter may be null unless it says so. What is {@link AutoCloseable} may be
 * closed twice, from any thread. If it is never closed, it is released once it is unreachable, with a warning and
 * without copying anything back.
 */
package dev.gangway;
