/* The pasture's input and drawing: the field, and under it a chart of its populations. The rules are in
 * rules.c. */
#include "rules.h"

#include <retick/sdl.h>

#define GRASS_COLOR 0x5fb257ffU
#define SHEEP_COLOR 0xf6f3e8ffU
#define WOLF_COLOR 0xff6a4dffU

enum { LEGEND_WIDTH = 16 };

static void input(rtk_app *app, uint32_t player, void *out) {
    (void)player;
    Hand hand = {.sheep = rtk_app_key(app, RTK_KEY_MOUSE_LEFT),
                 .wolves = rtk_app_key(app, RTK_KEY_MOUSE_RIGHT)};
    if (rtk_app_pointer(app, &hand.position) && (hand.sheep || hand.wolves)) *(Hand *)out = hand;
}

static void draw_grass(rtk_app *app, rtk_canvas *canvas) {
    rtk_world *world = rtk_app_world(app);
    const Grass *grass = rtk_world_rows(world, Grass);
    for (uint32_t i = 0, count = rtk_world_count(world, Grass); i < count; i++) {
        const uint32_t x = i % FIELD_WIDTH, y = i / FIELD_WIDTH;
        const rtk_color color = rtk_color_mix(0x3a3a28ff, 0x3f7d3fff, (float)grass[i].growth / REGROWTH);
        rtk_canvas_box(canvas, (rtk_box){{(float)x, (float)y}, {(float)x + 1, (float)y + 1}}, 0, color);
    }
}

static void draw_sheep(rtk_app *app, rtk_canvas *canvas) {
    rtk_world *world = rtk_app_world(app);
    const Sheep *sheep = rtk_world_rows(world, Sheep), *before = rtk_world_previous(world, Sheep);
    for (uint32_t i = 0, count = rtk_world_count(world, Sheep); i < count; i++) {
        const rtk_vec2 at = rtk_vec2_lerp(before[i].position, sheep[i].position, rtk_app_fraction(app));
        rtk_canvas_disc(canvas, rtk_vec2_step(at, sheep[i].heading, 0.4f), 0.2f, 0x1c1a18ff);
        rtk_canvas_disc(canvas, at, 0.36f, SHEEP_COLOR);
    }
}

static void draw_wolves(rtk_app *app, rtk_canvas *canvas) {
    rtk_world *world = rtk_app_world(app);
    const Wolf *wolves = rtk_world_rows(world, Wolf), *before = rtk_world_previous(world, Wolf);
    for (uint32_t i = 0, count = rtk_world_count(world, Wolf); i < count; i++) {
        const rtk_vec2 at = rtk_vec2_lerp(before[i].position, wolves[i].position, rtk_app_fraction(app));
        const rtk_vec2 side = {-0.42f * wolves[i].heading.y, 0.42f * wolves[i].heading.x};
        const rtk_vec2 tail = rtk_vec2_step(at, wolves[i].heading, -0.7f);
        rtk_canvas_triangle(canvas, rtk_vec2_step(at, wolves[i].heading, 0.7f), rtk_vec2_add(tail, side),
                            rtk_vec2_sub(tail, side), WOLF_COLOR);
    }
}

typedef enum { SERIES_GRASS, SERIES_SHEEP, SERIES_WOLVES } chart_series;

static float series_value(const Census *census, chart_series series) {
    return (float)(series == SERIES_GRASS   ? census->grass
                   : series == SERIES_SHEEP ? census->sheep
                                            : census->wolves);
}

/* Each line has a scale of its own. */
static void draw_series(rtk_world *world, rtk_canvas *canvas, chart_series series, const char *name,
                        rtk_color color) {
    const Chart *chart = rtk_world_global(world, Chart);
    const uint32_t shown = chart->count < SAMPLES ? chart->count : SAMPLES;
    float peak = 1;
    for (uint32_t i = 0; i < shown; i++) peak = rtk_maxf(peak, series_value(&chart->samples[i], series));

    rtk_vec2 last = {0, 0};
    for (uint32_t i = 0; i < shown; i++) {
        const float value = series_value(&chart->samples[(chart->count - shown + i) % SAMPLES], series);
        const rtk_vec2 at = {rtk_lerp(LEGEND_WIDTH, FIELD_WIDTH - 1, (float)i / (SAMPLES - 1)),
                             FIELD_HEIGHT + CHART_HEIGHT - 1 - (CHART_HEIGHT - 2) * value / peak};
        if (i) rtk_canvas_line(canvas, last, at, 0.2f, color);
        last = at;
    }

    rtk_canvas_text(canvas, (rtk_vec2){1, FIELD_HEIGHT + 2.5f + 3 * (float)series}, 1.9f, RTK_ALIGN_LEFT,
                    color, "%5.0f %s", (double)series_value(rtk_world_global(world, Census), series), name);
}

static void draw(rtk_app *app, rtk_canvas *canvas) {
    draw_grass(app, canvas);
    draw_sheep(app, canvas);
    draw_wolves(app, canvas);

    rtk_canvas_box(canvas, (rtk_box){{0, FIELD_HEIGHT}, {FIELD_WIDTH, FIELD_HEIGHT + CHART_HEIGHT}}, 0,
                   0x10150fff);
    draw_series(rtk_app_world(app), canvas, SERIES_GRASS, "grass", GRASS_COLOR);
    draw_series(rtk_app_world(app), canvas, SERIES_SHEEP, "sheep", SHEEP_COLOR);
    draw_series(rtk_app_world(app), canvas, SERIES_WOLVES, "wolves", WOLF_COLOR);
}

int main(int argc, char **argv) {
    rtk_app_desc game = pasture_game();
    game.about = "Wolves, sheep and grass. The left mouse button releases sheep, and the right one wolves.";
    game.input = input;
    game.draw = draw;
    game.background = 0x10150fff;
    game.platform = rtk_sdl_platform();
    return rtk_app_run(&game, argc, argv);
}
