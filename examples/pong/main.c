/* Pong's keys, sound and drawing. The rules are in rules.c. */
#include "rules.h"

#include <retick/sdl.h>

#include <inttypes.h>

static const rtk_color colors[2] = {0x4fd6ffff, 0xff7aa8ff};
static const float middle = COURT_WIDTH / 2.0f;

/* Two players share the keyboard. In a match the one player has both pairs of keys. */
static void input(rtk_app *app, uint32_t player, void *out) {
    const bool has_letters = player == 0;
    const bool has_arrows = player == 1 || rtk_app_match(app);
    const bool up =
        (has_letters && rtk_app_key(app, RTK_KEY_W)) || (has_arrows && rtk_app_key(app, RTK_KEY_UP));
    const bool down =
        (has_letters && rtk_app_key(app, RTK_KEY_S)) || (has_arrows && rtk_app_key(app, RTK_KEY_DOWN));
    ((Stick *)out)->move = (int8_t)(down - up);
}

enum { BLIP_LENGTH = RTK_SAMPLE_RATE / 3 };
static float blips[BLIP_COUNT][BLIP_LENGTH];

/* Each is a clipped sine that dies away. */
static void make_blips(void) {
    static const float pitches[BLIP_COUNT] = {330, 520, 160}, decays[BLIP_COUNT] = {45, 35, 14};
    for (int kind = 0; kind < BLIP_COUNT; kind++)
        for (int i = 0; i < BLIP_LENGTH; i++) {
            const float time = (float)i / RTK_SAMPLE_RATE;
            const float wave = rtk_sin(2 * RTK_PI * pitches[kind] * time);
            blips[kind][i] = 0.3f * rtk_clamp(2 * wave, -1, 1) * rtk_exp(-decays[kind] * time);
        }
}

static void effect(rtk_app *app, const rtk_effect *heard) {
    const Blip *blip = rtk_effect_as(heard, Blip);
    if (blip) rtk_app_sound(app, heard, (rtk_sound){blips[blip->kind], BLIP_LENGTH});
}

static void draw_ball(const rtk_app *app, rtk_canvas *canvas) {
    const Ball *ball = rtk_world_rows(rtk_app_world(app), Ball);
    const Ball *before = rtk_world_previous(rtk_app_world(app), Ball);
    const rtk_vec2 at =
        rtk_vec2_lerp(before->position, ball->position, ball->waiting ? 1 : rtk_app_fraction(app));

    const int64_t tick = rtk_timeline_tick(rtk_app_timeline(app));
    for (int age = 1; !ball->waiting && age < TRAIL_LENGTH; age++) {
        const float fade = 1 - (float)age / TRAIL_LENGTH;
        rtk_canvas_disc(canvas, ball->trail[(tick - age) % TRAIL_LENGTH], BALL_RADIUS * fade,
                        rtk_color_fade(0xfff2c880, fade));
    }

    rtk_canvas_glow(canvas, at, 7 * BALL_RADIUS, 0xffe9a070);
    rtk_canvas_disc(canvas, at, BALL_RADIUS, 0xfffbefff);
}

static void draw_court(rtk_canvas *canvas) {
    rtk_canvas_gradient(canvas, (rtk_box){{0, 0}, {COURT_WIDTH, COURT_HEIGHT}}, 0x161d3aff, 0x0d1124ff);
    for (int y = 1; y < COURT_HEIGHT; y += 4)
        rtk_canvas_box(canvas, (rtk_box){{middle - 0.2f, (float)y}, {middle + 0.2f, (float)y + 2}}, 0.2f,
                       0xffffff28);
}

/* One side's score and paddle. */
static void draw_side(const rtk_app *app, rtk_canvas *canvas, uint32_t side) {
    rtk_world *world = rtk_app_world(app);
    const Paddle *paddle = &rtk_world_rows(world, Paddle)[side];
    const Paddle *before = &rtk_world_previous(world, Paddle)[side];
    const rtk_color color = colors[side];

    const float text_x = middle + (side ? 20.0f : -20.0f);
    const bool is_ours = !rtk_app_match(app) || rtk_app_player(app) == (int32_t)side;
    rtk_canvas_text(canvas, (rtk_vec2){text_x, 13}, 18, RTK_ALIGN_CENTER, rtk_color_fade(color, 0.75f),
                    "%" PRId32, rtk_world_global(world, Ball)->scores[side]);
    if (is_ours && !paddle->attention)
        rtk_canvas_text(canvas, (rtk_vec2){text_x, 24}, 2.4f, RTK_ALIGN_CENTER, 0xffffff70, "%s to take over",
                        side ? "Up / Down" : "W / S");

    const rtk_vec2 at = rtk_vec2_lerp(before->position, paddle->position, rtk_app_fraction(app));
    rtk_canvas_glow(canvas, at, 2.2f * PADDLE_REACH, rtk_color_fade(color, 0.3f));
    rtk_canvas_box(canvas, (rtk_box){{at.x - 1, at.y - PADDLE_REACH}, {at.x + 1, at.y + PADDLE_REACH}}, 1,
                   color);
}

static void draw(rtk_app *app, rtk_canvas *canvas) {
    draw_court(canvas);
    for (uint32_t side = 0; side < 2 && side < rtk_world_count(rtk_app_world(app), Paddle); side++)
        draw_side(app, canvas, side);
    draw_ball(app, canvas);
}

int main(int argc, char **argv) {
    make_blips();
    rtk_app_desc game = pong_game();
    game.about =
        "W and S move the left paddle, Up and Down the right. One that is left alone plays by itself.";
    game.input = input;
    game.effect = effect;
    game.draw = draw;
    game.background = 0x070912ff;
    game.platform = rtk_sdl_platform();
    return rtk_app_run(&game, argc, argv);
}
