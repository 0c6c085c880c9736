/* Shrinking, as a library call. The game is a walker who has to reach `far` and then come back to `near`.
 * What happens there is up to each test. */
#include "../heap/list_game.h"
#include "files.h"

#include <retick/sweep.h>

#include <signal.h>
#include <string.h>

typedef struct {
    int8_t run;
    uint8_t noise;
} Stick;
RTK_TYPE(Stick, run, noise);

typedef struct {
    int32_t x, run, laps, age, players;
    bool has_been_far, is_back;
    float value;
} Walk;
RTK_TYPE(Walk, x, run, laps, age, players, has_been_far, is_back, value);

typedef enum { NOTHING, CRASH, CRASH_IN_EVENT, HANG, FAIL, DIVERGE, FAIL_ONCE } outcome;

enum { WALL = 9, TICKS = 400, JOIN = 1 /* the event without which a player does nothing */ };

static struct {
    int32_t far, near;
    outcome outcome;
    outcome if_early; /* so that cutting provokes it */
    int32_t early;
    bool needs_two;
    const char *marker; /* a file that FAIL_ONCE uses up */
} rules;

static Walk walk;
static rtk_error last_problem;

static void move(Walk *walker) {
    const int32_t x = walker->x + walker->run;
    walker->age++;
    walker->x = x < 0 ? 0 : x > WALL ? WALL : x;
    walker->has_been_far |= walker->x == rules.far;
    walker->is_back =
        walker->has_been_far && walker->x == rules.near && (!rules.needs_two || walker->players == 2);
}

static void go_wrong(outcome how, const char *words, const rtk_step *step) {
    static int calls;
    if (how == CRASH) {
        signal(SIGABRT, SIG_DFL);
        abort();
    }
    if (how == HANG) pause();
    if (how == DIVERGE) walk.value = (float)++calls;
    if (how == FAIL || (how == FAIL_ONCE && remove(rules.marker) == 0))
        rtk_fail(step->error, RTK_ERROR_GAME, "%s at age %d", words, walk.age);
}

static void tick(void *state, const rtk_step *step) {
    move(state);
    if (!walk.is_back) return;
    if (walk.age < rules.early)
        go_wrong(rules.if_early, "too soon", step);
    else
        go_wrong(rules.outcome, "back", step);
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)state;
    if (event->type == 1) {
        walk.players += ((const rtk_presence *)event->data)->joined ? 1 : -1;
        return;
    }
    if (rules.outcome == CRASH_IN_EVENT && walk.is_back) go_wrong(CRASH, "", step);
    if (event->source == 0) walk.run = (int32_t)((const Stick *)event->data)->run;
}

static rtk_sim walk_sim(void) {
    static const rtk_type *const events[] = {&Stick_type, &rtk_presence_type};
    return (rtk_sim){.state = &walk,
                     .size = sizeof walk,
                     .type = &Walk_type,
                     .tick = tick,
                     .apply = apply,
                     .event_types = events,
                     .event_type_count = COUNT(events)};
}

static void set_rules(int32_t far, int32_t near) {
    memset(&rules, 0, sizeof rules);
    rules.far = far;
    rules.near = near;
    walk = (Walk){0};
}

static void record_presence(rtk_timeline *timeline, uint32_t source, bool joined) {
    OK(rtk_timeline_record(timeline, (rtk_event){1, source, &(rtk_presence){joined}, sizeof(rtk_presence)},
                           &error));
}

/* Random play under rules in which nothing goes wrong, with an abandoned branch, and a guest who comes and
 * goes. It ends with a walk from wall to wall. */
static void record_walk(uint64_t seed, int64_t base) {
    rtk_timeline *timeline;
    rtk_rng rng = seed;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = walk_sim(), .base_tick = base}, &timeline, &error));
    for (int i = 0; i < 20; i++) OK(rtk_timeline_step(timeline, &error));
    OK(rtk_timeline_seek(timeline, base, &error));

    record_presence(timeline, 0, true);
    for (int i = 0; i < TICKS + 4 * WALL; i++) {
        Stick stick = {.noise = (uint8_t)rtk_rng_bits(&rng)};
        stick.run = (int8_t)(i < TICKS ? rtk_rng_int(&rng, -1, 1) : i < TICKS + 2 * WALL ? 1 : -1);
        if (i % 40 == 20) record_presence(timeline, 1, i % 80 == 20 || i > TICKS);
        if (i > 30 && (i >= TICKS || rtk_rng_bits(&rng) % 2))
            OK(rtk_timeline_record(timeline, (rtk_event){0, 0, &stick, sizeof stick}, &error));
        if (i == TICKS / 2) OK(rtk_timeline_set(timeline, "Walk.laps", "3", &error));
        OK(rtk_timeline_step(timeline, &error));
    }

    const rtk_file_desc file = file_at(scratch(0));
    OK(rtk_timeline_save(timeline, &file, &error));
    rtk_timeline_destroy(timeline);
    remove(scratch(1));
}

