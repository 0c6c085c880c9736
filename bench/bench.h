/* The benchmarks' harness. Every row is a ratio of two measurements from the same run. */
#ifndef RETICK_BENCH_H
#define RETICK_BENCH_H

#include <retick/retick.h>

RTK_BEGIN_

/* Something that can be ticked and timed. */
typedef struct {
    void *state;
    void (*tick)(void *state);
    uint64_t (*digest)(void *state); /* of the result, whatever the order of entities */
    void (*destroy)(void *state);
    void (*prepare)(void *state); /* optional: runs before each tick, and is not timed */
} bench_scene;

/* Whether the user asked for the row of this name. */
bool bench_wants(const char *format, ...) RTK_PRINTF_(1, 2);
/* Prints the row that was last asked about. */
void bench_report(double retick, double baseline, const char *unit);

/* Ends the program unless `fine`. The message is that of `bench_error`. */
void bench_check(bool fine);
void bench_agree(uint64_t retick, uint64_t baseline);
/* For amounts, which may differ by this share. */
void bench_agree_within(uint64_t retick, uint64_t baseline, double tolerance);
extern rtk_error bench_error;

/* Counts bytes. For one thread. */
typedef struct {
    size_t live, peak;
} bench_heap;
rtk_allocator bench_allocator(bench_heap *heap);

/* A virtual machine may have handed its free pages back to its host, and then the first use of one costs ten
 * ordinary faults. This takes back enough for two histories. Ordinary faults still count, since the memory is
 * freed again. */
void bench_reclaim_pages(void);

/* Sorts `values`. */
double bench_percentile(double *values, size_t count, double share);
void bench_sleep(int64_t ns);

void bench_world(void);
void bench_history(void);
void bench_growth(void);
void bench_width(void);
void bench_scenes(void);
void bench_recording(void);
void bench_net(void);
void bench_join(void);
void bench_inspect(void);
void bench_story(void);
void bench_trails(void);
void bench_heap_alloc(void);
void bench_heaps(void);
void bench_sweeps(void);

RTK_END_
#endif
