/* The region is a head and then entries. Ticks in a row are only counted, in the head, until an event or a
 * jump follows them, so the past grows with the events alone.
 *
 * Every checkpoint and rollback reads the whole region. So its older bytes move out, into a chain of blocks
 * that never change and that last as long as the heap. The head has the newest, and so the chain rewinds too.
 *
 * A change that is no step cannot be repeated. A timeline allows none. While the state has no timeline, the
 * head has its hash as a seal, which such a change breaks. */
#include "heap/past.h"

#include "state/hash.h"
#include "state/regions.h"

enum { ENTRY_TICKS, ENTRY_EVENT, ENTRY_JUMP, ENTRY_KIND_BITS = 2 };

/* A timeline may begin at an earlier tick than its state had reached. This is how far, in all. */
#define MOST_TICKS_TAKEN_BACK (UINT64_C(1) << 24)

enum { BLOCK_SIZE = 16 << 10 };

/* Blocks are known by their place in `past_blocks`, counted from 1, with 0 for none. */
typedef struct rtk_past_block {
    size_t earlier;
    uint8_t bytes[BLOCK_SIZE];
} past_block;

typedef struct {
    uint64_t last_block; /* which the region's entries follow */
    int64_t tick;        /* of the last step */
    uint64_t run;        /* ticks that have no entry yet */
    uint64_t tick_count; /* in all */
    uint64_t seal;       /* 0 if there is none */
    int64_t broken_tick; /* the first after which the seal was broken, or -1 */
} past_head;

static past_head *head_of(const rtk_heap *heap) { return (past_head *)(void *)heap->past.bytes.items; }

bool rtk_past_init(rtk_heap *heap) {
    heap->past.allocator = &heap->desc.allocator;
    rtk_put_bytes(&heap->past, &(past_head){.broken_tick = -1}, sizeof(past_head));
    return !heap->past.failed;
}

void rtk_past_free(rtk_heap *heap) {
    const rtk_allocator *allocator = &heap->desc.allocator;
    for (size_t i = 0; i < heap->past_blocks.count; i++)
        rtk_free(allocator, heap->past_blocks.items[i], sizeof(past_block));
    rtk_array_free(allocator, &heap->past_blocks);
    rtk_packer_free(&heap->past);
}

/* Blocks. */

static const past_block *block_at(const rtk_heap *heap, size_t number) {
    return heap->past_blocks.items[number - 1];
}

/* Steps that run again find the block that they made before. 0 if memory runs out. */
static size_t find_or_add_block(rtk_heap *heap, size_t earlier, const uint8_t *bytes) {
    for (size_t number = earlier + 1; number <= heap->past_blocks.count; number++) {
        const past_block *block = block_at(heap, number);
        if (block->earlier == earlier && memcmp(block->bytes, bytes, BLOCK_SIZE) == 0) return number;
    }

    const rtk_allocator *allocator = &heap->desc.allocator;
    if (!rtk_array_reserve(allocator, &heap->past_blocks, heap->past_blocks.count + 1)) return 0;
    past_block *block = rtk_allocate_zeroed(allocator, sizeof *block);
    if (!block) return 0;

    block->earlier = earlier;
    memcpy(block->bytes, bytes, BLOCK_SIZE);
    heap->past_blocks.items[heap->past_blocks.count++] = block;
    return heap->past_blocks.count;
}

/* A block's worth stays, so that the guesses that a match rolls back seldom get into one. If memory runs out,
 * all of it stays for now. */
static void move_out_old_entries(rtk_heap *heap) {
    rtk_bytes *region = &heap->past.bytes;
    uint8_t *entries = region->items + sizeof(past_head);
    while (region->count - sizeof(past_head) >= 2 * (size_t)BLOCK_SIZE) {
        const size_t block = find_or_add_block(heap, (size_t)head_of(heap)->last_block, entries);
        if (!block) return;

        head_of(heap)->last_block = block;
        region->count -= BLOCK_SIZE;
        memmove(entries, entries + BLOCK_SIZE, region->count - sizeof(past_head));
    }
}

/* The chain that ends in `last`, oldest first. */
static void put_blocks(rtk_packer *out, const rtk_heap *heap, size_t last) {
    size_t end = out->bytes.count;
    for (size_t number = last; number; number = block_at(heap, number)->earlier) end += BLOCK_SIZE;
    out->failed |= !rtk_array_reserve(out->allocator, &out->bytes, end);
    if (out->failed) return;

    out->bytes.count = end;
    for (size_t number = last; number; number = block_at(heap, number)->earlier) {
        end -= BLOCK_SIZE;
        memcpy(out->bytes.items + end, block_at(heap, number)->bytes, BLOCK_SIZE);
    }
}

/* The seal. */

/* 0 if the state cannot be read. */
static uint64_t seal_of(const rtk_sim *sim) {
    return rtk_sim_before_capture(sim, NULL) ? rtk_sim_hash_regions(sim, false) | 1 : 0;
}

static int64_t find_broken_tick(const past_head *head, const rtk_sim *sim) {
    const bool breaks_now = head->broken_tick < 0 && head->seal && head->seal != seal_of(sim);
    return breaks_now ? head->tick : head->broken_tick;
}

