/* A log's bookmarks: in order of tick and then of adding, each belonging to one branch.
 *
 * Each bookmark is a node of two weight-balanced trees. One has them all, and finds a bookmark by its index.
 * The other has those of one branch, so that deleting a branch visits no others. A bookmark names its branch
 * through a group, so that a whole group can pass to another branch at once. */
#ifndef RETICK_SRC_BOOKMARKS_H
#define RETICK_SRC_BOOKMARKS_H

#include <retick/branches.h>

#include "base/support.h"

/* Nodes and groups are numbered from 1, and 0 is none. */
typedef struct {
    uint32_t children[2], size;
} rtk_bookmark_links;

typedef struct {
    uint64_t serial; /* orders the bookmarks of one tick */
    uint32_t group;
    rtk_bookmark_links links[2]; /* in the tree of all, and in its group's */
} rtk_bookmark_node;

typedef struct {
    uint32_t branch, root;
} rtk_bookmark_group;

typedef struct {
    rtk_bookmark *items; /* in no order, and without their branches */
    size_t count, capacity;
    RTK_ARRAY(rtk_bookmark_node) nodes; /* one for each item */
    RTK_ARRAY(rtk_bookmark_group) groups;
    uint32_t root;
    uint64_t next_serial;
} rtk_bookmarks;

/* A branch keeps the number of its group, which starts as 0. These functions may change it. */

/* False if memory runs out. */
bool rtk_bookmarks_add(rtk_bookmarks *bookmarks, const rtk_allocator *allocator, uint32_t *group,
                       const rtk_bookmark *bookmark);
void rtk_bookmarks_remove(rtk_bookmarks *bookmarks, size_t index);
/* Gives the branch `heir` those of a group that lie at or before `last_tick`, and removes the rest. */
void rtk_bookmarks_bequeath(rtk_bookmarks *bookmarks, uint32_t group, int64_t last_tick, uint32_t heir,
                            uint32_t *heirs_group);
void rtk_bookmarks_free(rtk_bookmarks *bookmarks, const rtk_allocator *allocator);

rtk_bookmark rtk_bookmarks_at(const rtk_bookmarks *bookmarks, size_t index);
size_t rtk_bookmarks_before(const rtk_bookmarks *bookmarks, int64_t tick);

#endif
