/* The player and the debugger in a game that has its own window, loop and renderer. play() and draw() are all
 * that it takes; the rest opens the window and reads the mouse. */
#include "renderer.h"
#include "scene.h"

#include <retick/flags.h>
#include <retick/gl.h>
#include <retick/glfw.h>
#include <retick/sweep.h>

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    aquarium_settings settings; /* first, since the rules get this struct as their `user` too */
    orbit_camera camera;
    bool is_feeding;

    rtk_player *player;
    /* NULL when nothing is drawn. */
    GLFWwindow *window;
    rtk_debugger *debugger;
    rtk_gl_painter *painter;
} aquarium;

/* Input. */

static void handle_input(GLFWwindow *window, const rtk_input *input) {
    aquarium *game = glfwGetWindowUserPointer(window);
    if (rtk_debugger_handle(game->debugger, input)) return;

    const bool is_key = input->type == RTK_INPUT_KEY;
    if (input->type == RTK_INPUT_QUIT || (is_key && input->key == RTK_KEY_Q && input->down))
        rtk_player_stop(game->player);
    if (is_key && input->key == RTK_KEY_MOUSE_LEFT) game->is_feeding = input->down;
    camera_handle(&game->camera, input);
}
RTK_GLFW_HANDLER(handle_input);

static void fill_in_feeder(void *user, uint32_t local_player, void *feeder) {
    aquarium *game = user;
    (void)local_player;
    if (!game->is_feeding) return;
    const rtk_vec3 position = camera_pointer_position(&game->camera);
    *(Feeder *)feeder = (Feeder){{position.x, position.z}, true};
}

/* The loop. */

/* Draws the game where the debugger leaves room, and then the debugger. Gives the size of the frame. */
static rtk_vec2 draw(aquarium *game) {
    rtk_view view = rtk_glfw_view(game->window);
    view.project = camera_project;
    view.user = &game->camera;

    const float fraction = rtk_player_fraction(game->player);
    const int64_t tick = rtk_timeline_tick(rtk_player_timeline(game->player));
    const float seconds = ((float)tick + fraction) / (float)rtk_player_get_status(game->player).tick_rate;
    camera_aim(&game->camera, seconds, rtk_debugger_game_area(game->debugger, &view));
    renderer_begin(&game->camera, view.size, seconds);
    draw_scene(rtk_player_world(game->player), fraction, seconds, game->camera.eye);
    renderer_end();

    rtk_gl_painter_draw(game->painter, rtk_debugger_draw(game->debugger, &view), view.size);
    return view.size;
}

static void show_tick_in_title(const aquarium *game) {
    char title[64];
    snprintf(title, sizeof title, "Aquarium, tick %" PRId64,
             rtk_timeline_tick(rtk_player_timeline(game->player)));
    glfwSetWindowTitle(game->window, title);
}

static int report(const rtk_error *error) {
    fprintf(stderr, "aquarium: %s\n", error->message);
    return RTK_EXIT_FAILURE;
}

/* Gives the exit status. */
static int play(aquarium *game, const rtk_options *options) {
    rtk_error error;
    while (!rtk_player_is_over(game->player)) {
        if (!rtk_player_frame(game->player, &error)) report(&error);
        if (options->headless) continue;
        draw(game);
        glfwSwapBuffers(game->window);
        show_tick_in_title(game);
        glfwPollEvents();
    }

    const int status = rtk_player_finish(game->player);
    if (status == RTK_EXIT_FAILURE || !options->screenshot) return status;
    return rtk_gl_painter_save(game->painter, options->screenshot, draw(game), &error) ? status
                                                                                       : report(&error);
}

/* Starting and ending. */

static bool fail_with_glfw(rtk_error *error, const char *problem) {
    const char *reason = NULL;
    glfwGetError(&reason);
    return rtk_fail(error, RTK_ERROR_SYSTEM,
                    "%s (%s); use --headless, with no --screenshot, to run without one", problem,
                    reason ? reason : "GLFW gave no reason");
}

static bool open_window(aquarium *game, bool is_visible, rtk_error *error) {
    if (!glfwInit()) return fail_with_glfw(error, "there is no display");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_SAMPLES, 4);
    glfwWindowHint(GLFW_VISIBLE, is_visible);
    game->window = glfwCreateWindow(1280, 720, "Aquarium", NULL, NULL);
    if (!game->window) return fail_with_glfw(error, "cannot open a window with OpenGL 3.3");

    glfwMakeContextCurrent(game->window);
    glfwSwapInterval(1);
    return renderer_start(error) &&
           rtk_gl_painter_create(&(rtk_gl_desc){.get_function = glfwGetProcAddress}, &game->painter, error);
}

/* The window opens first, so that with no display no recording is begun. */
static bool start(aquarium *game, const rtk_player_desc *desc, rtk_error *error) {
    const rtk_options *options = &desc->options;
    const bool is_drawn = !options->headless || options->screenshot;
    if (is_drawn && !open_window(game, !options->headless, error)) return false;
    if (!rtk_player_create(desc, &game->player, error)) return false;
    if (!is_drawn) return true;

    const rtk_debugger_desc debugger = {.key_character = rtk_glfw_key_character};
    if (!rtk_debugger_create(game->player, &debugger, &game->debugger, error)) return false;
    glfwSetWindowUserPointer(game->window, game);
    rtk_glfw_add_handler(game->window, handle_input);
    return true;
}

int main(int argc, char **argv) {
    aquarium game = {.settings.fish_count = 210};
    rtk_player_desc desc = aquarium_game(&game.settings);
    desc.input = fill_in_feeder;

    const rtk_flag flag = {"fish", "how many fish; default 210", .number = &game.settings.fish_count,
                           .high = 20000};
    const rtk_usage usage = {
        desc.name,
        "Fish in a tank. The left mouse button feeds them, the right one turns the camera, and Q quits.",
        &flag, 1};
    rtk_error error;
    if (!rtk_flags_parse(&desc.options, &usage, argc, argv, &error)) return report(&error);
    if (desc.options.help) return RTK_EXIT_OK;

    int status;
    if (rtk_sweep_take_over(&desc, &usage, argc, argv, &status)) return status;

    status = start(&game, &desc, &error) ? play(&game, &desc.options) : report(&error);
    rtk_gl_painter_destroy(game.painter);
    rtk_debugger_destroy(game.debugger);
    rtk_player_destroy(game.player);
    glfwTerminate();
    return status;
}
