//! Compiles each file of `misuse` as a plug-in. `TRYBUILD=overwrite cargo test` records the errors anew.
//!
//! The compiler stops after a phase that found errors, so each phase has a file of its own.

#[test]
fn misuse_is_an_error_on_the_right_line() {
    // SAFETY: this is the program's only test, so no other thread reads the environment.
    unsafe { std::env::set_var("CARGO_PROFILE_DEV_PANIC", "abort") };
    gangway_test_support::compare_messages(|| trybuild::TestCases::new().compile_fail("tests/misuse/*.rs"));
}
