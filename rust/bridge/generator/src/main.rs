//! Writes the Java side of the bridge or, with `--check`, fails if it is stale.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use gangway_bridge_generator::Bridge;

fn main() -> ExitCode {
    run().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<(), Box<dyn Error>> {
    let only_checks = match env::args().skip(1).collect::<Vec<_>>().join(" ").as_str() {
        "" => false,
        "--check" => true,
        other => return Err(format!("generate takes --check or nothing, not: {other}").into()),
    };
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    for (file, text) in Bridge::read(&root)?.java_files() {
        // Git may have changed the line ends.
        if fs::read_to_string(root.join(&file)).is_ok_and(|old| old.lines().eq(text.lines())) {
            continue;
        }
        if only_checks {
            return Err(format!("{} is not what the Rust source declares. Run: ./dev generate", file.display()).into());
        }
        fs::write(root.join(&file), text)?;
        println!("Wrote {}", file.display());
    }
    Ok(())
}
