/* Meshes on SDL's renderer. Each call borrows the renderer from the game, and gives it back as it was. */
#include <retick/sdl_backend.h>

#include "canvas/png.h"
#include "sdl/errors.h"
#include "sdl/render_state.h"
#include "sdl/window.h"

void rtk_sdl_painter_free(rtk_sdl_painter *painter) {
    if (painter->texture_) SDL_DestroyTexture(painter->texture_);
    rtk_free(&painter->allocator, painter->scratch_, painter->scratch_size_);
    *painter = (rtk_sdl_painter){.renderer = painter->renderer, .allocator = painter->allocator};
}

rtk_view rtk_sdl_painter_view(const rtk_sdl_painter *painter) {
    int width = 0, height = 0;
    SDL_GetRenderOutputSize(painter->renderer, &width, &height);

    /* With a target set, SDL2 has given the size of that. */
    if (SDL_GetRenderTarget(painter->renderer)) {
        const rtk_render_state saved = rtk_render_state_borrow(painter->renderer);
        SDL_GetRenderOutputSize(painter->renderer, &width, &height);
        rtk_render_state_restore(painter->renderer, &saved);
    }
    return rtk_sdl_view_of_size(SDL_GetRenderWindow(painter->renderer), width, height);
}

void rtk_sdl_painter_clear(rtk_sdl_painter *painter, rtk_color color) {
    const rtk_render_state saved = rtk_render_state_borrow(painter->renderer);
    SDL_SetRenderDrawColor(painter->renderer, (Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8),
                           255);
    SDL_RenderClear(painter->renderer);
    rtk_render_state_restore(painter->renderer, &saved);
}

/* Memory that lasts until the next call. NULL if there is none. */
static void *scratch(rtk_sdl_painter *painter, size_t size) {
    const bool fits =
        size <= painter->scratch_size_ ||
        rtk_array_grow(&painter->allocator, &painter->scratch_, &painter->scratch_size_, size, 1);
    return fits ? painter->scratch_ : NULL;
}

static bool make_texture(rtk_sdl_painter *painter, rtk_error *error) {
    painter->texture_ = SDL_CreateTexture(painter->renderer, SDL_PIXELFORMAT_ARGB8888,
                                          SDL_TEXTUREACCESS_STATIC, RTK_ATLAS_SIZE, RTK_ATLAS_SIZE);
    if (!painter->texture_) return rtk_sdl_fail(error, "make the font's texture");
    SDL_SetTextureBlendMode(painter->texture_, SDL_BLENDMODE_BLEND);
    SDL_SetTextureScaleMode(painter->texture_, SDL_SCALEMODE_LINEAR);
    return true;
}

/* SDL has no texture of opacity alone, so each texel is white with that opacity. */
static bool upload_atlas(rtk_sdl_painter *painter, const rtk_mesh *mesh, rtk_error *error) {
    const bool is_uploaded =
        painter->atlas_ == mesh->atlas && painter->atlas_revision_ == mesh->atlas_revision;
    if (is_uploaded || !mesh->atlas_rows) return true;
    if (!painter->texture_ && !make_texture(painter, error)) return false;

    const size_t count = (size_t)mesh->atlas_rows * RTK_ATLAS_SIZE;
    uint32_t *texels = scratch(painter, count * sizeof *texels);
    if (!texels) return rtk_fail_memory(error, "the font's texture");
    for (size_t i = 0; i < count; i++) texels[i] = (uint32_t)mesh->atlas[i] << 24 | 0xffffffU;

    const SDL_Rect rows = {0, 0, RTK_ATLAS_SIZE, (int)mesh->atlas_rows};
    if (!RTK_SDL_OK(
            SDL_UpdateTexture(painter->texture_, &rows, texels, RTK_ATLAS_SIZE * (int)sizeof *texels)))
        return rtk_sdl_fail(error, "fill the font's texture");
    painter->atlas_ = mesh->atlas;
    painter->atlas_revision_ = mesh->atlas_revision;
    return true;
}

static bool draw_batch(rtk_sdl_painter *painter, const rtk_batch *batch, rtk_error *error) {
    if (!batch->count) return true;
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

    SDL_Texture *texture = batch->textured ? painter->texture_ : NULL;
    return RTK_SDL_OK(SDL_RenderGeometryRaw(painter->renderer, texture, &vertices->position.x,
                                            sizeof *vertices, colors, color_stride, &vertices->texture.x,
                                            sizeof *vertices, (int)batch->count, NULL, 0, 0)) ||
           rtk_sdl_fail(error, "draw");
}

bool rtk_sdl_painter_draw(rtk_sdl_painter *painter, const rtk_mesh *mesh, rtk_error *error) {
    const rtk_render_state saved = rtk_render_state_borrow(painter->renderer);
    bool is_drawn = upload_atlas(painter, mesh, error);
    for (size_t i = 0; is_drawn && i < mesh->batch_count; i++)
        is_drawn = draw_batch(painter, &mesh->batches[i], error);
    rtk_render_state_restore(painter->renderer, &saved);
    return is_drawn;
}

static bool read_pixels(SDL_Renderer *renderer, uint8_t *pixels, int width, int height) {
    const SDL_Rect all = {0, 0, width, height};
#if RTK_SDL == 3
    SDL_Surface *frame = SDL_RenderReadPixels(renderer, &all);
    const bool is_read =
        frame && SDL_ConvertPixels(frame->w, frame->h, frame->format, frame->pixels, frame->pitch,
                                   SDL_PIXELFORMAT_RGB24, pixels, RTK_PNG_PIXEL_SIZE * width);
    SDL_DestroySurface(frame);
    return is_read;
#else
    return SDL_RenderReadPixels(renderer, &all, SDL_PIXELFORMAT_RGB24, pixels, RTK_PNG_PIXEL_SIZE * width) ==
           0;
#endif
}

bool rtk_sdl_painter_save(rtk_sdl_painter *painter, const char *path, rtk_error *error) {
    const rtk_vec2 size = rtk_sdl_painter_view(painter).size;
    const int width = (int)size.x, height = (int)size.y;
    if (width <= 0 || height <= 0)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "cannot save a frame that has no pixels");
    uint8_t *pixels = scratch(painter, (size_t)width * (size_t)height * RTK_PNG_PIXEL_SIZE);
    if (!pixels) return rtk_fail_memory(error, "the screenshot");

    const rtk_render_state saved = rtk_render_state_borrow(painter->renderer);
    const bool is_read = read_pixels(painter->renderer, pixels, width, height);
    rtk_render_state_restore(painter->renderer, &saved);
    return is_read ? rtk_png_write(path, pixels, width, height, error)
                   : rtk_sdl_fail(error, "read the frame");
}
