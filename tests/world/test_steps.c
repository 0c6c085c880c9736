/* Steps between phases. One test changes a world at random from two steps, among systems that move, kill and
 * search, and does the same to a plain array. The others are each about one rule. */
#include "support.h"

#include "state/rules.h"

#include <string.h>

typedef struct {
    rtk_vec2 position;
} Spot;
typedef struct {
    Spot spot;
    rtk_entity parent;
    uint32_t id, doom, neighbours, crates_near, mass_seen;
} Crate;
typedef struct {
    uint32_t mass;
} Load;
typedef struct {
    uint32_t crates;
} Tally;
typedef struct {
    uint8_t heat;
} Cell;
typedef struct {
    uint32_t age;
} Spark;
RTK_TYPE(Spot, position);
RTK_TYPE(Crate, RTK_NESTED(spot, Spot), parent, id, doom, neighbours, crates_near, mass_seen);
RTK_TYPE(Load, mass);
RTK_TYPE(Tally, crates);
RTK_TYPE(Cell, heat);
RTK_TYPE(Spark, age);

/* The model. An entity's id is its index. */

enum { TICKS = 150, MOST_CRATES = TICKS * 2 * 6, CELLS = 200 };
#define REACH 2.5f

typedef struct {
    rtk_entity entity;
    bool is_alive, has_jumped;
    uint32_t parent, doom, mass; /* a parent is one more than its id */
    float x, previous_x;
} model_crate;

static struct {
    model_crate crates[MOST_CRATES];
    uint32_t count, orphans;
    uint8_t heat[CELLS];
    rtk_rng rng;
} model;

#define EACH_LIVING(crate) \
    for (model_crate * (crate) = model.crates; (crate) < model.crates + model.count; (crate)++) \
        if ((crate)->is_alive)

static uint32_t draw_below(uint32_t end) { return (uint32_t)rtk_rng_int(&model.rng, 0, (int32_t)end - 1); }

/* A parent is older than its child, so one pass will do. */
static void model_orphans(void) {
    EACH_LIVING(crate) {
        crate->is_alive = !crate->parent || model.crates[crate->parent - 1].is_alive;
        model.orphans += !crate->is_alive;
    }
}

static void expect_same_entities(rtk_world *world) {
    uint32_t count = 0;
    EACH_LIVING(crate) {
        const Crate *real = rtk_world_get(world, Crate, crate->entity);
        assert_true(real && real->spot.position.x == crate->x);
        assert_int_equal(rtk_world_get(world, Load, crate->entity)->mass, crate->mass);
        count++;
    }
    assert_int_equal(rtk_world_count(world, Spot), count);
    const Spot *spots = rtk_world_rows(world, Spot);
    for (uint32_t row = 0; row < count; row++)
        assert_true(spots[row].position.x == model.crates[rtk_world_rows(world, Crate)[row].id].x);
}

/* The systems, each with its model. */

