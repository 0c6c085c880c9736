/* The queries that updates call. */
#include "world/scan.h"

void rtk_query_near_(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, float x, float y,
                     float radius) {
    if (grid)
        grid->filter->near(query, grid, self, x, y, radius);
    else
        rtk_scan_nothing(query);
}

void rtk_query_continue_(rtk_query_ *query) { query->grid->filter->scan(query); }

/* In a crowd: combs through the candidates, a different tooth each pass, until there are enough. */
static void comb(rtk_query_ *query, uint32_t candidates, uint32_t limit, uint32_t salt) {
    const uint32_t stride = (candidates + 3 * limit - 1) / (3 * limit);
    uint32_t *hits = query->hits;
    for (uint32_t pass = 0; pass < stride && hits < query->hits + limit; pass++) {
        uint32_t skip = (salt % stride + pass) % stride;
        for (uint32_t line = 0; line < query->lines; line++) {
            const rtk_run_of_rows whole = rtk_scan_line(query, line);
            hits = rtk_sieve_circle(query, hits, (rtk_run_of_rows){whole.at + skip, whole.end}, stride);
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
        grid->filter->scan(query);
    else
        comb(query, candidates, limit, (uint32_t)salt);
    query->more = false;
    if (query->count > limit) thin(query, limit, (uint32_t)(salt >> 32));
}
