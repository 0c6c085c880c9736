#include "sweep/run.h"

#include "player/player.h"

/* Rows. */

static rtk_csv_columns columns_of(const rtk_plan *plan, rtk_measures *measures,
                                  const char *names[RTK_MAX_REPEATS]) {
    for (size_t i = 0; i < plan->axis_count; i++) names[i] = plan->axes[i].name;
    return (rtk_csv_columns){.varied = names,
                             .varied_count = plan->axis_count,
                             .measures = measures,
                             .has_find = plan->options.find};
}

void rtk_run_put_header(rtk_packer *out, const rtk_plan *plan, rtk_measures *measures) {
    const char *names[RTK_MAX_REPEATS];
    const rtk_csv_columns columns = columns_of(plan, measures, names);
    rtk_csv_put_header(out, &columns);
}

/* Fills in what the plan says of `row.run`. */
static void put_row(rtk_packer *out, const rtk_plan *plan, rtk_measures *measures, rtk_csv_row row) {
    const char *names[RTK_MAX_REPEATS];
    rtk_csv_value values[RTK_MAX_REPEATS];
    rtk_decimal_text rooms[RTK_MAX_REPEATS];
    for (size_t i = 0; i < plan->axis_count; i++)
        values[i] = (rtk_csv_value){rtk_axis_value(&plan->axes[i], row.run, &rooms[i]), plan->axes[i].type};
    row.seed = rtk_plan_seed(plan, row.run);
    row.values = values;

    const rtk_csv_columns columns = columns_of(plan, measures, names);
    rtk_csv_put_row(out, &columns, &row);
}

void rtk_run_put_lost_row(rtk_packer *out, const rtk_plan *plan, rtk_measures *measures, uint64_t run,
                          const rtk_run_outcome *outcome) {
    put_row(out, plan, measures,
            (rtk_csv_row){
                .run = run, .tick = outcome->tick, .end = outcome->end, .cause = outcome->cause.message});
}

/* Playing. */

typedef struct {
    const rtk_plan *plan;
    uint64_t run;
    rtk_worker *worker;
    const rtk_row_sink *sink;

    rtk_instance instance;
    rtk_measures measures;
    rtk_packer row;
    rtk_run_outcome outcome;
} playing;

/* A failure ends the run, so it is the last thing heard, and only a divergence outranks it. */
static void hear(void *user, const rtk_error *problem) {
    rtk_error *cause = &((playing *)user)->outcome.cause;
    if (problem->status != RTK_OK && cause->status != RTK_ERROR_DIVERGENCE) *cause = *problem;
}

/* Leaves it in `play->row`. */
static bool make_row(playing *play, rtk_run_end end, const char *cause, rtk_error *error) {
    rtk_timeline *timeline = play->instance.player->timeline;
    rtk_csv_row row = {.run = play->run,
                       .tick = rtk_timeline_tick(timeline),
                       .sim = rtk_timeline_sim(timeline),
                       .end = end,
                       .cause = cause};
    if (!rtk_timeline_hash(timeline, &row.hash, error)) return false;
    rtk_packer_clear(&play->row);
    put_row(&play->row, play->plan, &play->measures, row);
    return !play->row.failed || rtk_fail_memory(error, "a row");
}

static bool see_tick(void *user, rtk_error *error) {
    playing *play = user;
    if (rtk_player_tick(play->instance.player) % play->plan->options.every != 0) return true;
    if (!make_row(play, RTK_RUN_GOES_ON, NULL, error)) return false;
    play->sink->put(play->sink->user, play->row.bytes.items, play->row.bytes.count);
    return true;
}

/* A game that stands still or goes round in circles reaches nothing, and so has hung. */
void rtk_run_frames(const rtk_game *game, rtk_instance *instance, rtk_worker *worker) {
    int64_t furthest = -1;
    do {
        const int64_t tick = rtk_player_tick(instance->player);
        if (tick > furthest && worker) rtk_job_reach(worker, tick);
        furthest = RTK_MAX(furthest, tick);
    } while (game->frame(instance));
}

static rtk_run_end end_of(const rtk_player *player, int status) {
    if (status == RTK_EXIT_FAILURE) return RTK_RUN_FAILED;
    if (status == RTK_EXIT_DIFFERENCE) return RTK_RUN_DIVERGED;
    return rtk_player_has_found(player) ? RTK_RUN_FOUND : RTK_RUN_DONE;
}

