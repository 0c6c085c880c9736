/* Measuring 16 entities, or 16 boxes, against a ball, a box or a ray.
 *
 * An entity is a hit if its measure is at most the shape's limit. For a ball that is its squared distance,
 * and for a ray how far the ray has come when it touches the entity. The measure of a box is never more than
 * that of any hit inside it, rounding included, so a box over the limit can be skipped.
 *
 * The loops over lanes have no branches, so that compilers vectorise them. All of this is inline, so that
 * each instruction set gets its own copy. */
#ifndef RETICK_SRC_WORLD_SHAPE_H
#define RETICK_SRC_WORLD_SHAPE_H

#include "world/grid.h"

#define RTK_EACH_LANE(lane) \
    for (int lane = 0; lane < RTK_LANES; lane++) /* NOLINT(bugprone-macro-parentheses) */

typedef struct {
    float of[RTK_LANES];
} rtk_measures;

/* A bit for each measure that is at most `limit`. */
RTK_INLINE uint32_t rtk_lanes_within(const rtk_measures *measures, float limit) {
    uint32_t mask = 0;
#if defined(__x86_64__)
    RTK_UNROLL_
    for (int lane = 0; lane < RTK_LANES; lane += 4)
        mask |= (uint32_t)_mm_movemask_ps(_mm_cmple_ps(_mm_loadu_ps(measures->of + lane), _mm_set1_ps(limit)))
                << lane;
#else
    RTK_EACH_LANE(lane) mask |= (uint32_t)(measures->of[lane] <= limit) << lane;
#endif
    return mask;
}

/* Opening. */

/* Begins a query on a shape that starts at `point`. False if nothing can match. */
static inline bool rtk_shape_open(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self, rtk_form_ form,
                                  rtk_place_ point) {
    query->rows = NULL;
    query->count = 0;
    query->more = false;
    if (!grid) return false;

    query->grid = grid;
    query->rows = grid->rows;
    query->self = self;
    query->at = 0;
    query->has_shape = true;

    rtk_shape_ *shape = &query->shape;
    *shape = (rtk_shape_){.form = form, .axes = RTK_MIN(point.axes, grid->axes)};
    for (uint32_t axis = 0; axis < shape->axes; axis++) {
        shape->point[axis] = rtk_wrap_axis_(grid->space, axis, point.on[axis]);
        shape->around[axis] = grid->space->size[axis] > 0 ? grid->space->size[axis] : INFINITY;
        if (isnan(form == RTK_BOX_ ? point.on[axis] : shape->point[axis])) return false;
    }
    return true;
}

static inline bool rtk_shape_open_ball(rtk_query_ *query, const rtk_grid_ *grid, uint32_t self,
                                       rtk_place_ center, float radius) {
    if (!rtk_shape_open(query, grid, self, RTK_BALL_, center)) return false;
    query->shape.limit = radius * radius;
    return radius >= 0;
}

/* Balls. */

/* The distance on one axis, the short way round. It equals the size of what rtk_offset() gives. */
RTK_INLINE float rtk_axis_distance(const rtk_shape_ *shape, uint32_t axis, float coordinate) {
    const float direct = fabsf(coordinate - shape->point[axis]);
    return rtk_minf(direct, shape->around[axis] - direct);
}

RTK_INLINE void rtk_ball_to_entities(const rtk_shape_ *shape, uint32_t axis,
                                     const float *restrict coordinates, float *restrict sums) {
    RTK_EACH_LANE(lane) {
        const float distance = rtk_axis_distance(shape, axis, coordinates[lane]);
        sums[lane] += distance * distance;
    }
}

RTK_INLINE void rtk_ball_to_boxes(const rtk_shape_ *shape, uint32_t axis, const rtk_boxes *restrict boxes,
                                  float *restrict sums) {
    const float center = shape->point[axis], around = shape->around[axis];
    RTK_EACH_LANE(lane) {
        const float low = boxes->low[axis][lane] - center, high = center - boxes->high[axis][lane];
        const float direct = rtk_maxf(rtk_maxf(0, low), high);
        const float gap = rtk_minf(direct, around + rtk_minf(low, high));
        sums[lane] += gap * gap;
    }
}

/* Boxes. One that crosses a seam has its low corner above its high one, and covers both ends of the axis. */

RTK_INLINE void rtk_box_to_ranges(const rtk_shape_ *shape, uint32_t axis, const float *restrict lows,
                                  const float *restrict highs, float *restrict misses) {
    const float low = shape->point[axis], high = shape->other[axis];
    const int sides_needed = low > high ? 1 : 2;
    RTK_EACH_LANE(lane) misses[lane] += (float)((highs[lane] >= low) + (lows[lane] <= high) < sides_needed);
}

/* Either of those. */

