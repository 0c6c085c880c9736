/* A k-d tree of a kind's positions, for the queries that its grid serves badly.
 *
 * Everything outside the world's bounds falls into the grid's edge cells, so a query there may have any
 * number of candidates. The tree finds the same hits, which the query then puts into the grid's order.
 * No result depends on whether the tree was used.
 *
 * Most ticks need no tree. So queries add up the work that they waste, and the one that takes the sum past
 * the price of a tree builds it. Other threads go on with the grid meanwhile. */
#ifndef RETICK_SRC_TREE_H
#define RETICK_SRC_TREE_H

#include <retick/query.h>

#include "base/support.h"

#include <stdatomic.h>

typedef struct {
    float at[2];
    uint32_t hit; /* an index into the grid's sorted copy */
} rtk_tree_point;

typedef struct {
    rtk_box box;
    uint32_t earliest_row;
    uint32_t axis; /* on which the lower half is at or before `border`, and the upper half at or after it */
    float border;
} rtk_tree_node;

enum { RTK_TREE_UNBUILT, RTK_TREE_BUILDING, RTK_TREE_BUILT };

typedef struct {
    /* Every query reads the stage, so it is kept a cache line away from the sum that some write. */
    atomic_uint stage;
    char apart[RTK_CACHE_LINE];
    atomic_uint wasted;

    const rtk_allocator *allocator;
    RTK_ARRAY(rtk_tree_point) points; /* all but those at NaN */
    RTK_ARRAY(rtk_tree_node) nodes;
} rtk_tree;

/* NULL if memory runs out. The allocator must outlive the tree. */
rtk_tree *rtk_tree_create(const rtk_allocator *allocator);
void rtk_tree_destroy(rtk_tree *tree);
/* For when the grid has been rebuilt. */
void rtk_tree_forget(rtk_tree *tree);

static inline bool rtk_tree_is_built(rtk_tree *tree) {
    return atomic_load_explicit(&tree->stage, memory_order_acquire) == RTK_TREE_BUILT;
}
/* Notes wasted work, counted in scanned batches, and tells whether the tree can be used now. */
bool rtk_tree_charge(const rtk_grid_ *grid, uint32_t batches);

/* Takes a hit, as an index into the grid's sorted copy. False stops the search. */
typedef bool rtk_hit_visitor(void *user, uint32_t hit);

/* Visits all hits of the query's circle or box, in no order. False if the visitor stopped it. */
bool rtk_tree_search(const rtk_query_ *query, rtk_hit_visitor *visit, void *user);

/* The nearest entity so far. */
typedef struct {
    rtk_vec2 point;
    uint32_t self;
    float squared;     /* its distance; at first, the greatest that is allowed */
    uint32_t hit, row; /* UINT32_MAX while there is none */
} rtk_nearest_search;

/* Of several as near, the one in the earliest row wins. */
static inline bool rtk_is_nearer(const rtk_nearest_search *search, float squared, uint32_t row) {
    return squared < search->squared || (squared == search->squared && row < search->row);
}

void rtk_tree_nearest(const rtk_grid_ *grid, rtk_nearest_search *search);

#endif
