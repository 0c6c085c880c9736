/* The built-in font: strokes, rasterised at whatever size is asked for. */
#ifndef RETICK_SRC_FONT_H
#define RETICK_SRC_FONT_H

#include <retick/base.h>

/* Characters below the space are icons. */
#define RTK_ICON_PLAY "\1"
#define RTK_ICON_PAUSE "\2"
#define RTK_ICON_REVERSE "\3"
#define RTK_ICON_STEP_BACK "\4"
#define RTK_ICON_STEP_FORWARD "\5"
#define RTK_ICON_START "\6"
#define RTK_ICON_END "\7"
#define RTK_ICON_DOT "\10"

enum { RTK_GLYPH_UNKNOWN = 127 };

/* In pixels, for a line `size` high. */
int rtk_font_advance(int size);
/* How far ink may lie to either side of the advance. */
static inline int rtk_font_margin(int size) { return size / 6 + 1; }

/* Fills `size` rows of advance + 2 margins opacities. */
void rtk_font_rasterise(int glyph, int size, uint8_t *pixels, size_t stride);

#endif
