/* Spawns, destroys, parts, totals and constants. */
#include "support.h"

typedef struct {
    rtk_entity child;
    int32_t id, age;
} Cell;
typedef struct {
    int32_t id, edits;
    uint8_t bulk[56];
} Diary;
typedef struct {
    int32_t count, least, most, bins[5];
    int8_t wrapped;
    uint64_t largest;
    float sum, lowest;
    double precise;
} Stats, Running;
RTK_TYPE(Cell, child, id, age);
RTK_TYPE(Diary, id, edits, bulk);
RTK_TYPE(Stats, count, least, most, bins, wrapped, largest, sum, lowest, precise);
RTK_TYPE(Running, count, least, most, bins, wrapped, largest, sum, lowest, precise);

static rtk_world *cell_world(rtk_world_desc desc, int count) {
    rtk_world *world = new_world(desc);
    rtk_world_add_kind(world, Cell);
    for (int i = 0; i < count; i++) rtk_world_spawn(world, Cell, NULL)->id = i + 1;
    return world;
}

static void bud(rtk_ctx *ctx, const Cell *self, Cell *next) {
    if (self->id > 0 && self->age == 0) rtk_spawn_linked(ctx, Cell, &next->child)->id = -self->id;
    next->age++;
}
RTK_SYSTEM(bud, Cell);

static void meet_child(rtk_ctx *ctx, const Cell *self, Cell *next) {
    const Cell *child = rtk_get(ctx, Cell, self->child);
    next->age += child && child->id == -self->id ? 100 : 0;
}
RTK_SYSTEM(meet_child, Cell);

TEST(a_parent_can_read_its_child_in_the_next_phase) {
    rtk_world *world = cell_world((rtk_world_desc){.threads = 3}, 5000);
    rtk_world_add_system(world, "bud", bud);
    rtk_world_add_system(world, "meet", meet_child);
    run_ticks(world, 1);
    assert_int_equal(rtk_world_count(world, Cell), 10000);
    for (int i = 0; i < 10000; i++) {
        assert_int_equal(rtk_world_rows(world, Cell)[i].id, i < 5000 ? i + 1 : 4999 - i);
        assert_int_equal(rtk_world_rows(world, Cell)[i].age, i < 5000 ? 101 : 0);
    }
    rtk_world_destroy(world);
}

TEST(spawns_past_a_maximum_are_dropped_last_first_and_reported_once) {
    test_reports reports = {0};
    rtk_world *world = cell_world((rtk_world_desc){.threads = 4, .reporter = reporter_into(&reports)}, 3000);
    rtk_world_set_maximum(world, Cell, 4000);
    rtk_world_add_system(world, "bud", bud);
    run_ticks(world, 1);
    assert_int_equal(rtk_world_count(world, Cell), 4000);
    assert_int_equal(rtk_world_overflow(world, Cell), 2000);
    for (int i = 0; i < 3000; i++)
        assert_int_equal(rtk_world_get(world, Cell, rtk_world_rows(world, Cell)[i].child) != NULL, i < 1000);
    rtk_entity extra = {1, 1};
    rtk_world_spawn(world, Cell, &extra)->id = 1;
    assert_int_equal(rtk_entity_bits(extra), 0);
    assert_int_equal(rtk_world_overflow(world, Cell), 2001);
    assert_int_equal(reports.count, 1);
    assert_contains(reports.last.message, "tick 1: Cell is at its maximum of 4000");
    rtk_world_destroy(world);
}

/* Each cell stamps its diary, is destroyed twice at some age, and leaves a successor with only an id. */
static void turn_over(rtk_ctx *ctx, const Cell *self, Cell *next) {
    if (next->age++ == 0) rtk_edit(ctx, Diary)->id += self->id;
    if (self->age < 1 + self->id % 5) return;
    rtk_destroy(ctx, rtk_self(ctx));
    rtk_destroy(ctx, rtk_self(ctx));
    rtk_destroy(ctx, self->child);
    rtk_spawn(ctx, Cell)->id = self->id + 1;
}
RTK_SYSTEM(turn_over, Cell);

