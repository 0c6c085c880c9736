/* What a load or a replay tells of the values and constants that a new build does not share with the file. */
#include "edition.h"
#include "files.h"
#include "state/losses.h"

#include <string.h>

int64_t rule_changes_at = INT64_MAX;

static struct {
    int count;
    char text[1 << 15];
} told;

static void listen_to(void *user, const rtk_error *problem) {
    (void)user;
    const size_t used = strlen(told.text);
    snprintf(told.text + used, sizeof told.text - used, "%s\n", problem->message);
    told.count++;
}

static rtk_recording *open_scratch(bool allow_other_constants) {
    memset(&told, 0, sizeof told);
    rtk_recording *file;
    OK(rtk_recording_open(scratch(0), NULL, &file, &error));
    rtk_recording_configure(file, &(rtk_load_desc){{listen_to}, allow_other_constants});
    return file;
}

static void save(rtk_sim sim) {
    const rtk_file_desc file = file_at(scratch(0));
    OK(rtk_sim_save(&sim, 0, &file, &error));
}

static bool load(rtk_sim sim, bool allow_other_constants) {
    rtk_recording *file = open_scratch(allow_other_constants);
    const bool loaded = rtk_recording_load(file, "test", &sim, &error);
    rtk_recording_close(file);
    return loaded;
}

static void replay_in(rtk_sim sim) {
    replay opened = {open_scratch(false)};
    test_reports others = {0};
    const rtk_timeline_desc desc = {.sim = sim, .reporter = reporter_into(&others)};
    OK(rtk_recording_replay(opened.recording, "test", &desc, &opened.timeline, &error));
    close_replay(opened);
}

static void stand_still(void *state, const rtk_step *step) { (void)state, (void)step; }
static void ignore(void *state, const rtk_event *event, const rtk_step *step) {
    (void)state, (void)event, (void)step;
}

