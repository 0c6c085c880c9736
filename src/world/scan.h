/* Walking a query's cells. A query covers a rectangle of them, and each line of the rectangle is one
 * run of the sorted copy. All of this is inline, so that each instruction set gets its own copy. */
#ifndef RETICK_SRC_SCAN_H
#define RETICK_SRC_SCAN_H

#include "world/grid.h"

RTK_INLINE void rtk_scan_nothing(rtk_query_ *query) {
    query->rows = NULL;
    query->count = 0;
    query->more = query->is_box = false;
}

RTK_INLINE void rtk_scan_open(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, rtk_box box) {
    /* For the high corner, NaN must fall in the last cell. */
    box.high = (rtk_vec2){rtk_minf(INFINITY, box.high.x), rtk_minf(INFINITY, box.high.y)};
    const rtk_cells cells = rtk_grid_cells(grid, box);
    query->grid = grid;
    query->rows = grid->rows;
    query->self = self;
    query->cell = cells.top * grid->width + cells.left;
    query->span = cells.right - cells.left + 1;
    query->lines = cells.bottom - cells.top + 1;
    query->at = query->end = 0;
}

/* False if nothing can match. */
RTK_INLINE bool rtk_scan_open_circle(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x,
                                     float y, float radius) {
    rtk_scan_nothing(query);
    if (!grid || !(radius >= 0)) return false;
    query->point = (rtk_vec2){x, y};
    query->radius_squared = radius * radius;
    /* Covers whatever the test can let in through rounding, underflow or overflow. */
    const float reach = query->radius_squared < INFINITY ? radius * 1.000001f + 1e-18f : INFINITY;
    rtk_scan_open(query, grid, self, (rtk_box){{x - reach, y - reach}, {x + reach, y + reach}});
    return true;
}

/* Counting from the next line that is still to be scanned. */
RTK_INLINE rtk_run_of_rows rtk_scan_line(const rtk_query_ *query, uint32_t line) {
    const uint32_t *starts = query->grid->starts + query->cell + (size_t)line * query->grid->width;
    return (rtk_run_of_rows){starts[0], starts[query->span]};
}

/* Appends the candidates that match to `hits`, and gives its new end. May write RTK_BATCH_SLACK_ further. */
typedef uint32_t *rtk_sieve(const rtk_query_ *query, uint32_t *hits, rtk_run_of_rows candidates);

RTK_INLINE void rtk_scan(rtk_query_ *query, rtk_sieve *sieve) {
    const uint32_t *starts = query->grid->starts, width = query->grid->width, span = query->span;
    uint32_t *hits = query->hits, *const full = hits + RTK_BATCH_, cell = query->cell, lines = query->lines;
    rtk_run_of_rows left = {query->at, query->end};
    for (;;) {
        if (left.at == left.end) {
            if (!lines) break;
            left = (rtk_run_of_rows){starts[cell], starts[cell + span]};
            cell += width;
            lines--;
        }
        const uint32_t end = RTK_MIN(left.end, left.at + (uint32_t)(full - hits));
        hits = sieve(query, hits, (rtk_run_of_rows){left.at, end});
        left.at = end;
        if (RTK_RARE_(hits == full)) break;
    }
    query->count = (uint32_t)(hits - query->hits);
    query->more = left.at < left.end || lines;
    query->at = left.at;
    query->end = left.end;
    query->cell = cell;
    query->lines = lines;
}

/* The portable radius test, on every `stride`th candidate, with no branch. */
RTK_INLINE uint32_t *rtk_sieve_circle(const rtk_query_ *query, uint32_t *hits, rtk_run_of_rows candidates,
                                      uint32_t stride) {
    const float *xs = query->grid->xs, *ys = query->grid->ys;
    const float x = query->point.x, y = query->point.y, limit = query->radius_squared;
    const uint32_t self = query->self;
    for (uint32_t i = candidates.at; i < candidates.end; i += stride) {
        const float dx = xs[i] - x, dy = ys[i] - y;
        *hits = i;
        hits += (uint32_t)(dx * dx + dy * dy <= limit) & (uint32_t)(i != self);
    }
    return hits;
}

#endif
