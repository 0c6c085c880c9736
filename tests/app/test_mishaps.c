/* What goes wrong around a game does not end it, and replaces no file. */
#include "files.h"
#include "stage.h"

static size_t failing_call;
static bool has_failed;

static void fail_one_allocation(stage *s) { s->heap.fail_at = s->heap.calls + failing_call; }
static void stop_failing(stage *s) {
    has_failed = s->heap.failures > 0;
    s->heap.fail_at = 0;
}

static void save(stage *s) { OK(rtk_app_save(s->app, scratch(0), &error)); }

static void load_and_save_with_little_memory(stage *s) {
    const Walker before = s->walker;
    fail_one_allocation(s);
    const bool is_loaded = rtk_app_load(s->app, scratch(0), &error);
    assert_int_equal(s->walker.x, is_loaded ? 20 : before.x);
    rtk_app_save(s->app, scratch(2), &error);
    stop_failing(s);
}

TEST(a_load_or_a_save_may_fail_at_any_allocation_and_the_game_plays_on) {
    const cue script[] = {DOWN(0, D), CALL(200, save), CALL(400, load_and_save_with_little_memory),
                          QUIT(600)};
    char flags[128];
    snprintf(flags, sizeof flags, "--force --record '%s'", scratch(1));
    for (failing_call = 1, has_failed = true; has_failed; failing_call++) {
        stage *s = new_stage();
        s->desc.name = "mishap";
        const int status = perform(s, script, flags);
        remove("mishap-loaded-1.rtk");
        assert_true(s->walker.x == 40 || s->walker.x == 60);
        /* Only a recording that was lost shows in the status. */
        assert_true(status == RTK_EXIT_OK || (status == RTK_EXIT_FAILURE && s->reports.count > 0));
    }
    assert_true(failing_call > 10);
}

static bool starve_at_b(rtk_app *app, const rtk_input *input) {
    failing_call = 1;
    if (input->key == RTK_KEY_B && input->down) fail_one_allocation(rtk_app_user(app));
    return false;
}

TEST(a_bookmark_that_fails_is_reported_and_the_game_plays_on) {
    stage *s = new_stage();
    s->desc.handle = starve_at_b;
    const cue script[] = {TAP(100, SPACE), TAP(200, B), TAP(300, SPACE), QUIT(500)};
    assert_int_equal(perform(s, script, ""), RTK_EXIT_OK);
    assert_int_equal(s->walker.tick, 30);
    assert_contains(s->reports.last.message, "bookmark");
}

TEST(a_screenshot_replaces_no_file_unasked) {
    char flags[256];
    uint8_t bytes[8];
    write_file(scratch(0), (const uint8_t *)"kept", 4);
    stage *s = new_stage();
    snprintf(flags, sizeof flags, "--ticks 1 --screenshot '%s'", scratch(0));
    assert_int_equal(perform(s, NULL, flags), RTK_EXIT_FAILURE);
    assert_contains(s->reports.last.message, "--force replaces it");
    assert_int_equal(read_file(scratch(0), bytes, sizeof bytes), 4);

    snprintf(flags, sizeof flags, "--ticks 1 --force --screenshot '%s' --record '%s'", scratch(1),
             scratch(1));
    assert_int_equal(perform(s = new_stage(), NULL, flags), RTK_EXIT_FAILURE);
    assert_contains(s->reports.last.message, "the same file");
}

static void (*walk)(void *state, const rtk_step *step);
static bool is_loading, quits_while_loading;

/* One tick of the past outlasts the time between two reports of progress, and input comes meanwhile. */
static void walk_slowly(void *state, const rtk_step *step) {
    walk(state, step);
    if (!is_loading || step->tick != 10) return;
    usleep(60000);
    ((stage *)state)->now += 20 * RTK_MILLISECOND;
}

static void load_the_past(stage *s) {
    is_loading = true;
    assert_int_equal(rtk_app_load(s->app, scratch(0), &error), !quits_while_loading);
    is_loading = false;
    if (!quits_while_loading) assert_contains(s->text, "Loading, ");
}

TEST(a_window_shows_a_bar_and_answers_while_a_past_is_replayed) {
    const cue release[] = {DOWN(0, D), CALL(200, save), CALL(400, load_the_past), UP(410, D), QUIT(600)},
              quit[] = {DOWN(0, D), CALL(200, save), CALL(400, load_the_past), QUIT(410)};
    for (int i = 0; i < 2; i++) {
        stage *s = new_stage();
        quits_while_loading = i;
        walk = s->desc.sim.tick;
        s->desc.sim.tick = walk_slowly;
        OK(rtk_heap_create(&(rtk_heap_desc){.reserve = 1 << 20}, &s->desc.sim.heap, &error));
        assert_int_equal(perform(s, quits_while_loading ? quit : release, ""), RTK_EXIT_OK);
        assert_int_equal(s->walker.x, quits_while_loading ? 40 : 20);
        rtk_heap_destroy(s->desc.sim.heap);
    }
}

RUN_TESTS(FILE_CASE(a_window_shows_a_bar_and_answers_while_a_past_is_replayed),
          FILE_CASE(a_load_or_a_save_may_fail_at_any_allocation_and_the_game_plays_on),
          CASE(a_bookmark_that_fails_is_reported_and_the_game_plays_on),
          FILE_CASE(a_screenshot_replaces_no_file_unasked))
