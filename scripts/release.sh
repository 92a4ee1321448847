#!/usr/bin/env bash
# `./dev release DIR`: builds both jars for every platform, tests them, and only then writes the Maven repository.
set -euo pipefail
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"

[[ $# -eq 1 && $1 != -* ]] || die "release needs the folder to write to: ./dev release DIR"
[[ ! -e $1 || (-d $1 && -z $(ls -A "$1")) ]] || die "$1 exists, and is not an empty folder."
if [[ $OSTYPE != linux-gnu* || $HOSTTYPE != x86_64 ]] || ! have apt-get; then
    die "a release is made on Debian for x86-64."
fi
mkdir -p "$1"
destination=$(realpath "$1")
# shellcheck source=scripts/cross.sh
source "$root/scripts/cross.sh"
cd "$root"

work=$root/build/release version=$(gangway_version) report=()
emulated=(linux-aarch64 windows-x86_64 linux-musl-x86_64)
# Nothing that a release needs may be skipped.
export CI=true

step() {
    printf '== %s (at %d min)\n' "$*" $((SECONDS / 60))
}

# build_artifact NAME CARGO_ARGUMENT...
build_artifact() {
    local platform
    for platform in $(printf '%s\n' "${!targets[@]}" | sort); do
        step "Building $1 for $platform"
        cross_build "$platform" "$work/$1/$platform" -p gangway-jni "${@:2}"
    done
}

build_libraries() {
    local platform toolbox
    # Side by side, since linking takes one core. In one folder, each would also make the other's library stale.
    CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/toolbox in_background build_artifact gangway
    toolbox=$!
    build_artifact gangway-permissive --no-default-features
    for platform in "${emulated[@]}"; do
        cross_build "$platform" "$work/fixtures/$platform" -p behaviour-fixture
    done
    wait $toolbox
    tool_chain_notices >"$work/tool-chain.txt"
}

# Packs the current artifact, and tests it on this machine and then on the others.
publish_and_test() {
    local jar=$work/repository/dev/gangway/$artifact/$version/$artifact-$version.jar platform outcome failed=()
    local -A runs
    step "Testing $artifact on linux-x86_64"
    run_gradle --quiet --continue "-Pprebuilt=$work/$artifact" "-PtoolChainNotices=$work/tool-chain.txt" \
        "-Prepository=$work/repository" publish test testPackaging
    read -ra outcome < <(junit_counts "$build_folder"/test-results/{test,testPackaging}/*.xml)
    report+=("$artifact on linux-x86_64: ${outcome[0]} passed, ${outcome[1]} failed, ${outcome[2]} skipped")
    step "Testing $artifact on ${emulated[*]}"
    for platform in "${emulated[@]}"; do
        in_background tests/platforms/run "$platform" "$jar" "$work/fixtures/$platform" >"$work/$artifact-$platform.log"
        runs[$platform]=$!
    done
    for platform in "${emulated[@]}"; do
        wait "${runs[$platform]}" || failed+=("$platform")
        sed "s/^/$platform: /" "$work/$artifact-$platform.log"
        report+=("$artifact on $platform: $(tail -n 1 "$work/$artifact-$platform.log")")
    done
    [[ ${#failed[@]} -eq 0 ]] || die "$artifact failed on ${failed[*]}."
}

require_compilers
install_packages ocl-icd-libopencl1 pocl-opencl-icd qemu-user binutils wine wine64 wine64-preloader musl
fetch_cross_tools
rm -rf "$work"
run_gradle --quiet suiteJars
build_libraries
publish_and_test
use_permissive
publish_and_test

cp -R "$work/repository/." "$destination"
step "Wrote Gangway $version to $destination"
printf '%s\n' "${report[@]}" "The libraries for macOS were linked, and have not run."
[[ -n ${GANGWAY_URL:-} ]] || echo "The POMs name no home page. Maven Central wants one: set GANGWAY_URL."
[[ -n ${GANGWAY_SIGNING_KEY:-} ]] || echo "Nothing is signed. Maven Central wants that: set GANGWAY_SIGNING_KEY."
