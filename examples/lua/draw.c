#include "draw.h"

#include <inttypes.h>
#include <string.h>

static const rtk_box field = {{0, 0}, {FIELD_WIDTH, FIELD_HEIGHT}};
static const float middle = FIELD_WIDTH / 2.0f;

static void draw_sky(int64_t tick, rtk_canvas *canvas) {
    rtk_canvas_gradient(canvas, field, 0x090c22ff, 0x1a1238ff);
    rtk_canvas_glow(canvas, (rtk_vec2){38, 56}, 38, 0x5a3fc030);
    rtk_canvas_glow(canvas, (rtk_vec2){124, 32}, 34, 0x1f78b02c);

    rtk_rng rng = 7;
    for (int star = 0; star < 150; star++) {
        const rtk_vec2 at = rtk_rng_point(&rng, field);
        const float twinkle = rtk_sin((float)(tick % 36000) / 30 + (float)star);
        rtk_canvas_disc(canvas, at, rtk_rng_float(&rng, 0.07f, 0.2f),
                        rtk_color_fade(0xdfe6ffff, 0.5f + 0.25f * twinkle));
    }
}

/* A point in the thing's own frame, in which x is ahead and the radius is 1. */
static rtk_vec2 on(const Thing *thing, float x, float y) {
    return rtk_vec2_step(thing->position, rtk_vec2_rotate((rtk_vec2){x, y}, thing->angle), thing->radius);
}

static rtk_vec2 on_rim(const Thing *thing, int corner, int corners) {
    const float turn = 2 * RTK_PI * (float)corner / (float)corners;
    return rtk_vec2_step(thing->position, rtk_vec2_from_angle(thing->angle + turn), thing->radius);
}

static void draw_outline(const Thing *thing, int corners, rtk_canvas *canvas) {
    for (int i = 0; i < corners; i++)
        rtk_canvas_line(canvas, on_rim(thing, i, corners), on_rim(thing, i + 1, corners), 0.25f,
                        thing->color);
}

static void draw_gem(const Thing *thing, int corners, rtk_canvas *canvas) {
    for (int i = 0; i < corners; i++)
        rtk_canvas_triangle(canvas, thing->position, on_rim(thing, i, corners), on_rim(thing, i + 1, corners),
                            rtk_color_mix(thing->color, 0x120c28ff, 0.3f + 0.2f * (float)(i % 3)));
    draw_outline(thing, corners, canvas);
}

static void draw_arrow(const Thing *thing, float width, rtk_canvas *canvas) {
    const rtk_vec2 nose = on(thing, 1.3f, 0), tail = on(thing, -0.4f, 0);
    rtk_canvas_triangle(canvas, nose, tail, on(thing, -1, -width), thing->color);
    rtk_canvas_triangle(canvas, nose, tail, on(thing, -1, width),
                        rtk_color_mix(thing->color, 0x120c28ff, 0.3f));
}

static void draw_moon(const Thing *moon, rtk_canvas *canvas) {
    static const struct {
        float x, y, radius;
    } craters[] = {{-0.35f, -0.3f, 0.24f}, {0.4f, 0.2f, 0.3f}, {-0.25f, 0.52f, 0.15f}, {0.3f, -0.55f, 0.12f}};

    rtk_canvas_disc(canvas, moon->position, moon->radius, moon->color);
    for (size_t i = 0; i < sizeof craters / sizeof *craters; i++)
        rtk_canvas_disc(canvas, on(moon, craters[i].x, craters[i].y), craters[i].radius * moon->radius,
                        0x6870a048);
}

