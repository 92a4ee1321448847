# shellcheck shell=bash
# Builds for other platforms, with a pinned tool chain. Sourced after tools.sh.

rust_version=1.94.0
zig_version=0.15.2
zigbuild_version=0.24.1
oldest_glibc=2.17

# The folders of a released jar, with Rust's names for them.
declare -A targets=(
    [linux-x86_64]=x86_64-unknown-linux-gnu
    [linux-aarch64]=aarch64-unknown-linux-gnu
    [linux-musl-x86_64]=x86_64-unknown-linux-musl
    [windows-x86_64]=x86_64-pc-windows-gnu
    [macos-aarch64]=aarch64-apple-darwin
    [macos-x86_64]=x86_64-apple-darwin
)

fetch_rust() {
    local packages=(rust rust-src rust-std-{x86_64,aarch64}-{unknown-linux-gnu,apple-darwin})
    conda_install "$1" "${packages[@]/%/=$rust_version}"
}

fetch_zig() {
    python3 -m pip install --quiet --no-deps --only-binary :all: --target "$1" \
        "ziglang==$zig_version" "cargo-zigbuild==$zigbuild_version" >&2
}

# Sets rust_home and zig_home.
fetch_cross_tools() {
    rust_home=$(cached "rust-$rust_version" fetch_rust) || die "fetching Rust $rust_version needs a conda client."
    zig_home=$(cached "zig-$zig_version-$zigbuild_version" fetch_zig) || die "fetching Zig needs Python with pip."
}

# cross_build PLATFORM FOLDER CARGO_ARGUMENT...: builds one shared library, and copies it into FOLDER.
cross_build() {
    local target=${targets[$1]} options=() suffix='' output=${CARGO_TARGET_DIR:-$root/target}/cross library
    # Users have no use for the folders of the machine that built it.
    local flags=("--remap-path-prefix=$root=gangway" "--remap-path-prefix=${CARGO_HOME:-$HOME/.cargo}=cargo"
        "--remap-path-prefix=$rust_home=rust" -Cstrip=debuginfo)
    [[ $target != *-linux-gnu ]] || suffix=.$oldest_glibc
    # Its default is static linking, which rules out a shared library.
    [[ $target != *-musl ]] || flags+=(-Ctarget-feature=-crt-static)
    # rustc would warn that there is no SDK, though Zig has all that it takes. The name would be the file's whole path.
    [[ $target != *-darwin ]] || flags+=(-Awarnings "-Clink-arg=-Wl,-install_name,@rpath/libgangway.dylib")
    # conda-forge has no standard library for musl or Windows.
    [[ -d $rust_home/lib/rustlib/$target ]] || options+=("-Zbuild-std=std,panic_unwind")
    library=$(
        cd "$root"
        unset GANGWAY_SYSROOT
        export PATH=$rust_home/bin:$zig_home/bin:$zig_home/ziglang:$PATH PYTHONPATH=$zig_home RUSTC_BOOTSTRAP=1
        CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${flags[*]}") \
            cargo-zigbuild zigbuild --quiet --release --locked --target "$target$suffix" --target-dir "$output" \
            --message-format json-render-diagnostics "${options[@]}" "${@:3}" |
            grep -F '"crate_types":["cdylib"]' | grep -oE '"[^"]+\.(so|dylib|dll)"' | tr -d '"'
    ) || die "could not build for $1."
    mkdir -p "$2"
    cp "$library" "$2"
}

# The notices of the start-up, unwinding and arithmetic code that Zig links in.
tool_chain_notices() {
    local file
    for file in LICENSE lib/libunwind/LICENSE.TXT lib/libc/mingw/COPYING lib/libc/musl/COPYRIGHT; do
        printf -- '---- Zig %s: %s\n\n%s\n\n' "$zig_version" "$file" "$(<"$zig_home/ziglang/$file")"
    done
}
