/* A snapshot owns the names and tables that it points to, and is not restored under a timeline. */
#include "support.h"

#include "state/sim.h"

#include <string.h>

/* A simulation whose whole description lies in memory that can be overwritten. */
typedef struct {
    char region[8], handles[8], type[8], outer[8], inner[8];
    rtk_field fields[2];
    rtk_type types[2];
    int32_t value;
    rtk_entity entity;
} game;

static rtk_region region_of(void *state, uint32_t index) {
    game *g = state;
    if (index) return (rtk_region){.name = g->handles, .data = &g->entity, .size = sizeof g->entity};
    return (rtk_region){
        .name = g->region, .data = &g->value, .size = 4, .type = &g->types[0], .handles = g->handles};
}

static rtk_sim make_game(game *g, const char *inner, int32_t value) {
    *g = (game){"Tree", "ids", "Tree", "trunk", .value = value, .entity = {7, 1}};
    snprintf(g->inner, sizeof g->inner, "%s", inner);
    g->fields[0] = (rtk_field){.name = g->outer, .scalar = RTK_STRUCT, .size = 4, .nested = &g->types[1]};
    g->fields[1] = (rtk_field){.name = g->inner, .scalar = RTK_I32, .size = 4};
    for (int i = 0; i < 2; i++) g->types[i] = (rtk_type){g->type, 4, 4, &g->fields[i], 1};
    return (rtk_sim){.state = g, .region_count = 2, .region = region_of};
}

static bool describe(void *text, const rtk_difference *difference) {
    snprintf(text, 300, "%s: %s %s %s", difference->region, difference->place, difference->first,
             difference->second);
    return true;
}

TEST(a_snapshot_outlives_its_simulation_and_follows_one_that_takes_its_place) {
    game g;
    rtk_snapshot *snapshots[2];
    for (int i = 0; i < 2; i++) OK(rtk_snapshot_create(NULL, &snapshots[i], &error));

    static const char *const names[][2] = {{"height", "Tree: Tree#7.trunk.height 0 1"},
                                           {"girth", "Tree: Tree#7.trunk.girth 0 1"}};
    for (size_t round = 0; round < COUNT(names); round++) {
        for (int i = 0; i < 2; i++) {
            const rtk_sim sim = make_game(&g, names[round][0], i);
            OK(rtk_snapshot_capture(snapshots[i], &sim, &error));
        }
        memset(&g, '?', sizeof g);
        char text[300] = "";
        OK(rtk_snapshot_diff(snapshots[0], snapshots[1], describe, text, &error));
        assert_string_equal(text, names[round][1]);
    }

    game other;
    rtk_sim sim = make_game(&other, "girth", 5);
    OK(rtk_snapshot_restore(snapshots[1], &sim, &error));
    assert_int_equal(other.value, 1);
    sim = make_game(&g, "height", 5);
    FAILS(rtk_snapshot_restore(snapshots[1], &sim, &error), RTK_ERROR_ARGUMENT, "another simulation");
    for (int i = 0; i < 2; i++) rtk_snapshot_destroy(snapshots[i]);
}

TEST(capturing_again_allocates_nothing_and_a_failure_keeps_the_contents) {
    test_heap heap = {0};
    const rtk_allocator allocator = heap_allocator(&heap);
    game g, other;
    const rtk_sim sim = make_game(&g, "height", 1), other_sim = make_game(&other, "girth", 2);
    rtk_snapshot *snapshot;
    OK(rtk_snapshot_create(&allocator, &snapshot, &error) && rtk_snapshot_capture(snapshot, &sim, &error));

    heap.fail_at = heap.calls + 1;
    g.value = 3;
    OK(rtk_snapshot_capture(snapshot, &sim, &error));
    FAILS(rtk_snapshot_capture(snapshot, &other_sim, &error), RTK_ERROR_MEMORY, "a snapshot");
    g.value = 4;
    OK(rtk_snapshot_restore(snapshot, &sim, &error));
    assert_int_equal(g.value, 3);

    rtk_snapshot_destroy(snapshot);
    assert_int_equal(heap.live, 0);
}

TEST(restoring_is_refused_until_the_last_timeline_has_gone) {
    game g;
    uint32_t timelines = 0;
    rtk_sim sim = make_game(&g, "height", 1);
    sim.timelines = &timelines;
    rtk_snapshot *snapshot;
    OK(rtk_snapshot_create(NULL, &snapshot, &error) && rtk_snapshot_capture(snapshot, &sim, &error));

    g.value = 2;
    for (int i = 0; i < 2; i++) OK(rtk_sim_attach(&sim, &(int64_t){0}, &error));
    for (int i = 0; i < 2; i++) {
        FAILS(rtk_snapshot_restore(snapshot, &sim, &error), RTK_ERROR_MISUSE, "has a timeline");
        assert_int_equal(g.value, 2);
        rtk_sim_detach(&sim);
    }

    OK(rtk_snapshot_restore(snapshot, &sim, &error));
    assert_int_equal(g.value, 1);
    rtk_snapshot_destroy(snapshot);
}

RUN_TESTS(CASE(restoring_is_refused_until_the_last_timeline_has_gone),
          CASE(a_snapshot_outlives_its_simulation_and_follows_one_that_takes_its_place),
          CASE(capturing_again_allocates_nothing_and_a_failure_keeps_the_contents))
