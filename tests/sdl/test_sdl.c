/* The runner on SDL's dummy driver. Built for SDL2 and for SDL3. */
#include "support.h"

#include <retick/sdl.h>

#include "sdl/compat.h"

#if RTK_SDL == 2
#define SDL_SetJoystickVirtualAxis SDL_JoystickSetVirtualAxis
#define SDL_SetJoystickVirtualButton SDL_JoystickSetVirtualButton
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

/* The last frame's pixels, three bytes each, for stbi_image_free(). */
static void *screenshot_of(const rtk_app_desc *desc) {
    char *path = RTK_SDL == 2 ? "sdl2.png" : "sdl3.png",
         *argv[] = {"test", "--ticks", "50", "--force", "--screenshot", path, NULL};
    assert_int_equal(rtk_app_run(desc, 6, argv), RTK_EXIT_OK);
    int width, height, channels;
    void *pixels = stbi_load(path, &width, &height, &channels, 3);
    assert_true(pixels && width == 1280 && height == 720);
    assert_int_equal(remove(path), 0);
    return pixels;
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
    rtk_app_desc desc = game();
    desc.bounds = (rtk_box){{0, 0}, {10, 10}};
    desc.background = 0x0000ffff;
    desc.draw = draw_with_odd_state;
    desc.user = &with_target;
    uint8_t(*pixels)[1280][3] = screenshot_of(&desc);
    assert_true(frames >= 2);
    assert_memory_equal(pixels[300][600], "\xff\0\0", 3);
    assert_memory_equal(pixels[300][700], "\0\0\xff", 3);
    assert_memory_equal(pixels[718][1278], "\x14\x17\x1f", 3);
    stbi_image_free(pixels);
}

TEST(the_controls_leave_the_render_state_alone_and_still_fill_the_window) {
    check_odd_state(false);
    check_odd_state(true);
}

/* Each covers the window: a disc, then its left two thirds a box, then its left third a triangle. */
static void draw_huge_shapes(rtk_app *app, rtk_canvas *canvas) {
    const float size = *(const float *)rtk_app_user(app);
    rtk_canvas_disc(canvas, (rtk_vec2){640 - size / 3, 360}, size + 1000, 0x00ff00ff);
    rtk_canvas_gradient(canvas, (rtk_box){{-size, -size}, {850, size}}, 0x0000ffff, 0x0000ffff);
    rtk_canvas_triangle(canvas, (rtk_vec2){425, -size}, (rtk_vec2){425, size}, (rtk_vec2){-size, 0},
                        0xff0000ff);
}

TEST(shapes_far_larger_than_the_window_are_drawn) {
    static const float sizes[] = {2e3f, 4e4f, 3e7f};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        float size = sizes[i];
        rtk_app_desc desc = game();
        desc.draw = draw_huge_shapes;
        desc.user = &size;
        uint8_t(*pixels)[1280][3] = screenshot_of(&desc);
        for (int y = 5; y < 650; y += 31)
            for (int x = 5; x < 1280; x += 31)
                assert_true(pixels[y][x][x < 425 ? 0 : x < 850 ? 2 : 1] >= 250);
        stbi_image_free(pixels);
    }
}

TEST(the_font_texture_is_made_again_after_the_render_device_is_reset) {
    SDL_Surface *memory = SDL_CreateSurface(8, 8, SDL_PIXELFORMAT_XRGB8888);
    rtk_sdl_painter painter = {.renderer = SDL_CreateSoftwareRenderer(memory)};
    static const uint8_t atlas[RTK_ATLAS_SIZE];
    const rtk_mesh mesh = {.atlas = atlas, .atlas_rows = 1};
    OK(rtk_sdl_painter_draw(&painter, &mesh, &error));
    assert_non_null(painter.texture_);
    const rtk_input input = rtk_sdl_translate(&(SDL_Event){.type = SDL_EVENT_RENDER_DEVICE_RESET}, &painter);
    assert_true(input.type == RTK_INPUT_EXPOSE && !painter.texture_);
    OK(rtk_sdl_painter_draw(&painter, &mesh, &error));
    assert_non_null(painter.texture_);
    rtk_sdl_painter_free(&painter);
    SDL_DestroyRenderer(painter.renderer);
    SDL_DestroySurface(memory);
}

