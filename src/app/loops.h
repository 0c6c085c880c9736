/* The looping sounds that effects have started, kept in step with the timeline.
 *
 * A seek delivers no effects. So each start and stop is noted as a cue, with its tick and branch, and after
 * any travel the cues that lie in the past say which loops are to play. */
#ifndef RETICK_SRC_LOOPS_H
#define RETICK_SRC_LOOPS_H

#include "app/mixer.h"
#include "base/support.h"

typedef struct {
    bool is_stop;
    rtk_sound sound; /* of a stop, only the samples count */
    int64_t tick;
    size_t events;       /* how many the branch had by the end of that tick */
    uint32_t branch;     /* one that has this moment */
    uint64_t effect_key; /* tells apart the starts of one tick */
    uint64_t effect_id;  /* for cancelling it; 0 if no effect was the cause */
} rtk_cue;

typedef struct {
    rtk_allocator allocator;
    RTK_ARRAY(rtk_cue) cues; /* by tick, and then by events */

    /* The starts that are in force, as of this count of travels on this branch. */
    rtk_cue playing[RTK_VOICES];
    size_t playing_count;
    uint64_t travels;
    uint32_t branch;
    bool is_stale;
} rtk_loops;

/* Notes a cue on the active branch, unless it is known from an earlier playing. False if memory runs out. */
bool rtk_loops_note(rtk_loops *loops, const rtk_timeline *timeline, rtk_cue cue);
/* Takes back the cues of an effect that did not happen after all. */
void rtk_loops_cancel(rtk_loops *loops, uint64_t effect_id);
/* Holds, for this frame, the loops that are in force at the timeline's tick. */
void rtk_loops_hold(rtk_loops *loops, const rtk_timeline *timeline, uint32_t tick_rate, rtk_mixer *mixer);
/* Forgets every cue, and frees their memory. */
void rtk_loops_clear(rtk_loops *loops);

/* How many samples play in that many ticks. */
static inline size_t rtk_samples_in(int64_t ticks, uint32_t tick_rate) {
    return (size_t)RTK_MIN(ticks * RTK_SAMPLE_RATE / tick_rate, (int64_t)INT32_MAX);
}

#endif
