#!/usr/bin/env bash
# `./dev test`: runs everything, whatever fails on the way, and adds up the results.
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"
cd "$root"

passed=0 skipped=0 failed=0 failures=()

# tally NAME STATUS PASSED FAILED SKIPPED. A step that fails without a failed test counts as one failure.
tally() {
    passed=$((passed + $3)) failed=$((failed + $4)) skipped=$((skipped + $5))
    if [[ $2 -ne 0 ]]; then
        failures+=("$1")
        [[ $4 -gt 0 ]] || failed=$((failed + 1))
    fi
    echo "-- $1 took $((SECONDS - started)) s"
}

begin() {
    echo "== $1"
    started=$SECONDS
}

rust_tests() {
    local status=0 counts
    begin "Rust"
    cargo test --workspace --no-fail-fast --quiet 2>&1 | tee build/cargo-test.log || status=$?
    read -ra counts < <(awk '/^test result:/ { p += $4; f += $6; s += $8 } END { print p + 0, f + 0, s + 0 }' \
        build/cargo-test.log)
    tally "Rust" "$status" "${counts[@]}"
}

java_tests() {
    local status=0 counts
    begin "JUnit"
    rm -rf build/test-results build/dist build/repository
    run_gradle --continue dist publish allTests || status=$?
    read -ra counts < <(cat /dev/null build/test-results/*/*.xml | awk -F '"' \
        '/^<testsuite / { p += $4 - $6 - $8 - $10; f += $8 + $10; s += $6 } END { print p + 0, f + 0, s + 0 }')
    tally "JUnit" "$status" "${counts[@]}"
}

script_test() {
    local status=0
    begin "$1"
    GANGWAY_BUILT=$root "$1" </dev/null || status=$?
    case $status in
        0) tally "$1" 0 1 0 0 ;;
        77) tally "$1" 0 0 0 1 ;;
        *) tally "$1" "$status" 0 1 0 ;;
    esac
}

require_compilers
install_packages ocl-icd-libopencl1 pocl-opencl-icd oclgrind qemu-user binutils maven
mkdir -p build
rust_tests
java_tests
for script in examples/*/run tests/checks/*; do
    if [[ -f $script && -x $script ]]; then
        script_test "$script"
    fi
done

[[ $failed -eq 0 ]] || printf 'FAILED: %s\n' "${failures[@]}"
echo "$passed passed, $failed failed, $skipped skipped"
[[ $failed -eq 0 ]]
