/* The playground's mouse and drawing, which reads only entities. The rules are in rules.c. */
#include "rules.h"

#include <retick/sdl.h>

static const rtk_color seat_colors[RTK_MAX_PLAYERS] = {0xfff2c8ff, 0x9dff8aff, 0xff8ad8ff, 0x8ad8ffff,
                                                       0xffd04fff, 0xc9a0ffff, 0xff7a6cff, 0x7affe0ff};

static void input(rtk_app *app, uint32_t player, void *out) {
    (void)player;
    const bool throws = rtk_app_key(app, RTK_KEY_MOUSE_LEFT), pulls = rtk_app_key(app, RTK_KEY_MOUSE_RIGHT);
    rtk_vec2 pointer;
    if (rtk_app_pointer(app, &pointer)) *(Hand *)out = (Hand){pointer, true, throws, pulls};
}

static rtk_color color_of(const Body *body) {
    switch (body->material) {
    case STONE: return 0x2b3352ff;
    case WOOD: return 0xc99a66ff;
    case IRON: return 0x9aa6c4ff;
    case CRATE: return rtk_color_mix(0xf2557aff, 0xffd27aff, body->tint);
    case PEBBLE: return rtk_color_mix(0x5a6cf0ff, 0x5cf0d8ff, body->tint);
    default: return rtk_color_fade(seat_colors[(int)body->tint], (float)(BALL_LIFE - body->age) / 30);
    }
}

/* A box is a thick line, drawn a little small so that it stands apart from its neighbours. */
static void draw_body(rtk_canvas *canvas, const Body *body, const Body *before, float fraction) {
    const rtk_vec2 at = rtk_vec2_lerp(before->position, body->position, fraction);
    const rtk_vec2 axis = rtk_vec2_from_angle(rtk_lerp(before->angle, body->angle, fraction));
    const rtk_color color = color_of(body);
    const float gap = body->material == STONE ? 0 : 0.1f;

    if (body->material == BALL) rtk_canvas_glow(canvas, at, 3 * body->radius, rtk_color_fade(color, 0.4f));
    if (body->radius > 0)
        rtk_canvas_disc(canvas, at, body->radius, color);
    else
        rtk_canvas_line(canvas, rtk_vec2_step(at, axis, gap - body->half.x),
                        rtk_vec2_step(at, axis, body->half.x - gap), 2 * (body->half.y - gap), color);
}

static void draw_thrower(rtk_canvas *canvas, const Thrower *thrower) {
    const rtk_color color = seat_colors[thrower->seat];
    const rtk_vec2 pointer = thrower->hand.pointer, aim = rtk_vec2_toward(thrower->position, pointer);
    const float barrel = 5 - 0.12f * (float)thrower->reloading; /* it recoils */
    rtk_canvas_line(canvas, thrower->position, rtk_vec2_step(thrower->position, aim, barrel), 2.2f, color);
    rtk_canvas_disc(canvas, thrower->position, 2.3f, color);
    rtk_canvas_disc(canvas, thrower->position, 1, 0x161d3aff);

    rtk_canvas_glow(canvas, pointer, thrower->hand.pulls ? PULL_REACH : 3, rtk_color_fade(color, 0.5f));
    rtk_canvas_disc(canvas, pointer, 0.5f, color);
}

static void draw(rtk_app *app, rtk_canvas *canvas) {
    rtk_world *world = rtk_app_world(app);
    rtk_canvas_gradient(canvas, rtk_app_view(app), 0x0b0f22ff, 0x1f2147ff);
    rtk_canvas_text(canvas, rtk_vec2_make(YARD_WIDTH - 3, 3), 2, RTK_ALIGN_RIGHT, 0xffffff70,
                    "left button throws, right button pulls");

    const Body *bodies = rtk_world_rows(world, Body), *before = rtk_world_previous(world, Body);
    for (uint32_t i = 0; i < rtk_world_count(world, Body); i++)
        draw_body(canvas, &bodies[i], &before[i], rtk_app_fraction(app));
    RTK_WORLD_EACH (world, Nail, nail) rtk_canvas_disc(canvas, nail->position, 0.6f, 0xe8ecffff);
    RTK_WORLD_EACH (world, Thrower, thrower)
        if (thrower->hand.is_pointing) draw_thrower(canvas, thrower);
}

int main(int argc, char **argv) {
    Plan plan = {.bodies = 1000};
    const rtk_flag flag = {"bodies", "how many to begin with; default 1000", .number = &plan.bodies,
                           .low = LEAST_BODIES, .high = MOST_BODIES};

    rtk_app_desc game = physics_game(&plan);
    game.about = "Chipmunk, rewound. The left mouse button throws and the right one pulls. Hold Left to undo "
                 "the damage.";
    game.flags = &flag;
    game.flag_count = 1;
    game.input = input;
    game.draw = draw;
    game.background = 0x2b3352ff;
    game.platform = rtk_sdl_platform();
    return rtk_app_run(&game, argc, argv);
}