static void draw_thing(const Thing *thing, rtk_canvas *canvas) {
    if (thing->shape != SPARK && thing->shape != RING)
        rtk_canvas_glow(canvas, thing->position, 2 + 2.4f * thing->radius,
                        rtk_color_fade(thing->color, 0.4f));

    switch (thing->shape) {
    case MOON: draw_moon(thing, canvas); break;
    case SHIP:
        rtk_canvas_glow(canvas, on(thing, -0.9f, 0), thing->radius, 0xffe2a0e0);
        draw_arrow(thing, 0.9f, canvas);
        break;
    case DART: draw_arrow(thing, 0.55f, canvas); break;
    case ROCK: draw_gem(thing, 5, canvas); break;
    case HIVE: draw_gem(thing, 9, canvas); break;
    case RING: draw_outline(thing, 28, canvas); break;
    case SHOT: rtk_canvas_line(canvas, on(thing, -4, 0), on(thing, 1, 0), 0.4f, thing->color); break;
    case SPARK: rtk_canvas_line(canvas, on(thing, -1, 0), thing->position, 0.25f, thing->color); break;
    }
}

static void draw_status(const Status *status, rtk_canvas *canvas) {
    rtk_canvas_text(canvas, (rtk_vec2){3, 4}, 4, RTK_ALIGN_LEFT, 0xe9ecf7ff, "%06" PRId32, status->score);
    rtk_canvas_text(canvas, (rtk_vec2){FIELD_WIDTH - 3, 4}, 4, RTK_ALIGN_RIGHT, 0xe9ecf7b0, "wave %" PRId32,
                    status->wave);

    const float health = rtk_clamp(status->health, 0, 1), left = middle - 20;
    rtk_canvas_box(canvas, (rtk_box){{left, 3.4f}, {left + 40, 4.6f}}, 0.6f, 0xffffff20);
    rtk_canvas_box(canvas, (rtk_box){{left, 3.4f}, {left + 40 * health, 4.6f}}, 0.6f,
                   rtk_color_mix(0xff5f5fff, 0xbfd4ffff, health));

    if (!*status->banner) return;
    rtk_canvas_text(canvas, (rtk_vec2){middle, 22}, 8, RTK_ALIGN_CENTER, 0xfff2c8ff, "%.*s",
                    (int)sizeof status->banner, status->banner);
    rtk_canvas_text(canvas, (rtk_vec2){middle, FIELD_HEIGHT - 6}, 2.6f, RTK_ALIGN_CENTER, 0xffffff90,
                    "W A S D to fly    I J K L for a second ship    hold Left to rewind");
}

void draw_game(const Game *game, int64_t tick, rtk_canvas *canvas) {
    draw_sky(tick, canvas);
    for (size_t i = 0; i < game->thing_count; i++) draw_thing(&game->things[i], canvas);
    draw_status(&game->status, canvas);
}

/* How many bytes of the text go on its first line. It breaks after a space, or else between characters. */
static int line_length(const char *text) {
    enum { COLUMNS = 84 };
    if (strlen(text) <= COLUMNS) return (int)strlen(text);
    for (int length = COLUMNS; length > COLUMNS / 2; length--)
        if (text[length - 1] == ' ') return length;

    int length = COLUMNS;
    while (length > COLUMNS / 2 && (text[length] & 0xc0) == 0x80) length--;
    return length;
}

void draw_failure(const char *message, rtk_canvas *canvas) {
    int lines = 0;
    for (const char *rest = message; *rest; rest += line_length(rest)) lines++;
    rtk_canvas_box(canvas, (rtk_box){{8, 9}, {FIELD_WIDTH - 8, 18 + 4 * (float)lines}}, 1.5f, 0x40101cf0);

    rtk_vec2 at = {11, 13};
    for (const char *rest = message; *rest; rest += line_length(rest)) {
        rtk_canvas_text(canvas, at, 3, RTK_ALIGN_LEFT, 0xffe3e3ff, "%.*s", line_length(rest), rest);
        at.y += 4;
    }
    rtk_canvas_text(canvas, (rtk_vec2){at.x, at.y + 1}, 2.4f, RTK_ALIGN_LEFT, 0xffe3e3a0,
                    "The game stopped at its last good tick. Hold Left to rewind, or press F1 to inspect.");
}
