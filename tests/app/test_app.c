/* The runner, on a scripted platform. The game runs at 100 ticks a second. */
#include "app/mixer.h"
#include "files.h"
#include "stage.h"

#define PERFORM(s, ...) assert_int_equal(perform(s, (const cue[]){__VA_ARGS__}, ""), RTK_EXIT_OK)
#define assert_near(value, expected, slack) \
    assert_in_range((value) + 1000, (expected) + 1000 - (slack), (expected) + 1000 + (slack))

TEST(the_tick_rate_holds_at_any_frame_rate) {
    static const int frame_rates[] = {5, 30, 59, 144, 240};
    for (size_t i = 0; i < COUNT(frame_rates); i++) {
        stage *s = new_stage();
        s->desc.tick_rate = 60;
        s->surface.frame_ns = RTK_SECOND / frame_rates[i];
        PERFORM(s, QUIT(30000));
        for (const frame_record *frame = s->frames; frame < s->frames + s->frame_count; frame++)
            assert_true(fabs((double)frame->tick + frame->fraction - 1 - (double)frame->began * 60e-9) <
                        (frame_rates[i] == 59 ? 0.501 : 1e-3));
    }
}

static rtk_rng jitter;
static int64_t refresh_ns;

/* Presenting waits for the display's next refresh, and returns up to 3 ms early or late. */
static void wait_for_the_display(void *window) {
    stage *s = window;
    s->now = (int64_t)s->frame_count * refresh_ns + rtk_rng_int(&jitter, -3000000, 3000000);
}

/* Gives how many frames that were not paused ran another number of ticks than one. */
static int uneven_frames_at(double hertz) {
    stage *s = new_stage();
    rtk_platform platform = *s->desc.platform;
    platform.present = wait_for_the_display;
    refresh_ns = (int64_t)(1e9 / hertz);
    s->desc.platform = &platform;
    s->desc.tick_rate = 60;
    s->surface.frame_ns = 0;
    PERFORM(s, TAP(20000, SPACE), TAP(21000, SPACE), QUIT(61000));
    assert_near(s->walker.tick, 3600, 3);
    int uneven = 0;
    for (size_t i = 1; i < s->frame_count; i++)
        uneven += s->frames[i].live && s->frames[i].tick - s->frames[i - 1].tick != 1;
    return uneven;
}

TEST(on_a_display_of_the_tick_rate_every_frame_runs_one_tick_in_spite_of_jitter) {
    for (uint64_t seed = 0; seed < 10; seed++) {
        jitter = seed;
        assert_int_equal(uneven_frames_at(60), 0);
        assert_in_range(uneven_frames_at(59.94), 1, 4); /* 3.6 ticks a minute have no frame of their own */
    }
}

static uint32_t french_layout(rtk_key key) { return key == RTK_KEY_Q ? 'a' : 0; }

TEST(key_names_follow_the_layout) {
    stage *s = new_stage();
    rtk_platform platform = *s->desc.platform;
    platform.key_character = french_layout;
    s->desc.platform = &platform;
    s->desc.controls.keys[RTK_CONTROL_REWIND] = RTK_KEY_Q;
    PERFORM(s, QUIT(100));
    assert_contains(s->text, "[A] hold to rewind  [Space] pause");
}

static void stall(stage *s) { s->now += 500 * RTK_MILLISECOND; }

TEST(work_per_frame_is_capped_and_play_recovers_after_a_stall) {
    stage *s = new_stage();
    s->tick_ns = 6 * RTK_MILLISECOND;
    PERFORM(s, CALL(1000, stall), QUIT(4000));
    for (size_t i = 1; i < s->frame_count; i++)
        assert_in_range(s->frames[i].tick - s->frames[i - 1].tick, 0, 7);
    assert_near(frame_at(s, 4000)->tick - frame_at(s, 3000)->tick, 100, 1);
    assert_int_equal(frame_at(s, 3500)[1].tick - frame_at(s, 3500)->tick, 1);
}

TEST(held_input_is_recorded_only_when_it_changes) {
    stage *s = new_stage();
    PERFORM(s, DOWN(100, D), UP(600, D), QUIT(1000));
    assert_int_equal(s->walker.x, 50);
    assert_int_equal(s->events, 3);
}

