/* Small containers that keep a world's costs from growing with kinds that take no part in the job at hand. */
#ifndef RETICK_SRC_SETS_H
#define RETICK_SRC_SETS_H

#include "world/kind.h"

/* No channel, the destroys, and at most two for each type. */
enum { RTK_MAX_CHANNELS = 2 + 2 * RTK_MAX_TYPES };

/* Numbers of kinds or of channels. Zeroed, it is empty. */
typedef struct {
    uint64_t words[(RTK_MAX_CHANNELS + 63) / 64];
    uint32_t used_words; /* a bit for each that is not 0 */
} rtk_number_set;

static inline void rtk_set_add(rtk_number_set *set, uint32_t number) {
    assert(number < RTK_MAX_CHANNELS);
    set->words[number / 64] |= UINT64_C(1) << number % 64;
    set->used_words |= 1U << number / 64;
}

/* Takes out the least number. False if there is none. */
static inline bool rtk_set_take(rtk_number_set *set, uint32_t *number) {
    if (!set->used_words) return false;
    const uint32_t word = (uint32_t)__builtin_ctz(set->used_words);
    *number = 64 * word + (uint32_t)__builtin_ctzll(set->words[word]);
    set->words[word] &= set->words[word] - 1;
    if (!set->words[word]) set->used_words &= set->used_words - 1;
    return true;
}

typedef struct {
    uint64_t key;
    rtk_kind *kind; /* NULL in an empty place */
} rtk_kind_entry;

/* A hash table that is at most half full. Zeroed, it is empty. */
typedef struct {
    RTK_ARRAY(rtk_kind_entry) places;
    size_t used;
} rtk_kind_map;

static inline rtk_kind_entry *rtk_kind_map_place(const rtk_kind_map *map, uint64_t key) {
    for (size_t at = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);; at++) {
        rtk_kind_entry *place = &map->places.items[at & (map->places.count - 1)];
        if (!place->kind || place->key == key) return place;
    }
}

static inline rtk_kind *rtk_kind_map_find(const rtk_kind_map *map, uint64_t key) {
    return map->used ? rtk_kind_map_place(map, key)->kind : NULL;
}

/* The key must be new. False if memory runs out. */
bool rtk_kind_map_add(const rtk_allocator *allocator, rtk_kind_map *map, uint64_t key, rtk_kind *kind);

#endif
