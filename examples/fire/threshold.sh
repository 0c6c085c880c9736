#!/usr/bin/env bash
# Usage: threshold.sh TABLE.csv [PLOT.png]. Estimates the percolation threshold from a sweep of `fire` over
# --density, in rising order, that measures Front.crossed. The plot needs gnuplot.
#
# A denser forest has all the trees of a sparser one with the same seed. So each seed has a threshold of its
# own, between the last density that its fire does not cross and the first that it does. The estimate is the
# mean of those. Seeds are independent, while the runs of one seed are not, so the error is taken over seeds.
set -euo pipefail
table=${1:?usage: threshold.sh TABLE.csv [PLOT.png]} plot=${2:-}
export LC_ALL=C
points=$(mktemp)
trap 'rm -f "$points"' EXIT

awk -F, -v points="$points" '
function fail(message) {
    print "threshold.sh: " message >"/dev/stderr"
    has_failed = 1
    exit 1
}
function cell(name) {
    if (!(name in column)) fail("the table has no column " name)
    return $column[name]
}
{ sub(/\r$/, "") }
NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
{
    seed = cell("seed"); density = cell("density") + 0; crossed = cell("Front.crossed") + 0
    if (cell("end") != "found") fail("the fire of run " cell("run") " did not burn out")
    if (seed in last && density <= last[seed]) fail("seed " seed " needs one row for each density, in rising order")
    if (crossed && !(seed in last)) fail("seed " seed " crosses at the lowest density; begin lower")
    if (crossed && !(seed in threshold)) threshold[seed] = (last[seed] + density) / 2
    last[seed] = density
    if (!runs[density]++) densities[++density_count] = density
    crossings[density] += crossed
}
END {
    if (has_failed) exit 1
    for (seed in last) {
        if (!(seed in threshold)) fail("seed " seed " never crosses; go higher")
        seeds++; sum += threshold[seed]
    }
    if (seeds < 2) fail("the table needs at least two seeds")
    mean = sum / seeds
    for (seed in last) squares += (threshold[seed] - mean) ^ 2
    printf "threshold=%.4f error=%.4f seeds=%d\n", mean, sqrt(squares / (seeds - 1) / seeds), seeds

    for (i = 1; i <= density_count; i++) {
        density = densities[i]; share = crossings[density] / runs[density]
        print density, share, sqrt(share * (1 - share) / runs[density]) >points
    }
}' "$table"

[[ -z $plot ]] || gnuplot >"$plot" <<PLOT
set terminal pngcairo size 800,450 font "sans,12"
set xlabel "Density of trees"
set ylabel "Share of fires that cross"
set yrange [-0.02:1.02]
set border 3
set tics nomirror out
set grid ytics linetype 1 linecolor "#e4e4e4"
set arrow from 0.5927, graph 0 to 0.5927, graph 1 nohead dashtype 2 linecolor "#555555"
set label "known threshold, 0.593" at 0.5927, 0.9 right offset -1, 0 textcolor "#555555"
plot "$points" with yerrorlines notitle linewidth 2 pointtype 7 linecolor "#c8480c"
PLOT
