/* What can be checked of a plan only in a game that is set up: its places, values, measures and condition.
 * That is done in a worker, with one run's set-up after another until one succeeds, since some may crash. */
#ifndef RETICK_SRC_SWEEP_PROBE_H
#define RETICK_SRC_SWEEP_PROBE_H

#include "inspect/measure.h"
#include "sweep/plan.h"

typedef struct {
    uint64_t first_hash;   /* of the state that was set up, which tells of the files that it was made from */
    rtk_measures measures; /* with only their texts */
} rtk_probe;

/* Free the measures even if this fails. */
bool rtk_probe_plan(rtk_probe *probe, const rtk_plan *plan, rtk_error *error);

#endif
