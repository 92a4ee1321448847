//! Makes a module of each folder in `src`, and one plug-in of all their kernels.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=src");
    let folders = fs::read_dir(Path::new(&env::var_os("CARGO_MANIFEST_DIR").expect("Cargo sets it")).join("src"))?;
    let mut folders = folders.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    folders.retain(|folder| folder.is_dir());
    folders.sort();
    let (mut modules, mut kernels) = (String::new(), String::new());
    for folder in folders {
        let name = folder.file_name().expect("it is in a folder").display();
        modules += &format!("#[path = {:?}]\nmod {name};\n", folder.join("mod.rs"));
        kernels += &format!("{name}::KERNELS, ");
    }
    let plugin = format!("const FOLDERS: &[&[Describe]] = &[{kernels}];");
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("kernels.rs"), modules + &plugin)
}
