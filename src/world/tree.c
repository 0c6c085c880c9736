/* Each node halves its points along its longer side. Node 1 is the root and node n has the children 2n and
 * 2n + 1, so a node's points follow from the way down to it. */
#include "world/tree.h"

#include "world/grid.h"

enum { LEAF_POINTS = 16, ENTITIES_PER_WASTED_BATCH = 4 };

typedef rtk_tree_point point;
typedef rtk_tree_node node;

typedef struct {
    uint32_t node, first, end;
} subtree;

static subtree whole(const rtk_tree *tree) { return (subtree){1, 0, (uint32_t)tree->points.count}; }
static bool is_leaf(subtree part) { return part.end - part.first <= LEAF_POINTS; }
static uint32_t middle(subtree part) { return (part.first + part.end) / 2; }
static subtree lower(subtree part) { return (subtree){2 * part.node, part.first, middle(part)}; }
static subtree upper(subtree part) { return (subtree){2 * part.node + 1, middle(part), part.end}; }

rtk_tree *rtk_tree_create(const rtk_allocator *allocator) {
    rtk_tree *tree = rtk_allocate_zeroed(allocator, sizeof *tree);
    if (tree) tree->allocator = allocator;
    return tree;
}

void rtk_tree_destroy(rtk_tree *tree) {
    if (!tree) return;
    rtk_array_free(tree->allocator, &tree->points);
    rtk_array_free(tree->allocator, &tree->nodes);
    rtk_free(tree->allocator, tree, sizeof *tree);
}

void rtk_tree_forget(rtk_tree *tree) {
    atomic_store_explicit(&tree->stage, RTK_TREE_UNBUILT, memory_order_relaxed);
    atomic_store_explicit(&tree->wasted, 0, memory_order_relaxed);
}

/* Quickselect: no point of the lower half then lies beyond one of the upper half. */
static void split(point *points, subtree part, uint32_t axis) {
    const int32_t target = (int32_t)middle(part);
    int32_t low = (int32_t)part.first, high = (int32_t)part.end - 1;
    for (rtk_rng rng = part.node; low < high;) {
        const float pivot = points[rtk_rng_int(&rng, low, high)].at[axis];
        int32_t up = low, down = high;
        while (up <= down) {
            while (points[up].at[axis] < pivot) up++;
            while (points[down].at[axis] > pivot) down--;
            if (up > down) break;
            const point swapped = points[up];
            points[up++] = points[down];
            points[down--] = swapped;
        }
        if (down < target) low = up;
        if (target < up) high = down;
    }
}

static rtk_box box_around(const rtk_tree *tree, subtree part) {
    rtk_box box = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (uint32_t i = part.first; i < part.end; i++) {
        const float *at = tree->points.items[i].at;
        box.low = (rtk_vec2){RTK_MIN(box.low.x, at[0]), RTK_MIN(box.low.y, at[1])};
        box.high = (rtk_vec2){RTK_MAX(box.high.x, at[0]), RTK_MAX(box.high.y, at[1])};
    }
    return box;
}

/* Gives the earliest row in it. */
static uint32_t build_subtree(const rtk_grid_ *grid, subtree part) {
    const rtk_tree *tree = grid->tree;
    const rtk_box box = box_around(tree, part);
    node *made = &tree->nodes.items[part.node];
    *made = (node){.box = box, .earliest_row = UINT32_MAX};
    if (is_leaf(part)) {
        for (uint32_t i = part.first; i < part.end; i++)
            made->earliest_row = RTK_MIN(made->earliest_row, grid->order[tree->points.items[i].hit]);
        return made->earliest_row;
    }

    made->axis = box.high.y - box.low.y > box.high.x - box.low.x;
    split(tree->points.items, part, made->axis);
    made->border = tree->points.items[middle(part)].at[made->axis];
    const uint32_t in_lower = build_subtree(grid, lower(part)), in_upper = build_subtree(grid, upper(part));
    return made->earliest_row = RTK_MIN(in_lower, in_upper);
}

static bool build(const rtk_grid_ *grid) {
    rtk_tree *tree = grid->tree;
    const size_t count = grid->kind->rows.count;
    size_t leaves = 1;
    while (leaves * LEAF_POINTS < count) leaves *= 2;
    if (!rtk_array_reserve(tree->allocator, &tree->points, count) ||
        !rtk_array_reserve(tree->allocator, &tree->nodes, 2 * leaves))
        return false;

    tree->points.count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!isunordered(grid->xs[i], grid->ys[i]))
            tree->points.items[tree->points.count++] = (point){{grid->xs[i], grid->ys[i]}, i};
    build_subtree(grid, whole(tree));
    return true;
}

bool rtk_tree_charge(const rtk_grid_ *grid, uint32_t batches) {
    rtk_tree *tree = grid->tree;
    unsigned stage = atomic_load(&tree->stage);
    if (stage != RTK_TREE_UNBUILT) return stage == RTK_TREE_BUILT;

    const size_t wasted = atomic_fetch_add_explicit(&tree->wasted, batches, memory_order_relaxed);
    if (wasted < grid->kind->rows.count / ENTITIES_PER_WASTED_BATCH ||
        !atomic_compare_exchange_strong(&tree->stage, &stage, RTK_TREE_BUILDING))
        return false;

    /* Without memory it stays in the making, and the grid serves for this phase. */
    if (!build(grid)) return false;
    atomic_store(&tree->stage, RTK_TREE_BUILT);
    return true;
}

