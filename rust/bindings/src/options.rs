//! The command line.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gangway_hal::{Error, Result, bail, error};

use crate::names::is_identifier;

pub const USAGE: &str = "\
Usage: java -jar gangway.jar bind LIBRARY --package NAME --out FOLDER [OPTION]...

Writes a Java class with a typed method for each kernel of a plug-in.

  --package NAME           the class's package
  --out FOLDER             the root of the source folder to write to
  --enum RUST=CLASS        takes your own Java enum for a Rust one, as in Norm=com.acme.Norm
  --constants RUST=A,B,..  the constants of that Java enum, to compare them with Rust's now";

pub struct Options {
    pub library: PathBuf,
    pub package: String,
    pub out: PathBuf,
    /// By the name of the Rust enum.
    pub enums: BTreeMap<String, OwnEnum>,
}

/// A user's Java enum.
pub struct OwnEnum {
    pub class: String,
    pub constants: Option<Vec<String>>,
}

impl Options {
    pub fn parse(arguments: &[String]) -> Result<Self> {
        let (mut library, mut package, mut out) = (None, None, None);
        let (mut classes, mut constants) = (BTreeMap::new(), BTreeMap::new());
        let mut arguments = arguments.iter().map(String::as_str);
        while let Some(argument) = arguments.next() {
            let mut value = || {
                let value = arguments.next().filter(|value| !value.is_empty() && !value.starts_with("--"));
                value.ok_or_else(|| misuse(&format!("{argument} needs a value")))
            };
            let mut add_to = |all: &mut BTreeMap<String, String>| {
                let pair = value()?;
                let (rust, java) =
                    pair.split_once('=').ok_or_else(|| misuse(&format!("{argument} {pair} has no `=`")))?;
                Ok::<_, Error>(all.insert(rust.trim().to_owned(), java.trim().to_owned()).is_some())
            };
            let is_repeated = match argument {
                "--enum" => add_to(&mut classes)?,
                "--constants" => add_to(&mut constants)?,
                "--package" => package.replace(value()?).is_some(),
                "--out" => out.replace(value()?).is_some(),
                _ if argument.starts_with('-') => return Err(misuse(&format!("there is no option {argument}"))),
                _ if library.is_some() => return Err(misuse(&format!("{argument} is a second library"))),
                _ => library.replace(argument).is_some(),
            };
            if is_repeated {
                return Err(misuse(&format!("{argument} is given twice")));
            }
        }
        let library = library.ok_or_else(|| misuse("the library is missing"))?.into();
        let package = qualified(package.ok_or_else(|| misuse("--package is missing"))?, "package")?;
        let out = out.ok_or_else(|| misuse("--out is missing"))?.into();
        let mut enums = BTreeMap::new();
        for (rust, class) in classes {
            // `Class.getName()` spells a nested enum with `$`.
            let class = qualified(&class.replace('$', "."), "class")?;
            enums.insert(rust.clone(), OwnEnum { class, constants: constants.remove(&rust).map(list).transpose()? });
        }
        if let Some(rust) = constants.keys().next() {
            return Err(misuse(&format!("--constants {rust} needs --enum {rust}")));
        }
        Ok(Self { library, package, out, enums })
    }

    /// The name by which `Kernel.rust` finds it in a jar: `imaging` for `libimaging.so` and `imaging.dll`.
    pub fn library_name(&self) -> String {
        let file = self.library.file_name().unwrap_or_default().to_string_lossy();
        let end = |extension| file.to_ascii_lowercase().rfind(extension);
        if file.to_ascii_lowercase().ends_with(".dll") {
            return file[..file.len() - ".dll".len()].to_owned();
        }
        let stem = &file[..end(".dylib").or(end(".so")).unwrap_or(file.len())];
        stem.strip_prefix("lib").unwrap_or(stem).to_owned()
    }
}

fn misuse(fault: &str) -> Error {
    error!(Argument, "{fault}\n\n{USAGE}")
}

fn qualified(name: &str, what: &str) -> Result<String> {
    if !name.split('.').all(is_identifier) {
        bail!(Argument, "{name:?} cannot be the name of a Java {what}");
    }
    Ok(name.to_owned())
}

fn list(constants: String) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in constants.split(',').map(str::trim).filter(|name| !name.is_empty()) {
        if !is_identifier(name) || names.iter().any(|earlier| earlier == name) {
            bail!(Argument, "{name:?} is given twice, or cannot be the name of a Java constant");
        }
        names.push(name.to_owned());
    }
    Ok(names)
}