static void hear(void *user, const rtk_error *problem) {
    (void)user;
    last_problem = *problem;
}

static int shrink_game(rtk_player_desc desc, rtk_options options) {
    desc.name = "test";
    desc.options = options;
    desc.reporter.report = hear;
    if (!options.replay) desc.options.replay = scratch(0);
    if (!options.shrink) desc.options.shrink = scratch(1);
    int status;
    assert_true(rtk_sweep_take_over(&desc, NULL, 0, NULL, &status));
    return status;
}

static int shrink(rtk_options options) {
    return shrink_game((rtk_player_desc){.sim = walk_sim(), .held_input = &Stick_type}, options);
}

static replay open_result(void) { return open_replay(scratch(1), (rtk_timeline_desc){.sim = walk_sim()}); }

static void expect_result(size_t events, int64_t end, bool complete) {
    const replay result = open_result();
    assert_int_equal(result.info.events, events);
    assert_int_equal(result.info.end, end);
    assert_int_equal(result.info.complete, complete);
    close_replay(result);
}

/* Brute force: whether some input of so many events brings the walker back within so many ticks. */
static bool can_come_back(Walk walker, int events, int ticks) { /* NOLINT(misc-no-recursion) */
    if (walker.is_back || !ticks) return walker.is_back;
    for (int run = -1; run <= 1; run++) {
        Walk next = walker;
        next.run = run;
        move(&next);
        if ((run == walker.run || events) && can_come_back(next, events - (run != walker.run), ticks - 1))
            return true;
    }
    return false;
}

TEST(a_condition_shrinks_to_the_least_that_brute_force_finds) {
    for (uint64_t seed = 1; seed <= 4; seed++) {
        rtk_rng rng = seed;
        const int32_t far = rtk_rng_int(&rng, 2, WALL);
        set_rules(far, seed == 1 ? far : rtk_rng_int(&rng, 0, far - 1));
        int events = 0, ticks = 0;
        while (!can_come_back(walk, events, 2 * WALL)) events++;
        while (!can_come_back(walk, events, ticks)) ticks++;

        const int64_t base = 1000 * (int64_t)(seed % 2);
        record_walk(seed, base);
        assert_int_equal(shrink((rtk_options){.find = "Walk.is_back == 1"}), RTK_EXIT_OK);
        expect_result(JOIN + (size_t)events, base + ticks, true);

        const replay result = open_result();
        assert_int_equal(result.info.base, base);
        assert_int_equal(result.info.branches, 1);
        OK(rtk_recording_verify(result.recording, &error));
        assert_true(walk.is_back);
        rtk_event event;
        int64_t at;
        for (size_t i = JOIN; rtk_timeline_event(result.timeline, i, &event, &at); i++)
            assert_int_equal(((const Stick *)event.data)->noise, 0);
        close_replay(result);
    }
}

static uint64_t hash_of_events(void) {
    const replay result = open_result();
    uint64_t hash = (uint64_t)result.info.end;
    rtk_event event;
    int64_t at;
    for (size_t i = 0; rtk_timeline_event(result.timeline, i, &event, &at); i++)
        hash = rtk_rng_split(rtk_rng_split(hash, (uint64_t)at), *(const uint8_t *)event.data);
    close_replay(result);
    return hash;
}

TEST(the_result_is_the_same_on_any_number_of_cores) {
    static uint8_t before[1 << 16], after[1 << 16];
    set_rules(7, 2);
    record_walk(5, 0);
    const size_t size = read_file(scratch(0), before, sizeof before);

    rtk_options options = {.find = "Walk.is_back == 1 && Walk.age > 60", .threads = 1, .force = true};
    assert_int_equal(shrink(options), RTK_EXIT_OK);
    const uint64_t alone = hash_of_events();
    options.threads = 3;
    assert_int_equal(shrink(options), RTK_EXIT_OK);
    assert_int_equal(hash_of_events(), alone);

    assert_int_equal(read_file(scratch(0), after, sizeof after), size);
    assert_memory_equal(before, after, size);
}

