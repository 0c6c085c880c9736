#!/usr/bin/env bash
# Random input finds the platformer's planted bug, and ten minutes of play shrink to a few events.
# Usage: platformer_bug.sh PROGRAM
set -euo pipefail
source "$(dirname "$0")/../support/shell.sh"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# A sanitizer would end the crash as an exit, after a slow report.
export ASAN_OPTIONS=$ASAN_OPTIONS:symbolize=0 UBSAN_OPTIONS=$UBSAN_OPTIONS:symbolize=0

# The seed 110 plays for over ten minutes before it makes the move. The seed 10 makes it at tick 1073, which
# does no harm to the game without the bug.
gives 0 "1 done" "$1" --random-input --seeds 10..10 --ticks 1200
gives 1 "crashed after tick 36777:" "$1" --bug --random-input --seeds 110..110 --ticks 37000
result=$(last_line "$1" --bug --replay findings/*.rtk --shrink small.rtk)
[[ $result =~ ^events=([0-9]+)\ ticks=([0-9]+)$ ]] || fail "the shrinker said $result"
((BASH_REMATCH[1] < 20 && BASH_REMATCH[2] < 3600)) || fail "it shrank only to $result"

if "$1" --bug --replay small.rtk --headless >/dev/null 2>&1; then fail "the small recording does not crash"; fi
