/* A stable counting sort in two levels, so that every pass over the entities is parallel: chunks
 * of rows are dealt into bands of cells, and each band is then sorted on its own. */
#include "world/grid.h"

#include "world/world.h"

enum { ROWS_PER_JOB = 2048 };

static size_t cell_count(const rtk_grid_ *grid) { return (size_t)grid->width * grid->height; }
static size_t starts_bytes(const rtk_grid_ *grid) { return (cell_count(grid) + 1) * sizeof(uint32_t); }

/* The arrays by entity share one block. `capacity` is a multiple of 16, which keeps them aligned. */
static size_t block_bytes(const rtk_grid_ *grid, size_t capacity) {
    return capacity *
           (grid->kind->type->size + 2 * sizeof(uint32_t) + 2 * sizeof(float) + sizeof(rtk_placed));
}

bool rtk_grid_create(const rtk_world *world, rtk_kind *kind, size_t position, float cell, rtk_error *error) {
    const rtk_box bounds = world->desc.bounds;
    const float width = cell == INFINITY ? 1 : ceilf((bounds.high.x - bounds.low.x) / cell);
    const float height = cell == INFINITY ? 1 : ceilf((bounds.high.y - bounds.low.y) / cell);
    const char *name = kind->type->name;
    if (!(cell > 0))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the grid of %s needs a cell size above 0", name);
    if (!(width >= 1 && height >= 1))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the grid of %s needs the world to have bounds", name);
    if ((double)width * height > RTK_MAX_CELLS)
        return rtk_fail(error, RTK_ERROR_LIMIT,
                        "the grid of %s would have %.0f x %.0f cells; the limit is %d", name, (double)width,
                        (double)height, RTK_MAX_CELLS);
    rtk_grid_ *grid = kind->grid = rtk_allocate_zeroed(&world->desc.allocator, sizeof *grid);
    if (!grid) return rtk_fail_memory(error, "a grid");
    grid->kind = kind;
    grid->position = position;
    grid->filter = rtk_best_filter();
    for (int i = 0; i < 4; i++) {
        grid->low[i] = i % 2 ? bounds.low.y : bounds.low.x;
        grid->last_cell[i] = (i % 2 ? height : width) - 1;
    }
    grid->inverse_cell = 1 / cell;
    grid->width = (uint32_t)width;
    grid->height = (uint32_t)height;
    grid->starts = rtk_allocate_zeroed(&world->desc.allocator, starts_bytes(grid));
    grid->tree = rtk_tree_create(&world->desc.allocator);
    return (grid->starts && grid->tree) || rtk_fail_memory(error, "a grid");
}

void rtk_grid_destroy(const rtk_allocator *allocator, rtk_grid_ *grid) {
    if (!grid) return;
    rtk_tree_destroy(grid->tree);
    rtk_free(allocator, grid->starts, starts_bytes(grid));
    rtk_free(allocator, grid->rows, block_bytes(grid, grid->capacity));
    rtk_free(allocator, grid, sizeof *grid);
}

static bool reallocate(const rtk_allocator *allocator, rtk_grid_ *grid, size_t capacity) {
    char *block = capacity <= SIZE_MAX / block_bytes(grid, 1)
                      ? rtk_allocate_zeroed(allocator, block_bytes(grid, capacity))
                      : NULL;
    if (!block) return false;
    rtk_free(allocator, grid->rows, block_bytes(grid, grid->capacity));
    grid->capacity = capacity;
    grid->rows = block;
    grid->xs = (void *)(block + capacity * grid->kind->type->size);
    grid->ys = grid->xs + capacity;
    grid->order = (void *)(grid->ys + capacity);
    grid->cells = grid->order + capacity;
    grid->placed = (void *)(grid->cells + capacity);
    return true;
}

static bool reserve(const rtk_allocator *allocator, rtk_grid_ *grid, size_t count) {
    return count + RTK_BATCH_SLACK_ <= grid->capacity ||
           reallocate(
               allocator, grid,
               rtk_round_up(RTK_MAX(count + RTK_BATCH_SLACK_, grid->capacity + grid->capacity / 2), 16));
}

bool rtk_grid_relocate(const rtk_allocator *allocator, rtk_grid_ *grid) {
    return !grid->capacity || reallocate(allocator, grid, grid->capacity);
}

static uint32_t chunk_start(const rtk_grid_ *grid, uint32_t chunk) {
    return (uint32_t)((uint64_t)grid->kind->rows.count * chunk / grid->chunk_count);
}