TEST(taps_shorter_than_a_tick_count) {
    stage *s = new_stage();
    s->desc.tick_rate = 10;
    PERFORM(s, TAP(110, D), TAP(520, D), TAP(540, D), QUIT(2000));
    assert_int_equal(s->walker.x, 3);
}

TEST(a_key_does_not_stick_after_a_resume) {
    stage *s = new_stage();
    PERFORM(s, DOWN(0, D), UP(1000, D), DOWN(1200, LEFT), TAP(1500, D), UP(1900, LEFT), QUIT(3000));
    const frame_record *resumed = frame_at(s, 1900);
    assert_int_equal(resumed->tick, 50);
    assert_int_equal(s->walker.x, resumed->x);
    assert_int_equal(s->walker.tick, 160);
    assert_int_equal(frame_at(s, 1910)->end, 51);
    assert_int_equal(s->resumed_from, 120);
    assert_int_equal(s->walker.marks, 1);
}

TEST(play_resumes_only_when_every_hold_has_ended) {
    stage *s = new_stage();
    PERFORM(s, DOWN(1000, LEFT), DOWN(1500, RIGHT), UP(1600, RIGHT), UP(1800, LEFT), TAP(1900, SPACE),
            DOWN(2000, RIGHT), QUIT(2100));
    assert_int_equal(frame_at(s, 1800)->tick, 40);
    assert_int_equal(frame_at(s, 1800)->end, 100);
    assert_int_equal(s->walker.tick, 50);
    assert_true(frame_at(s, 2100)->fraction == 1);
}

static bool take_releases(rtk_app *app, const rtk_input *input) {
    return (void)app, input->type == RTK_INPUT_KEY && !input->down;
}

TEST(a_release_counts_even_if_the_game_takes_it) {
    stage *s = new_stage();
    s->desc.handle = take_releases;
    PERFORM(s, DOWN(0, D), UP(100, D), DOWN(1000, LEFT), UP(1100, LEFT), QUIT(1200));
    assert_int_equal(s->walker.tick, 100);
    assert_int_equal(s->walker.x, 10);
}

TEST(rewind_speed_does_not_follow_the_pointer) {
    cue script[203] = {DOWN(3000, LEFT)};
    for (int i = 1; i <= 200; i++) script[i] = (cue)MOVE(3000 + 2 * i, (float)i, 100);
    script[201] = (cue)QUIT(4000);
    stage *s = new_stage();
    assert_int_equal(perform(s, script, ""), RTK_EXIT_OK);
    assert_int_equal(frame_at(s, 3500)->tick, 250);
    assert_int_equal(frame_at(s, 4000)->tick, 200);
}

TEST(the_past_plays_back_as_recorded_and_then_goes_live) {
    stage *s = new_stage();
    PERFORM(s, DOWN(200, D), UP(500, D), TAP(1000, HOME), TAP(1100, SPACE), DOWN(1150, D), QUIT(2300));
    assert_int_equal(frame_at(s, 1100)->tick, 0);
    assert_false(frame_at(s, 2000)->live);
    assert_int_equal(frame_at(s, 2100)->x, 30);
    assert_true(frame_at(s, 2200)->live);
    assert_int_equal(s->walker.x, 50);
}

TEST(keys_step_reverse_and_go_to_the_ends) {
    stage *s = new_stage();
    PERFORM(s, TAP(1000, SPACE), TAP(1100, COMMA), TAP(1100, COMMA), TAP(1200, PERIOD), TAP(1300, END),
            TAP(1400, PERIOD), TAP(1500, R), DOWN(3000, RIGHT), UP(3200, RIGHT), TAP(3300, ENTER),
            QUIT(3400));
    static const int64_t expected[][2] = {{1100, 100}, {1200, 98}, {1300, 99}, {1400, 100}, {1500, 101},
                                          {2000, 51},  {3000, 0},  {3300, 20}, {3400, 30}};
    for (size_t i = 0; i < COUNT(expected); i++)
        assert_int_equal(frame_at(s, expected[i][0])->tick, expected[i][1]);
    assert_int_equal(frame_at(s, 3400)->end, 30);
}

