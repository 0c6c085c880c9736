#include "bench.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

rtk_error bench_error;

static const char *prefix = "";
static bool as_json;
static char row[64];
static int rows_printed;

bool bench_wants(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row, sizeof row, format, arguments);
    va_end(arguments);
    return strncmp(row, prefix, strlen(prefix)) == 0;
}

void bench_report(double retick, double baseline, const char *unit) {
    if (!as_json && !rows_printed)
        printf("%-30s %10s %10s %9s  %s\n", "row", "retick", "baseline", "ratio", "unit");
    if (as_json)
        printf(
            "{\"name\": \"%s\", \"retick\": %.6g, \"baseline\": %.6g, \"unit\": \"%s\", \"ratio\": %.4g}\n",
            row, retick, baseline, unit, retick / baseline);
    else
        printf("%-30s %10.4g %10.4g %9.3g  %s\n", row, retick, baseline, retick / baseline, unit);
    fflush(stdout);
    rows_printed++;
}

void bench_check(bool fine) {
    if (fine) return;
    fprintf(stderr, "bench: %s: %s\n", row, bench_error.message);
    exit(1);
}

void bench_agree(uint64_t retick, uint64_t baseline) {
    bench_check(retick == baseline ||
                rtk_fail(&bench_error, RTK_ERROR_DIVERGENCE, "the two sides' results differ"));
}

void bench_agree_within(uint64_t retick, uint64_t baseline, double tolerance) {
    const bool is_close = fabs((double)retick - (double)baseline) < tolerance * (double)baseline;
    if (!is_close) bench_agree(retick, baseline);
}

static void *resize(void *user, void *memory, size_t old_size, size_t new_size) {
    bench_heap *heap = user;
    heap->live += new_size - old_size;
    if (heap->live > heap->peak) heap->peak = heap->live;
    if (new_size) return realloc(memory, new_size);
    free(memory);
    return NULL;
}

rtk_allocator bench_allocator(bench_heap *heap) { return (rtk_allocator){resize, heap}; }

void bench_reclaim_pages(void) {
    const size_t size = 2 * RTK_DEFAULT_BUDGET;
    volatile uint8_t *bytes = malloc(size);
    if (!bytes) return;
    for (size_t at = 0; at < size; at += 4096) bytes[at] = 1;
    free((void *)bytes);
}

static int compare_doubles(const void *a, const void *b) {
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double bench_percentile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[(size_t)(share * (double)count)];
}

void bench_sleep(int64_t ns) { nanosleep(&(struct timespec){ns / RTK_SECOND, ns % RTK_SECOND}, NULL); }

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0) {
            as_json = true;
        } else if (argv[i][0] != '-' && !*prefix) {
            prefix = argv[i];
        } else {
            fprintf(stderr, "Usage: bench [--json] [PREFIX]\n");
            return 2;
        }
    }
    bench_history(); /* first, since it reads the process's resident size */
    bench_growth();
    bench_width();
    bench_scenes();
    bench_world();
    bench_recording();
    bench_net();
    bench_join();
    bench_inspect();
    bench_story();
    bench_trails();
    bench_heap_alloc();
    bench_heaps();
    bench_sweeps();
    if (!rows_printed) fprintf(stderr, "bench: no row starts with \"%s\"\n", prefix);
    return rows_printed ? 0 : 2;
}
