#!/usr/bin/env bash
# Runs the cases of tml_contract.c. Usage: tml_contract.sh PROGRAM [--all]
# Those that measure the wall clock need --all and a quiet machine; test_tml.c covers the same
# ground on a supplied clock.
set -euo pipefail
export SDL_VIDEODRIVER=dummy

if [[ ${2:-} == --all ]]; then
    "$1" --list | xargs -n 1 "$1"
else
    "$1" --list | grep -vE '^(fps_.*|idle_calls|paused_cpu|no_burst)$' | xargs -n 1 -P 3 "$1"
fi
