/* What the layers above may do to a timeline, beyond its public functions. Ticks are the user's. */
#ifndef RETICK_SRC_OPERATIONS_H
#define RETICK_SRC_OPERATIONS_H

#include "timeline/timeline.h"

static inline void rtk_timeline_observe(rtk_timeline *t, rtk_observer *o) { rtk_log_observe(&t->log, o); }
static inline void rtk_timeline_unobserve(rtk_timeline *t, rtk_observer *o) {
    rtk_log_forget_observer(&t->log, o);
}
static inline bool rtk_timeline_is_on_detour(const rtk_timeline *t) { return t->detours > 0; }
static inline bool rtk_timeline_visit(rtk_timeline *t, int64_t tick, int64_t ns, rtk_error *error) {
    return rtk_timeline_travel(t, tick - t->desc.base_tick, ns, error);
}
static inline int64_t rtk_timeline_nearest_checkpoint(const rtk_timeline *t, int64_t tick) {
    return t->desc.base_tick + rtk_cache_nearest(&t->cache, tick - t->desc.base_tick).tick;
}
static inline bool rtk_timeline_check_reach(const rtk_timeline *t, int64_t tick, const char *verb,
                                            rtk_error *error) {
    return rtk_timeline_check_tick(t, rtk_log_active(&t->log), tick, verb, error);
}
static inline bool rtk_timeline_is_final(const rtk_timeline *t, int64_t tick) {
    return tick - t->desc.base_tick <= rtk_log_active(&t->log)->final;
}
/* The simulation no longer holds the timeline's state, so the next call restores it first. */
static inline void rtk_timeline_invalidate(rtk_timeline *t) { t->sound = false; }
/* Someone else has reported a divergence, so the timeline does not report it again. */
static inline void rtk_timeline_note_divergence(rtk_timeline *t) { t->diverged = true; }
/* Makes the ticks through `tick` final without owing their effects. */
static inline void rtk_timeline_assume_final(rtk_timeline *t, int64_t tick) {
    rtk_log_active(&t->log)->final = tick - t->desc.base_tick;
}
/* Whether the active branch and `branch`, which may be deleted, agree through `tick` and the first `events`.
 */
static inline bool rtk_timeline_shares(const rtk_timeline *t, uint32_t branch, int64_t tick, size_t events) {
    const rtk_segment *a = rtk_log_active(&t->log)->tip, *b = t->log.branches.items[branch].tip;
    while (b && a != b) {
        const rtk_segment **deeper = a->depth > b->depth ? &a : &b;
        if (rtk_position_before((*deeper)->start, (rtk_position){tick - t->desc.base_tick, events}))
            return false;
        *deeper = (*deeper)->parent;
    }
    return b != NULL;
}

#endif
