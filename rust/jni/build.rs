//! Writes the exports of libgangway, and gives its link options.

use std::path::Path;
use std::{env, fs};

use gangway_bridge_generator::Bridge;

fn main() {
    write_exports();
    choose_link_options();
}

fn write_exports() {
    let root = Path::new("../..");
    for folder in Bridge::folders(root) {
        println!("cargo::rerun-if-changed={}", folder.display());
    }
    let file = Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("exports.rs");
    match Bridge::read(root) {
        Ok(bridge) => fs::write(file, bridge.exports()).expect("Cargo's folder is writable"),
        Err(fault) => println!("cargo::error={fault}"),
    }
}

/// A library needs the glibc that it was linked against, so `./dev` supplies an old one.
fn choose_link_options() {
    let is_linux = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux");
    if let Some(sysroot) = env::var("GANGWAY_SYSROOT").ok().filter(|path| is_linux && !path.is_empty()) {
        link_with(&format!("--sysroot={sysroot}"));
        // The C compiler would otherwise look beside itself first, and find this system's files.
        link_with(&format!("-B{sysroot}/usr/lib64"));
        link_with(&format!("-L{sysroot}/usr/lib64"));
        link_with(&format!("-L{sysroot}/lib64"));
    }
    println!("cargo::rerun-if-env-changed=GANGWAY_SYSROOT");
}

fn link_with(argument: &str) {
    println!("cargo::rustc-link-arg-cdylib={argument}");
}