/* `regions` ends with one that has no name. */
static rtk_region region_at(void *regions, uint32_t index) { return ((rtk_region *)regions)[index]; }
static rtk_sim sim_of(rtk_region *regions) {
    rtk_sim sim = {.state = regions, .tick = stand_still, .apply = ignore, .region = region_at};
    while (regions[sim.region_count].name) sim.region_count++;
    return sim;
}
#define SIM(...) sim_of((rtk_region[]){__VA_ARGS__, {0}})
#define REGION(name, T, value) \
    { name, &(value), sizeof(value), &T##_type }
#define BYTES(name, value) \
    { name, &(value), sizeof(value) }
#define CONSTANT(name, value) \
    { name, &(value), sizeof(value), .constant = true }

typedef struct {
    int32_t gold, level;
    rtk_vec2 position;
} Before;
RTK_TYPE(Before, gold, level, position);

typedef struct {
    float z, y, x;
} Vec3;
RTK_TYPE(Vec3, z, y, x);

typedef struct {
    int32_t coins;
    int8_t level;
    Vec3 position;
} After;
RTK_TYPE(After, coins, level, RTK_NESTED(position, Vec3));

TEST(a_load_names_each_loss_once_and_carries_the_rest) {
    Before before[] = {{9000, 3, {12, 34}}, {1, 300, {0, 0}}, {2, 400, {0, 0}}};
    After after[3] = {{.position.z = 5}};
    int32_t weather = 1;
    save(SIM(REGION("Player", Before, before), BYTES("weather", weather), {.name = "empty"}));
    OK(load(SIM(REGION("Player", After, after)), false));

    assert_true(after[0].position.x == 12 && after[0].position.y == 34 && after[0].position.z == 5);
    assert_true(after[0].level == 3 && after[1].level == 127);
    assert_contains(told.text, "Player.gold is lost");
    assert_contains(told.text, "Player.level does not fit this build's type: 300 became 127");
    assert_contains(told.text, "weather is lost");
    assert_int_equal(told.count, 3);
}

typedef struct {
    uint8_t tiles[8][8];
} SmallMap;
RTK_TYPE(SmallMap, tiles);

typedef struct {
    uint8_t tiles[10][10];
} LargeMap;
RTK_TYPE(LargeMap, tiles);

TEST(a_tile_keeps_its_indices_when_the_map_changes_size) {
    SmallMap small;
    LargeMap large = {0};
    for (int i = 0; i < 64; i++) small.tiles[i / 8][i % 8] = (uint8_t)(i + 1);
    save(SIM(REGION("Map", SmallMap, small)));
    OK(load(SIM(REGION("Map", LargeMap, large)), false));
    for (int y = 0; y < 10; y++)
        for (int x = 0; x < 10; x++) assert_int_equal(large.tiles[y][x], y < 8 && x < 8 ? 8 * y + x + 1 : 0);
    assert_int_equal(told.count, 0);

    large.tiles[7][6] = 200;
    save(SIM(REGION("Map", LargeMap, large)));
    OK(load(SIM(REGION("Map", SmallMap, small)), false));
    assert_int_equal(small.tiles[7][6], 200);
    assert_contains(told.text, "Map.tiles loses elements");
}

TEST(a_load_that_fails_tells_of_no_loss) {
    Before before[2] = {0};
    After after = {0};
    save(SIM(REGION("Player", Before, before)));
    FAILS(load(SIM(REGION("Player", After, after)), false), RTK_ERROR_DATA, "does not fit");
    assert_int_equal(told.count, 0);
}

TEST(bytes_that_gain_or_lose_a_table_are_copied_and_told_of) {
    Before saved = {.gold = 7}, loaded = {0};
    save(SIM(BYTES("Player", saved)));
    OK(load(SIM(BYTES("Player", loaded)), false));
    assert_int_equal(told.count, 0);
    OK(load(SIM(REGION("Player", Before, loaded)), false));
    assert_contains(told.text, "Player is taken byte for byte");

    saved.gold = 8;
    save(SIM(REGION("Player", Before, saved)));
    OK(load(SIM(BYTES("Player", loaded)), false));
    assert_contains(told.text, "Player is taken byte for byte");
    assert_int_equal(loaded.gold, 8);
}

TEST(the_number_of_messages_is_bounded) {
    enum { REGIONS = 200 };
    static char names[REGIONS][8];
    static rtk_region regions[REGIONS + 1];
    for (int i = 0; i < REGIONS; i++) {
        static uint8_t bytes[REGIONS];
        snprintf(names[i], sizeof *names, "r%d", i);
        regions[i] = (rtk_region)BYTES(names[i], bytes[i]);
    }
    save(sim_of(regions));
    OK(load(SIM(regions[0]), false));
    assert_int_equal(told.count, RTK_MAX_LOSSES + 1);
    assert_contains(told.text, "more is lost");
}

TEST(a_replay_names_what_its_events_lose) {
    Before before = {0};
    After after = {0};
    rtk_type old_gift = Before_type, new_gift = After_type;
    old_gift.name = new_gift.name = "Gift";
    rtk_sim old = SIM(REGION("Player", Before, before)), now = SIM(REGION("Player", After, after));
    old.event_types = (const rtk_type *[]){&Vec3_type, &old_gift, &rtk_presence_type};
    old.event_type_count = 3;
    now.event_types = (const rtk_type *[]){&new_gift};
    now.event_type_count = 1;

    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = old}, &timeline, &error));
    for (int32_t i = 0; i < 200; i++) {
        OK(rtk_timeline_record(timeline, (rtk_event){1, 0, &(Before){.level = i}, sizeof(Before)}, &error));
        OK(rtk_timeline_record(timeline, rtk_sim_event(&old, Vec3, 0, &(Vec3){0}), &error));
        OK(rtk_timeline_step(timeline, &error));
    }
    OK(rtk_timeline_set(timeline, "Player.gold", "5", &error));
    OK(rtk_timeline_set(timeline, "Player.level", "1000", &error));
    OK(rtk_timeline_set(timeline, "Player.position.x", "0.1", &error));
    const rtk_file_desc file = file_at(scratch(0));
    OK(rtk_timeline_save(timeline, &file, &error));
    rtk_timeline_destroy(timeline);

    replay_in(old);
    assert_int_equal(told.count, 0);
    replay_in(now);
    assert_contains(told.text, "Player.gold is lost");
    assert_contains(told.text, "Gift.gold is lost");
    assert_contains(told.text, "Gift.level does not fit this build's type: 128 became 127");
    assert_contains(told.text, "Vec3 events do nothing");
    assert_contains(told.text, "Player.gold is set by an event that does nothing");
    assert_contains(told.text, "Player.level does not fit this build's type: 1000 became 127");
    assert_int_equal(told.count, 6);
}

