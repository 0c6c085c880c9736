/* A TrueType font, read by stb_truetype. A size is the height of a line in pixels. */
#ifndef RETICK_SRC_TYPEFACE_H
#define RETICK_SRC_TYPEFACE_H

#include <retick/canvas.h>

typedef struct rtk_typeface rtk_typeface;

/* In pixels, from the pen at the top of the line. */
typedef struct {
    int left, top, width, height;
} rtk_glyph_box;

/* A character that `font` lacks is taken from the built-in font, as all are if it has no data. */
bool rtk_typeface_create(rtk_font font, const rtk_allocator *allocator, rtk_typeface **typeface,
                         rtk_error *error);
void rtk_typeface_destroy(rtk_typeface *typeface);

/* How far the pen moves, in whole pixels. */
int rtk_typeface_advance(const rtk_typeface *typeface, uint32_t character, int size);
rtk_glyph_box rtk_typeface_box(const rtk_typeface *typeface, uint32_t character, int size);
/* Fills the character's box with opacities. */
void rtk_typeface_rasterise(const rtk_typeface *typeface, uint32_t character, int size, uint8_t *pixels,
                            int stride);

/* The bytes of font/DejaVuSansMono-subset.ttf, which the build turns into a source file. */
extern const uint8_t rtk_built_in_font[];

#endif
