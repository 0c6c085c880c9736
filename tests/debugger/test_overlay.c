/* The debugger's overlay, driven on a platform with no window. */
#include "melee.h"
#include "stage.h"

#define TYPE(ms, words) \
    { \
        ms, { .type = RTK_INPUT_TEXT, .text = (words) } \
    }

TEST(find_goes_to_the_tick_and_why_names_the_event) {
    stage *s = new_stage();
    const cue script[] = {DOWN(300, D),        UP(500, D),      TAP(900, SPACE),
                          TAP(900, F1),        TAP(950, F),     TYPE(960, "Walker.x >= 5x"),
                          TAP(960, BACKSPACE), TAP(970, ENTER), TAP(1100, DOWN),
                          TAP(1100, W),        QUIT(1300)};
    assert_int_equal(perform(s, script, ""), 0);
    assert_int_equal(frame_at(s, 1090)->x, 5);
    assert_true(s->walker.x == 0 && s->walker.speed == 1);
    assert_contains(s->text, "Walker.speed went from 0 to 1 by");
    assert_contains(s->text, "Pad from source 0.");
}

TEST(an_edit_is_recorded_and_lasts_through_a_seek) {
    stage *s = new_stage();
    const cue script[] = {TAP(500, SPACE), TAP(550, DOWN), TAP(550, DOWN), TAP(560, E), TYPE(570, "77"),
                          TAP(580, ENTER), TAP(600, HOME), TAP(700, END),  QUIT(800)};
    assert_int_equal(perform(s, script, "--inspect"), 0);
    assert_true(frame_at(s, 690)->x == 0 && s->walker.x == 77 && s->events == 2);
}

TEST(in_live_play_the_keys_stay_the_games) {
    stage *s = new_stage();
    const cue script[] = {TAP(100, F), DOWN(200, D), QUIT(300)};
    assert_int_equal(perform(s, script, "--inspect"), 0);
    assert_in_range(s->walker.x, 8, 11);
}

static void expect_open(stage *s) { assert_true(rtk_debugger_is_open(rtk_app_debugger(s->app))); }

TEST(find_on_the_command_line_pauses_live_play_and_opens_it) {
    stage *s = new_stage();
    const cue script[] = {DOWN(100, D), CALL(800, expect_open), QUIT(900)};
    assert_int_equal(perform(s, script, "--find Walker.x==12"), 0);
    assert_int_equal(s->walker.x, 12);
}

static rtk_input random_input(rtk_rng *rng, rtk_vec2 size) {
    static const rtk_key keys[] = {RTK_KEY_SPACE,  RTK_KEY_ENTER,  RTK_KEY_LEFT,
                                   RTK_KEY_COMMA,  RTK_KEY_PERIOD, RTK_KEY_HOME,
                                   RTK_KEY_END,    RTK_KEY_B,      RTK_KEY_LEFT_BRACKET,
                                   RTK_KEY_UP,     RTK_KEY_DOWN,   RTK_KEY_W,
                                   RTK_KEY_E,      RTK_KEY_F,      RTK_KEY_P,
                                   RTK_KEY_TAB,    RTK_KEY_ESCAPE, RTK_KEY_BACKSPACE,
                                   RTK_KEY_DELETE, RTK_KEY_ENTER};
    static const char *const texts[] = {"Red.spin > 3", "1", "-7.5", "count(Blue) > 4", "\xc3\xa9"};
    const int32_t choice = rtk_rng_int(rng, 0, 99);
    rtk_input input = {.type = RTK_INPUT_KEY,
                       .pointer = rtk_rng_point(rng, (rtk_box){{0, 0}, size}),
                       .text = texts[choice % COUNT(texts)],
                       .wheel = (float)(choice % 5 - 2)};
    input.down = rtk_rng_int(rng, 0, 2) > 0;
    input.key = choice < 30 ? RTK_KEY_MOUSE_LEFT : choice == 30 ? RTK_KEY_F1 : keys[choice % COUNT(keys)];
    if (choice >= 80)
        input.type = choice < 87 ? RTK_INPUT_MOTION : choice < 94 ? RTK_INPUT_WHEEL : RTK_INPUT_TEXT;
    return input;
}

static void melee_on_stage(rtk_world *world, void *user) {
    (void)user;
    melee_setup(world, &(int64_t){60});
}

TEST(random_input_at_any_window_size_never_breaks_the_run_or_its_history) {
    static const rtk_surface surfaces[] = {
        {{1280, 720}, 1}, {{3840, 2160}, 2}, {{300, 200}, 1}, {{9, 900}, 1}};
    static cue script[1500];
    for (uint64_t seed = 0; seed < 8; seed++) {
        stage *s = new_stage();
        rtk_rng rng = seed;
        s->surface.size = surfaces[seed % 4].size;
        s->surface.density = surfaces[seed % 4].density;
        s->desc = (rtk_app_desc){.name = "melee",
                                 .user = s,
                                 .bounds = melee_box,
                                 .setup = melee_on_stage,
                                 .frame = s->desc.frame,
                                 .platform = s->desc.platform,
                                 .allocator = s->desc.allocator,
                                 .clock = s->desc.clock,
                                 .reporter = s->desc.reporter};
        for (size_t i = 0; i < COUNT(script); i++)
            script[i] = (cue){500 + 6 * (int64_t)i, random_input(&rng, s->surface.size)};
        script[COUNT(script) - 1].input.type = RTK_INPUT_QUIT;
        assert_int_equal(perform(s, script, "--inspect --threads 1 --seed 1"), 0);
        assert_int_equal(s->reports.count, 0);
    }
}

RUN_TESTS(CASE(find_goes_to_the_tick_and_why_names_the_event),
          CASE(an_edit_is_recorded_and_lasts_through_a_seek), CASE(in_live_play_the_keys_stay_the_games),
          CASE(find_on_the_command_line_pauses_live_play_and_opens_it),
          CASE(random_input_at_any_window_size_never_breaks_the_run_or_its_history))
