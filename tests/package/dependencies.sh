#!/usr/bin/env bash
# CMake refuses a dependency that is missing or too old, and says which. Usage: dependencies.sh COMPILER GENERATOR
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
source "$root/tests/support/shell.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# CMake wraps its messages.
configure() {
    cmake -S "$root" -B "$work/build" -DCMAKE_C_COMPILER="$compiler" -DRETICK_EXAMPLES=OFF -DRETICK_zstd_DIR="$work" 2>&1 |
        tr -s ' \n' ' '
}
pretend_zstd_is() { printf '#define ZSTD_VERSION_%s  %s\n' MAJOR "$1" MINOR "$2" RELEASE "$3" >"$work/zstd.h"; }

compiler=$1
export CMAKE_GENERATOR=$2
gives 1 "needs zstd 1.4.0 or later*not found*-DRETICK_RECORDING=OFF" configure
pretend_zstd_is 1 3 8
gives 1 "needs zstd 1.4.0 or later*has version 1.3.8" configure
pretend_zstd_is 1 10 0
gives 0 "Generating done" configure
