/* The allocator. All that it knows lies in the first `extent` bytes of its own range, so copying those bytes
 * back puts it back too. Every byte that is in no block, and is not the allocator's own, is zero. */
#ifndef RETICK_SRC_HEAP_ARENA_H
#define RETICK_SRC_HEAP_ARENA_H

#include "heap/addresses.h"

enum { RTK_BLOCK_ALIGNMENT = 16, RTK_MAX_BLOCK_ALIGNMENT = RTK_ADDRESS_UNIT };

/* Zeroed, it holds no pointer and can be freed. */
typedef struct {
    rtk_addresses range;
    bool is_exposed;
} rtk_arena;

bool rtk_arena_init(rtk_arena *arena, size_t reserve);
void rtk_arena_free(rtk_arena *arena);
/* Frees every block. */
void rtk_arena_clear(rtk_arena *arena);

/* NULL if there is no room. `alignment` is a power of two, up to RTK_MAX_BLOCK_ALIGNMENT. */
void *rtk_arena_allocate(rtk_arena *arena, size_t alignment, size_t block_size);
/* NULL if there is no room, and the block is then as it was. */
void *rtk_arena_reallocate(rtk_arena *arena, void *block, size_t block_size);
/* False unless it is a block, and nothing has then changed. */
bool rtk_arena_release(rtk_arena *arena, void *block);

static inline bool rtk_arena_holds(const rtk_arena *arena, const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)arena->range.start < arena->range.size;
}
/* Whether it was allocated here and has not been released. It may be any pointer. */
bool rtk_arena_is_block(const rtk_arena *arena, const void *pointer);
/* Whether it points into a block or just past one. This looks at every block. */
bool rtk_arena_is_inside_block(const rtk_arena *arena, const void *pointer);

/* Under AddressSanitizer only the blocks may be touched. Between these two the whole extent may be read or
 * overwritten. Without it they do nothing. */
void rtk_arena_expose(rtk_arena *arena);
void rtk_arena_cover(rtk_arena *arena);

/* One pointer for the arena's user, which lies in it too. */
void **rtk_arena_root(const rtk_arena *arena);
size_t rtk_arena_used(const rtk_arena *arena);
size_t rtk_arena_extent(const rtk_arena *arena);
/* While it is exposed, before the first `extent` bytes are overwritten with those of another time. */
bool rtk_arena_set_extent(rtk_arena *arena, size_t extent);

#endif
