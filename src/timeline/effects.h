/* What the listener has heard of late, so that a second run of the same ticks tells it only what has
 * changed. Ticks count from the base.
 *
 * A run collects effects as `fresh`. An edit first puts those that it may have undone in doubt. A fresh
 * one that matches a doubtful one takes its place in silence; the other fresh ones are started; and a
 * doubtful one is cancelled once it can no longer turn up.
 *
 * The lists that outlast a run each have a share of the budget. Past it, the oldest ticks of `delivered` are
 * forgotten, the doubtful are cancelled at once, and no more join `waiting`: that leaves a gap, which
 * finalizing closes by running those ticks again. */
#ifndef RETICK_SRC_EFFECTS_H
#define RETICK_SRC_EFFECTS_H

#include <retick/timeline.h>

#include "timeline/effect_list.h"

typedef struct {
    const rtk_timeline_desc *desc;
    uint64_t next_id;

    /* The run in hand. */
    rtk_effect_list fresh;
    bool is_resimulating; /* it follows an edit */
    rtk_moment changed;   /* where that edit begins */
    bool is_catching_up;  /* it is only to close a gap */
    bool is_gapless;      /* it began no later than `waited_through` */
    bool out_of_memory;

    /* What an edit may have to correct. */
    rtk_effect_list delivered;
    rtk_moment played_after, played_through; /* what lies between was played, not sought over */
    int64_t horizon;                         /* what an edit changes before this tick is too old to tell */
    bool has_forgotten;                      /* the budget has moved the horizon */
    bool has_reported;                       /* an edit has run into that */

    /* What an edit may have undone. */
    rtk_effect_list doubtful;
    rtk_effect_list spare; /* room in which to rebuild that list */
    bool doubts_are_stale; /* a seek has come between */

    /* Effects that wait for their tick to be final. */
    rtk_effect_list waiting;
    rtk_moment waited_through; /* all those of the active branch up to here are waiting or delivered */
} rtk_effects;

void rtk_effects_free(rtk_effects *effects);
/* All that is allocated. */
size_t rtk_effects_bytes(const rtk_effects *effects);

/* Before a step, an event or an edit, with the state at `now`. Seeks count only here, by where they ended. */
void rtk_effects_begin(rtk_effects *effects, rtk_moment now);
/* After that, before an edit re-simulates from `changed` to the tick `now`. */
void rtk_effects_begin_edit(rtk_effects *effects, rtk_moment changed, int64_t now);
void rtk_effects_collect(rtk_effects *effects, const rtk_effect *effect, rtk_moment moment);
/* Ends a run. True if it succeeded and there is memory to deliver; otherwise it is forgotten. */
bool rtk_effects_settle(rtk_effects *effects, bool succeeded);
/* After a run has settled. */
void rtk_effects_deliver(rtk_effects *effects, rtk_moment end, int64_t final);
/* Whether the budget has room to hold back what the run in hand has collected. */
bool rtk_effects_may_wait(const rtk_effects *effects);
/* After a run with `is_catching_up` has settled. */
void rtk_effects_catch_up(rtk_effects *effects, rtk_moment end);
/* Delivers only those that were waiting for a tick up to `final`. */
void rtk_effects_release(rtk_effects *effects, int64_t now, int64_t final);

/* The active branch is no longer what it was after `kept`. */
void rtk_effects_cut_after(rtk_effects *effects, rtk_moment kept);

#endif
