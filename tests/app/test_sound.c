/* Looping sounds follow the state, through seeks, branches, edits and loads. */
#include "files.h"
#include "stage.h"

enum { HUM_SAMPLES = 100 };
static const float hum[HUM_SAMPLES] = {1};

typedef struct {
    bool is_on;
} Engine;
RTK_TYPE(Engine, is_on);

/* The engine runs while the walker has speed. */
static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    Walker *walker = state;
    if (event->type != EVENT_PAD || walker->speed == ((const Pad *)event->data)->right) return;
    walker->speed = ((const Pad *)event->data)->right;
    rtk_step_emit(step, Engine, 0, &(Engine){walker->speed});
}

static void start_or_stop(rtk_app *app, const rtk_effect *effect) {
    const Engine *engine = rtk_effect_as(effect, Engine);
    if (engine && engine->is_on) rtk_app_sound(app, effect, (rtk_sound){hum, HUM_SAMPLES, .loops = true});
    if (engine && !engine->is_on) rtk_app_stop_sound(app, hum);
}

static void loop_while_walking(rtk_app *app, rtk_canvas *canvas) {
    (void)canvas;
    const stage *s = rtk_app_user(app);
    if (s->walker.speed) rtk_app_loop_sound(app, 0, (rtk_sound){hum, HUM_SAMPLES, .fade = 0.5f});
}

static size_t loud_frames, quiet_frames;

/* The model: exactly one voice plays while the state has speed, and none otherwise. */
static bool compare_with_the_state(void *window, const float *samples, size_t count, size_t *waiting,
                                   rtk_error *failure) {
    (void)failure;
    const stage *s = window;
    *waiting = 0;
    if (!samples) return true;
    float sum = 0;
    for (size_t i = 0; i < count && i < HUM_SAMPLES; i++) sum += samples[2 * i];
    assert_true(sum == (s->desc.draw ? 0.5f : 1) * (float)s->walker.speed);
    ++*(s->walker.speed ? &loud_frames : &quiet_frames);
    return true;
}

static stage *engine_stage(void) {
    static rtk_platform platform;
    stage *s = new_stage();
    platform = *s->desc.platform;
    platform.sound = compare_with_the_state;
    s->desc.platform = &platform;
    s->desc.sim.apply = apply;
    s->desc.effect = start_or_stop;
    loud_frames = quiet_frames = 0;
    return s;
}

static rtk_rng rng;
static void seek_anywhere(stage *s) {
    rtk_app_seek(s->app, rtk_rng_int(&rng, 0, (int32_t)rtk_timeline_end(rtk_app_timeline(s->app))));
}

static void travel_at_random(stage *s, uint64_t seed) {
    static const rtk_key keys[] = {RTK_KEY_D,
                                   RTK_KEY_D,
                                   RTK_KEY_D,
                                   RTK_KEY_SPACE,
                                   RTK_KEY_ENTER,
                                   RTK_KEY_ENTER,
                                   RTK_KEY_LEFT_BRACKET,
                                   RTK_KEY_RIGHT_BRACKET,
                                   RTK_KEY_LEFT,
                                   RTK_KEY_END};
    static cue script[400];
    rng = seed;
    for (size_t i = 0; i < COUNT(script); i++) {
        const int32_t choice = rtk_rng_int(&rng, 0, COUNT(keys));
        const bool down = rtk_rng_int(&rng, 0, 1);
        script[i] = (cue){50 * (int64_t)i, {RTK_INPUT_KEY, keys[choice % COUNT(keys)], down}};
        if (choice == COUNT(keys)) script[i].action = seek_anywhere;
    }
    script[COUNT(script) - 1] = (cue)QUIT(50 * COUNT(script));
    assert_int_equal(perform(s, script, ""), RTK_EXIT_OK);
    assert_true(loud_frames > 50 && quiet_frames > 50);
}

TEST(a_loop_that_an_effect_started_plays_exactly_within_its_span) {
    for (uint64_t seed = 0; seed < 10; seed++) travel_at_random(engine_stage(), seed);
}

static void save(stage *s) { OK(rtk_app_save(s->app, scratch(0), &error)); }
static void load_and_pause(stage *s) {
    OK(rtk_app_load(s->app, scratch(0), &error));
    rtk_app_play(s->app, 0);
}

TEST(a_loop_that_the_state_holds_plays_after_a_load_and_in_a_fresh_replay) {
    char flags[128];
    for (int run = 0; run < 3; run++) {
        stage *s = engine_stage();
        s->desc.effect = NULL;
        s->desc.draw = loop_while_walking;
        snprintf(flags, sizeof flags, run == 2 ? "--replay '%s' --seek 30" : "--record '%s'", scratch(1));
        if (run == 1) flags[0] = 0;
        const cue play[] = {DOWN(200, D), CALL(300, save), UP(500, D), QUIT(600)},
                  load[] = {CALL(100, load_and_pause), QUIT(300)}, wait[] = {QUIT(200)};
        assert_int_equal(perform(s, run == 2 ? wait : run ? load : play, flags), RTK_EXIT_OK);
        assert_true(s->walker.speed == (run > 0) && loud_frames >= 20);
    }
}

static void load_through_the_player(stage *s) {
    OK(rtk_player_load(rtk_app_get_player(s->app), scratch(0), &error));
}

TEST(a_load_through_the_player_ends_the_loops_of_the_old_timeline) {
    const cue script[] = {CALL(100, save), DOWN(200, D), UP(400, D), CALL(400, load_through_the_player),
                          QUIT(900)};
    assert_int_equal(perform(engine_stage(), script, ""), RTK_EXIT_OK);
    assert_true(loud_frames == 20 && quiet_frames > 60);
}

RUN_TESTS(FILE_CASE(a_load_through_the_player_ends_the_loops_of_the_old_timeline),
          CASE(a_loop_that_an_effect_started_plays_exactly_within_its_span),
          FILE_CASE(a_loop_that_the_state_holds_plays_after_a_load_and_in_a_fresh_replay))
