#include "sweep/reuse.h"

#include "state/hash.h"

enum { FEWEST_RUNS = 64 };
/* Runs that make the rehearsal take longer than this do not notice a fork. */
#define REHEARSAL_SECONDS 0.15

static void restore_first_state(const rtk_reuse *reuse) {
    rtk_copy(reuse->plan->game->sim.state, reuse->first_state.items, reuse->first_state.count);
}

static void hash_row(void *user, const void *row, size_t size) {
    uint64_t *hash = user;
    *hash = rtk_hash_bytes(row, size, *hash);
}

/* It tells of no tick, so the limit for a hang is one for all of it. Any output means yes. */
static void rehearse(void *context, uint64_t number, rtk_worker *worker) {
    (void)number;
    const rtk_reuse *reuse = context;
    const uint64_t runs[] = {0, reuse->plan->run_count - 1, 0};
    uint64_t hashes[RTK_COUNT(runs)] = {0};
    for (size_t i = 0; i < RTK_COUNT(runs); i++) {
        const rtk_options options = rtk_plan_enter(reuse->plan, runs[i]);
        rtk_run_play(reuse->plan, runs[i], &options, NULL, &(rtk_row_sink){hash_row, &hashes[i]});
        restore_first_state(reuse);
    }
    if (hashes[0] && hashes[0] == hashes[2]) rtk_job_write(worker, hashes, sizeof hashes);
}

static bool take_answer(void *context, const rtk_job_result *result) {
    rtk_reuse *reuse = context;
    reuse->is_allowed = result->size > 0;
    return true;
}

bool rtk_reuse_decide(rtk_reuse *reuse, const rtk_plan *plan, const rtk_program_memory *memory,
                      rtk_error *error) {
    *reuse = (rtk_reuse){.plan = plan, .memory = memory};
    const rtk_sim *sim = &plan->game->sim;
    const bool can_be_put_back = !sim->region && !sim->heap && !sim->before_capture && !sim->after_restore;
    if (rtk_plan_job_count(plan) < FEWEST_RUNS || !can_be_put_back) return true;
    if (sim->state && !rtk_bytes_append(&plan->game->allocator, &reuse->first_state, sim->state, sim->size))
        return rtk_fail_memory(error, "the first state");

    const rtk_work errand = {
        .context = reuse, .run = rehearse, .finished = take_answer, .hang_seconds = REHEARSAL_SECONDS};
    return rtk_run_errand(plan, errand, error);
}

rtk_run_outcome rtk_reuse_play(const rtk_reuse *reuse, uint64_t run, rtk_worker *worker,
                               const rtk_row_sink *sink) {
    const rtk_options options = rtk_plan_enter(reuse->plan, run);
    uint64_t before = 0, after = 0;
    const bool is_watched = reuse->is_allowed && rtk_traces_digest(reuse->memory, &before);
    const rtk_run_outcome outcome = rtk_run_play(reuse->plan, run, &options, worker, sink);

    restore_first_state(reuse);
    if (!is_watched || !rtk_traces_digest(reuse->memory, &after) || after != before)
        rtk_job_retire_worker(worker);
    return outcome;
}
