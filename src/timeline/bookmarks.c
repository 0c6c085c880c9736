/* The trees of bookmarks. A node's weight is its size plus one, and no side may outweigh the other more than
 * threefold. So a tree is shallow in any order of adding, and recursion through it is safe. */
#include "timeline/bookmarks.h"

typedef enum { OF_ALL, OF_GROUP } tree;
enum { EARLIER, LATER };
enum { MOST_IMBALANCE = 3, DOUBLE_ROTATION_RATIO = 2 };

static rtk_bookmark_links *links(const rtk_bookmarks *marks, tree which, uint32_t node) {
    return &marks->nodes.items[node - 1].links[which];
}

static uint32_t size_of(const rtk_bookmarks *marks, tree which, uint32_t node) {
    return node ? links(marks, which, node)->size : 0;
}

static uint64_t weight_of_side(const rtk_bookmarks *marks, tree which, uint32_t node, int side) {
    return (uint64_t)size_of(marks, which, links(marks, which, node)->children[side]) + 1;
}

static void recount(rtk_bookmarks *marks, tree which, uint32_t node) {
    rtk_bookmark_links *own = links(marks, which, node);
    own->size =
        size_of(marks, which, own->children[EARLIER]) + size_of(marks, which, own->children[LATER]) + 1;
}

/* Lifts the child on `side` into the node's place. */
static void rotate(rtk_bookmarks *marks, tree which, uint32_t *place, int side) {
    const uint32_t node = *place, child = links(marks, which, node)->children[side];
    links(marks, which, node)->children[side] = links(marks, which, child)->children[!side];
    links(marks, which, child)->children[!side] = node;
    recount(marks, which, node);
    recount(marks, which, child);
    *place = child;
}

/* After one node has come or gone below `place`. */
static void rebalance(rtk_bookmarks *marks, tree which, uint32_t *place) {
    const uint64_t earlier = weight_of_side(marks, which, *place, EARLIER),
                   later = weight_of_side(marks, which, *place, LATER);
    recount(marks, which, *place);
    if (RTK_MAX(earlier, later) <= MOST_IMBALANCE * RTK_MIN(earlier, later)) return;

    const int heavy = later > earlier ? LATER : EARLIER;
    uint32_t *child = &links(marks, which, *place)->children[heavy];
    if (weight_of_side(marks, which, *child, !heavy) >=
        DOUBLE_ROTATION_RATIO * weight_of_side(marks, which, *child, heavy))
        rotate(marks, which, child, !heavy);
    rotate(marks, which, place, heavy);
}

/* The child of `from` under which `node` belongs. */
static uint32_t *towards(rtk_bookmarks *marks, tree which, uint32_t from, uint32_t node) {
    const int64_t here = marks->items[from - 1].tick, there = marks->items[node - 1].tick;
    const bool is_later = there != here
                              ? there > here
                              : marks->nodes.items[node - 1].serial > marks->nodes.items[from - 1].serial;
    return &links(marks, which, from)->children[is_later ? LATER : EARLIER];
}

static void attach(rtk_bookmarks *marks, tree which, uint32_t *place, uint32_t node) {
    if (!*place) {
        *links(marks, which, node) = (rtk_bookmark_links){.size = 1};
        *place = node;
        return;
    }
    attach(marks, which, towards(marks, which, *place, node), node);
    rebalance(marks, which, place);
}

static uint32_t latest(const rtk_bookmarks *marks, tree which, uint32_t node) {
    while (node && links(marks, which, node)->children[LATER])
        node = links(marks, which, node)->children[LATER];
    return node;
}

static void detach(rtk_bookmarks *marks, tree which, uint32_t *place, uint32_t node) {
    assert(*place);
    rtk_bookmark_links *own = links(marks, which, node);
    if (*place != node) {
        detach(marks, which, towards(marks, which, *place, node), node);
    } else if (own->children[EARLIER]) {
        *place = latest(marks, which, own->children[EARLIER]);
        detach(marks, which, &own->children[EARLIER], *place);
        *links(marks, which, *place) = *own;
    } else {
        *place = own->children[LATER];
        return;
    }
    rebalance(marks, which, place);
}

static rtk_bookmark_group *group_of(const rtk_bookmarks *marks, uint32_t node) {
    return &marks->groups.items[marks->nodes.items[node - 1].group - 1];
}

static uint32_t *root_of(rtk_bookmarks *marks, tree which, uint32_t node) {
    return which == OF_ALL ? &marks->root : &group_of(marks, node)->root;
}

