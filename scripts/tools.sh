# shellcheck shell=bash
# Finds or installs the tools that the build needs. Sourced by ./dev and its scripts.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tool_cache=${XDG_CACHE_HOME:-$HOME/.cache}/gangway/tools
gradle_version=9.3.1
gradle_sha256=b266d5ff6b90eada6dc3b20cb090e3731302e553a27c5d3e4df1f0d76beaff06

# Has this script, and those that it starts, build gangway-permissive.
use_permissive() {
    export GANGWAY_ARTIFACT=gangway-permissive
    artifact=$GANGWAY_ARTIFACT build_folder=$root/build/permissive flavour_option=-Ppermissive
}

# shellcheck disable=SC2034 # for the scripts that source this
artifact=gangway build_folder=$root/build flavour_option=
[[ ${GANGWAY_ARTIFACT:-} != gangway-permissive ]] || use_permissive

die() {
    echo "dev: $*" >&2
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

require_compilers() {
    have javac || die "no JDK found. Install JDK 17 or later and put its bin folder on PATH."
    have cargo || die "no Rust found. Install it with rustup."
    have cc || die "no C compiler found. Install gcc or clang."
}

# conda_create FOLDER ARGUMENT...: installs from conda-forge. Fails if there is no conda client.
conda_create() {
    local client
    client=$(command -v micromamba || command -v mamba || command -v conda) || return 1
    "$client" create --quiet --yes --override-channels -c conda-forge -p "$@" >&2
}

# conda_install FOLDER PACKAGE...: unpacks the packages, without those that they depend on.
conda_install() {
    conda_create "$@" --no-deps
}

# cached NAME FETCH: prints the tool's folder, after FETCH FOLDER has filled it if this is its first use.
cached() {
    local folder=$tool_cache/$1 scratch
    if [[ ! -d $folder ]]; then
        mkdir -p "$tool_cache"
        scratch=$(mktemp -d "$tool_cache/partial.XXXXXX")
        # Renamed into place only when whole, so that an interrupted download is never used.
        if "$2" "$scratch/$1" && [[ ! -d $folder ]]; then
            mv "$scratch/$1" "$tool_cache/"
        fi
        rm -rf "$scratch"
    fi
    [[ -d $folder ]] && echo "$folder"
}

fetch_gradle() {
    echo "dev: fetching Gradle $gradle_version into $tool_cache" >&2
    conda_install "$1" "gradle=$gradle_version" && return
    rm -rf "$1"
    java "$root/scripts/Download.java" "https://services.gradle.org/distributions/gradle-$gradle_version-bin.zip" \
        "$gradle_sha256" "$1" && chmod +x "$1/bin/gradle"
}

# Prints the path of the pinned Gradle, or of the one that the variable GRADLE names.
gradle_path() {
    local folder
    if [[ -n ${GRADLE:-} ]]; then
        echo "$GRADLE"
    elif folder=$(cached "gradle-$gradle_version" fetch_gradle); then
        echo "$folder/bin/gradle"
    else
        command -v gradle || die "could not fetch Gradle. Install Gradle 9, or set GRADLE to its executable."
    fi
}

fetch_sysroot() {
    conda_install "$1" sysroot_linux-64=2.17
}

# Has rust/jni/build.rs link against glibc 2.17, so that the library runs on systems older than this one.
# Without a conda client to fetch that from, it is linked against this system's glibc.
use_old_glibc() {
    local folder
    [[ -z ${GANGWAY_SYSROOT:-} && $(rustc -vV) == *'host: x86_64-unknown-linux-gnu'* ]] || return 0
    if folder=$(cached sysroot-2.17 fetch_sysroot); then
        export GANGWAY_SYSROOT=$folder/x86_64-conda-linux-gnu/sysroot
    fi
}

run_gradle() {
    local gradle
    require_compilers
    gradle=$(gradle_path) || exit
    use_old_glibc
    "$gradle" --project-dir "$root" ${flavour_option:+"$flavour_option"} "$@"
}

gangway_version() {
    sed -n 's/^version = "\(.*\)"/\1/p' "$root/Cargo.toml"
}

# `./dev test` builds and publishes once, before the scripts that it runs.
is_built() {
    [[ ${GANGWAY_BUILT:-} == "$build_folder" ]]
}

# Brings the repository in the build folder up to date.
publish_to_build() {
    is_built || run_gradle --quiet publish
}

# Runs Gradle on the project in the current folder. With the same JVM options as ours, it shares our daemon.
run_gradle_here() {
    "$(gradle_path)" "-D$(grep '^org.gradle.jvmargs=' "$root/gradle.properties")" "$@"
}

# run_example ARGUMENT...: builds and tests the project in the current folder, and runs it from its jar.
run_example() {
    publish_to_build >&2 || return
    CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target} run_gradle_here --quiet test installDist >&2 || return
    "build/install/${PWD##*/}/bin/${PWD##*/}" "$@"
}

# Starts a command and sets $!. If the script ends first, so does the command, with all that it has started.
in_background() {
    set -m
    "$@" </dev/null &
    set +m
    trap end_background EXIT
}

end_background() {
    local job
    for job in $(jobs -pr); do
        kill -- "-$job"
    done
}

# junit_counts REPORT...: prints how many tests passed, failed and were skipped.
junit_counts() {
    cat /dev/null "$@" | awk -F '"' \
        '/^<testsuite / { p += $4 - $6 - $8 - $10; f += $8 + $10; s += $6 } END { print p + 0, f + 0, s + 0 }'
}

# Installs those of the Debian packages that are missing, or says how to. Fails only in CI: elsewhere, the
# tests that need them are skipped by name.
install_packages() {
    local package missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    if ! have apt-get; then
        echo "dev: some checks are skipped unless you have your system's equivalents of: $*" >&2
        return
    fi
    for package; do
        [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed' ]] || missing+=("$package")
    done
    [[ ${#missing[@]} -eq 0 ]] && return
    [[ $EUID -eq 0 ]] || apt=(sudo -n "${apt[@]}")
    echo "dev: installing ${missing[*]}" >&2
    "${apt[@]}" update >&2 && "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null && return
    echo "dev: could not install them. Run: sudo apt-get install ${missing[*]}" >&2
    [[ ${CI:-} != true ]]
}

# Ends a check that lacks a tool: a skip for users, a failure in CI.
skip() {
    [[ ${CI:-} == true ]] && die "$*"
    echo "skipped: $*"
    exit 77
}
