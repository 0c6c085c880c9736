/* The queries that updates call. */
#include "world/scan.h"

void rtk_query_near_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                     float radius) {
    if (grid)
        grid->filter->near(query, grid, self, x, y, radius);
    else
        rtk_scan_nothing(query);
}

RTK_INLINE bool is_in_box(const rtk_query_ *query, uint32_t candidate) {
    const float x = query->grid->xs[candidate], y = query->grid->ys[candidate];
    return (x >= query->box.low.x) & (x <= query->box.high.x) & (y >= query->box.low.y) &
           (y <= query->box.high.y);
}

static inline uint32_t test_box(const rtk_query_ *query, uint32_t first, uint32_t count) {
    return rtk_test_each(query, first, count, is_in_box);
}

void rtk_query_continue_(rtk_query_ *query) {
    if (query->is_box)
        rtk_scan(query, test_box, rtk_expand_by_table);
    else
        query->grid->filter->scan(query);
}

void rtk_query_box_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, rtk_box box) {
    rtk_scan_nothing(query);
    if (!grid || !(box.low.x <= box.high.x && box.low.y <= box.high.y)) return;
    query->box = box;
    query->is_box = true;
    rtk_scan_open(query, grid, self, box);
    rtk_query_continue_(query);
}

/* An index into the sorted copy, or UINT32_MAX. */
static uint32_t nearest_within(const rtk_grid_ *grid, uint32_t self, float x, float y, float radius) {
    rtk_query_ query;
    uint32_t best = UINT32_MAX;
    float least = INFINITY;
    for (grid->filter->near(&query, grid, self, x, y, radius);; grid->filter->scan(&query)) {
        for (uint32_t i = 0; i < query.count; i++) {
            const uint32_t hit = query.hits[i];
            const float dx = grid->xs[hit] - x, dy = grid->ys[hit] - y, squared = dx * dx + dy * dy;
            if (squared < least ||
                (squared == least && (best == UINT32_MAX || grid->order[hit] < grid->order[best]))) {
                least = squared;
                best = hit;
            }
        }
        if (!query.more) return best;
    }
}

const void *rtk_query_nearest_(const rtk_grid_ *grid, uint32_t self, float x, float y, float radius) {
    if (!grid || !grid->kind->rows.count) return NULL;
    uint32_t best = UINT32_MAX;
    /* Widening circles, so that the cost follows the distance to the answer and not the radius. */
    for (uint32_t cells = 1; best == UINT32_MAX && cells < RTK_MAX(grid->width, grid->height); cells *= 2) {
        const float reach = (float)cells / grid->inverse_cell;
        if (!(reach < radius)) break;
        best = nearest_within(grid, self, x, y, reach);
    }
    if (best == UINT32_MAX) best = nearest_within(grid, self, x, y, radius);
    return best == UINT32_MAX ? NULL : grid->rows + best * grid->kind->type->size;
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

/* In a crowd: combs through the candidates, a different tooth each pass, until there are enough. */
static void comb(rtk_query_ *query, uint32_t candidates, uint32_t limit, uint32_t salt) {
    const uint32_t stride = (candidates + 3 * limit - 1) / (3 * limit);
    uint32_t *hits = query->hits;
    for (uint32_t pass = 0; pass < stride && hits < query->hits + limit; pass++) {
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
    uint32_t candidates = 0;
    for (uint32_t line = 0; line < query->lines; line++)
        candidates += rtk_scan_line(query, line).end - rtk_scan_line(query, line).at;
    salt = rtk_mix(salt);
    if (candidates <= RTK_BATCH_)
        scan_all(query);
    else
        comb(query, candidates, limit, (uint32_t)salt);
    query->more = false;
    if (query->count > limit) thin(query, limit, (uint32_t)(salt >> 32));
}
