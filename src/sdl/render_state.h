/* Borrowing a renderer from the game: its settings are noted, reset so that drawing covers the whole window
 * in pixels, and then put back. */
#ifndef RETICK_SRC_SDL_RENDER_STATE_H
#define RETICK_SRC_SDL_RENDER_STATE_H

#include "sdl/compat.h"

/* How drawing maps onto one render target. */
typedef struct {
    float scale_x, scale_y;
    SDL_Rect viewport, clip; /* as read at scale 1 */
    bool has_viewport, has_clip;
} rtk_render_mapping;

typedef struct {
    SDL_Texture *target;
    rtk_render_mapping of_target, of_window;
    SDL_BlendMode blend;
#if RTK_SDL == 3
    SDL_FColor color;
    float color_scale;
    int logical_width, logical_height;
    SDL_RendererLogicalPresentation presentation;
#else
    SDL_Color color;
#endif
} rtk_render_state;

rtk_render_state rtk_render_state_borrow(SDL_Renderer *renderer);
void rtk_render_state_restore(SDL_Renderer *renderer, const rtk_render_state *saved);

#endif