TEST(speed_goes_from_an_eighth_to_sixteen) {
    stage *s = new_stage();
    PERFORM(s, TAP(0, MINUS), TAP(0, MINUS), TAP(0, MINUS), TAP(0, MINUS), TAP(8000, EQUALS),
            TAP(8000, EQUALS), TAP(8000, EQUALS), TAP(8000, EQUALS), TAP(8000, EQUALS), TAP(8000, EQUALS),
            TAP(8000, EQUALS), TAP(8000, EQUALS), QUIT(9000));
    assert_near(frame_at(s, 8000)->tick, 100, 1);
    assert_near(frame_at(s, 9000)->tick, 1700, 1);
    assert_contains(s->text, "|16x|");
}

TEST(dragging_the_bar_travels_and_letting_go_resumes) {
    stage *s = new_stage();
    PERFORM(s, MOUSE(2000, true, 500, 558), MOVE(2100, 257, 100), MOVE(2200, -50, 100), MOVE(2300, 743, 0),
            MOUSE(2400, false, 743, 0), MOUSE(2500, true, 105, 583), QUIT(2600));
    assert_int_equal(frame_at(s, 2100)->tick, 100);
    assert_int_equal(frame_at(s, 2200)->tick, 50);
    assert_int_equal(frame_at(s, 2300)->tick, 0);
    assert_int_equal(frame_at(s, 2400)->tick, 150);
    assert_int_equal(frame_at(s, 2600)->end, 160);
    assert_contains(s->text, "Paused|branch 1  0:01.60 / 0:01.60  tick 160|[Space] play or pause");
}

TEST(keys_can_be_changed_or_switched_off) {
    stage *s = new_stage();
    s->desc.controls =
        (rtk_controls_desc){.keys = {[RTK_CONTROL_REWIND] = RTK_KEY_R, [RTK_CONTROL_PLAY] = RTK_KEY_NONE}};
    PERFORM(s, TAP(100, SPACE), DOWN(200, LEFT), DOWN(1000, R), UP(1300, R), QUIT(1400));
    assert_int_equal(frame_at(s, 1000)->tick, 100);
    assert_int_equal(frame_at(s, 1400)->tick, 80);
    s = new_stage();
    s->desc.controls = (rtk_controls_desc){.no_default_keys = true, .hidden = true};
    PERFORM(s, TAP(100, SPACE), MOUSE(200, true, 500, 599), QUIT(1000));
    assert_int_equal(s->walker.tick, 100);
    assert_string_equal(s->text, "");
}

TEST(the_bar_fits_any_window) {
    static const rtk_vec2 sizes[] = {{160, 120}, {320, 900}, {3840, 2160}, {2000, 60}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        stage *s = new_stage();
        s->surface.size = sizes[i];
        PERFORM(s, QUIT(100));
        const rtk_box window = {{0, sizes[i].y * 0.6f}, {sizes[i].x + 2, sizes[i].y + 1}};
        assert_true(rtk_box_contains(window, s->ink.low) && rtk_box_contains(window, s->ink.high));
        assert_contains(s->text, "tick 10");
    }
}

static void seek_to_30(stage *s) { rtk_app_seek(s->app, 30); }
static void run_backwards(stage *s) { rtk_app_play(s->app, -0.5f); }
static void resume(stage *s) { rtk_app_resume(s->app); }
static void restart_at_5(stage *s) {
    rtk_app_seek(s->app, 5);
    rtk_app_resume(s->app);
}

TEST(a_game_can_travel_from_its_own_code) {
    stage *s = new_stage();
    PERFORM(s, CALL(1000, seek_to_30), CALL(1100, run_backwards), CALL(1300, resume),
            CALL(1500, restart_at_5), QUIT(1600));
    assert_int_equal(frame_at(s, 1100)->tick, 30);
    assert_int_equal(frame_at(s, 1300)->tick, 20);
    assert_int_equal(frame_at(s, 1500)->end, 40);
    assert_int_equal(frame_at(s, 1600)->end, 15);
    assert_int_equal(s->resumed_from, 40);
}

static void grow_slow(stage *s) { s->tick_ns = 5 * RTK_MILLISECOND; }

