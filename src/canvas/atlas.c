#include "canvas/atlas.h"

#include "base/support.h"

void rtk_atlas_clear(rtk_atlas *atlas) {
    const uint64_t revision = atlas->revision;
    memset(atlas, 0, sizeof *atlas);
    atlas->revision = revision + 1;
}

static void rasterise_round(uint32_t shape, int size, uint8_t *pixels) {
    const float radius = (float)size / 2;
    for (int y = 0; y < size; y++, pixels += RTK_ATLAS_SIZE)
        for (int x = 0; x < size; x++) {
            const float distance =
                rtk_vec2_length((rtk_vec2){(float)x + 0.5f - radius, (float)y + 0.5f - radius});
            const float fade = rtk_clamp(1 - distance / radius, 0, 1),
                        coverage = rtk_clamp(radius + 0.5f - distance, 0, 1);
            pixels[x] = (uint8_t)(255 * (shape == RTK_SPRITE_GLOW ? fade * fade : coverage));
        }
}

static bool place(rtk_atlas *atlas, rtk_sprite *sprite) {
    if (atlas->shelf_x + sprite->width >= RTK_ATLAS_SIZE) {
        atlas->shelf_y += atlas->shelf_height;
        atlas->shelf_x = atlas->shelf_height = 0;
    }
    if (sprite->width >= RTK_ATLAS_SIZE || atlas->shelf_y + sprite->height >= RTK_ATLAS_SIZE ||
        atlas->count >= RTK_SPRITE_SLOTS / 2)
        return false;
    sprite->x = (uint16_t)atlas->shelf_x;
    sprite->y = (uint16_t)atlas->shelf_y;
    atlas->shelf_x += sprite->width + 1U;
    atlas->shelf_height = RTK_MAX(atlas->shelf_height, sprite->height + 1U);
    atlas->count++;
    atlas->revision++;
    return true;
}

/* The slot that has the key, or else the free one in which it belongs. */
static rtk_sprite *slot_for(rtk_atlas *atlas, uint32_t key) {
    uint32_t slot = (key * 0x9e3779b1U >> 16) % RTK_SPRITE_SLOTS;
    while (atlas->slots[slot].key && atlas->slots[slot].key != key) slot = (slot + 1) % RTK_SPRITE_SLOTS;
    return &atlas->slots[slot];
}

const rtk_sprite *rtk_atlas_sprite(rtk_atlas *atlas, const rtk_typeface *typeface, uint32_t shape, int size) {
    assert(size >= 1 && size <= RTK_LARGEST_SPRITE);
    const uint32_t key = shape << 8 | (uint32_t)size;
    rtk_sprite *slot = slot_for(atlas, key);
    if (slot->key) return slot;

    const bool is_glyph = shape < RTK_SPRITE_DISC;
    const rtk_glyph_box box =
        is_glyph ? rtk_typeface_box(typeface, shape, size) : (rtk_glyph_box){0, 0, size, size};
    rtk_sprite sprite = {.key = key,
                         .width = (uint16_t)RTK_CLAMP(box.width + 2, 2, (int)RTK_ATLAS_SIZE),
                         .height = (uint16_t)RTK_CLAMP(box.height + 2, 2, (int)RTK_ATLAS_SIZE),
                         .left = (int16_t)(box.left - 1),
                         .top = (int16_t)(box.top - 1)};
    if (!place(atlas, &sprite)) return NULL;

    uint8_t *inside = atlas->pixels + (size_t)(sprite.y + 1) * RTK_ATLAS_SIZE + sprite.x + 1;
    if (is_glyph)
        rtk_typeface_rasterise(typeface, shape, size, inside, RTK_ATLAS_SIZE);
    else
        rasterise_round(shape, size, inside);
    *slot = sprite;
    return slot;
}
