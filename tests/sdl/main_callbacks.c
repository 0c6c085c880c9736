/* The runner under SDL3's main callbacks, where SDL owns the loop. It presses Home at tick 5 or later, and
 * succeeds if that takes the game back to its start. */
#define SDL_MAIN_USE_CALLBACKS
#include <retick/sdl.h>

#include <SDL3/SDL_main.h>

#include <stdlib.h>

static int32_t ticks;
static bool has_pressed_home;

static void tick(void *state, const rtk_step *step) { *(int32_t *)state = (int32_t)step->tick; }

SDL_AppResult SDL_AppInit(void **appstate, int argc, char **argv) {
    (void)argc, (void)argv;
    const rtk_app_desc game = {.tick_rate = 1000,
                               .sim = {.state = &ticks, .size = sizeof ticks, .tick = tick},
                               .options = {.has_ticks = true, .ticks = 60000},
                               .platform = rtk_sdl_platform(),
                               .input_is_pushed = true};
    rtk_app *app;
    rtk_error error;
    if (!rtk_app_create(&game, &app, &error)) {
        SDL_Log("%s", error.message);
        return SDL_APP_FAILURE;
    }
    *appstate = app;
    return SDL_APP_CONTINUE;
}

SDL_AppResult SDL_AppEvent(void *appstate, SDL_Event *event) {
    rtk_sdl_handle(appstate, event);
    return SDL_APP_CONTINUE;
}

SDL_AppResult SDL_AppIterate(void *appstate) {
    if (!rtk_app_frame(appstate)) return has_pressed_home && ticks == 0 ? SDL_APP_SUCCESS : SDL_APP_FAILURE;

    if (has_pressed_home && ticks == 0) SDL_PushEvent(&(SDL_Event){.type = SDL_EVENT_QUIT});
    if (!has_pressed_home && ticks >= 5) {
        SDL_PushEvent(
            &(SDL_Event){.key = {.type = SDL_EVENT_KEY_DOWN, .scancode = SDL_SCANCODE_HOME, .down = true}});
        has_pressed_home = true;
    }
    return SDL_APP_CONTINUE;
}

void SDL_AppQuit(void *appstate, SDL_AppResult result) {
    (void)result;
    if (rtk_app_destroy(appstate) != RTK_EXIT_OK) exit(RTK_EXIT_FAILURE);
}
