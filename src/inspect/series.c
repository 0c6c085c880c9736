/* A fixed number of buckets covers the branch, each with the range of the values in its ticks. When the
 * branch outgrows them, pairs of buckets merge. A bucket takes its ticks only in order, so one count says
 * which of them it has. */
#include "inspect/series.h"

#include "state/regions.h"

static const rtk_bucket empty = {INFINITY, -INFINITY, 0};

static rtk_bucket joined(rtk_bucket a, rtk_bucket b) {
    return (rtk_bucket){rtk_minf(a.low, b.low), rtk_maxf(a.high, b.high), a.known + b.known};
}

static int64_t bucket_of(const rtk_series *series, int64_t tick) {
    assert(tick >= series->base);
    return (tick - series->base) >> series->bucket_ticks_log2;
}

/* The tick that the bucket takes next. */
static int64_t known_until(const rtk_series *series, int64_t bucket) {
    return series->base + (bucket << series->bucket_ticks_log2) + series->buckets[bucket].known;
}

static bool is_complete(const rtk_series *series, const rtk_bucket *bucket) {
    return bucket->known >> series->bucket_ticks_log2 != 0;
}

static void forget_from(rtk_series *series, int64_t tick) {
    for (int64_t i = bucket_of(series, tick); i < RTK_SERIES_BUCKETS; i++) series->buckets[i] = empty;
    if (series->progress.tick >= tick) series->progress.tick = -1;
}

static void merge_pairs(rtk_series *series) {
    for (size_t i = 0; i < RTK_SERIES_BUCKETS / 2; i++) {
        /* After a gap in the first, the ticks of the second would be out of order. */
        const rtk_bucket *pair = &series->buckets[2 * i];
        series->buckets[i] = is_complete(series, &pair[0]) ? joined(pair[0], pair[1]) : pair[0];
    }
    for (size_t i = RTK_SERIES_BUCKETS / 2; i < RTK_SERIES_BUCKETS; i++) series->buckets[i] = empty;
    series->bucket_ticks_log2++;
}

static void make_room(rtk_series *series, int64_t tick) {
    while (bucket_of(series, tick) >= RTK_SERIES_BUCKETS) merge_pairs(series);
}

/* Takes the value at the timeline's tick, if its bucket is waiting for that one. */
static void sample_present(void *user) {
    rtk_series *series = user;
    rtk_timeline *timeline = series->timeline;
    const rtk_timeline_status status = rtk_timeline_get_status(timeline);
    make_room(series, status.tick);
    const int64_t index = bucket_of(series, status.tick);
    const bool is_wanted = status.branch == series->branch && known_until(series, index) == status.tick;
    if (!is_wanted || !rtk_timeline_may_read(timeline)) return;

    const void *row = rtk_place_row(rtk_timeline_sim(timeline), &series->place);
    const rtk_sample sample = rtk_place_in_row(&series->place, row);
    const float value =
        sample.is_present && !series->place.text_size ? (float)rtk_value_real(sample.value) : NAN;
    rtk_bucket one_tick = {empty.low, empty.high, .known = 1};
    if (isfinite(value)) one_tick.low = one_tick.high = value;
    series->buckets[index] = joined(series->buckets[index], one_tick);
}

/* Whether a bucket or the progress depends on the events of `tick`. */
static bool has_used(const rtk_series *series, int64_t tick) {
    const int64_t bucket = RTK_MIN(bucket_of(series, tick), (int64_t)RTK_SERIES_BUCKETS - 1);
    return known_until(series, bucket) > tick || series->progress.tick >= tick;
}

static void history_changed(void *user, const rtk_operation *operation, int64_t reached) {
    (void)reached;
    rtk_series *series = user;
    series->branch = rtk_timeline_active_branch(series->timeline);

    const bool changes_a_used_tick = operation->type == RTK_OP_EVENT && has_used(series, operation->tick);
    if (operation->type == RTK_OP_FORK || changes_a_used_tick)
        forget_from(series, operation->tick);
    else if (operation->type == RTK_OP_SWITCH || operation->type == RTK_OP_UNFORK)
        forget_from(series, series->base);
}

void rtk_series_start(rtk_series *series, rtk_timeline *timeline, rtk_place place) {
    series->timeline = timeline;
    series->observer = (rtk_observer){.changed = history_changed, .leaving = sample_present, .user = series};
    series->place = place;
    series->branch = rtk_timeline_active_branch(timeline);
    series->bucket_ticks_log2 = 0;
    series->base = rtk_timeline_base(timeline);
    series->progress =
        (rtk_waypoint){.state.allocator = rtk_timeline_get_desc(timeline)->allocator, .tick = -1};
    forget_from(series, series->base);
    rtk_timeline_observe(timeline, &series->observer);
}

void rtk_series_stop(rtk_series *series) {
    if (!series->timeline) return;
    rtk_timeline_unobserve(series->timeline, &series->observer);
    rtk_snapshot_free(&series->progress.state);
    series->timeline = NULL;
}

static int64_t first_unknown(const rtk_series *series, int64_t first, int64_t last) {
    int64_t bucket = bucket_of(series, first);
    while (bucket < bucket_of(series, last) && is_complete(series, &series->buckets[bucket])) bucket++;
    return known_until(series, bucket);
}

/* Runs the ticks from `from` to `last`, or until the time is up. The observer samples them as they pass. */
static bool simulate(rtk_series *series, int64_t from, int64_t last, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = series->timeline;
    const int64_t deadline = rtk_timeline_deadline(timeline, ns);
    const bool can_go_on = series->progress.tick >= 0 && series->progress.tick <= from;
    if (can_go_on && !rtk_waypoint_restore(&series->progress, timeline, error)) return false;
    if (!rtk_timeline_visit(timeline, from, ns, error)) return false;

    /* A tick that cannot be read would stay unknown, and be tried again in every call. */
    if (!rtk_sim_before_capture(rtk_timeline_sim(timeline), error)) return false;

    const rtk_clock *clock = &rtk_timeline_get_desc(timeline)->clock;
    bool has_time = rtk_timeline_tick(timeline) == from;
    while (has_time && rtk_timeline_tick(timeline) < last) {
        if (!rtk_timeline_run_to(timeline, rtk_timeline_tick(timeline) + 1, error)) return false;
        has_time = rtk_clock_now(clock) < deadline;
    }
    sample_present(series);

    const bool is_kept = rtk_waypoint_capture(&series->progress, timeline, error);
    if (!is_kept) series->progress.tick = -1;
    return is_kept;
}

bool rtk_series_fill(rtk_series *series, int64_t first, int64_t last, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = series->timeline;
    if (!rtk_timeline_enter(timeline, error)) return false;
    first = RTK_MAX(first, series->base);
    last = RTK_MIN(last, rtk_timeline_tried_end(timeline));
    if (first > last) return true;

    make_room(series, last);
    sample_present(series);
    const int64_t from = first_unknown(series, first, last);
    if (from > last || ns <= 0) return true;

    rtk_detour detour;
    return rtk_detour_begin(&detour, timeline, error) &&
           rtk_detour_end(&detour, simulate(series, from, last, ns, error), error);
}

rtk_bucket rtk_series_range(const rtk_series *series, int64_t first, int64_t last) {
    first = RTK_MAX(first, series->base);
    if (last < series->base) return empty;

    rtk_bucket range = empty;
    for (int64_t i = bucket_of(series, first); i <= bucket_of(series, last) && i < RTK_SERIES_BUCKETS; i++)
        range = joined(range, series->buckets[i]);
    return range;
}
