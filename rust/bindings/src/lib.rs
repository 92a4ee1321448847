//! The `bind` command, which writes the typed Java class of a plug-in.
//!
//! `options` reads the command line, `model` gives everything its Java name and type, and `source` writes the class.

#![forbid(unsafe_code)]

mod enums;
mod javadoc;
mod model;
mod names;
mod options;
mod source;

use std::fs;
use std::path::Path;

use gangway_hal::{Result, bail, error};

use crate::model::Class;
use crate::options::{Options, USAGE};

/// Runs the command, and returns what to print. It writes its file last, and so nothing if it fails.
pub fn run(arguments: &[String]) -> Result<String> {
    if arguments.iter().any(|argument| argument == "--help") {
        return Ok(format!("{USAGE}\n"));
    }
    let options = Options::parse(arguments)?;
    let (mut bodies, mut warnings) = (Vec::new(), String::new());
    for body in gangway_runtime::bridge::plug_in_bodies(&options.library)? {
        match body {
            Ok(body) => bodies.push(body),
            Err(cause) => warnings += &format!("left out: {cause}\n"),
        }
    }
    if bodies.is_empty() && !warnings.is_empty() {
        bail!(Kernel, "there is no kernel to bind; {}", warnings.trim_end());
    }
    let class = Class::new(&options, &bodies)?;
    let folder = options.out.join(options.package.replace('.', "/"));
    write(&folder, &format!("{}.java", class.name), &source::write(&class))?;
    Ok(warnings)
}

/// Leaves a file alone that is right already, so that builds see no change.
fn write(folder: &Path, name: &str, text: &str) -> Result<()> {
    let file = folder.join(name);
    match fs::read(&file) {
        Ok(old) if old == text.as_bytes() => Ok(()),
        Ok(old) if !String::from_utf8_lossy(&old).contains(source::MARK) => {
            bail!(Argument, "{} is not a generated file; choose another package or folder", file.display())
        }
        _ => fs::create_dir_all(folder)
            .and_then(|()| fs::write(&file, text))
            .map_err(|cause| error!(Argument, "{} cannot be written: {cause}", file.display())),
    }
}
