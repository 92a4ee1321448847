//! Tells the lanes whether they are optimised. If not, inlining them all would make stack frames of megabytes.

fn main() {
    println!("cargo::rerun-if-changed=build.rs\ncargo::rustc-check-cfg=cfg(optimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level != "0") {
        println!("cargo::rustc-cfg=optimized");
    }
}
