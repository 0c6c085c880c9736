/* Runs any bytes as a program of calls on a heap, and holds each result against a list of the blocks that
 * should exist. The includer defines require(). */
#ifndef RETICK_TESTS_HEAP_MODEL_H
#define RETICK_TESTS_HEAP_MODEL_H

#include <retick/retick.h>

#include "heap/heap_data.h"
#include "state/sim.h"

#include <stdlib.h>

__attribute__((weak)) int __asan_address_is_poisoned(const volatile void *address);

enum { SLOTS = 256, HEADER = 8, INSTRUCTION_SIZE = 5 };

typedef struct {
    uint8_t *bytes;
    size_t size;
    uint8_t fill;
} model_block;

/* It is the simulation's state, so a snapshot brings it back together with the heap. */
typedef struct {
    model_block blocks[SLOTS];
    uint8_t *last_freed;
    uint64_t trace; /* of every offset so far */
    int64_t tick;
} model_state;

typedef struct {
    uint8_t action, slot, detail;
    size_t size;
} instruction;

static struct {
    model_state state;
    rtk_sim sim;
    rtk_heap *heap;
    uint8_t *start;
    size_t first_chunk, reserve;
    bool takes_detours; /* which must make no difference */

    instruction now;
    const char *expected_failure;
    size_t refusals, misuses, restores;
} model;

/* Checks. */

static size_t chunk_size(size_t size) { return (size + HEADER + 15) / 16 * 16; }
static size_t chunk_start(const model_block *block) { return (size_t)(block->bytes - model.start) - HEADER; }
static size_t chunk_end(const model_block *block) { return chunk_start(block) + chunk_size(block->size); }

static bool is_filled(const uint8_t *bytes, size_t size, uint8_t fill) {
    return !size || (bytes[0] == fill && !memcmp(bytes, bytes + 1, size - 1));
}

static void check_poisoned(const uint8_t *byte) {
    require(!__asan_address_is_poisoned || __asan_address_is_poisoned(byte));
}

static void check_block(const model_block *block) {
    if (!block->bytes) return;
    require(is_filled(block->bytes, block->size, block->fill));
    check_poisoned(block->bytes - 1);
    check_poisoned(block->bytes + block->size);
}

static void check_all(void) {
    size_t used = 0;
    for (const model_block *block = model.state.blocks; block < model.state.blocks + SLOTS; block++) {
        check_block(block);
        if (block->bytes) used += chunk_size(block->size);
    }
    require(rtk_heap_get_stats(model.heap).used == used);
}

/* Where the first chunk at or after `offset` starts, or else the reserve ends. */
static size_t next_obstacle(size_t offset) {
    size_t obstacle = model.reserve;
    for (const model_block *block = model.state.blocks; block < model.state.blocks + SLOTS; block++)
        if (block->bytes && chunk_start(block) >= offset) obstacle = RTK_MIN(obstacle, chunk_start(block));
    return obstacle;
}

static bool fits_from(size_t offset, size_t alignment, size_t size) {
    return rtk_round_up(offset + HEADER, alignment) - HEADER + chunk_size(size) <= next_obstacle(offset);
}

/* A request may be refused only if no gap has room, nor can the block that it resizes grow where it is. */
static void check_refusal(const model_block *resized, size_t alignment, size_t size) {
    model.expected_failure = "no room";
    model.refusals++;
    if (size > model.reserve) return;

    require(!fits_from(model.first_chunk, alignment, size));
    for (const model_block *block = model.state.blocks; block < model.state.blocks + SLOTS; block++)
        require(!block->bytes || !fits_from(chunk_end(block), alignment, size));
    require(!resized->bytes || chunk_start(resized) + chunk_size(size) > next_obstacle(chunk_end(resized)));
}

