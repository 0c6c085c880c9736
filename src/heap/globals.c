/* A process has each variable once, but may have several heaps that adopt it: a player makes a new world
 * beside the old one when it loads. So one heap owns the variables at a time, and each of the others keeps
 * its values aside until it runs or is looked at. They form a list, from the owner to the heap whose turn
 * was longest ago, so that a heap that is destroyed hands the variables back to the one before it. */
#include "heap/globals.h"

#include <stdlib.h>

static rtk_adoption *find_adoption(const rtk_heap *heap, const rtk_globals *globals) {
    for (size_t i = 0; i < heap->adoptions.count; i++)
        if (heap->adoptions.items[i].globals == globals) return &heap->adoptions.items[i];
    return NULL;
}

/* Takes the heap off the list, if it is on it. */
static void leave_list(const rtk_heap *heap, const rtk_adoption *adoption) {
    rtk_heap **link = &adoption->globals->owner_;
    while (*link && *link != heap) link = &find_adoption(*link, adoption->globals)->earlier;
    if (*link) *link = adoption->earlier;
}

static void claim(rtk_heap *heap, rtk_adoption *adoption) {
    rtk_globals *globals = adoption->globals;
    if (globals->owner_ == heap) return;

    if (globals->owner_)
        rtk_copy(find_adoption(globals->owner_, globals)->kept, globals->data, globals->size);
    rtk_copy(globals->data, adoption->kept, globals->size);

    leave_list(heap, adoption);
    adoption->earlier = globals->owner_;
    globals->owner_ = heap;
}

void rtk_heap_claim_globals(rtk_heap *heap) {
    for (size_t i = 0; i < heap->adoptions.count; i++) claim(heap, &heap->adoptions.items[i]);
}

/* The first values outlast any one heap, and so cannot be its allocator's. NULL if memory runs out. */
static void *copy_of(const void *data, size_t size) {
    void *copy = malloc(size + 1);
    if (copy) rtk_copy(copy, data, size);
    return copy;
}

static bool add_adoption(rtk_heap *heap, rtk_globals *globals) {
    if (!rtk_array_reserve(&heap->desc.allocator, &heap->adoptions, heap->adoptions.count + 1)) return false;
    void *first_values = globals->owner_ ? globals->first_values_ : copy_of(globals->data, globals->size);
    void *kept = first_values ? copy_of(first_values, globals->size) : NULL;
    if (!kept) {
        if (!globals->owner_) free(first_values);
        return false;
    }

    globals->first_values_ = first_values;
    heap->adoptions.items[heap->adoptions.count++] = (rtk_adoption){.globals = globals, .kept = kept};
    heap->local.region_count++;
    return true;
}

void rtk_heap_adopt(rtk_heap *heap, rtk_globals *globals) {
    if (find_adoption(heap, globals)) {
        rtk_heap_claim_globals(heap);
        return;
    }
    if (heap->stage != RTK_HEAP_IN_SET_UP || heap->blank.regions.count) {
        rtk_fail(rtk_heap_mistake(heap), RTK_ERROR_MISUSE,
                 "%s was adopted too late: adopt globals right after making the heap", globals->name);
        return;
    }
    if (!add_adoption(heap, globals)) {
        rtk_fail_memory(rtk_heap_mistake(heap), globals->name);
        return;
    }

    rtk_heap_claim_globals(heap);
    if (globals->construct_) globals->construct_();
}

static void give_up(const rtk_heap *heap, const rtk_adoption *adoption) {
    rtk_globals *globals = adoption->globals;
    const bool was_owner = globals->owner_ == heap;
    leave_list(heap, adoption);
    free(adoption->kept);
    if (!was_owner) return;

    if (globals->owner_) {
        rtk_copy(globals->data, find_adoption(globals->owner_, globals)->kept, globals->size);
    } else {
        rtk_copy(globals->data, globals->first_values_, globals->size);
        free(globals->first_values_);
        globals->first_values_ = NULL;
    }
}

void rtk_heap_give_up_globals(rtk_heap *heap) {
    for (size_t i = 0; i < heap->adoptions.count; i++) give_up(heap, &heap->adoptions.items[i]);
    rtk_array_free(&heap->desc.allocator, &heap->adoptions);
}

bool rtk_heap_holds_(const rtk_heap *heap, const void *pointer) {
    return rtk_arena_holds(&heap->arena, pointer) ||
           (heap->scratch.range.start && rtk_arena_holds(&heap->scratch, pointer));
}

bool rtk_heap_is_closed_(const rtk_heap *heap) { return heap->stage == RTK_HEAP_CLOSED; }
