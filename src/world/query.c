/* A query covers a rectangle of cells. Each line of it is one run of the sorted copy. */
#include "world/grid.h"

typedef struct {
    uint32_t at, end;
} run;

static void open_cells(rtk_query_ *query, const rtk_grid_ *grid, rtk_box box) {
    /* NaN must fall in the last cell here, where it would fall in the first. */
    const float high_x = rtk_minf(INFINITY, box.high.x), high_y = rtk_minf(INFINITY, box.high.y);
    const uint32_t left = rtk_grid_cell(box.low.x, grid->low.x, grid->inverse_cell, grid->width);
    const uint32_t right = rtk_grid_cell(high_x, grid->low.x, grid->inverse_cell, grid->width);
    const uint32_t top = rtk_grid_cell(box.low.y, grid->low.y, grid->inverse_cell, grid->height);
    const uint32_t bottom = rtk_grid_cell(high_y, grid->low.y, grid->inverse_cell, grid->height);
    query->grid = grid;
    query->rows = grid->rows;
    query->cell = top * grid->width + left;
    query->span = right - left + 1;
    query->lines = bottom - top + 1;
    query->at = query->end = 0;
}

/* False if nothing can match. */
static bool open_circle(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                        float radius) {
    query->rows = NULL;
    query->count = 0;
    query->more = false;
    if (!grid || !(radius >= 0)) return false;
    query->self = self;
    query->point = (rtk_vec2){x, y};
    query->radius_squared = radius * radius;
    /* Covers whatever the test can let in through rounding, underflow or overflow. */
    const float reach = query->radius_squared < INFINITY ? radius * 1.000001f + 1e-18f : INFINITY;
    open_cells(query, grid, (rtk_box){{x - reach, y - reach}, {x + reach, y + reach}});
    return true;
}

static run line_run(const rtk_query_ *query, uint32_t line) {
    const uint32_t *starts = query->grid->starts + query->cell + (size_t)line * query->grid->width;
    return (run){starts[0], starts[query->span]};
}

/* Tests every `stride`th candidate with no branch, and gives the new number of hits. */
static inline uint32_t filter(rtk_query_ *query, uint32_t count, run candidates, uint32_t stride) {
    const float *xs = query->grid->xs, *ys = query->grid->ys;
    const float x = query->point.x, y = query->point.y, limit = query->radius_squared;
    const uint32_t self = query->self;
    for (uint32_t i = candidates.at; i < candidates.end; i += stride) {
        const float dx = xs[i] - x, dy = ys[i] - y;
        query->hits[count] = i;
        count += (uint32_t)(dx * dx + dy * dy <= limit) & (uint32_t)(i != self);
    }
    return count;
}

void rtk_query_continue_(rtk_query_ *query) {
    uint32_t count = 0;
    while (count < RTK_BATCH_ && (query->at < query->end || query->lines)) {
        if (query->at == query->end) {
            const run line = line_run(query, 0);
            query->at = line.at;
            query->end = line.end;
            query->cell += query->grid->width;
            query->lines--;
        }
        const run piece = {query->at, RTK_MIN(query->end, query->at + (RTK_BATCH_ - count))};
        count = filter(query, count, piece, 1);
        query->at = piece.end;
    }
    query->count = count;
    query->more = query->at < query->end || query->lines;
}

void rtk_query_near_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                     float radius) {
    if (open_circle(query, grid, self, x, y, radius)) rtk_query_continue_(query);
}

/* In a crowd: combs through the candidates, a different tooth each pass, until there are enough. */
static void comb(rtk_query_ *query, uint32_t candidates, uint32_t limit, uint32_t salt) {
    const uint32_t stride = (candidates + 3 * limit - 1) / (3 * limit);
    for (uint32_t pass = 0; pass < stride && query->count < limit; pass++) {
        uint32_t skip = (salt % stride + pass) % stride;
        for (uint32_t line = 0; line < query->lines; line++) {
            const run whole = line_run(query, line);
            query->count = filter(query, query->count, (run){whole.at + skip, whole.end}, stride);
            skip = (skip + stride - (whole.end - whole.at) % stride) % stride;
        }
    }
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
    if (!open_circle(query, grid, self, x, y, radius) || !limit) return;
    uint32_t candidates = 0;
    for (uint32_t line = 0; line < query->lines; line++)
        candidates += line_run(query, line).end - line_run(query, line).at;
    salt = rtk_mix(salt);
    if (candidates <= RTK_BATCH_)
        rtk_query_continue_(query);
    else
        comb(query, candidates, limit, (uint32_t)salt);
    query->more = false;
    if (query->count > limit) thin(query, limit, (uint32_t)(salt >> 32));
}
