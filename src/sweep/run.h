/* One run of a sweep, played in a worker by the game's own hooks. */
#ifndef RETICK_SRC_SWEEP_RUN_H
#define RETICK_SRC_SWEEP_RUN_H

#include "sweep/csv.h"
#include "sweep/plan.h"
#include "sweep/work.h"

typedef struct {
    rtk_run_end end;
    int64_t tick;    /* its last, or the last good one; negative if it was never set up */
    rtk_error cause; /* why it ended badly, or else the last warning, if any */
} rtk_run_outcome;

/* Its state is lost, so its last row is not the worker's to write. */
static inline bool rtk_run_was_cut_short(const rtk_run_outcome *outcome) {
    return outcome->end == RTK_RUN_FAILED || outcome->end == RTK_RUN_CRASHED || outcome->end == RTK_RUN_HUNG;
}

/* Where a run's rows go. */
typedef struct {
    void (*put)(void *user, const void *row, size_t size);
    void *user;
} rtk_row_sink;

/* Plays a run with the options that rtk_plan_enter() has given. `worker` hears of each tick and `sink` gets
 * the rows; either may be NULL. */
rtk_run_outcome rtk_run_play(const rtk_plan *plan, uint64_t run, const rtk_options *options,
                             rtk_worker *worker, const rtk_row_sink *sink);

/* Plays until the run is over. `worker` hears of each tick, and may be NULL. */
void rtk_run_frames(const rtk_game *game, rtk_instance *instance, rtk_worker *worker);

/* Of a run whose job has crashed or hung. */
rtk_run_outcome rtk_run_outcome_of_loss(const rtk_job_result *result);

/* Adds the CSV's first line to `out`. */
void rtk_run_put_header(rtk_packer *out, const rtk_plan *plan, rtk_measures *measures);
/* Adds the last row of a run whose state is lost. Only the number of the measures matters. */
void rtk_run_put_lost_row(rtk_packer *out, const rtk_plan *plan, rtk_measures *measures, uint64_t run,
                          const rtk_run_outcome *outcome);

/* Plays a run in a new worker, no further than `last_tick`, and records it in `path`, which it replaces. How
 * the run ended is in `outcome`; this fails only if the worker cannot be had, or on an interruption. */
bool rtk_record_run(const rtk_plan *plan, uint64_t run, int64_t last_tick, const char *path,
                    rtk_run_outcome *outcome, rtk_error *error);

/* Does one job in a new worker, and throws away what it prints. Of `errand`, only `context`, `run`,
 * `finished` and `hang_seconds` count. An interruption is a failure. */
bool rtk_run_errand(const rtk_plan *plan, rtk_work errand, rtk_error *error);

#endif
