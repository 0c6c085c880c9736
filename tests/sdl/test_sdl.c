/* The runner on SDL's dummy driver. Built for SDL2 and for SDL3. */
#include "support.h"

#include "sdl/sdl.h"

#if RTK_SDL == 2
#define SDL_SetJoystickVirtualAxis SDL_JoystickSetVirtualAxis
#define SDL_SetJoystickVirtualButton SDL_JoystickSetVirtualButton
#define SDL_GetRenderScale SDL_RenderGetScale
#define SDL_SetRenderScale SDL_RenderSetScale
#define SDL_GetRenderViewport SDL_RenderGetViewport
#define SDL_SetRenderViewport SDL_RenderSetViewport
#define SDL_GetRenderClipRect SDL_RenderGetClipRect
#define SDL_SetRenderClipRect SDL_RenderSetClipRect
#endif

#define STB_IMAGE_STATIC
#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#include <stb_image.h>

static int32_t ticks;
static int frames;

static void tick(void *state, const rtk_step *step) { *(int32_t *)state = (int32_t)step->tick; }

static rtk_app_desc game(void) {
    ticks = frames = 0;
    return (rtk_app_desc){.tick_rate = 1000,
                          .sim = {.state = &ticks, .size = sizeof ticks, .tick = tick},
                          .platform = rtk_sdl_platform()};
}

static void draw_with_odd_state(rtk_app *app, rtk_canvas *canvas) {
    static const SDL_Rect viewport = {11, 21, 101, 50}, clip = {3, 2, 31, 40};
    SDL_Renderer *renderer = rtk_sdl_renderer(app);
    rtk_canvas_box(canvas, (rtk_box){{0, 0}, {5, 10}}, 0, 0xff0000ff);
    if (frames++ == 0) {
        if (*(const bool *)rtk_app_user(app))
            SDL_SetRenderTarget(renderer, SDL_CreateTexture(renderer, SDL_PIXELFORMAT_ARGB8888,
                                                            SDL_TEXTUREACCESS_TARGET, 300, 300));
        SDL_SetRenderScale(renderer, 1.5f, 4);
        SDL_SetRenderViewport(renderer, &viewport);
        SDL_SetRenderClipRect(renderer, &clip);
        SDL_SetRenderDrawColor(renderer, 1, 2, 3, 4);
        SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_ADD);
    }
    float x, y;
    SDL_Rect rect;
    Uint8 color[4];
    SDL_BlendMode blend;
    SDL_GetRenderScale(renderer, &x, &y);
    assert_true(x == 1.5f && y == 4);
    SDL_GetRenderViewport(renderer, &rect);
    assert_memory_equal(&rect, &viewport, sizeof rect);
    SDL_GetRenderClipRect(renderer, &rect);
    assert_memory_equal(&rect, &clip, sizeof rect);
    SDL_GetRenderDrawColor(renderer, color, color + 1, color + 2, color + 3);
    assert_memory_equal(color, "\1\2\3\4", 4);
    SDL_GetRenderDrawBlendMode(renderer, &blend);
    assert_int_equal(blend, SDL_BLENDMODE_ADD);
}

static void check_odd_state(bool with_target) {
    char *path = RTK_SDL == 2 ? "sdl2.png" : "sdl3.png",
         *argv[] = {"test", "--ticks", "50", "--screenshot", path, NULL};
    rtk_app_desc desc = game();
    desc.bounds = (rtk_box){{0, 0}, {10, 10}};
    desc.background = 0x0000ffff;
    desc.draw = draw_with_odd_state;
    desc.user = &with_target;
    assert_int_equal(rtk_app_run(&desc, 5, argv), RTK_EXIT_OK);
    assert_true(frames >= 2);
    int width, height, channels;
    uint8_t(*pixels)[1280][3] = (void *)stbi_load(path, &width, &height, &channels, 3);
    assert_true(pixels && width == 1280 && height == 720);
    assert_memory_equal(pixels[300][600], "\xff\0\0", 3);
    assert_memory_equal(pixels[300][700], "\0\0\xff", 3);
    assert_memory_equal(pixels[718][1278], "\x14\x17\x1f", 3);
    stbi_image_free(pixels);
    assert_int_equal(remove(path), 0);
}

TEST(the_controls_leave_the_render_state_alone_and_still_fill_the_window) {
    check_odd_state(false);
    check_odd_state(true);
}

