/* The tools on a world whose step keeps a list on a heap, and copies from it into entities. */
#include "../heap/list_game.h"
#include "files.h"

#include "inspect/profile.h"

#include <string.h>

typedef struct {
    rtk_vec2 position;
    uint64_t value;
    uint32_t age;
} Bead;
typedef struct {
    rtk_entity parent;
} Label;
typedef struct {
    uint64_t amount;
} Bias, Ping;
RTK_TYPE(Bead, position, value, age);
RTK_TYPE(Label, parent);
RTK_TYPE(Bias, amount);
RTK_TYPE(Ping, amount);

typedef struct node {
    struct node *next;
    rtk_entity bead;
    uint8_t garbage[8];
} node;

enum { BUG_TICK = 7, CUT_TICK = 9 };
static enum { NO_BUG, STATIC_IN_STEP, SYSTEM_WRITES_HEAP } planted;

static uint64_t bias; /* which no digest shows until the next tick */
static rtk_globals bias_globals = RTK_GLOBALS(bias);

static struct {
    rtk_world *world;
    rtk_heap *heap;
    rtk_timeline *timeline;
    rtk_checker *checker;
    uint8_t runs; /* stands in for what lies on the stack */
    int64_t now;
} game;

static void add_bead(rtk_world *world, rtk_heap *heap) {
    node *item = rtk_heap_malloc(heap, sizeof *item);
    item->next = rtk_heap_root(heap);
    memset(item->garbage, ++game.runs, sizeof item->garbage);
    rtk_heap_set_root(heap, item);
    rtk_world_spawn(world, Bead, &item->bead);
    rtk_world_spawn(world, Label, NULL)->parent = item->bead;
}

static void thread_beads(rtk_world *world, int64_t tick) {
    rtk_heap *heap = rtk_world_heap(world);
    node *first = rtk_heap_root(heap);
    if (tick == CUT_TICK) {
        rtk_world_remove(world, first->bead);
        rtk_heap_set_root(heap, first->next);
        rtk_heap_free(heap, first);
    }
    if (tick % 4 == 0) add_bead(world, heap);

    for (const node *item = rtk_heap_root(heap); item; item = item->next) {
        Bead *bead = rtk_world_edit(world, Bead, item->bead);
        bead->position.x = (float)tick;
        bead->value += 1 + bias + (planted == STATIC_IN_STEP && tick == BUG_TICK ? ++game.runs : 0);
    }
    game.now += 700;
}

/* With a message, so that the checker looks at a round of deliveries too. */
static void grow_old(rtk_ctx *ctx, const Bead *self, Bead *next) {
    next->age = self->age + 1;
    rtk_send(ctx, Ping, rtk_self(ctx));
    if (planted == SYSTEM_WRITES_HEAP && rtk_tick(ctx) == BUG_TICK) bias = 1;
}
RTK_SYSTEM(grow_old, Bead);

static void pinged(rtk_ctx *ctx, Bead *self, const Ping *ping) { (void)ctx, (void)self, (void)ping; }
RTK_HANDLER(pinged, Bead, Ping);

static void add_bias(rtk_world *world, uint32_t source, const Bias *event) {
    (void)world, (void)source;
    bias += event->amount;
}
RTK_EVENT(add_bias, Bias);

static int start(void **state) {
    (void)state;
    memset(&game, 0, sizeof game);
    planted = NO_BUG;
    rtk_world *world = game.world = new_world((rtk_world_desc){.threads = 1});
    game.heap = rtk_world_add_heap(world, &(rtk_heap_desc){.reserve = 1 << 20});
    rtk_heap_adopt(game.heap, &bias_globals);
    rtk_world_add_kind(world, Bead);
    rtk_world_add_kind(world, Label);
    rtk_world_add_parent(world, Label, parent);
    rtk_world_add_step(world, thread_beads);
    rtk_world_add_system(world, "age", grow_old);
    rtk_world_add_handler(world, pinged);
    rtk_world_add_event(world, add_bias);
    OK(rtk_world_start(world, &error));
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = rtk_world_sim(world)}, &game.timeline, &error));
    return 0;
}

static int finish(void **state) {
    (void)state;
    rtk_checker_destroy(game.checker);
    rtk_timeline_destroy(game.timeline);
    rtk_world_destroy(game.world);
    return 0;
}

static void play(int ticks) {
    while (ticks-- > 0) OK(rtk_timeline_step(game.timeline, &error));
}

static void record_bias(uint64_t amount) {
    OK(rtk_timeline_record(game.timeline, (rtk_event){.data = &(Bias){amount}, .size = sizeof(Bias)},
                           &error));
}

