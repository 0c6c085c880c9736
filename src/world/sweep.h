/* Finding the hits of a ball or a box in a sparse grid, in the order of its sorted copy. Each batch goes down
 * from the top of the pyramid, past whatever earlier batches have covered. */
#ifndef RETICK_SRC_WORLD_SWEEP_H
#define RETICK_SRC_WORLD_SWEEP_H

#include "world/shape.h"

/* A bit for each of the 16 items of a level, from `first` on, that is or may hold a hit. */
RTK_INLINE uint32_t rtk_sweep_test(const rtk_shape_ *shape, const rtk_grid_ *grid, uint32_t level,
                                   uint32_t first) {
    const rtk_measures measures =
        level ? rtk_measure_boxes(shape, rtk_pyramid_boxes(&grid->pyramid, level, first))
              : rtk_measure_entities(shape, grid, first);
    return rtk_lanes_within(&measures, shape->limit) & rtk_lanes_in_use(first, grid->pyramid.counts[level]);
}

/* Fills the query with its next batch of hits. */
RTK_INLINE void rtk_sweep(rtk_query_ *query) {
    const rtk_grid_ *grid = query->grid;
    const rtk_shape_ shape = query->shape;
    const uint32_t resume_at = query->at, self = query->self, top = grid->pyramid.top;
    uint32_t waiting[RTK_PYRAMID_LEVELS + 1]; /* by level: the lanes still to go down into */
    uint32_t level = top, first = 0, count = 0;

    while (level || count + RTK_LANES <= RTK_BATCH_) {
        uint32_t lanes = rtk_sweep_test(&shape, grid, level, first);
        const uint32_t resume_item = resume_at >> RTK_LANE_BITS * level;
        if (resume_item > first) lanes &= UINT32_MAX << (resume_item - first);

        for (; !level && lanes; lanes &= lanes - 1) {
            const uint32_t hit = first + (uint32_t)__builtin_ctz(lanes);
            query->hits[count] = hit;
            count += hit != self;
        }

        for (; !lanes && level < top; lanes = waiting[++level])
            first = first / (RTK_LANES * RTK_LANES) * RTK_LANES;
        if (!lanes) {
            query->count = count;
            query->more = false;
            return;
        }

        waiting[level--] = lanes & (lanes - 1);
        first = (first + (uint32_t)__builtin_ctz(lanes)) * RTK_LANES;
    }

    query->count = count;
    query->more = true;
    query->at = first;
}

#endif
