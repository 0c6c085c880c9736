/* What can be checked of a plan only in a game that is set up: its places, values, measures and condition.
 * That is done in a worker, with one run's set-up after another until one succeeds, since some may crash. */
#ifndef RETICK_SRC_SWEEP_PREFLIGHT_H
#define RETICK_SRC_SWEEP_PREFLIGHT_H

#include "inspect/measure.h"
#include "sweep/plan.h"

typedef struct {
    uint64_t first_hash;   /* of the state that was set up, which tells of the files that it was made from */
    uint64_t values_hash;  /* the same for the other values of the varied flags */
    rtk_measures measures; /* with only their texts */
} rtk_preflight;

/* It also gives each axis its type. Free the measures even if this fails. */
bool rtk_preflight_check(rtk_preflight *preflight, rtk_plan *plan, rtk_error *error);

/* Puts in `values_hash` the first state for each value of a varied flag, since each may name another file.
 * That is needed only for a table that can be resumed. */
bool rtk_preflight_hash_values(rtk_preflight *preflight, const rtk_plan *plan, rtk_error *error);

#endif
