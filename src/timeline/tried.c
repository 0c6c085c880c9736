/* Keeps the last tick that each suspect branch has survived. tried.h says why. */
#include "timeline/tried.h"

static int64_t crashed_end(const rtk_timeline *timeline) {
    return timeline->log.branches.items[timeline->keyframes.branch].end;
}

static int64_t tried_end(const rtk_timeline *timeline) {
    const rtk_event_log *log = &timeline->log;
    const int64_t end = rtk_log_active(log)->end;
    if (end < timeline->first_untried || end != crashed_end(timeline)) return end;

    /* What was tried on a branch holds for its copies. */
    const rtk_cache *cache = &timeline->cache;
    int64_t tried = timeline->first_untried - 1;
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
    const int64_t tick = timeline->position.tick;
    if (branch == timeline->keyframes.branch) timeline->first_untried = tick + 1;
    if (branch <= timeline->keyframes.branch || tick > crashed_end(timeline)) return true;

    rtk_cache *cache = &timeline->cache;
    while (cache->reached.count <= branch)
        if (!rtk_array_push(&cache->store.allocator, &cache->reached, 0))
            return rtk_fail_memory(error, "a replay");
    cache->reached.items[branch] = RTK_MAX(cache->reached.items[branch], tick);
    return true;
}
