/* The runner's window on its platform, and the canvas that a frame is drawn on. */
#ifndef RETICK_SRC_WINDOW_H
#define RETICK_SRC_WINDOW_H

#include "app/parking.h"

#include <retick/app.h>

typedef struct {
    const rtk_platform *platform; /* NULL unless it is open */
    void *handle;
    rtk_parking *parking; /* NULL unless it can stay open over a reload */
    rtk_canvas *canvas;   /* NULL if nothing is ever drawn */
    rtk_color background;
    bool is_typing;

    /* As of the last frame. */
    rtk_surface surface;
    rtk_box room;  /* what the debugger leaves for the game, in pixels */
    rtk_box shown; /* what the game shows there, in its own units */
    rtk_transform transform;
} rtk_window;

/* Makes the canvas, and a window if the game has a platform. Close it even if this fails. Under live reload
 * there is a `parking`, where a window may be waiting, and where closing leaves it after a hand-over. */
bool rtk_window_open(rtk_window *window, const rtk_app_desc *game, rtk_parking *parking, rtk_error *error);
void rtk_window_close(rtk_window *window);
void rtk_window_set_typing(rtk_window *window, bool is_typing);

/* The steps of a frame, in order. Only the second and third work with no platform. */
void rtk_window_begin(rtk_window *window);
/* Shows `shown` as large as it fits in `room`, and puts the cleared canvas into its units. An empty box is
 * pixels. */
void rtk_window_fit(rtk_window *window, rtk_box shown, rtk_box room);
/* Covers what the game drew outside of that. */
void rtk_window_draw_margins(const rtk_window *window);
/* `screenshot` is a path, or NULL. */
bool rtk_window_present(const rtk_window *window, const char *screenshot, rtk_error *error);

/* A whole frame that has only a bar, filled to `share`. */
void rtk_window_show_progress(rtk_window *window, float share);

#endif
