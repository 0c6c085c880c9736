/* Which ticks of a crashed recording are safe to visit unasked.
 *
 * The last ticks of the branch that crashed, which is the keyframes' branch, may crash again. So searches,
 * plots and refills keep out of them until the user has been there. An edit copies those ticks to a new
 * branch, which is as suspect. Such a copy is known by its end: it is that of the crashed branch for as long
 * as nobody has played past it. */
#include "timeline/timeline.h"

static int64_t crashed_end(const rtk_timeline *timeline) {
    return timeline->log.branches.items[timeline->keyframes.branch].end;
}

static int64_t tried_end(const rtk_timeline *timeline) {
    const rtk_event_log *log = &timeline->log;
    const int64_t end = rtk_log_active(log)->end;
    if (end < timeline->untried || end != crashed_end(timeline)) return end;

    /* What was tried on a branch holds for its copies. */
    const rtk_cache *cache = &timeline->cache;
    int64_t tried = timeline->untried - 1;
    uint32_t branch = log->active;
    while (branch > timeline->keyframes.branch) {
        if (branch < cache->reached.count) tried = RTK_MAX(tried, cache->reached.items[branch]);
        const uint32_t parent = log->branches.items[branch].parent;
        if (parent >= branch) return end; /* it has no parent */
        branch = parent;
    }
    return branch == timeline->keyframes.branch ? RTK_MIN(tried, end) : end;
}

int64_t rtk_timeline_tried_end(const rtk_timeline *timeline) {
    return timeline->desc.base_tick + tried_end(timeline);
}

bool rtk_timeline_note_tried(rtk_timeline *timeline, rtk_error *error) {
    const uint32_t branch = timeline->log.active;
    const int64_t tick = timeline->at.tick;
    if (branch == timeline->keyframes.branch) timeline->untried = tick + 1;
    if (branch <= timeline->keyframes.branch || tick > crashed_end(timeline)) return true;

    rtk_cache *cache = &timeline->cache;
    while (cache->reached.count <= branch)
        if (!rtk_array_push(&cache->store.allocator, &cache->reached, 0))
            return rtk_fail_memory(error, "a replay");
    cache->reached.items[branch] = RTK_MAX(cache->reached.items[branch], tick);
    return true;
}
