/* The queries that updates call. Each starts on the grid. One that finds itself wading through the crowded
 * cells at the grid's edge turns to the tree, and still gives what the grid would have given. */
#include "world/scan.h"

enum {
    MANY_CANDIDATES = 4 * RTK_BATCH_,
    POOR_BATCH = RTK_BATCH_ / 16, /* a batch with fewer hits was mostly wasted */
    TESTS_PER_BATCH = 64,         /* candidates tested one by one that cost as much as a scanned batch */
    FIRST_PASSES = 3              /* of a comb; these are enough in a real crowd */
};

RTK_INLINE bool is_in_box(const rtk_query_ *query, uint32_t candidate) {
    const float x = query->grid->xs[candidate], y = query->grid->ys[candidate];
    return (x >= query->box.low.x) & (x <= query->box.high.x) & (y >= query->box.low.y) &
           (y <= query->box.high.y);
}

static inline uint32_t test_box(const rtk_query_ *query, uint32_t first, uint32_t count) {
    return rtk_test_each(query, first, count, is_in_box);
}

/* Whether the box covers a cell that also holds what lies outside the bounds. */
static bool is_at_edge(const rtk_grid_ *grid, rtk_box box) {
    const rtk_cells cells = rtk_grid_cells(grid, box);
    return !cells.left || !cells.top || cells.right == grid->width - 1 || cells.bottom == grid->height - 1;
}

static bool reaches_edge(const rtk_query_ *query) {
    if (query->is_box) return is_at_edge(query->grid, query->box);
    const float radius = sqrtf(query->radius_squared);
    const rtk_vec2 reach = {radius, radius};
    return is_at_edge(query->grid,
                      (rtk_box){rtk_vec2_sub(query->point, reach), rtk_vec2_add(query->point, reach)});
}

/* How many candidates before the index `end` lie in the lines that are still to be scanned. */
static uint32_t candidates_before(const rtk_query_ *query, uint32_t end) {
    uint32_t count = 0;
    for (uint32_t line = 0; line < query->lines; line++) {
        const rtk_run_of_rows run = rtk_scan_line(query, line);
        if (run.at >= end) break;
        count += RTK_MIN(run.end, end) - run.at;
    }
    return count;
}

/* The batch of hits that comes first, out of those that the tree gives in no order. A key has the hit in its
 * low half, and in its high half whatever is to be sorted by before that. */
typedef struct {
    const rtk_query_ *query;
    uint32_t stride, first_tooth; /* of a comb */
    uint32_t patience;            /* with more hits than this, the grid is quicker */
    uint32_t count;
    uint64_t keys[RTK_BATCH_]; /* a heap with the greatest on top, until they are sorted */
} shortlist;

static void replace_greatest(uint64_t *keys, uint32_t count, uint64_t key) {
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && keys[child + 1] > keys[child];
        if (keys[child] <= key) break;
        keys[at] = keys[child];
    }
    keys[at] = key;
}

static bool consider(shortlist *list, uint64_t key) {
    uint64_t *keys = list->keys;
    if (list->count < RTK_BATCH_) {
        uint32_t at = list->count++;
        for (; at && keys[(at - 1) / 2] < key; at = (at - 1) / 2) keys[at] = keys[(at - 1) / 2];
        keys[at] = key;
    } else if (key < keys[0]) {
        replace_greatest(keys, list->count, key);
    }
    return list->patience-- > 0;
}

/* Leaves the keys in rising order. False if the patience ran out. */
static bool fill_shortlist(shortlist *list, const rtk_query_ *query, rtk_hit_visitor *visit,
                           uint32_t patience) {
    list->query = query;
    list->patience = patience;
    list->count = 0;
    if (!rtk_tree_search(query, visit, list)) return false;

    for (uint32_t count = list->count; count > 1; count--) {
        const uint64_t greatest = list->keys[0];
        replace_greatest(list->keys, count - 1, list->keys[count - 1]);
        list->keys[count - 1] = greatest;
    }
    return true;
}

static bool consider_if_unscanned(void *user, uint32_t hit) {
    shortlist *list = user;
    return hit < list->query->at || consider(list, hit);
}

/* Makes the scan go on behind `hit`. */
static void skip_past(rtk_query_ *query, uint32_t hit) {
    while (query->end <= hit) {
        assert(query->lines > 0);
        query->end = rtk_scan_line(query, 0).end;
        query->cell += query->grid->width;
        query->lines--;
    }
    query->at = hit + 1;
}