void rtk_past_check_seal(rtk_heap *heap, const rtk_sim *sim) {
    head_of(heap)->broken_tick = find_broken_tick(head_of(heap), sim);
}

void rtk_past_seal(rtk_heap *heap, const rtk_sim *sim) {
    past_head *head = head_of(heap);
    if (heap->local.keeps_past && !head->seal && head->broken_tick < 0) head->seal = seal_of(sim);
}

/* Writing. */

static void put_entry(rtk_packer *out, unsigned kind, uint64_t value) {
    rtk_put(out, value << ENTRY_KIND_BITS | kind);
}

/* Writes the ticks that have no entry, and then a jump unless they have led to `tick`. */
static void put_way_to(rtk_packer *out, past_head *head, int64_t tick) {
    if (head->run) put_entry(out, ENTRY_TICKS, head->run);
    if (head->tick != tick) put_entry(out, ENTRY_JUMP, (uint64_t)tick);
    head->run = 0;
    head->tick = tick;
}

static void put_step(rtk_packer *out, past_head *head, const rtk_event *event, int64_t tick) {
    if (event) {
        put_way_to(out, head, tick);
        put_entry(out, ENTRY_EVENT, event->type);
        rtk_put(out, event->source);
        rtk_put(out, event->size);
        rtk_put_bytes(out, event->data, event->size);
        return;
    }

    if (head->tick != tick - 1) put_way_to(out, head, tick - 1);
    head->tick = tick;
    head->run++;
    head->tick_count++;
}

void rtk_past_add(rtk_heap *heap, const rtk_sim *sim, const rtk_event *event, const rtk_step *step) {
    if (!heap->local.keeps_past || (event && event->type == RTK_EVENT_DROPPED)) return;

    rtk_packer *past = &heap->past;
    const size_t old_size = past->bytes.count;
    past_head head = *head_of(heap); /* the region may move */
    put_step(past, &head, event, step->tick);
    if (past->failed) {
        past->bytes.count = old_size;
        past->failed = false;
        rtk_fail_memory(step->error, "a heap's past");
        return;
    }

    head.seal = 0;
    *head_of(heap) = head;
    move_out_old_entries(heap);

    const bool runs_by_itself = step->shown && sim->timelines && !*sim->timelines;
    if (runs_by_itself) rtk_past_seal(heap, sim);
}

uint64_t rtk_past_most_ticks(int64_t tick) {
    return RTK_MIN((uint64_t)tick + MOST_TICKS_TAKEN_BACK, (uint64_t)UINT32_MAX);
}

bool rtk_past_write(rtk_packer *out, const rtk_sim *sim, int64_t tick, rtk_error *error) {
    assert(tick >= 0);
    const rtk_bytes *past = &sim->heap->past.bytes;
    past_head head = *head_of(sim->heap);
    const int64_t broken_tick = find_broken_tick(&head, sim);
    if (broken_tick >= 0)
        return rtk_fail(error, RTK_ERROR_MISUSE,
                        "the state was changed directly after tick %" PRId64
                        ", or by a tick that failed, so running its ticks and events again would not rebuild "
                        "its heap. Make that change with an event, or give the heap `save` and `load`",
                        broken_tick);
    if (head.tick_count > rtk_past_most_ticks(tick))
        return rtk_fail(error, RTK_ERROR_LIMIT,
                        "a heap's past of %" PRIu64 " ticks is too long for a state of tick %" PRId64
                        ". Give the heap `save` and `load`",
                        head.tick_count, tick);

    put_blocks(out, sim->heap, (size_t)head.last_block);
    rtk_put_bytes(out, past->items + sizeof head, past->count - sizeof head);
    put_way_to(out, &head, tick);
    return true;
}

/* Reading. */

static void get_event(rtk_unpacker *in, uint64_t type, rtk_event *event) {
    *event = (rtk_event){.type = (uint32_t)type};
    event->source = (uint32_t)rtk_get_number(in, RTK_MAX_SOURCES - 1);
    event->size = (size_t)rtk_get_number(in, RTK_MAX_PAYLOAD);
    event->data = rtk_get_bytes(in, event->size);
    in->failed |= type >= RTK_MAX_EVENT_TYPES && type != RTK_EVENT_SET;
}

bool rtk_past_next(rtk_past_cursor *cursor, bool *is_event, rtk_event *event) {
    rtk_unpacker *in = &cursor->rest;
    *is_event = false;
    while (!cursor->ticks_left && !*is_event) {
        if (!in->left) return false;
        const uint64_t entry = rtk_get_number(in, INT64_MAX);
        const uint64_t value = entry >> ENTRY_KIND_BITS;
        switch (entry % (1 << ENTRY_KIND_BITS)) {
        case ENTRY_TICKS: cursor->ticks_left = value; break;
        case ENTRY_JUMP: cursor->tick = (int64_t)value; break;
        case ENTRY_EVENT:
            get_event(in, value, event);
            *is_event = true;
            break;
        default: in->failed = true;
        }
        if (in->failed) return false;
    }

    if (!*is_event) {
        cursor->ticks_left--;
        cursor->tick++;
    }
    return true;
}
