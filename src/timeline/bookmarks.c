/* The trees of bookmarks. A node's weight is its size plus one, and no side may outweigh the other more than
 * threefold. So a tree is shallow in any order of adding, and recursion through it is safe. */
#include "timeline/bookmarks.h"

typedef enum { OF_ALL, OF_GROUP } tree;
enum { EARLIER, LATER };
enum { MOST_IMBALANCE = 3, DOUBLE_ROTATION_RATIO = 2 };

static rtk_bookmark_links *links(const rtk_bookmarks *bookmarks, tree which, uint32_t node) {
    return &bookmarks->nodes.items[node - 1].links[which];
}

static uint32_t size_of(const rtk_bookmarks *bookmarks, tree which, uint32_t node) {
    return node ? links(bookmarks, which, node)->size : 0;
}

static uint64_t weight_of_side(const rtk_bookmarks *bookmarks, tree which, uint32_t node, int side) {
    return (uint64_t)size_of(bookmarks, which, links(bookmarks, which, node)->children[side]) + 1;
}

static void recount(rtk_bookmarks *bookmarks, tree which, uint32_t node) {
    rtk_bookmark_links *own = links(bookmarks, which, node);
    own->size = size_of(bookmarks, which, own->children[EARLIER]) +
                size_of(bookmarks, which, own->children[LATER]) + 1;
}

/* Lifts the child on `side` into the node's place. */
static void rotate(rtk_bookmarks *bookmarks, tree which, uint32_t *place, int side) {
    const uint32_t node = *place;
    const uint32_t child = links(bookmarks, which, node)->children[side];
    links(bookmarks, which, node)->children[side] = links(bookmarks, which, child)->children[!side];
    links(bookmarks, which, child)->children[!side] = node;
    recount(bookmarks, which, node);
    recount(bookmarks, which, child);
    *place = child;
}

/* After one node has come or gone below `place`. */
static void rebalance(rtk_bookmarks *bookmarks, tree which, uint32_t *place) {
    const uint64_t earlier = weight_of_side(bookmarks, which, *place, EARLIER);
    const uint64_t later = weight_of_side(bookmarks, which, *place, LATER);
    recount(bookmarks, which, *place);
    if (RTK_MAX(earlier, later) <= MOST_IMBALANCE * RTK_MIN(earlier, later)) return;

    const int heavy = later > earlier ? LATER : EARLIER;
    uint32_t *child = &links(bookmarks, which, *place)->children[heavy];
    const uint64_t inner = weight_of_side(bookmarks, which, *child, !heavy);
    const uint64_t outer = weight_of_side(bookmarks, which, *child, heavy);
    if (inner >= DOUBLE_ROTATION_RATIO * outer) rotate(bookmarks, which, child, !heavy);
    rotate(bookmarks, which, place, heavy);
}

/* The child of `from` under which `node` belongs. */
static uint32_t *towards(rtk_bookmarks *bookmarks, tree which, uint32_t from, uint32_t node) {
    const int64_t here = bookmarks->items[from - 1].tick;
    const int64_t there = bookmarks->items[node - 1].tick;
    const bool is_later =
        there != here ? there > here
                      : bookmarks->nodes.items[node - 1].serial > bookmarks->nodes.items[from - 1].serial;
    return &links(bookmarks, which, from)->children[is_later ? LATER : EARLIER];
}

static void attach(rtk_bookmarks *bookmarks, tree which, uint32_t *place, uint32_t node) {
    if (!*place) {
        *links(bookmarks, which, node) = (rtk_bookmark_links){.size = 1};
        *place = node;
        return;
    }
    attach(bookmarks, which, towards(bookmarks, which, *place, node), node);
    rebalance(bookmarks, which, place);
}

static uint32_t latest(const rtk_bookmarks *bookmarks, tree which, uint32_t node) {
    while (node && links(bookmarks, which, node)->children[LATER])
        node = links(bookmarks, which, node)->children[LATER];
    return node;
}

static void detach(rtk_bookmarks *bookmarks, tree which, uint32_t *place, uint32_t node) {
    assert(*place);
    rtk_bookmark_links *own = links(bookmarks, which, node);
    if (*place != node) {
        detach(bookmarks, which, towards(bookmarks, which, *place, node), node);
    } else if (own->children[EARLIER]) {
        /* The node just before it takes its place. */
        *place = latest(bookmarks, which, own->children[EARLIER]);
        detach(bookmarks, which, &own->children[EARLIER], *place);
        *links(bookmarks, which, *place) = *own;
    } else {
        *place = own->children[LATER];
        return;
    }
    rebalance(bookmarks, which, place);
}

static rtk_bookmark_group *group_of(const rtk_bookmarks *bookmarks, uint32_t node) {
    return &bookmarks->groups.items[bookmarks->nodes.items[node - 1].group - 1];
}

static uint32_t *root_of(rtk_bookmarks *bookmarks, tree which, uint32_t node) {
    return which == OF_ALL ? &bookmarks->root : &group_of(bookmarks, node)->root;
}