TEST(a_failure_is_not_traded_for_one_that_cutting_provokes) {
    for (outcome other = CRASH; other <= FAIL; other += FAIL - CRASH) {
        set_rules(5, 2);
        record_walk(6, 0);
        rules.outcome = FAIL;
        rules.if_early = other;
        rules.early = 20;
        assert_int_equal(shrink((rtk_options){0}), RTK_EXIT_OK);

        const replay result = open_result();
        assert_int_equal(result.info.events, JOIN + 2);
        FAILS(rtk_recording_verify(result.recording, &error), RTK_ERROR_GAME, "back at age 20");
        close_replay(result);
    }
}

TEST(a_crash_leaves_a_file_that_is_cut_short_just_before_it) {
    const struct {
        outcome outcome;
        size_t events;
        int64_t end;
    } cases[] = {{CRASH, 1, 2}, {CRASH_IN_EVENT, 2, 3}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        set_rules(3, 3);
        record_walk(7, 0);
        rules.outcome = cases[i].outcome;
        assert_int_equal(shrink((rtk_options){0}), RTK_EXIT_OK);
        expect_result(JOIN + cases[i].events, cases[i].end, false);

        const replay result = open_result();
        assert_int_equal(result.info.safe, 2);
        close_replay(result);

        /* It still crashes, and after a fix it verifies. */
        assert_int_equal(shrink((rtk_options){.replay = scratch(1), .shrink = scratch(2), .force = true}),
                         RTK_EXIT_OK);
        rules.outcome = NOTHING;
        const replay fixed = open_result();
        OK(rtk_recording_verify(fixed.recording, &error));
        close_replay(fixed);
    }
}

/* Each cut that succeeds waits for the hang, so this begins from a file that is short already. */
TEST(a_hang_shrinks) {
    set_rules(3, 3);
    record_walk(7, 0);
    const char *condition = "Walk.is_back == 1 && Walk.age > 3";
    assert_int_equal(shrink((rtk_options){.find = condition, .shrink = scratch(2)}), RTK_EXIT_OK);
    rules.outcome = HANG;
    assert_int_equal(shrink((rtk_options){.replay = scratch(2), .hang_after_ms = 20}), RTK_EXIT_OK);
    expect_result(JOIN + 1, 2, false);
}

TEST(a_divergence_shrinks_under_the_checker) {
    set_rules(4, 3);
    record_walk(8, 0);
    rules.outcome = DIVERGE;
    assert_int_equal(shrink((rtk_options){.check = true}), RTK_EXIT_OK);
    expect_result(JOIN + 2, 5, true);
}

TEST(players_keep_their_joins_and_a_setting_that_matters_stays) {
    set_rules(4, 4);
    rules.needs_two = true;
    record_walk(9, 0);
    assert_int_equal(shrink((rtk_options){.find = "Walk.is_back == 1 && Walk.laps == 3"}), RTK_EXIT_OK);
    expect_result(4, 4, true);

    const replay result = open_result();
    bool has_joined[2] = {false};
    rtk_event event;
    int64_t at;
    for (size_t i = 0; rtk_timeline_event(result.timeline, i, &event, &at); i++) {
        if (event.type == RTK_EVENT_SET) continue;
        assert_int_equal(has_joined[event.source], event.type == 0);
        has_joined[event.source] = true;
    }
    close_replay(result);
}

static void set_up_list(void *game, uint64_t seed) { list_game_set_up(game, seed); }