TEST(a_long_seek_yields_shows_progress_and_gives_way_to_a_newer_one) {
    stage *s = new_stage();
    /* Ticks cost nothing and checkpoints no less, so few are made. */
    s->capture_ns = RTK_MILLISECOND;
    PERFORM(s, TAP(9000, SPACE), CALL(9000, grow_slow), MOUSE(9100, true, 900, 558),
            MOUSE(9100, false, 900, 558), QUIT(9600));
    assert_contains(s->text, "Seeking");
    assert_contains(s->text, "tick 820|1");
    assert_contains(s->text, "%|");
    for (const frame_record *frame = frame_at(s, 9100); frame + 1 < s->frames + s->frame_count; frame++)
        assert_in_range(frame[1].began - frame->began, 0, 45 * RTK_MILLISECOND);

    s = new_stage();
    s->capture_ns = RTK_MILLISECOND;
    PERFORM(s, TAP(9000, SPACE), CALL(9000, grow_slow), MOUSE(9100, true, 900, 558), MOVE(9300, 68, 558),
            MOUSE(9300, false, 68, 558), QUIT(9600));
    assert_int_equal(s->walker.tick, 50);
}

TEST(bookmarks_and_branches_have_keys) {
    stage *s = new_stage();
    PERFORM(s, TAP(300, B), DOWN(500, D), TAP(800, B), DOWN(1000, LEFT), UP(1000, D), UP(1600, LEFT),
            TAP(2100, LEFT_BRACKET), TAP(2200, PAGE_UP), TAP(2300, RIGHT_BRACKET), TAP(2400, PAGE_UP),
            TAP(2500, PAGE_DOWN), QUIT(2600));
    assert_true(frame_at(s, 2100)->tick == 90 && frame_at(s, 2100)->x == 0);
    assert_true(frame_at(s, 2200)->tick == 90 && frame_at(s, 2200)->x == 40);
    assert_int_equal(frame_at(s, 2300)->tick, 80);
    assert_int_equal(frame_at(s, 2500)->tick, 30);
    assert_int_equal(s->walker.tick, 30); /* the later bookmark is on the other branch */
    assert_contains(s->text, "branch 1");
}

static void remove_the_press(stage *s) {
    const rtk_change change = {RTK_CHANGE_REMOVE, 10};
    OK(rtk_timeline_edit(rtk_app_timeline(s->app), &change, 1, RTK_EDIT_IN_PLACE, &error));
}

TEST(a_sound_plays_once_and_stops_when_cancelled) {
    stage *s = new_stage();
    PERFORM(s, DOWN(100, D), UP(110, D), TAP(1000, SPACE), TAP(1100, HOME), TAP(1200, END), QUIT(2000));
    assert_int_equal(s->samples_played, STEP_SAMPLES);
    s = new_stage();
    PERFORM(s, DOWN(100, D), UP(110, D), CALL(200, remove_the_press), QUIT(2000));
    assert_in_range(s->samples_played, RTK_SAMPLE_RATE / 10, RTK_SAMPLE_RATE / 6);
}

static void click(stage *s) {
    static const float samples[100];
    rtk_app_sound(s->app, NULL, (rtk_sound){samples, COUNT(samples)});
}

TEST(sounds_pan_fade_loop_and_stop) {
    static const float ramp[] = {0.25f, 0.5f, 1},
                       expected[] = {0.25f, 0.125f, 0.5f, 0.25f, 0.125f, 0.0625f, 0.25f, 0.125f};
    rtk_mixer mixer = {0};
    float out[8];
    rtk_mixer_start(&mixer, 1, (rtk_sound){ramp, 3, .fade = 0.5f, .pan = -0.5f, .loops = true}, 4);
    assert_int_equal(rtk_mixer_mix(&mixer, out, 4), 4);
    assert_memory_equal(out, expected, sizeof out);
    for (int i = 0; i < 2 * RTK_VOICES; i++) rtk_mixer_start(&mixer, 2, (rtk_sound){expected, 1}, 0);
    assert_int_equal(rtk_mixer_mix(&mixer, out, 4), 4);
    rtk_mixer_stop(&mixer, 0, ramp);
    assert_int_equal(rtk_mixer_mix(&mixer, out, 4), 0);
}

