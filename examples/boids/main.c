/* The flock's input and drawing: the pointer is a hawk, and each boid is one triangle. The rules are in
 * rules.c. */
#include "rules.h"

#include <retick/sdl.h>

static void input(rtk_app *app, uint32_t player, void *out) {
    (void)player;
    rtk_vec2 pointer;
    if (rtk_app_pointer(app, &pointer)) *(Hawk *)out = (Hawk){pointer, true};
}

static rtk_color color_of(rtk_vec2 heading) {
    const rtk_color across = rtk_color_mix(0x3fd0ffe0, 0xff6fa8e0, 0.5f + heading.x / 2);
    return rtk_color_mix(across, heading.y < 0 ? 0xffe08ae0 : 0x7a6cffe0, 0.6f * heading.y * heading.y);
}

static void draw_boid(rtk_canvas *canvas, rtk_vec2 position, rtk_vec2 heading, float size) {
    const rtk_vec2 beak = rtk_vec2_step(position, heading, 1.3f * size);
    const rtk_vec2 wing = {-heading.y * size / 4, heading.x * size / 4};
    rtk_canvas_triangle(canvas, beak, rtk_vec2_add(position, wing), rtk_vec2_sub(position, wing),
                        color_of(heading));
}

static void draw(rtk_app *app, rtk_canvas *canvas) {
    rtk_world *world = rtk_app_world(app);
    const Boid *boids = rtk_world_rows(world, Boid), *before = rtk_world_previous(world, Boid);
    const uint32_t count = rtk_world_count(world, Boid);
    const float fraction = rtk_app_fraction(app);
    const float size = rtk_clamp(110 / sqrtf((float)count), 0.35f, 1.5f); /* smaller in a crowd */
    for (uint32_t i = 0; i < count; i++) {
        const rtk_vec2 position = rtk_vec2_lerp(before[i].position, boids[i].position, fraction);
        draw_boid(canvas, position, rtk_vec2_unit(boids[i].velocity), size);
    }

    const Sky *sky = rtk_world_global(world, Sky);
    for (const Hawk *hawk = sky->hawks; hawk < sky->hawks + RTK_MAX_PLAYERS; hawk++) {
        if (!hawk->present) continue;
        rtk_canvas_glow(canvas, hawk->position, HAWK_REACH, 0xff8a5c90);
        rtk_canvas_disc(canvas, hawk->position, 0.7f, 0xffe9d6ff);
    }
}

int main(int argc, char **argv) {
    int64_t entities = 50000;
    const rtk_flag flag = {"entities", "how many boids; default 50000", .number = &entities,
                           .high = RTK_MAX_ENTITIES};

    rtk_app_desc game = boids_game(&entities);
    game.about = "A flock that flees from the pointer. Hold Left to run time backwards.";
    game.flags = &flag;
    game.flag_count = 1;
    game.input = input;
    game.draw = draw;
    game.background = 0x090c16ff;
    game.platform = rtk_sdl_platform();
    return rtk_app_run(&game, argc, argv);
}
