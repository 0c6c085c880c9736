/* The checker tries a heap's `save` and `load`. */
#include "list_game.h"
#include "support.h"

static bool load_all_but_the_last(void *user, rtk_heap *heap, const void *data, size_t size,
                                  rtk_error *problem) {
    return list_load(user, heap, data, size - sizeof(uint64_t), problem);
}

static bool load_too_little(void *user, rtk_heap *heap, const void *data, size_t size, rtk_error *problem) {
    return list_load(user, heap, data, size - 1, problem);
}

static bool passes_check(rtk_heap_desc desc) {
    list_game game = {0};
    OK(list_game_prepare(&game, &error));
    rtk_heap_destroy(game.heap);
    OK(rtk_heap_create(&desc, &game.heap, &error));
    game.sim.heap = game.heap;
    list_game_set_up(&game, 1);

    rtk_timeline *timeline;
    rtk_checker *checker;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = game.sim}, &timeline, &error));
    for (uint32_t tick = 1; tick <= 100; tick++) {
        OK(rtk_timeline_step(timeline, &error));
        OK(rtk_timeline_record(timeline, rtk_sim_event(&game.sim, Push, 0, &(Push){tick}), &error));
    }
    const uint64_t sum = game.digest.sum;

    /* Made this late, it has seen no step that it would wait a second for. */
    OK(rtk_checker_create(timeline, &(rtk_checker_desc){0}, &checker, &error));
    const bool passed = rtk_checker_finish(checker, &error);
    assert_int_equal(list_walk(game.heap).sum, sum);

    rtk_checker_destroy(checker);
    rtk_timeline_destroy(timeline);
    list_game_destroy(&game);
    return passed;
}

TEST(a_right_load_passes) { OK(passes_check((rtk_heap_desc){.save = list_save, .load = list_load})); }

TEST(a_load_that_forgets_is_found) {
    FAILS(passes_check((rtk_heap_desc){.save = list_save, .load = load_all_but_the_last}),
          RTK_ERROR_DIVERGENCE, "`load` at tick 20 lose something: by tick 100, ListDigest.sum");
}

TEST(a_load_that_fails_is_found) {
    FAILS(passes_check((rtk_heap_desc){.save = list_save, .load = load_too_little}), RTK_ERROR_DIVERGENCE,
          "the list is cut short");
}

RUN_TESTS(CASE(a_right_load_passes), CASE(a_load_that_forgets_is_found), CASE(a_load_that_fails_is_found))