/* Takes what the heap gave for a request to replace `block`. */
static void accept_block(model_block *block, uint8_t *bytes, size_t alignment, size_t size) {
    if (!bytes) {
        check_refusal(block, alignment, size);
        check_block(block);
        return;
    }

    const size_t kept = RTK_MIN(block->size, size);
    require((uintptr_t)bytes % RTK_MAX(alignment, 16) == 0);
    require(is_filled(bytes, kept, block->fill) && is_filled(bytes + kept, size - kept, 0));

    *block = (model_block){bytes, size, (uint8_t)(model.state.trace | 1)};
    require(chunk_start(block) >= model.first_chunk &&
            chunk_end(block) <= rtk_heap_get_stats(model.heap).extent);
    for (const model_block *other = model.state.blocks; other < model.state.blocks + SLOTS; other++)
        if (other->bytes && other != block)
            require(chunk_end(other) <= chunk_start(block) || chunk_end(block) <= chunk_start(other));

    memset(bytes, block->fill, size);
    check_block(block);
    model.state.trace = rtk_mix(model.state.trace + chunk_start(block));
}

/* Calls. */

static void free_block(model_block *block) {
    if (!block->bytes) return;
    check_block(block);
    rtk_heap_free(model.heap, block->bytes);
    check_poisoned(block->bytes);
    model.state.last_freed = block->bytes;
    *block = (model_block){0};
}

static void resize_block(model_block *block, size_t size) {
    if (size) accept_block(block, rtk_heap_realloc(model.heap, block->bytes, size), 16, size);
}

/* Frees the slots of a run, and fills every `stride`th again. With a stride of 0 it fills none. */
static void renew_run(instruction now, unsigned stride) {
    for (unsigned i = 0; i <= now.detail; i++) free_block(&model.state.blocks[(now.slot + i) % SLOTS]);
    for (unsigned i = 0; stride && i <= now.detail && !model.expected_failure; i += stride)
        resize_block(&model.state.blocks[(now.slot + i) % SLOTS], (uint32_t)now.size % 1100);
}

static bool is_in_a_block(const uint8_t *pointer) {
    for (const model_block *block = model.state.blocks; block < model.state.blocks + SLOTS; block++)
        if (block->bytes && pointer >= block->bytes && pointer <= block->bytes + block->size) return true;
    return false;
}

static void misuse(instruction now) {
    const model_block *block = &model.state.blocks[now.slot];
    uint8_t *pointer = (uint8_t *)&model;
    model.expected_failure = "did not come from it";
    if (now.detail % 3 == 1 && block->size) {
        pointer = block->bytes + 1 + (now.size * 16 - 1) % block->size;
        model.expected_failure = "a pointer into a block";
    } else if (now.detail % 3 == 2 && model.state.last_freed && !is_in_a_block(model.state.last_freed)) {
        pointer = model.state.last_freed;
        model.expected_failure = "free already";
    }

    const size_t extent = rtk_heap_get_stats(model.heap).extent;
    uint8_t *before = malloc(extent);
    rtk_sim_expose_heap(&model.sim);
    memcpy(before, model.start, extent);
    require(!rtk_heap_realloc(model.heap, pointer, now.detail & 4 ? now.size : 0));
    require(!memcmp(before, model.start, extent));
    rtk_sim_cover_heap(&model.sim);
    free(before);
    model.misuses++;
}

enum { ACTION_MISUSE = 30, ACTION_DETOUR, ACTIONS };

static void model_tick(void *state, const rtk_step *step) {
    (void)state, (void)step;
    const instruction now = model.now;
    model_block *block = &model.state.blocks[now.slot];
    const size_t alignment = (size_t)1 << now.detail % 17;

    if (now.action < 16) free_block(block);
    if (now.action < 8)
        accept_block(block, rtk_heap_malloc(model.heap, now.size), 16, now.size);
    else if (now.action < 10)
        accept_block(block, rtk_heap_aligned_alloc(model.heap, alignment, now.size), alignment, now.size);
    else if (now.action == 10)
        accept_block(block, rtk_heap_calloc(model.heap, now.size, 1), 16, now.size);
    else if (now.action >= 16 && now.action < 22)
        resize_block(block, now.size);
    else if (now.action >= 22 && now.action < 29)
        resize_block(block, block->size + now.detail);
    else if (now.action == 29)
        renew_run(now, now.size / 4 % 4);
    else if (now.action == ACTION_MISUSE && model.takes_detours)
        misuse(now);
}

