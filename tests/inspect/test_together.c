/* Find, why, diff, a series, the checker, a recorder and a replay, all at once, against brute force. */
#include "counter.h"
#include "files.h"
#include "inspect/series.h"

typedef struct {
    int32_t age, laps, gifts;
    uint32_t crowd[256];
} Race;
RTK_TYPE(Race, age, laps, gifts, crowd);

enum { MOST_TICKS = 2000, MOST_BRANCHES = 64, MINE = -1 };

static struct {
    Race race;
    int64_t now, base;
    rtk_timeline *timeline;
    test_reports reports;
    rtk_series series;
    rtk_rng rng;
    bool user_is_moving; /* nothing else may reach an untried mine */
    /* By branch and from the base. */
    int64_t tried[MOST_BRANCHES];
    bool is_defused;
    /* The active branch, by brute force. */
    Race truth[MOST_TICKS];
} t;

static void run_tick(Race *race) {
    race->laps += (++race->age + race->gifts) % 37 == 0;
    for (uint32_t i = 0; i < COUNT(race->crowd); i += 16) race->crowd[i] += (uint32_t)race->age * i + 1;
}

static void run_event(Race *race, const rtk_event *event) { race->gifts += *(const int32_t *)event->data; }

static void tick(void *state, const rtk_step *step) {
    (void)step;
    run_tick(state);
    t.now += RTK_MILLISECOND;
}

/* A mine stands for the event that crashed the game. */
static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    if (*(const int32_t *)event->data == MINE) {
        assert_true(t.user_is_moving || t.is_defused);
        t.is_defused = true;
    }
    run_event(state, event);
}

static int64_t any(int64_t low, int64_t high) { return rtk_rng_int(&t.rng, (int32_t)low, (int32_t)high); }
static int64_t here(void) { return rtk_timeline_tick(t.timeline) - t.base; }
static int64_t end(void) { return rtk_timeline_end(t.timeline) - t.base; }
static int64_t *tried(void) { return &t.tried[rtk_timeline_active_branch(t.timeline)]; }

/* After the user has moved or changed the timeline. */
static void learn_the_truth(void) {
    Race race = {0};
    rtk_event event;
    int64_t when;
    size_t next = 0;
    assert_true(end() < MOST_TICKS);
    for (int64_t at = 0; at <= end(); at++) {
        if (at) run_tick(&race);
        for (; rtk_timeline_event(t.timeline, next, &event, &when) && when == t.base + at; next++)
            run_event(&race, &event);
        t.truth[at] = race;
    }
    *tried() = RTK_MAX(*tried(), here());
}

static rtk_search_result search(rtk_search_desc desc) {
    rtk_search *running;
    rtk_search_result result = {0};
    const int64_t slice = any(0, 20) * RTK_MILLISECOND;
    OK(rtk_search_create(t.timeline, &desc, &running, &error));
    while (!result.done) {
        OK(rtk_search_run(running, slice, &result, &error));
        if (!any(0, 20)) OK(rtk_timeline_idle(t.timeline, slice, &error));
        if (!any(0, 20)) OK(rtk_series_fill(&t.series, 0, INT64_MAX, slice, &error));
    }
    rtk_search_destroy(running);
    assert_int_equal(result.tick, rtk_timeline_tick(t.timeline));
    assert_int_equal(result.ticks_left_out, desc.why ? 0 : end() - RTK_MIN(*tried(), end()));
    return result;
}

static void check_find(void) {
    const bool last = any(0, 1);
    const int32_t laps = t.truth[any(0, 1) ? end() : any(0, end())].laps;
    const int64_t origin = here();
    int64_t expected = -1;
    for (int64_t at = 0; at <= *tried(); at++)
        if (t.truth[at].laps == laps && (last || expected < 0)) expected = at;

    char condition[32];
    snprintf(condition, sizeof condition, "Race.laps == %d", (int)laps);
    assert_int_equal(search((rtk_search_desc){.condition = condition, .last = last}).found, expected >= 0);
    assert_int_equal(here(), expected >= 0 ? expected : origin);
}

static int32_t watched(int64_t at, bool of_gifts) {
    return at < 0 ? 0 : of_gifts ? t.truth[at].gifts : t.truth[at].laps;
}

static void check_why(void) {
    const bool of_gifts = any(0, 1);
    const int64_t origin = here();
    int64_t expected = origin;
    while (expected >= 0 && watched(expected, of_gifts) == watched(expected - 1, of_gifts)) expected--;

    const rtk_search_result result = search((rtk_search_desc){.why = of_gifts ? "Race.gifts" : "Race.laps"});
    assert_int_equal(result.found, expected >= 0);
    assert_int_equal(here(), expected >= 0 ? expected : origin);
    if (result.found) assert_int_equal(result.cause.type, of_gifts ? RTK_CAUSE_EVENT : RTK_CAUSE_TICK);
}