static void count_chunk(void *data, uint32_t chunk) {
    rtk_grid_ *grid = data;
    const char *positions = grid->kind->rows.items + grid->position;
    const size_t size = grid->kind->type->size;
    const uint32_t end = chunk_start(grid, chunk + 1), width = grid->width, shift = grid->band_shift;
    uint32_t counts[RTK_GRID_JOBS] = {0}, *cells = grid->cells;
    for (uint32_t row = chunk_start(grid, chunk); row < end; row++) {
        rtk_vec2 at;
        memcpy(&at, positions + row * size, sizeof at);
        const rtk_cells place = rtk_grid_cells(grid, (rtk_box){at, at});
        cells[row] = place.top * width + place.left;
    }
    for (uint32_t row = chunk_start(grid, chunk); row < end; row++) counts[cells[row] >> shift]++;
    memcpy(grid->cursors[chunk], counts, sizeof counts);
}

static void assign_cursors(rtk_grid_ *grid) {
    uint32_t total = 0;
    for (uint32_t band = 0; band < grid->band_count; band++) {
        grid->band_starts[band] = total;
        for (uint32_t chunk = 0; chunk < grid->chunk_count; chunk++) {
            const uint32_t count = grid->cursors[chunk][band];
            grid->cursors[chunk][band] = total;
            total += count;
        }
    }
    grid->band_starts[grid->band_count] = grid->starts[cell_count(grid)] = total;
}

static void deal_chunk(void *data, uint32_t chunk) {
    const rtk_grid_ *grid = data;
    const uint32_t end = chunk_start(grid, chunk + 1), shift = grid->band_shift, *cells = grid->cells;
    rtk_placed *placed = grid->placed;
    uint32_t cursors[RTK_GRID_JOBS];
    memcpy(cursors, grid->cursors[chunk], sizeof cursors);
    for (uint32_t row = chunk_start(grid, chunk); row < end; row++)
        placed[cursors[cells[row] >> shift]++] = (rtk_placed){cells[row], row};
}

static void sort_band(void *data, uint32_t band) {
    const rtk_grid_ *grid = data;
    const uint32_t first = grid->band_starts[band], end = grid->band_starts[band + 1];
    const size_t first_cell = (size_t)band << grid->band_shift;
    const size_t end_cell = RTK_MIN((size_t)(band + 1) << grid->band_shift, cell_count(grid));
    const rtk_placed *placed = grid->placed;
    uint32_t *starts = grid->starts, *order = grid->order, total = first;
    memset(starts + first_cell, 0, (end_cell - first_cell) * sizeof *starts);
    for (uint32_t i = first; i < end; i++) starts[placed[i].cell]++;
    for (size_t cell = first_cell; cell < end_cell; cell++) starts[cell] = total += starts[cell];
    for (uint32_t i = end; i-- > first;) order[--starts[placed[i].cell]] = placed[i].row;

    const size_t size = grid->kind->type->size, position = grid->position;
    const char *rows = grid->kind->rows.items;
    char *sorted = grid->rows;
    float *xs = grid->xs, *ys = grid->ys;
    for (uint32_t i = first; i < end; i++) {
        const char *row = rows + order[i] * size;
        rtk_copy_row(sorted + i * size, row, size);
        memcpy(xs + i, row + position, sizeof(float));
        memcpy(ys + i, row + position + sizeof(float), sizeof(float));
    }
}

bool rtk_grid_refresh(const rtk_world *world, rtk_kind *kind) {
    rtk_grid_ *grid = kind->grid;
    if (!grid || !kind->moved) return true;
    const size_t count = kind->rows.count;
    if (!reserve(&world->desc.allocator, grid, count)) return false;
    const uint32_t jobs = (uint32_t)RTK_CLAMP(count / ROWS_PER_JOB, (size_t)1, (size_t)RTK_GRID_JOBS);
    grid->chunk_count = count ? jobs : 0;
    grid->band_shift = 0;
    while ((cell_count(grid) - 1) >> grid->band_shift >= jobs) grid->band_shift++;
    grid->band_count = (uint32_t)((cell_count(grid) - 1) >> grid->band_shift) + 1;
    rtk_world_run(world, count_chunk, grid, grid->chunk_count, count);
    assign_cursors(grid);
    rtk_world_run(world, deal_chunk, grid, grid->chunk_count, count);
    rtk_world_run(world, sort_band, grid, grid->band_count, count);
    rtk_tree_forget(grid->tree);
    kind->moved = false;
    return true;
}
