/* The public allocator. In set-up, ticks and events it serves from the arena. At other times the arena must
 * stay as it is, so it serves from a scratch arena, which has to be empty again by the next tick. */
#include "heap/heap_data.h"

enum { SCRATCH_RESERVE = 64 << 20 };

RTK_SELDOM_ void note_full(rtk_heap *heap, const rtk_arena *arena, size_t size) {
    rtk_fail(rtk_heap_mistake(heap), RTK_ERROR_MEMORY,
             "the heap has no room for %zu bytes%s: %zu are in use, and its reserve is %zu", size,
             arena == &heap->scratch ? " outside a tick" : "", rtk_arena_used(arena), arena->range.size);
}

static const char *describe_bad_block(const rtk_heap *heap, const rtk_arena *arena, const void *block) {
    if (rtk_arena_holds(arena, block))
        return rtk_arena_is_inside_block(arena, block) ? "a pointer into a block, and not to its start"
                                                       : "a block that is free already";
    return rtk_arena_holds(&heap->arena, block)
               ? "one of its blocks outside a tick or an event, as in drawing"
               : "a pointer that did not come from it";
}

RTK_SELDOM_ void note_bad_block(rtk_heap *heap, const rtk_arena *arena, const void *block) {
    if (!rtk_heap_mistake(heap)) return; /* finding the cause is slow */
    rtk_fail(rtk_heap_mistake(heap), RTK_ERROR_MISUSE, "the heap was asked to free or resize %s",
             describe_bad_block(heap, arena, block));
}

/* As realloc. The alignment counts only for a new block. */
RTK_INLINE void *resize_in(rtk_heap *heap, rtk_arena *arena, void *block, size_t alignment, size_t size) {
    if (block && !size) {
        if (RTK_RARE_(!rtk_arena_release(arena, block))) note_bad_block(heap, arena, block);
        return NULL;
    }
    if (block && RTK_RARE_(!rtk_arena_is_block(arena, block))) {
        note_bad_block(heap, arena, block);
        return NULL;
    }

    void *result =
        block ? rtk_arena_reallocate(arena, block, size) : rtk_arena_allocate(arena, alignment, size);
    if (RTK_RARE_(!result)) note_full(heap, arena, size);
    return result;
}

RTK_SELDOM_ void *resize_while_closed(rtk_heap *heap, void *block, size_t alignment, size_t size) {
    rtk_monitor_lock(&heap->lock);
    void *result = NULL;
    if (heap->scratch.range.start ||
        rtk_arena_init(&heap->scratch, RTK_MIN(heap->arena.range.size, SCRATCH_RESERVE)))
        result = resize_in(heap, &heap->scratch, block, alignment, size);
    else
        rtk_fail_memory(rtk_heap_mistake(heap), "blocks outside a tick");
    rtk_monitor_unlock(&heap->lock);
    return result;
}

RTK_INLINE void *resize(rtk_heap *heap, void *block, size_t alignment, size_t size) {
    if (RTK_RARE_(heap->stage == RTK_HEAP_CLOSED)) return resize_while_closed(heap, block, alignment, size);
    return resize_in(heap, &heap->arena, block, alignment, size);
}

void *rtk_heap_malloc(rtk_heap *heap, size_t size) { return resize(heap, NULL, RTK_BLOCK_ALIGNMENT, size); }

void *rtk_heap_calloc(rtk_heap *heap, size_t count, size_t size) {
    if (!size || count <= SIZE_MAX / size) return rtk_heap_malloc(heap, count * size);

    rtk_monitor_lock(&heap->lock);
    rtk_fail(rtk_heap_mistake(heap), RTK_ERROR_MEMORY, "the heap has no room for %zu items of %zu bytes",
             count, size);
    rtk_monitor_unlock(&heap->lock);
    return NULL;
}

void *rtk_heap_realloc(rtk_heap *heap, void *block, size_t size) {
    return block || size ? resize(heap, block, RTK_BLOCK_ALIGNMENT, size) : NULL;
}

void *rtk_heap_aligned_alloc(rtk_heap *heap, size_t alignment, size_t size) {
    if (alignment && !(alignment & (alignment - 1)) && alignment <= RTK_MAX_BLOCK_ALIGNMENT)
        return resize(heap, NULL, alignment, size);

    rtk_monitor_lock(&heap->lock);
    rtk_fail(rtk_heap_mistake(heap), RTK_ERROR_ARGUMENT,
             "the heap cannot align a block to %zu bytes, only to a power of two up to %d", alignment,
             RTK_MAX_BLOCK_ALIGNMENT);
    rtk_monitor_unlock(&heap->lock);
    return NULL;
}

void rtk_heap_free(rtk_heap *heap, void *block) {
    if (block) resize(heap, block, RTK_BLOCK_ALIGNMENT, 0);
}

static void *resize_for_allocator(void *heap, void *block, size_t old_size, size_t new_size) {
    (void)old_size;
    return rtk_heap_realloc(heap, block, new_size);
}

rtk_allocator rtk_heap_allocator(rtk_heap *heap) { return (rtk_allocator){resize_for_allocator, heap}; }
