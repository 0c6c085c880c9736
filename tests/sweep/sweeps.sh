#!/usr/bin/env bash
# Usage: sweeps.sh TRIAL_GAME EXAMPLES [INSTRUMENTATION]. Sweeps from the command line, with runs alone as the model.
set -euo pipefail
source "$(dirname "$0")/../support/shell.sh"
game=$1 examples=$2 instrumentation=${3:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export TMPDIR=$work
ulimit -c 0

equal() { [[ $1 == "$2" ]] || fail "got '$1', and not '$2'"; }

# sweep STATUS COMMAND...: its rows go to the file `rows`, and what it says to `said`.
sweep() {
    local status=0
    "${@:2}" >rows 2>said || status=$?
    ((status == $1)) || fail "${*:2} gave $status: $(head -c 2000 said)"
}

column() { awk -F, -v name="$1" 'NR == 1 { while ($++i != name && i <= NF); next } { print $i }' rows | paste -sd' '; }
line_of() { awk -F, -v row="$1" 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
                                 NR == row + 1 { print "tick=" $at["tick"] " hash=" $at["hash"] }' rows; }

# rows_are_runs_alone PLACE COMMAND...: PLACE is the one that is varied.
rows_are_runs_alone() {
    local row=0 seed value tick
    while IFS=, read -r _ seed value tick _; do
        row=$((row + 1))
        same "$(line_of $row)" "$(last_line "${@:2}" --headless --seed "$seed" --ticks "$tick" --set "$1=$value")"
    done < <(tail -n +2 rows)
    ((row > 1)) || fail "there are no rows"
}

the_plan_has_every_combination() {
    sweep 0 "$game" --ticks 0 --vary weight=0.55..0.65:0.01 --measure Trial.rate
    equal "$(column weight)" "0.55 0.56 0.57 0.58 0.59 0.6 0.61 0.62 0.63 0.64 0.65"
    equal "$(column Trial.rate)" "$(column weight)"
    sweep 0 "$game" --ticks 0 --vary 'Trial.rate = 1e-1 .. -.25 : -0.1'
    equal "$(column Trial.rate)" "0.1 0 -0.1 -0.2"

    sweep 0 "$game" --ticks 2 --seeds 3..4 --vary 'size= -2 , 5' --vary Trial.x=-1..0 --vary 'Trial.mishap=FAIL' --vary 'Trial.name=a b'
    equal "$(column size) / $(column Trial.x)" "-2 -2 -2 -2 5 5 5 5 / -1 -1 0 0 -1 -1 0 0"
    equal "$(column seed) / $(column run)" "3 4 3 4 3 4 3 4 / 0 1 2 3 4 5 6 7"
    same "$(line_of 6)" "$(last_line "$game" --headless --ticks 2 --seed 4 --size 5 --set Trial.x=-1 --set Trial.mishap=FAIL --set 'Trial.name=a b')"
}

bad_plans_are_refused() {
    local cause flags
    while IFS='|' read -r cause flags; do
        # shellcheck disable=SC2086
        refused "$cause" "$game" --ticks 5 --out refused.csv $flags
    done <<'END'
sise*no flag*no place|--vary sise=1,2
rat|--measure Trial.rat
--find|--find y>1
cannot set y=1|--set y=1
from -100 to 100, not "101"|--vary size=99..101
whole number*"1.5"|--vary size=1..3:0.5
on or off|--vary chatter=on,maybe
cannot hold 256|--vary Trial.at=1..256
BOOM|--vary Trial.mishap=CRASH,BOOM
range is empty|--vary Trial.x=5..1
step cannot be 0|--vary Trial.x=1..5:0
needs a step|--vary Trial.rate=0.1..0.5
18 digits|--vary Trial.rate=0..1e30:1
value is missing|--vary Trial.x=1,,2
varied twice|--vary Trial.x=1 --vary Trial.x=2
by --set as well|--vary Trial.x=1 --set Trial.x=2
--size is given as well|--vary size=1 --size 2
empty range|--seeds 5..1
such as 1..100|--seeds 100
only one of --seed and|--seeds 1..2 --seed 1
--shard takes|--shard 3/3
--record cannot go|--record file
runs, and the limit|--seeds 0..18446744073709551615
runs, and the limit|--vary Trial.x=1..4294967296 --vary Trial.sum=1..4294967296
sweep has*rows, and the limit|--seeds 1..9999 --ticks 999999 --every 1
a run has 10000001 rows|--ticks 10000001 --every 1
set-up crashed*SIGABRT|--seeds 1..2 --size 13
sise|--vary size=13,1 --vary sise=1
runs of this sweep are 0 to 1|--seeds 1..2 --row 2
ends at tick 5|--row 0@6 --headless
END
    refused "needs --ticks" "$game" --seeds 1..2
    equal "$(compgen -G 'refused*' || true)" ""
}

each_row_is_a_run_alone() {
    sweep 0 "$game" --seeds 1..2 --vary Trial.x=3 --ticks 7 --every 5 --autoplay --chatter
    equal "$(column tick)" "0 5 7 0 5 7"
    rows_are_runs_alone Trial.x "$game" --autoplay

    "$game" --headless --ticks 3 --save saved.rtk >/dev/null
    sweep 0 "$game" --vary Trial.x=1,2 --ticks 9 --load saved.rtk
    refused "--out cannot replace" "$game" --seeds 1..2 --ticks 9 --load saved.rtk --out ./saved.rtk --force
    refused "--record cannot replace" "$game" --seeds 1..1 --ticks 9 --load saved.rtk --row 0 --headless --record saved.rtk --force
    rows_are_runs_alone Trial.x "$game" --load saved.rtk

    sweep 0 "$examples/pong" --seeds 1..2 --vary Ball.waiting=2 --ticks 50 --autoplay
    rows_are_runs_alone Ball.waiting "$examples/pong" --autoplay

    local plain=(env TRIAL_OWN_LOOP=1 TRIAL_NO_SEED=1 "$game")
    sweep 0 "${plain[@]}" --vary Trial.x=1..70 --ticks 9 --threads 1
    same "$(line_of 70)" "$(last_line "${plain[@]}" --headless --ticks 9 --set Trial.x=70)"
    verifies "$(line_of 70)" "${plain[@]}" --vary Trial.x=1..70 --ticks 9 --row 69 --headless
}

rows_that_would_be_wrong_are_refused() {
    local flags=(--vary "size=1,2" --vary "chatter=off,on" --vary Trial.x=3 --seeds 4..5 --ticks 3)
    sweep 0 env TRIAL_OWN_LOOP=1 "$game" "${flags[@]}" --out -
    equal "$(column run)" "0 1 2 3 4 5 6 7"
    refused "run 7 differs from the program run alone" env TRIAL_OWN_LOOP=1 TRIAL_WORKS_OUT=1 "$game" "${flags[@]}"

    refused "keeps its own seed" "$game" --seeds 1..2 --ticks 9 --load saved.rtk

    flags=(--vary "level=a,b,c" --ticks 1 --out levels.csv)
    sweep 0 "$game" "${flags[@]}"
    sweep 0 "$game" "${flags[@]}"
    touch b
    refused "another first state" "$game" "${flags[@]}"
}

varied_values_are_spelled_as_measures_are() {
    sweep 0 "$game" --ticks 1 --vary chatter=off,FALSE --vary size=05 --vary Trial.x=-0x10 --vary Trial.rate=00.50,inf \
        --vary Trial.name=true --vary level=007
    equal "$(cut -d, -f3-8 rows | tail -n +2 | sort -u | xargs -d '\n')" "FALSE,5,-16,00.50,'true,'007 FALSE,5,-16,Inf,'true,'007"
}

a_worker_is_reused() {
    for _ in 1 2 3 4 5; do # a busy machine can make the rehearsal look long
        sweep 0 "$game" --seeds 1..64 --ticks 1 --threads 1 --tell-process
        (($(grep ^process said | sort -u | wc -l) != 1)) || return 0
    done
    fail "one worker should have played every run"
}

state_outside_the_game_does_not_reach_the_next_run() {
    local place
    for place in statics stack heap mapped rand drand48; do
        sweep 0 "$game" --seeds 1..64 --ticks 1 --threads 1 --hoard $place
        same "$(line_of 10)" "$(last_line "$game" --headless --seed 10 --ticks 1 --hoard $place)"
    done
}

workers_and_shards_give_the_same_rows() {
    local flags=(--seeds 1..35 --vary "size=1,2" --ticks 9 --every 4 --autoplay --measure Trial.sum --measure Trial.x) shard
    sweep 0 "$game" "${flags[@]}" --threads 1
    mv rows whole
    sweep 0 "$game" "${flags[@]}" --threads 3 --out three.csv
    cmp whole three.csv

    for shard in 0 1 2; do "$game" "${flags[@]}" --shard $shard/3 2>/dev/null | tail -n +2; done >shards
    sort -s -t, -n -k1,1 shards | cmp - <(tail -n +2 whole)
}

# A full disk stops the sweep, and so leaves its ledger.
flags_that_change_rows_make_another_sweep() {
    local flags=(--seeds 1..60 --ticks 1 --out stopped.csv)
    (trap '' XFSZ && ulimit -f 1 && sweep 2 "$game" "${flags[@]}")
    refused "another sweep" "$game" "${flags[@]}" --hang-after-ms 5000
    refused "another sweep" "$game" "${flags[@]}" --findings kept
    refused "another sweep" "$game" "${flags[@]}" --history-mib 8
    sweep 0 "$game" "${flags[@]}" --hang-after-ms 10000 --threads 1
}

a_run_that_ends_early_says_so_and_can_be_opened() {
    local flags=(--vary "Trial.mishap=NOTHING,FAIL,DIVERGE,EXIT,CRASH" --ticks 12 --check)
    sweep 1 "$game" "${flags[@]}"
    equal "$(column end | cut -d' ' -f1,2,4,5) / $(column tick | cut -d' ' -f1,2,4,5)" "done failed crashed crashed / 12 6 6 6"
    gives 0 "told to fail*diverged*exit(3)*SIGABRT" cat rows
    gives 0 "5 runs: 1 done, 1 failed, 1 diverged, 2 crashed" cat said
    same "$(last_line "$game" "${flags[@]}" --row 4 --headless 2>/dev/null)" \
        "$(last_line "$game" --headless --ticks 6 --set Trial.mishap=CRASH)"

    sweep 1 "$game" --vary size=13,1 --vary Trial.mishap=HANG --ticks 9 --hang-after-ms 500
    equal "$(column end) /$(column tick)" "crashed hung / 6"
    gives 0 "--hang-after-ms 500 --row 1" cat said

    sweep 0 "$game" --vary Trial.x=0,-50 --ticks 9 --find 'Trial.x >= 5' --set "Trial.name=it's \$x" --autoplay
    equal "$(column end) / $(column found)" "found done / 5 "
    verifies "$(line_of 1)" "$game" --headless --ticks 5 --set "Trial.name=it's \$x" --autoplay
    verifies "$(line_of 1)" bash -c "$(tail -n 1 said) --headless"
    verifies "$(last_line "$game" --headless --ticks 5 --autoplay)" "$game" --seeds 1..1 --ticks 9 --autoplay --row 0@5 --headless
    equal "$(compgen -G '*-check-*' || compgen -G 'retick-*' || true)" ""
}

the_plan_has_every_combination
bad_plans_are_refused
varied_values_are_spelled_as_measures_are
each_row_is_a_run_alone
rows_that_would_be_wrong_are_refused
if [[ -z $instrumentation ]]; then # whose own statics make every run take a new process
    a_worker_is_reused
    state_outside_the_game_does_not_reach_the_next_run
fi
workers_and_shards_give_the_same_rows
[[ -n $instrumentation ]] || flags_that_change_rows_make_another_sweep # the full disk would spoil its files
a_run_that_ends_early_says_so_and_can_be_opened
