/* SDL's failures as Retick's errors. */
#ifndef RETICK_SRC_SDL_ERRORS_H
#define RETICK_SRC_SDL_ERRORS_H

#include <retick/sdl_backend.h>

#include "base/support.h"

/* Always false. `what` completes "cannot ...". */
static inline bool rtk_sdl_fail(rtk_error *error, const char *what) {
    rtk_fail(error, RTK_ERROR_SYSTEM, "cannot %s: %s", what, SDL_GetError());
    return false;
}

/* With no display SDL picks a driver that shows nothing, and a game would seem to hang. */
static inline bool rtk_sdl_check_display(rtk_error *error) {
    const char *driver = SDL_GetCurrentVideoDriver();
    const char *chosen_driver = SDL_GetHint(RTK_SDL == 3 ? "SDL_VIDEO_DRIVER" : "SDL_VIDEODRIVER");
    const bool shows_nothing = driver && (strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0);
    const bool was_chosen = chosen_driver && *chosen_driver;
    return !shows_nothing || was_chosen ||
           rtk_fail(error, RTK_ERROR_SYSTEM, "there is no display; use --headless to run without one");
}

#endif
