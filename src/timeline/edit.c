/* Editing the past. The edited history is built and simulated as a new branch, so that failing is
 * just dropping it. For an edit in place, it then takes over the old branch's number. */
#include "state/regions.h"
#include "state/sim.h"
#include "timeline/effect_delivery.h"
#include "timeline/simulate.h"
#include "timeline/travel.h"

#include <stdlib.h>

/* A change with its place in the log, or an event to keep. */
typedef struct {
    rtk_position at;
    size_t order; /* among the changes as they were given */
    rtk_change_type type;
    rtk_event event;
} placed_change;

typedef RTK_ARRAY(placed_change) placed_list;

/* Checks a change, and finds its place in the log. */
static bool place_change(const rtk_timeline *timeline, const rtk_change *change, placed_change *result,
                         rtk_error *error) {
    if (change->type > RTK_CHANGE_REMOVE)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a change has no valid type");
    if (!rtk_timeline_check_reach(timeline, change->tick, "edit", error)) return false;

    const int64_t tick = change->tick - timeline->desc.base_tick;
    const bool has_event = change->type != RTK_CHANGE_REMOVE;
    if (!rtk_timeline_check_open(timeline, tick, error)) return false;
    if (has_event && !rtk_sim_check_event(&timeline->desc.sim, &change->event, error)) return false;

    const size_t first = rtk_log_count_before(&timeline->log, tick);
    const size_t count = rtk_log_count_before(&timeline->log, tick + 1) - first;
    if (change->type != RTK_CHANGE_INSERT && change->index >= count)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "tick %" PRId64 " has %zu events, so none at index %zu",
                        change->tick, count, change->index);

    const rtk_position position = {tick, first + RTK_MIN(change->index, count)};
    *result = (placed_change){.at = position, .type = change->type, .event = change->event};
    return true;
}

/* By place. At one place insertions come first, in the order in which they were given. */
static int compare_places(const void *first, const void *second) {
    const placed_change *left = first;
    const placed_change *right = second;
    if (rtk_position_before(left->at, right->at)) return -1;
    if (rtk_position_before(right->at, left->at)) return 1;

    const bool left_inserts = left->type == RTK_CHANGE_INSERT;
    const bool right_inserts = right->type == RTK_CHANGE_INSERT;
    if (left_inserts != right_inserts) return left_inserts ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static bool sort_changes(const rtk_timeline *timeline, const rtk_change *changes, size_t count,
                         placed_list *sorted, rtk_error *error) {
    if (!rtk_array_reserve(&timeline->desc.allocator, sorted, count) || !sorted->items)
        return rtk_fail_memory(error, "an edit");
    for (size_t i = 0; i < count; i++) {
        if (!place_change(timeline, &changes[i], &sorted->items[i], error)) return false;
        sorted->items[i].order = i;
    }
    sorted->count = count;
    qsort(sorted->items, count, sizeof(placed_change), compare_places);
    return true;
}

/* Adds the log's events from the index `first` up to `end`. Room must have been reserved. */
static void keep_events(const rtk_event_log *log, size_t first, size_t end, placed_list *tail) {
    for (size_t i = first; i < end; i++) {
        placed_change *kept = &tail->items[tail->count++];
        kept->at.tick = rtk_log_read(log, i, &kept->event);
    }
}

/* Makes the tail: the new history from the first change on. Its payloads point into the old one and the
 * changes. */
static bool merge_changes(const rtk_timeline *timeline, const placed_list *changes, placed_list *tail,
                          rtk_error *error) {
    const rtk_event_log *log = &timeline->log;
    size_t next = changes->items[0].at.events;
    const size_t most_events = rtk_log_count(log) - next + changes->count;
    if (!rtk_array_reserve(&timeline->desc.allocator, tail, most_events) || !tail->items)
        return rtk_fail_memory(error, "an edit");

    for (size_t i = 0; i < changes->count; i++) {
        const placed_change *change = &changes->items[i];
        if (change->at.events < next)
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "two changes replace or remove the same event");

        keep_events(log, next, change->at.events, tail);
        if (change->type != RTK_CHANGE_REMOVE) tail->items[tail->count++] = *change;
        next = change->at.events + (change->type != RTK_CHANGE_INSERT);
    }
    keep_events(log, next, rtk_log_count(log), tail);
    return true;
}

/* While the delay of a match holds, each rollback begins a tick after the one before. */
static void begin_rollback(rtk_timeline *timeline, int64_t from) {
    const int spacing_log2 = timeline->cache.policy.finest_spacing_log2;
    timeline->cache.anchor = (from + 1) >> spacing_log2 << spacing_log2;
    timeline->is_rolling_back = true;
}

static bool resimulate(rtk_timeline *timeline, int64_t tick, rtk_moment changed, rtk_error *error) {
    rtk_effects_begin_edit(&timeline->effects, changed, tick);
    timeline->state_is_valid = false;
    const bool arrived = rtk_timeline_show_again(timeline, tick, error);
    return rtk_timeline_settle_effects(timeline, arrived, error);
}

