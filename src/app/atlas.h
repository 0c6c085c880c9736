/* Glyphs, discs and glows, each rasterised once per size into one texture. */
#ifndef RETICK_SRC_ATLAS_H
#define RETICK_SRC_ATLAS_H

#include <retick/canvas.h>

enum { RTK_SPRITE_DISC = 128, RTK_SPRITE_GLOW, RTK_LARGEST_SPRITE = 160, RTK_SPRITE_SLOTS = 4096 };

/* A disc or glow of diameter `size` has an empty pixel on every side. */
typedef struct {
    uint16_t key, x, y, width, height;
} rtk_sprite;

typedef struct {
    uint8_t pixels[RTK_ATLAS_SIZE * RTK_ATLAS_SIZE];
    rtk_sprite slots[RTK_SPRITE_SLOTS];
    uint32_t count, shelf_x, shelf_y, shelf_height;
    uint64_t revision;
} rtk_atlas;

void rtk_atlas_clear(rtk_atlas *atlas);
/* `shape` is a glyph or RTK_SPRITE_*, and `size` 1 to RTK_LARGEST_SPRITE. NULL if the atlas is full. */
const rtk_sprite *rtk_atlas_sprite(rtk_atlas *atlas, int shape, int size);

#endif