static void press_home_then_quit(rtk_app *app) {
    (void)app;
    SDL_Event event = {0};
#if RTK_SDL == 3
    event.key = (SDL_KeyboardEvent){.type = SDL_EVENT_KEY_DOWN, .scancode = SDL_SCANCODE_HOME, .down = true};
    const SDL_Event quit = {.type = SDL_EVENT_QUIT};
#else
    event.key = (SDL_KeyboardEvent){.type = SDL_KEYDOWN, .keysym.scancode = SDL_SCANCODE_HOME};
    const SDL_Event quit = {.type = SDL_QUIT};
#endif
    if (++frames > 3) event = quit;
    if (frames >= 3) SDL_PushEvent(&event);
    if (frames == 3) assert_true(ticks > 0);
}

TEST(sdl_events_reach_the_controls) {
    rtk_app_desc desc = game();
    desc.frame = press_home_then_quit;
    assert_int_equal(rtk_app_run(&desc, 0, NULL), RTK_EXIT_OK);
    assert_int_equal(ticks, 0);
}

static SDL_Joystick *plug_in_a_pad(void) {
#if RTK_SDL == 3
    SDL_VirtualJoystickDesc desc;
    SDL_INIT_INTERFACE(&desc);
    desc.type = SDL_JOYSTICK_TYPE_GAMEPAD;
    desc.naxes = 6;
    desc.nbuttons = 15;
    return SDL_OpenJoystick(SDL_AttachVirtualJoystick(&desc));
#else
    return SDL_JoystickOpen(SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, 6, 15, 0));
#endif
}

static void unplug(SDL_Joystick *pad) {
#if RTK_SDL == 3
    SDL_DetachVirtualJoystick(SDL_GetJoystickID(pad));
#else
    SDL_JoystickDetachVirtual(SDL_NumJoysticks() - 1);
    (void)pad;
#endif
}

static uint32_t last_pad;
static bool note_pad(rtk_app *app, const rtk_input *input) {
    (void)app;
    if (input->type == RTK_INPUT_STICK) last_pad = input->pad;
    return false;
}

static void work_the_second_pad(rtk_app *app) {
    static SDL_Joystick *pad;
    const rtk_vec2 left = rtk_app_stick(app, last_pad, RTK_STICK_LEFT),
                   right = rtk_app_stick(app, last_pad, RTK_STICK_RIGHT);
    const bool north = rtk_app_key(app, RTK_PAD_KEY(last_pad, RTK_PAD_NORTH)),
               trigger = rtk_app_key(app, RTK_PAD_KEY(last_pad, RTK_PAD_RIGHT_TRIGGER));
    switch (frames++) {
    case 0:
        plug_in_a_pad();
        pad = plug_in_a_pad();
        break;
    case 2:
        SDL_SetJoystickVirtualAxis(pad, 0, 3000);
        SDL_SetJoystickVirtualAxis(pad, 3, INT16_MIN);
        SDL_SetJoystickVirtualAxis(pad, 5, INT16_MAX);
        SDL_SetJoystickVirtualButton(pad, RTK_PAD_NORTH, true);
        break;
    case 4:
        assert_true(last_pad >= 1 && north && trigger && left.x == 0 && right.x == 0 && right.y == -1);
        assert_false(rtk_app_key(app, RTK_PAD_KEY(last_pad - 1, RTK_PAD_NORTH)));
        unplug(pad);
        break;
    case 6:
        assert_true(!north && !trigger && right.y == 0);
        rtk_app_quit(app);
        break;
    default: break;
    }
}

TEST(a_gamepad_gives_keys_and_sticks_and_lets_go_when_unplugged) {
    rtk_app_desc desc = game();
    desc.handle = note_pad;
    desc.frame = work_the_second_pad;
    SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1"); /* a dummy window has no focus */
    assert_int_equal(rtk_app_run(&desc, 0, NULL), RTK_EXIT_OK);
    assert_int_equal(frames, 7);
}

TEST(a_screenshot_that_cannot_be_written_fails_the_run) {
    test_reports reports = {0};
    rtk_app_desc desc = game();
    desc.reporter = reporter_into(&reports);
    char *argv[] = {"test", "--headless", "--ticks", "1", "--screenshot", "no/such/folder.png", NULL};
    assert_int_equal(rtk_app_run(&desc, 6, argv), RTK_EXIT_FAILURE);
    assert_contains(reports.last.message, "cannot write the screenshot no/such/folder.png");
}

RUN_TESTS(CASE(the_controls_leave_the_render_state_alone_and_still_fill_the_window),
          CASE(sdl_events_reach_the_controls),
          CASE(a_gamepad_gives_keys_and_sticks_and_lets_go_when_unplugged),
          CASE(a_screenshot_that_cannot_be_written_fails_the_run))