/* Programs. */

static instruction decode(const uint8_t *bytes) {
    const size_t number = bytes[3] + 256 * (size_t)bytes[4];
    const size_t sizes[] = {number % 64,   number % 64,   number % 300, number % 300,
                            number % 1100, number % 5000, number,       number * 9};
    instruction result = {bytes[0] % ACTIONS, bytes[1], bytes[2], sizes[bytes[0] / ACTIONS]};

    /* Sizes that would wrap around in 32 bits, or in all. */
    if (number >= 0xff00)
        result.size = (bytes[2] & 1 ? SIZE_MAX : UINT32_MAX >> (bytes[2] >> 1 & 1)) - bytes[3];
    return result;
}

static void run_instruction(instruction now) {
    rtk_error failure = {0};
    model.now = now;
    model.expected_failure = NULL;
    rtk_sim_step(&model.sim, NULL, &(rtk_step){.tick = ++model.state.tick, .error = &failure});
    require(model.expected_failure
                ? failure.status != RTK_OK && strstr(failure.message, model.expected_failure)
                : failure.status == RTK_OK);
}

static rtk_snapshot *take_snapshot(void) {
    rtk_snapshot *snapshot;
    require(rtk_snapshot_create(NULL, &snapshot, NULL) && rtk_snapshot_capture(snapshot, &model.sim, NULL));
    return snapshot;
}

static void go_to_snapshot(const rtk_snapshot *snapshot) {
    require(rtk_snapshot_restore(snapshot, &model.sim, NULL));
    check_all();
    model.restores++;
}

/* Runs some instructions, goes back, forth, and back again. */
static void take_detour(const uint8_t *program, size_t count) {
    rtk_snapshot *before = take_snapshot();
    for (size_t i = count; i-- > 0;) run_instruction(decode(program + i * INSTRUCTION_SIZE));
    rtk_snapshot *after = take_snapshot();

    go_to_snapshot(before);
    go_to_snapshot(after);
    go_to_snapshot(before);
    rtk_snapshot_destroy(before);
    rtk_snapshot_destroy(after);
}

static uint64_t run_program(const uint8_t *program, size_t count, size_t reserve, bool takes_detours) {
    require(rtk_heap_create(&(rtk_heap_desc){.reserve = reserve}, &model.heap, NULL));
    model.state = (model_state){0};
    model.sim =
        (rtk_sim){.state = &model.state, .size = sizeof model.state, .tick = model_tick, .heap = model.heap};
    model.start = model.heap->arena.range.start;
    model.first_chunk = rtk_heap_get_stats(model.heap).extent;
    model.reserve = reserve;
    model.takes_detours = takes_detours;

    for (size_t i = 0; i < count; i++) {
        const instruction now = decode(program + i * INSTRUCTION_SIZE);
        run_instruction(now);
        if (now.action == ACTION_DETOUR && takes_detours)
            take_detour(program + i * INSTRUCTION_SIZE, RTK_MIN(count - i, now.detail % 32U));
    }
    check_all();

    /* With no block left, little is left for a checkpoint to look at, and one block can have all the room. */
    run_instruction((instruction){.action = 29, .detail = SLOTS - 1});
    require(rtk_heap_get_stats(model.heap).extent <= (256 << 10) + 16);
    run_instruction((instruction){.size = reserve - model.first_chunk - 2 * HEADER});
    require(model.state.blocks[0].bytes != NULL);

    rtk_heap_destroy(model.heap);
    return model.state.trace;
}

/* The first byte chooses the reserve. */
static void check_program(const uint8_t *bytes, size_t size) {
    if (!size) return;
    const size_t reserve = (size_t)65536 << bytes[0] % 5, count = (size - 1) / INSTRUCTION_SIZE;
    require(run_program(bytes + 1, count, reserve, true) == run_program(bytes + 1, count, reserve, false));
}

#endif
