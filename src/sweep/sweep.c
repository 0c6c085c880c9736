/* A sweep from start to end: check the plan, hand the runs that the ledger lacks to workers, and sum up.
 *
 * The folder has these parts. The first header of each is enough to use it.
 *
 * - What is played: game.h. plain_game.c serves a program with its own loop.
 * - Which runs there are: plan.h, values.h, and preflight.h for the checks that need a game that is set up.
 *   alone.h compares a program with its own loop to its sweep.
 * - One run: run.h. reuse.h, traces.h and old_blocks.h say whether its worker may play another.
 * - Where it runs: work.h, which knows of jobs and nothing of games. dispatcher.h hands jobs to the crew.h of
 *   each rank, which shares a desk.h with each worker.c, and has watchdog.h and crash_place.h for hangs and
 *   crashes. launcher.h and with_mpi.c join the ranks.
 * - The table: ledger.h, with ledger_file.h, csv.h and progress.h.
 * - Afterwards: row.h opens a row, and findings.h records each of the causes.h, which symptom.h tells apart.
 *   Both print with command.h.
 * - Shrinking: shrink.h is the command, and shrinker.h the search. That makes cuts.h in a script.h, and plays
 *   each on the stage.h. */
#include "player/loader.h"
#include "sweep/alone.h"
#include "sweep/findings.h"
#include "sweep/ledger.h"
#include "sweep/preflight.h"
#include "sweep/progress.h"
#include "sweep/reuse.h"
#include "sweep/row.h"
#include "sweep/shrink.h"

typedef struct {
    rtk_ranks ranks;
    rtk_plan plan;
    rtk_preflight preflight;
    rtk_program_memory memory;
    rtk_reuse reuse;
    uint64_t identity;

    /* Rank 0's. */
    rtk_ledger *ledger;
    uint64_t next_job;
    rtk_progress_bar progress;
    rtk_findings findings;
    rtk_packer text;
    rtk_error failure; /* which has stopped the work */
} sweep;

/* A job's output is its rows and, if it is done, its outcome up to the message's terminator, and that size.
 */

static void write_row(void *worker, const void *row, size_t size) { rtk_job_write(worker, row, size); }

static void run_job(void *context, uint64_t job, rtk_worker *worker) {
    const sweep *self = context;
    const rtk_run_outcome outcome = rtk_reuse_play(&self->reuse, rtk_plan_run_of(&self->plan, job), worker,
                                                   &(rtk_row_sink){write_row, worker});

    uint8_t tail[sizeof outcome + sizeof(uint16_t)];
    const uint16_t size =
        (uint16_t)(offsetof(rtk_run_outcome, cause.message) + strlen(outcome.cause.message) + 1);
    memcpy(tail, &outcome, size);
    memcpy(tail + size, &size, sizeof size);
    rtk_job_write(worker, tail, size + sizeof size);
}

static rtk_run_outcome read_outcome(const rtk_job_result *result, size_t *rows_size) {
    *rows_size = result->size;
    if (result->ending != RTK_JOB_DONE) return rtk_run_outcome_of_loss(result);

    uint16_t size;
    rtk_run_outcome outcome;
    memcpy(&size, result->output + result->size - sizeof size, sizeof size);
    *rows_size -= size + sizeof size;
    memcpy(&outcome, result->output + *rows_size, size);
    return outcome;
}

/* Tending the work. */

static bool next_job(void *context, uint64_t *job) {
    sweep *self = context;
    const uint64_t count = rtk_plan_job_count(&self->plan);
    *job = self->next_job < count ? rtk_ledger_next_missing(self->ledger, self->next_job) : count;
    self->next_job = *job + 1;
    return *job < count;
}

