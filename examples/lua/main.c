/* Moonwatch's flags, keys and window. The rules are in game.lua, and rules.c joins them to Retick. */
#include "draw.h"

#include <retick/sdl.h>

#include <stdio.h>
#include <string.h>

static Game game;
static rtk_error failure; /* of the script; it shows until play goes on */

static int8_t axis(const rtk_app *app, rtk_key less, rtk_key more, float stick) {
    return (int8_t)((rtk_app_key(app, more) || stick > 0.4f) - (rtk_app_key(app, less) || stick < -0.4f));
}

static void input(rtk_app *app, uint32_t player, void *out) {
    static const struct {
        rtk_key up, left, down, right;
    } keys[PLAYERS] = {{RTK_KEY_W, RTK_KEY_A, RTK_KEY_S, RTK_KEY_D},
                       {RTK_KEY_I, RTK_KEY_J, RTK_KEY_K, RTK_KEY_L}};

    const rtk_vec2 pad = rtk_app_stick(app, player, RTK_STICK_LEFT);
    *(Stick *)out = (Stick){axis(app, keys[player].left, keys[player].right, pad.x),
                            axis(app, keys[player].up, keys[player].down, pad.y)};
}

static void report(void *user, const rtk_error *message) {
    (void)user;
    fprintf(stderr, "lua: %s\n", message->message);
    if (message->status == RTK_ERROR_GAME || message->status == RTK_ERROR_MEMORY) failure = *message;
}

/* A script that did not load fails its first tick, which a window shows. Other runs may never get to one. */
static bool start(rtk_app *app, rtk_error *error) {
    const rtk_options *options = rtk_app_options(app);
    return !(options->headless || options->host) || script_has_started(&game.script, error);
}

static void draw(rtk_app *app, rtk_canvas *canvas) {
    draw_game(&game, rtk_timeline_tick(rtk_app_timeline(app)), canvas);
    if (rtk_app_is_live(app)) failure.status = RTK_OK;
    if (failure.status != RTK_OK) draw_failure(failure.message, canvas);
}

static int run(const rtk_options *options) {
    rtk_app_desc desc = scripted_game(&game);
    desc.options = *options;
    desc.title = "Moonwatch";
    desc.input = input;
    desc.start = start;
    desc.draw = draw;
    desc.background = 0x05060fff;
    desc.reporter = (rtk_reporter){report, NULL};
    desc.pauses_on_failure = true;
    desc.platform = rtk_sdl_platform();
    return rtk_app_run(&desc, 0, NULL);
}

int main(int argc, char **argv) {
    const char *path = NULL;
    const rtk_flag flag = {"script", "a Lua file to take the rules from; default: the built-in game.lua",
                           .text = &path};
    const rtk_usage usage = {
        "lua", "Keep the raiders off the moon. W A S D fly one ship, and I J K L a second.", &flag, 1};
    rtk_options options = {0};
    rtk_error error;
    const bool is_parsed = rtk_flags_parse(&options, &usage, argc, argv, &error);
    if (is_parsed && options.help) return RTK_EXIT_OK;

    const bool is_ready = is_parsed && (path ? script_read(&game.script, path, &error)
                                             : script_create(&game.script, "game.lua", built_in_script,
                                                             strlen(built_in_script), &error));
    if (!is_ready) report(NULL, &error);
    const int status = is_ready ? run(&options) : RTK_EXIT_FAILURE;
    script_destroy(&game.script);
    return status;
}
