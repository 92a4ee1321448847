#!/usr/bin/env bash
# `./dev lint`: runs every linter, whatever fails on the way.
set -euo pipefail
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"
cd "$root"

failures=build/lint-failures

check() {
    echo "== $*"
    "$@" || echo "FAILED: $*" >>$failures
}

sources() {
    find . \( -name target -o -name build -o -name .git -o -name .gradle \) -prune -o -type f "$@" -print
}

shell_scripts() {
    sources \( -perm -u+x -o -name '*.sh' \) | xargs grep -lE '^(#!.*[/ ](ba)?sh$|# shellcheck shell)' |
        xargs shellcheck --external-sources
}

rust_source() {
    # Some examples are Cargo workspaces of their own. One target folder lets them share compiled dependencies.
    export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
    # In the main workspace Clippy also compiles tests/released-api, which fails if the released Rust API has changed.
    for manifest in $(sources -name Cargo.toml | xargs grep -l '^\[workspace\]'); do
        check cargo fmt --manifest-path "$manifest" --all --check
        check cargo clippy --manifest-path "$manifest" --quiet --workspace --all-targets -- -D warnings
    done
    # Cargo does not find the modules that a build script declares.
    check rustfmt --check --edition 2024 rust/library/src/*/*.rs
    check env RUSTDOCFLAGS='-D warnings' cargo doc --quiet --workspace --no-deps
    check ./dev generate --check
}

other_source() {
    check run_gradle --quiet --continue lint
    if have shellcheck; then
        check shell_scripts
    fi
}

require_compilers
install_packages shellcheck
mkdir -p build
rm -f $failures
in_background other_source >build/lint.log 2>&1
rust_source
wait $! || echo "FAILED: the linters of Java and shell were stopped" >>$failures
cat build/lint.log

[[ ! -e $failures ]] || die "$(<$failures)"
echo "Lint passed."
