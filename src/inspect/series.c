/* A fixed number of buckets covers the branch, each with the range of the values in its ticks. When the
 * branch outgrows them, pairs of buckets merge. A bucket takes its ticks only in order, so one count says
 * which of them it has.
 *
 * Filling rehearses its ticks, as trails do. Checkpoints along the way would cost more than cheap ticks, and
 * would push out those around the user. */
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

static bool is_wanted(const rtk_series *series, int64_t tick) {
    return known_until(series, bucket_of(series, tick)) == tick;
}

/* The simulation must hold the state of `tick`, ready to be read. */
static void take_value(rtk_series *series, int64_t tick) {
    assert(is_wanted(series, tick));
    const int64_t index = bucket_of(series, tick);
    const void *row = rtk_place_row(rtk_timeline_sim(series->timeline), &series->place);
    const rtk_sample sample = rtk_place_in_row(&series->place, row);
    const float value =
        sample.is_present && !series->place.text_size ? (float)rtk_value_real(sample.value) : NAN;
    rtk_bucket one_tick = {empty.low, empty.high, .known = 1};
    if (isfinite(value)) one_tick.low = one_tick.high = value;
    series->buckets[index] = joined(series->buckets[index], one_tick);
}

/* Takes the value at the timeline's tick, if its bucket is waiting for that one. */
static void sample_present(void *user) {
    rtk_series *series = user;
    const rtk_timeline_status status = rtk_timeline_get_status(series->timeline);
    make_room(series, status.tick);
    if (status.branch == series->branch && is_wanted(series, status.tick) &&
        rtk_timeline_may_read(series->timeline))
        take_value(series, status.tick);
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
    series->progress.state = (rtk_snapshot){.allocator = rtk_timeline_get_desc(timeline)->allocator};
    series->progress.tick = -1;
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

/* Puts the simulation at the nearest state before `from`, and gives its tick. That is where the last call
 * stopped, unless the goal has moved and a checkpoint is nearer. */
static bool take_up(rtk_series *series, int64_t from, int64_t *tick, rtk_error *error) {
    const int64_t reached = series->progress.tick;
    const bool can_go_on = reached >= 0 && reached <= from;
    if (!can_go_on || (from > reached + 1 && from != series->progress.goal)) {
        if (!rtk_timeline_visit(series->timeline, from, 0, error)) return false;
        *tick = rtk_timeline_tick(series->timeline);
        if (!can_go_on || *tick >= reached) return true;
    }
    *tick = reached;
    return rtk_snapshot_put_back(&series->progress.state, rtk_timeline_sim(series->timeline), error);
}

static bool sample_rehearsed(rtk_series *series, int64_t tick, rtk_error *error) {
    if (!is_wanted(series, tick)) return true;
    if (!rtk_sim_before_capture(rtk_timeline_sim(series->timeline), error)) return false;
    take_value(series, tick);
    return true;
}

/* Samples the ticks from `from` to `last`, or until the time is up. It runs at least one, if any is left. */
static bool simulate(rtk_series *series, rtk_detour *detour, int64_t from, int64_t last, int64_t ns,
                     rtk_error *error) {
    rtk_timeline *timeline = series->timeline;
    const int64_t deadline = rtk_timeline_deadline(timeline, ns);
    int64_t tick;
    if (!take_up(series, from, &tick, error) || !sample_rehearsed(series, tick, error)) return false;

    while (tick < last) {
        tick++;
        if (!rtk_detour_rehearse_tick(detour, tick, error) || !sample_rehearsed(series, tick, error))
            return false;
        if (rtk_clock_now(&rtk_timeline_get_desc(timeline)->clock) >= deadline) break;
    }

    const bool is_kept = rtk_snapshot_capture(&series->progress.state, rtk_timeline_sim(timeline), error);
    series->progress.tick = is_kept ? tick : -1;
    series->progress.goal = from;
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
           rtk_detour_end(&detour, simulate(series, &detour, from, last, ns, error), error);
}

rtk_bucket rtk_series_range(const rtk_series *series, int64_t first, int64_t last) {
    first = RTK_MAX(first, series->base);
    if (last < series->base) return empty;

    rtk_bucket range = empty;
    for (int64_t i = bucket_of(series, first); i <= bucket_of(series, last) && i < RTK_SERIES_BUCKETS; i++)
        range = joined(range, series->buckets[i]);
    return range;
}
