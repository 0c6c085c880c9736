/* Sutherland and Hodgman's method: cut the polygon by one edge of the box at a time. It works in doubles,
 * since the corners may be far larger than the result. */
#include "canvas/clip.h"

#include "base/support.h"

typedef struct {
    double corners[RTK_MOST_CLIPPED_CORNERS][2];
    size_t count;
} polygon;

static void add_corner(polygon *shape, const double corner[2]) {
    /* Rounding can leave a polygon slightly concave, and so give it a corner too many. */
    if (shape->count < RTK_MOST_CLIPPED_CORNERS)
        memcpy(shape->corners[shape->count++], corner, sizeof *shape->corners);
}

/* Keeps what lies above `limit` on the axis if `side` is 1, or below it if `side` is -1. */
static polygon cut(const polygon *shape, int axis, double limit, double side) {
    polygon kept = {.count = 0};
    for (size_t i = 0; i < shape->count; i++) {
        const double *from = shape->corners[i], *to = shape->corners[(i + 1) % shape->count];
        const bool starts_inside = side * (from[axis] - limit) >= 0,
                   ends_inside = side * (to[axis] - limit) >= 0;
        if (starts_inside) add_corner(&kept, from);
        if (starts_inside == ends_inside) continue;

        /* From the inner end, so that two triangles that share the edge get the same point. */
        const double *inner = starts_inside ? from : to, *outer = starts_inside ? to : from;
        const double share = (limit - inner[axis]) / (outer[axis] - inner[axis]);
        double crossing[2];
        crossing[axis] = limit;
        crossing[!axis] = inner[!axis] + share * (outer[!axis] - inner[!axis]);
        add_corner(&kept, crossing);
    }
    return kept;
}

size_t rtk_clip_triangle(const rtk_vec2 triangle[3], rtk_box box,
                         rtk_vec2 corners[RTK_MOST_CLIPPED_CORNERS]) {
    polygon shape = {.count = 0};
    for (size_t i = 0; i < 3; i++) {
        if (!isfinite(triangle[i].x) || !isfinite(triangle[i].y)) return 0;
        add_corner(&shape, (const double[]){triangle[i].x, triangle[i].y});
    }

    shape = cut(&shape, 0, box.low.x, 1);
    shape = cut(&shape, 0, box.high.x, -1);
    shape = cut(&shape, 1, box.low.y, 1);
    shape = cut(&shape, 1, box.high.y, -1);

    for (size_t i = 0; i < shape.count; i++)
        corners[i] = rtk_box_clamp(box, (rtk_vec2){(float)shape.corners[i][0], (float)shape.corners[i][1]});
    return shape.count;
}