RTK_INLINE float gap(float low, float high, float at) {
    const float below = low - at, above = at - high, outside = above > 0 ? above : 0;
    return below > outside ? below : outside;
}

/* Rounding keeps order, so this is never more than what squared_distance() gives for a point in the box. */
RTK_INLINE float squared_gap(const rtk_box *box, rtk_vec2 from) {
    const float dx = gap(box->low.x, box->high.x, from.x), dy = gap(box->low.y, box->high.y, from.y);
    return dx * dx + dy * dy;
}

RTK_INLINE float squared_distance(const point *to, rtk_vec2 from) {
    const float dx = to->at[0] - from.x, dy = to->at[1] - from.y;
    return dx * dx + dy * dy;
}

RTK_INLINE bool overlap(const rtk_box *a, const rtk_box *b) {
    return (a->low.x <= b->high.x) & (a->high.x >= b->low.x) & (a->low.y <= b->high.y) &
           (a->high.y >= b->low.y);
}

RTK_INLINE bool is_hit(const rtk_query_ *query, const point *candidate) {
    const rtk_vec2 at = {candidate->at[0], candidate->at[1]};
    return query->is_box ? overlap(&query->box, &(rtk_box){at, at})
                         : squared_distance(candidate, query->point) <= query->radius_squared;
}

RTK_INLINE bool may_have_hits(const rtk_query_ *query, const rtk_box *box) {
    return query->is_box ? overlap(&query->box, box)
                         : squared_gap(box, query->point) <= query->radius_squared;
}

/* By axis: no hit lies outside this span. NaN stands for no limit. */
typedef struct {
    float low[2], high[2];
} extent;

static extent extent_of(const rtk_query_ *query) {
    const rtk_box *box = &query->box;
    if (query->is_box) return (extent){{box->low.x, box->low.y}, {box->high.x, box->high.y}};
    const rtk_vec2 center = query->point;
    const float reach = sqrtf(query->radius_squared) * 1.00001f + 1e-18f; /* allows for rounding */
    return (extent){{center.x - reach, center.y - reach}, {center.x + reach, center.y + reach}};
}

/* Goes down for as long as one half cannot have a hit. */
RTK_INLINE subtree narrow(const rtk_tree *tree, subtree part, const extent *span) {
    while (!is_leaf(part)) {
        const node *fork = &tree->nodes.items[part.node];
        if (span->high[fork->axis] < fork->border)
            part = lower(part);
        else if (span->low[fork->axis] > fork->border)
            part = upper(part);
        else
            break;
    }
    return part;
}

static bool search_leaf(const rtk_query_ *query, subtree leaf, rtk_hit_visitor *visit, void *user) {
    const point *points = query->grid->tree->points.items;
    uint32_t hits[LEAF_POINTS] = {0}, count = 0;
    for (uint32_t i = leaf.first; i < leaf.end; i++) {
        hits[count] = points[i].hit;
        count += is_hit(query, &points[i]);
    }

    for (uint32_t i = 0; i < count; i++)
        if (hits[i] != query->self && !visit(user, hits[i])) return false;
    return true;
}

bool rtk_tree_search(const rtk_query_ *query, rtk_hit_visitor *visit, void *user) {
    const rtk_tree *tree = query->grid->tree;
    const extent span = extent_of(query);
    subtree waiting[RTK_SLOT_BITS + 1]; /* one for each level */
    size_t count = 0;
    for (waiting[count++] = whole(tree); count;) {
        const subtree part = narrow(tree, waiting[--count], &span);
        if (!may_have_hits(query, &tree->nodes.items[part.node].box)) continue;
        if (!is_leaf(part)) {
            waiting[count++] = upper(part);
            waiting[count++] = lower(part);
        } else if (!search_leaf(query, part, visit, user)) {
            return false;
        }
    }
    return true;
}

static void nearest_in(const rtk_grid_ *grid, subtree part, rtk_nearest_search *search) {
    const rtk_tree *tree = grid->tree;
    if (is_leaf(part)) {
        for (uint32_t i = part.first; i < part.end; i++) {
            const point *candidate = &tree->points.items[i];
            if (candidate->hit != search->self)
                rtk_grid_offer(grid, search, candidate->hit, squared_distance(candidate, search->point));
        }
        return;
    }

    const subtree halves[2] = {lower(part), upper(part)};
    const node *nodes = &tree->nodes.items[halves[0].node];
    const float gaps[2] = {squared_gap(&nodes[0].box, search->point),
                           squared_gap(&nodes[1].box, search->point)};
    const int nearer = gaps[0] == gaps[1] ? nodes[1].earliest_row < nodes[0].earliest_row : gaps[1] < gaps[0];
    for (int turn = 0; turn < 2; turn++) {
        const int half = nearer ^ turn;
        if (rtk_is_nearer(search, gaps[half], nodes[half].earliest_row))
            nearest_in(grid, halves[half], search);
    }
}

void rtk_tree_nearest(const rtk_grid_ *grid, rtk_nearest_search *search) {
    nearest_in(grid, whole(grid->tree), search);
}