static void count_edits(rtk_ctx *ctx, const Cell *self) {
    (void)self;
    const int32_t frozen = rtk_get(ctx, Diary, rtk_self(ctx))->edits;
    Diary *first = rtk_edit(ctx, Diary);
    rtk_edit(ctx, Diary)->edits++;
    first->edits += rtk_get(ctx, Diary, rtk_self(ctx))->edits == frozen;
}
RTK_READER(count_edits, Cell);

static uint64_t run_turnover(uint8_t garbage, uint32_t threads) {
    test_heap heap = {.garbage = garbage};
    rtk_world *world =
        cell_world((rtk_world_desc){.threads = threads, .allocator = heap_allocator(&heap)}, 3000);
    const rtk_entity first = rtk_world_entities(world, Cell)[0];
    rtk_world_add_part(world, Cell, Diary);
    rtk_world_add_system(world, "live", turn_over);
    rtk_world_add_system(world, "live", count_edits);
    for (int tick = 1; tick <= 20; tick++) {
        run_ticks(world, 1);
        assert_int_equal(rtk_world_count(world, Cell), 3000);
        assert_int_equal(rtk_world_get(world, Cell, first) != NULL, tick < 3);
        for (int i = 0; i < 3000; i++) {
            const Cell *cell = rtk_world_rows(world, Cell) + i;
            const Diary *diary = rtk_world_get(world, Diary, rtk_world_entities(world, Cell)[i]);
            assert_int_equal(diary->id, cell->age ? cell->id : 0);
            assert_int_equal(diary->edits, 2 * cell->age);
        }
    }
    const uint64_t hash = hash_of(rtk_world_sim(world));
    rtk_world_destroy(world);
    assert_int_equal(heap.live, 0);
    return hash;
}

TEST(parts_follow_their_entities_and_a_reused_slot_keeps_no_old_bytes) {
    assert_int_equal(run_turnover(0, 1), run_turnover(0xff, 3));
}

static void tally(rtk_ctx *ctx, const Cell *self) {
    rtk_total_add(ctx, Stats, count, 1);
    rtk_total_add(ctx, Stats, bins[self->id % 5], self->id);
    rtk_total_add(ctx, Stats, wrapped, 1);
    rtk_total_min(ctx, Stats, least, self->id + 10);
    rtk_total_max(ctx, Stats, most, -self->id);
    rtk_total_max(ctx, Stats, largest, (uint64_t)self->id << 49);
    rtk_total_add(ctx, Stats, sum, 1.0f / (float)self->id);
    rtk_total_add(ctx, Stats, precise, 1.0 / self->id);
    rtk_total_min(ctx, Stats, lowest, self->id % 7 ? 1.0f / (float)self->id : NAN);
    rtk_total_add(ctx, Running, count, 1);
    rtk_total_min(ctx, Running, least, self->id);
}
RTK_READER(tally, Cell);

