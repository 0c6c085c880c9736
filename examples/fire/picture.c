/* The picture keeps the cells that it shows. Each frame it compares them with the world's, and colours only
 * those that differ. So it is right after any seek or load, and cheap while most of the land is at rest. */
#include "picture.h"

#include <retick/sdl.h>

#ifdef RTK_SDL

#include <stdlib.h>
#include <string.h>

static struct {
    SDL_Texture *texture;
    int width, height;
    Cell *shown;
    uint32_t *pixels;
} picture;

/* From a dull red, through orange, to nearly white. */
static rtk_color glowing(rtk_color ground, float heat) {
    if (heat < 0.35f) return rtk_color_mix(ground, 0x9c1c08ff, heat / 0.35f);
    if (heat < 0.75f) return rtk_color_mix(0x9c1c08ff, 0xff7a14ff, (heat - 0.35f) / 0.4f);
    return rtk_color_mix(0xff7a14ff, 0xffeea0ff, (heat - 0.75f) / 0.25f);
}

static rtk_color color_of(Cell cell) {
    const float light = (float)cell.light / UINT8_MAX, fuel = (float)cell.fuel / UINT8_MAX;
    switch (cell.cover) {
    case WATER: return rtk_color_mix(0x0b2140ff, 0x2b6a86ff, light * light);
    case SAND: return rtk_color_mix(0x756c4cff, 0xb5a877ff, light);
    case ROCK: return rtk_color_mix(0x45464cff, 0xb0aca2ff, light);
    case SOIL: return rtk_color_mix(0x0f0d0bff, 0x1e1a15ff, light);
    case PLANTS:
        return rtk_color_mix(rtk_color_mix(0x4c5429ff, 0x071f16ff, fuel),
                             rtk_color_mix(0x9ca052ff, 0x25632fff, fuel), light);
    default: return glowing(rtk_color_mix(0x0e0d0fff, 0x403b3aff, light), (float)cell.heat / UINT8_MAX);
    }
}

void picture_stop(rtk_app *app) {
    (void)app;
    if (picture.texture) SDL_DestroyTexture(picture.texture);
    free(picture.shown);
    free(picture.pixels);
}

bool picture_start(rtk_app *app, rtk_error *error) {
    SDL_Renderer *renderer = rtk_sdl_renderer(app);
    if (!renderer) return true;

    const Land *land = rtk_world_global(rtk_app_world(app), Land);
    const size_t count = rtk_world_count(rtk_app_world(app), Cell);
    picture.width = land->width;
    picture.height = land->height;
    picture.texture = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_XRGB8888, SDL_TEXTUREACCESS_STREAMING,
                                        land->width, land->height);
    picture.shown = malloc(count * sizeof *picture.shown);
    picture.pixels = malloc(count * sizeof *picture.pixels);
    if (!picture.texture || !picture.shown || !picture.pixels) {
        rtk_fail(error, RTK_ERROR_SYSTEM, "cannot make a picture of %zu cells: %s", count,
                 picture.texture ? "out of memory" : SDL_GetError());
        picture_stop(app);
        return false;
    }

    memset(picture.shown, 0xff, count * sizeof *picture.shown); /* unlike any cell */
    return true;
}

/* False if none of the cells had changed. */
static bool refresh_line(const Cell *cells, Cell *shown, uint32_t *pixels, size_t width) {
    if (memcmp(cells, shown, width * sizeof *cells) == 0) return false;
    for (size_t x = 0; x < width; x++) {
        if (memcmp(&cells[x], &shown[x], sizeof *cells) == 0) continue;
        shown[x] = cells[x];
        pixels[x] = color_of(cells[x]) >> 8;
    }
    return true;
}

/* Sends the texture one band, from the first line that has changed to the last. */
static void refresh(const Cell *cells, int width, int height) {
    SDL_Rect band = {.w = width};
    for (int y = 0; y < height; y++) {
        const size_t start = (size_t)y * (size_t)width;
        if (!refresh_line(cells + start, picture.shown + start, picture.pixels + start, (size_t)width))
            continue;
        if (!band.h) band.y = y;
        band.h = y + 1 - band.y;
    }
    if (band.h)
        SDL_UpdateTexture(picture.texture, &band, picture.pixels + (size_t)band.y * (size_t)width,
                          width * (int)sizeof *picture.pixels);
}

void picture_draw(rtk_app *app) {
    if (!picture.texture) return;
    rtk_world *world = rtk_app_world(app);
    refresh(rtk_world_rows(world, Cell), picture.width, picture.height);

    const rtk_transform view = rtk_app_transform(app);
    const SDL_FRect target = {view.origin.x, view.origin.y, (float)picture.width * view.scale,
                              (float)picture.height * view.scale};
#if RTK_SDL == 2
    SDL_RenderCopyF(rtk_sdl_renderer(app), picture.texture, NULL, &target);
#else
    SDL_RenderTexture(rtk_sdl_renderer(app), picture.texture, NULL, &target);
#endif
}

#else

bool picture_start(rtk_app *app, rtk_error *error) {
    (void)app, (void)error;
    return true;
}
void picture_stop(rtk_app *app) { (void)app; }
void picture_draw(rtk_app *app) { (void)app; }

#endif
