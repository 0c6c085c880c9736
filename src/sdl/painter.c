/* Drawing on a renderer that the game also uses. */
#include "sdl/sdl.h"

#if RTK_SDL == 2
#define SDL_GetRenderScale SDL_RenderGetScale
#define SDL_SetRenderScale SDL_RenderSetScale
#define SDL_GetRenderViewport SDL_RenderGetViewport
#define SDL_SetRenderViewport SDL_RenderSetViewport
#define SDL_GetRenderClipRect SDL_RenderGetClipRect
#define SDL_SetRenderClipRect SDL_RenderSetClipRect
#define SDL_RenderClipEnabled SDL_RenderIsClipEnabled
#define SDL_SCALEMODE_LINEAR SDL_ScaleModeLinear
#endif

/* How drawing maps onto one render target. */
typedef struct {
    float scale_x, scale_y;
    SDL_Rect viewport, clip; /* as read at scale 1 */
    bool has_viewport, has_clip;
} mapping;

typedef struct {
    SDL_Texture *target;
    mapping of_target, of_window;
    SDL_BlendMode blend;
#if RTK_SDL == 3
    SDL_FColor color;
    float color_scale;
    int logical_width, logical_height;
    SDL_RendererLogicalPresentation presentation;
#else
    SDL_Color color;
#endif
} render_state;

static bool is_scaled_from(int pixels, int units, float scale) {
    return fabsf((float)units * scale - (float)pixels) < 1;
}

/* SDL2 keeps rectangles in fractions of a pixel, and gives them out truncated. This finds the whole
 * numbers that the game set; false if there are none, as with a viewport that SDL itself has set. */
static bool unscale(SDL_Rect *rect, float x, float y) {
    const SDL_Rect units = {(int)ceilf((float)rect->x / x - 1e-3f), (int)ceilf((float)rect->y / y - 1e-3f),
                            (int)ceilf((float)rect->w / x - 1e-3f), (int)ceilf((float)rect->h / y - 1e-3f)};
    const bool found = is_scaled_from(rect->x, units.x, x) && is_scaled_from(rect->y, units.y, y) &&
                       is_scaled_from(rect->w, units.w, x) && is_scaled_from(rect->h, units.h, y);
    if (found) *rect = units;
    return found;
}

/* Leaves the scale at 1. */
static mapping take_mapping(SDL_Renderer *renderer) {
    mapping saved = {.has_viewport = true, .has_clip = SDL_RenderClipEnabled(renderer)};
    SDL_GetRenderScale(renderer, &saved.scale_x, &saved.scale_y);
    SDL_SetRenderScale(renderer, 1, 1);
    SDL_GetRenderViewport(renderer, &saved.viewport);
    SDL_GetRenderClipRect(renderer, &saved.clip);
#if RTK_SDL == 3
    saved.has_viewport = SDL_RenderViewportSet(renderer);
#endif
    return saved;
}

static void put_rect(SDL_Renderer *renderer, const mapping *saved, SDL_Rect rect, bool is_viewport) {
    if (RTK_SDL == 2 && unscale(&rect, saved->scale_x, saved->scale_y))
        SDL_SetRenderScale(renderer, saved->scale_x, saved->scale_y);
    (is_viewport ? SDL_SetRenderViewport : SDL_SetRenderClipRect)(renderer, &rect);
    SDL_SetRenderScale(renderer, 1, 1);
}

static void put_mapping(SDL_Renderer *renderer, const mapping *saved) {
    if (saved->has_viewport) put_rect(renderer, saved, saved->viewport, true);
    if (saved->has_clip) put_rect(renderer, saved, saved->clip, false);
    SDL_SetRenderScale(renderer, saved->scale_x, saved->scale_y);
}

static render_state borrow(SDL_Renderer *renderer) {
    render_state saved = {.target = SDL_GetRenderTarget(renderer)};
    if (saved.target) {
        saved.of_target = take_mapping(renderer);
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
    saved.of_window = take_mapping(renderer);
    SDL_GetRenderDrawBlendMode(renderer, &saved.blend);
    SDL_SetRenderViewport(renderer, NULL);
    SDL_SetRenderClipRect(renderer, NULL);
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);
    return saved;
}

static void give_back(SDL_Renderer *renderer, const render_state *saved) {
    SDL_SetRenderDrawBlendMode(renderer, saved->blend);
    put_mapping(renderer, &saved->of_window);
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
    put_mapping(renderer, &saved->of_target);
}

void rtk_painter_free(rtk_painter *painter) {
    if (painter->atlas) SDL_DestroyTexture(painter->atlas);
    painter->atlas = NULL;
    rtk_array_free(&painter->allocator, &painter->scratch);
}

rtk_vec2 rtk_painter_output_size(const rtk_painter *painter) {
    int width = 0, height = 0;
    SDL_GetRenderOutputSize(painter->renderer, &width, &height);
    /* SDL2 has then given the size of the game's target. */
    if (SDL_GetRenderTarget(painter->renderer)) {
        const render_state saved = borrow(painter->renderer);
        SDL_GetRenderOutputSize(painter->renderer, &width, &height);
        give_back(painter->renderer, &saved);
    }
    return (rtk_vec2){(float)width, (float)height};
}

