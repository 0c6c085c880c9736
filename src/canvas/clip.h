/* Cutting shapes down to a box, since renderers go wrong on coordinates far outside the window. */
#ifndef RETICK_SRC_CLIP_H
#define RETICK_SRC_CLIP_H

#include <retick/math.h>

/* Each of a box's four edges adds at most one corner to a triangle. */
enum { RTK_MOST_CLIPPED_CORNERS = 7 };

/* Gives the corners of the convex part of the triangle that lies in `box`, and how many they are. A triangle
 * with a corner that is not finite has none. */
size_t rtk_clip_triangle(const rtk_vec2 triangle[3], rtk_box box, rtk_vec2 corners[RTK_MOST_CLIPPED_CORNERS]);

#endif
