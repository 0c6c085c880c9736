/* Whether ten times the ticks, events or branches cost ten times the time. The ratio is per item. */
#include "bench.h"

enum { REPEATS = 7 };

static void tick(void *state, const rtk_step *step) {
    *(uint64_t *)state = rtk_rng_split(*(uint64_t *)state, (uint64_t)step->tick);
}
static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    tick(state, step), (void)event;
}

static void step(rtk_timeline *timeline, int count) {
    while (count--) bench_check(rtk_timeline_step(timeline, &bench_error));
}

static void seek_about(rtk_timeline *timeline, int count) {
    for (rtk_rng rng = 0; count--;)
        bench_check(rtk_timeline_seek(timeline, rtk_rng_int(&rng, 0, (int32_t)rtk_timeline_end(timeline)),
                                      &bench_error));
}

static void many_ticks(rtk_timeline *timeline, int count) {
    step(timeline, count);
    seek_about(timeline, count / 100);
}

static void many_events(rtk_timeline *timeline, int count) {
    for (int i = 0; i < count; i++) {
        bench_check(rtk_timeline_record(timeline, (rtk_event){.data = &i, .size = sizeof i}, &bench_error));
        step(timeline, i % 4 == 0);
    }
    seek_about(timeline, count / 100);
}

/* Rewinds and resumes, seeks about in the result, and then deletes every old branch. */
static void many_branches(rtk_timeline *timeline, int count) {
    for (int i = 0; i < count; i++) {
        step(timeline, 90);
        for (int back = 0; back < 20; back++)
            bench_check(rtk_timeline_seek(timeline, rtk_timeline_tick(timeline) - 1, &bench_error));
        bench_check(rtk_timeline_record(timeline, (rtk_event){0}, &bench_error));
    }
    seek_about(timeline, count);
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        bench_check(rtk_timeline_remove_branch(timeline, i, &bench_error));
}

static double time_per_item(void (*work)(rtk_timeline *, int), int count) {
    uint64_t state = 1;
    rtk_timeline *timeline;
    const int64_t start = rtk_clock_now(NULL);
    bench_check(rtk_timeline_create(
        &(rtk_timeline_desc){.sim = {.state = &state, .size = sizeof state, .tick = tick, .apply = apply}},
        &timeline, &bench_error));
    work(timeline, count);
    rtk_timeline_destroy(timeline);
    return (double)(rtk_clock_now(NULL) - start) / count;
}

static void compare(const char *name, void (*work)(rtk_timeline *, int), int count) {
    if (!bench_wants("history.tenfold.%s", name)) return;
    double times[2][REPEATS];
    for (int i = 0; i < REPEATS; i++) {
        times[0][i] = time_per_item(work, 10 * count);
        times[1][i] = time_per_item(work, count);
    }
    bench_report(bench_percentile(times[0], REPEATS, 0.5), bench_percentile(times[1], REPEATS, 0.5),
                 "ns/item");
}

void bench_growth(void) {
    compare("ticks", many_ticks, 216000);
    compare("events", many_events, 100000);
    compare("branches", many_branches, 1000);
}
