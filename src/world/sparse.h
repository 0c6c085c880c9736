/* The parts of a sparse grid, which serves 3D positions, worlds that wrap and worlds with no bounds.
 *
 * It stores no cells. Each entity gets a key, which is the place of its cell on a Z-order curve, and the rows
 * are sorted by that, so entities that are near in space are mostly near in the sorted copy. Over the copy
 * stands a pyramid of boxes: one around each 16 entities, one around each 16 of those, and so on. A query
 * goes down the pyramid, and tests 16 boxes or entities at a time. */
#ifndef RETICK_SRC_WORLD_SPARSE_H
#define RETICK_SRC_WORLD_SPARSE_H

#include <retick/query.h>

#include "base/support.h"

enum { RTK_LANE_BITS = 4, RTK_LANES = 1 << RTK_LANE_BITS, RTK_PYRAMID_LEVELS = 5 };

/* The bits of a cell's three numbers, interleaved: 63 in `low` and 33 in `high`. Above those is the row. */
typedef struct {
    uint64_t low, high;
} rtk_cell_key;

enum { RTK_KEY_ROW_SHIFT = 40 };

rtk_cell_key rtk_cell_key_of(const float position[3], float inverse_cell_size, uint32_t row);
static inline uint32_t rtk_cell_key_row(rtk_cell_key key) {
    return (uint32_t)(key.high >> RTK_KEY_ROW_SHIFT);
}

/* A stable sort by cell. The result is in `keys` or in `spare`, and it gives which. */
const rtk_cell_key *rtk_cell_keys_sort(rtk_cell_key *keys, rtk_cell_key *spare, uint32_t count);

/* Boxes by axis and then by lane. One around nothing but NaN has each low at INFINITY and each high at
 * -INFINITY. */
typedef struct {
    float low[3][RTK_LANES], high[3][RTK_LANES];
} rtk_boxes;

/* Level 0 is the entities. Item i of any other level is a box around items 16i to 16i + 15 of the level
 * below. The top level has at most 16 items. */
typedef struct {
    uint32_t top;
    uint32_t counts[RTK_PYRAMID_LEVELS + 1]; /* of items, by level */
    uint32_t starts[RTK_PYRAMID_LEVELS + 1]; /* in `boxes`, by level */
    RTK_ARRAY(rtk_boxes) boxes;
} rtk_pyramid;

/* `coordinates` has an array of `count` for each axis. False if memory runs out. */
bool rtk_pyramid_build(const rtk_allocator *allocator, rtk_pyramid *pyramid,
                       const float *const coordinates[3], uint32_t count);

/* The 16 boxes from item `first` on, which is a multiple of 16. */
static inline rtk_boxes *rtk_pyramid_boxes(const rtk_pyramid *pyramid, uint32_t level, uint32_t first) {
    assert(level > 0 && first < pyramid->counts[level]);
    return &pyramid->boxes.items[pyramid->starts[level] + first / RTK_LANES];
}

/* A bit for each lane that has an item, if the first has item `first` of `count`. */
static inline uint32_t rtk_lanes_in_use(uint32_t first, uint32_t count) {
    return (UINT32_C(1) << RTK_MIN(count - first, (uint32_t)RTK_LANES)) - 1;
}

#endif
