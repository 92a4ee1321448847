//! Compiles each file of `misuse` as a plug-in, and compares the errors with its `// error:` comments.
//!
//! The compiler stops after a phase that found errors, so each phase has a file of its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

#[test]
fn misuse_is_an_error_on_the_right_line() {
    let (kernel, user) = (Path::new(env!("CARGO_MANIFEST_DIR")), Path::new(env!("CARGO_TARGET_TMPDIR")).join("misuse"));
    let manifest = format!(
        "[workspace]\n[package]\nname = 'misuse'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
         [dependencies]\ngangway-kernel.path = '{}'\n[profile.dev]\npanic = 'abort'\ndebug = false\n",
        kernel.display()
    );
    fs::create_dir_all(&user).unwrap();
    fs::write(user.join("Cargo.toml"), manifest).unwrap();

    for file in ["form.rs", "types.rs", "safety.rs"] {
        let source = fs::read_to_string(kernel.join("tests/misuse").join(file)).unwrap();
        fs::write(user.join("lib.rs"), &source).unwrap();
        let output = Command::new(env!("CARGO"))
            .args(["check", "--offline", "--color=never", "--message-format=short", "--target-dir=target"])
            .current_dir(&user)
            .output()
            .unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<(usize, &str)> = report
            .lines()
            .filter_map(|line| line.strip_prefix("lib.rs:")?.split_once(':').filter(|(_, e)| e.contains(": error")))
            .map(|(line, error)| (line.parse().unwrap(), error))
            .collect();

        let mut expected = BTreeSet::new();
        for (text, line) in source.lines().zip(1..) {
            if let Some((_, message)) = text.split_once("// error: ") {
                let first = errors.iter().find(|(at, _)| *at == line);
                assert!(first.is_some_and(|(_, error)| error.contains(message)), "{file}:{line}: {message}\n{report}");
                expected.insert(line);
            }
        }
        assert!(!expected.is_empty() && errors.iter().all(|(line, _)| expected.contains(line)), "{file}\n{report}");
    }
}
