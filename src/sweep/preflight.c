#include "sweep/preflight.h"

#include "inspect/set.h"
#include "player/player.h"
#include "sweep/run.h"

enum { MOST_TRIES = 64, MOST_HANGS = 3 };

/* A try's output. The measures follow it, and point into the caller's text, which the worker shares. */
typedef struct {
    bool is_set_up, is_fit;
    uint64_t first_hash;
    rtk_values_type types[RTK_MAX_REPEATS]; /* of each axis */
    rtk_error problem;
} verdict;

typedef struct {
    const rtk_plan *plan;
    rtk_preflight *preflight;
    uint64_t run; /* to try */
    verdict verdict;
    rtk_job_ending ending;
} trial;

/* In the worker. */

static rtk_values_type type_of(bool is_text, bool is_truth) {
    if (is_text) return RTK_VALUES_OF_TEXT;
    return is_truth ? RTK_VALUES_OF_TRUTH : RTK_VALUES_OF_NUMBER;
}

static bool check_axis(const rtk_axis *axis, const rtk_sim *sim, rtk_values_type *type, rtk_error *error) {
    if (axis->flag) {
        *type = type_of(axis->flag->text, axis->flag->on);
        return true;
    }

    rtk_place place;
    rtk_error cause;
    if (!rtk_place_parse_one(sim, axis->name, &place, &cause))
        return rtk_fail(error, cause.status, "--vary %s is no flag of the game's own, and no place: %s",
                        axis->name, cause.message);
    *type = type_of(place.text_size, place.scalar == RTK_BOOL);

    rtk_decimal_text room;
    rtk_setting_event setting;
    for (uint64_t i = 0; i < axis->values.count; i = rtk_axis_next_to_try(axis, i))
        if (!rtk_setting_make(sim, axis->name, rtk_values_at(&axis->values, i, &room), &setting, &cause))
            return rtk_fail(error, cause.status, "--vary %s: %s", axis->name, cause.message);
    return true;
}

static bool check_names(const rtk_plan *plan, rtk_player *player, rtk_measures *measures, verdict *result) {
    rtk_error *error = &result->problem;
    const rtk_sim *sim = &player->simulation.sim;
    if (!rtk_player_record_settings(player, plan->options.set, error)) return false;
    for (size_t i = 0; i < plan->axis_count; i++)
        if (!check_axis(&plan->axes[i], sim, &result->types[i], error)) return false;

    rtk_finder finder;
    return rtk_finder_init(&finder, &plan->options, sim, error) &&
           rtk_measures_parse(measures, sim, rtk_plan_measures(plan), &plan->game->allocator, error);
}

/* The worker ends with this job, so nothing is freed. */
static void try_run(void *context, uint64_t number, rtk_worker *worker) {
    (void)number;
    const trial *try = context;
    const rtk_game *game = try->plan->game;
    rtk_options options = rtk_plan_enter(try->plan, try->run);
    options.set[0] = options.find = NULL;

    rtk_instance instance;
    rtk_measures measures = {0};
    verdict result = {0};
    result.is_set_up = game->create(game, &options, rtk_deaf_reporter(), &instance, &result.problem) &&
                       rtk_timeline_hash(instance.player->timeline, &result.first_hash, &result.problem);
    result.is_fit = result.is_set_up && check_names(try->plan, instance.player, &measures, &result);

    rtk_job_write(worker, &result, sizeof result);
    for (size_t i = 0; i < measures.list.count; i++) {
        const rtk_measure name = {.text = measures.list.items[i].text,
                                  .length = measures.list.items[i].length};
        rtk_job_write(worker, &name, sizeof name);
    }
}

/* In the caller. */

static bool take_verdict(void *context, const rtk_job_result *result) {
    trial *try = context;
    try->ending = result->ending;
    if (result->ending != RTK_JOB_DONE) {
        rtk_fail(&try->verdict.problem, RTK_ERROR_SYSTEM,
                 "the game's set-up %s for every run that was tried: %s",
                 result->ending == RTK_JOB_HUNG ? "hung" : "crashed", result->cause);
        return true;
    }

    rtk_measures *measures = &try->preflight->measures;
    const size_t size = result->size - sizeof try->verdict, count = size / sizeof(rtk_measure);
    memcpy(&try->verdict, result->output, sizeof try->verdict);
    if (!rtk_array_reserve(&measures->allocator, &measures->list, count)) {
        try->verdict.is_fit = rtk_fail_memory(&try->verdict.problem, "the measures");
        return true;
    }
    rtk_copy(measures->list.items, result->output + sizeof try->verdict, size);
    measures->list.count = count;
    return true;
}

static bool take_state(void *context, const rtk_job_result *result) {
    trial *try = context;
    if (result->ending == RTK_JOB_DONE) memcpy(&try->verdict, result->output, sizeof try->verdict);
    return true;
}

static bool make_try(trial *try, bool (*take)(void *, const rtk_job_result *), rtk_error *error) {
    const rtk_work errand = {
        .context = try, .run = try_run, .finished = take, .hang_seconds = rtk_plan_hang_seconds(try->plan)};
    return rtk_run_errand(try->plan, errand, error);
}

/* The first, the last, and then any. Every shard tries the same ones. */
static uint64_t run_to_try(const rtk_plan *plan, uint64_t index) {
    if (index == 0) return 0;
    if (index == 1 || plan->run_count <= MOST_TRIES) return plan->run_count - index;
    return rtk_rng_split(0, index) % plan->run_count;
}

bool rtk_preflight_check(rtk_preflight *preflight, rtk_plan *plan, rtk_error *error) {
    *preflight = (rtk_preflight){.measures.allocator = plan->game->allocator};
    rtk_error first_problem = {.status = RTK_OK};
    for (uint64_t i = 0, hangs = 0; i < RTK_MIN(plan->run_count, MOST_TRIES) && hangs < MOST_HANGS; i++) {
        trial try = {.plan = plan, .preflight = preflight, .run = run_to_try(plan, i)};
        if (!make_try(&try, take_verdict, error)) return false;

        preflight->first_hash = try.verdict.first_hash;
        for (size_t axis = 0; axis < plan->axis_count; axis++)
            plan->axes[axis].type = try.verdict.types[axis];
        if (try.verdict.is_set_up) return try.verdict.is_fit || rtk_fail_with(error, &try.verdict.problem);
        if (i == 0) first_problem = try.verdict.problem;
        hangs += try.ending == RTK_JOB_HUNG;
    }
    return rtk_fail_with(error, &first_problem);
}

/* The first states of a flag's values. */

enum { MOST_NUMBERS = 64 };

bool rtk_preflight_hash_values(rtk_preflight *preflight, const rtk_plan *plan, rtk_error *error) {
    for (const rtk_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        if (!plan->options.out || !axis->flag || axis->flag->real) continue;
        const uint64_t count =
            axis->flag->text ? axis->values.count : RTK_MIN(axis->values.count, MOST_NUMBERS);
        for (uint64_t i = 1; i < count; i++) {
            trial try = {.plan = plan, .run = i * axis->stride};
            if (!make_try(&try, take_state, error)) return false;
            preflight->values_hash = rtk_rng_split(preflight->values_hash, try.verdict.first_hash);
        }
    }
    return true;
}
