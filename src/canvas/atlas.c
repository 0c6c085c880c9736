/* Finding a sprite in the atlas, and drawing it there the first time that it is wanted. */
#include "canvas/atlas.h"

#include "base/support.h"

void rtk_atlas_clear(rtk_atlas *atlas) {
    const uint64_t revision = atlas->revision;
    memset(atlas, 0, sizeof *atlas);
    atlas->revision = revision + 1;
}

/* A disc has a sharp edge, and a glow fades from its middle. */
static void rasterise_round(uint32_t shape, int size, uint8_t *pixels) {
    const float radius = (float)size / 2;
    for (int y = 0; y < size; y++, pixels += RTK_ATLAS_SIZE)
        for (int x = 0; x < size; x++) {
            const rtk_vec2 from_middle = {(float)x + 0.5f - radius, (float)y + 0.5f - radius};
            const float distance = rtk_vec2_length(from_middle);
            const float fade = rtk_clamp(1 - distance / radius, 0, 1);
            const float coverage = rtk_clamp(radius + 0.5f - distance, 0, 1);
            pixels[x] = (uint8_t)(255 * (shape == RTK_SPRITE_GLOW ? fade * fade : coverage));
        }
}

/* Sets the sprite's `x` and `y`. False if there is no room. */
static bool put_on_shelf(rtk_atlas *atlas, rtk_sprite *sprite) {
    if (atlas->shelf_x + sprite->width >= RTK_ATLAS_SIZE) {
        atlas->shelf_y += atlas->shelf_height;
        atlas->shelf_x = atlas->shelf_height = 0;
    }
    if (sprite->width >= RTK_ATLAS_SIZE || atlas->shelf_y + sprite->height >= RTK_ATLAS_SIZE) return false;

    sprite->x = (uint16_t)atlas->shelf_x;
    sprite->y = (uint16_t)atlas->shelf_y;
    atlas->shelf_x += sprite->width + 1U;
    atlas->shelf_height = RTK_MAX(atlas->shelf_height, sprite->height + 1U);
    return true;
}

static const rtk_sprite *add_sprite(rtk_atlas *atlas, const rtk_typeface *typeface, uint32_t shape,
                                    int size) {
    const bool is_glyph = shape < RTK_SPRITE_DISC;
    const rtk_glyph_box box =
        is_glyph ? rtk_typeface_box(typeface, shape, size) : (rtk_glyph_box){0, 0, size, size};
    rtk_sprite sprite = {.width = (uint16_t)RTK_CLAMP(box.width + 2, 2, (int)RTK_ATLAS_SIZE),
                         .height = (uint16_t)RTK_CLAMP(box.height + 2, 2, (int)RTK_ATLAS_SIZE),
                         .left = (int16_t)(box.left - 1),
                         .top = (int16_t)(box.top - 1)};
    if (atlas->count == RTK_MAX_SPRITES || !put_on_shelf(atlas, &sprite)) return NULL;

    uint8_t *inside = atlas->pixels + (size_t)(sprite.y + 1) * RTK_ATLAS_SIZE + sprite.x + 1;
    if (is_glyph)
        rtk_typeface_rasterise(typeface, shape, size, inside, RTK_ATLAS_SIZE);
    else
        rasterise_round(shape, size, inside);
    atlas->revision++;

    atlas->sprites[atlas->count] = sprite;
    return &atlas->sprites[atlas->count++];
}

const rtk_sprite *rtk_atlas_sprite(rtk_atlas *atlas, const rtk_typeface *typeface, uint32_t shape, int size) {
    assert(size >= 1 && size <= RTK_LARGEST_SPRITE);
    const uint32_t key = shape << 8 | (uint32_t)size;
    const rtk_sprite *sprite = rtk_table_get(&atlas->by_key, key).const_pointer;
    if (sprite) return sprite;

    if (!atlas->count) atlas->by_key = RTK_TABLE_IN(atlas->entries);
    sprite = add_sprite(atlas, typeface, shape, size);
    if (sprite) rtk_table_put_in_room(&atlas->by_key, key)->const_pointer = sprite;
    return sprite;
}
