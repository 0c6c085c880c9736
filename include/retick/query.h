/** @file
 * Spatial queries, for use inside an update, on any kind that has a position.
 *
 *     RTK_EACH_NEAR (ctx, Boid, other, self->position, 2) next->crowding++;
 *
 * They see the frozen world and never yield the entity that asks. Their order is a function of the state and
 * the grid's cell size. A position of NaN matches nothing. They may be nested, and `break`, `continue` and
 * `return` work in their loops.
 *
 * What they yield belongs to the world, and lasts until the update returns; rtk_entity_of() gives its handle.
 * A query from a handler, or on a kind with no position, finds nothing and fails the tick.
 */
#ifndef RETICK_QUERY_H
#define RETICK_QUERY_H

#include <retick/detail/query.h>
#include <retick/system.h>

/** The greatest `limit` of RTK_EACH_NEAR_UP_TO: 128. */
enum { RTK_MAX_NEIGHBOURS = RTK_SAMPLE_LIMIT_ };

/* NOLINTBEGIN(bugprone-macro-parentheses) */

/** @name Rules, before rtk_world_start()
 * @{ */

/** Makes an rtk_vec2 field the position of a small kind. Each query tests every T. */
#define rtk_world_add_position(world, T, field) rtk_world_add_grid(world, T, field, INFINITY)
/** Makes an rtk_vec2 field the position of a kind, with a grid for queries. A good `cell` size is
 * the usual query radius. It fixes the order of neighbours, so it is part of the rules. */
#define rtk_world_add_grid(world, T, field, cell) \
    rtk_world_add_grid_(world, &T##_type, RTK_POSITION_(T, field), cell)
/** @} */

/** Loops with `const T *name` over every T no further than `radius` from `point`. */
#define RTK_EACH_NEAR(ctx, T, name, point, radius) \
    RTK_EACH_HIT_(T, name, rtk_find_near_(ctx, &T##_type, &name##_query_, point, radius))

/** As RTK_EACH_NEAR, but where there are more than `limit`, an even sample of exactly `limit`. That
 * bounds the cost in a crowd. A `limit` above RTK_MAX_NEIGHBOURS fails the tick. */
#define RTK_EACH_NEAR_UP_TO(ctx, T, name, point, radius, limit) \
    RTK_EACH_HIT_(T, name, rtk_find_sample_(ctx, &T##_type, &name##_query_, point, radius, limit))

/** Loops with `const T *name` over every T in an rtk_box. */
#define RTK_EACH_IN_BOX(ctx, T, name, box) \
    RTK_EACH_HIT_(T, name, rtk_find_in_box_(ctx, &T##_type, &name##_query_, box))

/** The T nearest to `point`, or NULL if none is within `radius`, which may be INFINITY. Of several as
 * near, the one in the earliest row. */
#define rtk_nearest(ctx, T, point, radius) ((const T *)rtk_find_nearest_(ctx, &T##_type, point, radius))

/* NOLINTEND(bugprone-macro-parentheses) */

#endif
