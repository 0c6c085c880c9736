/* Two-level segregated fit, after Masmano, Ripoll, Crespo and Real. Free chunks are listed by size class, and
 * two levels of bitmaps find the smallest class that surely fits. A chunk that is freed is zeroed, and joins
 * its free neighbours. The last one goes back to the untouched end, so the extent follows what is in use.
 *
 * A chunk is a header and then the block. Chunks refer to one another by offset, with 0 for none. */
#include "heap/arena.h"

enum {
    HEADER_SIZE = 8,
    SUBCLASSES_LOG2 = 4,
    SUBCLASSES = 1 << SUBCLASSES_LOG2,
    LINEAR_LOG2 = 8, /* below this size, each class has chunks of one size */
    CLASSES = 33 - LINEAR_LOG2,
    IS_FREE = 1,
    FOLLOWS_FREE = 2,
    FLAGS = RTK_BLOCK_ALIGNMENT - 1
};

/* A free chunk also ends with its size, by which the next finds it. */
typedef struct {
    uint32_t size_and_flags;
    uint32_t seal_or_next; /* in use: see seal_of(). Free: the next in its list */
    uint32_t previous;     /* free: the one before it in its list. In use, the block starts here */
} chunk;

typedef struct {
    void *root;
    uint32_t extent, used;
    uint32_t classes;
    uint16_t subclasses[CLASSES];
    uint32_t lists[CLASSES][SUBCLASSES];
} control;

#define FIRST_CHUNK ((uint32_t)rtk_round_up(sizeof(control), RTK_BLOCK_ALIGNMENT) + HEADER_SIZE)

static control *control_of(const rtk_arena *arena) { return (control *)(void *)arena->range.start; }
static chunk *chunk_at(const rtk_arena *arena, uint32_t at) {
    return (chunk *)(void *)(arena->range.start + at);
}
static uint32_t *size_before(const rtk_arena *arena, uint32_t end) {
    return (uint32_t *)chunk_at(arena, end) - 1;
}
static uint32_t size_of(const rtk_arena *arena, uint32_t at) {
    return chunk_at(arena, at)->size_and_flags & ~(uint32_t)FLAGS;
}
static uint32_t offset_of(const rtk_arena *arena, const void *block) {
    return (uint32_t)((const uint8_t *)block - arena->range.start) - HEADER_SIZE;
}

/* What tells a header from other bytes. It is odd, unlike any offset. */
static uint32_t seal_of(uint32_t at, uint32_t size) { return (at * 0x9e3779b1U + size * 0x85ebca6bU) | 1; }

/* Lists of free chunks. */

static uint32_t class_of(uint32_t size) {
    if (size < 1U << LINEAR_LOG2) return size / RTK_BLOCK_ALIGNMENT;
    const uint32_t log2 = 31 - (uint32_t)__builtin_clz(size);
    return (log2 - LINEAR_LOG2) * SUBCLASSES + (size >> (log2 - SUBCLASSES_LOG2));
}

static void list(rtk_arena *arena, uint32_t at, uint32_t size) {
    control *all = control_of(arena);
    const uint32_t major = class_of(size) / SUBCLASSES, minor = class_of(size) % SUBCLASSES;
    const uint32_t next = all->lists[major][minor];
    *chunk_at(arena, at) = (chunk){size | IS_FREE, next, 0};
    *size_before(arena, at + size) = size;
    chunk_at(arena, at + size)->size_and_flags |= FOLLOWS_FREE;

    if (next) chunk_at(arena, next)->previous = at;
    all->lists[major][minor] = at;
    all->subclasses[major] |= (uint16_t)(1U << minor);
    all->classes |= 1U << major;
}

/* Leaves the chunk all zeros, and gives its size. */
static uint32_t unlist(rtk_arena *arena, uint32_t at) {
    control *all = control_of(arena);
    const chunk old = *chunk_at(arena, at);
    const uint32_t size = size_of(arena, at);
    const uint32_t major = class_of(size) / SUBCLASSES, minor = class_of(size) % SUBCLASSES;
    if (old.seal_or_next) chunk_at(arena, old.seal_or_next)->previous = old.previous;
    *(old.previous ? &chunk_at(arena, old.previous)->seal_or_next : &all->lists[major][minor]) =
        old.seal_or_next;
    if (!all->lists[major][minor]) all->subclasses[major] &= (uint16_t) ~(1U << minor);
    if (!all->subclasses[major]) all->classes &= ~(1U << major);

    *chunk_at(arena, at) = (chunk){0};
    *size_before(arena, at + size) = 0;
    chunk_at(arena, at + size)->size_and_flags &= ~(uint32_t)FOLLOWS_FREE;
    return size;
}

static uint32_t find_fit(const rtk_arena *arena, uint32_t size) {
    const control *all = control_of(arena);
    const uint32_t least = class_of(size - RTK_BLOCK_ALIGNMENT) + 1;
    uint32_t major = least / SUBCLASSES;
    uint32_t minors = all->subclasses[major] & UINT32_MAX << least % SUBCLASSES;
    if (!minors) {
        const uint32_t majors = all->classes & UINT32_MAX << major << 1;
        if (!majors) return 0;
        major = (uint32_t)__builtin_ctz(majors);
        minors = all->subclasses[major];
    }
    return all->lists[major][__builtin_ctz(minors)];
}

/* Chunks. */

/* Takes back bytes that are zero, and that follow no free chunk. */
static void give_back(rtk_arena *arena, uint32_t at, uint32_t size) {
    control *all = control_of(arena);
    if (at + size == all->extent) {
        all->extent = at;
        return;
    }
    if (chunk_at(arena, at + size)->size_and_flags & IS_FREE) size += unlist(arena, at + size);
    list(arena, at, size);
}

