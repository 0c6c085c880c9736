/* The inside of a world: its data, and the small operations that every part of it needs.
 *
 * The files of this folder form levels, and each uses only those before it:
 *
 * - data: column, number_set, kind, channel, choice, phase, world, lattice_copy, lattice, rebuild,
 * probe_hooks, parallel, ports, previous, regions, messages, task, queue
 * - spatial index: tree, grid_layout, sparse, packed, sparse_build, grid, scan, shape, sweep, tile, picks,
 *   filter, shortlist, the query files, trait, lattice_refresh
 * - running tasks: shortcuts, lane_scratch, lane_hits, loops, message_sort, schedule, plan, span,
 * lattice_update, update, entity_of
 * - write step: edits, claims, deliver, totals, shares, cull, population, births, orphans, commit
 * - the whole: alone, tick, sim, lifetime, rules, space_rules, start, direct, paths, perturb, probe
 *
 * State is ordinary or cosmetic, and the ordinary must not depend on the cosmetic in any way. Reads are kept
 * apart by the ports, and requests where they enter the library.
 *
 * To follow a tick, begin with tick.c. */
#ifndef RETICK_SRC_WORLD_H
#define RETICK_SRC_WORLD_H

#include "base/table.h"
#include "state/rules.h"
#include "world/channel.h"
#include "world/phase.h"

#include <stdatomic.h>

typedef struct rtk_probe rtk_probe;
typedef struct rtk_lane_scratch rtk_lane_scratch;

/* A system in one phase, a handler or a step: a function that a probe can time or blame. */
typedef struct {
    const char *name;
    bool is_handler;
} rtk_callable;

/* The event's handler or the step that has the world to itself. Its name is NULL while there is none. */
typedef struct {
    const char *name;
    bool is_step;
} rtk_lone_call;

/* One array of the state, as the simulation interface shows it. */
typedef struct {
    char name[2 * RTK_MAX_NAME + 2];
    rtk_column *column;
    rtk_kind *kind;         /* NULL for the header */
    rtk_kind *free_list_of; /* NULL unless it is a free list */
    rtk_role role;          /* of the kind; RTK_ROLE_GLOBAL for any other region of one row */
    size_t handles;         /* the index of the region that has its rows' entities, or 0 */
    rtk_bytes set_up;       /* if it is cosmetic: what it held before the first step */
} rtk_world_region;

/* The state that belongs to no kind. */
typedef struct {
    uint64_t seed;
    int64_t tick;
} rtk_world_header;

/* For tests, which set these before the world starts. */
typedef struct {
    bool no_shortcuts;
    bool always_lanes;        /* even where they are slower */
    uint32_t widths_left_out; /* the widest so many */
} rtk_shortcut_limits;

struct rtk_world {
    rtk_world_desc desc;
    rtk_shortcut_limits limits;
    bool has_one_thread;
    rtk_pool *pool; /* NULL if the game brought its own job system */
    rtk_world_header header;
    rtk_column header_column; /* a view of `header` */

    /* What set-up adds. */
    RTK_ARRAY(rtk_kind *) kinds; /* sorted by rtk_compare_kinds() */
    RTK_ARRAY(rtk_trait *) traits;
    rtk_table kinds_by_type; /* from the address of a kind's, a trait's or a part's field table */
    rtk_table kinds_by_tag;  /* from rtk_tag_of() a handle */
    RTK_ARRAY(rtk_phase) phases;
    RTK_ARRAY(const rtk_event_handler_ *) events;
    RTK_ARRAY(const rtk_type *) event_types; /* one for each of `events` */
    RTK_ARRAY(const rtk_type *) effects;
    RTK_ARRAY(rtk_message *) messages;
    RTK_ARRAY(rtk_callable) callables;
    rtk_heap *heap; /* optional, and the world's own */
    rtk_space_ space;
    rtk_rules rules;

