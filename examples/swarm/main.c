/* Swarm's input, and its rewind power: while Shift is held the game plays backwards, and that drains a meter.
 */
#include "show.h"

#include <retick/sdl.h>

static rewind_power power;

static rtk_vec2 tilt_of_keys(const rtk_app *app, rtk_key left, rtk_key right, rtk_key up, rtk_key down) {
    return (rtk_vec2){(float)(rtk_app_key(app, right) - rtk_app_key(app, left)),
                      (float)(rtk_app_key(app, down) - rtk_app_key(app, up))};
}

static rtk_vec2 toward_the_pointer(const rtk_app *app) {
    rtk_vec2 pointer;
    rtk_app_pointer(app, &pointer);
    RTK_WORLD_EACH (rtk_app_world(app), Ship, ship)
        if (ship->seat == rtk_app_player(app)) return rtk_vec2_toward(ship->position, pointer);
    return (rtk_vec2){0, 0};
}

/* Coarse, so that a resting thumb does not make an event in every tick. */
static void put_tilt(int8_t axes[2], rtk_vec2 tilt) {
    axes[0] = (int8_t)(4 * rtk_to_int(rtk_clamp(tilt.x, -1, 1) * TILT / 4));
    axes[1] = (int8_t)(4 * rtk_to_int(rtk_clamp(tilt.y, -1, 1) * TILT / 4));
}

/* The first player has the keyboard and the last gamepad, so that one gamepad is enough for two players. */
static void input(rtk_app *app, uint32_t player, void *out) {
    Command *command = out;
    const uint32_t pad = rtk_app_match(app) ? 0 : (player + SEATS - 1) % SEATS;
    rtk_vec2 move = rtk_app_stick(app, pad, RTK_STICK_LEFT);
    rtk_vec2 aim = rtk_app_stick(app, pad, RTK_STICK_RIGHT);
    command->start = rtk_app_key(app, RTK_PAD_KEY(pad, RTK_PAD_START)) ||
                     rtk_app_key(app, RTK_PAD_KEY(pad, RTK_PAD_SOUTH));

    if (player == 0) {
        move = rtk_vec2_add(move, tilt_of_keys(app, RTK_KEY_A, RTK_KEY_D, RTK_KEY_W, RTK_KEY_S));
        aim = rtk_vec2_add(aim, tilt_of_keys(app, RTK_KEY_LEFT, RTK_KEY_RIGHT, RTK_KEY_UP, RTK_KEY_DOWN));
        if (rtk_app_key(app, RTK_KEY_MOUSE_LEFT)) aim = toward_the_pointer(app);
        command->start |= rtk_app_key(app, RTK_KEY_SPACE);
    }
    put_tilt(command->move, move);
    put_tilt(command->aim, aim);
}

float meter_left(const rtk_app *app, const rewind_power *in_use) {
    const Game *game = rtk_world_global(rtk_app_world(app), Game);
    const int32_t spent = in_use->is_active ? in_use->spent : game->spent;
    return rtk_clamp((float)(game->earned - spent) / FULL_METER, 0, 1);
}

static void go_back(rtk_app *app, bool is_held) {
    const int64_t tick = rtk_timeline_tick(rtk_app_timeline(app));
    if (tick < power.tick) {
        power.spent += (int32_t)(power.tick - tick);
        power.tick = tick;
    }
    rtk_app_play(app, -1.5f);
    if (is_held && tick > power.limit && meter_left(app, &power) > 0) return;

    /* The meter has rewound too, so an event takes away what was just spent. */
    if (tick < power.limit) rtk_app_seek(app, power.limit);
    rtk_app_record(app, rtk_app_event(app, Rewound, 0, &(Rewound){power.spent}));
    rtk_app_resume(app);
    rtk_app_stop_sound(app, sound_of(NOISE_REWIND).samples);
    power.is_active = false;
}

static bool is_rewind_held(const rtk_app *app) {
    bool is_held = rtk_app_key(app, RTK_KEY_LEFT_SHIFT) || rtk_app_key(app, RTK_KEY_RIGHT_SHIFT);
    for (uint32_t pad = 0; pad < SEATS; pad++)
        is_held |= rtk_app_key(app, RTK_PAD_KEY(pad, RTK_PAD_LEFT_SHOULDER));
    return is_held;
}

static void frame(rtk_app *app) {
    static bool was_held;
    const Game *game = rtk_world_global(rtk_app_world(app), Game);
    if (game->screen != SCREEN_PLAYING && rtk_app_key(app, RTK_KEY_ESCAPE)) rtk_app_quit(app);

    const bool is_held = is_rewind_held(app);
    const bool may_rewind =
        game->wave && meter_left(app, &power) > 0 && rtk_app_is_live(app) && !rtk_app_match(app);
    if (is_held && !was_held && may_rewind) {
        power = (rewind_power){.is_active = true,
                               .tick = rtk_timeline_tick(rtk_app_timeline(app)),
                               .limit = game->began,
                               .spent = game->spent};
        rtk_app_sound(app, NULL, sound_of(NOISE_REWIND));
    }
    if (power.is_active) go_back(app, is_held);
    was_held = is_held;
}

static void effect(rtk_app *app, const rtk_effect *heard) {
    const Noise *noise = rtk_effect_as(heard, Noise);
    if (!noise) return;
    rtk_sound sound = sound_of(noise->kind);
    sound.pan = noise->x / ARENA_WIDTH - 0.5f;
    rtk_app_sound(app, heard, sound);
}

static void draw(rtk_app *app, rtk_canvas *canvas) { draw_game(app, canvas, &power); }

int main(int argc, char **argv) {
    int64_t first_wave = 1;
    const rtk_flag flag = {"wave", "the wave to start with; from 8 on, each has 20000 enemies",
                           .number = &first_wave, .low = 1, .high = 99};
    make_sounds();

    rtk_app_desc game = swarm_game(&first_wave);
    game.about =
        "An arena shooter for one to four. P pauses, F1 opens the debugger, and F2 shows the time bar.";
    game.title = "Swarm";
    game.flags = &flag;
    game.flag_count = 1;
    game.input = input;
    game.frame = frame;
    game.effect = effect;
    game.camera = shaken_view;
    game.draw = draw;
    game.background = 0x090b1aff;
    game.controls = (rtk_controls_desc){.hidden = true, .keys[RTK_CONTROL_PLAY] = RTK_KEY_P};
    game.platform = rtk_sdl_platform();
    return rtk_app_run(&game, argc, argv);
}
