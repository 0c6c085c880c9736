/* The inside of a world. */
#ifndef RETICK_SRC_WORLD_H
#define RETICK_SRC_WORLD_H

#include "state/rules.h"
#include "world/queue.h"

#include <stdatomic.h>

enum {
    /* Below this many entities a step runs on the caller's thread. */
    RTK_SMALL_WORK = 512,
    RTK_MAX_NAME = 64,
    RTK_RECENT_KINDS = 8
};

typedef struct rtk_probe rtk_probe;

/* A system in one phase, or a handler. */
typedef struct {
    const char *name;
    bool is_handler;
} rtk_callable;

typedef struct {
    const rtk_system_ *system;
    uint32_t callable;
    uint64_t name_hash;
    rtk_rng key; /* for this tick */
} rtk_rule;

typedef struct rtk_group rtk_group;

/* A share of a phase that one thread runs at a go. How work is split into tasks depends on the
 * state alone, and whatever tasks produce is merged in their order. */
struct rtk_task_ {
    rtk_world *world;
    rtk_kind *kind;
    const rtk_group *group; /* NULL in a task that delivers messages */
    uint32_t first, count;  /* entities in visiting order; or the slots to deliver to */
    const char *running;    /* the name of the system or handler */

    rtk_queue *first_queue;
    /* The tables of its desk, while it runs. */
    rtk_outbox_ *outboxes;
    rtk_queue **queues;
    uint16_t *parcels;
    bool has_messages, has_requests;

    const rtk_kind *pointed_at[RTK_RECENT_KINDS]; /* where rtk_entity_of() last found its pointers */

    /* Scratch for delivering. */
    RTK_ARRAY(uint32_t) draws;
    RTK_ARRAY(const rtk_claim_header_ *) contests;
    rtk_bytes winners;

    rtk_error error;
};

typedef RTK_ARRAY(rtk_task_) rtk_tasks;

typedef struct {
    uint32_t row;
} rtk_edit_header;

/* The record of a total. */
typedef struct {
    uint64_t offset;
    const char *text; /* the field, as the caller wrote it */
    rtk_fold_ op;
    rtk_value value;
} rtk_contribution;

/* The systems that one phase has for one kind. */
struct rtk_group {
    rtk_kind *kind;
    RTK_ARRAY(rtk_rule) rules;
    bool writes;
    rtk_tasks tasks;
};

typedef struct {
    char name[RTK_MAX_NAME];
    uint64_t name_hash;
    RTK_ARRAY(rtk_group) groups;
    rtk_number_set totals; /* the channels of those that it counts afresh */
} rtk_phase;

typedef struct {
    char name[2 * RTK_MAX_NAME + 2];
    rtk_column *column;
    rtk_kind *free_list_of; /* NULL unless it is a free list */
    rtk_role role;          /* only a kind's regions change size */
    size_t handles;         /* the index of the region that has its rows' entities, or 0 */
} rtk_world_region;

typedef struct {
    uint64_t seed;
    int64_t tick;
} rtk_world_header;

struct rtk_world {
    rtk_world_desc desc;
    rtk_pool *pool;
    rtk_world_header header;
    rtk_column header_column;
    const rtk_step *step; /* the tick or event in hand */
    rtk_rng tick_key, round_key;

    RTK_ARRAY(rtk_kind *) kinds; /* by name */
    rtk_kind_map kinds_by_type, kinds_by_tag;
    RTK_ARRAY(rtk_phase) phases;
    RTK_ARRAY(const rtk_event_handler_ *) events;
    RTK_ARRAY(const rtk_type *) event_types;
    RTK_ARRAY(const rtk_type *) effects;
    RTK_ARRAY(rtk_message *) messages;
    RTK_ARRAY(rtk_world_region) regions;
    RTK_ARRAY(rtk_channel) channels;
    RTK_ARRAY(rtk_callable) callables;
    rtk_rules rules;
    const rtk_probe *probe; /* optional */

    RTK_ARRAY(rtk_port_) ports;
    uint64_t multiplier;
    uint32_t shift;

    RTK_ARRAY(rtk_task_ *) active;  /* this phase's tasks, in order */
    RTK_ARRAY(rtk_task_ *) editors; /* those with writes to parts */
    rtk_desk desk;                  /* for the first job, which is often the only one */
    rtk_number_set changed;         /* the kinds that the next phase must prepare anew */
    uint32_t timelines;             /* how many have charge of the state */
    bool started;
    bool in_event;
    bool spawn_was_refused; /* as part of the mistake */
    bool loading;           /* the regions are being overwritten, or what came was not valid */
    bool updating;          /* updates may be running */
    atomic_bool changed_in_update;
    rtk_error mistake; /* the first one that had no call to fail; it waits for a step that is shown */
};

/* Where to note a mistake: NULL if there is one already. */
static inline rtk_error *rtk_world_mistake(rtk_world *world) {
    return world->mistake.status == RTK_OK ? &world->mistake : NULL;
}
/* Fails with the noted mistake, if any, and forgets it. */
bool rtk_world_settle(rtk_world *world, rtk_error *error);
/* False, and the tick will fail, if an update is the caller. */
bool rtk_world_outside_update(rtk_world *world);

/* The kind that is `type`, or has it as a part. */
rtk_kind *rtk_world_find_kind(const rtk_world *world, const rtk_type *type);
rtk_kind *rtk_world_kind_of(const rtk_world *world, rtk_entity entity);

/* How many of `count` spawns fit under the kind's maximum. The rest are counted and reported. */
size_t rtk_world_admit(const rtk_world *world, rtk_kind *kind, size_t count);

bool rtk_world_list_regions(rtk_world *world);

static inline rtk_port_ *rtk_port_for(const rtk_world *world, const rtk_type *type) {
    return &world->ports.items[(uint64_t)(uintptr_t)type * world->multiplier >> world->shift];
}
bool rtk_ports_create(rtk_world *world);
/* Brings a kind's ports up to date with where its rows are. */
void rtk_ports_refresh(const rtk_world *world, const rtk_kind *kind);

/* For whatever changes a kind within a tick. */
static inline void rtk_world_note_change(rtk_world *world, rtk_kind *kind) {
    kind->moved = true;
    rtk_set_add(&world->changed, kind->number);
}

/* Runs `count` jobs, in parallel if `work`, counted in entities, makes that worth it. */
void rtk_world_run(const rtk_world *world, rtk_job *job, void *data, uint32_t count, size_t work);

/* Puts the first `count` of `tasks`, made if need be, at the end of the active ones. */
bool rtk_world_activate(rtk_world *world, rtk_tasks *tasks, size_t count, rtk_kind *kind);
void rtk_tasks_free(const rtk_world *world, rtk_tasks *tasks);
/* The context has no entity or random key yet. */
typedef void rtk_task_body(rtk_task_ *task, rtk_ctx ctx);
/* Runs the active tasks from `first` on. Fails as the first of them that failed. */
bool rtk_world_run_tasks(rtk_world *world, rtk_task_body *body, size_t first, size_t work, rtk_error *error);

/* Where to note a task's failure: NULL if it has failed already. */
static inline rtk_error *rtk_task_error(rtk_task_ *task) {
    return task->error.status == RTK_OK ? &task->error : NULL;
}
void rtk_task_update(rtk_task_ *task, rtk_ctx ctx);

void rtk_totals_apply(rtk_world *world, const rtk_phase *phase, const rtk_channel *channel);
/* The write step, after the phase's own writes. */
bool rtk_world_commit(rtk_world *world, const rtk_phase *phase, rtk_error *error);
bool rtk_world_advance(rtk_world *world, const rtk_step *step);

#endif
