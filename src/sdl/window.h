/* A window's measures. SDL gives its size and the pointer in points, and on a high-DPI screen a point is
 * several pixels. `window` is NULL for drawing in memory, where a point is a pixel. */
#ifndef RETICK_SRC_SDL_WINDOW_H
#define RETICK_SRC_SDL_WINDOW_H

#include "sdl/compat.h"

float rtk_sdl_pixels_per_point(SDL_Window *window, float pixel_width);
/* For a window that is so many pixels wide and high. */
rtk_view rtk_sdl_view_of_size(SDL_Window *window, int width, int height);

#endif
