#!/usr/bin/env bash
# Compiler flags that change results are refused, by name, and harmless ones are not. Usage: float_flags.sh COMPILER
set -euo pipefail
here=$(dirname "$0")
source "$here/../support/shell.sh"
compiler=$1

compile() { "$compiler" -fsyntax-only -x c -ffp-contract=off -fno-trapping-math -fno-math-errno "$@" -I"$here/../../include" - <<<'#include <retick/base.h>'; }

for flags in -ffast-math -Ofast -ffinite-math-only -funsafe-math-optimizations -freciprocal-math -fno-signed-zeros \
    "-fassociative-math -fno-signed-zeros"; do
    # shellcheck disable=SC2086
    gives 1 "-ffast-math" compile $flags
done
gives 0 "" compile -O3 -Wall -Wextra -Wpedantic -Wundef -Werror
gives 0 "" compile -Ofast -fno-fast-math

if [[ $(uname -m) == x86_64 ]]; then
    gives 1 "x87" compile -m32 -march=i686 -ffreestanding
    gives 0 "" compile -m32 -msse2 -mfpmath=sse -ffreestanding
    gives 0 "" compile -march=sapphirerapids # has half floats, and so an unusual FLT_EVAL_METHOD
fi