static void slide(rtk_ctx *ctx, const Crate *self, Crate *next) {
    next->spot.position.x = self->spot.position.x + 1;
    if (self->doom == rtk_tick(ctx)) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(slide, Crate);

static void spread(rtk_ctx *ctx, const Cell *self, Cell *next) {
    const uint8_t left = rtk_neighbour(ctx, Cell, -1, 0)->heat;
    next->heat = (uint8_t)((self->heat + left) / 3);
}
RTK_SYSTEM(spread, Cell);

static void model_moving(int64_t tick) {
    EACH_LIVING(crate) {
        crate->x++;
        crate->is_alive = crate->doom != tick;
    }
    model_orphans();

    uint8_t old[CELLS];
    memcpy(old, model.heat, CELLS);
    for (int x = 0; x < CELLS; x++) model.heat[x] = (uint8_t)((old[x] + old[x ? x - 1 : 0]) / 3);
}

static void look(rtk_ctx *ctx, const Crate *self, Crate *next) {
    next->neighbours = next->crates_near = 0;
    RTK_EACH_NEAR (ctx, Spot, other, self->spot.position, REACH) next->neighbours++;
    RTK_EACH_NEAR (ctx, Crate, other, self->spot.position, REACH) next->crates_near++;
    next->mass_seen = rtk_get(ctx, Load, rtk_self(ctx))->mass;
    rtk_total_add(ctx, Tally, crates, 1);
}
RTK_SYSTEM(look, Crate);

static void expect_what_was_seen(rtk_world *world) {
    uint32_t count = 0;
    EACH_LIVING(crate) {
        uint32_t neighbours = 0;
        EACH_LIVING(other) neighbours += other != crate && fabsf(other->x - crate->x) < REACH;
        const Crate *real = rtk_world_get(world, Crate, crate->entity);
        assert_int_equal(real->neighbours, neighbours);
        assert_int_equal(real->crates_near, neighbours);
        assert_int_equal(real->mass_seen, crate->mass);
        count++;
    }
    assert_int_equal(rtk_world_global(world, Tally)->crates, count);
    assert_memory_equal(rtk_world_rows(world, Cell), model.heat, CELLS);
}

/* The steps. */

static void spawn_crate(rtk_world *world, int64_t tick) {
    model_crate *crate = &model.crates[model.count];
    *crate = (model_crate){.is_alive = true, .has_jumped = true, .x = (float)draw_below(40)};
    crate->doom = (uint32_t)tick + 1 + draw_below(30);
    if (model.count > 8 && draw_below(2)) crate->parent = model.count - draw_below(8);

    const rtk_entity parent = crate->parent ? model.crates[crate->parent - 1].entity : (rtk_entity){0};
    *rtk_world_spawn(world, Crate, &crate->entity) =
        (Crate){.spot = {{crate->x, 0}}, .parent = parent, .id = model.count++, .doom = crate->doom};
}

static void edit_all_rows(rtk_world *world) {
    uint32_t count;
    Load *loads = rtk_world_edit_rows(world, Load, &count);
    Crate *crates = rtk_world_edit_rows(world, Crate, &count);
    (void)rtk_world_rows(world, Spot); /* a copy that must not go stale */
    for (uint32_t row = 0; row < count; row++) {
        model_crate *crate = &model.crates[crates[row].id];
        crates[row].spot.position.x = crate->x += (float)draw_below(3);
        loads[row].mass = crate->mass = draw_below(100);
    }
}

static void heat_a_cell(rtk_world *world) {
    uint32_t count;
    const uint32_t x = draw_below(CELLS);
    Cell *cell = draw_below(2) ? rtk_world_edit_rows(world, Cell, &count) + x
                               : rtk_world_edit_cell(world, Cell, (int32_t)x, 0);
    cell->heat = model.heat[x] = 250;
}

static void meddle_once(rtk_world *world, int64_t tick) {
    const uint32_t choice = draw_below(20);
    model_crate *crate = &model.crates[model.count - 1 - draw_below(model.count < 20 ? model.count : 20)];
    if (choice < 10) {
        spawn_crate(world, tick);
    } else if (choice < 13) {
        rtk_world_remove(world, crate->entity);
        crate->is_alive = false;
    } else if (choice < 17 && crate->is_alive) {
        rtk_world_edit(world, Spot, crate->entity)->position.x = crate->x = (float)draw_below(40);
        if (choice < 15) rtk_world_teleport(world, crate->entity);
        crate->has_jumped |= choice < 15;
    } else if (choice == 17) {
        edit_all_rows(world);
    } else if (choice == 18) {
        heat_a_cell(world);
    }
}

static void meddle(rtk_world *world, int64_t tick) {
    expect_same_entities(world);
    if (!model.count) spawn_crate(world, tick);
    for (uint32_t left = draw_below(6); left > 0; left--) meddle_once(world, tick);
    expect_same_entities(world);
    model_orphans();
}

static void meddle_again(rtk_world *world, int64_t tick) {
    model_moving(tick);
    meddle(world, tick);
}

static rtk_world *new_warehouse(uint32_t threads) {
    rtk_world *world = new_world((rtk_world_desc){.threads = threads});
    rtk_world_add_kind(world, Crate);
    rtk_world_add_part(world, Crate, Load);
    rtk_world_add_trait(world, Spot);
    rtk_world_add_parent(world, Crate, parent);
    rtk_world_keep_previous(world, Crate);
    rtk_world_add_grid(world, Spot, position, 4);
    rtk_world_add_grid(world, Crate, spot.position, 4);
    rtk_world_add_lattice(world, Cell, &(rtk_lattice_desc){.width = CELLS, .height = 1});
    rtk_world_add_total(world, "look", Tally);

    rtk_world_add_step(world, meddle);
    rtk_world_add_system(world, "move", slide);
    rtk_world_add_system(world, "move", spread);
    rtk_world_add_step(world, meddle_again);
    rtk_world_add_system(world, "look", look);
    OK(rtk_world_start(world, &error));
    return world;
}

static void expect_previous(rtk_world *world) {
    const Crate *crates = rtk_world_rows(world, Crate), *before = rtk_world_previous(world, Crate);
    const Spot *spots_before = rtk_world_previous(world, Spot);
    for (uint32_t row = 0; row < rtk_world_count(world, Crate); row++) {
        const model_crate *crate = &model.crates[crates[row].id];
        const float expected = crate->has_jumped ? crate->x : crate->previous_x;
        assert_true(before[row].spot.position.x == expected && spots_before[row].position.x == expected);
    }
}

TEST(steps_among_systems_match_a_model) {
    for (uint32_t seed = 1; seed <= 4; seed++) {
        memset(&model, 0, sizeof model);
        model.rng = rtk_mix(seed);
        rtk_world *world = new_warehouse(1 + seed % 2);
        for (int tick = 1; tick <= TICKS; tick++) {
            EACH_LIVING(crate) {
                crate->previous_x = crate->x;
                crate->has_jumped = false;
            }
            run_ticks(world, 1);
            expect_same_entities(world);
            expect_what_was_seen(world);
            expect_previous(world);
        }
        assert_true(model.orphans > 20);
        rtk_world_destroy(world);
    }
}

/* Single rules. */

static void (*deed)(rtk_world *world);
static void act(rtk_world *world, int64_t tick) {
    (void)tick;
    if (deed) deed(world);
}

static void fade(rtk_ctx *ctx, const Spark *self, Spark *next) {
    (void)ctx;
    next->age = self->age + 1;
}
RTK_SYSTEM(fade, Spark);

static rtk_world *new_stage(rtk_world_desc desc) {
    deed = NULL;
    rtk_world *world = new_world(desc);
    rtk_world_add_kind(world, Crate);
    rtk_world_add_kind(world, Spark);
    rtk_world_set_cosmetic(world, Spark);
    rtk_world_add_trait(world, Spot);
    rtk_world_keep_previous(world, Crate);
    rtk_world_spawn(world, Crate, NULL);
    return world;
}

static void read_sparks(rtk_world *world) { (void)rtk_world_count(world, Spark); }
static void read_previous(rtk_world *world) { (void)rtk_world_previous(world, Crate); }
static void give_up(rtk_world *world) { rtk_world_fail(world, "no luck"); }
static void edit_sparks(rtk_world *world) {
    uint32_t count;
    (void)rtk_world_edit_rows(world, Spark, &count);
    assert_int_equal(count, 0);
}
static void edit_a_trait(rtk_world *world) {
    uint32_t count;
    (void)rtk_world_edit_rows(world, Spot, &count);
    assert_int_equal(count, 0);
}
static void tick_again(rtk_world *world) {
    FAILS(rtk_world_tick(world, &error), RTK_ERROR_MISUSE, "a step cannot run its own world");
}

TEST(a_mistake_fails_its_own_tick_and_names_the_step) {
    const struct {
        void (*deed)(rtk_world *world);
        rtk_status status;
        const char *text;
    } cases[] = {{read_sparks, RTK_ERROR_MISUSE, "the step act reads Spark, which is cosmetic"},
                 {edit_sparks, RTK_ERROR_MISUSE, "the step act edits Spark"},
                 {read_previous, RTK_ERROR_MISUSE, "the step act reads the previous Crate"},
                 {edit_a_trait, RTK_ERROR_MISUSE, "its rows are a copy"},
                 {give_up, RTK_ERROR_DATA, "phase act: no luck"}};
    rtk_world *world = new_stage((rtk_world_desc){0});
    rtk_world_add_step(world, act);
    OK(rtk_world_start(world, &error));
    for (size_t i = 0; i < COUNT(cases); i++) {
        deed = cases[i].deed;
        FAILS(rtk_world_tick(world, &error), cases[i].status, cases[i].text);
        deed = tick_again;
        run_ticks(world, 1);
    }
    rtk_world_destroy(world);
}

static void refuses_to_start(rtk_world *world, rtk_status status, const char *text) {
    FAILS(rtk_world_start(world, &error), status, text);
    rtk_world_destroy(world);
}

TEST(a_step_has_a_name_of_its_own) {
    for (int clash = 0; clash < 3; clash++) {
        rtk_world *world = new_stage((rtk_world_desc){0});
        if (clash == 0) rtk_world_add_system(world, "act", slide);
        rtk_world_add_step(world, act);
        if (clash == 1) rtk_world_add_system(world, "act", slide);
        if (clash == 2) rtk_world_add_step(world, act);
        refuses_to_start(world, RTK_ERROR_MISUSE, "the step act has the name of another");
    }

    rtk_world *world = new_stage((rtk_world_desc){0});
    rtk_world_add_step(world, act);
    rtk_world_add_total(world, "act", Tally);
    refuses_to_start(world, RTK_ERROR_MISUSE, "names a phase that has no system");
}

static void nudge_and_spark(rtk_world *world) {
    uint32_t count;
    Crate *crate = rtk_world_edit_rows(world, Crate, &count);
    crate->spot.position.x = 2 * crate->spot.position.x + rtk_world_dt(world);
    rtk_world_spawn(world, Spark, NULL);
    rtk_world_emit(world, Load, 0, &(Load){7});
}

static void hear(void *heard, const rtk_effect *effect) {
    *(uint32_t *)heard += ((const Load *)effect->data)->mass;
}

/* Gives the identity of the rules' settings. */
static uint64_t run_in_order(bool step_is_first, bool has_cosmetic_phase, float expected_x) {
    uint32_t heard = 0;
    rtk_world *world = new_stage((rtk_world_desc){.tick_rate = 4, .effects = {hear, &heard}});
    if (has_cosmetic_phase) rtk_world_add_system(world, "move", fade);
    if (step_is_first) rtk_world_add_step(world, act);
    rtk_world_add_system(world, "move", slide);
    if (!step_is_first) rtk_world_add_step(world, act);
    OK(rtk_world_start(world, &error));

    deed = nudge_and_spark;
    run_ticks(world, 1);
    assert_true(rtk_world_rows(world, Crate)->spot.position.x == expected_x);
    assert_int_equal(rtk_world_rows(world, Spark)->age, step_is_first && has_cosmetic_phase);
    assert_int_equal(heard, 7);

    const uint64_t settings = rtk_world_sim(world).rules_->settings;
    rtk_world_destroy(world);
    return settings;
}

TEST(a_step_keeps_its_place_whatever_is_cosmetic) {
    const uint64_t first = run_in_order(true, false, 1.25f), last = run_in_order(false, false, 2.25f);
    assert_int_equal(run_in_order(true, true, 1.25f), first);
    assert_int_equal(run_in_order(false, true, 2.25f), last);
    assert_int_not_equal(first, last);
}

TEST(a_trait_comes_to_rest_when_a_step_leaves_it_alone) {
    rtk_world *world = new_stage((rtk_world_desc){.tick_rate = 1});
    rtk_world_add_step(world, act);
    OK(rtk_world_start(world, &error));
    for (int tick = 0; tick < 2; tick++) {
        deed = tick ? NULL : nudge_and_spark;
        run_ticks(world, 1);
        assert_true(rtk_world_previous(world, Spot)->position.x == (float)tick);
    }
    rtk_world_destroy(world);
}

/* Heaps. */

static rtk_heap *heap;
static bool system_allocates, system_fails;

static void sneak(rtk_ctx *ctx, const Crate *self) {
    (void)self;
    if (rtk_tick(ctx) != 2) return;
    if (system_allocates) rtk_heap_malloc(heap, 10);
    if (system_fails) rtk_spawn(ctx, Load);
}
RTK_READER(sneak, Crate);

static void spawn_and_overfill(rtk_world *world) {
    rtk_world_spawn(world, Crate, NULL)->id = 9;
    if (!rtk_heap_malloc(heap, 2 << 20)) rtk_heap_abandon(heap);
    fail_msg("the step went on");
}

static rtk_world *new_stage_with_heap(void) {
    rtk_world *world = new_stage((rtk_world_desc){0});
    heap = rtk_world_add_heap(world, &(rtk_heap_desc){.reserve = 1 << 20});
    rtk_world_add_step(world, act);
    rtk_world_add_system(world, "last", sneak);
    return world;
}

TEST(a_mistake_in_a_heaps_set_up_fails_the_start) {
    rtk_world *world = new_stage_with_heap();
    assert_null(rtk_heap_malloc(heap, 2 << 20));
    refuses_to_start(world, RTK_ERROR_MEMORY, "the heap has no room");
}

TEST(a_tick_that_fails_for_the_heap_is_undone) {
    rtk_world *world = new_stage_with_heap();
    OK(rtk_world_start(world, &error));
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = rtk_world_sim(world)}, &timeline, &error));

    deed = spawn_and_overfill;
    FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_MEMORY, "tick 1, phase act: the heap has no room");
    assert_int_equal(rtk_world_count(world, Crate), 1);
    deed = NULL;
    OK(rtk_timeline_step(timeline, &error));

    system_allocates = true;
    FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_MISUSE,
          "phase last: a system or a handler used the heap");
    system_allocates = false;
    OK(rtk_timeline_step(timeline, &error));

    uint32_t count;
    (void)rtk_world_edit_rows(world, Crate, &count);
    assert_int_equal(count, 0);
    FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_MISUSE, "only by an event or a step");
    OK(rtk_timeline_step(timeline, &error));
    rtk_timeline_destroy(timeline);
    rtk_world_destroy(world);
}