static bool take_result(void *context, const rtk_job_result *result) {
    sweep *self = context;
    const uint64_t run = rtk_plan_run_of(&self->plan, result->number);
    size_t size;
    rtk_run_outcome outcome = read_outcome(result, &size);
    rtk_findings_place_crash(&self->findings, result, &outcome.cause);

    rtk_packer *rows = &self->text;
    rtk_packer_clear(rows);
    rtk_put_bytes(rows, result->output, size);
    if (rtk_run_was_cut_short(&outcome)) {
        rtk_run_put_lost_row(rows, &self->plan, &self->preflight.measures, run, &outcome);
    } else if (outcome.end != RTK_RUN_DIVERGED && outcome.cause.status != RTK_OK) {
        rtk_progress_clear(&self->progress);
        rtk_tell(&self->plan.game->reporter, outcome.cause.status, "run %" PRIu64 ": %s", run,
                 outcome.cause.message);
    }
    if (rows->failed) return rtk_fail_memory(&self->failure, "a run's rows");
    rtk_findings_note(&self->findings, rows->bytes.items, rows->bytes.count);
    return rtk_ledger_add(self->ledger, result->number, outcome.end, rows->bytes.items, rows->bytes.count,
                          &self->failure);
}

static bool show_progress(void *context) {
    sweep *self = context;
    rtk_progress_show(&self->progress, rtk_ledger_tally_of(self->ledger)->finished, rtk_clock_now(NULL));
    return true;
}

/* Starting. */

static bool open_ledger(sweep *self, rtk_error *error) {
    const rtk_plan *plan = &self->plan;
    self->text.allocator = &plan->game->allocator;
    rtk_run_put_header(&self->text, plan, &self->preflight.measures);
    if (self->text.failed) return rtk_fail_memory(error, "the header");

    const rtk_ledger_desc desc = {.path = plan->options.out,
                                  .force = plan->options.force,
                                  .sweep = self->identity ^ self->preflight.values_hash,
                                  .job_count = rtk_plan_job_count(plan),
                                  .header = self->text.bytes.items,
                                  .header_size = self->text.bytes.count,
                                  .allocator = &plan->game->allocator};
    self->ledger = rtk_ledger_open(&desc, error);
    if (!self->ledger) return false;

    self->progress = rtk_progress_begin(stderr, desc.job_count, rtk_ledger_tally_of(self->ledger)->finished,
                                        !desc.path, rtk_clock_now(NULL));
    return true;
}

static bool prepare(sweep *self, const rtk_game *game, const rtk_options *options, rtk_error *error) {
    if (!rtk_plan_make(&self->plan, game, options, error) ||
        !rtk_preflight_check(&self->preflight, &self->plan, error) ||
        !rtk_preflight_hash_values(&self->preflight, &self->plan, error) ||
        (self->ranks.rank == 0 && !rtk_compare_with_runs_alone(&self->plan, error)) ||
        !rtk_reuse_decide(&self->reuse, &self->plan, &self->memory, error))
        return false;
    self->identity = rtk_plan_hash(&self->plan, self->preflight.first_hash);
    return self->ranks.rank > 0 || (rtk_findings_begin(&self->findings, &self->plan,
                                                       &self->preflight.measures, self->identity, error) &&
                                    open_ledger(self, error));
}

/* Ending. */

static int sum_up(const sweep *self) {
    const rtk_plan *plan = &self->plan;
    const rtk_ledger_tally *tally = rtk_ledger_tally_of(self->ledger);
    const char *out = plan->options.out;
    char counts[RTK_RUN_END_COUNT * sizeof ", 100000000 diverged"] = "";
    rtk_run_end worst = RTK_RUN_GOES_ON;
    for (rtk_run_end end = RTK_RUN_DONE; end < RTK_RUN_END_COUNT; end++) {
        if (!tally->count[end]) continue;
        snprintf(counts + strlen(counts), sizeof counts - strlen(counts), "%s %" PRIu64 " %s",
                 *counts ? "," : ":", tally->count[end], rtk_run_end_name(end));
        worst = end;
    }

    if (rtk_ledger_was_complete(self->ledger))
        rtk_tell(&plan->game->reporter, RTK_OK, "%s is already complete; --force runs it again", out);
    rtk_tell(&plan->game->reporter, RTK_OK, "%" PRIu64 " run%s%s%s%s", tally->finished,
             tally->finished == 1 ? "" : "s", out ? " in " : "", out ? out : "", counts);
    if (worst != RTK_RUN_GOES_ON && plan->game->argc) {
        fputs("To open a row, give --row RUN for a run's last, or --row RUN@TICK:\n", stderr);
        rtk_row_print_command(stderr, plan->game, rtk_plan_run_of(plan, tally->first_job[worst]));
    }
    return worst > RTK_RUN_FOUND ? RTK_EXIT_DIFFERENCE : RTK_EXIT_OK;
}

