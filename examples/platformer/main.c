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
    if (show->has_bug) add_bug(world);
}

static bool start(rtk_app *app, rtk_error *error) {
    Show *show = rtk_app_user(app);
    const rtk_options *options = rtk_app_options(app);
    /* After a live reload the game is under way. */
    const bool is_under_way = rtk_player_get_status(rtk_app_get_player(app)).tick > 0;
    show->is_at_title = !(is_under_way || options->headless || options->autoplay || options->random_input ||
                          options->replay || options->load || rtk_app_match(app) || show->map);
    menu_open(&show->menu, show->is_at_title ? title_page : playing_page);
    SDL_utf8strlcpy(show->online.name, options->name ? options->name : "Player", sizeof show->online.name);

    make_sounds();
    return load_pictures(app, error);
}

/* The bots set out one after the other, at a time that the seed decides. */
static void bot(rtk_app *app, uint32_t player, void *out) {
    Show *show = rtk_app_user(app);
    Command *command = out;
    const rtk_player_status status = rtk_player_get_status(rtk_app_get_player(app));
    if (status.tick > (int64_t)(status.seed % 30) + 40 * (int64_t)player)
        *command = bot_command(&show->bots[player], rtk_app_world(app), seat_of(app, player));
    command->is_online = rtk_app_match(app) != NULL;
    command->is_attending = true;
}

/* The first player has the arrows and the first gamepad, and the second has A, D, W and the second. */
static void input(rtk_app *app, uint32_t player, void *out) {
    static const struct {
        rtk_key left, right, jump, other_jump;
    } keys[LOCAL_PLAYERS] = {{RTK_KEY_LEFT, RTK_KEY_RIGHT, RTK_KEY_UP, RTK_KEY_SPACE},
                             {RTK_KEY_A, RTK_KEY_D, RTK_KEY_W, RTK_KEY_W}};
    const Show *show = rtk_app_user(app);
    Command *command = out;
    command->is_online = rtk_app_match(app) != NULL;
    command->is_attending = !show->menu.is_open;
    if (show->is_at_title && !command->is_online && player == 0) bot(app, player, command);
    if (show->menu.is_open) return;

    const float tilt = rtk_app_stick(app, player, RTK_STICK_LEFT).x;
    const bool left = rtk_app_key(app, keys[player].left) ||
                      rtk_app_key(app, RTK_PAD_KEY(player, RTK_PAD_LEFT)) || tilt < -0.3f;
    const bool right = rtk_app_key(app, keys[player].right) ||
                       rtk_app_key(app, RTK_PAD_KEY(player, RTK_PAD_RIGHT)) || tilt > 0.3f;
    command->run = (int8_t)(right - left);
    command->jump = rtk_app_key(app, keys[player].jump) || rtk_app_key(app, keys[player].other_jump) ||
                    rtk_app_key(app, RTK_PAD_KEY(player, RTK_PAD_SOUTH));
}

static bool handle(rtk_app *app, const rtk_input *input) {
    Show *show = rtk_app_user(app);
    watch_match(app);
    return menu_handle(app, &show->menu, input);
}

static void frame(rtk_app *app) {
    Show *show = rtk_app_user(app);
    watch_match(app);
    menu_run(app, &show->menu);
    run_rewind(app);
    if (rtk_app_is_live(app) || show->is_rewinding) rtk_app_loop_sound(app, 0, music(show->is_rewinding));

    /* Behind the title the bot plays the first level over and over, and so gives away no puzzle. */
    if (show->is_at_title && rtk_app_is_live(app) && rtk_world_global(rtk_app_world(app), Game)->cleared)
        start_new_game(app, 1);
}

static void effect(rtk_app *app, const rtk_effect *heard) {
    const Show *show = rtk_app_user(app);
    const Noise *noise = rtk_effect_as(heard, Noise);
    if (noise && !show->is_at_title) rtk_app_sound(app, heard, sound_of(noise->cue));
}

int main(int argc, char **argv) {
    static Show show;
    const rtk_flag flags[] = {
        {.name = "map", .help = "play this Tiled map in place of the three levels", .text = &show.map},
        {.name = "bug", .help = "plant a crash, to practise finding it", .on = &show.has_bug}};
    const rtk_app_desc game = {
        .name = PROGRAM_NAME,
        .about = "A platformer in which Shift turns back time. Esc pauses, and F1 opens the debugger.",
        .flags = flags,
        .flag_count = sizeof flags / sizeof *flags,
        .title = "Second Chance",
        .rules = RULES_VERSION,
        .user = &show,
        .tick_rate = TICK_RATE,
        .setup = setup,
        .held_input = &Command_type,
        .local_players = LOCAL_PLAYERS,
        .max_players = SEATS,
        .input = input,
        .bot = bot,
        .start = start,
        .stop = stop_search,
        .handle = handle,
        .frame = frame,
        .effect = effect,
        .camera = follow_heroes,
        .draw = draw_game,
        .background = 0x141028ff,
        .controls = {.hidden = true},
        .platform = rtk_sdl_platform()};

    char *program_folder = SDL_GetBasePath();
    snprintf(show.data_folder, sizeof show.data_folder, "%splatformer-data/",
             program_folder ? program_folder : "");
    SDL_free(program_folder);
    return rtk_app_run(&game, argc, argv);
}
