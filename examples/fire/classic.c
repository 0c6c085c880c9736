/* The classic forest-fire model, which --density chooses. Each cell of a square has a tree by chance, and
 * those at the left edge are lit. A tree burns for one tick, and lights the trees at its four sides.
 *
 * Chance comes in only when the trees are planted. A seed draws the same number for a cell at any density, so
 * a denser forest has all the trees of a sparser one. */
#include "rules.h"

RTK_TYPE(Front, column, crossed);

/* Ash keeps a glow, so that the way that the fire took can be seen. */
enum { COOLING = 16, LAST_HEAT = UINT8_MAX - 7 * COOLING, TREE_FUEL = 215 };

static bool is_alight(const Cell *cell) { return cell->cover == FLAMES; }

static void spread(rtk_ctx *ctx, const Cell *self, Cell *next) {
    const int flames = is_alight(rtk_neighbour(ctx, Cell, -1, 0)) +
                       is_alight(rtk_neighbour(ctx, Cell, 1, 0)) +
                       is_alight(rtk_neighbour(ctx, Cell, 0, -1)) + is_alight(rtk_neighbour(ctx, Cell, 0, 1));
    if (self->heat > LAST_HEAT) next->heat = (uint8_t)(self->heat - COOLING);
    if (self->cover == PLANTS && flames) {
        next->cover = FLAMES;
        next->heat = UINT8_MAX;
    }
    if (!is_alight(self)) return;

    const int32_t column = rtk_here(ctx).x;
    next->cover = ASH;
    rtk_total_add(ctx, Tally, burning, 1);
    rtk_total_add(ctx, Toll, burnt, 1);
    rtk_total_max(ctx, Front, column, column);
    if (column == rtk_global(ctx, Land)->width - 1) rtk_total_max(ctx, Front, crossed, 1);
}
RTK_SYSTEM(spread, Cell);

static void plant(rtk_world *world, Land land, double density) {
    rtk_rng rng = rtk_world_rng(world, 0);
    int32_t lit = 0;
    for (int32_t y = 0; y < land.height; y++) {
        for (int32_t x = 0; x < land.width; x++) {
            const bool has_tree = (double)rtk_rng_float(&rng, 0, 1) < density;
            const uint8_t light = (uint8_t)rtk_rng_float(&rng, 110, 255);
            Cell *cell = rtk_world_edit_cell(world, Cell, x, y);
            if (!has_tree)
                *cell = (Cell){.cover = SOIL, .light = light};
            else if (x > 0)
                *cell = (Cell){.cover = PLANTS, .fuel = TREE_FUEL, .light = light};
            else
                *cell = (Cell){.cover = FLAMES, .fuel = TREE_FUEL, .heat = UINT8_MAX, .light = light};
            land.plants += has_tree;
            lit += is_alight(cell);
        }
    }
    *rtk_world_edit_global(world, Land) = land;
    rtk_world_edit_global(world, Tally)->burning = lit;
}

void set_up_classic(rtk_world *world, int32_t width, double density) {
    rtk_world_add_lattice(world, Cell,
                          &(rtk_lattice_desc){.width = (uint32_t)width, .height = (uint32_t)width});
    rtk_world_add_global(world, Land);
    rtk_world_add_global(world, Toll);
    rtk_world_add_global(world, Front);
    rtk_world_add_total(world, "burn", Tally);
    rtk_world_add_system(world, "burn", spread);
    plant(world, (Land){.width = width, .height = width}, density);
}
