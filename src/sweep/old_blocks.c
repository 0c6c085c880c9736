/* glibc keeps small blocks side by side below the program break. Each chunk has two words and then its block,
 * which also takes the first word of the next. The second word is the chunk's size, whose lowest bit says
 * whether the chunk before it is in use. Anything that does not fit this picture leaves the blocks unknown.
 */
#include "sweep/old_blocks.h"

#include <stdio.h>
#include <stdlib.h>

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 33)

#include <malloc.h>
#include <unistd.h>

enum { WORD = sizeof(size_t), FLAG_BITS = 7, FOLLOWS_USED = 1, CACHED_SIZES = 64, CACHED_OF_A_SIZE = 7 };

static uintptr_t start_of_heap(void) {
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[256];
    uintptr_t start = 0;
    while (maps && !start && fgets(line, sizeof line, maps))
        if (strstr(line, "[heap]")) start = (uintptr_t)strtoull(line, NULL, 16);
    if (maps) fclose(maps);
    return start;
}

static size_t size_word(uintptr_t chunk) {
    return *(const size_t *)(chunk + WORD); /* NOLINT(performance-no-int-to-ptr) */
}

/* The first chunk is malloc's own cache, and the last is the rest of the heap. */
static bool walk(rtk_old_blocks *blocks, uintptr_t start, uintptr_t end) {
    for (uintptr_t chunk = start, next;; chunk = next) {
        next = chunk + (size_word(chunk) & ~(size_t)FLAG_BITS);
        if (next <= chunk || next > end - 2 * WORD) return next == end;
        if (chunk == start || !(size_word(next) & FOLLOWS_USED)) continue;
        if (blocks->count == RTK_MOST_OLD_BLOCKS) return false;
        blocks->spans[blocks->count++] = (rtk_address_span){chunk + 2 * WORD, next + WORD};
    }
}

/* Freed blocks that wait in that cache look used. They are found by asking for them, and lose their span. */
static void drop_cached(rtk_old_blocks *blocks) {
    for (size_t size = 3 * WORD; size < 3 * WORD + 2 * WORD * CACHED_SIZES; size += 2 * WORD) {
        void *taken[CACHED_OF_A_SIZE];
        for (size_t i = 0; i < CACHED_OF_A_SIZE; i++) {
            size_t index;
            taken[i] = malloc(size);
            RTK_BISECT(index, blocks->count, blocks->spans[index].begin < (uintptr_t)taken[i]);
            if (index < blocks->count && blocks->spans[index].begin == (uintptr_t)taken[i])
                blocks->spans[index].end = blocks->spans[index].begin;
        }
        for (size_t i = 0; i < CACHED_OF_A_SIZE; i++) free(taken[i]);
    }
}

void rtk_old_blocks_list(rtk_old_blocks *blocks) {
    const uintptr_t start = start_of_heap();
    malloc_trim(0); /* which also merges the freed blocks that are not cached */

    const uintptr_t end = (uintptr_t)sbrk(0);
    const struct mallinfo2 totals = mallinfo2();
    blocks->count = 0;
    blocks->is_known = start && !totals.hblks && totals.arena == end - start && walk(blocks, start, end);
    if (blocks->is_known) drop_cached(blocks);
}

#else

void rtk_old_blocks_list(rtk_old_blocks *blocks) { blocks->is_known = false; }

#endif
