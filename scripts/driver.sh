#!/usr/bin/env bash
# `./dev driver NAME [GRADLE_ARGUMENTS]`: runs the behaviour tests on a driver that the usual run does not have.
set -euo pipefail
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"

intel_version=2026.2.0

fetch_intel() {
    conda_create "$1" "intel-opencl-rt=$intel_version"
}

# Given a library and not a folder, the loader takes it as the only driver.
case ${1:-} in
    intel | with-intel)
        [[ $OSTYPE == linux-gnu* && $HOSTTYPE == x86_64 ]] || skip "Intel's OpenCL runtime is for Linux on x86-64"
        folder=$(cached "intel-opencl-$intel_version" fetch_intel) || skip "fetching Intel's runtime needs a conda client"
        export OCL_ICD_VENDORS=$folder/lib/intel-ocl-cpu/libintelocl.so
        export LD_LIBRARY_PATH=$folder/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        # `with-intel COMMAND` runs any command on it.
        [[ $1 == intel ]] || exec "${@:2}"
        ;;
    rusticl)
        install_packages mesa-opencl-icd
        export OCL_ICD_VENDORS=libRusticlOpenCL.so.1 RUSTICL_ENABLE=llvmpipe LP_CL=1
        ;;
    *) die "driver takes intel or rusticl" ;;
esac
# A driver that does not start must fail the tests, not skip them.
CI=true run_gradle test --tests 'dev.gangway.behaviour.*' -Pgangway.test.only=opencl "${@:2}"