/* The file begins after its timeline did, so its base has a heap's past or what `save` wrote. */
TEST(a_game_with_a_heap_shrinks_from_a_later_base) {
    for (int has_serialiser = 0; has_serialiser < 2; has_serialiser++) {
        list_game game = {.has_serialiser = has_serialiser};
        rtk_timeline *timeline;
        OK(list_game_create(&game, &error));
        OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = game.sim}, &timeline, &error));
        for (uint32_t i = 0; i < 100; i++) {
            OK(rtk_timeline_step(timeline, &error));
            if (i > 10)
                OK(rtk_timeline_record(timeline, rtk_sim_event(&game.sim, Push, 0, &(Push){i}), &error));
        }
        rtk_file_desc file = file_at(scratch(0));
        file.last_ticks = 90;
        OK(rtk_timeline_save(timeline, &file, &error));
        rtk_timeline_destroy(timeline);
        list_game_destroy(&game);

        game = (list_game){.has_serialiser = has_serialiser};
        OK(list_game_prepare(&game, &error));
        const rtk_options options = {.find = "ListDigest.length > 30", .force = true};
        assert_int_equal(shrink_game((rtk_player_desc){.sim = game.sim, .seed = set_up_list}, options),
                         RTK_EXIT_OK);

        const replay result = open_replay(scratch(1), (rtk_timeline_desc){.sim = game.sim});
        assert_int_equal(result.info.base, 10);
        rtk_event last;
        int64_t at;
        assert_true(rtk_timeline_event(result.timeline, result.info.events - 1, &last, &at));
        assert_true(((const Push *)last.data)->value < 10);
        OK(rtk_recording_verify(result.recording, &error));
        assert_int_equal(list_walk(game.heap).length, 31);
        close_replay(result);
        list_game_destroy(&game);
    }
}

static void expect_refusal(rtk_options options, int status, const char *words) {
    assert_int_equal(shrink(options), status);
    assert_contains(last_problem.message, words);
}

TEST(what_cannot_be_shrunk_is_refused_with_the_cause) {
    set_rules(4, 2);
    record_walk(10, 0);
    expect_refusal((rtk_options){0}, RTK_EXIT_FAILURE, "does not fail");
    expect_refusal((rtk_options){.find = "Walk.x > 99"}, RTK_EXIT_FAILURE, "never holds");
    expect_refusal((rtk_options){.find = "Walk.y > 1"}, RTK_EXIT_FAILURE, "--find");
    expect_refusal((rtk_options){.has_seek = true}, RTK_EXIT_FAILURE, "cannot go with --seek");
    expect_refusal((rtk_options){.replay = scratch(2)}, RTK_EXIT_FAILURE, scratch(2));

    rules.outcome = FAIL_ONCE;
    rules.marker = scratch(2);
    write_file(scratch(2), (const uint8_t *)"x", 1);
    expect_refusal((rtk_options){0}, RTK_EXIT_DIFFERENCE, "only sometimes");
    assert_int_equal(access(scratch(1), F_OK), -1);

    rules.outcome = FAIL;
    expect_refusal((rtk_options){.find = "Walk.x > 99"}, RTK_EXIT_FAILURE, "which fails after tick");
    assert_int_equal(link(scratch(0), scratch(2)), 0);
    expect_refusal((rtk_options){.shrink = scratch(2), .force = true}, RTK_EXIT_FAILURE,
                   "--replay is reading");
    write_file(scratch(1), (const uint8_t *)"x", 1);
    expect_refusal((rtk_options){0}, RTK_EXIT_FAILURE, "already exists");
}

static void interrupt_the_search(void *user, const rtk_error *problem) {
    hear(user, problem);
    if (strstr(problem->message, ", and fails after tick")) raise(SIGINT);
}

TEST(an_interrupted_search_writes_its_best) {
    set_rules(6, 1);
    record_walk(11, 0);
    rules.outcome = FAIL;
    rtk_player_desc desc = {.name = "test",
                            .sim = walk_sim(),
                            .options = {.replay = scratch(0), .shrink = scratch(1)},
                            .reporter.report = interrupt_the_search};
    int status;
    assert_true(rtk_sweep_take_over(&desc, NULL, 0, NULL, &status));
    assert_int_equal(status, RTK_EXIT_FAILURE);
    assert_contains(last_problem.message, "interrupted");

    const replay result = open_result();
    FAILS(rtk_recording_verify(result.recording, &error), RTK_ERROR_GAME, "back at age");
    close_replay(result);
}

RUN_TESTS(FILE_CASE(a_condition_shrinks_to_the_least_that_brute_force_finds),
          FILE_CASE(the_result_is_the_same_on_any_number_of_cores),
          FILE_CASE(a_failure_is_not_traded_for_one_that_cutting_provokes),
          FILE_CASE(a_crash_leaves_a_file_that_is_cut_short_just_before_it), FILE_CASE(a_hang_shrinks),
          FILE_CASE(a_divergence_shrinks_under_the_checker),
          FILE_CASE(players_keep_their_joins_and_a_setting_that_matters_stays),
          FILE_CASE(a_game_with_a_heap_shrinks_from_a_later_base),
          FILE_CASE(what_cannot_be_shrunk_is_refused_with_the_cause),
          FILE_CASE(an_interrupted_search_writes_its_best))
