/* What the listener has heard of late, so that a second run of the same ticks tells it only what has
 * changed. Ticks count from the base.
 *
 * A run collects effects as `fresh`. An edit first puts those that it may have undone in doubt. A fresh
 * one that matches a doubtful one takes its place in silence; the other fresh ones are started; and a
 * doubtful one is cancelled once it can no longer turn up. */
#ifndef RETICK_SRC_EFFECTS_H
#define RETICK_SRC_EFFECTS_H

#include <retick/timeline.h>

#include "base/support.h"

/* Orders all that happens: the tick, then how many of its events have begun. */
typedef uint64_t rtk_moment;
static inline rtk_moment rtk_moment_at(int64_t tick, size_t events) {
    return (uint64_t)tick << 32 | (uint32_t)events;
}
static inline int64_t rtk_moment_tick(rtk_moment moment) { return (int64_t)(moment >> 32); }

typedef struct {
    const rtk_type *type;
    uint64_t key, id;
    rtk_moment moment;
    size_t payload; /* an offset */
    bool matched;
} rtk_noted_effect;

typedef struct {
    RTK_ARRAY(rtk_noted_effect) effects;
    rtk_bytes payloads;
    size_t first; /* those before it are dead */
} rtk_effect_list;

typedef struct {
    const rtk_timeline_desc *desc;
    rtk_effect_list fresh, heard, doubtful, spare;
    rtk_effect_list waiting; /* for their tick to be final */
    uint64_t next_id;
    rtk_moment played_after; /* everything since has been played, not sought over */
    bool rehearsing;         /* re-simulating after an edit */
    rtk_moment changed;      /* where that edit begins */
    int64_t horizon;         /* what it changes before this tick is too old to tell */
    bool doubts_are_stale;   /* a seek has come between */
    bool out_of_memory;
} rtk_effects;

void rtk_effects_free(rtk_effects *effects);

void rtk_effects_rehearse(rtk_effects *effects, rtk_moment changed, int64_t now);
void rtk_effects_collect(rtk_effects *effects, const rtk_effect *effect, rtk_moment moment);
/* Ends a run. True if it succeeded and there is memory to deliver; otherwise it is forgotten. */
bool rtk_effects_settle(rtk_effects *effects, bool succeeded);
/* After a run has settled. */
void rtk_effects_deliver(rtk_effects *effects, int64_t now, int64_t final);
/* Delivers only those that were waiting for a tick up to `final`. */
void rtk_effects_release(rtk_effects *effects, int64_t now, int64_t final);

/* After a seek that arrived at `now`. What was played stays so through the tick `kept`. */
void rtk_effects_jump(rtk_effects *effects, int64_t kept, rtk_moment now);

#endif
