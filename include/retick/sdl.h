/** @file
 * The runner's window on SDL. Linking `retick::sdl2` or `retick::sdl3` sets RTK_SDL to 2 or 3, and
 * this header then includes that SDL. With neither, a program that draws only on the canvas still builds, and
 * runs --headless. Call it all on the main thread.
 *
 * A game with a loop of its own needs only sdl_backend.h.
 */
#ifndef RETICK_SDL_H
#define RETICK_SDL_H

#include <retick/app.h>

#ifndef RTK_SDL
RTK_INLINE const rtk_platform *rtk_sdl_platform(void) { return NULL; }
#else

#include <retick/sdl_backend.h>

RTK_BEGIN_

/** For rtk_app_desc.platform. It initialises SDL itself. */
RTK_API const rtk_platform *rtk_sdl_platform(void);

/** The runner's renderer, for a game that draws with SDL in its `draw`; NULL when headless. The
 * canvas is drawn on top, and leaves the renderer's state as the game set it. */
RTK_API SDL_Renderer *rtk_sdl_renderer(const rtk_app *app);

/** For a runner whose input is pushed, as from SDL_AppEvent(): gives it one of SDL's events, those of
 * gamepads included. It does nothing when headless. */
RTK_API void rtk_sdl_handle(rtk_app *app, const SDL_Event *event);

RTK_END_
#endif
#endif
