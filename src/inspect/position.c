/* A world is asked first, since a grid was told which field is the position. Otherwise names decide. */
#include "inspect/position.h"

#include "inspect/handles.h"
#include "state/regions.h"
#include "state/walk.h"
#include "world/grid_layout.h"
#include "world/sim.h"
#include "world/trait.h"

/* `start` is the offset in a row of the struct that the grid is for. */
static rtk_position_leaves grid_position(const rtk_grid_ *grid, size_t start) {
    rtk_position_leaves leaves = {.count = grid->axes};
    for (size_t i = 0; i < leaves.count; i++)
        leaves.axes[i] =
            (rtk_field_entry){.scalar = RTK_F32, .offset = start + grid->position + i * sizeof(float)};
    return leaves;
}

static rtk_position_leaves world_position(const rtk_world *world, const rtk_type *type) {
    const rtk_kind *kind = rtk_world_find_kind(world, type);
    if (kind && kind->type == type && kind->grid) return grid_position(kind->grid, 0);

    for (size_t i = 0; i < world->traits.count; i++) {
        const rtk_trait *trait = world->traits.items[i];
        for (size_t j = 0; trait->copy.grid && j < trait->members.count; j++)
            if (trait->members.items[j].holder == type)
                return grid_position(trait->copy.grid, trait->members.items[j].offset);
    }
    return (rtk_position_leaves){.count = 0};
}

rtk_position_leaves rtk_region_position(const rtk_sim *sim, uint32_t region) {
    rtk_position_leaves leaves = {.count = 0};
    const rtk_type *type = rtk_sim_region(sim, region).type;
    if (rtk_type_is_opaque(type) || rtk_is_lattice(rtk_sim_extents(sim, region))) return leaves;

    const rtk_world *world = rtk_world_of(sim);
    if (world) leaves = world_position(world, type);
    return leaves.count ? leaves : rtk_type_position(type);
}

rtk_position_leaves rtk_nested_position(const rtk_type *type, size_t start) {
    rtk_position_leaves leaves = rtk_type_position(type);
    if (leaves.count == rtk_type_entry_count(type)) leaves.count = 0;
    for (size_t i = 0; i < leaves.count; i++) leaves.axes[i].offset += start;
    return leaves;
}

rtk_position_leaves rtk_place_position_leaves(const rtk_sim *sim, const rtk_place *place) {
    const rtk_region region = rtk_sim_region(sim, place->region);
    rtk_walk walk;
    const bool looks_inside =
        !region.handles && !rtk_type_is_opaque(region.type) && rtk_walk_to(&walk, region.type, place->offset);
    for (size_t depth = looks_inside ? walk.depth : 0; depth > 0; depth--) {
        const rtk_position_leaves leaves =
            rtk_nested_position(walk.levels[depth].type, walk.levels[depth].start);
        if (leaves.count) return leaves;
    }
    return rtk_region_position(sim, place->region);
}

/* From the first of an entity's regions that has a position. They are row for row. */
static bool entity_position(const rtk_sim *sim, const rtk_place *place, rtk_vec3 *position) {
    const char *handles = rtk_sim_region(sim, place->region).handles;
    for (uint32_t i = 0; handles && i < rtk_sim_own_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        if (!region.handles || strcmp(region.handles, handles) != 0 || place->row >= rtk_row_count(&region))
            continue;

        const rtk_position_leaves leaves = rtk_region_position(sim, i);
        if (!leaves.count) continue;
        *position = rtk_position_load(&leaves, (const uint8_t *)region.data + place->row * region.type->size);
        return true;
    }
    return false;
}

bool rtk_place_position(const rtk_sim *sim, rtk_place *place, rtk_vec3 *position) {
    const uint8_t *row = rtk_place_find(sim, place);
    if (!row) return false;

    const rtk_extents cells = rtk_sim_extents(sim, place->region);
    if (rtk_is_lattice(cells)) {
        *position = rtk_cell_center(cells, place->row);
        return true;
    }

    const rtk_position_leaves leaves = rtk_place_position_leaves(sim, place);
    if (!leaves.count) return entity_position(sim, place, position);
    *position = rtk_position_load(&leaves, row);
    return true;
}