static void respawn(stage *s) {
    rtk_app_seek(s->app, 10);
    rtk_app_record(s->app, (rtk_event){.type = EVENT_MARK});
    rtk_app_resume(s->app);
}

TEST(an_event_waits_for_a_seek_in_progress) {
    stage *s = new_stage();
    s->desc.resumed = NULL;
    PERFORM(s, CALL(500, respawn), QUIT(600));
    assert_true(s->walker.marks == 1 && s->walker.tick < 25 && frame_at(s, 600)->live);
}

static void save(stage *s) { OK(rtk_app_save(s->app, scratch(0), &error)); }
static void load(stage *s) {
    FAILS(rtk_app_load(s->app, "no such save", &error), RTK_ERROR_SYSTEM, "no such save");
    OK(rtk_app_load(s->app, scratch(0), &error));
    assert_true(s->walker.x == frame_at(s, 300)->x &&
                rtk_timeline_base(rtk_app_timeline(s->app)) == frame_at(s, 300)->tick);
}

TEST(a_loaded_game_goes_live_with_no_key_stuck_and_both_recordings_verify) {
    char flags[2][256];
    stage *s = new_stage();
    remove("walker-loaded-1.rtk");
    snprintf(flags[0], sizeof *flags, "--check --record '%s'", scratch(1));
    const cue script[] = {DOWN(0, D),   CALL(300, save), UP(600, D), TAP(700, SPACE),
                          TAP(710, F1), CALL(800, load), QUIT(1000)};
    assert_int_equal(perform(s, script, flags[0]), RTK_EXIT_OK);
    assert_contains(s->reports.last.message, "goes on in walker-loaded-1.rtk");
    const Walker end = s->walker;
    assert_true(end.x == frame_at(s, 300)->x && end.tick > 45 && end.tick < 55);
    snprintf(flags[1], sizeof *flags, "--verify --replay '%s'", scratch(1));
    assert_int_equal(perform(s = new_stage(), NULL, flags[1]), RTK_EXIT_OK);
    assert_in_range(s->walker.x, 58, 62);
    assert_int_equal(perform(s = new_stage(), NULL, "--verify --replay walker-loaded-1.rtk"), RTK_EXIT_OK);
    assert_true(s->walker.x == end.x && s->walker.tick == end.tick && remove("walker-loaded-1.rtk") == 0);
}

TEST(a_number_flag_with_no_range_takes_any) {
    int64_t number = 0;
    stage *s = new_stage();
    s->desc.flags = &(rtk_flag){"depth", .number = &number};
    s->desc.flag_count = 1;
    assert_int_equal(perform(s, NULL, "--headless --ticks 1 --depth -5"), RTK_EXIT_OK);
    assert_true(number == -5);
}

TEST(a_sound_needs_no_effect) {
    stage *s = new_stage();
    s->desc.effect = NULL;
    PERFORM(s, CALL(100, click), QUIT(500));
    assert_int_equal(s->samples_played, 100);
}

TEST(hidden_controls_leave_their_keys_to_the_game_until_they_are_brought_out) {
    stage *s = new_stage();
    s->desc.controls = (rtk_controls_desc){.hidden = true, .keys[RTK_CONTROL_START] = RTK_KEY_Q};
    PERFORM(s, TAP(100, SPACE), TAP(200, F2), TAP(300, SPACE), TAP(400, SPACE), TAP(500, F2), TAP(600, SPACE),
            TAP(700, F1), TAP(800, SPACE), TAP(900, F1), TAP(1000, Q), QUIT(1100));
    assert_true(frame_at(s, 200)->live && !frame_at(s, 400)->live && frame_at(s, 700)->live &&
                !frame_at(s, 900)->live);
    assert_int_equal(frame_at(s, 1100)->tick, 0);
}

static rtk_box follow(rtk_app *app) {
    const float x = (float)rtk_timeline_tick(rtk_app_timeline(app));
    return (rtk_box){{x, 0}, {x + 20, 12}};
}

static void check_the_pointer(stage *s) {
    rtk_vec2 pointer;
    assert_true(rtk_app_pointer(s->app, &pointer) && rtk_app_view(s->app).low.x == (float)s->walker.tick);
    assert_true(fabsf(pointer.x - (float)s->walker.tick - 5) < 0.01f && fabsf(pointer.y - 4) < 0.01f);
}

