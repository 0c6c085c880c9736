/** @file
 * Heaps: memory that rewinds, pointers and all, for code that was never written for it.
 *
 * 1. Make a heap with rtk_heap_create(), and name it as `heap` in your rtk_sim. A world makes its own, with
 *    rtk_world_add_heap().
 * 2. Let the code allocate from it: directly, through a library's hook, or with retick_rewindable() in CMake.
 *    Hand it any globals that change, with rtk_heap_adopt().
 * 3. In each tick, copy what matters into the simulation's ordinary state. That is the digest.
 *
 * A heap's bytes hold addresses, so they never leave the process. Hashes, files, peers and the debugger see
 * only the digest. Another process gets to the same state by running set-up and then the same events, or
 * through `save` and `load` if you supply them.
 *
 * Set-up lasts until the simulation first has a timeline or runs. From then on, only ticks and events may
 * change the heap. Other code, such as drawing, may read it, and may allocate what it frees before the next
 * tick. Anything else fails that tick, as do a double free, a pointer from elsewhere, and a full heap.
 */
#ifndef RETICK_HEAP_H
#define RETICK_HEAP_H

#include <retick/world.h>

RTK_BEGIN_

/** 256 MiB. */
#define RTK_DEFAULT_HEAP_RESERVE ((size_t)256 << 20)
/** 2 GiB. */
#define RTK_MAX_HEAP_RESERVE ((size_t)2 << 30)

/** Zero is a good default for each field. */
typedef struct {
    /** The most that it can grow to. Except in a browser, this takes addresses, and no memory until it is
     * used. The default is RTK_DEFAULT_HEAP_RESERVE. */
    size_t reserve;
    rtk_allocator allocator; /**< for its bookkeeping */

    /** Optional, with `load`: describes the present contents with rtk_heap_write(), in bytes that hold no
     * address. It may change the heap, which is put back afterwards. Without these two, a saved game or a
     * late join runs every tick since set-up again, and a recording has no keyframes to seek from. */
    bool (*save)(void *user, rtk_heap *heap, rtk_error *error);
    /** Rebuilds from those bytes a heap that plays on exactly as the saved one would. It finds the heap as
     * set-up left it, and the ordinary state loaded already, which it must not change. The bytes may be from
     * a stranger, so validate them. */
    bool (*load)(void *user, rtk_heap *heap, const void *data, size_t size, rtk_error *error);
    void *user; /**< passed to both */
} rtk_heap_desc;

/** Makes an empty heap. Fails if the reserve is over RTK_MAX_HEAP_RESERVE, or the system refuses it, or
 * only one of `save` and `load` is given. */
RTK_API bool rtk_heap_create(const rtk_heap_desc *desc, rtk_heap **heap, rtk_error *error);
/** Frees the heap and all that is in it. Destroy its timeline first. NULL is fine. */
RTK_API void rtk_heap_destroy(rtk_heap *heap);

/** Gives a world a heap, which it owns. Call it before rtk_world_start(). NULL if that fails, which the world
 * then reports as it does any mistake. */
RTK_API rtk_heap *rtk_world_add_heap(rtk_world *world, const rtk_heap_desc *desc);
/** The world's heap, or NULL. */
RTK_API rtk_heap *rtk_world_heap(const rtk_world *world);

/** @name Allocating
 * These are as in the C library, but new bytes are always zero, and a block is aligned to at least 16 bytes.
 * The same calls give the same offsets in every run. A request that does not fit gives NULL, and also fails
 * the tick or the set-up that made it.
 * @{ */

/** As malloc. */
RTK_API void *rtk_heap_malloc(rtk_heap *heap, size_t size);
/** As calloc. */
RTK_API void *rtk_heap_calloc(rtk_heap *heap, size_t count, size_t size);
/** As realloc. A size of 0 frees the block, and gives NULL. */
RTK_API void *rtk_heap_realloc(rtk_heap *heap, void *block, size_t size);
/** As aligned_alloc, for any size. The alignment is a power of two, up to 65,536. */
RTK_API void *rtk_heap_aligned_alloc(rtk_heap *heap, size_t alignment, size_t size);
/** As free. */
RTK_API void rtk_heap_free(rtk_heap *heap, void *block);
/** The same through one function, whose type is also that of Lua's allocator. */
RTK_API rtk_allocator rtk_heap_allocator(rtk_heap *heap);
/** @} */

/** Ends the tick or event in hand at once, as longjmp() does, if it has failed for the heap. It is for
 * callers that cannot go on without a block. Otherwise, as in set-up, it returns. */
RTK_API void rtk_heap_abandon(rtk_heap *heap);

/** A pointer by which to find the rest, such as a lua_State. It rewinds with the heap, and is NULL at first.
 */
RTK_API void *rtk_heap_root(const rtk_heap *heap);
/** Replaces that pointer. */
RTK_API void rtk_heap_set_root(rtk_heap *heap, void *root);

/** Inside `save`: appends bytes to what `load` will get. */
RTK_API void rtk_heap_write(rtk_heap *heap, const void *data, size_t size);

/** Global variables that rewind with a heap. Make one with RTK_GLOBALS(), in static storage. */
typedef struct {
    const char *name;
    void *data;
    size_t size;
    /** @cond */
    void (*construct_)(void); /* optional: runs a library's static constructors */
    rtk_heap *owner_;         /* whose values the variables hold now */
    void *first_values_;      /* what they held before any heap had them */
    /** @endcond */
} rtk_globals;

/** An initialiser for an rtk_globals that covers one variable, such as a struct or an array. */
#define RTK_GLOBALS(variable) \
    { #variable, &(variable), sizeof(variable), NULL, NULL, NULL }

/** In set-up: makes the globals rewind with this heap. Each heap that adopts them starts from the values that
 * they had before the first one did. Heaps that share them take turns, on one thread: the variables hold
 * the values of the heap that last ran. Adopting them again, at any time, only makes it this heap's turn. A
 * failure is reported as the set-up ends. */
RTK_API void rtk_heap_adopt(rtk_heap *heap, rtk_globals *globals);

typedef struct {
    size_t reserve;
    size_t extent; /**< from the first byte to the last in use: what a checkpoint has to look at */
    size_t used;   /**< in blocks, with their headers */
} rtk_heap_stats;

/** How full it is. This may differ between processes, so keep it out of the digest. */
RTK_API rtk_heap_stats rtk_heap_get_stats(const rtk_heap *heap);

/** @cond */
/* For the code that retick_rewindable() adds to a program. */
RTK_API bool rtk_heap_holds_(const rtk_heap *heap, const void *pointer);
RTK_API bool rtk_heap_is_closed_(const rtk_heap *heap); /* outside set-up, ticks and events */
/** @endcond */

RTK_END_
#endif