TEST(a_painter_tells_apart_two_atlases_of_one_revision) {
    SDL_Surface *memory = SDL_CreateSurface(8, 8, SDL_PIXELFORMAT_XRGB8888);
    rtk_sdl_painter painter = {.renderer = SDL_CreateSoftwareRenderer(memory)};
    static uint8_t atlases[2][4 * RTK_ATLAS_SIZE];
    memset(atlases[1], 255, sizeof atlases[1]);
    const rtk_vertex vertices[] = {{{0, 0}, {0, 0}, {255, 0, 0, 255}},
                                   {{16, 0}, {0.002f, 0}, {255, 0, 0, 255}},
                                   {{0, 16}, {0, 0.002f}, {255, 0, 0, 255}}};
    for (size_t i = 0; i < COUNT(atlases); i++) {
        const rtk_mesh mesh = {&(rtk_batch){vertices, 3, true}, 1, atlases[i], 4, 1};
        OK(rtk_sdl_painter_draw(&painter, &mesh, &error));
        SDL_RenderPresent(painter.renderer);
        assert_int_equal(((const uint32_t *)memory->pixels)[2 * 8 + 2] & 0xffffff, i ? 0xff0000 : 0);
    }
    rtk_sdl_painter_free(&painter);
    SDL_DestroyRenderer(painter.renderer);
    SDL_DestroySurface(memory);
}

TEST(a_window_with_no_renderer_gives_input_and_a_view) {
    assert_true(RTK_SDL_OK(SDL_Init(SDL_INIT_VIDEO)));
#if RTK_SDL == 3
    SDL_Window *window = SDL_CreateWindow("test", 320, 200, 0);
#else
    SDL_Window *window = SDL_CreateWindow("test", 0, 0, 320, 200, 0);
#endif
    const rtk_view view = rtk_sdl_window_view(window);
    assert_true(view.size.x == 320 && view.size.y == 200 && view.density == 1);

    const SDL_Event click = {.button = {.type = SDL_EVENT_MOUSE_BUTTON_DOWN,
                                        .windowID = SDL_GetWindowID(window),
                                        .button = SDL_BUTTON_RIGHT,
                                        .x = 30,
                                        .y = 40}};
    const rtk_input input = rtk_sdl_translate(&click, NULL);
    assert_true(input.type == RTK_INPUT_KEY && input.key == RTK_KEY_MOUSE_RIGHT && input.down);
    assert_true(input.pointer.x == 30 && input.pointer.y == 40 && input.native == &click);
    assert_int_equal(rtk_sdl_translate(&(SDL_Event){.type = SDL_EVENT_RENDER_DEVICE_RESET}, NULL).type,
                     RTK_INPUT_EXPOSE);
    SDL_DestroyWindow(window);
    SDL_Quit();
}

static void switch_text_on(rtk_app *app) {
#if RTK_SDL == 3
    const bool is_on = SDL_TextInputActive(SDL_GetRenderWindow(rtk_sdl_renderer(app)));
#else
    const bool is_on = SDL_IsTextInputActive();
    assert_string_equal(SDL_GetHint(SDL_HINT_GAMECONTROLLER_USE_BUTTON_LABELS), "0");
#endif
    assert_true(is_on == (frames == 1));
    assert_int_equal(rtk_sdl_platform()->key_character(RTK_KEY_COMMA), ',');
    assert_int_equal(rtk_sdl_platform()->key_character(RTK_KEY_F1), 0);
    rtk_app_want_text(app, frames == 0);
    if (++frames == 3) rtk_app_quit(app);
}

TEST(text_input_is_on_only_while_it_is_wanted) {
    rtk_app_desc desc = game();
    desc.frame = switch_text_on;
    assert_int_equal(rtk_app_run(&desc, 0, NULL), RTK_EXIT_OK);
    assert_int_equal(frames, 3);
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
    assert_contains(reports.last.message, "cannot write no/such/folder.png");
}

RUN_TESTS(CASE(the_controls_leave_the_render_state_alone_and_still_fill_the_window),
          CASE(shapes_far_larger_than_the_window_are_drawn),
          CASE(the_font_texture_is_made_again_after_the_render_device_is_reset),
          CASE(a_painter_tells_apart_two_atlases_of_one_revision),
          CASE(a_window_with_no_renderer_gives_input_and_a_view),
          CASE(text_input_is_on_only_while_it_is_wanted), CASE(sdl_events_reach_the_controls),
          CASE(a_gamepad_gives_keys_and_sticks_and_lets_go_when_unplugged),
          CASE(a_screenshot_that_cannot_be_written_fails_the_run))