/* Leaves the last row in `play->row`, unless the run has failed. */
static void play_to_the_end(playing *play) {
    const rtk_plan *plan = play->plan;
    rtk_player *player = play->instance.player;
    rtk_run_outcome *outcome = &play->outcome;
    outcome->tick = rtk_player_tick(player);
    if (play->sink && !rtk_measures_parse(&play->measures, &player->simulation.sim, rtk_plan_measures(plan),
                                          &plan->game->allocator, &outcome->cause))
        return;

    player->keeps_no_evidence = true;
    if (play->sink && plan->options.every) player->onlooker = (rtk_onlooker){see_tick, play};
    rtk_run_frames(plan->game, &play->instance, play->worker);
    outcome->end = end_of(player, plan->game->finish(&play->instance));
    outcome->tick = rtk_player_tick(player);

    const char *cause = outcome->end == RTK_RUN_DIVERGED ? outcome->cause.message : NULL;
    if (play->sink && outcome->end != RTK_RUN_FAILED && !make_row(play, outcome->end, cause, &outcome->cause))
        outcome->end = RTK_RUN_FAILED;
}

rtk_run_outcome rtk_run_play(const rtk_plan *plan, uint64_t run, const rtk_options *options,
                             rtk_worker *worker, const rtk_row_sink *sink) {
    const rtk_game *game = plan->game;
    playing play = {.plan = plan,
                    .run = run,
                    .worker = worker,
                    .sink = sink,
                    .row.allocator = &game->allocator,
                    .outcome = {.end = RTK_RUN_FAILED, .tick = -1}};
    if (worker) rtk_job_reach(worker, -1);

    rtk_error refusal;
    if (game->create(game, options, (rtk_reporter){hear, &play}, &play.instance, &refusal)) {
        play_to_the_end(&play);
        game->destroy(&play.instance);
    } else {
        play.outcome.cause = refusal;
    }

    /* Only now, since the game may crash as it is destroyed. */
    if (sink && play.outcome.end != RTK_RUN_FAILED)
        sink->put(sink->user, play.row.bytes.items, play.row.bytes.count);
    rtk_measures_free(&play.measures);
    rtk_packer_free(&play.row);
    return play.outcome;
}

rtk_run_outcome rtk_run_outcome_of_loss(const rtk_job_result *result) {
    rtk_run_outcome outcome = {.end = result->ending == RTK_JOB_HUNG ? RTK_RUN_HUNG : RTK_RUN_CRASHED,
                               .tick = result->tick};
    rtk_fail(&outcome.cause, RTK_ERROR_SYSTEM, "%s", result->cause);
    return outcome;
}

/* Recording. */

typedef struct {
    const rtk_plan *plan;
    uint64_t run;
    int64_t last_tick;
    const char *path;
    rtk_run_outcome *outcome;
} recording;

static void record(void *context, uint64_t number, rtk_worker *worker) {
    (void)number;
    const recording *job = context;
    rtk_options options = rtk_plan_enter(job->plan, job->run);
    options.ticks = RTK_MIN(options.ticks, job->last_tick);
    options.check &= job->last_tick == INT64_MAX; /* the checker would go on to the tick after it */
    options.record = job->path;
    options.force = true;
    const rtk_run_outcome outcome = rtk_run_play(job->plan, job->run, &options, worker, NULL);
    rtk_job_write(worker, &outcome, sizeof outcome);
}

static bool take_outcome(void *context, const rtk_job_result *result) {
    const recording *job = context;
    if (result->ending == RTK_JOB_DONE)
        memcpy(job->outcome, result->output, sizeof *job->outcome);
    else
        *job->outcome = rtk_run_outcome_of_loss(result);
    return true;
}

bool rtk_run_errand(const rtk_plan *plan, rtk_work errand, rtk_error *error) {
    errand.count = errand.workers = 1;
    errand.is_quiet = true;
    errand.allocator = plan->game->allocator;

    const rtk_work_ending ending = rtk_work_do(&errand, error);
    if (ending == RTK_WORK_INTERRUPTED) return rtk_fail(error, RTK_ERROR_SYSTEM, "interrupted");
    return ending != RTK_WORK_FAILED;
}

bool rtk_record_run(const rtk_plan *plan, uint64_t run, int64_t last_tick, const char *path,
                    rtk_run_outcome *outcome, rtk_error *error) {
    /* Waiting for the disk must not pass for a hang, or a row would open at the wrong tick. */
    const double disk_seconds = plan->options.row ? 3 : 0;
    recording job = {plan, run, last_tick, path, outcome};
    const rtk_work errand = {.context = &job,
                             .run = record,
                             .finished = take_outcome,
                             .hang_seconds = rtk_plan_hang_seconds(plan) + disk_seconds};
    return rtk_run_errand(plan, errand, error);
}
