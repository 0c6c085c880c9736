#include "canvas/typeface.h"

#include "base/support.h"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

struct rtk_typeface {
    rtk_allocator allocator;
    stbtt_fontinfo chosen, built_in;
};

/* A character in the font that has it. */
typedef struct {
    const stbtt_fontinfo *font;
    int index;
    float scale; /* pixels per unit of the font */
} glyph;

static uint64_t big_endian(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++) value = value << 8 | bytes[i];
    return value;
}

/* stb_truetype is told no size, so a file that was cut short has to be noticed here. */
static bool has_all_its_tables(rtk_font font) {
    enum { HEADER = 12, ENTRY = 16 };
    const uint8_t *bytes = font.data;
    if (font.size < HEADER || stbtt_GetFontOffsetForIndex(bytes, 0) != 0) return false;

    const uint64_t tables = big_endian(bytes + 4, 2);
    if (HEADER + tables * ENTRY > font.size) return false;
    for (const uint8_t *entry = bytes + HEADER; entry < bytes + HEADER + tables * ENTRY; entry += ENTRY)
        if (big_endian(entry + 8, 4) + big_endian(entry + 12, 4) > font.size) return false;
    return true;
}

bool rtk_typeface_create(rtk_font font, const rtk_allocator *allocator, rtk_typeface **result,
                         rtk_error *error) {
    rtk_typeface typeface = {.allocator = *allocator};
    *result = NULL;
    stbtt_InitFont(&typeface.built_in, rtk_built_in_font, 0);
    typeface.chosen = typeface.built_in;
    if (font.data && !(has_all_its_tables(font) && stbtt_InitFont(&typeface.chosen, font.data, 0)))
        return rtk_fail(error, RTK_ERROR_DATA, "the font is not one whole TrueType or OpenType font");

    *result = rtk_allocate_zeroed(allocator, sizeof typeface);
    if (!*result) return rtk_fail_memory(error, "a font");
    **result = typeface;
    return true;
}

void rtk_typeface_destroy(rtk_typeface *typeface) {
    if (typeface) rtk_free(&typeface->allocator, typeface, sizeof *typeface);
}

static glyph find_glyph(const rtk_typeface *typeface, uint32_t character, int size) {
    const stbtt_fontinfo *font = &typeface->chosen;
    int index = stbtt_FindGlyphIndex(font, (int)character);
    if (!index) {
        font = &typeface->built_in;
        index = stbtt_FindGlyphIndex(font, (int)character);
    }
    return (glyph){font, index, stbtt_ScaleForPixelHeight(font, (float)size)};
}

int rtk_typeface_advance(const rtk_typeface *typeface, uint32_t character, int size) {
    const glyph found = find_glyph(typeface, character, size);
    int advance;
    stbtt_GetGlyphHMetrics(found.font, found.index, &advance, NULL);
    return (int)roundf((float)advance * found.scale);
}

rtk_glyph_box rtk_typeface_box(const rtk_typeface *typeface, uint32_t character, int size) {
    const glyph found = find_glyph(typeface, character, size);
    int left, top, right, bottom, ascent;
    stbtt_GetGlyphBitmapBox(found.font, found.index, found.scale, found.scale, &left, &top, &right, &bottom);

    /* Both fonts stand on the baseline of the chosen one. */
    stbtt_GetFontVMetrics(&typeface->chosen, &ascent, NULL, NULL);
    const int baseline =
        (int)roundf((float)ascent * stbtt_ScaleForPixelHeight(&typeface->chosen, (float)size));
    return (rtk_glyph_box){left, baseline + top, right - left, bottom - top};
}

void rtk_typeface_rasterise(const rtk_typeface *typeface, uint32_t character, int size, uint8_t *pixels,
                            int stride) {
    const glyph found = find_glyph(typeface, character, size);
    const rtk_glyph_box box = rtk_typeface_box(typeface, character, size);
    stbtt_MakeGlyphBitmap(found.font, pixels, box.width, box.height, stride, found.scale, found.scale,
                          found.index);

    /* Renderers blend without gamma, which would make thin strokes too faint. */
    for (int y = 0; y < box.height; y++, pixels += stride)
        for (int x = 0; x < box.width; x++)
            pixels[x] = (uint8_t)(pixels[x] + pixels[x] * (255 - pixels[x]) / 400);
}
