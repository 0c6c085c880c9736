#include "sweep/plan.h"

#include "base/file.h"
#include "player/options.h"
#include "state/hash.h"
#include "state/number.h"

#include <stdio.h>

/* What goes with a sweep. */

rtk_options rtk_without_sweep(rtk_options options) {
    options.seeds = options.out = options.shard = options.row = options.findings = NULL;
    options.vary[0] = options.measure[0] = NULL;
    options.every = options.hang_after_ms = 0;
    return options;
}

/* The options of a run alone, but for its seed and what is varied. */
static rtk_options options_of_a_run(rtk_options options) {
    options = rtk_without_sweep(options);
    options.record = options.save = options.screenshot = NULL;
    options.headless = options.no_history = true;
    options.prints_results = options.inspect = false;
    options.threads = 1;
    return options;
}

static bool check_options(const rtk_options *options, rtk_error *error) {
    const struct {
        bool is_given;
        const char *flag;
    } strangers[] = {{options->replay, "replay"},
                     {options->verify, "verify"},
                     {options->host, "host"},
                     {options->join, "join"},
                     {options->save && !options->row, "save"},
                     {options->record && !options->row, "record"},
                     {options->screenshot && !options->row, "screenshot"},
                     {options->inspect && !options->row, "inspect"},
                     {options->has_seek, "seek"},
                     {options->find_last, "find-last"}};
    for (size_t i = 0; i < RTK_COUNT(strangers); i++)
        if (strangers[i].is_given)
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "--%s cannot go with a sweep", strangers[i].flag);

    if (!options->has_ticks)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a sweep needs --ticks, so that every run ends");
    if (options->has_seed && options->seeds)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "use only one of --seed and --seeds");
    if (options->out && options->load && rtk_file_is_same(options->out, options->load))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "--out cannot replace the file that --load is reading");

    rtk_options alone = options_of_a_run(*options);
    alone.record = options->record; /* of a row, which is opened without its --load */
    return rtk_options_check(&alone, error);
}

/* Seeds and shards. */

/* Two numbers with `between` between them. */
static bool parse_pair(const char *text, const char *between, uint64_t *first, uint64_t *second) {
    char copy[160];
    if (snprintf(copy, sizeof copy, "%s", text) >= (int)sizeof copy) return false;
    char *middle = strstr(copy, between);
    if (!middle) return false;
    *middle = 0;
    return rtk_unsigned_parse(rtk_trim_spaces(copy), first) &&
           rtk_unsigned_parse(rtk_trim_spaces(middle + strlen(between)), second);
}

static bool parse_seeds(rtk_plan *plan, rtk_error *error) {
    const char *text = plan->options.seeds;
    uint64_t last = plan->first_seed = plan->options.has_seed ? plan->options.seed : 1;
    if (text && !parse_pair(text, "..", &plan->first_seed, &last))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--seeds takes a range of whole numbers, such as 1..100, not \"%s\"", text);
    if (last < plan->first_seed)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "--seeds %s is an empty range", text);
    if (last > plan->first_seed && plan->options.load)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--seeds %s would repeat one run, since a saved game keeps its own seed and random "
                        "state; with --load, use --vary",
                        text);
    plan->seed_count = RTK_MIN(last - plan->first_seed, UINT64_MAX - 1) + 1;
    return true;
}

static bool parse_shard(rtk_plan *plan, rtk_error *error) {
    const char *text = plan->options.shard;
    plan->shard_count = 1;
    if (text && (!parse_pair(text, "/", &plan->shard, &plan->shard_count) ||
                 plan->shard >= plan->shard_count || plan->shard_count > RTK_MOST_RUNS))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--shard takes I/N, with I from 0 to N - 1 and N up to %d, not \"%s\"", RTK_MOST_RUNS,
                        text);
    return true;
}

/* What is varied. */

