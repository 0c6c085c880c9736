/* Editing the past. The edited history is built and simulated as a new branch, so that failing is
 * just dropping it. For an edit in place, it then takes over the old branch's number. */
#include "state/regions.h"
#include "timeline/timeline.h"

#include <stdlib.h>

/* A change with its place in the log, or an event to keep. */
typedef struct {
    rtk_position at;
    size_t order;
    rtk_change_type type;
    rtk_event event;
} placed;

typedef RTK_ARRAY(placed) placed_list;

static bool place(const rtk_timeline *timeline, const rtk_change *change, placed *result, rtk_error *error) {
    const rtk_event_log *log = &timeline->log;
    if (change->type > RTK_CHANGE_REMOVE)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a change has no valid type");
    if (!rtk_timeline_check_tick(timeline, rtk_log_active(log), change->tick, "edit", error)) return false;
    const int64_t tick = change->tick - timeline->desc.base_tick;
    if (!rtk_timeline_check_open(timeline, tick, error) ||
        (change->type != RTK_CHANGE_REMOVE &&
         !rtk_sim_check_event(&timeline->desc.sim, &change->event, error)))
        return false;
    const size_t first = rtk_log_count_before(log, tick), count = rtk_log_count_before(log, tick + 1) - first;
    if (change->type != RTK_CHANGE_INSERT && change->index >= count)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "tick %" PRId64 " has %zu events, so none at index %zu",
                        change->tick, count, change->index);
    *result = (placed){
        .at = {tick, first + RTK_MIN(change->index, count)}, .type = change->type, .event = change->event};
    return true;
}

static int compare_places(const void *first, const void *second) {
    const placed *a = first, *b = second;
    if (rtk_position_before(a->at, b->at) || rtk_position_before(b->at, a->at))
        return rtk_position_before(a->at, b->at) ? -1 : 1;
    if ((a->type == RTK_CHANGE_INSERT) != (b->type == RTK_CHANGE_INSERT))
        return a->type == RTK_CHANGE_INSERT ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static bool sort_changes(const rtk_timeline *timeline, const rtk_change *changes, size_t count,
                         placed_list *sorted, rtk_error *error) {
    if (!rtk_array_reserve(&timeline->desc.allocator, sorted, count) || !sorted->items)
        return rtk_fail_memory(error, "an edit");
    for (size_t i = 0; i < count; i++) {
        if (!place(timeline, &changes[i], &sorted->items[i], error)) return false;
        sorted->items[i].order = i;
    }
    sorted->count = count;
    qsort(sorted->items, count, sizeof(placed), compare_places);
    return true;
}

/* The new history from the first change on. Its payloads point into the old one and the changes. */
static bool merge(const rtk_timeline *timeline, const placed_list *changes, placed_list *tail,
                  rtk_error *error) {
    const rtk_event_log *log = &timeline->log;
    size_t next = changes->items->at.events;
    if (!rtk_array_reserve(&timeline->desc.allocator, tail, rtk_log_count(log) - next + changes->count) ||
        !tail->items)
        return rtk_fail_memory(error, "an edit");
    for (size_t i = 0; i <= changes->count; i++) {
        const size_t until = i < changes->count ? changes->items[i].at.events : rtk_log_count(log);
        if (until < next)
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "two changes replace or remove the same event");
        for (; next < until; next++, tail->count++)
            tail->items[tail->count].at.tick = rtk_log_read(log, next, &tail->items[tail->count].event);
        if (i == changes->count) break;
        if (changes->items[i].type != RTK_CHANGE_REMOVE) tail->items[tail->count++] = changes->items[i];
        next += changes->items[i].type != RTK_CHANGE_INSERT;
    }
    return true;
}

static bool resimulate(rtk_timeline *timeline, int64_t tick, rtk_moment changed, rtk_error *error) {
    rtk_effects_rehearse(&timeline->effects, changed, tick);
    timeline->state_is_valid = false;
    const bool arrived = rtk_timeline_travel(timeline, tick, RTK_NO_DEADLINE, error);
    return rtk_timeline_settle_effects(timeline, arrived, error);
}

/* Where `moment` lies once the changes have renumbered its tick's events. */
static rtk_moment renumbered(const rtk_event_log *log, const placed_list *changes, rtk_moment moment) {
    const int64_t tick = rtk_moment_tick(moment);
    const size_t end = rtk_log_count_before(log, tick) + (uint32_t)moment;
    for (const placed *change = changes->items; change < changes->items + changes->count; change++)
        if (change->at.tick == tick && change->at.events < end)
            moment += (rtk_moment)((change->type == RTK_CHANGE_INSERT) - (change->type == RTK_CHANGE_REMOVE));
    return moment;
}

static bool rewrite(rtk_timeline *timeline, const placed_list *changes, const placed_list *tail,
                    rtk_edit_mode mode, rtk_error *error) {
    rtk_event_log *log = &timeline->log;
    const uint32_t original = log->active;
    const int64_t tick = timeline->at.tick, end = rtk_log_active(log)->end;
    const rtk_position from = changes->items->at;
    rtk_timeline_begin_effects(timeline);
    const rtk_moment changed = rtk_timeline_moment(timeline, from),
                     played_after = timeline->effects.played_after,
                     moved = renumbered(log, changes, played_after);
    if (!rtk_log_fork(log, from, end, error)) return false;
    timeline->effects.played_after = moved;
    rtk_cache_drop_rungs_after(&timeline->cache, from.tick);
    bool written = true;
    for (size_t i = 0; written && i < tail->count; i++)
        written = rtk_timeline_append(timeline, tail->items[i].at.tick, &tail->items[i].event, error);
    if (!written || (from.tick <= tick && !resimulate(timeline, tick, changed, error))) {
        timeline->effects.played_after = played_after;
        rtk_log_unfork(log);
        rtk_cache_drop_rungs_after(&timeline->cache, from.tick);
        return written && rtk_timeline_recover(timeline, tick);
    }
    if (mode == RTK_EDIT_IN_PLACE) rtk_log_replace(log);
    if (log->active == original && original == timeline->keyframes.branch)
        timeline->keyframes.limit = RTK_MIN(timeline->keyframes.limit, from.tick);
    timeline->travels++;
    if (from.tick <= tick)
        rtk_timeline_deliver_effects(timeline);
    else
        rtk_effects_part(&timeline->effects, changed);
    return true;
}

bool rtk_timeline_edit(rtk_timeline *timeline, const rtk_change *changes, size_t count, rtk_edit_mode mode,
                       rtk_error *error) {
    if (!rtk_timeline_enter(timeline, error)) return false;
    placed_list sorted = {0}, tail = {0};
    const bool edited =
        !count || (sort_changes(timeline, changes, count, &sorted, error) &&
                   merge(timeline, &sorted, &tail, error) && rewrite(timeline, &sorted, &tail, mode, error));
    rtk_array_free(&timeline->desc.allocator, &sorted);
    rtk_array_free(&timeline->desc.allocator, &tail);
    return edited;
}
