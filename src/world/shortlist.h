/* The tree gives a query's hits in no order. A shortlist keeps the batch of them that comes first in the
 * order that the grid would have given. It sorts keys, which have the hit in their low half, and in their
 * high half whatever is to be sorted by before that. */
#ifndef RETICK_SRC_WORLD_SHORTLIST_H
#define RETICK_SRC_WORLD_SHORTLIST_H

#include "world/grid.h"

typedef struct {
    uint32_t hits_allowed; /* how many more it will look at; beyond that, the grid is quicker */
    uint32_t count;
    uint64_t keys[RTK_BATCH_]; /* a heap with the greatest on top, until they are sorted */
} rtk_shortlist;

/* Searches the tree, and leaves the least keys in rising order. `visit` is to pass each hit's key to
 * rtk_shortlist_offer(). False if it offered more than `hits_allowed`. */
bool rtk_shortlist_fill(rtk_shortlist *list, const rtk_query_ *query, uint32_t hits_allowed,
                        rtk_hit_visitor *visit, void *user);

/* Puts `key` in place of the top of a heap of `count` keys. */
static inline void rtk_heap_replace_greatest(uint64_t *keys, uint32_t count, uint64_t key) {
    uint32_t hole = 0;
    for (uint32_t child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && keys[child + 1] > keys[child];
        if (keys[child] <= key) break;
        keys[hole] = keys[child];
        hole = child;
    }
    keys[hole] = key;
}

/* Keeps the key if it is among the least. False once the list has been offered too many. */
static inline bool rtk_shortlist_offer(rtk_shortlist *list, uint64_t key) {
    uint64_t *keys = list->keys;
    if (list->count < RTK_BATCH_) {
        uint32_t hole = list->count++;
        for (; hole && keys[(hole - 1) / 2] < key; hole = (hole - 1) / 2) keys[hole] = keys[(hole - 1) / 2];
        keys[hole] = key;
    } else if (key < keys[0]) {
        rtk_heap_replace_greatest(keys, list->count, key);
    }
    return list->hits_allowed-- > 0;
}

#endif
