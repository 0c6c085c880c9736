/* A heap as a simulation's local state: its regions, the end of its set-up, and the calls in which it is
 * open to change. */
#include "heap/globals.h"
#include "heap/packing.h"
#include "heap/past.h"

#include <retick/random.h>

/* Regions: the arena, the past, and then each set of globals. */

enum { ARENA_REGION, PAST_REGION, FIRST_GLOBALS_REGION };

static rtk_region get_region(rtk_heap *heap, uint32_t index) {
    if (index == ARENA_REGION)
        return (rtk_region){.name = "(heap)",
                            .data = heap->arena.range.start,
                            .size = rtk_arena_extent(&heap->arena),
                            .local_ = true};
    if (index == PAST_REGION)
        return (rtk_region){
            .name = "(past)", .data = heap->past.bytes.items, .size = heap->past.bytes.count, .local_ = true};

    rtk_heap_claim_globals(heap);
    const rtk_globals *globals = heap->adoptions.items[index - FIRST_GLOBALS_REGION].globals;
    return (rtk_region){.name = globals->name, .data = globals->data, .size = globals->size, .local_ = true};
}

static bool resize_region(rtk_heap *heap, uint32_t index, size_t size, rtk_error *error) {
    if (index == PAST_REGION) {
        if (!rtk_array_reserve(heap->past.allocator, &heap->past.bytes, size))
            return rtk_fail_memory(error, "a heap's past");
        heap->past.bytes.count = size;
    }
    return index != ARENA_REGION || rtk_arena_set_extent(&heap->arena, size) ||
           rtk_fail_memory(error, "a heap");
}

static void expose(rtk_heap *heap) { rtk_arena_expose(&heap->arena); }
static void cover(rtk_heap *heap) { rtk_arena_cover(&heap->arena); }

/* Set-up. */

/* Fails with the noted mistake, if any, and forgets it. */
static bool report_mistake(rtk_heap *heap, rtk_error *error) {
    if (heap->mistake.status == RTK_OK) return true;
    rtk_fail_with(error, &heap->mistake);
    heap->mistake.status = RTK_OK;
    return false;
}

static bool begin_set_up(rtk_heap *heap, rtk_error *error) {
    const rtk_sim local_regions = {.heap = heap};
    if (!heap->blank.regions.count) return rtk_snapshot_capture(&heap->blank, &local_regions, error);

    heap->mistake.status = RTK_OK;
    if (!rtk_snapshot_put_back(&heap->blank, &local_regions, error)) return false;
    heap->stage = RTK_HEAP_IN_SET_UP;
    return true;
}

static bool end_set_up(rtk_heap *heap, const rtk_sim *sim, rtk_error *error) {
    if (heap->stage != RTK_HEAP_IN_SET_UP) return true;
    if (heap->mistake.status != RTK_OK) return rtk_fail_with(error, &heap->mistake);

    rtk_past_seal(heap, sim);
    if (!rtk_snapshot_capture(&heap->origin, sim, error)) return false;
    heap->stage = RTK_HEAP_CLOSED;
    return true;
}

/* Steps. */

/* Fails for what was done while the heap was closed. */
static bool check_untouched(rtk_heap *heap, rtk_error *error) {
    const size_t left_over = heap->scratch.range.start ? rtk_arena_used(&heap->scratch) : 0;
    if (left_over) {
        rtk_fail(
            rtk_heap_mistake(heap), RTK_ERROR_MISUSE,
            "%zu bytes were allocated from the heap outside a tick or an event, as in drawing, and kept. "
            "They could not rewind",
            left_over);
        rtk_arena_clear(&heap->scratch);
    }
    return report_mistake(heap, error);
}

static bool begin_step(rtk_heap *heap, const rtk_sim *sim, const rtk_event *event, const rtk_step *step) {
    (void)event;
    if (!end_set_up(heap, sim, step->error)) return false;
    rtk_heap_claim_globals(heap);
    rtk_past_check_seal(heap, sim);
    return check_untouched(heap, step->error);
}

