#include "inspect/series.h"

#include "state/regions.h"

static const rtk_bucket empty = {INFINITY, -INFINITY, 0};

static rtk_bucket joined(rtk_bucket a, rtk_bucket b) {
    return (rtk_bucket){rtk_minf(a.low, b.low), rtk_maxf(a.high, b.high), a.known + b.known};
}

static void forget_from(rtk_series *series, int64_t tick) {
    for (int64_t i = tick >> series->shift; i < RTK_SERIES_BUCKETS; i++) series->buckets[i] = empty;
    if (series->progress_at.tick >= tick) series->progress_at.tick = -1;
}

static void make_room(rtk_series *series, int64_t tick) {
    for (; tick >> series->shift >= RTK_SERIES_BUCKETS; series->shift++)
        for (size_t i = 0; i < RTK_SERIES_BUCKETS; i++) {
            const rtk_bucket *pair = series->buckets + 2 * i % RTK_SERIES_BUCKETS;
            series->buckets[i] = 2 * i >= RTK_SERIES_BUCKETS    ? empty
                                 : pair->known >> series->shift ? joined(pair[0], pair[1])
                                                                : pair[0];
        }
}

static void learn(void *user) {
    rtk_series *series = user;
    rtk_timeline *timeline = series->timeline;
    const int64_t tick = timeline->at.tick;
    make_room(series, tick);
    rtk_bucket *bucket = &series->buckets[tick >> series->shift];
    if (timeline->log.active != series->branch ||
        bucket->known != (tick & ((INT64_C(1) << series->shift) - 1)) || !rtk_timeline_may_read(timeline))
        return;
    const rtk_sample sample =
        rtk_place_in_row(&series->place, rtk_place_row(&timeline->desc.sim, &series->place));
    const float value = sample.is_present ? (float)rtk_value_real(sample.value) : NAN;
    *bucket = joined(*bucket, isfinite(value) ? (rtk_bucket){value, value, 1}
                                              : (rtk_bucket){empty.low, empty.high, 1});
}

static void changed(void *user, const rtk_operation *operation, int64_t reached) {
    (void)reached;
    rtk_series *series = user;
    const int64_t bucket = RTK_MIN(operation->tick >> series->shift, (int64_t)RTK_SERIES_BUCKETS - 1);
    const bool is_known = (bucket << series->shift) + series->buckets[bucket].known > operation->tick;
    series->branch = series->timeline->log.active;
    if (operation->type == RTK_OP_FORK ||
        (operation->type == RTK_OP_EVENT && (is_known || series->progress_at.tick >= operation->tick)))
        forget_from(series, operation->tick);
    else if (operation->type == RTK_OP_SWITCH || operation->type == RTK_OP_UNFORK)
        forget_from(series, 0);
}

void rtk_series_start(rtk_series *series, rtk_timeline *timeline, rtk_place place) {
    series->timeline = timeline;
    series->observer = (rtk_observer){.changed = changed, .leaving = learn, .user = series};
    series->place = place;
    series->branch = timeline->log.active;
    series->shift = 0;
    series->progress = (rtk_snapshot){.allocator = timeline->desc.allocator};
    series->progress_at.tick = 0;
    forget_from(series, 0);
    rtk_log_observe(&timeline->log, &series->observer);
}

void rtk_series_stop(rtk_series *series) {
    if (!series->timeline) return;
    rtk_log_forget_observer(&series->timeline->log, &series->observer);
    rtk_snapshot_free(&series->progress);
    series->timeline = NULL;
}

static int64_t first_unknown(const rtk_series *series, int64_t first, int64_t last) {
    int64_t bucket = first >> series->shift;
    while (bucket < last >> series->shift && series->buckets[bucket].known >> series->shift) bucket++;
    return (bucket << series->shift) + series->buckets[bucket].known;
}

static bool simulate(rtk_series *series, int64_t from, int64_t last, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = series->timeline;
    const int64_t deadline = rtk_timeline_deadline(timeline, ns);
    if (series->progress_at.tick >= 0 && series->progress_at.tick <= from) {
        timeline->sound = rtk_snapshot_restore(&series->progress, &timeline->desc.sim, error);
        timeline->at = series->progress_at;
        timeline->restores++;
        if (!timeline->sound) return false;
    }
    if (!rtk_timeline_travel(timeline, from, ns, error)) return false;
    /* A tick that cannot be read would stay unknown, and be tried again in every call. */
    if (!rtk_sim_before_capture(&timeline->desc.sim, error)) return false;
    for (bool has_time = timeline->at.tick == from; has_time && timeline->at.tick < last;
         has_time = rtk_clock_now(&timeline->desc.clock) < deadline)
        if (!rtk_timeline_run_to(timeline, timeline->at.tick + 1, error)) return false;
    learn(series);
    const bool kept = rtk_snapshot_capture(&series->progress, &timeline->desc.sim, error);
    series->progress_at = kept ? timeline->at : (rtk_position){.tick = -1};
    return kept;
}

bool rtk_series_fill(rtk_series *series, int64_t first, int64_t last, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = series->timeline;
    if (!rtk_timeline_enter(timeline, error)) return false;
    first = RTK_MAX(first, 0);
    last = RTK_MIN(last, rtk_timeline_tried_end(timeline));
    if (first > last) return true;
    make_room(series, last);
    learn(series);
    const int64_t from = first_unknown(series, first, last);
    if (from > last || ns <= 0) return true;

    rtk_detour detour;
    return rtk_detour_begin(&detour, timeline, error) &&
           rtk_detour_end(&detour, simulate(series, from, last, ns, error), error);
}

rtk_bucket rtk_series_range(const rtk_series *series, int64_t first, int64_t last) {
    rtk_bucket range = empty;
    for (int64_t i = first >> series->shift; i <= last >> series->shift && i < RTK_SERIES_BUCKETS; i++)
        range = joined(range, series->buckets[i]);
    return range;
}
