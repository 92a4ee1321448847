//! Skips a test by name.
//!
//! Rust's test harness cannot skip a test that has started: one that returns early has passed. So such a test first
//! calls one of these functions, which prints a line that `./dev test` moves from the passed to the skipped.

#![forbid(unsafe_code)]

use std::io::{self, Write};
use std::process::Command;
use std::{env, panic, thread};

/// Starts the line of a skipped test. `scripts/test.sh` looks for it.
pub const SKIPPED: &str = "SKIPPED ";

/// For a test that lacks something that can be installed. In CI that is a failure.
#[track_caller]
pub fn skip_missing(what: &str) {
    assert!(env::var("CI").as_deref() != Ok("true"), "{what} is missing");
    skip_unfit(&format!("{what} is missing"));
}

/// For a test that this machine cannot run, whatever is installed. Call it on the test's own thread, which has its name.
pub fn skip_unfit(reason: &str) {
    let line = format!("\n{SKIPPED}{}: {reason}\n", thread::current().name().unwrap_or_default());
    // Unlike `eprintln!`, this is not captured; and one write keeps the line whole.
    io::stderr().write_all(line.as_bytes()).expect("standard error is open");
}

/// The compiler whose messages the `.stderr` files hold.
const RECORDED_WITH: &str = "rustc 1.95.";

/// Runs a comparison with recorded compiler messages. Another compiler may word them differently, so there a mismatch
/// proves nothing.
pub fn compare_messages(comparison: fn()) {
    let version = Command::new("rustc").arg("--version").output().expect("rustc is on the path").stdout;
    if version.starts_with(RECORDED_WITH.as_bytes()) {
        comparison();
    } else if panic::catch_unwind(comparison).is_err() {
        skip_missing(&format!("{RECORDED_WITH}x, whose messages are recorded,"));
    }
}
