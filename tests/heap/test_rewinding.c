/* A linked list on a heap, whose head is a global, under a timeline. */
#include "support.h"

#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

typedef struct node {
    struct node *next;
    uint64_t value;
    uint8_t *padding;
} node;

static node *head;
static rtk_globals list = RTK_GLOBALS(head); /* NOLINT(bugprone-sizeof-expression) */
static rtk_heap *heap;

typedef struct {
    uint64_t sum;
    uint32_t length;
} Digest;
RTK_TYPE(Digest, sum, length);

static void digest_list(Digest *digest) {
    *digest = (Digest){0};
    for (const node *item = head; item; item = item->next) {
        digest->sum = digest->sum * 31 + item->value;
        digest->length++;
    }
}

static void push(uint64_t value) {
    node *item = rtk_heap_malloc(heap, sizeof *item);
    *item = (node){head, value, rtk_heap_malloc(heap, value % 3000)};
    head = item;
}

static void grow_and_thin(void *state, const rtk_step *step) {
    push(rtk_mix((uint64_t)step->tick));
    for (node **link = &head; *link; link = &(*link)->next) {
        node *item = *link;
        if ((item->value + (uint64_t)step->tick) % 41) continue;
        *link = item->next;
        rtk_heap_free(heap, item->padding);
        rtk_heap_free(heap, item);
        break;
    }
    digest_list(state);
}

static void push_event(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    push(event->type);
    digest_list(state);
}

static rtk_timeline *begin(Digest *digest) {
    OK(rtk_heap_create(&(rtk_heap_desc){0}, &heap, &error));
    rtk_heap_adopt(heap, &list);
    const rtk_sim sim = {.state = digest,
                         .size = sizeof *digest,
                         .type = &Digest_type,
                         .tick = grow_and_thin,
                         .apply = push_event,
                         .heap = heap};
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));
    return timeline;
}

static void end(rtk_timeline *timeline) {
    rtk_timeline_destroy(timeline);
    rtk_heap_destroy(heap);
    assert_null(head);
}

TEST(a_seek_brings_back_the_pointers) {
    enum { TICKS = 400 };
    Digest digest = {0};
    rtk_timeline *timeline = begin(&digest);
    uint64_t sums[TICKS + 1] = {0};
    for (uint32_t tick = 1; tick <= TICKS; tick++) {
        OK(rtk_timeline_step(timeline, &error));
        if (tick % 7 == 0) OK(rtk_timeline_record(timeline, (rtk_event){.type = tick}, &error));
        sums[tick] = digest.sum;
    }

    for (uint64_t i = 0; i < 200; i++) {
        const int64_t tick = (int64_t)(rtk_mix(i) % (TICKS + 1));
        OK(rtk_timeline_seek(timeline, tick, &error));
        Digest walked;
        digest_list(&walked);
        assert_int_equal(walked.sum, sums[tick]);
    }
    assert_false(rtk_timeline_get_stats(timeline).diverged);
    end(timeline);
}

TEST(drawing_may_borrow_blocks_but_not_keep_them) {
    Digest digest = {0};
    rtk_timeline *timeline = begin(&digest);
    rtk_heap_free(heap, rtk_heap_malloc(heap, 100));
    OK(rtk_timeline_step(timeline, &error));
    OK(rtk_timeline_step(timeline, &error));
    const uint64_t second_sum = digest.sum;
    OK(rtk_timeline_seek(timeline, 1, &error));

    push(5);
    FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_MISUSE, "outside a tick");
    OK(rtk_timeline_step(timeline, &error));
    assert_int_equal(digest.sum, second_sum);
    end(timeline);
}

/* Checkpoints skip the pages that nothing has written, so a write of the same bytes is not harmless. */
TEST(putting_a_snapshot_back_writes_only_what_differs) {
    enum { UNIT = 64 << 10, SIZE = 3 * UNIT };
    OK(rtk_heap_create(&(rtk_heap_desc){0}, &heap, &error));
    uint8_t *bytes = rtk_heap_aligned_alloc(heap, UNIT, SIZE + 1);
    Digest digest = {0};
    const rtk_sim sim = {.state = &digest, .size = sizeof digest, .tick = grow_and_thin, .heap = heap};
    rtk_snapshot *snapshot;
    OK(rtk_snapshot_create(NULL, &snapshot, &error));
    OK(rtk_snapshot_capture(snapshot, &sim, &error));

    bytes[UNIT - 1] = bytes[SIZE - UNIT] = bytes[SIZE] = 1;
#ifdef __linux__
    assert_int_equal(mprotect(bytes + UNIT, UNIT, PROT_READ), 0);
#endif
    OK(rtk_snapshot_restore(snapshot, &sim, &error));
    assert_true(!bytes[UNIT - 1] && !bytes[SIZE - UNIT] && !bytes[SIZE]);
    rtk_snapshot_destroy(snapshot);
    rtk_heap_destroy(heap);
}

/* As the statics of two files may. */
TEST(globals_may_share_a_name) {
    static int values[2];
    static rtk_globals twins[] = {{.name = "count", .data = &values[0], .size = sizeof(int)},
                                  {.name = "count", .data = &values[1], .size = sizeof(int)}};
    OK(rtk_heap_create(&(rtk_heap_desc){0}, &heap, &error));
    rtk_heap_adopt(heap, &list);
    for (size_t i = 0; i < COUNT(twins); i++) rtk_heap_adopt(heap, &twins[i]);

    Digest digest = {0};
    const rtk_sim sim = {.state = &digest, .size = sizeof digest, .tick = grow_and_thin, .heap = heap};
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));
    OK(rtk_timeline_step(timeline, &error));
    values[0] = values[1] = 7;
    OK(rtk_timeline_seek(timeline, 0, &error));
    assert_true(!values[0] && !values[1]);
    end(timeline);
}

static void free_twice(void *state, const rtk_step *step) {
    (void)state;
    void *block = rtk_heap_malloc(heap, 8);
    rtk_heap_free(heap, block);
    if (step->tick == 2) rtk_heap_free(heap, block);
}

TEST(a_mistake_names_its_tick) {
    Digest digest = {0};
    rtk_timeline *timeline;
    OK(rtk_heap_create(&(rtk_heap_desc){0}, &heap, &error));
    const rtk_sim sim = {.state = &digest, .size = sizeof digest, .tick = free_twice, .heap = heap};
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));
    OK(rtk_timeline_step(timeline, &error));
    FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_MISUSE, "tick 2: the heap");
    end(timeline);
}

RUN_TESTS(CASE(a_mistake_names_its_tick), CASE(a_seek_brings_back_the_pointers),
          CASE(globals_may_share_a_name), CASE(putting_a_snapshot_back_writes_only_what_differs),
          CASE(drawing_may_borrow_blocks_but_not_keep_them))
