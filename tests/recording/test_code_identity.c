/* Keyframes are trusted under the code that made them, and under no other. The rules are in bonus.c, which
 * the simulation reaches only through a pointer. */
#include "files.h"
#include "recording/code_identity.h"

#include <dlfcn.h>
#include <string.h>

enum { TICKS = 2000, FAR_TICK = 1500 };

static int64_t (*points_for)(int64_t tick);
static int64_t score, ticks_run;

static void tick(void *state, const rtk_step *step) {
    *(int64_t *)state += points_for(step->tick);
    ticks_run++;
}

static void other_tick(void *state, const rtk_step *step) { *(int64_t *)state -= step->tick; }

static const rtk_sim sim = {.state = &score, .size = sizeof score, .tick = tick};

/* As a linker does: the old file is removed, and a new one takes its path. */
static void build_rules(const char *library) {
    static uint8_t bytes[1 << 20];
    write_file(scratch(1), bytes, read_file(library, bytes, sizeof bytes));
}

static void *load_rules(const char *library) {
    char path[80];
    snprintf(path, sizeof path, "./%s", scratch(1));
    build_rules(library);
    void *rules = dlopen(path, RTLD_NOW);
    assert_non_null(rules);
    *(void **)&points_for = dlsym(rules, "points_for");
    return rules;
}

static void record(void) {
    const rtk_file_desc file = file_at(scratch(0));
    rtk_timeline *timeline;
    rtk_recorder *recorder;
    score = 0;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));
    OK(rtk_recorder_start(timeline, &file, &recorder, &error));
    for (int i = 0; i < TICKS; i++) OK(rtk_timeline_step(timeline, &error));
    OK(rtk_recorder_finish(recorder, &error));
    rtk_timeline_destroy(timeline);
}

static replay open_quietly(const char *path) {
    static test_reports reports;
    return open_replay(path, (rtk_timeline_desc){.sim = sim, .reporter = reporter_into(&reports)});
}

/* Gives whether the seek started from a keyframe. */
static bool seek_far(const char *path, int64_t bonus) {
    const replay opened = open_quietly(path);
    ticks_run = 0;
    OK(rtk_timeline_seek(opened.timeline, FAR_TICK, &error));
    assert_int_equal(score, FAR_TICK - 1 + bonus);
    close_replay(opened);
    return ticks_run < FAR_TICK;
}

static void carry_on_into(const char *path, int64_t from_tick) {
    const replay opened = open_quietly(scratch(0));
    const rtk_file_desc file = file_at(path);
    for (int64_t i = 0; i < from_tick; i++) OK(rtk_timeline_step(opened.timeline, &error));
    OK(rtk_timeline_save(opened.timeline, &file, &error));
    close_replay(opened);
}

TEST(keyframes_are_trusted_only_with_the_library_that_made_them) {
    void *rules = load_rules(BONUS_500);
    record();
    dlclose(rules);

    rules = load_rules(BONUS_500);
    assert_true(seek_far(scratch(0), 500));
    dlclose(rules);

    rules = load_rules(BONUS_900);
    assert_false(seek_far(scratch(0), 900));
    carry_on_into(scratch(2), 0);
    seek_far(scratch(2), 900);
    dlclose(rules);
}

TEST(a_library_that_was_rebuilt_is_not_taken_for_the_one_that_is_loaded) {
    void *rules = load_rules(BONUS_500);
    build_rules(BONUS_900);
    record();
    dlclose(rules);

    rules = load_rules(BONUS_900);
    assert_false(seek_far(scratch(0), 900));
    dlclose(rules);
}

TEST(keyframes_are_not_copied_from_a_replay_that_has_differed) {
    void *rules = load_rules(BONUS_500);
    record();
    *(int64_t *)dlsym(rules, "bonus") = 700;
    carry_on_into(scratch(2), 200);
    seek_far(scratch(2), 700);
    dlclose(rules);
}

TEST(a_driver_of_the_system_does_not_count_but_the_choice_of_rules_does) {
    const uint64_t identity = rtk_code_identity(&sim);
    assert_int_not_equal(identity, 0);
    assert_int_not_equal(identity, rtk_code_identity(&(rtk_sim){.tick = other_tick}));

    void *driver = dlopen("libnss_hesiod.so.2", RTLD_NOW); /* part of glibc, and needed by nothing */
    if (!driver) {
        skip();
        return;
    }
    assert_int_equal(rtk_code_identity(&sim), identity);
    dlclose(driver);
}

RUN_TESTS(FILE_CASE(keyframes_are_trusted_only_with_the_library_that_made_them),
          FILE_CASE(a_library_that_was_rebuilt_is_not_taken_for_the_one_that_is_loaded),
          FILE_CASE(keyframes_are_not_copied_from_a_replay_that_has_differed),
          CASE(a_driver_of_the_system_does_not_count_but_the_choice_of_rules_does))