TEST(the_pointer_follows_the_camera) {
    stage *s = new_stage();
    s->desc.camera = follow;
    s->desc.controls.hidden = true;
    PERFORM(s, MOVE(100, s->surface.size.x / 4, s->surface.size.y / 3), CALL(500, check_the_pointer),
            QUIT(600));
}

TEST(bad_flags_are_named) {
    static const char *const cases[][2] = {
        {"--bogus", "no flag --bogus"},
        {"-x", "no flag -x"},
        {"--headless=1", "--headless takes no value"},
        {"--ticks", "--ticks needs a value"},
        {"--ticks 12x", "not \"12x\""},
        {"--ticks=-1", "from 0 to"},
        {"--seed 99999999999999999999", "--seed takes a whole number"},
        {"--threads 0", "from 1 to 256"},
        {"--headless stray", "\"stray\" is not a flag"},
        {"--record --force", "--record needs a value, and --force looks like a flag"},
        {"--tick 3", "no flag --tick"},
        {"--host 0 --key-file nowhere", "cannot read the key in nowhere"},
        {"--seek 3", "--seek needs --ticks"},
        {"--ticks 5 --seek 6", "past the last tick, 5"},
        {"--autoplay", "no bot"}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        stage *s = new_stage();
        assert_int_equal(perform(s, NULL, cases[i][0]), RTK_EXIT_FAILURE);
        assert_contains(s->reports.last.message, cases[i][1]);
    }
}

TEST(each_failed_allocation_ends_the_run_with_a_message_or_goes_unnoticed) {
    const cue script[] = {DOWN(0, D), DOWN(700, LEFT), UP(800, LEFT), QUIT(900)};
    for (size_t fail_at = 1;; fail_at++) {
        stage *s = new_stage();
        s->heap.fail_at = fail_at;
        if (perform(s, script, "") == RTK_EXIT_OK)
            assert_int_equal(s->walker.x, 70);
        else
            assert_int_equal(s->reports.last.status, RTK_ERROR_MEMORY);
        if (!s->heap.failures) break;
    }
}

RUN_TESTS(CASE(the_tick_rate_holds_at_any_frame_rate),
          CASE(on_a_display_of_the_tick_rate_every_frame_runs_one_tick_in_spite_of_jitter),
          CASE(key_names_follow_the_layout), CASE(work_per_frame_is_capped_and_play_recovers_after_a_stall),
          CASE(held_input_is_recorded_only_when_it_changes), CASE(taps_shorter_than_a_tick_count),
          CASE(a_key_does_not_stick_after_a_resume), CASE(play_resumes_only_when_every_hold_has_ended),
          CASE(a_release_counts_even_if_the_game_takes_it), CASE(rewind_speed_does_not_follow_the_pointer),
          CASE(the_past_plays_back_as_recorded_and_then_goes_live),
          CASE(keys_step_reverse_and_go_to_the_ends), CASE(speed_goes_from_an_eighth_to_sixteen),
          CASE(dragging_the_bar_travels_and_letting_go_resumes), CASE(keys_can_be_changed_or_switched_off),
          CASE(the_bar_fits_any_window), CASE(a_game_can_travel_from_its_own_code),
          CASE(a_long_seek_yields_shows_progress_and_gives_way_to_a_newer_one),
          CASE(bookmarks_and_branches_have_keys), CASE(a_sound_plays_once_and_stops_when_cancelled),
          CASE(sounds_pan_fade_loop_and_stop), CASE(an_event_waits_for_a_seek_in_progress),
          FILE_CASE(a_loaded_game_goes_live_with_no_key_stuck_and_both_recordings_verify),
          CASE(a_number_flag_with_no_range_takes_any), CASE(a_sound_needs_no_effect),
          CASE(hidden_controls_leave_their_keys_to_the_game_until_they_are_brought_out),
          CASE(the_pointer_follows_the_camera), CASE(bad_flags_are_named),
          CASE(each_failed_allocation_ends_the_run_with_a_message_or_goes_unnoticed))