static bool check_flag_values(const rtk_axis *axis, rtk_error *error) {
    bool on;
    int64_t number;
    double real;
    const char *text;
    rtk_flag trial = *axis->flag;
    if (trial.on) trial.on = &on;
    if (trial.number) trial.number = &number;
    if (trial.real) trial.real = &real;
    if (trial.text) trial.text = &text;

    rtk_decimal_text room;
    for (uint64_t i = 0; i < axis->values.count; i = rtk_axis_next_to_try(axis, i))
        if (!rtk_flag_set(&trial, rtk_values_at(&axis->values, i, &room), error)) return false;
    return true;
}

static bool check_name(const rtk_plan *plan, const rtk_axis *axis, rtk_error *error) {
    for (const rtk_axis *other = plan->axes; other < axis; other++)
        if (strcmp(other->name, axis->name) == 0)
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is varied twice", axis->name);
    for (size_t i = 0; !axis->flag && i < rtk_list_length(plan->options.set); i++)
        if (rtk_text_names(plan->options.set[i], axis->name))
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is given by --set as well", axis->name);
    for (int i = 1; axis->flag && i < plan->game->argc; i++)
        if (strncmp(plan->game->argv[i], "--", 2) == 0 && rtk_text_names(plan->game->argv[i] + 2, axis->name))
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "--%s is given as well", axis->name);
    return strcmp(axis->name, "seed") != 0 || axis->flag ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "seeds are varied by --seeds A..B");
}

static bool parse_axis(const rtk_plan *plan, rtk_axis *axis, const char *typed, rtk_error *error) {
    const rtk_allocator *allocator = &plan->game->allocator;
    const size_t size = strlen(typed) + 1;
    axis->setting_size = size + sizeof(rtk_decimal_text);
    if (!rtk_array_reserve(allocator, &axis->texts, size + axis->setting_size))
        return rtk_fail_memory(error, "the values");
    char *text = memcpy(axis->texts.items, typed, size), *equals = strchr(text, '=');
    axis->setting = text + size;

    if (equals) *equals = 0;
    axis->name = rtk_trim_spaces(text);
    if (!equals || !*axis->name)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "write NAME=V1,V2 or NAME=FROM..TO:STEP");
    axis->flag = rtk_game_flag(plan->game, axis->name);
    return check_name(plan, axis, error) && rtk_values_parse(&axis->values, equals + 1, allocator, error) &&
           (!axis->flag || check_flag_values(axis, error));
}

static bool parse_axes(rtk_plan *plan, rtk_error *error) {
    size_t settings = rtk_list_length(plan->options.set);
    while (plan->axis_count < rtk_list_length(plan->options.vary)) {
        const char *typed = plan->options.vary[plan->axis_count];
        rtk_axis *axis = &plan->axes[plan->axis_count++];
        rtk_error cause;
        if (!parse_axis(plan, axis, typed, &cause))
            return rtk_fail(error, cause.status, "--vary %.100s: %s", typed, cause.message);
        settings += !axis->flag;
    }
    return settings <= RTK_MAX_REPEATS ||
           rtk_fail(error, RTK_ERROR_LIMIT, "a sweep can set and vary %d places in all", RTK_MAX_REPEATS);
}

/* The whole. */

static bool count_runs(rtk_plan *plan, rtk_error *error) {
    double runs = (double)plan->seed_count;
    plan->run_count = plan->seed_count;
    for (size_t i = plan->axis_count; i-- > 0;) {
        plan->axes[i].stride = plan->run_count;
        plan->run_count *= plan->axes[i].values.count;
        runs *= (double)plan->axes[i].values.count;
    }
    if (runs > RTK_MOST_RUNS)
        return rtk_fail(error, RTK_ERROR_LIMIT, "this sweep has %s runs, and the limit is %d",
                        rtk_real_general(runs, 12).text, RTK_MOST_RUNS);

    const rtk_options *options = &plan->options;
    const int64_t rows_of_a_run = options->every ? options->ticks / options->every : 1;
    if (rows_of_a_run > RTK_MOST_ROWS_OF_A_RUN)
        return rtk_fail(error, RTK_ERROR_LIMIT,
                        "a run has %" PRId64 " rows, and the limit is %d; raise --every", rows_of_a_run,
                        RTK_MOST_ROWS_OF_A_RUN);

    const double rows = (double)rtk_plan_job_count(plan) * (double)rows_of_a_run;
    return rows <= RTK_MOST_ROWS ||
           rtk_fail(error, RTK_ERROR_LIMIT, "this sweep has %s rows, and the limit is %d; raise --every",
                    rtk_real_general(rows, 12).text, RTK_MOST_ROWS);
}

