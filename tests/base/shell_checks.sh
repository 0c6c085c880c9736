#!/usr/bin/env bash
# The checks of support/shell.sh must be able to fail, above all for a program that prints the right line and
# then exits with the wrong status.
set -euo pipefail
support=$(dirname "$0")/../support/shell.sh

export line="tick=1 hash=0123456789abcdef"
program() { echo "$line"; return "$1"; }
noisy() { echo warning >&2; echo "$line"; }
export -f program noisy

# expect STATUS SCRIPT
expect() {
    local status=0
    bash -c "set -euo pipefail; source \"\$0\"; $2; true" "$support" >/dev/null 2>&1 || status=$?
    ((status == $1)) || { echo "FAIL: $2 gave $status" >&2; exit 1; }
}

expect 0 'same "$line" "$(last_line program 0)"'
expect 1 'same "$line" "$(last_line program 3)"'
expect 1 'same "$(last_line program 3)" "$(last_line program 3)"'
expect 1 'same "$line" "${line/tick=1/tick=2}"'
expect 1 'kept=$(last_line program 3)'
expect 1 'kept=$(false; echo "$line")'

expect 0 'verifies "$line" program 0'
expect 1 'verifies "$line" program 3'
expect 1 'verifies "$line" noisy'

expect 0 'prints <(echo "$line") program 0'
expect 1 'prints <(echo "$line") program 3'
expect 1 'prints /dev/null program 0'

expect 0 'gives 3 "tick=*hash" program 3'
expect 1 'gives 0 "tick=" program 3'
expect 1 'gives 0 "tock=" program 0'
expect 1 'refused "tick=" program 0'
