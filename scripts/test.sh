#!/usr/bin/env bash
# `./dev test`: runs everything, whatever fails on the way, and adds up the results.
# With --quick it leaves out the release build, and the tests that take long or need more than an OpenCL driver.
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"
cd "$root"

passed=0 skipped=0 failed=0 failures=() skips=()

# tally NAME STATUS PASSED FAILED SKIPPED. A step that fails without a failed test counts as one failure.
tally() {
    passed=$((passed + $3)) failed=$((failed + $4)) skipped=$((skipped + $5))
    if [[ $2 -ne 0 ]]; then
        failures+=("$1")
        [[ $4 -gt 0 ]] || failed=$((failed + 1))
    fi
    echo "-- $1 took $((SECONDS - started)) s"
}

# Keeps the names on standard input for the summary.
note_skips() {
    local name
    while read -r name; do
        skips+=("$name")
    done
}

begin() {
    echo "== $1"
    started=$SECONDS
}

# rust_tests CARGO_ARGUMENT...
rust_tests() {
    local status=0 log=build/cargo-test.log counts ended_early
    begin "Rust"
    cargo test --workspace --no-fail-fast "$@" 2>&1 | tee "$log" | sed -E '/ \.\.\. ok$|^running |^$/d' || status=$?
    read -ra counts < <(awk '/^test result:/ { p += $4; f += $6; s += $8 } END { print p + 0, f + 0, s + 0 }' "$log")
    # Cargo takes a test that ends early for one that passed. Such a test prints this line, by way of tests/support.
    ended_early=$(grep -c '^SKIPPED ' "$log") || true
    note_skips < <(sed -nE 's/^SKIPPED //p; s/^test (.+) \.\.\. ignored.*/\1/p' "$log")
    tally "Rust" "$status" $((counts[0] - ended_early)) "${counts[1]}" $((counts[2] + ended_early))
}

# java_tests GRADLE_ARGUMENT...
java_tests() {
    local status=0 counts
    begin "JUnit"
    rm -rf build/test-results
    run_gradle --continue "$@" || status=$?
    read -ra counts < <(junit_counts build/test-results/*/*.xml)
    note_skips < <(cat /dev/null build/test-results/*/*.xml | awk -F '"' \
        '/^ *<testcase / { test = $4 " " $2 } /^ *<skipped/ { print test }')
    tally "JUnit" "$status" "${counts[@]}"
}

script_test() {
    local status=0
    begin "$1"
    GANGWAY_BUILT=$root "$1" </dev/null || status=$?
    case $status in
        0) tally "$1" 0 1 0 0 ;;
        77) tally "$1" 0 0 0 1 && skips+=("$1") ;;
        *) tally "$1" "$status" 0 1 0 ;;
    esac
}

everything() {
    install_packages ocl-icd-libopencl1 pocl-opencl-icd oclgrind qemu-user binutils maven
    rust_tests
    rm -rf build/dist build/repository
    java_tests dist publish allTests
    for script in examples/*/run tests/checks/*; do
        if [[ -f $script && -x $script ]]; then
            script_test "$script"
        fi
    done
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
mkdir -p build
$suite

[[ ${#skips[@]} -eq 0 ]] || printf 'SKIPPED: %s\n' "${skips[@]}"
[[ $failed -eq 0 ]] || printf 'FAILED: %s\n' "${failures[@]}"
echo "$passed passed, $failed failed, $skipped skipped"
[[ $failed -eq 0 ]]
