/* A k-d tree of a kind's positions, for the queries that its grid serves badly.
 *
 * Everything outside the world's bounds falls into the grid's edge cells, so a query there may have any
 * number of candidates. The tree finds the same hits, which the query then puts into the grid's order.
 * No result depends on whether the tree was used.
 *
 * Most ticks need no tree. So queries add up the work that they waste, and the one that takes the sum past
 * the price of a tree builds it. Other threads go on with the grid meanwhile. */
#ifndef RETICK_SRC_WORLD_TREE_H
#define RETICK_SRC_WORLD_TREE_H

#include <retick/query.h>

#include "base/support.h"

#include <stdatomic.h>

typedef struct {
    float position[2];
    uint32_t hit; /* an index into the grid's sorted copy */
} rtk_tree_point;

typedef struct {
    rtk_box box;           /* around its points */
    uint32_t earliest_row; /* of its points, to break ties in a search for the nearest */
    uint32_t axis; /* on which the lower half is at or before `border`, and the upper half at or after it */
    float border;
} rtk_tree_node;

/* The grid's sorted copy, from which the tree is built. */
typedef struct {
    const float *xs, *ys;
    const uint32_t *order; /* the row of each */
    uint32_t count;
} rtk_tree_source;

enum { RTK_TREE_UNBUILT, RTK_TREE_BUILDING, RTK_TREE_BUILT };

typedef struct {
    /* Every query reads the stage, so it is kept a cache line away from the sum that some write. */
    atomic_uint stage;
    char padding[RTK_CACHE_LINE];
    atomic_uint wasted_batches;

    const rtk_allocator *allocator;
    rtk_tree_source source;
    RTK_ARRAY(rtk_tree_point) points; /* all but those at NaN */
    RTK_ARRAY(rtk_tree_node) nodes;
} rtk_tree;

/* NULL if memory runs out. The allocator must outlive the tree. */
rtk_tree *rtk_tree_create(const rtk_allocator *allocator);
void rtk_tree_destroy(rtk_tree *tree);
/* For when the grid has been rebuilt: makes the tree unbuilt, with nothing charged. */
void rtk_tree_reset(rtk_tree *tree, rtk_tree_source source);

static inline bool rtk_tree_is_built(rtk_tree *tree) {
    return atomic_load_explicit(&tree->stage, memory_order_acquire) == RTK_TREE_BUILT;
}

/* Notes wasted work, counted in scanned batches, and tells whether the tree can be used now. */
bool rtk_tree_charge(rtk_tree *tree, uint32_t batches);

/* Takes a hit, as an index into the grid's sorted copy. False stops the search. */
typedef bool rtk_hit_visitor(void *user, uint32_t hit);

/* Visits all hits of the query's circle or box, in no order. False if the visitor stopped it. */
bool rtk_tree_search(const rtk_tree *tree, const rtk_query_ *query, rtk_hit_visitor *visit, void *user);

#define RTK_NO_HIT UINT32_MAX

/* A search for the nearest entity, and the best so far. */
typedef struct {
    rtk_vec2 point;
    uint32_t self;
    float distance_squared; /* at first, the greatest that is allowed */
    uint32_t hit, row;      /* RTK_NO_HIT and UINT32_MAX while there is none */
} rtk_nearest_search;

/* Of several as near, the one in the earliest row wins. */
static inline bool rtk_is_nearer(const rtk_nearest_search *search, float distance_squared, uint32_t row) {
    return distance_squared < search->distance_squared ||
           (distance_squared == search->distance_squared && row < search->row);
}

/* Takes `hit` if it is the nearest so far. `order` gives its row. */
RTK_INLINE void rtk_nearest_offer(rtk_nearest_search *search, const uint32_t *order, uint32_t hit,
                                  float distance_squared) {
    if (!(distance_squared <= search->distance_squared)) return; /* most, without a look at the row */
    if (!rtk_is_nearer(search, distance_squared, order[hit])) return;

    search->distance_squared = distance_squared;
    search->hit = hit;
    search->row = order[hit];
}

/* Offers every point that could be the nearest. */
void rtk_tree_nearest(const rtk_tree *tree, rtk_nearest_search *search);

#endif
