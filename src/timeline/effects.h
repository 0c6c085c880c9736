/* What the listener has heard of late, so that a second run of the same ticks tells it only what has
 * changed. Ticks count from the base.
 *
 * A run collects effects as `fresh`. An edit first puts those that it may have undone in doubt. A fresh
 * one that matches a doubtful one takes its place in silence; the other fresh ones are started; and a
 * doubtful one is cancelled once it can no longer turn up.
 *
 * The lists that outlast a run each have a share of the budget. Past it, the oldest ticks of `heard` are
 * forgotten, the doubtful are cancelled at once, and no more join `waiting`: that leaves a gap, which
 * finalizing closes by running those ticks again. */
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
    rtk_effect_list waiting;   /* for their tick to be final */
    rtk_moment waited_through; /* all such effects of the active branch up to here are waiting or delivered */
    bool is_gapless;           /* the run in hand began no later than that */
    bool catching_up;          /* it is only to close a gap */
    uint64_t next_id;
    rtk_moment played_after, played_through; /* what lies between was played, not sought over */
    bool rehearsing;                         /* re-simulating after an edit */
    rtk_moment changed;                      /* where that edit begins */
    int64_t horizon;                         /* what it changes before this tick is too old to tell */
    bool doubts_are_stale;                   /* a seek has come between */
    bool has_forgotten, has_reported;        /* the budget has moved the horizon; an edit has met that */
    bool out_of_memory;
} rtk_effects;

void rtk_effects_free(rtk_effects *effects);
/* All that is allocated. */
size_t rtk_effects_bytes(const rtk_effects *effects);

/* Before a step, an event or an edit, with the state at `now`. Seeks count only here, by where they ended. */
void rtk_effects_begin(rtk_effects *effects, rtk_moment now);
void rtk_effects_rehearse(rtk_effects *effects, rtk_moment changed, int64_t now);
void rtk_effects_collect(rtk_effects *effects, const rtk_effect *effect, rtk_moment moment);
/* Ends a run. True if it succeeded and there is memory to deliver; otherwise it is forgotten. */
bool rtk_effects_settle(rtk_effects *effects, bool succeeded);
/* After a run has settled. */
void rtk_effects_deliver(rtk_effects *effects, rtk_moment end, int64_t final);
/* Whether the budget has room to hold back what the run in hand has collected. */
bool rtk_effects_may_wait(const rtk_effects *effects);
/* After a run with `catching_up` has settled. */
void rtk_effects_catch_up(rtk_effects *effects, rtk_moment end);
/* Delivers only those that were waiting for a tick up to `final`. */
void rtk_effects_release(rtk_effects *effects, int64_t now, int64_t final);

/* The active branch is no longer what it was after `kept`. */
void rtk_effects_part(rtk_effects *effects, rtk_moment kept);

#endif