/* Asking. */

static rtk_search_result ask(rtk_search_desc desc) {
    rtk_search *search;
    rtk_search_result result = {0};
    OK(rtk_search_create(game.timeline, &desc, &search, &error));
    while (!result.done) OK(rtk_search_run(search, RTK_SECOND, &result, &error));
    rtk_search_destroy(search);
    return result;
}

TEST(answers_name_the_step) {
    play(11);
    const rtk_search_result why = ask((rtk_search_desc){.why = "Bead#0.value"});
    assert_int_equal(why.cause.type, RTK_CAUSE_STEP);
    assert_string_equal(why.cause.text, "the step thread_beads");
    assert_string_equal(why.cause.after, "8");

    const rtk_search_result aged = ask((rtk_search_desc){.why = "Bead#0.age"});
    assert_int_equal(aged.cause.type, RTK_CAUSE_SYSTEM);
    assert_string_equal(ask((rtk_search_desc){.cause_of = &aged.entry}).entry.rule, "thread_beads");

    const rtk_search_result birth = ask((rtk_search_desc){.birth_of = "Bead#1"});
    assert_int_equal(birth.tick, 8);
    assert_contains(birth.entry.text, "Bead#1 was spawned by the step thread_beads, as");
    assert_false(ask((rtk_search_desc){.cause_of = &birth.entry}).found);

    const rtk_search_result orphaned = ask((rtk_search_desc){.death_of = "Label#1"});
    assert_int_equal(orphaned.tick, CUT_TICK);
    assert_contains(orphaned.entry.text, "by the death of its parent Bead#1 (phase thread_beads)");
    assert_string_equal(ask((rtk_search_desc){.cause_of = &orphaned.entry}).entry.text,
                        "Bead#1 was destroyed by the step thread_beads.");
    assert_int_equal(ask((rtk_search_desc){.condition = "Bead.value > 2"}).tick, 6);
}

static void list_phase(void *text, const char *phase) {
    const size_t length = strlen(text);
    const Bead *bead = rtk_world_rows(game.world, Bead);
    snprintf((char *)text + length, 100 - length, "%s %d %d;", phase ? phase : "start", (int)bead->value,
             (int)bead->age);
}

TEST(a_story_stops_after_a_step) {
    play(6);
    char phases[100] = "";
    rtk_story *story;
    const rtk_story_desc desc = {.tick = 5, .about = "Bead#0.age", .after_phase = list_phase, .user = phases};
    OK(rtk_story_create(game.timeline, &desc, &story, &error));
    assert_string_equal(phases, "start 1 1;thread_beads 2 1;age 2 2;");

    rtk_story_entry entry;
    assert_true(rtk_story_get(story, 0, &entry));
    assert_int_equal(entry.phase_index, 1);
    rtk_story_destroy(story);
}

TEST(the_profile_has_a_part_for_a_step) {
    rtk_profile *profile;
    OK(rtk_profile_create(game.timeline, &profile, &error));
    profile->clock = clock_at(&game.now);
    play(5);

    const int64_t *times = rtk_profile_times(profile, 5);
    rtk_profile_part part;
    size_t found = 0;
    for (size_t i = 1; rtk_profile_get_part(profile, i, &part); i++) {
        const bool is_step = strcmp(part.name, "thread_beads") == 0;
        assert_int_equal(times[i], is_step ? 700 : 0);
        found += is_step;
    }
    assert_int_equal(found, 1);
    rtk_profile_destroy(profile);
}

TEST(only_the_digest_can_be_listed_tuned_and_followed) {
    play(12);
    const rtk_sim sim = rtk_world_sim(game.world);
    rtk_item item;
    OK(rtk_sim_read(&sim, "", &item, &error));
    assert_int_equal(item.child_count, 3); /* the header, and two kinds */
    FAILS(rtk_sim_read(&sim, "bias", &item, &error), RTK_ERROR_ARGUMENT, "nothing named");
    FAILS(rtk_timeline_set(game.timeline, "bias[0]", "1", &error), RTK_ERROR_ARGUMENT, "nothing named");

    OK(rtk_timeline_seek(game.timeline, 5, &error));
    OK(rtk_timeline_tune(game.timeline, "Bead#0.value", "100", &error));
    rtk_trails *trails;
    OK(rtk_trails_create(game.timeline, &(rtk_trails_desc){.first = 5, .last = 12}, &trails, &error));
    while (!rtk_trails_are_done(trails)) OK(rtk_trails_run(trails, RTK_SECOND, &error));
    rtk_trail trail;
    assert_true(rtk_trails_get(trails, 0, &trail));
    assert_string_equal(trail.name, "Bead#0");
    assert_true(trail.count == 8 && trail.points[7].x == 12);
    rtk_trails_destroy(trails);

    OK(rtk_timeline_seek(game.timeline, 12, &error));
    assert_int_equal(rtk_world_rows(game.world, Bead)->value, 107);
}

