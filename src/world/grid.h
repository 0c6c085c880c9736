/* A kind's spatial index: a copy of its rows, sorted by cell and then by row. It is scratch, rebuilt
 * before a phase if the rows have changed. */
#ifndef RETICK_SRC_GRID_H
#define RETICK_SRC_GRID_H

#include "world/filter.h"
#include "world/kind.h"
#include "world/tree.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

enum { RTK_GRID_JOBS = 64 };

typedef struct {
    uint32_t cell, row;
} rtk_placed;

struct rtk_grid_ {
    const rtk_kind *kind;
    size_t position; /* the field's offset */
    const rtk_filter *filter;
    float low[4], last_cell[4]; /* x, y, x, y */
    float inverse_cell;
    uint32_t width, height;

    uint32_t *starts; /* of each cell, and one more */
    /* In sorted order. The coordinates may be read RTK_BATCH_SLACK_ past the end. */
    char *rows;
    uint32_t *order;
    float *xs, *ys;
    rtk_tree *tree;

    /* For building. A band is a run of cells, and a chunk a run of rows. */
    uint32_t *cells;    /* by row */
    rtk_placed *placed; /* by band */
    uint32_t chunk_count, band_count, band_shift;
    uint32_t band_starts[RTK_GRID_JOBS + 1];
    uint32_t cursors[RTK_GRID_JOBS][RTK_GRID_JOBS]; /* by chunk, then band */
    size_t capacity;
};

typedef struct {
    uint32_t left, top, right, bottom;
} rtk_cells;

/* The cells of a box's corners. Whatever lies outside the grid falls into its edge cells, and NaN into
 * the first. A larger coordinate never gives an earlier cell. */
RTK_INLINE rtk_cells rtk_grid_cells(const rtk_grid_ *grid, rtk_box box) {
#if defined(__x86_64__)
    const __m128 corners = _mm_setr_ps(box.low.x, box.low.y, box.high.x, box.high.y);
    const __m128 scaled =
        _mm_mul_ps(_mm_sub_ps(corners, _mm_loadu_ps(grid->low)), _mm_set1_ps(grid->inverse_cell));
    const __m128i cells =
        _mm_cvttps_epi32(_mm_min_ps(_mm_max_ps(scaled, _mm_setzero_ps()), _mm_loadu_ps(grid->last_cell)));
    const uint64_t low = (uint64_t)_mm_cvtsi128_si64(cells),
                   high = (uint64_t)_mm_cvtsi128_si64(_mm_unpackhi_epi64(cells, cells));
    return (rtk_cells){(uint32_t)low, (uint32_t)(low >> 32), (uint32_t)high, (uint32_t)(high >> 32)};
#else
    const float corners[4] = {box.low.x, box.low.y, box.high.x, box.high.y};
    uint32_t cells[4];
    for (int i = 0; i < 4; i++)
        cells[i] = (uint32_t)(int32_t)rtk_clamp((corners[i] - grid->low[i]) * grid->inverse_cell, 0,
                                                grid->last_cell[i]);
    return (rtk_cells){cells[0], cells[1], cells[2], cells[3]};
#endif
}

/* Takes the entity at `hit` in the sorted copy, if it is the nearest so far. */
RTK_INLINE void rtk_grid_offer(const rtk_grid_ *grid, rtk_nearest_search *search, uint32_t hit,
                               float squared) {
    if (!(squared <= search->squared) || !rtk_is_nearer(search, squared, grid->order[hit])) return;
    search->squared = squared;
    search->hit = hit;
    search->row = grid->order[hit];
}

bool rtk_grid_create(const rtk_world *world, rtk_kind *kind, size_t position, float cell, rtk_error *error);
void rtk_grid_destroy(const rtk_allocator *allocator, rtk_grid_ *grid);
/* Loses the contents. */
bool rtk_grid_relocate(const rtk_allocator *allocator, rtk_grid_ *grid);
/* Does nothing for a kind that has no grid or has not moved. False if memory runs out. */
bool rtk_grid_refresh(const rtk_world *world, rtk_kind *kind);

#endif
