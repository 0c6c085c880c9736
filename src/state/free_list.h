/* A kind's free list, the region KIND.free: a stack of the handles that the kind will issue next.
 *
 * A crowd that dies leaves a handle for each member, mostly in evenly spaced slots, so the list is kept
 * packed. A word is a handle, or a repeat, which continues the handle before it: so many more handles of
 * that generation, each so many slots on. All handles of a list have the same top byte of `index`, and a
 * repeat is told from them by having another. A list with no repeats is thus a valid packed list too.
 *
 * Popping exactly undoes pushing, so the words depend only on the handles and not on their history.
 * Hashes see the handles and not the words. */
#ifndef RETICK_SRC_FREE_LIST_H
#define RETICK_SRC_FREE_LIST_H

#include <retick/sim.h>

/* `count` handles: `first`, and then each `stride` further in its index, modulo 2^32. */
typedef struct {
    rtk_entity first;
    uint32_t count, stride;
} rtk_handle_run;

static inline rtk_entity rtk_handle_run_at(rtk_handle_run run, uint32_t place) {
    return (rtk_entity){run.first.index + place * run.stride, run.first.generation};
}

bool rtk_region_is_free_list(const rtk_region *region);

/* How many handles `count` words stand for. SIZE_MAX if they are malformed, or stand for more than a kind
 * can have. The functions below take only lists that pass this test. */
size_t rtk_free_list_length(const rtk_entity *words, size_t count);

/* Reads the run that starts at the word `*at`, and moves past it. A lone handle is a run of one. */
rtk_handle_run rtk_free_list_read(const rtk_entity *words, size_t count, size_t *at);

/* Packs the words from `packed` on, which are plain handles, onto those before. Gives the new count.
 * Retired handles, whose generation is 0, stay plain. */
size_t rtk_free_list_pack(rtk_entity *words, size_t packed, size_t count);

/* Makes every word a plain handle, for which there must be room. Gives the new count. */
size_t rtk_free_list_unpack(rtk_entity *words, size_t count);

rtk_entity rtk_free_list_pop(rtk_entity *words, size_t *count);

#endif
