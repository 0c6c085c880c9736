/* Text on the canvas, in the built-in font and in a game's own. */
#include "files.h"

#include <string.h>

/* A digest of the ink that `text` puts on the screen, and where. */
static uint64_t ink_of(rtk_canvas *canvas, const char *text) {
    rtk_mesh mesh;
    rtk_canvas_clear(canvas);
    rtk_canvas_text(canvas, (rtk_vec2){50, 50}, 24, RTK_ALIGN_LEFT, 0xffffffff, "%s", text);
    OK(rtk_canvas_mesh(canvas, &mesh, &error));

    uint64_t ink = 0;
    for (size_t i = 0; mesh.batch_count && i < mesh.batches->count; i += 6) {
        const rtk_vertex *quad = mesh.batches->vertices + i;
        const rtk_vec2 low = rtk_vec2_scale(quad[0].texture, RTK_ATLAS_SIZE),
                       high = rtk_vec2_scale(quad[2].texture, RTK_ATLAS_SIZE);
        ink = rtk_rng_split(ink, (uint64_t)quad->position.x);
        for (size_t y = (size_t)low.y; y < (size_t)high.y; y++)
            for (size_t x = (size_t)low.x; x < (size_t)high.x; x++)
                ink = rtk_rng_split(ink, mesh.atlas[y * RTK_ATLAS_SIZE + x]);
    }
    return ink;
}

TEST(accented_letters_each_have_their_own_shape_and_one_width) {
    static const char *const letters[] = {"e", "é", "è", "ë", "E", "É", "ß", "ñ",     "ø",
                                          "ł", "ő", "ž", "ș", "ğ", "λ", "ж", "\u4e2d"};
    rtk_canvas *canvas;
    OK(rtk_canvas_create(NULL, &canvas, &error));
    for (size_t i = 0; i < COUNT(letters); i++) {
        assert_true(rtk_canvas_text_width(canvas, 24, letters[i]) == rtk_canvas_text_width(canvas, 24, "m"));
        for (size_t j = 0; j < i; j++) assert_true(ink_of(canvas, letters[i]) != ink_of(canvas, letters[j]));
    }

    /* Any letter that the font lacks is the same box, and an accent may come as a character of its own. */
    assert_true(ink_of(canvas, "\u4e2d") == ink_of(canvas, "\u6587"));
    assert_true(rtk_canvas_text_width(canvas, 24, "e\u0301") == rtk_canvas_text_width(canvas, 24, "e"));
    assert_true(ink_of(canvas, "e\u0301") != ink_of(canvas, "e"));
    rtk_canvas_destroy(canvas);
}

TEST(broken_utf8_spoils_no_letter_around_it) {
    rtk_canvas *canvas;
    OK(rtk_canvas_create(NULL, &canvas, &error));
    assert_true(ink_of(canvas, "a\xe9z") == ink_of(canvas, "a\xffz"));
    assert_true(ink_of(canvas, "a\xe9z") != ink_of(canvas, "a\xe9y"));
    assert_true(rtk_canvas_text_width(canvas, 24, "a\xe9z") == rtk_canvas_text_width(canvas, 24, "abz"));
    rtk_canvas_destroy(canvas);
}

/* The place of a table in a TrueType file. */
static uint8_t *table_of(uint8_t *font, const char *tag) {
    const uint8_t *entry = font + 12;
    while (memcmp(entry, tag, 4) != 0) entry += 16;
    return font + (entry[9] << 16 | entry[10] << 8 | entry[11]);
}

TEST(a_games_font_is_used_and_one_that_is_cut_short_is_refused) {
    static uint8_t bytes[1 << 20];
    const size_t size = read_file(FONT_FILE, bytes, sizeof bytes);
    table_of(bytes, "hhea")[4] *= 2; /* with twice the ascent, letters come out smaller */

    rtk_canvas *canvas;
    OK(rtk_canvas_create(NULL, &canvas, &error));
    const uint64_t built_in = ink_of(canvas, "Retick");
    const float width = rtk_canvas_text_width(canvas, 24, "Retick");
    FAILS(rtk_canvas_set_font(canvas, (rtk_font){bytes, size / 2}, &error), RTK_ERROR_DATA, "font");
    assert_true(ink_of(canvas, "Retick") == built_in);

    OK(rtk_canvas_set_font(canvas, (rtk_font){bytes, size}, &error));
    assert_true(ink_of(canvas, "Retick") != built_in && rtk_canvas_text_width(canvas, 24, "Retick") < width);
    rtk_canvas_destroy(canvas);
}

RUN_TESTS(CASE(accented_letters_each_have_their_own_shape_and_one_width),
          CASE(broken_utf8_spoils_no_letter_around_it),
          CASE(a_games_font_is_used_and_one_that_is_cut_short_is_refused))