static void check_series(void) {
    const int64_t first = any(0, *tried());
    OK(rtk_series_fill(&t.series, t.base + first, INT64_MAX, INT64_MAX, &error));
    for (int64_t at = 0; at <= end(); at++) {
        const rtk_bucket bucket = rtk_series_range(&t.series, t.base + at, t.base + at);
        assert_true(bucket.known ? bucket.high == (float)t.truth[at].gifts : at < first || at > *tried());
    }
}

static bool note_gifts(void *differ, const rtk_difference *difference) {
    *(bool *)differ |= !strcmp(difference->place, "Race.gifts");
    return true;
}

static void switch_to(uint32_t branch, int64_t at) {
    OK(rtk_timeline_switch(t.timeline, branch, t.base + at, &error));
    learn_the_truth();
}

static uint32_t any_branch(void) { return (uint32_t)any(0, rtk_timeline_branch_count(t.timeline) - 1); }

/* From another branch, with a tick of this one. */
static void check_diff(void) {
    const rtk_time first = {rtk_timeline_active_branch(t.timeline), t.base + any(0, *tried())};
    const int32_t gifts = t.truth[first.tick - t.base].gifts;
    const uint32_t other = any_branch();
    switch_to(other, any(0, t.tried[other]));

    const rtk_time second = {other, t.base + any(0, *tried())};
    bool differ = false;
    OK(rtk_timeline_diff(t.timeline, first, second, note_gifts, &differ, &error));
    assert_int_equal(differ, gifts != t.truth[second.tick - t.base].gifts);
}

static void play(int64_t ticks) {
    while (ticks--) {
        step_to(t.timeline, rtk_timeline_tick(t.timeline) + 1);
        if (here() == end() && !any(0, 30)) add(t.timeline, (int32_t)any(1, 9));
    }
}

static void edit(void) {
    const int32_t amount = 5;
    const int64_t was_tried = *tried();
    const rtk_change change = {
        RTK_CHANGE_INSERT, t.base + any(0, end()), 0, {.data = &amount, .size = sizeof amount}};
    OK(rtk_timeline_edit(t.timeline, &change, 1, any(0, 1) ? RTK_EDIT_IN_PLACE : RTK_EDIT_AS_BRANCH, &error));
    *tried() = was_tried;
}

static void move(void) {
    t.user_is_moving = true;
    switch (any(0, 5)) {
    case 0: play(any(1, 80)); break;
    case 1: seek(t.timeline, t.base + any(0, end())); break;
    case 2: seek(t.timeline, t.base + any(RTK_MAX(end() - 1, 0), end())); break;
    case 3: add(t.timeline, 2); break;
    case 4: edit(); break;
    default: switch_to(any_branch(), 0); break;
    }
    t.user_is_moving = false;
    learn_the_truth();

    /* Once the crash has not come back on a branch, no copy of it is suspect. */
    rtk_branch branch;
    for (uint32_t i = 1; rtk_timeline_branch(t.timeline, i, &branch); i++)
        if (t.tried[branch.parent] >= branch.end - t.base) t.tried[i] = branch.end - t.base;
}

static rtk_timeline_desc describe(void) {
    return (rtk_timeline_desc){
        .sim = {.state = &t.race, .size = sizeof t.race, .type = &Race_type, .tick = tick, .apply = apply},
        .base_tick = t.base,
        .budget = any(0, 2) ? (size_t)any(6, 20) * sizeof t.race : 0,
        .clock = clock_at(&t.now),
        .reporter = reporter_into(&t.reports)};
}

static rtk_recorder *start_recorder(const char *path) {
    const rtk_file_desc file = file_at(path);
    rtk_recorder *recorder;
    OK(rtk_recorder_start(t.timeline, &file, &recorder, &error));
    return recorder;
}

/* Leaves scratch(0) as a crash in its last event would. */
static void record_a_crash(void) {
    static uint8_t bytes[1 << 20];
    const rtk_timeline_desc desc = describe();
    OK(rtk_timeline_create(&desc, &t.timeline, &error));
    rtk_recorder *recorder = start_recorder(scratch(1));
    if (any(0, 1)) add(t.timeline, 1);
    play(any(0, 3) ? any(1, 300) : 900);
    t.is_defused = true;
    add(t.timeline, MINE);
    t.is_defused = false;

    write_file(scratch(0), bytes, read_file(scratch(1), bytes, sizeof bytes));
    OK(rtk_recorder_finish(recorder, &error));
    rtk_timeline_destroy(t.timeline);
}

