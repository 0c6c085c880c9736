/* Which runs a sweep has. A run's number is read as a number of mixed radix, whose first digit is the value
 * of the first --vary and whose last is the seed, so the plan takes no memory for a run. */
#ifndef RETICK_SRC_SWEEP_PLAN_H
#define RETICK_SRC_SWEEP_PLAN_H

#include "sweep/game.h"
#include "sweep/values.h"

enum { RTK_MOST_RUNS = 100 * 1000 * 1000, RTK_MOST_ROWS = 1000 * 1000 * 1000 };

/* A run's rows stay in memory until it ends, and are one record of the ledger. */
enum { RTK_MOST_ROWS_OF_A_RUN = 10 * 1000 * 1000 };

/* One --vary. */
typedef struct {
    const char *name;
    const rtk_flag *flag; /* NULL for a place */
    rtk_values values;
    rtk_values_type type; /* from the preflight */
    uint64_t stride;      /* runs from one value to the next */
    rtk_bytes texts;      /* what `name` and `values` point into, and then room for a run's "NAME=VALUE" */
    char *setting;        /* that room */
    size_t setting_size;
} rtk_axis;

typedef struct {
    const rtk_game *game;
    rtk_options options; /* the sweep's */
    uint64_t first_seed, seed_count;
    rtk_axis axes[RTK_MAX_REPEATS];
    size_t axis_count;
    rtk_bytes measures; /* the texts of all --measure, joined */
    uint64_t run_count; /* of all shards */
    uint64_t shard, shard_count;
} rtk_plan;

/* Refuses all that can be told without setting the game up. Free the plan even if this fails. */
bool rtk_plan_make(rtk_plan *plan, const rtk_game *game, const rtk_options *options, rtk_error *error);
void rtk_plan_free(rtk_plan *plan);

/* Adds to `hash` all that the plan and the game's flags say about the rows. */
uint64_t rtk_plan_hash(const rtk_plan *plan, uint64_t hash);

/* NULL if there are none. */
static inline const char *rtk_plan_measures(const rtk_plan *plan) {
    return (const char *)plan->measures.items;
}

static inline double rtk_plan_hang_seconds(const rtk_plan *plan) {
    return rtk_hang_ms(&plan->options) / 1000.0;
}

static inline bool rtk_plan_keeps_findings(const rtk_plan *plan) {
    return plan->options.findings || plan->options.random_input;
}

/* The jobs are this shard's runs, numbered from 0. */
static inline uint64_t rtk_plan_job_count(const rtk_plan *plan) {
    return (plan->run_count - plan->shard + plan->shard_count - 1) / plan->shard_count;
}
static inline uint64_t rtk_plan_run_of(const rtk_plan *plan, uint64_t job) {
    return job * plan->shard_count + plan->shard;
}

static inline uint64_t rtk_plan_seed(const rtk_plan *plan, uint64_t run) {
    return plan->first_seed + run % plan->seed_count;
}
static inline const char *rtk_axis_value(const rtk_axis *axis, uint64_t run, rtk_decimal_text *room) {
    return rtk_values_at(&axis->values, run / axis->stride % axis->values.count, room);
}

/* The index of the next value that must be tried to know that all fit: each of a list, and of a range the
 * first two and the last. */
static inline uint64_t rtk_axis_next_to_try(const rtk_axis *axis, uint64_t index) {
    return axis->values.list.count || index == 0 ? index + 1 : RTK_MAX(index + 1, axis->values.count - 1);
}

/* Sets the game's flags for a run, and gives its options, whose texts last until the next call. */
rtk_options rtk_plan_enter(const rtk_plan *plan, uint64_t run);

/* The same options, less those that describe a sweep. */
rtk_options rtk_without_sweep(rtk_options options);

/* Whether `text` is `name`, or gives it a value as "NAME=VALUE". */
static inline bool rtk_text_names(const char *text, const char *name) {
    const size_t length = strlen(name);
    return strncmp(text, name, length) == 0 && (!text[length] || text[length] == '=');
}

#endif
