/* The search for a smaller script that ends in the same way as the best one so far.
 *
 * It is delta debugging: passes cut out stretches of ticks and runs of events, from half of them down to one.
 * Workers try a pass's candidates side by side, but the one that counts is always the first in the pass that
 * succeeds, so the result is the same on any number of cores. */
#ifndef RETICK_SRC_SWEEP_SHRINKER_H
#define RETICK_SRC_SWEEP_SHRINKER_H

#include "sweep/cuts.h"
#include "sweep/stage.h"

typedef struct {
    rtk_stage *stage;
    rtk_cutter cutter;
    rtk_symptom symptom;
    rtk_work work; /* of which its user sets `workers`, `hang_seconds`, `is_quiet` and `allocator` */

    /* Comes many times a second, and may use the stage. False stops the search. */
    bool (*tend)(void *user);
    void *user;

    rtk_script best; /* its last step has the symptom */
    uint64_t improvements, tries;
} rtk_shrinker;

/* A crash, a hang or a failure leaves no state after its step. */
static inline bool rtk_symptom_is_fatal(rtk_symptom symptom) {
    return symptom.sort != RTK_SYMPTOM_FOUND && symptom.sort != RTK_SYMPTOM_DIVERGENCE;
}

/* Makes `best` smaller. It is complete when no cut succeeds any more. */
rtk_work_ending rtk_shrinker_run(rtk_shrinker *shrinker, rtk_error *error);

#endif
