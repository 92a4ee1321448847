#!/usr/bin/env bash
# `./dev test`: runs everything, whatever fails on the way, and adds up the results.
# With --quick it leaves out the release build, and the tests that take long or need more than an OpenCL driver.
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"
cd "$root"

# Steps run side by side, so each has a log of its own, and they report through files.
results=build/test-logs

# run_step NAME COMMAND...: sets log and status.
run_step() {
    local started=$SECONDS
    log=$results/${1//\//-}.log status=0
    echo "== $1, into $log"
    "${@:2}" </dev/null >"$log" 2>&1 || status=$?
    echo "-- $1 took $((SECONDS - started)) s"
}

# tally NAME PASSED FAILED SKIPPED. A step that fails without a failed test counts as one failure.
tally() {
    echo "$2 $(($3 == 0 && status != 0 ? 1 : $3)) $4" >>"$results/counts"
    if [[ $status -ne 0 ]]; then
        echo "FAILED: $1" >>"$results/failures"
        sed -E '/ \.\.\. ok$|^running |^$/d' "$log"
    fi
}

# Keeps the names on standard input for the summary.
note_skips() {
    sed 's/^/SKIPPED: /' >>"$results/skips"
}

# rust_tests CARGO_ARGUMENT...
rust_tests() {
    local counts ended_early
    run_step Rust cargo test --workspace --no-fail-fast "$@"
    read -ra counts < <(awk '/^test result:/ { p += $4; f += $6; s += $8 } END { print p + 0, f + 0, s + 0 }' "$log")
    # Cargo takes a test that ends early for one that passed. Such a test prints this line, by way of tests/support.
    ended_early=$(grep -c '^SKIPPED ' "$log") || true
    sed -nE 's/^SKIPPED //p; s/^test (.+) \.\.\. ignored.*/\1/p' "$log" | note_skips
    tally Rust $((counts[0] - ended_early)) "${counts[1]}" $((counts[2] + ended_early))
}

# java_tests GRADLE_ARGUMENT...
java_tests() {
    local counts
    rm -rf build/test-results
    run_step JUnit run_gradle --continue "$@"
    read -ra counts < <(junit_counts build/test-results/*/*.xml)
    cat /dev/null build/test-results/*/*.xml |
        awk -F '"' '/^ *<testcase / { test = $4 " " $2 } /^ *<skipped/ { print test }' | note_skips
    tally JUnit "${counts[@]}"
}

script_test() {
    GANGWAY_BUILT=$build_folder run_step "$1" "$1"
    case $status in
        0) tally "$1" 1 0 0 ;;
        77) status=0 && tally "$1" 0 0 1 && sed -n "s|^skipped|$1|p" "$log" | note_skips ;;
        *) tally "$1" 0 1 0 ;;
    esac
}

# These run Gradle in this folder, so they take turns.
gradle_checks=(tests/checks/{intel-runtime,permissive})

gradle_tests() {
    java_tests allTests
    for script in "${gradle_checks[@]}"; do
        script_test "$script"
    done
}

# Few steps keep more than one core busy, so two run at a time.
everything() {
    local rust gradle
    install_packages ocl-icd-libopencl1 pocl-opencl-icd oclgrind qemu-user binutils maven valgrind
    in_background rust_tests
    rust=$!
    rm -rf build/dist build/repository
    run_step Build run_gradle --continue fixtures dist publish
    tally Build 0 0 0
    in_background gradle_tests
    gradle=$!
    wait $rust
    for script in examples/*/run tests/checks/*; do
        if [[ -f $script && -x $script && " ${gradle_checks[*]} " != *" $script "* ]]; then
            script_test "$script"
        fi
    done
    wait $gradle
}

quick() {
    install_packages ocl-icd-libopencl1 pocl-opencl-icd
    rust_tests --tests -- --skip oclgrind --skip misuse --skip a_hundred_sizes --skip disk_cache:: --skip scenarios::
    java_tests -Pdebug testQuick
}

case $* in
    '') suite=everything ;;
    --quick) suite=quick ;;
    *) die "test takes --quick or nothing, not: $*" ;;
esac
require_compilers
rm -rf "$results"
mkdir -p "$results"
touch "$results"/{skips,failures}
$suite

cat "$results"/{skips,failures}
awk '{ p += $1; f += $2; s += $3 } END { print p, "passed,", f, "failed,", s, "skipped"; exit f > 0 }' "$results/counts"