static bool join_measures(rtk_plan *plan, rtk_error *error) {
    const size_t count = rtk_list_length(plan->options.measure);
    for (size_t i = 0; i < count; i++) {
        const char *text = plan->options.measure[i];
        if (!rtk_bytes_append(&plan->game->allocator, &plan->measures, text, strlen(text) + 1))
            return rtk_fail_memory(error, "the measures");
        if (i + 1 < count) plan->measures.items[plan->measures.count - 1] = ',';
    }
    return true;
}

bool rtk_plan_make(rtk_plan *plan, const rtk_game *game, const rtk_options *options, rtk_error *error) {
    *plan = (rtk_plan){.game = game, .options = *options};
    if (options->out && strcmp(options->out, "-") == 0) plan->options.out = NULL;
    return check_options(&plan->options, error) && parse_seeds(plan, error) && parse_shard(plan, error) &&
           parse_axes(plan, error) && count_runs(plan, error) && join_measures(plan, error);
}

void rtk_plan_free(rtk_plan *plan) {
    if (!plan->game) return;
    rtk_array_free(&plan->game->allocator, &plan->measures);
    for (rtk_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        rtk_array_free(&plan->game->allocator, &axis->values.list);
        rtk_array_free(&plan->game->allocator, &axis->texts);
    }
}

rtk_options rtk_plan_enter(const rtk_plan *plan, uint64_t run) {
    rtk_options options = options_of_a_run(plan->options);
    options.has_seed = true;
    options.seed = rtk_plan_seed(plan, run);

    size_t settings = rtk_list_length(options.set);
    for (const rtk_axis *axis = plan->axes; axis < plan->axes + plan->axis_count; axis++) {
        rtk_decimal_text room;
        snprintf(axis->setting, axis->setting_size, "%s=%s", axis->name, rtk_axis_value(axis, run, &room));
        if (axis->flag)
            rtk_flag_set(axis->flag, axis->setting + strlen(axis->name) + 1, NULL);
        else
            options.set[settings++] = axis->setting;
    }
    return options;
}

static uint64_t hash_text(const char *text, uint64_t hash) {
    return rtk_hash_bytes(text ? text : "", text ? strlen(text) + 1 : 0, hash);
}

static uint64_t hash_list(const char *const *list, uint64_t hash) {
    for (size_t i = 0; i < rtk_list_length(list); i++) hash = hash_text(list[i], hash);
    return hash_text(NULL, hash);
}

static uint64_t hash_flag(const rtk_flag *flag, uint64_t hash) {
    if (flag->on) return rtk_hash_bytes(flag->on, sizeof *flag->on, hash);
    if (flag->number) return rtk_hash_bytes(flag->number, sizeof *flag->number, hash);
    if (flag->real) return rtk_hash_bytes(flag->real, sizeof *flag->real, hash);
    return hash_text(*flag->text, hash);
}

uint64_t rtk_plan_hash(const rtk_plan *plan, uint64_t hash) {
    const rtk_game *game = plan->game;
    const rtk_options *options = &plan->options;
    const uint64_t numbers[] = {
        plan->first_seed,         plan->seed_count,     plan->shard,          plan->shard_count,
        (uint64_t)options->ticks, options->every,       options->autoplay,    options->random_input,
        options->check,           options->history_mib, rtk_hang_ms(options), rtk_plan_keeps_findings(plan)};
    const char *texts[] = {game->name, game->build, game->rules, options->find, rtk_plan_measures(plan)};

    hash = rtk_hash_bytes(numbers, sizeof numbers, hash);
    for (size_t i = 0; i < RTK_COUNT(texts); i++) hash = hash_text(texts[i], hash);
    for (size_t i = 0; i < game->usage.flag_count; i++) hash = hash_flag(&game->usage.flags[i], hash);
    return hash_list(options->vary, hash_list(options->set, hash));
}