rtk_surface rtk_painter_surface(const rtk_painter *painter) {
    const rtk_vec2 size = rtk_painter_output_size(painter);
    SDL_Window *window = SDL_GetRenderWindow(painter->renderer);
#if RTK_SDL == 3
    const float density = window ? SDL_GetWindowDisplayScale(window) : 1;
#else
    int points = 0;
    if (window) SDL_GetWindowSize(window, &points, NULL);
    const float density = points ? size.x / (float)points : 1;
#endif
    return (rtk_surface){.size = size, .density = rtk_maxf(1, density)};
}

void rtk_painter_clear(rtk_painter *painter, rtk_color color) {
    const render_state saved = borrow(painter->renderer);
    SDL_SetRenderDrawColor(painter->renderer, (Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8),
                           255);
    SDL_RenderClear(painter->renderer);
    give_back(painter->renderer, &saved);
}

static void *scratch(rtk_painter *painter, size_t size) {
    return rtk_array_reserve(&painter->allocator, &painter->scratch, size) ? painter->scratch.items : NULL;
}

static bool upload_atlas(rtk_painter *painter, const rtk_mesh *mesh, rtk_error *error) {
    if (!mesh->atlas_rows || (painter->atlas && painter->atlas_revision == mesh->atlas_revision)) return true;
    if (!painter->atlas) {
        painter->atlas = SDL_CreateTexture(painter->renderer, SDL_PIXELFORMAT_ARGB8888,
                                           SDL_TEXTUREACCESS_STATIC, RTK_ATLAS_SIZE, RTK_ATLAS_SIZE);
        if (!painter->atlas) return rtk_sdl_fail(error, "make the font's texture");
        SDL_SetTextureBlendMode(painter->atlas, SDL_BLENDMODE_BLEND);
        SDL_SetTextureScaleMode(painter->atlas, SDL_SCALEMODE_LINEAR);
    }
    const size_t count = (size_t)mesh->atlas_rows * RTK_ATLAS_SIZE;
    uint32_t *pixels = scratch(painter, count * sizeof *pixels);
    if (!pixels) return rtk_fail_memory(error, "the font's texture");
    for (size_t i = 0; i < count; i++) pixels[i] = (uint32_t)mesh->atlas[i] << 24 | 0xffffffU;
    const SDL_Rect rows = {0, 0, RTK_ATLAS_SIZE, (int)mesh->atlas_rows};
    if (!RTK_SDL_OK(SDL_UpdateTexture(painter->atlas, &rows, pixels, RTK_ATLAS_SIZE * 4)))
        return rtk_sdl_fail(error, "fill the font's texture");
    painter->atlas_revision = mesh->atlas_revision;
    return true;
}

static bool draw_batch(rtk_painter *painter, const rtk_batch *batch, rtk_error *error) {
    const rtk_vertex *vertices = batch->vertices;
#if RTK_SDL == 3
    SDL_FColor *colors = scratch(painter, batch->count * sizeof *colors);
    if (!colors) return rtk_fail_memory(error, "drawing");
    for (size_t i = 0; i < batch->count; i++) {
        const uint8_t *color = vertices[i].color;
        colors[i] = (SDL_FColor){(float)color[0] / 255, (float)color[1] / 255, (float)color[2] / 255,
                                 (float)color[3] / 255};
    }
    const int color_stride = sizeof *colors;
#else
    const SDL_Color *colors = (const void *)vertices->color;
    const int color_stride = sizeof *vertices;
#endif
    return RTK_SDL_OK(SDL_RenderGeometryRaw(painter->renderer, batch->textured ? painter->atlas : NULL,
                                            &vertices->position.x, sizeof *vertices, colors, color_stride,
                                            &vertices->texture.x, sizeof *vertices, (int)batch->count, NULL,
                                            0, 0)) ||
           rtk_sdl_fail(error, "draw");
}

bool rtk_painter_draw(rtk_painter *painter, const rtk_mesh *mesh, rtk_error *error) {
    const render_state saved = borrow(painter->renderer);
    bool drawn = upload_atlas(painter, mesh, error);
    for (size_t i = 0; drawn && i < mesh->batch_count; i++)
        drawn = draw_batch(painter, &mesh->batches[i], error);
    give_back(painter->renderer, &saved);
    return drawn;
}

static bool read_pixels(SDL_Renderer *renderer, uint8_t *pixels, int width, int height) {
    const SDL_Rect all = {0, 0, width, height};
#if RTK_SDL == 3
    SDL_Surface *frame = SDL_RenderReadPixels(renderer, &all);
    const bool read = frame && SDL_ConvertPixels(frame->w, frame->h, frame->format, frame->pixels,
                                                 frame->pitch, SDL_PIXELFORMAT_RGB24, pixels, 3 * width);
    SDL_DestroySurface(frame);
    return read;
#else
    return SDL_RenderReadPixels(renderer, &all, SDL_PIXELFORMAT_RGB24, pixels, 3 * width) == 0;
#endif
}

bool rtk_painter_save(rtk_painter *painter, const char *path, rtk_error *error) {
    const rtk_vec2 size = rtk_painter_output_size(painter);
    const int width = (int)size.x, height = (int)size.y;
    uint8_t *pixels = scratch(painter, (size_t)width * (size_t)height * 3);
    if (!pixels) return rtk_fail_memory(error, "the screenshot");
    const render_state saved = borrow(painter->renderer);
    const bool read = read_pixels(painter->renderer, pixels, width, height);
    give_back(painter->renderer, &saved);
    return read ? rtk_write_png(path, pixels, width, height, error) : rtk_sdl_fail(error, "read the frame");
}
