#!/usr/bin/env bash
# Usage: sanitized.sh PROGRAM. Checks that AddressSanitizer reports each mistake inside a heap, and nothing else.
set -euo pipefail
source "$(dirname "$0")/../support/shell.sh"

program=$1
export ASAN_OPTIONS=symbolize=0 LSAN_OPTIONS=use_stacks=0:use_registers=0
# Address randomisation can put memory where the sanitizer's own must go.
output_of() { setarch "$(uname -m)" -R "$program" "$@" 2>&1; }

output=$(output_of nothing never) || fail "a correct program was reported: $output"
output=$(output_of leak never) && fail "a leak was not reported"
[[ $output == *"leak of 12345 byte"* ]] || fail "the wrong leak was reported: $output"

for moment in set-up checkpoint tick seek; do
    for mistake in overrun underrun freed shrunk moved far; do
        output=$(output_of $mistake $moment) && fail "$mistake was not reported at $moment"
        [[ $output =~ ^reading\ 0x([0-9a-f]+).*use-after-poison\ on\ address\ 0x0*([0-9a-f]+) &&
            ${BASH_REMATCH[1]} == "${BASH_REMATCH[2]}" ]] || fail "$mistake at $moment gave: $output"
    done
done
