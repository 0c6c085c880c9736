/* A heap's allocator against the C library's. Both sides play the same list of calls, round by round and in
 * turns, and write all that they allocate. Making the list is not timed. */
#include "bench.h"

#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 41, CALLS_PER_ROUND = 100000, ARRAYS = 64, MAX_TEMPORARIES = 4096 };

/* As realloc, on the block in that slot. */
typedef struct {
    uint32_t slot, old_size, size;
} call;

/* Slots hold the arrays, then the temporaries, then the long-lived blocks. */
enum { FIRST_TEMPORARY = ARRAYS, FIRST_KEPT = ARRAYS + MAX_TEMPORARIES };

typedef struct {
    rtk_rng rng;
    size_t target, live; /* in bytes */
    uint32_t *sizes;     /* by slot, with 0 for none */
    uint32_t kept, sweep;
    call *calls;
    size_t count;
} plan;

typedef struct {
    const char *row;
    uint32_t (*kept_size)(plan *p);
    void (*add_frame)(plan *p);
} mix;

static uint32_t below(plan *p, size_t limit) { return (uint32_t)(rtk_rng_bits(&p->rng) % limit); }

/* Each power of two from `least` on is as likely as the next. */
static uint32_t spread(plan *p, uint32_t least, uint32_t doublings) {
    const uint32_t low = least << below(p, doublings);
    return low + below(p, low);
}

static void resize(plan *p, uint32_t slot, uint32_t size) {
    if (size == p->sizes[slot]) return;
    p->calls[p->count++] = (call){slot, p->sizes[slot], size};
    p->live += (size_t)size - p->sizes[slot];
    p->sizes[slot] = size;
}

static void replace(plan *p, uint32_t slot, uint32_t size) {
    resize(p, slot, 0);
    resize(p, slot, size);
}

/* Doubles an array, or drops it once it is large. */
static void grow_array(plan *p) {
    const uint32_t slot = below(p, ARRAYS), size = p->sizes[slot];
    resize(p, slot, size > 64U << slot % 9 ? 0 : size ? 2 * size : 32);
}

/* A game in C. Of new blocks, 9 in 10 are gone by the end of their frame, and the rest replace a random old
 * one. Of all sizes, 90% are 8 to 255 bytes, 9.9% up to 2 KiB, and 0.1% from 4 to 64 KiB. */

static uint32_t game_size(plan *p) {
    const uint32_t roll = below(p, 1000);
    return roll < 900 ? spread(p, 8, 5) : roll < 999 ? spread(p, 256, 3) : spread(p, 4096, 4);
}

static void add_game_frame(plan *p) {
    enum { TEMPORARIES = 256 };
    for (int i = 0; i < 1000; i++) {
        const uint32_t slot =
            i % 10 ? FIRST_TEMPORARY + below(p, TEMPORARIES) : FIRST_KEPT + below(p, p->kept);
        replace(p, slot, game_size(p));
        if (i % 25 == 0) grow_array(p);
    }
    for (uint32_t i = 0; i < TEMPORARIES; i++) resize(p, FIRST_TEMPORARY + i, 0);
}

/* A script with a garbage collector: objects of a few sizes, strings, and tables. A sweep frees half of the
 * next few thousand blocks at once, and new ones then take their slots. */

static uint32_t script_size(plan *p) {
    static const uint32_t objects[] = {32, 40, 48, 56, 56, 56};
    const uint32_t roll = below(p, 10);
    return roll < 6 ? objects[roll] : roll < 8 ? 25 + below(p, 60) : 24U << below(p, 6);
}

static void add_script_frame(plan *p) {
    enum { SWEPT = 4000 };
    for (uint32_t i = 0; i < SWEPT; i++)
        if (below(p, 2)) resize(p, FIRST_KEPT + (p->sweep + i) % p->kept, 0);

    for (uint32_t i = 0; i < SWEPT; i++) {
        const uint32_t slot = FIRST_KEPT + (p->sweep + i) % p->kept;
        if (!p->sizes[slot]) resize(p, slot, script_size(p));
        if (i % 100 == 0) grow_array(p);
    }
    p->sweep = (p->sweep + SWEPT) % p->kept;
}

/* Playing. */

/* With no heap it uses the C library. Gives nanoseconds a call, and adds the first byte of each old block. */
RTK_INLINE double play(const plan *p, rtk_heap *heap, uint8_t **blocks, uint64_t *sum) {
    const int64_t start = rtk_clock_now(NULL);
    for (const call *next = p->calls; next < p->calls + p->count; next++) {
        uint8_t *block = blocks[next->slot];
        if (block) *sum += block[0];

        if (!next->size) {
            heap ? rtk_heap_free(heap, block) : free(block);
            block = NULL;
        } else {
            if (block)
                block = heap ? rtk_heap_realloc(heap, block, next->size) : realloc(block, next->size);
            else
                block = heap ? rtk_heap_malloc(heap, next->size) : malloc(next->size);
            if (!block) abort();
            memset(block + next->old_size, (uint8_t)next->slot, next->size - next->old_size);
        }
        blocks[next->slot] = block;
    }
    return (double)(rtk_clock_now(NULL) - start) / (double)p->count;
}

static void measure(const mix *kind, size_t target) {
    const size_t slots = FIRST_KEPT + target / 32;
    plan p = {.rng = 1,
              .target = target,
              .sizes = calloc(slots, sizeof(uint32_t)),
              .calls = calloc(slots + 2 * (size_t)CALLS_PER_ROUND, sizeof(call))};
    uint8_t **ours = calloc(slots, sizeof *ours), **theirs = calloc(slots, sizeof *theirs);
    if (!p.sizes || !p.calls || !ours || !theirs) abort();
    rtk_heap *heap;
    bench_check(rtk_heap_create(&(rtk_heap_desc){0}, &heap, &bench_error));

    /* The first round fills the heaps, and the first half of the rounds only ages them. */
    double our_times[ROUNDS], their_times[ROUNDS];
    uint64_t our_sum = 0, their_sum = 0;
    while (p.live < p.target) resize(&p, FIRST_KEPT + p.kept++, kind->kept_size(&p));
    for (int round = 0; round < 2 * ROUNDS; round++, p.count = 0) {
        while (p.count < CALLS_PER_ROUND) kind->add_frame(&p);
        our_times[round % ROUNDS] = play(&p, heap, ours, &our_sum);
        their_times[round % ROUNDS] = play(&p, NULL, theirs, &their_sum);
    }
    bench_agree(our_sum, their_sum);
    bench_report(bench_percentile(our_times, ROUNDS, 0.5), bench_percentile(their_times, ROUNDS, 0.5),
                 "ns a call");

    for (size_t i = 0; i < slots; i++) free(theirs[i]);
    rtk_heap_destroy(heap);
    free(theirs);
    free(ours);
    free(p.calls);
    free(p.sizes);
}

void bench_heap_alloc(void) {
    static const mix mixes[] = {{"heap.alloc", game_size, add_game_frame},
                                {"heap.alloc.script", script_size, add_script_frame}};
    static const size_t mebibytes[] = {1, 16, 160};
    for (size_t i = 0; i < sizeof mixes / sizeof *mixes; i++)
        for (size_t j = 0; j < sizeof mebibytes / sizeof *mebibytes; j++)
            if (bench_wants("%s.%zuMiB", mixes[i].row, mebibytes[j])) measure(&mixes[i], mebibytes[j] << 20);
}
