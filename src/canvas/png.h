/* Screenshots as PNG files, for every back end that draws. */
#ifndef RETICK_SRC_PNG_H
#define RETICK_SRC_PNG_H

#include <retick/base.h>

enum { RTK_PNG_PIXEL_SIZE = 3 };

/* `pixels` are red, green and blue, from the top left, with no gaps. It replaces the file, unless it fails.
 */
bool rtk_png_write(const char *path, const uint8_t *pixels, int width, int height, rtk_error *error);

#endif
