/** @file
 * A list of shapes and text to draw, which comes out as triangles for any renderer. The debugger is drawn
 * with it, and a game may draw with it too, to need no window library's API.
 *
 * Drawing calls cannot fail. If memory runs out, rtk_canvas_mesh() says so.
 */
#ifndef RETICK_CANVAS_H
#define RETICK_CANVAS_H

#include <retick/math.h>

RTK_BEGIN_

/** 0xRRGGBBAA. */
typedef uint32_t rtk_color;

/** `color` with its opacity multiplied by `opacity`. */
RTK_INLINE rtk_color rtk_color_fade(rtk_color color, float opacity) {
    return (color & 0xffffff00U) | (uint32_t)((float)(color & 0xffU) * rtk_clamp(opacity, 0, 1));
}

/** `from` at 0 and `to` at 1. `t` is held to that range. */
RTK_INLINE rtk_color rtk_color_mix(rtk_color from, rtk_color to, float t) {
    const uint32_t b = (uint32_t)(rtk_clamp(t, 0, 1) * 256), a = 256 - b, lanes = 0x00ff00ffU;
    return (((from & lanes) * a + (to & lanes) * b) >> 8 & lanes) |
           (((from >> 8 & lanes) * a + (to >> 8 & lanes) * b) & ~lanes);
}

typedef enum { RTK_ALIGN_LEFT, RTK_ALIGN_CENTER, RTK_ALIGN_RIGHT } rtk_align;

typedef struct rtk_canvas rtk_canvas;

/** `allocator` may be NULL. */
RTK_API bool rtk_canvas_create(const rtk_allocator *allocator, rtk_canvas **canvas, rtk_error *error);
/** NULL is fine. */
RTK_API void rtk_canvas_destroy(rtk_canvas *canvas);

/** The bytes of a TrueType or OpenType file. They must outlive whatever they are given to, and come from a
 * source that you trust. With none, the built-in font is used. */
typedef struct {
    const void *data;
    size_t size;
} rtk_font;

/** Draws all text in `font` from now on, and in the built-in font the characters that it lacks. Fails if it
 * is no font, or memory runs out. */
RTK_API bool rtk_canvas_set_font(rtk_canvas *canvas, rtk_font font, rtk_error *error);

/** True if nothing was drawn since it was cleared. */
RTK_API bool rtk_canvas_is_empty(const rtk_canvas *canvas);
/** Empties the list, and makes the units pixels, with y pointing down. */
RTK_API void rtk_canvas_clear(rtk_canvas *canvas);
/** Says how many pixels the window has, so that shapes that reach far beyond it are cut down to it. Until
 * then it counts as 8,192 by 8,192. */
RTK_API void rtk_canvas_set_size(rtk_canvas *canvas, rtk_vec2 size);
/** From now on, a point p is drawn at the pixel `origin + p * scale`. */
RTK_API void rtk_canvas_transform(rtk_canvas *canvas, rtk_vec2 origin, float scale);

/** A filled box, with its edges on whole pixels. */
RTK_API void rtk_canvas_box(rtk_canvas *canvas, rtk_box box, float corner_radius, rtk_color color);
/** A box that fades from one colour to another. */
RTK_API void rtk_canvas_gradient(rtk_canvas *canvas, rtk_box box, rtk_color top, rtk_color bottom);
/** A filled circle with a smooth edge. */
RTK_API void rtk_canvas_disc(rtk_canvas *canvas, rtk_vec2 center, float radius, rtk_color color);
/** A disc that fades out from its centre. */
RTK_API void rtk_canvas_glow(rtk_canvas *canvas, rtk_vec2 center, float radius, rtk_color color);
/** A straight line with square ends. */
RTK_API void rtk_canvas_line(rtk_canvas *canvas, rtk_vec2 from, rtk_vec2 to, float width, rtk_color color);
/** A filled triangle: the cheapest shape, for crowds. */
RTK_API void rtk_canvas_triangle(rtk_canvas *canvas, rtk_vec2 a, rtk_vec2 b, rtk_vec2 c, rtk_color color);

/** One line of up to 255 bytes of UTF-8, `size` high and centred on `at.y`. The built-in font is monospaced,
 * a little over half of `size` wide, and has Latin, Greek and Cyrillic letters; any other is drawn as a box.
 */
RTK_API void rtk_canvas_text(rtk_canvas *canvas, rtk_vec2 at, float size, rtk_align align, rtk_color color,
                             const char *format, ...) RTK_PRINTF_(6, 7);

/** How wide rtk_canvas_text() would draw `text`, in the present units. */
RTK_API float rtk_canvas_text_width(const rtk_canvas *canvas, float size, const char *text);

typedef struct {
    rtk_vec2 position; /**< in pixels */
    rtk_vec2 texture;  /**< in the atlas, from 0 to 1 */
    uint8_t color[4];  /**< red, green, blue, opacity */
} rtk_vertex;

/** A run of triangles, three vertices each, to blend over what is there. */
typedef struct {
    const rtk_vertex *vertices;
    size_t count;
    bool textured; /**< the atlas scales the opacity */
} rtk_batch;

enum { RTK_ATLAS_SIZE = 1024 };

typedef struct {
    const rtk_batch *batches;
    size_t batch_count;
    const uint8_t *atlas;    /**< RTK_ATLAS_SIZE squared opacities */
    uint32_t atlas_rows;     /**< how many of its rows are in use */
    uint64_t atlas_revision; /**< changes when the atlas does */
} rtk_mesh;

/** Turns the list into triangles, for any renderer. They belong to the canvas until the next call. */
RTK_API bool rtk_canvas_mesh(rtk_canvas *canvas, rtk_mesh *mesh, rtk_error *error);

RTK_END_
#endif