TEST(totals_match_a_serial_count_on_any_number_of_threads) {
    enum { CELLS = 28000 };
    Stats expected = {.count = CELLS,
                      .least = 11,
                      .most = -1,
                      .wrapped = (int8_t)(CELLS % 256),
                      .lowest = 1.0f / (CELLS - 1)};
    for (int id = 1; id <= CELLS; id++) {
        expected.bins[id % 5] += id;
        expected.precise += 1.0 / id;
    }
    uint64_t hash = 0;
    for (uint32_t threads = 1; threads <= 4; threads++) {
        rtk_world *world = cell_world((rtk_world_desc){.threads = threads}, CELLS);
        rtk_world_add_total(world, "count", Stats);
        rtk_world_add_global(world, Running);
        rtk_world_add_system(world, "count", tally);
        rtk_world_add_system(world, "later", meet_child);
        run_ticks(world, 3);
        const Stats *stats = rtk_world_global(world, Stats);
        assert_memory_equal(stats, &expected, offsetof(Stats, wrapped) + 1);
        assert_int_equal(stats->largest, (uint64_t)CELLS << 49);
        assert_true(stats->lowest == expected.lowest);
        assert_true(fabs(stats->precise - expected.precise) < 1e-12 &&
                    fabs(stats->sum - expected.precise) < 2e-5);
        assert_int_equal(rtk_world_global(world, Running)->count, 3 * CELLS);
        assert_int_equal(rtk_world_global(world, Running)->least, 0);
        if (threads == 1) hash = hash_of(rtk_world_sim(world));
        assert_int_equal(hash_of(rtk_world_sim(world)), hash);

        while (rtk_world_count(world, Cell)) rtk_world_remove(world, rtk_world_entities(world, Cell)[0]);
        run_ticks(world, 1);
        assert_int_equal(rtk_world_global(world, Stats)->count, 0);
        rtk_world_destroy(world);
    }
}

typedef struct {
    int32_t height;
} Terrain;
RTK_TYPE(Terrain, height);

static void climb(rtk_ctx *ctx, const Cell *self, Cell *next) {
    if ((uint32_t)self->id < rtk_count(ctx, Terrain)) next->age += rtk_rows(ctx, Terrain)[self->id].height;
}
RTK_SYSTEM(climb, Cell);

TEST(a_constant_is_read_and_hashed_but_never_checkpointed) {
    static Terrain terrain[1 << 20];
    terrain[1].height = 7;
    rtk_world *world = cell_world((rtk_world_desc){0}, 1);
    rtk_world_add_constant(world, Terrain, &terrain[0], COUNT(terrain));
    rtk_world_add_system(world, "climb", climb);
    run_ticks(world, 0);
    rtk_timeline *timeline;
    uint64_t hash;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = rtk_world_sim(world), .budget = 1 << 16}, &timeline,
                           &error));
    for (int i = 0; i < 9; i++) OK(rtk_timeline_step(timeline, &error));
    OK(rtk_timeline_seek(timeline, 3, &error));
    assert_int_equal(rtk_world_rows(world, Cell)->age, 21);
    OK(rtk_timeline_hash(timeline, &hash, &error));
    assert_int_equal(hash, hash_of(rtk_world_sim(world)));
    terrain[99].height++;
    assert_int_not_equal(hash, hash_of(rtk_world_sim(world)));
    rtk_timeline_destroy(timeline);
    rtk_world_destroy(world);
}

static void litter(rtk_ctx *ctx, const Cell *self) {
    Cell *young[500];
    for (int i = 0; i < 500; i++) young[i] = rtk_spawn(ctx, Cell);
    for (int i = 0; i < 500; i++) young[i]->id = self->id * 1000 + i;
}
RTK_READER(litter, Cell);

TEST(a_request_stays_in_place_while_more_are_made) {
    rtk_world *world = cell_world((rtk_world_desc){0}, 3);
    rtk_world_add_system(world, "breed", litter);
    run_ticks(world, 1);
    for (int i = 0; i < 1500; i++)
        assert_int_equal(rtk_world_rows(world, Cell)[3 + i].id, (i / 500 + 1) * 1000 + i % 500);
    rtk_world_destroy(world);
}

RUN_TESTS(CASE(a_parent_can_read_its_child_in_the_next_phase),
          CASE(spawns_past_a_maximum_are_dropped_last_first_and_reported_once),
          CASE(parts_follow_their_entities_and_a_reused_slot_keeps_no_old_bytes),
          CASE(totals_match_a_serial_count_on_any_number_of_threads),
          CASE(a_constant_is_read_and_hashed_but_never_checkpointed),
          CASE(a_request_stays_in_place_while_more_are_made))