TEST(a_world_names_the_kinds_parts_and_nested_fields_that_it_lacks) {
    rtk_world *first = edition1(), *second = edition2();
    save(rtk_world_sim(first));
    OK(load(rtk_world_sim(second), false));
    assert_int_equal(told.count, 0);

    save(rtk_world_sim(second));
    OK(load(rtk_world_sim(first), false));
    assert_contains(told.text, "Rock is lost");
    assert_contains(told.text, "Ship.Paint is lost");
    assert_contains(told.text, "Ship.guns loses elements");
    assert_contains(told.text, "Ship.guns.charge is lost");
    assert_contains(told.text, "Ship.drag is lost");
    assert_int_equal(told.count, 5);
    rtk_world_destroy(first);
    rtk_world_destroy(second);
}

TEST(a_save_is_refused_with_other_constants_unless_they_are_allowed) {
    int32_t hero = 7, level = 1, prices = 5;
    const rtk_sim sim = SIM(BYTES("hero", hero), CONSTANT("Level", level), CONSTANT("Prices", prices));
    save(sim);
    hero = 0;
    level = 2;
    FAILS(load(sim, false), RTK_ERROR_DATA, "other constant data than this run has (Level, Prices)");
    FAILS(load(SIM(BYTES("hero", hero)), false), RTK_ERROR_DATA, "other constant data");
    assert_int_equal(hero, 0);

    rtk_recording *file = open_scratch(false);
    assert_false(rtk_recording_constants_match(file, &sim));
    level = 1;
    assert_true(rtk_recording_constants_match(file, &sim));
    rtk_recording_close(file);

    level = 2;
    OK(load(sim, true));
    assert_true(hero == 7 && told.count == 0);
    replay_in(sim);
    assert_contains(told.text, "other constant data than this run has (Level, Prices)");
}

TEST(a_build_that_adds_a_constant_loads_old_saves_and_says_so) {
    int32_t hero = 7, level = 1, prices = 5;
    const rtk_sim both = SIM(BYTES("hero", hero), CONSTANT("Prices", prices), CONSTANT("Level", level));
    save(SIM(BYTES("hero", hero)));
    OK(load(both, false));
    assert_contains(told.text, "less constant data");

    save(SIM(BYTES("hero", hero), CONSTANT("Level", level)));
    OK(load(both, false));
    assert_int_equal(told.count, 1);
    level = 2;
    FAILS(load(both, false), RTK_ERROR_DATA, "other constant data");
}

static void count_up(void *state, const rtk_step *step) {
    (void)step;
    ++*(int *)state;
}

TEST(a_state_that_has_a_timeline_refuses_a_load_and_a_replay) {
    int state = 1;
    uint32_t timelines = 0;
    const rtk_timeline_desc desc = {
        .sim = {.state = &state, .size = sizeof state, .tick = count_up, .timelines = &timelines}};
    save(desc.sim);
    state = 2;

    timelines = 1;
    FAILS(load(desc.sim, false), RTK_ERROR_MISUSE, "rtk_recording_load was refused");
    rtk_recording *file = open_scratch(false);
    rtk_timeline *second;
    FAILS(rtk_recording_replay(file, "test", &desc, &second, &error), RTK_ERROR_MISUSE,
          "rtk_recording_replay was refused");
    rtk_recording_close(file);
    assert_int_equal(state, 2);

    timelines = 0;
    OK(load(desc.sim, false));
    assert_int_equal(state, 1);
}

RUN_TESTS(FILE_CASE(a_state_that_has_a_timeline_refuses_a_load_and_a_replay),
          FILE_CASE(a_load_names_each_loss_once_and_carries_the_rest),
          FILE_CASE(a_tile_keeps_its_indices_when_the_map_changes_size),
          FILE_CASE(a_load_that_fails_tells_of_no_loss),
          FILE_CASE(bytes_that_gain_or_lose_a_table_are_copied_and_told_of),
          FILE_CASE(the_number_of_messages_is_bounded), FILE_CASE(a_replay_names_what_its_events_lose),
          FILE_CASE(a_world_names_the_kinds_parts_and_nested_fields_that_it_lacks),
          FILE_CASE(a_save_is_refused_with_other_constants_unless_they_are_allowed),
          FILE_CASE(a_build_that_adds_a_constant_loads_old_saves_and_says_so))
