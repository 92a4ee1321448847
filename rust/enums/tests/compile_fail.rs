//! Compiles `misuse` as a user's crate. `TRYBUILD=overwrite cargo test` records the errors anew.

#[test]
fn misuse_is_an_error_at_the_right_place() {
    gangway_test_support::compare_messages(|| trybuild::TestCases::new().compile_fail("tests/misuse/*.rs"));
}