static bool continue_by_tree(rtk_query_ *query) {
    /* Ordering a hit costs about as much as scanning this many candidates, and each batch orders them anew.
     */
    enum { CANDIDATES_PER_HIT = 128 };
    const uint32_t candidates = query->end - query->at + candidates_before(query, UINT32_MAX);
    const uint32_t affordable = candidates / CANDIDATES_PER_HIT + POOR_BATCH;
    const uint32_t patience =
        affordable <= RTK_BATCH_ ? affordable : (uint32_t)sqrtf((float)affordable * RTK_BATCH_);
    shortlist list;
    query->is_dense = !fill_shortlist(&list, query, consider_if_unscanned, patience);
    if (query->is_dense) return false;

    for (uint32_t i = 0; i < list.count; i++) query->hits[i] = (uint32_t)list.keys[i];
    query->count = list.count;
    query->more = list.count == RTK_BATCH_;
    if (query->more) skip_past(query, query->hits[RTK_BATCH_ - 1]);
    return true;
}

static bool is_in_long_line(const rtk_query_ *query) { return query->end - query->at >= RTK_BATCH_; }

void rtk_query_continue_(rtk_query_ *query) {
    if (is_in_long_line(query) && query->count < POOR_BATCH && !query->is_dense && reaches_edge(query) &&
        rtk_tree_charge(query->grid, 1) && continue_by_tree(query))
        return;
    if (query->is_box)
        rtk_scan(query, test_box, rtk_expand_by_table);
    else
        query->grid->filter->scan(query);
}

/* Once there is a tree, a query need not waste a batch to learn that it wants it. */
static bool start_by_tree(rtk_query_ *query) {
    return candidates_before(query, UINT32_MAX) >= MANY_CANDIDATES && reaches_edge(query) &&
           continue_by_tree(query);
}

static void near_with_tree(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                           float radius) {
    if (rtk_scan_open_circle(query, grid, self, x, y, radius) && !start_by_tree(query))
        grid->filter->scan(query);
}

void rtk_query_near_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                     float radius) {
    if (!grid)
        rtk_scan_nothing(query);
    else
        (rtk_tree_is_built(grid->tree) ? near_with_tree : grid->filter->near)(query, grid, self, x, y,
                                                                              radius);
}

void rtk_query_box_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, rtk_box box) {
    rtk_scan_nothing(query);
    if (!grid || !(box.low.x <= box.high.x && box.low.y <= box.high.y)) return;
    query->box = box;
    query->is_box = true;
    rtk_scan_open(query, grid, self, box);
    if (!rtk_tree_is_built(grid->tree) || !start_by_tree(query))
        rtk_scan(query, test_box, rtk_expand_by_table);
}

/* Looks no further than `reach`, unless it turns to the tree. True if the search is then over. */
static bool nearest_within(const rtk_grid_ *grid, rtk_nearest_search *search, float reach) {
    const rtk_vec2 from = search->point;
    rtk_query_ query;
    for (grid->filter->near(&query, grid, search->self, from.x, from.y, reach);; grid->filter->scan(&query)) {
        for (uint32_t i = 0; i < query.count; i++) {
            const uint32_t hit = query.hits[i];
            const float dx = grid->xs[hit] - from.x, dy = grid->ys[hit] - from.y;
            rtk_grid_offer(grid, search, hit, dx * dx + dy * dy);
        }
        if (!query.more) return search->hit != UINT32_MAX;

        if (reaches_edge(&query) && rtk_tree_charge(grid, 1 + query.count / TESTS_PER_BATCH)) {
            rtk_tree_nearest(grid, search);
            return true;
        }
    }
}

/* Widening circles, so that the cost follows the distance to the answer and not the radius. */
static void nearest_by_grid(const rtk_grid_ *grid, rtk_nearest_search *search, float radius) {
    for (uint32_t cells = 1;; cells *= 2) {
        const float reach = (float)cells / grid->inverse_cell;
        const bool is_last = cells >= RTK_MAX(grid->width, grid->height) || !(reach < radius);
        if (nearest_within(grid, search, is_last ? radius : reach) || is_last) return;
    }
}

