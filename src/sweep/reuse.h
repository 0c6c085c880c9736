/* When a worker may play another run. A fork costs as much as a short run, but a game may keep state where a
 * new player does not reset it. So a worker goes on only if a rehearsal has given one run the same rows
 * before and after another, and its own last run has left no traces. */
#ifndef RETICK_SRC_SWEEP_REUSE_H
#define RETICK_SRC_SWEEP_REUSE_H

#include "sweep/run.h"
#include "sweep/traces.h"

typedef struct {
    const rtk_plan *plan;
    const rtk_program_memory *memory;
    bool is_allowed;
    rtk_bytes first_state; /* of a plain struct, as the program has left it */
} rtk_reuse;

/* Rehearses, if there are so many runs that it could pay. Free `first_state` even if this fails. */
bool rtk_reuse_decide(rtk_reuse *reuse, const rtk_plan *plan, const rtk_program_memory *memory,
                      rtk_error *error);

/* Plays a run, and retires the worker unless it is fit for another. */
rtk_run_outcome rtk_reuse_play(const rtk_reuse *reuse, uint64_t run, rtk_worker *worker,
                               const rtk_row_sink *sink);

#endif