/* The last item fills the gap. */
static void remove_node(rtk_bookmarks *bookmarks, uint32_t node) {
    const uint32_t last = (uint32_t)bookmarks->count;
    for (tree which = OF_ALL; which <= OF_GROUP; which++) {
        detach(bookmarks, which, root_of(bookmarks, which, node), node);
        if (node == last) continue;
        uint32_t *place = root_of(bookmarks, which, last);
        while (*place != last) place = towards(bookmarks, which, *place, last);
        *place = node;
    }
    bookmarks->items[node - 1] = bookmarks->items[--bookmarks->count];
    bookmarks->nodes.items[node - 1] = bookmarks->nodes.items[--bookmarks->nodes.count];
}

static uint32_t node_at(const rtk_bookmarks *bookmarks, size_t index) {
    assert(index < bookmarks->count);
    for (uint32_t node = bookmarks->root;;) {
        const rtk_bookmark_links *own = links(bookmarks, OF_ALL, node);
        const size_t earlier = size_of(bookmarks, OF_ALL, own->children[EARLIER]);
        if (index == earlier) return node;
        node = own->children[index < earlier ? EARLIER : LATER];
        if (index > earlier) index -= earlier + 1;
    }
}

bool rtk_bookmarks_add(rtk_bookmarks *bookmarks, const rtk_allocator *allocator, uint32_t *group,
                       const rtk_bookmark *bookmark) {
    if (bookmarks->count == UINT32_MAX || !rtk_array_reserve(allocator, bookmarks, bookmarks->count + 1) ||
        !rtk_array_reserve(allocator, &bookmarks->nodes, bookmarks->count + 1))
        return false;
    if (!*group) {
        if (!rtk_array_push(allocator, &bookmarks->groups,
                            ((rtk_bookmark_group){.branch = bookmark->branch})))
            return false;
        *group = (uint32_t)bookmarks->groups.count;
    }

    bookmarks->items[bookmarks->count++] = *bookmark;
    bookmarks->nodes.items[bookmarks->nodes.count++] =
        (rtk_bookmark_node){.serial = bookmarks->next_serial++, .group = *group};
    const uint32_t node = (uint32_t)bookmarks->count;
    for (tree which = OF_ALL; which <= OF_GROUP; which++)
        attach(bookmarks, which, root_of(bookmarks, which, node), node);
    return true;
}

void rtk_bookmarks_remove(rtk_bookmarks *bookmarks, size_t index) {
    remove_node(bookmarks, node_at(bookmarks, index));
}

void rtk_bookmarks_bequeath(rtk_bookmarks *bookmarks, uint32_t group, int64_t last_tick, uint32_t heir,
                            uint32_t *heirs_group) {
    rtk_bookmark_group *bequeathed = &bookmarks->groups.items[group - 1];
    while (bequeathed->root) {
        const uint32_t node = latest(bookmarks, OF_GROUP, bequeathed->root);
        if (bookmarks->items[node - 1].tick <= last_tick) break;
        remove_node(bookmarks, node);
    }

    /* The smaller group moves into the larger, so that no bookmark moves often. */
    rtk_bookmark_group *larger = bequeathed;
    rtk_bookmark_group *smaller = *heirs_group ? &bookmarks->groups.items[*heirs_group - 1] : NULL;
    if (smaller &&
        size_of(bookmarks, OF_GROUP, smaller->root) > size_of(bookmarks, OF_GROUP, bequeathed->root)) {
        larger = smaller;
        smaller = bequeathed;
    } else {
        *heirs_group = group;
    }
    larger->branch = heir;
    while (smaller && smaller->root) {
        const uint32_t node = smaller->root;
        detach(bookmarks, OF_GROUP, &smaller->root, node);
        bookmarks->nodes.items[node - 1].group = *heirs_group;
        attach(bookmarks, OF_GROUP, &larger->root, node);
    }
}

void rtk_bookmarks_free(rtk_bookmarks *bookmarks, const rtk_allocator *allocator) {
    rtk_array_free(allocator, &bookmarks->nodes);
    rtk_array_free(allocator, &bookmarks->groups);
    rtk_array_free(allocator, bookmarks);
}

rtk_bookmark rtk_bookmarks_at(const rtk_bookmarks *bookmarks, size_t index) {
    const uint32_t node = node_at(bookmarks, index);
    rtk_bookmark bookmark = bookmarks->items[node - 1];
    bookmark.branch = group_of(bookmarks, node)->branch;
    return bookmark;
}

size_t rtk_bookmarks_before(const rtk_bookmarks *bookmarks, int64_t tick) {
    size_t count = 0;
    for (uint32_t node = bookmarks->root; node;) {
        const rtk_bookmark_links *own = links(bookmarks, OF_ALL, node);
        const bool is_before = bookmarks->items[node - 1].tick < tick;
        if (is_before) count += size_of(bookmarks, OF_ALL, own->children[EARLIER]) + 1;
        node = own->children[is_before ? LATER : EARLIER];
    }
    return count;
}
