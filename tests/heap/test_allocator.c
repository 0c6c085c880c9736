/* The allocator against a model, and at its limits. */
#include "support.h"

#define require(condition) assert_true(condition)
#include "model.h"

TEST(random_calls_agree_with_the_model) {
    for (rtk_rng seed = 0; seed < 10; seed++) {
        uint8_t program[4001] = {(uint8_t)seed};
        rtk_rng rng = rtk_mix(seed);
        for (size_t i = 1; i < sizeof program; i++) program[i] = (uint8_t)rtk_rng_bits(&rng);
        check_program(program, sizeof program);
    }
    assert_true(model.refusals > 100 && model.misuses > 100 && model.restores > 100);
}

static rtk_heap *new_heap(size_t reserve) {
    rtk_heap *heap;
    OK(rtk_heap_create(&(rtk_heap_desc){.reserve = reserve}, &heap, &error));
    return heap;
}

static bool end_set_up(rtk_heap *heap) {
    uint32_t digest = 0;
    const rtk_sim sim = {.state = &digest, .size = sizeof digest, .tick = model_tick, .heap = heap};
    const bool succeeded = rtk_sim_end_set_up(&sim, &error);
    rtk_heap_destroy(heap);
    return succeeded;
}

TEST(the_largest_reserve_can_be_filled) {
    if (__asan_address_is_poisoned) skip(); /* its shadow would take 256 MiB */
    rtk_heap *heap = new_heap(RTK_MAX_HEAP_RESERVE);
    for (size_t less = 0; less < 64; less++) {
        assert_null(rtk_heap_malloc(heap, RTK_MAX_HEAP_RESERVE - less));
        assert_null(rtk_heap_aligned_alloc(heap, 65536, RTK_MAX_HEAP_RESERVE - less));
    }

    const size_t room = RTK_MAX_HEAP_RESERVE - rtk_heap_get_stats(heap).extent - 2 * HEADER;
    uint8_t *most = rtk_heap_malloc(heap, room - 4096);
    uint8_t *rest = rtk_heap_malloc(heap, 1);
    assert_ptr_equal(rest, most + room - 4096 + HEADER);
    assert_null(rtk_heap_realloc(heap, rest, RTK_MAX_HEAP_RESERVE));
    assert_null(rtk_heap_realloc(heap, rest, 4096 - HEADER + 1));
    assert_ptr_equal(rtk_heap_realloc(heap, rest, 4096 - HEADER), rest);
    assert_int_equal(rest[4096 - HEADER - 1], 0);

    rtk_heap_free(heap, rest);
    assert_ptr_equal(rtk_heap_malloc(heap, 2000), rest);
    FAILS(end_set_up(heap), RTK_ERROR_MEMORY, "its reserve is 2147483648");
}

TEST(impossible_requests_say_why) {
    rtk_heap *heap = new_heap(1);
    assert_null(rtk_heap_calloc(heap, SIZE_MAX / 8 + 2, 8));
    FAILS(end_set_up(heap), RTK_ERROR_MEMORY, "items of 8 bytes");

    const size_t alignments[] = {0, 24, 131072};
    for (size_t i = 0; i < COUNT(alignments); i++) {
        heap = new_heap(1);
        assert_null(rtk_heap_aligned_alloc(heap, alignments[i], 8));
        FAILS(end_set_up(heap), RTK_ERROR_ARGUMENT, "power of two");
    }
    FAILS(rtk_heap_create(&(rtk_heap_desc){.reserve = RTK_MAX_HEAP_RESERVE + 1}, &heap, &error),
          RTK_ERROR_LIMIT, "reserve");
}

TEST(a_copied_header_does_not_make_a_block) {
    if (__asan_address_is_poisoned) skip(); /* it reads a header */
    rtk_heap *heap = new_heap(1);
    uint8_t *small = rtk_heap_malloc(heap, 8), *large = rtk_heap_malloc(heap, 100);
    memcpy(large + 32 - HEADER, small - HEADER, HEADER);
    rtk_heap_free(heap, large + 32);
    FAILS(end_set_up(heap), RTK_ERROR_MISUSE, "a pointer into a block");
}

TEST(a_block_in_a_full_heap_grows_over_a_small_one_that_was_freed) {
    rtk_heap *heap = new_heap(65536);
    void *large = rtk_heap_malloc(heap, 60000);
    rtk_heap_free(heap, rtk_heap_malloc(heap, 100));
    assert_ptr_equal(rtk_heap_realloc(heap, large, 61000), large);
    OK(end_set_up(heap));
}

TEST(room_that_small_blocks_leave_serves_other_sizes) {
    rtk_heap *heap = new_heap(0);
    void *blocks[1000];
    for (size_t i = 0; i < COUNT(blocks); i++) blocks[i] = rtk_heap_malloc(heap, 200);
    const size_t extent = rtk_heap_get_stats(heap).extent;
    for (size_t i = 0; i < COUNT(blocks) - 1; i++) rtk_heap_free(heap, blocks[i]);

    assert_non_null(rtk_heap_malloc(heap, 150000));
    assert_int_equal(rtk_heap_get_stats(heap).extent, extent);
    OK(end_set_up(heap));
}

RUN_TESTS(CASE(a_block_in_a_full_heap_grows_over_a_small_one_that_was_freed),
          CASE(room_that_small_blocks_leave_serves_other_sizes), CASE(random_calls_agree_with_the_model),
          CASE(the_largest_reserve_can_be_filled), CASE(impossible_requests_say_why),
          CASE(a_copied_header_does_not_make_a_block))