    /* What starting derives from that. */
    RTK_ARRAY(rtk_world_region) regions;
    RTK_ARRAY(rtk_channel) channels;
    RTK_ARRAY(rtk_port_) ports;
    RTK_ARRAY(rtk_port_) ordinary_ports; /* the same with no view of cosmetic state; empty if there is none */
    const rtk_phase *first_ordinary_phase;
    rtk_number_set kinds_with_grid, kinds_with_previous, kinds_with_parent, cosmetic_kinds_with_parent;
    rtk_number_set cosmetic_lattices;
    uint64_t port_multiplier;
    uint32_t port_shift;

    /* The tick or event in hand. */
    const rtk_step *step; /* NULL between ticks and events */
    rtk_lone_call alone;
    const rtk_probe *probe;         /* optional */
    rtk_rng tick_key, round_key;    /* from which the random numbers of systems and of handlers are split */
    RTK_ARRAY(rtk_task_ *) active;  /* this phase's tasks, in order */
    RTK_ARRAY(rtk_task_ *) editors; /* those with writes to parts */
    rtk_desk desk;                  /* for the first job, which is often the only one */
    rtk_task_ *own_task;            /* stands in for the tasks of groups that skip them */
    rtk_ctx own_ctx;
    RTK_ARRAY(uint32_t) ancestry;                            /* room to seek orphans in */
    rtk_lane_scratch *_Atomic lane_scratch[RTK_MAX_THREADS]; /* that no task has borrowed */
    uint64_t ticks_run;                                      /* by this object, in seeks too */
    rtk_number_set changed; /* the kinds that the next phase must index anew */

    /* What callers may do now. */
    uint32_t timelines; /* how many have charge of the state */
    bool started;
    bool has_stepped;   /* so set-up is over */
    bool has_loans;     /* see trait.h */
    uint32_t detours;   /* in progress */
    bool has_teleports; /* from outside a tick, which wait for rtk_world_previous() */
    bool loading;       /* the regions are being overwritten, or what came was not valid */
    bool updating;      /* updates may be running */

    /* What they did wrong. */
    atomic_bool changed_in_update;
    rtk_error mistake;      /* the first one that had no call to fail; it waits for a step that is new */
    bool spawn_was_refused; /* as part of the mistake */
};

/* The kind that is `type`, or has it as a part. For a trait, or a part of several kinds, the trait's copy.
 * NULL if there is none. */
static inline rtk_kind *rtk_world_find_kind(const rtk_world *world, const rtk_type *type) {
    return rtk_table_get(&world->kinds_by_type, (uintptr_t)type).pointer;
}

/* As strcmp(), by their first names. The order of kinds decides that of neighbours and of requests, which
 * must depend neither on the order of adding nor on a renaming. */
int rtk_compare_kinds(const rtk_kind *a, const rtk_kind *b);

/* The kind whose tag a handle has. NULL if there is none. */
rtk_kind *rtk_world_kind_of(const rtk_world *world, rtk_entity entity);

static inline rtk_channel *rtk_world_channel(const rtk_world *world, uint32_t number) {
    assert(number < world->channels.count);
    return &world->channels.items[number];
}

/* For whatever changes a kind. */
static inline void rtk_world_note_change(rtk_world *world, rtk_kind *kind) {
    rtk_kind_note_change(kind);
    rtk_set_add(&world->changed, kind->number);
}

/* For whatever may have moved or replaced any kind. */
void rtk_world_note_all_changed(rtk_world *world);

/* How many of `count` spawns fit under the kind's maximum. The rest are counted and reported. */
size_t rtk_world_admit(const rtk_world *world, rtk_kind *kind, size_t count);

/* Where to note a mistake: NULL if there is one already. */
static inline rtk_error *rtk_world_mistake(rtk_world *world) {
    return world->mistake.status == RTK_OK ? &world->mistake : NULL;
}

/* Fails with the noted mistake, if any, and forgets it. */
bool rtk_world_report_mistake(rtk_world *world, rtk_error *error);

/* False, and the tick will fail, if an update is the caller. */
bool rtk_world_outside_update(rtk_world *world);

/* Makes a setting part of the identity of the rules. `owner` tells it from the same value elsewhere. */
void rtk_world_note_setting(rtk_world *world, const char *owner, const void *value, size_t size);

#endif