TEST(a_world_with_no_timeline_goes_on_after_such_a_tick) {
    rtk_world *world = new_stage_with_heap();
    OK(rtk_world_start(world, &error));
    deed = spawn_and_overfill;
    FAILS(rtk_world_tick(world, &error), RTK_ERROR_MEMORY, "the heap has no room");
    assert_int_equal(rtk_world_count(world, Crate), 2);
    (void)rtk_world_count(world, Spark); /* which would be a mistake if the step had not ended */

    deed = NULL;
    system_allocates = system_fails = true;
    FAILS(rtk_world_tick(world, &error), RTK_ERROR_MISUSE, "Load");
    system_allocates = system_fails = false;
    run_ticks(world, 1);
    rtk_world_destroy(world);
}

RUN_TESTS(CASE(steps_among_systems_match_a_model), CASE(a_mistake_fails_its_own_tick_and_names_the_step),
          CASE(a_step_has_a_name_of_its_own), CASE(a_step_keeps_its_place_whatever_is_cosmetic),
          CASE(a_trait_comes_to_rest_when_a_step_leaves_it_alone),
          CASE(a_mistake_in_a_heaps_set_up_fails_the_start), CASE(a_tick_that_fails_for_the_heap_is_undone),
          CASE(a_world_with_no_timeline_goes_on_after_such_a_tick))