/* Where `moment` lies once the changes have renumbered its tick's events. */
static rtk_moment renumbered(const rtk_event_log *log, const placed_list *changes, rtk_moment moment) {
    const int64_t tick = rtk_moment_tick(moment);
    const size_t end = rtk_log_count_before(log, tick) + (uint32_t)moment;
    for (const placed_change *change = changes->items; change < changes->items + changes->count; change++)
        if (change->at.tick == tick && change->at.events < end)
            moment += (rtk_moment)((change->type == RTK_CHANGE_INSERT) - (change->type == RTK_CHANGE_REMOVE));
    return moment;
}

static bool append_tail(rtk_timeline *timeline, const placed_list *tail, rtk_error *error) {
    for (size_t i = 0; i < tail->count; i++)
        if (!rtk_timeline_append(timeline, tail->items[i].at.tick, &tail->items[i].event, error))
            return false;
    return true;
}

static bool rewrite(rtk_timeline *timeline, const placed_list *changes, const placed_list *tail,
                    rtk_edit_mode mode, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    const uint32_t original = log->active;
    const int64_t tick = timeline->position.tick;
    const rtk_position from = changes->items[0].at;
    const bool changes_the_present = from.tick <= tick;

    /* These moments are read from the log as it was. */
    rtk_timeline_begin_effects(timeline);
    const rtk_moment changed = rtk_timeline_moment(timeline, from);
    const rtk_moment old_played_after = timeline->effects.played_after;
    const rtk_moment new_played_after = renumbered(log, changes, old_played_after);

    if (!rtk_log_fork(log, from, rtk_log_active(log)->end, error)) return false;
    timeline->effects.played_after = new_played_after;
    rtk_cache_drop_rungs_after(&timeline->cache, from.tick);

    const bool appended = append_tail(timeline, tail, error);
    if (appended) rtk_timeline_tell_log_settled(timeline);
    if (mode == RTK_EDIT_IN_PLACE && changes_the_present && tick - from.tick <= RTK_DEEPEST_ROLLBACK)
        begin_rollback(timeline, from.tick);
    const bool succeeded = appended && (!changes_the_present || resimulate(timeline, tick, changed, error));
    timeline->is_rolling_back = false;
    if (!succeeded) {
        timeline->effects.played_after = old_played_after;
        rtk_log_unfork(log);
        rtk_cache_drop_rungs_after(&timeline->cache, from.tick);
        return appended && rtk_timeline_recover(timeline, tick);
    }

    if (mode == RTK_EDIT_IN_PLACE) rtk_log_replace(log);
    if (log->active == original && original == timeline->keyframes.branch)
        timeline->keyframes.limit = RTK_MIN(timeline->keyframes.limit, from.tick);
    timeline->travels++;

    if (changes_the_present)
        rtk_timeline_deliver_effects(timeline);
    else
        rtk_effects_cut_after(&timeline->effects, changed);
    return true;
}

bool rtk_timeline_edit(rtk_timeline *timeline, const rtk_change *changes, size_t count, rtk_edit_mode mode,
                       rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (!count) return true;
    if (!rtk_timeline_check_history(timeline, "edit events", error)) return false;

    placed_list sorted = {0};
    placed_list tail = {0};
    const bool edited = sort_changes(timeline, changes, count, &sorted, error) &&
                        merge_changes(timeline, &sorted, &tail, error) &&
                        rewrite(timeline, &sorted, &tail, mode, error);

    rtk_array_free(&timeline->desc.allocator, &sorted);
    rtk_array_free(&timeline->desc.allocator, &tail);
    return edited;
}

/* The tail begins with an event at the present. Nothing that has run changes, so only that one is applied. */
static bool branch_with_tail(rtk_timeline *timeline, const placed_list *tail, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    const rtk_position here = timeline->position;
    if (!rtk_log_fork(log, here, rtk_log_active(log)->end, error)) return false;
    rtk_cache_drop_rungs_after(&timeline->cache, here.tick);
    rtk_effects_cut_after(&timeline->effects, rtk_timeline_moment(timeline, here));

    rtk_timeline_begin_effects(timeline);
    if (!append_tail(timeline, tail, error)) {
        rtk_log_unfork(log);
        return false;
    }

    rtk_timeline_tell_log_settled(timeline);
    if (!rtk_timeline_settle_effects(timeline, rtk_timeline_apply_events(timeline, true, error), error)) {
        rtk_log_unfork(log);
        return rtk_timeline_recover(timeline, here.tick);
    }
    timeline->travels++;
    rtk_timeline_deliver_effects(timeline);
    return true;
}

bool rtk_timeline_insert(rtk_timeline *timeline, rtk_event event, rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (rtk_timeline_tick(timeline) == rtk_timeline_end(timeline))
        return rtk_timeline_record(timeline, event, error);

    placed_change change = {.at = timeline->position, .type = RTK_CHANGE_INSERT, .event = event};
    placed_list tail = {0};
    const bool is_inserted = rtk_sim_check_event(&timeline->desc.sim, &event, error) &&
                             merge_changes(timeline, &(placed_list){&change, 1, 1}, &tail, error) &&
                             branch_with_tail(timeline, &tail, error);
    rtk_array_free(&timeline->desc.allocator, &tail);
    return is_inserted;
}