/* The entities from `first` on, in the sorted copy. */
RTK_INLINE rtk_measures rtk_measure_entities(const rtk_shape_ *shape, const rtk_grid_ *grid, uint32_t first) {
    rtk_measures measures = {{0}};
    RTK_UNROLL_
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (axis == shape->axes) break;
        const float *coordinates = rtk_grid_coordinates(grid, axis) + first;
        if (shape->form == RTK_BALL_)
            rtk_ball_to_entities(shape, axis, coordinates, measures.of);
        else
            rtk_box_to_ranges(shape, axis, coordinates, coordinates, measures.of);
    }
    return measures;
}

RTK_INLINE rtk_measures rtk_measure_boxes(const rtk_shape_ *shape, const rtk_boxes *boxes) {
    rtk_measures measures = {{0}};
    RTK_UNROLL_
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (axis == shape->axes) break;
        if (shape->form == RTK_BALL_)
            rtk_ball_to_boxes(shape, axis, boxes, measures.of);
        else
            rtk_box_to_ranges(shape, axis, boxes->low[axis], boxes->high[axis], measures.of);
    }
    return measures;
}

/* Rays. What they miss has a measure of INFINITY, which is over any ray's limit. */

RTK_INLINE rtk_measures rtk_ray_to_entities(const rtk_shape_ *shape, const rtk_grid_ *grid, uint32_t first) {
    float offsets[3][RTK_LANES], along[RTK_LANES] = {0};
    for (uint32_t axis = 0; axis < shape->axes; axis++) {
        const float *coordinates = rtk_grid_coordinates(grid, axis) + first;
        const float start = shape->point[axis], size = grid->space->size[axis];
        RTK_EACH_LANE(lane) {
            offsets[axis][lane] = rtk_short_way_(coordinates[lane] - start, size);
            along[lane] += offsets[axis][lane] * shape->other[axis];
        }
    }

    rtk_measures aside = {{0}};
    for (uint32_t axis = 0; axis < shape->axes; axis++) {
        RTK_EACH_LANE(lane) {
            const float distance = offsets[axis][lane] - along[lane] * shape->other[axis];
            aside.of[lane] += distance * distance;
        }
    }

    /* The ray's line is within the radius for `half` before and after its nearest point. */
    rtk_measures measures;
    RTK_EACH_LANE(lane) measures.of[lane] = INFINITY;
    for (uint32_t mask = rtk_lanes_within(&aside, shape->radius_squared); mask; mask &= mask - 1) {
        const int lane = __builtin_ctz(mask);
        const float half = sqrtf(shape->radius_squared - aside.of[lane]);
        if (along[lane] + half >= 0) measures.of[lane] = rtk_maxf(0, along[lane] - half);
    }
    return measures;
}

/* Where the ray enters each box, grown by its radius. The part of the ray before `start` does not count. */
RTK_INLINE rtk_measures rtk_ray_to_boxes(const rtk_shape_ *shape, const rtk_grid_ *grid,
                                         const rtk_boxes *boxes, float start) {
    /* However a hit's sums were rounded, neither of its two parts is over the radius, so on no axis do they
     * add up to more than this. The other errors grow with the distance. */
    const float reach = sqrtf(shape->radius_squared) * 1.42f + 1e-18f, error = 1e-5f;

    float enter[RTK_LANES], leave[RTK_LANES];
    RTK_EACH_LANE(lane) {
        enter[lane] = start;
        leave[lane] = shape->limit;
    }

    for (uint32_t axis = 0; axis < shape->axes; axis++) {
        const float from = shape->point[axis], size = grid->space->size[axis], half = shape->around[axis] / 2;
        const float sign = shape->other[axis] < 0 ? -1.0f : 1.0f, speed = fabsf(shape->other[axis]);
        const float *nears = sign < 0 ? boxes->high[axis] : boxes->low[axis];
        const float *fars = sign < 0 ? boxes->low[axis] : boxes->high[axis];
        RTK_EACH_LANE(lane) {
            const float to_near = sign * (nears[lane] - from), to_far = sign * (fars[lane] - from);

            /* A box that lies across the far side of the world has entities in both directions. */
            const bool is_split =
                ((to_near <= half) & (to_far > half)) | ((to_near < -half) & (to_far >= -half));
            const float spread = is_split ? INFINITY : reach;
            const float first = rtk_short_way_(to_near, size), last = rtk_short_way_(to_far, size);
            enter[lane] = rtk_maxf(enter[lane], (first - spread - error * (fabsf(first) + reach)) / speed);
            leave[lane] = rtk_minf(leave[lane], (last + spread + error * (fabsf(last) + reach)) / speed);
        }
    }

    rtk_measures measures;
    RTK_EACH_LANE(lane) measures.of[lane] = enter[lane] <= leave[lane] ? enter[lane] : INFINITY;
    return measures;
}

#endif