/* Checking. */

static void check(void) {
    OK(rtk_checker_create(game.timeline, &(rtk_checker_desc){0}, &game.checker, &error));
}

static void expect_finding(const char *text) {
    FAILS(rtk_checker_passed(game.checker, &error), RTK_ERROR_DIVERGENCE, text);
}

TEST(garbage_and_futures_that_the_digest_hides_are_no_findings) {
    check();
    for (uint64_t amount = 0; amount < 3; amount++) {
        OK(rtk_timeline_seek(game.timeline, 0, &error));
        play(5);
        record_bias(amount);
        rtk_heap_free(game.heap, rtk_heap_malloc(game.heap, 50));
        play(10);
    }
    OK(rtk_checker_finish(game.checker, &error));
}

TEST(a_finding_names_the_step) {
    check();
    planted = STATIC_IN_STEP;
    play(10);
    expect_finding("tick 7: the step thread_beads is not deterministic: Bead#0.value");
}

TEST(a_step_is_compared_with_its_earlier_run_despite_garbage) {
    check();
    play(10);
    planted = STATIC_IN_STEP;
    OK(rtk_timeline_seek(game.timeline, 0, &error));
    play(BUG_TICK);
    expect_finding("tick 7 gave another result when it ran again later");
}

TEST(a_system_must_not_write_to_adopted_globals) {
    check();
    planted = SYSTEM_WRITES_HEAP;
    play(10);
    expect_finding("tick 7, phase age: a system or a handler writes to byte 0 of bias");
}

TEST(drawing_must_not_write_to_the_heap) {
    check();
    play(5);
    ((node *)rtk_heap_root(game.heap))->garbage[3]++;
    play(2);
    expect_finding("of (heap) changed outside any tick or event, as in drawing");
}

TEST(drawing_must_not_write_to_adopted_globals) {
    check();
    play(5);
    bias = 256;
    expect_finding("after tick 5, byte 1 of bias changed outside any tick");
}

/* Saving runs the game's serialiser between ticks, and this one takes the heap apart. */
static void check_a_plain_game(bool has_serialiser) {
    list_game list = {.has_serialiser = has_serialiser};
    OK(list_game_create(&list, &error));
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = list.sim}, &game.timeline, &error));
    check();

    const rtk_file_desc recorded = file_at(scratch(0)), saved = file_at(scratch(1));
    rtk_recorder *recorder;
    OK(rtk_recorder_start(game.timeline, &recorded, &recorder, &error));
    for (int round = 0; round < 3; round++) {
        play(10);
        OK(rtk_timeline_record(game.timeline, (rtk_event){.data = &(Push){7}, .size = sizeof(Push)}, &error));
        OK(rtk_sim_save(&list.sim, rtk_timeline_tick(game.timeline), &saved, &error));
    }
    OK(rtk_recorder_finish(recorder, &error));
    OK(rtk_timeline_seek(game.timeline, 3, &error));
    play(2);
    OK(rtk_checker_passed(game.checker, &error));

    ((list_node *)rtk_heap_root(list.heap))->value++;
    expect_finding("after tick 5, byte");
    rtk_checker_destroy(game.checker);
    rtk_timeline_destroy(game.timeline);
    list_game_destroy(&list);
}

TEST(a_plain_game_is_checked_while_it_records_and_saves) {
    check_a_plain_game(false);
    check_a_plain_game(true);
}

#define IN_GAME(name) cmocka_unit_test_setup_teardown(name, start, finish)
RUN_TESTS(IN_GAME(answers_name_the_step), IN_GAME(a_story_stops_after_a_step),
          IN_GAME(the_profile_has_a_part_for_a_step),
          IN_GAME(only_the_digest_can_be_listed_tuned_and_followed),
          IN_GAME(garbage_and_futures_that_the_digest_hides_are_no_findings),
          IN_GAME(a_finding_names_the_step), IN_GAME(a_step_is_compared_with_its_earlier_run_despite_garbage),
          IN_GAME(a_system_must_not_write_to_adopted_globals), IN_GAME(drawing_must_not_write_to_the_heap),
          IN_GAME(drawing_must_not_write_to_adopted_globals),
          FILE_CASE(a_plain_game_is_checked_while_it_records_and_saves))
