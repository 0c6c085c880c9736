/* The forest fire's input, and what is drawn over the land: the glow of the fronts, cinders, and a panel with
 * the wind and the tally. The rules are in rules.c and classic.c, and the land is drawn in picture.c. */
#include "picture.h"

#include <retick/sdl.h>

static bool is_classic(const rtk_app *app) { return ((const FireSettings *)rtk_app_user(app))->density >= 0; }

static rtk_vec2 land_size(rtk_app *app) {
    const Land *land = rtk_world_global(rtk_app_world(app), Land);
    return (rtk_vec2){(float)land->width, (float)land->height};
}

/* The classic model's square leaves room for a panel at its right. */
static rtk_box camera(rtk_app *app) {
    const rtk_vec2 size = land_size(app);
    return (rtk_box){{0, 0}, {is_classic(app) ? 1.5f * size.x : size.x, size.y}};
}

static void input(rtk_app *app, uint32_t player, void *out) {
    (void)player;
    const rtk_vec2 size = land_size(app);
    rtk_vec2 pointer;
    if (rtk_app_key(app, RTK_KEY_MOUSE_LEFT) && rtk_app_pointer(app, &pointer))
        *(Torch *)out = (Torch){{pointer.x / size.x, pointer.y / size.y}, true};
}

/* A sample of the cells is enough to light up the air over a front. */
static void draw_glow(rtk_world *world, rtk_canvas *canvas) {
    enum { SPACING = 7 };
    const Land *land = rtk_world_global(world, Land);
    for (int32_t y = 0; y < land->height; y += SPACING) {
        for (int32_t x = 0; x < land->width; x += SPACING) {
            const float heat = (float)rtk_world_cell(world, Cell, x, y)->heat / UINT8_MAX;
            if (heat > 0.5f)
                rtk_canvas_glow(canvas, (rtk_vec2){(float)x, (float)y}, 3 * SPACING,
                                rtk_color_fade(0xff8a2870, 2 * heat - 1));
        }
    }
}

static void draw_cinders(rtk_app *app, rtk_canvas *canvas) {
    rtk_world *world = rtk_app_world(app);
    const Cinder *cinders = rtk_world_rows(world, Cinder), *before = rtk_world_previous(world, Cinder);
    for (uint32_t i = 0, count = rtk_world_count(world, Cinder); i < count; i++) {
        const rtk_vec2 at = rtk_vec2_lerp(before[i].position, cinders[i].position, rtk_app_fraction(app));
        const rtk_color color =
            rtk_color_mix(0xff5a1e80, 0xfff0b0ff, 2 * (float)cinders[i].life / CINDER_LIFE);
        rtk_canvas_line(canvas, rtk_vec2_step(at, cinders[i].velocity, -0.07f), at, 1.2f, color);
    }
}

static void draw_vane(rtk_canvas *canvas, rtk_vec2 center, float radius, rtk_vec2 wind) {
    const rtk_vec2 tail = rtk_vec2_step(center, wind, -0.7f * radius), side = {-wind.y, wind.x};
    rtk_canvas_disc(canvas, center, radius, 0xffffff20);
    rtk_canvas_triangle(canvas, rtk_vec2_step(center, wind, radius), rtk_vec2_step(tail, side, 0.4f * radius),
                        rtk_vec2_step(tail, side, -0.4f * radius), 0xcfe6ffff);
}

/* `unit` is the height of its text. */
static void draw_panel(rtk_world *world, rtk_canvas *canvas, float unit) {
    const Toll *toll = rtk_world_global(world, Toll);
    const float plants = rtk_maxf(1, (float)rtk_world_global(world, Land)->plants);
    rtk_canvas_box(canvas, (rtk_box){{unit, unit}, {18.5f * unit, 5.6f * unit}}, unit / 2, 0x0a0c10c0);
    draw_vane(canvas, (rtk_vec2){3.3f * unit, 3.3f * unit}, 1.7f * unit,
              rtk_world_global(world, Wind)->velocity);

    const float left = 5.4f * unit;
    rtk_canvas_text(canvas, (rtk_vec2){left, 2.1f * unit}, unit, RTK_ALIGN_LEFT, 0xffb454ff,
                    "%6d cells burning", rtk_world_global(world, Tally)->burning);
    rtk_canvas_text(canvas, (rtk_vec2){left, 3.3f * unit}, unit, RTK_ALIGN_LEFT, 0xe8e4dcff,
                    "%6d lit by cinders", toll->lit_by_cinders);
    rtk_canvas_text(canvas, (rtk_vec2){left, 4.5f * unit}, unit, RTK_ALIGN_LEFT, 0xe8e4dcff, "%5.1f%% burnt",
                    (double)(100 * (float)toll->burnt / plants));
}

static void draw_classic_panel(rtk_world *world, rtk_canvas *canvas) {
    const Land *land = rtk_world_global(world, Land);
    const Front *front = rtk_world_global(world, Front);
    const int32_t burning = rtk_world_global(world, Tally)->burning;
    const double trees = land->plants, burnt = rtk_world_global(world, Toll)->burnt;
    const float unit = (float)land->height / 30, left = (float)land->width + 1.5f * unit;
    rtk_canvas_text(canvas, (rtk_vec2){left, 2 * unit}, 1.3f * unit, RTK_ALIGN_LEFT, 0xffb454ff, "%s",
                    front->crossed ? "It has crossed"
                    : burning      ? "It is spreading"
                                   : "It has died out");
    rtk_canvas_text(canvas, (rtk_vec2){left, 4.5f * unit}, unit, RTK_ALIGN_LEFT, 0xe8e4dcff,
                    "%5.1f%% had a tree", 100 * trees / (land->width * land->height));
    rtk_canvas_text(canvas, (rtk_vec2){left, 6 * unit}, unit, RTK_ALIGN_LEFT, 0xe8e4dcff,
                    "%5.1f%% of them burnt", trees > 0 ? 100 * burnt / trees : 0);
    rtk_canvas_text(canvas, (rtk_vec2){left, 7.5f * unit}, unit, RTK_ALIGN_LEFT, 0xe8e4dcff, "%6d burning",
                    burning);
}

static void draw(rtk_app *app, rtk_canvas *canvas) {
    picture_draw(app);
    if (is_classic(app)) {
        draw_classic_panel(rtk_app_world(app), canvas);
        return;
    }
    draw_glow(rtk_app_world(app), canvas);
    draw_cinders(app, canvas);
    draw_panel(rtk_app_world(app), canvas, land_size(app).y / 42);
}

int main(int argc, char **argv) {
    FireSettings settings = {.density = NO_DENSITY};
    const rtk_flag flags[] = {
        {"columns", "how many cells wide the land is; default 1344, or 240 with --density",
         .number = &settings.width, .low = LEAST_WIDTH, .high = MOST_WIDTH},
        {"density", "run the classic model, in which a cell has a tree with this probability",
         .real = &settings.density, .real_high = 1}};

    rtk_app_desc game = fire_game(&settings);
    game.about = "A forest fire. Click or drag to light another, and hold Left to run time backwards.";
    game.flags = flags;
    game.flag_count = sizeof flags / sizeof *flags;
    game.input = input;
    game.camera = camera;
    game.start = picture_start;
    game.stop = picture_stop;
    game.draw = draw;
    game.background = 0x0a0c10ff;
    game.platform = rtk_sdl_platform();
    return rtk_app_run(&game, argc, argv);
}
