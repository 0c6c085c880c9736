/* Adding the rules of space: which kinds have a position, and their grids. */
#include "base/float_mode.h"
#include "world/filter.h"
#include "world/grid.h"
#include "world/rules.h"

void rtk_world_add_grid_(rtk_world *world, const rtk_type *type, size_t position, float cell) {
    rtk_kind *kind = rtk_world_require_kind(world, type, "a grid");
    if (!kind) return;
    if (kind->grid) {
        rtk_fail(&world->mistake, RTK_ERROR_MISUSE, "%s has a position already", type->name);
        return;
    }

    rtk_world_note_setting(world, type->name, &position, sizeof position);
    rtk_world_note_setting(world, type->name, &cell, sizeof cell);

    /* The cells decide the order of neighbours, so their size must round as in a tick. */
    const rtk_float_mode callers_mode = rtk_float_mode_enter();
    rtk_grid_create(world, kind, position, cell, rtk_best_filter(), &world->mistake);
    rtk_float_mode_restore(callers_mode);
}
