#include "app/atlas.h"

#include "app/font.h"
#include "base/support.h"

void rtk_atlas_clear(rtk_atlas *atlas) {
    const uint64_t revision = atlas->revision;
    memset(atlas, 0, sizeof *atlas);
    atlas->revision = revision + 1;
}

static void rasterise_round(int shape, int size, uint8_t *pixels) {
    const float radius = (float)size / 2;
    for (int y = 0; y < size + 2; y++, pixels += RTK_ATLAS_SIZE)
        for (int x = 0; x < size + 2; x++) {
            const float distance =
                rtk_vec2_length((rtk_vec2){(float)x - 0.5f - radius, (float)y - 0.5f - radius});
            const float fade = rtk_clamp(1 - distance / radius, 0, 1);
            pixels[x] =
                (uint8_t)(255 * (shape == RTK_SPRITE_GLOW ? fade * fade
                                                          : rtk_clamp(radius + 0.5f - distance, 0, 1)));
        }
}

static bool place(rtk_atlas *atlas, rtk_sprite *sprite) {
    if (atlas->shelf_x + sprite->width >= RTK_ATLAS_SIZE) {
        atlas->shelf_y += atlas->shelf_height;
        atlas->shelf_x = atlas->shelf_height = 0;
    }
    if (atlas->shelf_y + sprite->height >= RTK_ATLAS_SIZE || atlas->count >= RTK_SPRITE_SLOTS / 2)
        return false;
    sprite->x = (uint16_t)atlas->shelf_x;
    sprite->y = (uint16_t)atlas->shelf_y;
    atlas->shelf_x += sprite->width + 1U;
    atlas->shelf_height = RTK_MAX(atlas->shelf_height, sprite->height + 1U);
    atlas->count++;
    atlas->revision++;
    return true;
}

const rtk_sprite *rtk_atlas_sprite(rtk_atlas *atlas, int shape, int size) {
    rtk_sprite sprite = {.key = (uint16_t)(size << 8 | shape)};
    uint32_t slot = sprite.key * 0x9e3779b1U >> 16;
    for (;; slot++) {
        slot %= RTK_SPRITE_SLOTS;
        if (atlas->slots[slot].key == sprite.key) return &atlas->slots[slot];
        if (!atlas->slots[slot].key) break;
    }
    const bool is_glyph = shape < RTK_SPRITE_DISC;
    sprite.width = (uint16_t)(is_glyph ? rtk_font_advance(size) + 2 * rtk_font_margin(size) : size + 2);
    sprite.height = (uint16_t)(is_glyph ? size : size + 2);
    if (!place(atlas, &sprite)) return NULL;
    uint8_t *pixels = atlas->pixels + (size_t)sprite.y * RTK_ATLAS_SIZE + sprite.x;
    if (is_glyph)
        rtk_font_rasterise(shape, size, pixels, RTK_ATLAS_SIZE);
    else
        rasterise_round(shape, size, pixels);
    atlas->slots[slot] = sprite;
    return &atlas->slots[slot];
}