/* On rank 0. */
static bool conclude(sweep *self, rtk_work_ending ending, rtk_error *error) {
    rtk_progress_clear(&self->progress);
    if (ending == RTK_WORK_STOPPED) return rtk_fail_with(error, &self->failure);
    if (!rtk_ledger_finish(self->ledger, error) || ending == RTK_WORK_FAILED) return false;
    if (ending == RTK_WORK_COMPLETE) return true;

    const rtk_options *options = &self->plan.options;
    const char *advice = options->force ? "; the same command without --force goes on from there"
                                        : "; the same command goes on from there";
    return rtk_fail(error, RTK_ERROR_SYSTEM, "interrupted after %" PRIu64 " of %" PRIu64 " runs%s",
                    rtk_ledger_tally_of(self->ledger)->finished, rtk_plan_job_count(&self->plan),
                    options->out ? advice : "");
}

static bool do_runs(sweep *self, rtk_error *error) {
    const rtk_work work = {.context = self,
                           .run = run_job,
                           .next = next_job,
                           .finished = take_result,
                           .tend = show_progress,
                           .count = rtk_plan_job_count(&self->plan),
                           .workers = self->plan.options.threads,
                           .hang_seconds = rtk_plan_hang_seconds(&self->plan),
                           .ranks = &self->ranks,
                           .identity = self->identity ^ self->preflight.values_hash,
                           .allocator = self->plan.game->allocator};
    const rtk_work_ending ending = rtk_work_do(&work, error);
    return self->ranks.rank > 0 ? ending == RTK_WORK_COMPLETE : conclude(self, ending, error);
}

static int run_sweep(const rtk_game *game, const rtk_options *options, const void *callers_frame) {
    sweep self = {.memory.callers_frame = callers_frame};
    rtk_old_blocks_list(&self.memory.blocks);

    rtk_error problem;
    const bool is_complete =
        rtk_ranks_join(&self.ranks, options->shard, &problem) &&
        rtk_ranks_agree(&self.ranks, prepare(&self, game, options, &problem), &problem) &&
        do_runs(&self, &problem);

    int status = is_complete ? RTK_EXIT_OK : RTK_EXIT_FAILURE;
    if (self.ranks.rank == 0 && is_complete) status = sum_up(&self);
    if (self.ranks.rank == 0 && !(is_complete && rtk_findings_keep(&self.findings, &problem))) {
        rtk_report(&game->reporter, &problem);
        status = RTK_EXIT_FAILURE;
    }

    rtk_ledger_close(self.ledger);
    rtk_packer_free(&self.text);
    rtk_array_free(&game->allocator, &self.reuse.first_state);
    rtk_measures_free(&self.preflight.measures);
    rtk_plan_free(&self.plan);
    rtk_ranks_leave(&self.ranks);
    return status;
}

bool rtk_sweep_game(const rtk_game *game, rtk_options *options, int *status) {
    rtk_error problem;
    *status = RTK_EXIT_FAILURE;
    if (rtk_available_loader()) {
        rtk_tell(&game->reporter, RTK_ERROR_ARGUMENT,
                 "a sweep cannot run under live reload; run the game itself");
    } else if (options->shrink) {
        *status = rtk_shrink(game, options);
    } else if (!options->row) {
        *status = run_sweep(game, options, __builtin_frame_address(0));
    } else if (rtk_row_open(game, options, &problem)) {
        *status = RTK_EXIT_OK;
        return false;
    } else {
        rtk_report(&game->reporter, &problem);
    }
    return true;
}
