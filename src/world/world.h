/* The inside of a world. */
#ifndef RETICK_SRC_WORLD_H
#define RETICK_SRC_WORLD_H

#include "world/kind.h"

#include <stdatomic.h>

enum {
    /* Below this many entities a step runs on the caller's thread. */
    RTK_SMALL_WORK = 512,
    RTK_MAX_NAME = 64
};

typedef struct {
    const rtk_system_ *system;
    uint64_t name_hash;
    rtk_rng key; /* for this tick */
} rtk_rule;

typedef struct rtk_group rtk_group;

/* A share of a phase that one thread runs at a go. How work is split into tasks depends on the
 * state alone, and whatever tasks produce is merged in their order. */
struct rtk_task_ {
    rtk_world *world;
    const rtk_group *group;
    uint32_t first, count; /* in visiting order */
    const rtk_system_ *running;
    rtk_error error;
};

typedef RTK_ARRAY(rtk_task_) rtk_tasks;

/* The systems that one phase has for one kind. */
struct rtk_group {
    rtk_kind *kind;
    RTK_ARRAY(rtk_rule) rules;
    bool writes;
    rtk_tasks tasks;
};

typedef struct {
    char name[RTK_MAX_NAME];
    RTK_ARRAY(rtk_group) groups;
} rtk_phase;

typedef struct {
    char name[2 * RTK_MAX_NAME + 2];
    rtk_column *column;
    bool fixed; /* always one row */
} rtk_world_region;

typedef struct {
    uint64_t seed;
} rtk_world_header;

struct rtk_world {
    rtk_world_desc desc;
    rtk_pool *pool;
    rtk_world_header header;
    rtk_column header_column;
    int64_t tick;

    RTK_ARRAY(rtk_kind *) kinds; /* by name */
    RTK_ARRAY(rtk_phase) phases;
    RTK_ARRAY(const rtk_event_handler_ *) events;
    RTK_ARRAY(const rtk_type *) event_types;
    RTK_ARRAY(rtk_world_region) regions;

    RTK_ARRAY(rtk_port_) ports;
    uint64_t multiplier;
    uint32_t shift;

    RTK_ARRAY(rtk_task_ *) active; /* this phase's tasks, in order */
    bool started;
    bool loading;  /* the regions are being overwritten, or what came was not valid */
    bool updating; /* updates may be running */
    atomic_bool changed_in_update;
    rtk_error mistake; /* the first one that had no call to fail */
};

/* Where to note a mistake: NULL if there is one already. */
static inline rtk_error *rtk_world_mistake(rtk_world *world) {
    return world->mistake.status == RTK_OK ? &world->mistake : NULL;
}
/* Fails with the noted mistake, if any, and forgets it. */
bool rtk_world_settle(rtk_world *world, rtk_error *error);
/* False, and the tick will fail, if an update is the caller. */
bool rtk_world_outside_update(rtk_world *world);

rtk_kind *rtk_world_find_kind(const rtk_world *world, const rtk_type *type);
rtk_kind *rtk_world_kind_of(const rtk_world *world, rtk_entity entity);

bool rtk_world_list_regions(rtk_world *world);

bool rtk_ports_create(rtk_world *world);
/* Brings the ports up to date with where the rows are. */
void rtk_ports_refresh(rtk_world *world);

/* Runs `count` jobs, in parallel if `work`, counted in entities, makes that worth it. */
void rtk_world_run(const rtk_world *world, rtk_job *job, void *data, uint32_t count, size_t work);

/* Puts the first `count` of `tasks`, made if need be, at the end of the active ones. */
bool rtk_world_activate(rtk_world *world, rtk_tasks *tasks, size_t count);
/* Runs the active tasks from `first` on. `job` gets their array. Fails as the first of them that failed. */
bool rtk_world_run_tasks(rtk_world *world, rtk_job *job, size_t first, size_t work, rtk_error *error);

/* Gives a context for `kind`, with no entity or random key yet. */
rtk_ctx rtk_task_begin(rtk_task_ *task, const rtk_kind *kind);
/* Where to note a task's failure: NULL if it has failed already. */
static inline rtk_error *rtk_task_error(rtk_task_ *task) {
    return task->error.status == RTK_OK ? &task->error : NULL;
}
void rtk_task_report_misuse(rtk_task_ *task, uint32_t misuse, const rtk_type *type);
void rtk_task_update(void *tasks, uint32_t index);

bool rtk_world_advance(rtk_world *world, const rtk_step *step);

#endif
