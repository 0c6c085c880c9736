/* Second Chance, a platformer in which time can be turned back. This file joins its parts to the runner:
 * it finds and reads the levels, and turns keys into commands. README.md says how to play, and how to make a
 * level. */
#include "show.h"

#include <stdio.h>

static void setup(rtk_world *world, void *user) {
    Show *show = user;
    show->level_count = show->map ? 1 : LEVEL_COUNT;
    for (uint32_t i = 0; i < show->level_count; i++) {
        char own_map[2 * MAX_PATH_SIZE];
        snprintf(own_map, sizeof own_map, "%slevel%u.tmj", show->data_folder, i + 1);
        const char *path = show->map ? show->map : own_map;
        rtk_error error;
        if (!read_tiled_map(path, &show->levels[i], &show->scenery[i], &error)) {
            rtk_world_fail(world, "level %s: %s", path, error.message);
            return;
        }
    }
    add_rules(world, show->levels, show->level_count);
}

static bool start(rtk_app *app, rtk_error *error) {
    make_sounds();
    return load_pictures(app, error);
}

/* The first player has the arrows and the first gamepad, and the second has A, D, W and the second. */
static void input(rtk_app *app, uint32_t player, void *out) {
    static const struct {
        rtk_key left, right, jump, other_jump;
    } keys[LOCAL_PLAYERS] = {{RTK_KEY_LEFT, RTK_KEY_RIGHT, RTK_KEY_UP, RTK_KEY_SPACE},
                             {RTK_KEY_A, RTK_KEY_D, RTK_KEY_W, RTK_KEY_W}};
    const Show *show = rtk_app_user(app);
    Command *command = out;
    command->bot = show->menu == MENU_TITLE && player == 0;
    if (show->menu) return;

    const float tilt = rtk_app_stick(app, player, RTK_STICK_LEFT).x;
    const bool left = rtk_app_key(app, keys[player].left) ||
                      rtk_app_key(app, RTK_PAD_KEY(player, RTK_PAD_LEFT)) || tilt < -0.3f;
    const bool right = rtk_app_key(app, keys[player].right) ||
                       rtk_app_key(app, RTK_PAD_KEY(player, RTK_PAD_RIGHT)) || tilt > 0.3f;
    command->run = (int8_t)(right - left);
    command->jump = rtk_app_key(app, keys[player].jump) || rtk_app_key(app, keys[player].other_jump) ||
                    rtk_app_key(app, RTK_PAD_KEY(player, RTK_PAD_SOUTH));
}

/* This may not read the world, so the bot is one of the rules, and here it is only switched on. */
static void autoplay(uint64_t seed, uint32_t player, int64_t tick, void *out) {
    ((Command *)out)->bot = tick > (int64_t)(seed % 30) + 40 * (int64_t)player;
}

static void frame(rtk_app *app) {
    const Show *show = rtk_app_user(app);
    run_rewind(app);
    if (rtk_app_is_live(app) || show->is_rewinding) rtk_app_loop_sound(app, 0, music(show->is_rewinding));

    /* The bot plays on behind the title for as long as that is shown. */
    if (show->menu == MENU_TITLE && rtk_app_is_live(app) &&
        rtk_world_global(rtk_app_world(app), Game)->stage == STAGE_WON)
        rtk_app_record(app, rtk_app_event(app, NewGame, 0, &(NewGame){1}));
}

static void effect(rtk_app *app, const rtk_effect *heard) {
    const Show *show = rtk_app_user(app);
    const Noise *noise = rtk_effect_as(heard, Noise);
    if (noise && show->menu != MENU_TITLE) rtk_app_sound(app, heard, sound_of(noise->cue));
}

int main(int argc, char **argv) {
    static Show show;
    const rtk_flag flag = {
        .name = "map", .help = "play this Tiled map in place of the three levels", .text = &show.map};
    const rtk_usage usage = {
        "platformer", "A platformer in which Shift turns back time. Esc pauses, and F1 opens the debugger.",
        &flag, 1};
    rtk_app_desc game = {.name = usage.name,
                         .title = "Second Chance",
                         .rules = "1",
                         .user = &show,
                         .tick_rate = TICK_RATE,
                         .setup = setup,
                         .held_input = &Command_type,
                         .local_players = LOCAL_PLAYERS,
                         .max_players = SEATS,
                         .input = input,
                         .autoplay = autoplay,
                         .start = start,
                         .handle = handle_menu,
                         .frame = frame,
                         .effect = effect,
                         .camera = follow_heroes,
                         .draw = draw_game,
                         .background = 0x141028ff,
                         .controls = {.hidden = true},
                         .platform = rtk_sdl_platform()};

    /* The flags are read here, since they decide whether the title is shown. */
    const rtk_options *options = &game.options;
    rtk_error error;
    if (!rtk_flags_parse(&game.options, &usage, argc, argv, &error)) {
        fprintf(stderr, "%s: %s\n", usage.name, error.message);
        return RTK_EXIT_FAILURE;
    }
    if (options->help) return RTK_EXIT_OK;
    if (!(options->headless || options->autoplay || options->replay || options->load || options->host ||
          options->join || show.map))
        show.menu = MENU_TITLE;

    /* With no window, --check still draws every tick, so a small picture saves most of its time. */
    if (options->headless && !options->screenshot) game.width = game.height = 128;

    char *program_folder = SDL_GetBasePath();
    snprintf(show.data_folder, sizeof show.data_folder, "%splatformer-data/",
             program_folder ? program_folder : "");
    SDL_free(program_folder);
    return rtk_app_run(&game, 0, NULL);
}