static bool grow(rtk_arena *arena, uint32_t size) {
    control *all = control_of(arena);
    if (size > arena->range.size - all->extent || !rtk_addresses_extend(&arena->range, all->extent + size))
        return false;
    all->extent += size;
    return true;
}

/* Makes the first `size` of `room` bytes a chunk in use. */
static void *occupy(rtk_arena *arena, uint32_t at, uint32_t size, uint32_t room) {
    chunk *header = chunk_at(arena, at);
    header->size_and_flags = size | (header->size_and_flags & FOLLOWS_FREE);
    header->seal_or_next = seal_of(at, size);
    control_of(arena)->used += size;
    if (room > size) give_back(arena, at + size, room - size);
    return &header->previous;
}

static uint32_t chunk_size_for(size_t size) {
    return (uint32_t)rtk_round_up(size + HEADER_SIZE, RTK_BLOCK_ALIGNMENT);
}

void *rtk_arena_allocate(rtk_arena *arena, size_t alignment, size_t size) {
    if (size > arena->range.size) return NULL;
    const uint32_t needed = chunk_size_for(size);
    uint32_t room = needed + (uint32_t)RTK_MAX(alignment, RTK_BLOCK_ALIGNMENT) - RTK_BLOCK_ALIGNMENT;

    uint32_t at = find_fit(arena, room);
    if (at) {
        room = unlist(arena, at);
    } else {
        at = control_of(arena)->extent;
        if (!grow(arena, room)) return NULL;
    }

    const uint32_t gap = (0 - (at + HEADER_SIZE)) & ((uint32_t)alignment - 1);
    if (gap) list(arena, at, gap);
    return occupy(arena, at + gap, needed, room - gap);
}

void rtk_arena_release(rtk_arena *arena, void *block) {
    uint32_t at = offset_of(arena, block);
    uint32_t size = size_of(arena, at);
    const bool follows_free = chunk_at(arena, at)->size_and_flags & FOLLOWS_FREE;
    memset(chunk_at(arena, at), 0, size);
    control_of(arena)->used -= size;

    if (follows_free) {
        at -= *size_before(arena, at);
        size += unlist(arena, at);
    }
    give_back(arena, at, size);
}

/* The bytes that the chunk can have where it is, after taking what it needs of those that follow. */
static uint32_t widen(rtk_arena *arena, uint32_t at, uint32_t size, uint32_t needed) {
    const uint32_t next = at + size;
    if (needed <= size) return size;
    if (next == control_of(arena)->extent) return grow(arena, needed - size) ? needed : size;

    const bool fits =
        chunk_at(arena, next)->size_and_flags & IS_FREE && size_of(arena, next) >= needed - size;
    return fits ? size + unlist(arena, next) : size;
}

void *rtk_arena_reallocate(rtk_arena *arena, void *block, size_t size) {
    if (size > arena->range.size) return NULL;
    const uint32_t at = offset_of(arena, block);
    const uint32_t old_size = size_of(arena, at), needed = chunk_size_for(size);

    const uint32_t room = widen(arena, at, old_size, needed);
    if (room >= needed) {
        if (size < old_size - HEADER_SIZE) memset((uint8_t *)block + size, 0, old_size - HEADER_SIZE - size);
        control_of(arena)->used -= old_size;
        return occupy(arena, at, needed, room);
    }

    void *moved = rtk_arena_allocate(arena, RTK_BLOCK_ALIGNMENT, size);
    if (!moved) return NULL;
    memcpy(moved, block, old_size - HEADER_SIZE);
    rtk_arena_release(arena, block);
    return moved;
}

bool rtk_arena_is_block(const rtk_arena *arena, const void *pointer) {
    if (!rtk_arena_holds(arena, pointer) || (uintptr_t)pointer % RTK_BLOCK_ALIGNMENT) return false;
    const uint32_t at = offset_of(arena, pointer);
    return at >= FIRST_CHUNK && at < control_of(arena)->extent &&
           chunk_at(arena, at)->seal_or_next == seal_of(at, size_of(arena, at));
}

/* The whole arena. */

bool rtk_arena_init(rtk_arena *arena, size_t reserve) {
    if (!rtk_addresses_reserve(&arena->range, reserve)) return false;
    if (!rtk_addresses_extend(&arena->range, FIRST_CHUNK)) {
        rtk_arena_free(arena);
        return false;
    }
    control_of(arena)->extent = FIRST_CHUNK;
    return true;
}

void rtk_arena_free(rtk_arena *arena) { rtk_addresses_release(&arena->range); }

void rtk_arena_clear(rtk_arena *arena) {
    memset(arena->range.start, 0, control_of(arena)->extent);
    control_of(arena)->extent = FIRST_CHUNK;
}

void **rtk_arena_root(const rtk_arena *arena) { return &control_of(arena)->root; }
size_t rtk_arena_used(const rtk_arena *arena) { return control_of(arena)->used; }
size_t rtk_arena_extent(const rtk_arena *arena) { return control_of(arena)->extent; }

bool rtk_arena_set_extent(rtk_arena *arena, size_t extent) {
    control *all = control_of(arena);
    if (extent < FIRST_CHUNK || !rtk_addresses_extend(&arena->range, extent)) return false;
    if (extent < all->extent) memset(arena->range.start + extent, 0, all->extent - extent);
    all->extent = (uint32_t)extent;
    return true;
}