static void walk(rtk_checker *checker) {
    for (int i = 0; i < 40; i++) {
        switch (any(0, 7)) {
        case 0: check_find(); break;
        case 1: check_why(); break;
        case 2: check_series(); break;
        case 3: check_diff(); break;
        case 4: OK(rtk_timeline_idle(t.timeline, RTK_SECOND, &error)); break;
        default: move(); break;
        }
        assert_memory_equal(&t.race, &t.truth[here()], sizeof t.race);
        if (checker) OK(rtk_checker_passed(checker, &error));
    }
}

TEST(every_tool_agrees_with_brute_force_on_the_replay_of_a_crash) {
    for (uint64_t seed = 0; seed < 150; seed++) {
        memset(&t, 0, sizeof t);
        t.rng = (rtk_rng){seed};
        t.base = seed % 2 ? 100003 : 0;
        record_a_crash();

        replay crash = open_replay(scratch(0), describe());
        t.timeline = crash.timeline;
        assert_int_equal(crash.info.safe, crash.info.end - 1);
        *tried() = crash.info.safe - t.base;
        learn_the_truth();
        rtk_checker *checker = NULL;
        if (seed % 3) OK(rtk_checker_create(t.timeline, &(rtk_checker_desc){0}, &checker, &error));
        rtk_recorder *recorder = start_recorder(scratch(2));
        rtk_place place;
        OK(rtk_place_parse_one(rtk_timeline_sim(t.timeline), "Race.gifts", &place, &error));
        rtk_series_start(&t.series, t.timeline, place);

        walk(checker);
        if (seed == 1)
            OK(rtk_checker_finish(checker, &error)); /* only once, since it may wait for a second */

        rtk_series_stop(&t.series);
        OK(rtk_recorder_finish(recorder, &error));
        rtk_checker_destroy(checker);
        close_replay(crash);
        if (t.reports.count) fail_msg("%s", t.reports.last.message);

        t.is_defused = true;
        replay copy = open_replay(scratch(2), describe());
        OK(rtk_recording_verify(copy.recording, &error));
        close_replay(copy);
    }
}

TEST(a_search_refuses_to_go_on_in_another_branch) {
    counter_game game = {0};
    rtk_timeline *timeline = counter_start(&game);
    rtk_search *running;
    rtk_search_result result;
    step_to(timeline, 100);
    OK(rtk_search_create(timeline, &(rtk_search_desc){.condition = "state[0] == 90"}, &running, &error));
    seek(timeline, 10);
    add(timeline, 1);
    FAILS(rtk_search_run(running, RTK_SECOND, &result, &error), RTK_ERROR_MISUSE, "no longer the active one");
    rtk_search_destroy(running);
    counter_finish(&game);
}

typedef struct {
    int32_t turns;
} Wheel;
RTK_TYPE(Wheel, turns);

static void turn(rtk_ctx *ctx, const Wheel *self, Wheel *next) {
    (void)ctx;
    next->turns = self->turns + 1;
}
RTK_SYSTEM(turn, Wheel);

TEST(no_tool_swallows_a_direct_change) {
    memset(&t, 0, sizeof t);
    rtk_world *world = new_world((rtk_world_desc){0});
    rtk_world_add_global(world, Wheel);
    rtk_world_add_system(world, "turn", turn);
    OK(rtk_world_start(world, &error));
    const rtk_timeline_desc desc = {
        .sim = rtk_world_sim(world), .clock = clock_at(&t.now), .reporter = reporter_into(&t.reports)};
    OK(rtk_timeline_create(&desc, &t.timeline, &error));
    rtk_checker *checker;
    OK(rtk_checker_create(t.timeline, &(rtk_checker_desc){0}, &checker, &error));
    step_to(t.timeline, 200);
    rtk_place place;
    OK(rtk_place_parse_one(&desc.sim, "Wheel.turns", &place, &error));
    rtk_series_start(&t.series, t.timeline, place);

    rtk_world_edit_global(world, Wheel)->turns = -1;
    OK(rtk_checker_passed(checker, &error));
    seek(t.timeline, 100);
    OK(rtk_timeline_idle(t.timeline, RTK_SECOND, &error));
    OK(rtk_series_fill(&t.series, 0, INT64_MAX, RTK_SECOND, &error));
    assert_int_equal(search((rtk_search_desc){.why = "Wheel.turns"}).tick, 100);
    seek(t.timeline, 200);
    FAILS(rtk_timeline_step(t.timeline, &error), RTK_ERROR_MISUSE, "Wheel");

    step_to(t.timeline, 210);
    OK(rtk_checker_passed(checker, &error));
    rtk_series_stop(&t.series);
    rtk_checker_destroy(checker);
    rtk_timeline_destroy(t.timeline);
    rtk_world_destroy(world);
}

RUN_TESTS(CASE(no_tool_swallows_a_direct_change),
          FILE_CASE(every_tool_agrees_with_brute_force_on_the_replay_of_a_crash),
          CASE(a_search_refuses_to_go_on_in_another_branch))
