/* Sweeps of many short runs. Each side is a whole program, programs/sweep_game.c, timed from its start to its
 * exit. The rows with ranks need a build with MPI. */
#define _GNU_SOURCE
#include "bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REPEATS = 3 };

/* The ranks talk through shared memory and the loopback interface only. */
#define MPIRUN \
    "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,vader " \
    "--mca oob_tcp_if_include lo -n 2"

typedef struct {
    const char *name;
    long ants, ticks, runs;
} run_size;

/* Each sweep takes about a second on two cores. */
static const run_size SIZES[] = {
    {"200us", 400, 100, 10000}, {"1ms", 400, 500, 2000}, {"10ms", 400, 5000, 200}};
static const run_size SMALL_TICKS = {"small_ticks", 100, 2000, 500};

typedef struct {
    double time, processor_time, memory; /* the last two of the rank with the most processor time */
    uint64_t digest;                     /* of all runs' seeds and hashes */
} outcome;

static char table[64];

static uint64_t digest_table(void) {
    FILE *file = fopen(table, "r");
    bench_check(file || rtk_fail(&bench_error, RTK_ERROR_SYSTEM, "the sweep wrote no table"));
    uint64_t digest = 0;
    for (char line[256]; file && fgets(line, sizeof line, file);) {
        const char *cells[5] = {strtok(line, ",")};
        for (int i = 1; i < 5; i++) cells[i] = strtok(NULL, ",'"); /* a hash may be marked as text */
        if (!cells[4]) continue;
        digest += strtoull(cells[1], NULL, 10) * strtoull(cells[4], NULL, 16);
    }
    if (file) fclose(file);
    return digest;
}

RTK_PRINTF_(1, 2) static outcome run_program(const char *format, ...) {
    char command[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);

    outcome result = {0};
    const int64_t start = rtk_clock_now(NULL);
    FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): the command is this file's own */
    for (char line[256], *rest; output && fgets(line, sizeof line, output);) {
        const double processor_time = strtod(line, &rest);
        if (processor_time <= result.processor_time) continue;
        result.processor_time = processor_time;
        result.memory = strtod(rest, NULL);
    }
    bench_check((output && pclose(output) == 0) ||
                rtk_fail(&bench_error, RTK_ERROR_SYSTEM, "%s failed", command));
    result.time = (double)(rtk_clock_now(NULL) - start);

    result.digest = digest_table();
    char ledger[sizeof table + 8];
    snprintf(ledger, sizeof ledger, "%s.ledger", table);
    remove(table);
    remove(ledger);
    return result;
}

static outcome sweep(const char *launcher, const char *way, run_size size) {
    return run_program(
        "%s '%s' %ld %s --seeds 1..%ld --ticks %ld --measure 'sum(Ant.food)' --out %s 2>/dev/null", launcher,
        SWEEP_GAME, size.ants, way, size.runs, size.ticks, table);
}

static outcome loop(run_size size) {
    return run_program("'%s' %ld loop %ld %ld %s", SWEEP_GAME, size.ants, size.runs, size.ticks, table);
}

static void report_medians(double *retick, double *baseline, double unit, const char *unit_name) {
    bench_report(bench_percentile(retick, REPEATS, 0.5) / unit,
                 bench_percentile(baseline, REPEATS, 0.5) / unit, unit_name);
}

static void against_loop(const char *way, run_size size) {
    double retick[REPEATS], baseline[REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        const outcome swept = sweep("", way, size);
        const outcome looped = loop(size);
        bench_agree(swept.digest, looped.digest);
        retick[i] = swept.time;
        baseline[i] = looped.time;
    }
    report_medians(retick, baseline, 1e6, "ms");
}

static void compare_memory(void) {
    bench_report(sweep("", "library", (run_size){.ants = 100, .ticks = 10, .runs = 100000}).memory,
                 sweep("", "library", (run_size){.ants = 100, .ticks = 10, .runs = 1000}).memory, "KiB");
}

/* Starting and ending MPI takes a fixed time, which is counted, so this sweep is longer. */
static void against_workers(run_size size) {
    size.runs *= 5;
    const outcome ranks = sweep(MPIRUN, "library --threads 1", size),
                  workers = sweep("", "library --threads 2", size);
    bench_agree(ranks.digest, workers.digest);
    bench_report(ranks.time / 1e6, workers.time / 1e6, "ms");
}

/* All that the busier rank spends on a run, outside its worker, against the length of a run. */
static void hand_out(run_size size) {
    const outcome ranks = sweep(MPIRUN, "library --threads 1", size);
    const outcome looped = loop(size);
    const double microseconds_each = 1e3 * (double)size.runs;
    bench_report(ranks.processor_time / microseconds_each, looped.processor_time / microseconds_each, "us");
}

void bench_sweeps(void) {
    snprintf(table, sizeof table, "/tmp/retick-bench-%ld.csv", (long)getpid());
    const run_size *const end = SIZES + sizeof SIZES / sizeof *SIZES;
    for (const run_size *size = SIZES; size < end; size++)
        if (bench_wants("sweep.library.%s", size->name)) against_loop("library", *size);
    for (const run_size *size = SIZES; size < end; size++)
        if (bench_wants("sweep.runner.%s", size->name)) against_loop("runner", *size);
    if (bench_wants("sweep.small_ticks")) against_loop("runner", SMALL_TICKS);
    if (bench_wants("sweep.memory")) compare_memory();

    if (SWEEP_HAS_MPI && bench_wants("sweep.ranks")) against_workers(SIZES[1]);
    for (const run_size *size = SIZES; SWEEP_HAS_MPI && size < end; size++)
        if (bench_wants("sweep.hand_out.%s", size->name)) hand_out(*size);
}