/* The last item fills the gap. */
static void remove_node(rtk_bookmarks *marks, uint32_t node) {
    const uint32_t last = (uint32_t)marks->count;
    for (tree which = OF_ALL; which <= OF_GROUP; which++) {
        detach(marks, which, root_of(marks, which, node), node);
        if (node == last) continue;
        uint32_t *place = root_of(marks, which, last);
        while (*place != last) place = towards(marks, which, *place, last);
        *place = node;
    }
    marks->items[node - 1] = marks->items[--marks->count];
    marks->nodes.items[node - 1] = marks->nodes.items[--marks->nodes.count];
}

static uint32_t node_at(const rtk_bookmarks *marks, size_t index) {
    assert(index < marks->count);
    for (uint32_t node = marks->root;;) {
        const rtk_bookmark_links *own = links(marks, OF_ALL, node);
        const size_t earlier = size_of(marks, OF_ALL, own->children[EARLIER]);
        if (index == earlier) return node;
        node = own->children[index < earlier ? EARLIER : LATER];
        if (index > earlier) index -= earlier + 1;
    }
}

bool rtk_bookmarks_add(rtk_bookmarks *marks, const rtk_allocator *allocator, uint32_t *group,
                       const rtk_bookmark *mark) {
    if (marks->count == UINT32_MAX || !rtk_array_reserve(allocator, marks, marks->count + 1) ||
        !rtk_array_reserve(allocator, &marks->nodes, marks->count + 1))
        return false;
    if (!*group) {
        if (!rtk_array_push(allocator, &marks->groups, ((rtk_bookmark_group){.branch = mark->branch})))
            return false;
        *group = (uint32_t)marks->groups.count;
    }

    marks->items[marks->count++] = *mark;
    marks->nodes.items[marks->nodes.count++] =
        (rtk_bookmark_node){.serial = marks->next_serial++, .group = *group};
    const uint32_t node = (uint32_t)marks->count;
    for (tree which = OF_ALL; which <= OF_GROUP; which++)
        attach(marks, which, root_of(marks, which, node), node);
    return true;
}

void rtk_bookmarks_remove(rtk_bookmarks *marks, size_t index) { remove_node(marks, node_at(marks, index)); }

void rtk_bookmarks_bequeath(rtk_bookmarks *marks, uint32_t group, int64_t last_tick, uint32_t heir,
                            uint32_t *heirs_group) {
    rtk_bookmark_group *left = &marks->groups.items[group - 1];
    for (uint32_t node;
         (node = latest(marks, OF_GROUP, left->root)) != 0 && marks->items[node - 1].tick > last_tick;)
        remove_node(marks, node);

    /* The smaller group moves into the larger, so that no bookmark moves often. */
    rtk_bookmark_group *larger = left,
                       *smaller = *heirs_group ? &marks->groups.items[*heirs_group - 1] : NULL;
    if (smaller && size_of(marks, OF_GROUP, smaller->root) > size_of(marks, OF_GROUP, left->root)) {
        larger = smaller;
        smaller = left;
    } else {
        *heirs_group = group;
    }
    larger->branch = heir;
    while (smaller && smaller->root) {
        const uint32_t node = smaller->root;
        detach(marks, OF_GROUP, &smaller->root, node);
        marks->nodes.items[node - 1].group = *heirs_group;
        attach(marks, OF_GROUP, &larger->root, node);
    }
}

void rtk_bookmarks_free(rtk_bookmarks *marks, const rtk_allocator *allocator) {
    rtk_array_free(allocator, &marks->nodes);
    rtk_array_free(allocator, &marks->groups);
    rtk_array_free(allocator, marks);
}

rtk_bookmark rtk_bookmarks_at(const rtk_bookmarks *marks, size_t index) {
    const uint32_t node = node_at(marks, index);
    rtk_bookmark mark = marks->items[node - 1];
    mark.branch = group_of(marks, node)->branch;
    return mark;
}

size_t rtk_bookmarks_before(const rtk_bookmarks *marks, int64_t tick) {
    size_t count = 0;
    for (uint32_t node = marks->root; node;) {
        const rtk_bookmark_links *own = links(marks, OF_ALL, node);
        const bool is_before = marks->items[node - 1].tick < tick;
        if (is_before) count += size_of(marks, OF_ALL, own->children[EARLIER]) + 1;
        node = own->children[is_before ? LATER : EARLIER];
    }
    return count;
}
