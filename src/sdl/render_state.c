#include "sdl/render_state.h"

/* Rounds up what SDL2 has truncated, with some slack for the error of the division. */
static int to_units(int pixels, float scale) { return (int)ceilf((float)pixels / scale - 1e-3f); }

static bool is_scaled_from(int pixels, int units, float scale) {
    return fabsf((float)units * scale - (float)pixels) < 1;
}

/* SDL2 keeps rectangles in fractions of a pixel, and gives them out truncated. This finds the whole
 * numbers that the game set; false if there are none, as with a viewport that SDL itself has set. */
static bool unscale(SDL_Rect *rect, float scale_x, float scale_y) {
    const SDL_Rect units = {to_units(rect->x, scale_x), to_units(rect->y, scale_y),
                            to_units(rect->w, scale_x), to_units(rect->h, scale_y)};
    const bool is_found =
        is_scaled_from(rect->x, units.x, scale_x) && is_scaled_from(rect->y, units.y, scale_y) &&
        is_scaled_from(rect->w, units.w, scale_x) && is_scaled_from(rect->h, units.h, scale_y);
    if (is_found) *rect = units;
    return is_found;
}

/* Leaves the scale at 1. */
static rtk_render_mapping borrow_mapping(SDL_Renderer *renderer) {
    rtk_render_mapping saved = {.has_viewport = true, .has_clip = SDL_RenderClipEnabled(renderer)};
    SDL_GetRenderScale(renderer, &saved.scale_x, &saved.scale_y);
    SDL_SetRenderScale(renderer, 1, 1);
    SDL_GetRenderViewport(renderer, &saved.viewport);
    SDL_GetRenderClipRect(renderer, &saved.clip);
#if RTK_SDL == 3
    saved.has_viewport = SDL_RenderViewportSet(renderer);
#endif
    return saved;
}

static void restore_rect(SDL_Renderer *renderer, const rtk_render_mapping *saved, SDL_Rect rect,
                         bool is_viewport) {
    if (RTK_SDL == 2 && unscale(&rect, saved->scale_x, saved->scale_y))
        SDL_SetRenderScale(renderer, saved->scale_x, saved->scale_y);
    (is_viewport ? SDL_SetRenderViewport : SDL_SetRenderClipRect)(renderer, &rect);
    SDL_SetRenderScale(renderer, 1, 1);
}

static void restore_mapping(SDL_Renderer *renderer, const rtk_render_mapping *saved) {
    if (saved->has_viewport) restore_rect(renderer, saved, saved->viewport, true);
    if (saved->has_clip) restore_rect(renderer, saved, saved->clip, false);
    SDL_SetRenderScale(renderer, saved->scale_x, saved->scale_y);
}

rtk_render_state rtk_render_state_borrow(SDL_Renderer *renderer) {
    rtk_render_state saved = {.target = SDL_GetRenderTarget(renderer)};
    if (saved.target) {
        saved.of_target = borrow_mapping(renderer);
        SDL_SetRenderTarget(renderer, NULL);
    }

#if RTK_SDL == 3
    SDL_GetRenderDrawColorFloat(renderer, &saved.color.r, &saved.color.g, &saved.color.b, &saved.color.a);
    SDL_GetRenderColorScale(renderer, &saved.color_scale);
    SDL_SetRenderColorScale(renderer, 1);
    SDL_GetRenderLogicalPresentation(renderer, &saved.logical_width, &saved.logical_height,
                                     &saved.presentation);
    SDL_SetRenderLogicalPresentation(renderer, 0, 0, SDL_LOGICAL_PRESENTATION_DISABLED);
#else
    SDL_GetRenderDrawColor(renderer, &saved.color.r, &saved.color.g, &saved.color.b, &saved.color.a);
#endif

    saved.of_window = borrow_mapping(renderer);
    SDL_GetRenderDrawBlendMode(renderer, &saved.blend);
    SDL_SetRenderViewport(renderer, NULL);
    SDL_SetRenderClipRect(renderer, NULL);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    return saved;
}

void rtk_render_state_restore(SDL_Renderer *renderer, const rtk_render_state *saved) {
    SDL_SetRenderDrawBlendMode(renderer, saved->blend);
    restore_mapping(renderer, &saved->of_window);
#if RTK_SDL == 3
    SDL_SetRenderLogicalPresentation(renderer, saved->logical_width, saved->logical_height,
                                     saved->presentation);
    SDL_SetRenderColorScale(renderer, saved->color_scale);
    SDL_SetRenderDrawColorFloat(renderer, saved->color.r, saved->color.g, saved->color.b, saved->color.a);
#else
    SDL_SetRenderDrawColor(renderer, saved->color.r, saved->color.g, saved->color.b, saved->color.a);
#endif

    if (!saved->target) return;
    SDL_SetRenderTarget(renderer, saved->target);
    restore_mapping(renderer, &saved->of_target);
}