static bool call(rtk_heap *heap, void (*function)(void *argument), void *argument, rtk_error *error) {
    assert(heap->stage == RTK_HEAP_CLOSED);
    if (!check_untouched(heap, error)) return false;

    jmp_buf way_out;
    heap->way_out = &way_out;
    heap->stage = RTK_HEAP_OPEN;
    if (!setjmp(way_out)) function(argument);
    heap->stage = RTK_HEAP_CLOSED;
    heap->way_out = NULL;
    return report_mistake(heap, error);
}

void rtk_heap_abandon(rtk_heap *heap) {
    if (heap->stage == RTK_HEAP_OPEN && heap->mistake.status != RTK_OK) longjmp(*heap->way_out, 1);
}

/* The heap itself. */

static void measure(const rtk_heap *heap, size_t *used, size_t *reserve) {
    const rtk_heap_stats stats = rtk_heap_get_stats(heap);
    *used = stats.used;
    *reserve = stats.reserve;
}

bool rtk_heap_create(const rtk_heap_desc *desc, rtk_heap **result, rtk_error *error) {
    *result = NULL;
    const size_t reserve = desc->reserve ? desc->reserve : RTK_DEFAULT_HEAP_RESERVE;
    if (reserve > RTK_MAX_HEAP_RESERVE)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a heap's reserve of %zu bytes is over the limit of %zu",
                        reserve, RTK_MAX_HEAP_RESERVE);
    if (!desc->save != !desc->load)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a heap needs both `save` and `load`, or neither");

    rtk_heap *heap = rtk_allocate_zeroed(&desc->allocator, sizeof *heap);
    if (!heap) return rtk_fail_memory(error, "a heap");
    heap->local = (rtk_local){.identity = (rtk_mix((uintptr_t)heap) + (uint64_t)rtk_clock_now(NULL)) << 1 | 1,
                              .region_count = FIRST_GLOBALS_REGION,
                              .keeps_past = !desc->save,
                              .region = get_region,
                              .resize = resize_region,
                              .claim_globals = rtk_heap_claim_globals,
                              .begin_set_up = begin_set_up,
                              .end_set_up = end_set_up,
                              .begin_step = begin_step,
                              .call = call,
                              .check_untouched = check_untouched,
                              .measure = measure,
                              .end_step = rtk_past_add,
                              .seal = rtk_past_seal,
                              .pack = rtk_heap_pack,
                              .begin_unpacking = rtk_heap_begin_unpacking,
                              .unpack_step = rtk_heap_unpack_step,
                              .expose = expose,
                              .cover = cover,
                              .destroy = rtk_heap_destroy};
    heap->desc = *desc;
    heap->blank.allocator = heap->origin.allocator = desc->allocator;
    rtk_monitor_init(&heap->lock);

    if (!rtk_arena_init(&heap->arena, reserve)) {
        rtk_heap_destroy(heap);
        return rtk_fail(error, RTK_ERROR_MEMORY, "the system has no addresses for a heap of %zu bytes",
                        reserve);
    }
    if (!rtk_past_init(heap)) {
        rtk_heap_destroy(heap);
        return rtk_fail_memory(error, "a heap");
    }
    *result = heap;
    return true;
}

void rtk_heap_destroy(rtk_heap *heap) {
    if (!heap) return;
    rtk_heap_give_up_globals(heap);
    rtk_snapshot_free(&heap->blank);
    rtk_snapshot_free(&heap->origin);
    rtk_past_free(heap);
    rtk_arena_free(&heap->arena);
    rtk_arena_free(&heap->scratch);
    rtk_monitor_free(&heap->lock);
    rtk_free(&heap->desc.allocator, heap, sizeof *heap);
}

void *rtk_heap_root(const rtk_heap *heap) { return *rtk_arena_root(&heap->arena); }

void rtk_heap_set_root(rtk_heap *heap, void *root) {
    if (heap->stage != RTK_HEAP_CLOSED)
        *rtk_arena_root(&heap->arena) = root;
    else
        rtk_fail(rtk_heap_mistake(heap), RTK_ERROR_MISUSE,
                 "the heap's root was set outside a tick or an event");
}

rtk_heap_stats rtk_heap_get_stats(const rtk_heap *heap) {
    return (rtk_heap_stats){.reserve = heap->arena.range.size,
                            .extent = rtk_arena_extent(&heap->arena),
                            .used = rtk_arena_used(&heap->arena)};
}
