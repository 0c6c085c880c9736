/* A kind's spatial index: a copy of its rows, sorted by cell and then by row. It is scratch, rebuilt
 * before a phase if the rows have changed. */
#ifndef RETICK_SRC_GRID_H
#define RETICK_SRC_GRID_H

#include "world/kind.h"

enum { RTK_GRID_JOBS = 64 };

typedef struct {
    uint32_t cell, row;
} rtk_placed;

struct rtk_grid_ {
    const rtk_kind *kind;
    size_t position; /* the field's offset */
    rtk_vec2 low;
    float inverse_cell;
    uint32_t width, height;

    uint32_t *starts; /* of each cell, and one more */
    /* In sorted order. The coordinates may be read RTK_BATCH_SLACK_ past the end. */
    char *rows;
    uint32_t *order;
    float *xs, *ys;

    /* For building. A band is a run of cells, and a chunk a run of rows. */
    uint32_t *cells;    /* by row */
    rtk_placed *placed; /* by band */
    uint32_t chunk_count, band_count, band_shift;
    uint32_t band_starts[RTK_GRID_JOBS + 1];
    uint32_t cursors[RTK_GRID_JOBS][RTK_GRID_JOBS]; /* by chunk, then band */
    size_t capacity;
};

/* Whatever lies outside falls into the edge cells, and NaN into the first. Never decreases with `at`. */
static inline uint32_t rtk_grid_cell(float at, float low, float inverse_cell, uint32_t cells) {
    return (uint32_t)(int32_t)rtk_clamp((at - low) * inverse_cell, 0, (float)(int32_t)(cells - 1));
}

bool rtk_grid_create(const rtk_world *world, rtk_kind *kind, size_t position, float cell, rtk_error *error);
void rtk_grid_destroy(const rtk_allocator *allocator, rtk_grid_ *grid);
/* Does nothing for a kind that has no grid or has not moved. False if memory runs out. */
bool rtk_grid_refresh(const rtk_world *world, rtk_kind *kind);

#endif
