#include "support.h"

rtk_error error;

void check_ok(bool succeeded, const char *file, int line) {
    if (succeeded) return;
    print_error("unexpected failure: %s\n", error.message);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part)) return;
    print_error("\"%s\" does not contain \"%s\"\n", text, part);
    _fail(file, line);
}

void check_fails(bool succeeded, rtk_status status, const char *text, const char *file, int line) {
    _assert_true(!succeeded, "the call fails", file, line);
    check_contains(error.message, text, file, line);
    _assert_int_equal(error.status, status, file, line);
    error = (rtk_error){0};
}

enum { SIZE_PREFIX = 16 };

static void *resize(void *user, void *memory, size_t old_size, size_t new_size) {
    test_heap *heap = user;
    char *old = memory ? (char *)memory - SIZE_PREFIX : NULL, *block = NULL;
    if (old ? memcmp(old, &old_size, sizeof old_size) != 0 : old_size != 0) {
        fprintf(stderr, "the allocator was told a wrong old size, %zu\n", old_size);
        abort();
    }
    if (new_size) {
        const size_t call = atomic_fetch_add(&heap->calls, 1) + 1;
        if (heap->fail_at && call >= heap->fail_at && call - heap->fail_at <= heap->fail_count) {
            heap->failures++;
            return NULL;
        }
        /* Always a new address, so that a pointer kept across growth shows. */
        block = malloc(SIZE_PREFIX + new_size);
        if (!block) abort();
        memcpy(block, &new_size, sizeof new_size);
        memset(block + SIZE_PREFIX, heap->garbage, new_size);
        if (old) memcpy(block + SIZE_PREFIX, memory, old_size < new_size ? old_size : new_size);
    }
    free(old);
    const size_t live = atomic_fetch_add(&heap->live, new_size - old_size) + new_size - old_size;
    if (live > heap->peak) heap->peak = live;
    return block ? block + SIZE_PREFIX : NULL;
}

rtk_allocator heap_allocator(test_heap *heap) { return (rtk_allocator){resize, heap}; }

static int64_t read_clock(void *now) { return *(const int64_t *)now; }
rtk_clock clock_at(int64_t *now) { return (rtk_clock){read_clock, now}; }

static void collect(void *user, const rtk_error *problem) {
    test_reports *reports = user;
    reports->count++;
    reports->last = *problem;
}
rtk_reporter reporter_into(test_reports *reports) { return (rtk_reporter){collect, reports}; }

rtk_world *new_world(rtk_world_desc desc) {
    rtk_world *world;
    OK(rtk_world_create(&desc, &world, &error));
    return world;
}

void run_ticks(rtk_world *world, int ticks) {
    OK(rtk_world_start(world, &error));
    while (ticks-- > 0) OK(rtk_world_tick(world, &error));
}

uint64_t hash_of(rtk_sim sim) {
    uint64_t hash = 0;
    OK(rtk_sim_hash(&sim, &hash, &error));
    return hash;
}
