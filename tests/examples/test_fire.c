/* The forest fire's rules. Its counts are compared with a count of the cells themselves, and the classic
 * model with a flood fill. */
#include "fire/rules.h"
#include "support.h"

enum { WIDTH = 192, SIDE = 70, CELLS = SIDE * SIDE };

static rtk_world *fire_world(uint64_t seed, FireSettings settings) {
    rtk_world *world = new_world((rtk_world_desc){.seed = seed, .threads = 2});
    fire_game(&settings).setup(world, &settings);
    run_ticks(world, 0);
    return world;
}

static int32_t count_cover(rtk_world *world, Cover cover) {
    int32_t count = 0;
    RTK_WORLD_EACH (world, Cell, cell) count += cell->cover == cover;
    return count;
}

TEST(only_plants_burn_and_the_tally_counts_them) {
    rtk_world *world = fire_world(1, (FireSettings){WIDTH, NO_DENSITY});
    const int32_t plants = rtk_world_global(world, Land)->plants, water = count_cover(world, WATER);
    const Toll *toll = rtk_world_global(world, Toll);
    for (int tick = 0; tick < 200; tick++) {
        const int32_t burning = count_cover(world, FLAMES);
        run_ticks(world, 1);
        toll = rtk_world_global(world, Toll);
        assert_int_equal(rtk_world_global(world, Tally)->burning, burning);
        assert_int_equal(toll->burnt, count_cover(world, ASH));
    }

    assert_int_equal(count_cover(world, PLANTS) + count_cover(world, FLAMES) + toll->burnt, plants);
    assert_int_equal(count_cover(world, WATER), water);
    assert_true(water > 0 && toll->burnt > plants / 20 && toll->lit_by_cinders > 0);
    rtk_world_destroy(world);
}

TEST(a_torch_lights_the_cell_under_it_and_nothing_outside_the_land) {
    rtk_world *world = fire_world(1, (FireSettings){WIDTH, NO_DENSITY});
    const rtk_sim sim = rtk_world_sim(world);
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));

    const uint64_t before = hash_of(sim);
    const Torch idle[] = {{{0.5f, 0.5f}, false}, {{-0.1f, 0.5f}, true}, {{0.5f, 1}, true}, {{NAN, 0}, true}};
    for (size_t i = 0; i < COUNT(idle); i++)
        OK(rtk_timeline_record(timeline, rtk_sim_event(&sim, Torch, 0, &idle[i]), &error));
    assert_int_equal(hash_of(sim), before);

    const int32_t height = rtk_world_global(world, Land)->height, y = height / 4;
    int32_t x = WIDTH - 1;
    while (x > 0 && rtk_world_cell(world, Cell, x, y)->cover != PLANTS) x--;
    const Torch torch = {{((float)x + 0.5f) / WIDTH, ((float)y + 0.5f) / (float)height}, true};
    OK(rtk_timeline_record(timeline, rtk_sim_event(&sim, Torch, 0, &torch), &error));
    assert_int_equal(rtk_world_cell(world, Cell, x, y)->cover, FLAMES);

    rtk_timeline_destroy(timeline);
    rtk_world_destroy(world);
}

/* Gives each cell the tick in which it should burn, or 0: a breadth-first fill from the left edge. */
static void flood(const Cell *cells, int ticks[CELLS]) {
    int queue[CELLS], count = 0;
    for (int i = 0; i < CELLS; i++) {
        ticks[i] = i % SIDE == 0 && cells[i].cover != SOIL;
        if (ticks[i]) queue[count++] = i;
    }
    for (int next = 0; next < count; next++) {
        const int at = queue[next], x = at % SIDE;
        const int sides[] = {at - SIDE, at + SIDE, x > 0 ? at - 1 : -1, x < SIDE - 1 ? at + 1 : -1};
        for (size_t i = 0; i < COUNT(sides); i++) {
            const int side = sides[i];
            if (side < 0 || side >= CELLS || ticks[side] || cells[side].cover == SOIL) continue;
            ticks[side] = ticks[at] + 1;
            queue[count++] = side;
        }
    }
}

/* True if the fire crossed. */
static bool compare_with_flood(uint64_t seed, double density) {
    rtk_world *world = fire_world(seed, (FireSettings){SIDE, density});
    const int32_t trees = CELLS - count_cover(world, SOIL);
    assert_int_equal(rtk_world_global(world, Land)->plants, trees);
    assert_true(fabs((double)trees / CELLS - density) < 0.03);
    int ticks[CELLS];
    flood(rtk_world_rows(world, Cell), ticks);

    for (int tick = 1; rtk_world_global(world, Tally)->burning; tick++) {
        const Cell *cells = rtk_world_rows(world, Cell);
        int wrong = 0;
        for (int i = 0; i < CELLS; i++) wrong += (cells[i].cover == FLAMES) != (ticks[i] == tick);
        assert_int_equal(wrong, 0);
        run_ticks(world, 1);
    }

    int burnt = 0, column = 0;
    for (int i = 0; i < CELLS; i++) {
        burnt += ticks[i] > 0;
        if (ticks[i] && i % SIDE > column) column = i % SIDE;
    }
    assert_int_equal(rtk_world_global(world, Toll)->burnt, burnt);
    assert_int_equal(rtk_world_global(world, Front)->column, column);
    assert_int_equal(rtk_world_global(world, Front)->crossed, column == SIDE - 1);
    rtk_world_destroy(world);
    return column == SIDE - 1;
}

TEST(the_classic_fire_spreads_as_a_flood_fill_does) {
    assert_false(compare_with_flood(1, 0));
    assert_true(compare_with_flood(1, 1));
    int crossings = 0;
    for (uint64_t seed = 0; seed < 10; seed++) crossings += compare_with_flood(seed, 0.593);
    assert_in_range(crossings, 1, 9);
}

RUN_TESTS(CASE(the_classic_fire_spreads_as_a_flood_fill_does),
          CASE(only_plants_burn_and_the_tally_counts_them),
          CASE(a_torch_lights_the_cell_under_it_and_nothing_outside_the_land))
