//! Link options of libgangway.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // The JVM unloads a library with its class loader, but our threads and signal handler outlive that.
        link_with("-Wl,-z,nodelete");

        // A library needs the glibc that it was linked against, so `./dev` supplies an old one.
        if let Some(sysroot) = std::env::var("GANGWAY_SYSROOT").ok().filter(|path| !path.is_empty()) {
            link_with(&format!("--sysroot={sysroot}"));
            // The C compiler would otherwise look beside itself first, and find this system's files.
            link_with(&format!("-B{sysroot}/usr/lib64"));
            link_with(&format!("-L{sysroot}/usr/lib64"));
            link_with(&format!("-L{sysroot}/lib64"));
        }
    }
    println!("cargo::rerun-if-env-changed=GANGWAY_SYSROOT");
}

fn link_with(argument: &str) {
    println!("cargo::rustc-link-arg-cdylib={argument}");
}
