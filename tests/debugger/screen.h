/* Reads the text in a mesh back, as an eye would: by comparing each textured quad with the letters of the
 * font. */
#ifndef RETICK_TESTS_SCREEN_H
#define RETICK_TESTS_SCREEN_H

#include "support.h"

#include <string.h>

enum { LETTER_SIZE = 15, FIRST_LETTER = '!', LAST_LETTER = '~', MOST_PHRASES = 512 };

typedef struct {
    char text[200];
    rtk_vec2 start; /* the middle of its left edge */
    rtk_vec2 pen;   /* where a next letter would start */
} phrase;

typedef struct {
    phrase phrases[MOST_PHRASES];
    size_t count;
    char text[16384]; /* each phrase between two "|" */
} screen;

typedef struct {
    uint64_t shape;
    rtk_vec2 offset; /* of its quad, from the pen */
} letter;

/* A quad is six vertices, of which the first and third are opposite corners. */
static inline uint64_t shape_of(const rtk_mesh *mesh, const rtk_vertex *quad) {
    const rtk_vec2 low = rtk_vec2_scale(quad[0].texture, RTK_ATLAS_SIZE),
                   high = rtk_vec2_scale(quad[2].texture, RTK_ATLAS_SIZE);
    uint64_t shape = (uint64_t)(high.x - low.x);
    for (size_t y = (size_t)low.y; y < (size_t)high.y; y++)
        for (size_t x = (size_t)low.x; x < (size_t)high.x; x++)
            shape = rtk_rng_split(shape, mesh->atlas[y * RTK_ATLAS_SIZE + x]);
    return shape;
}

/* Gives the width of a letter. */
static inline float learn_letters(letter letters[LAST_LETTER + 1]) {
    rtk_canvas *canvas;
    OK(rtk_canvas_create(NULL, &canvas, &error));
    for (int character = FIRST_LETTER; character <= LAST_LETTER; character++) {
        const rtk_vec2 pen = {100, 100.5f};
        rtk_mesh mesh;
        rtk_canvas_clear(canvas);
        rtk_canvas_text(canvas, pen, LETTER_SIZE, RTK_ALIGN_LEFT, 0xffffffff, "%c", character);
        OK(rtk_canvas_mesh(canvas, &mesh, &error));
        const rtk_vertex *quad = mesh.batches->vertices;
        letters[character] = (letter){shape_of(&mesh, quad), rtk_vec2_sub(quad->position, pen)};
    }
    const float width = rtk_canvas_text_width(canvas, LETTER_SIZE, "x");
    rtk_canvas_destroy(canvas);
    return width;
}

static inline void add_letter(screen *seen, int character, rtk_vec2 pen, float width) {
    phrase *last = seen->count ? &seen->phrases[seen->count - 1] : NULL;
    float spaces = last && last->pen.y == pen.y ? (pen.x - last->pen.x) / width : -1;
    if (!last || (spaces != 0 && spaces != 1 && spaces != 2)) {
        assert_true(seen->count < MOST_PHRASES);
        last = &seen->phrases[seen->count++];
        *last = (phrase){.start = pen};
        spaces = 0;
    }
    const size_t length = strlen(last->text);
    snprintf(last->text + length, sizeof last->text - length, "%*s%c", (int)spaces, "", character);
    last->pen = (rtk_vec2){pen.x + width, pen.y};
}

static inline void read_screen(screen *seen, const rtk_mesh *mesh) {
    static letter letters[LAST_LETTER + 1];
    static float width;
    if (width == 0) width = learn_letters(letters);

    seen->count = 0;
    for (size_t i = 0; i < mesh->batch_count; i++) {
        const rtk_batch *batch = &mesh->batches[i];
        for (const rtk_vertex *quad = batch->vertices;
             batch->textured && quad < batch->vertices + batch->count; quad += 6) {
            const uint64_t shape = shape_of(mesh, quad);
            int character = FIRST_LETTER;
            while (character <= LAST_LETTER && letters[character].shape != shape) character++;
            if (character <= LAST_LETTER)
                add_letter(seen, character, rtk_vec2_sub(quad->position, letters[character].offset), width);
        }
    }

    size_t length = (size_t)snprintf(seen->text, sizeof seen->text, "|");
    for (size_t i = 0; i < seen->count && length < sizeof seen->text; i++)
        length +=
            (size_t)snprintf(seen->text + length, sizeof seen->text - length, "%s|", seen->phrases[i].text);
}

/* Plays frames of one tick's length on a made-up clock, and reads the last. Gives its triangles. */
static inline const rtk_mesh *play_frames(screen *seen, rtk_player *player, rtk_debugger *debugger,
                                          const rtk_view *view, int64_t *now, int count) {
    const rtk_mesh *mesh;
    do {
        *now += RTK_SECOND / rtk_player_get_status(player).tick_rate;
        OK(rtk_player_frame(player, &error));
        mesh = rtk_debugger_draw(debugger, view);
    } while (--count > 0);
    read_screen(seen, mesh);
    return mesh;
}

/* A point in the first letter of `text`, where that begins a phrase or follows two spaces in one. */
static inline rtk_vec2 point_at_text(const screen *seen, const char *text) {
    for (const phrase *each = seen->phrases; each < seen->phrases + seen->count; each++) {
        const char *found = strstr(each->text, text);
        if (!found) continue;
        const float column = (float)(found - each->text);
        if (column == 0 || (column > 2 && found[-1] == ' ' && found[-2] == ' '))
            return rtk_vec2_lerp(each->start, each->pen, (column + 0.5f) / (float)strlen(each->text));
    }
    fail_msg("\"%s\" is not among %s", text, seen->text);
    return (rtk_vec2){0, 0};
}

#endif
