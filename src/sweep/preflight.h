/* What can be checked of a plan only in a game that is set up: its places, values, measures and condition.
 * That is done in a worker, with one run's set-up after another until one succeeds, since some may crash. */
#ifndef RETICK_SRC_SWEEP_PREFLIGHT_H
#define RETICK_SRC_SWEEP_PREFLIGHT_H

#include "inspect/measure.h"
#include "sweep/plan.h"

typedef struct {
    uint64_t first_hash;   /* of the state that was set up, which tells of the files that it was made from */
    rtk_measures measures; /* with only their texts */
} rtk_preflight;

/* Free the measures even if this fails. */
bool rtk_preflight_check(rtk_preflight *preflight, const rtk_plan *plan, rtk_error *error);

#endif