const void *rtk_query_nearest_(const rtk_grid_ *grid, uint32_t self, float x, float y, float radius) {
    if (!grid || !grid->kind->rows.count) return NULL;
    rtk_nearest_search search = {{x, y}, self, radius * radius, UINT32_MAX, UINT32_MAX};

    if (rtk_tree_is_built(grid->tree) && radius >= 0 && !isunordered(x, y) &&
        is_at_edge(grid, (rtk_box){search.point, search.point}))
        rtk_tree_nearest(grid, &search);
    else
        nearest_by_grid(grid, &search, radius);
    return search.hit == UINT32_MAX ? NULL : grid->rows + search.hit * grid->kind->type->size;
}

/* For at most a batch of candidates. Spread over many lines, they can still take several scans. */
static void scan_all(rtk_query_ *query) {
    uint32_t earlier[RTK_BATCH_], count = 0;
    for (query->grid->filter->scan(query); query->more; query->grid->filter->scan(query)) {
        memcpy(earlier + count, query->hits, query->count * sizeof(uint32_t));
        count += query->count;
    }
    if (!count) return;
    memmove(query->hits + count, query->hits, query->count * sizeof(uint32_t));
    memcpy(query->hits, earlier, count * sizeof(uint32_t));
    query->count += count;
}

static bool consider_by_pass(void *user, uint32_t hit) {
    shortlist *list = user;
    const uint64_t pass =
        (candidates_before(list->query, hit) + list->stride - list->first_tooth) % list->stride;
    return consider(list, pass << 32 | hit);
}

/* Works out in which pass the comb would meet each hit, and takes whole passes until there are enough. */
static bool comb_by_tree(rtk_query_ *query, uint32_t candidates, uint32_t limit, uint32_t stride,
                         uint32_t salt) {
    shortlist list;
    list.stride = stride;
    list.first_tooth = salt % stride;
    /* With h hits, the comb itself tests about limit * candidates / h. */
    const uint32_t patience = limit + (uint32_t)sqrtf((float)limit * (float)candidates / 8);
    if (!fill_shortlist(&list, query, consider_by_pass, patience)) return false;

    uint32_t count = 0;
    for (; count < list.count; count++) {
        if (count >= limit && list.keys[count] >> 32 != list.keys[count - 1] >> 32) break;
        query->hits[count] = (uint32_t)list.keys[count];
    }
    query->count = count;
    return true;
}

/* In a crowd: combs through the candidates, a different tooth each pass, until there are enough. */
static void comb(rtk_query_ *query, uint32_t candidates, uint32_t limit, uint32_t salt) {
    const uint32_t stride = (candidates + 3 * limit - 1) / (3 * limit);
    uint32_t *hits = query->hits,
             next_try =
                 rtk_tree_is_built(query->grid->tree) && candidates >= MANY_CANDIDATES ? 1 : FIRST_PASSES;
    for (uint32_t pass = 0; pass < stride && hits < query->hits + limit; pass++) {
        if (pass == next_try && reaches_edge(query)) {
            if (!rtk_tree_charge(query->grid, 1 + pass * 3 * limit / TESTS_PER_BATCH))
                next_try *= 2;
            else if (comb_by_tree(query, candidates, limit, stride, salt))
                return;
        }

        uint32_t skip = (salt % stride + pass) % stride;
        for (uint32_t line = 0; line < query->lines; line++) {
            const rtk_run_of_rows whole = rtk_scan_line(query, line);
            for (uint32_t i = whole.at + skip; i < whole.end; i += stride)
                if (rtk_is_in_circle(query, i) && i != query->self) *hits++ = i;
            skip = (skip + stride - (whole.end - whole.at) % stride) % stride;
        }
    }
    query->count = (uint32_t)(hits - query->hits);
}

/* Evenly spaced, since the first `limit` would all lie on one side and make a flock drift. */
static void thin(rtk_query_ *query, uint32_t limit, uint32_t salt) {
    const uint32_t step = (query->count << 16) / limit;
    uint32_t at = (uint32_t)((uint64_t)salt * step >> 32);
    for (uint32_t i = 0; i < limit; i++, at += step) query->hits[i] = query->hits[at >> 16];
    query->count = limit;
}

void rtk_query_sample_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                       float radius, uint32_t limit, uint64_t salt) {
    if (!rtk_scan_open_circle(query, grid, self, x, y, radius) || !limit) return;
    const uint32_t candidates = candidates_before(query, UINT32_MAX);
    salt = rtk_mix(salt);
    if (candidates <= RTK_BATCH_)
        scan_all(query);
    else
        comb(query, candidates, limit, (uint32_t)salt);
    query->more = false;
    if (query->count > limit) thin(query, limit, (uint32_t)(salt >> 32));
}
