/* The plan of a tick: a list of phases, each with a group of systems for each kind that it updates. */
#ifndef RETICK_SRC_WORLD_PHASE_H
#define RETICK_SRC_WORLD_PHASE_H

#include "world/choice.h"
#include "world/kind.h"
#include "world/number_set.h"

enum { RTK_MAX_NAME = 64 }; /* bytes, with the terminator */

typedef RTK_ARRAY(rtk_task_) rtk_tasks;

/* A set of uses has a bit for each rtk_use_. */
enum { RTK_ANY_USE = (1 << RTK_USES_) - 1 };
static inline bool rtk_may_use(uint32_t uses, rtk_use_ use) { return uses >> use & 1; }

static inline bool rtk_may_search(uint32_t uses) {
    return rtk_may_use(uses, RTK_USE_GRIDS_) || rtk_may_use(uses, RTK_USE_OWN_GRID_);
}

/* Where a group's systems write. */
typedef enum {
    RTK_WRITES_NOTHING,
    RTK_TO_BACK_BUFFER, /* which then changes places with the rows */
    RTK_IN_PLACE,
    RTK_IN_PLACE_FROM_COPY /* `self` is in a copy of a chunk of the rows */
} rtk_placement;

static inline bool rtk_is_in_place(rtk_placement placement) {
    return placement == RTK_IN_PLACE || placement == RTK_IN_PLACE_FROM_COPY;
}

/* Several systems take turns on so many bytes of rows, which stay in the nearest cache meanwhile. */
enum { RTK_CHUNK_BYTES = 16384 };

#define RTK_UNFIT_SEARCH "it makes a search that lanes cannot"

/* A system as one phase has it. */
typedef struct {
    const rtk_system_ *system;
    size_t offset;      /* in a row, of the trait that it is written for; or 0 */
    uint32_t callable;  /* an index into the world's callables */
    uint64_t name_hash; /* of the phase's name and the system's */

    /* Its shortcuts. */
    uint32_t uses;
    rtk_lanes_loop_ *lanes;  /* NULL if it cannot run in lanes, for the reason in `why_plain` */
    size_t fewest_for_lanes; /* entities; SIZE_MAX if there are none */
    rtk_width_ width;
    const char *why_plain;
    rtk_choice choice;
    _Atomic uint64_t search; /* the bytes of an rtk_search_, which any task may learn; until then 0 */
} rtk_phase_system;

static inline rtk_search_ rtk_search_of(const rtk_phase_system *entry) {
    const uint64_t bytes = atomic_load_explicit(&entry->search, memory_order_relaxed);
    rtk_search_ search;
    memcpy(&search, &bytes, sizeof search);
    return search;
}

/* The systems that one phase has for one kind. */
typedef struct {
    rtk_kind *kind;
    RTK_ARRAY(rtk_phase_system) systems; /* the writers in the order in which they were added */
    bool writes;                         /* whether any of them does */
    rtk_tasks tasks;                     /* kept from tick to tick, for their memory */

    /* Its shortcuts. */
    uint32_t uses; /* of all the systems */
    rtk_placement placement;
    bool is_in_cell_order;
    bool can_be_cut; /* the systems may take turns on parts of a task's rows */
    bool can_skip_tasks;
    bool has_several_writers;
    size_t few; /* fewer entities than this need just one call of a plain loop */

    rtk_bytes sleep; /* of a lattice: a byte for each patch */
} rtk_group;

typedef struct {
    char name[RTK_MAX_NAME];
    uint64_t name_hash;
    void (*step)(rtk_world *world, int64_t tick); /* if it has one, it has no groups */
    uint32_t step_callable;
    RTK_ARRAY(rtk_group) groups;
    uint32_t uses; /* of all its systems */
    bool needs_grids;
    size_t groups_that_skip_tasks;
    bool is_ordinary;      /* it has a step, or a system for a kind that is not cosmetic */
    rtk_number_set totals; /* the channels of the totals that it counts afresh */
} rtk_phase;

#endif
