/* The table through which updates find a type, with no search and no call. */
#include "world/world.h"

enum { TRIES_PER_SIZE = 200 };

static size_t port_index(const rtk_world *world, const rtk_type *type) {
    return (size_t)((uint64_t)(uintptr_t)type * world->multiplier >> world->shift);
}

static rtk_port_ *port_of(const rtk_world *world, const rtk_type *type) {
    return &world->ports.items[port_index(world, type)];
}

/* Leaves the table zeroed. */
static bool is_perfect(const rtk_world *world, const rtk_type *const *types, size_t count) {
    size_t placed = 0;
    for (; placed < count && !port_of(world, types[placed])->as_rows; placed++)
        port_of(world, types[placed])->as_rows = types[placed];
    for (size_t i = 0; i < placed; i++) port_of(world, types[i])->as_rows = NULL;
    return placed == count;
}

static bool find_perfect_hash(rtk_world *world, const rtk_type *const *types, size_t count) {
    rtk_rng rng = 0;
    for (uint32_t bits = 3;; bits++) {
        world->ports.count = (size_t)1 << bits;
        if (!rtk_array_reserve(&world->desc.allocator, &world->ports, world->ports.count)) return false;
        memset(world->ports.items, 0, world->ports.count * sizeof(rtk_port_));
        world->shift = 64 - bits;
        for (int i = 0; i < TRIES_PER_SIZE; i++) {
            world->multiplier = rtk_rng_bits(&rng) | 1;
            if (is_perfect(world, types, count)) return true;
        }
    }
}

bool rtk_ports_create(rtk_world *world) {
    const rtk_type *types[RTK_MAX_TYPES];
    if (world->kinds.count > RTK_MAX_TYPES)
        return rtk_fail(&world->mistake, RTK_ERROR_LIMIT, "a world cannot have more than %d types",
                        RTK_MAX_TYPES);
    for (size_t i = 0; i < world->kinds.count; i++) types[i] = world->kinds.items[i]->type;
    return find_perfect_hash(world, types, world->kinds.count) ||
           rtk_fail_memory(&world->mistake, "the world's types");
}

void rtk_ports_refresh(rtk_world *world) {
    for (size_t i = 0; i < world->kinds.count; i++) {
        const rtk_kind *kind = world->kinds.items[i];
        *port_of(world, kind->type) =
            (rtk_port_){.as_global = kind->role == RTK_ROLE_KIND ? NULL : kind->type,
                        .as_rows = kind->type,
                        .as_located = kind->grid ? kind->type : NULL,
                        .rows = kind->rows.items,
                        .entities = rtk_column_handles(&kind->handles),
                        .slots = kind->slots.items,
                        .grid = kind->grid,
                        .count = (uint32_t)kind->rows.count,
                        .slot_count = (uint32_t)kind->slots.count,
                        .first_index = kind->tag.index};
    }
}
