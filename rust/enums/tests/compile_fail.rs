//! Compiles `misuse/cases.rs` as a user's crate, and compares the errors with its comments.
// trybuild does this too, but its dependencies take longer to compile than all of this crate's tests.

use std::fs;
use std::path::Path;
use std::process::Command;

const CASES: &str = include_str!("misuse/cases.rs");

#[test]
fn misuse_is_an_error_at_the_right_place() {
    let user = Path::new(env!("CARGO_TARGET_TMPDIR")).join("enums-misuse");
    let manifest = format!(
        "[workspace]\n[package]\nname = 'misuse'\nedition = '2024'\n[lib]\npath = 'cases.rs'\n\
         [dependencies]\ngangway-enums.path = '{}'\n",
        env!("CARGO_MANIFEST_DIR")
    );
    fs::create_dir_all(&user).unwrap();
    fs::write(user.join("Cargo.toml"), manifest).unwrap();
    fs::write(user.join("cases.rs"), CASES).unwrap();

    let output = Command::new(env!("CARGO"))
        .args(["check", "--offline", "--color=never", "--message-format=short", "--target-dir=target"])
        .current_dir(&user)
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    let errors: Vec<_> =
        report.lines().filter(|line| line.starts_with("cases.rs:") && line.contains(": error")).collect();

    let mut expected = 0;
    for (line_above, line) in CASES.lines().enumerate() {
        let Some(message) = line.strip_prefix("//").and_then(|rest| rest.trim_start().strip_prefix("^ ")) else {
            continue;
        };
        let place = format!("cases.rs:{line_above}:{}:", line.find('^').unwrap() + 1);
        assert!(errors.iter().any(|e| e.starts_with(&place) && e.contains(message)), "no {place} {message}\n{report}");
        expected += 1;
    }
    assert!(expected > 0 && errors.len() == expected, "{report}");
}
