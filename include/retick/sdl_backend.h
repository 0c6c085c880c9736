/** @file
 * The debugger's back end on SDL2 and SDL3, for a game with a loop of its own. It turns SDL's events into
 * input, and draws triangles with SDL's renderer.
 *
 *     rtk_sdl_painter painter = {.renderer = renderer};
 *     ...
 *     while (SDL_PollEvent(&event)) {
 *         const rtk_input input = rtk_sdl_translate(&event, &painter);
 *         if (!rtk_debugger_handle(debugger, &input)) game_handle(&event);
 *     }
 *     rtk_sdl_want_text(window, rtk_debugger_wants_text(debugger));
 *     ...
 *     const rtk_view view = rtk_sdl_painter_view(&painter);
 *     rtk_sdl_painter_draw(&painter, rtk_debugger_draw(debugger, &view), &error);
 *
 * A game that draws with OpenGL has no painter here, and takes the one of gl.h.
 *
 * Link `retick::sdl2` or `retick::sdl3`, which sets RTK_SDL to 2 or 3. Call it all on the main thread.
 */
#ifndef RETICK_SDL_BACKEND_H
#define RETICK_SDL_BACKEND_H

#include <retick/debugger.h>

#if RTK_SDL == 3
#include <SDL3/SDL.h>
#elif RTK_SDL == 2
#include <SDL.h>
#else
#error "link retick::sdl2 or retick::sdl3, or define RTK_SDL as 2 or 3"
#endif

RTK_BEGIN_

/** @name Drawing
 * These work on the whole window, in pixels, whatever target, scale, viewport or logical size the game has
 * set. They leave the renderer's state as they found it.
 * @{ */

/** Draws meshes on a renderer that the game also uses. Set `renderer`, and leave the rest zero. */
typedef struct {
    SDL_Renderer *renderer;
    rtk_allocator allocator; /**< optional */
    /** @cond */
    SDL_Texture *texture_;
    const uint8_t *atlas_; /* with the revision, what the texture holds */
    uint64_t atlas_revision_;
    void *scratch_;
    size_t scratch_size_;
    /** @endcond */
} rtk_sdl_painter;

/** Frees its texture and memory. Call it before destroying the renderer. The painter can be used again, also
 * with another renderer. */
RTK_API void rtk_sdl_painter_free(rtk_sdl_painter *painter);
/** The size and density of the renderer's window. Add `project` to it. */
RTK_API rtk_view rtk_sdl_painter_view(const rtk_sdl_painter *painter);
/** Fills the window with an opaque colour. */
RTK_API void rtk_sdl_painter_clear(rtk_sdl_painter *painter, rtk_color color);
/** Blends the mesh over the frame. Fails if SDL does, or memory runs out. */
RTK_API bool rtk_sdl_painter_draw(rtk_sdl_painter *painter, const rtk_mesh *mesh, rtk_error *error);
/** Before SDL_RenderPresent(): writes the frame as a PNG file, replacing any that is there. If that fails,
 * the file is as it was. */
RTK_API bool rtk_sdl_painter_save(rtk_sdl_painter *painter, const char *path, rtk_error *error);
/** @} */

/** @name Input
 * @{ */

/** An event of the keyboard, mouse or window as input, with the pointer in pixels. Any other event gives
 * RTK_INPUT_OTHER. The result points into `event`.
 *
 * Pass the painter if there is one: it knows the renderer's units, and learns here of a lost texture.
 * Otherwise pass NULL. */
RTK_API rtk_input rtk_sdl_translate(const SDL_Event *event, rtk_sdl_painter *painter);
/** For rtk_debugger_desc.key_character. */
RTK_API uint32_t rtk_sdl_key_character(rtk_key key);
/** Switches SDL's text input on or off. It does nothing if that is so already, so call it in each frame. */
RTK_API void rtk_sdl_want_text(SDL_Window *window, bool is_wanted);
/** @} */

/** @name For a window that is drawn with OpenGL
 * @{ */

/** The window's size in pixels, and its density. Add `project` to it. */
RTK_API rtk_view rtk_sdl_window_view(SDL_Window *window);
/** For rtk_gl_desc.get_function: SDL_GL_GetProcAddress(), whose type differs between the two SDLs. */
RTK_API void (*rtk_sdl_gl_function(const char *name))(void);
/** @} */

RTK_END_
#endif
