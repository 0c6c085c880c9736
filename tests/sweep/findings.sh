#!/usr/bin/env bash
# The recordings that a sweep with random input keeps. Usage: findings.sh TRIAL_GAME
set -euo pipefail
source "$(dirname "$0")/../support/shell.sh"
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
game=$1

# sweep STATUS FLAGS...: leaves what it says in the file `said`.
sweep() {
    local status=0
    "$game" --random-input --seeds 1..2 --ticks 20 "${@:2}" >rows 2>said || status=$?
    [[ $status == "$1" ]] || fail "${*:2} gave $status: $(<said)"
}
has() { [[ $(cd "$1" && ls -A | sed 's/-[0-9a-f]*\.rtk$//' | xargs) == "$2" ]] || fail "$1 has $(ls -A "$1"), not $2"; }
# command_for replay|shrink NAME
command_for() { sed -n "s/^  $1: \(.*\/$2-.*\)/\1/p" said; }

sweep 0
[[ ! -e findings ]] || fail "there is a folder with nothing to keep"

# Each mishap happens at two ticks and with two seeds, and is one finding.
mishaps=(--vary "Trial.mishap=NOTHING,CRASH,FAIL,EXIT" --vary "Trial.at=7,12")
sweep 1 "${mishaps[@]}" --threads 3
has findings "crashed-12 crashed-4 failed-8"
gives 3 "" eval "$(command_for replay crashed-12) --headless"
gives 2 "told to fail" eval "$(command_for replay failed-8) --headless --ticks 20"
gives 0 "fails after tick 6 *ticks=7" eval "$(command_for shrink failed-8)"
rm findings/*-small.rtk

# With a file, or with one worker, it finds its own recordings again. So it does when the file is complete.
before=$(ls -i findings)
for _ in 1 2; do
    sweep 1 "${mishaps[@]}" --threads 1 --out runs.csv
    [[ $(ls -i findings) == "$before" && $(grep -c "^  shrink: " said) == 3 ]] || fail "the findings differ: $(<said)"
done

# A recording that is missing is made again, and a file in the way stays.
rm findings/crashed-*
taken=$(echo findings/failed-*)
echo mine >"$taken"
sweep 1 "${mishaps[@]}" --out runs.csv --force
has findings "crashed-12 crashed-4 failed-8 failed-8"
[[ $(<"$taken") == mine ]] || fail "$taken was replaced"

# The commands have the game's flags as that run had them.
sweep 0 --vary size=2,3 --vary chatter=false --weight 4 --find "Trial.x == 5" --findings "my finds"
has "my finds" found-0
gives 0 "found=5" eval "$(command_for replay found-0) --headless"
[[ $(command_for replay found-0) == *" --weight 4 --size 2 --replay "* ]] || fail "the flags are wrong: $(<said)"

sweep 1 --check --set Trial.mishap=DIVERGE --findings checks
has checks diverged-0
gives 1 "Trial.sum was" eval "$(command_for replay diverged-0) --headless"

sweep 1 --set Trial.mishap=HANG --hang-after-ms 300 --threads 2 --findings hangs
has hangs hung-0

sweep 1 --vary size=1,13,2,3 --findings starts
grep -q "as the game starts" said || fail "a crash in set-up is not explained: $(<said)"

sweep 2 --findings rows
grep -q "cannot keep findings in rows" said || fail "a file was taken for a folder: $(<said)"
