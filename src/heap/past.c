/* The region is a head and then entries. Ticks in a row are only counted, in the head, until an event or a
 * jump follows them, so the past grows with the events alone.
 *
 * A change that is no step cannot be repeated. A timeline allows none. While the state has no timeline, the
 * head has its hash as a seal, which such a change breaks. */
#include "heap/past.h"

#include "state/hash.h"
#include "state/regions.h"

enum { ENTRY_TICKS, ENTRY_EVENT, ENTRY_JUMP, ENTRY_KIND_BITS = 2 };

/* A timeline may begin at an earlier tick than its state had reached. This is how far, in all. */
#define MOST_TICKS_TAKEN_BACK (UINT64_C(1) << 24)

typedef struct {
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
                        "its heap. Make that change "
                        "with an event, or give the heap `save` and `load`",
                        broken_tick);
    if (head.tick_count > rtk_past_most_ticks(tick))
        return rtk_fail(error, RTK_ERROR_LIMIT,
                        "a heap's past of %" PRIu64 " ticks is too long for a state of tick %" PRId64
                        ". Give the heap `save` and `load`",
                        head.tick_count, tick);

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
