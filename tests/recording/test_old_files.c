/* Former names, defaults and migrations, in saves and replays. */
#include "files.h"

enum { OLD_SLOW, OLD_FAST };
RTK_ENUM(OldGear, OLD_SLOW, OLD_FAST);
typedef struct {
    int32_t gold, dollars, cents, gear;
} Boat;
RTK_TYPE(Boat, gold, dollars, cents, RTK_NAMED(gear, OldGear));
typedef struct {
    int32_t amount;
} Tip;
RTK_TYPE(Tip, amount);

enum { STOP, SLOW, FAST };
RTK_ENUM(Gear, STOP, RTK_FORMERLY(SLOW, OLD_SLOW), RTK_FORMERLY(FAST, OLD_FAST));
typedef struct {
    int32_t dollars, cents;
} Purse;
RTK_TYPE(Purse, dollars, cents);
typedef struct {
    int32_t coins, money, speed;
    rtk_vec2 size;
} Ship;
static void add_up(Ship *self, const Purse *old) { self->money = 100 * old->dollars + old->cents; }
RTK_RENAMED_TYPE(Ship, Boat, RTK_FORMERLY(coins, gold), RTK_MIGRATED(money, Purse, add_up),
                 RTK_FORMERLY(RTK_NAMED(speed, Gear), gear), RTK_DEFAULT(size, 1, 2));
typedef struct {
    int32_t times, sum;
} Gift;
RTK_RENAMED_TYPE(Gift, Tip, RTK_DEFAULT(times, 1), RTK_FORMERLY(sum, amount));

static void tick(void *state, const rtk_step *step) { (void)state, (void)step; }
static void tip(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    *(int32_t *)state += ((const Tip *)event->data)->amount;
}
static void give(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    const Gift *gift = event->data;
    *(int32_t *)state += gift->times * gift->sum;
}

TEST(a_save_loads_by_former_names_defaults_and_migrations) {
    rtk_rng rng = {5};
    Boat boats[50];
    Ship ships[50] = {{0}};
    for (int i = 0; i < 50; i++)
        boats[i] =
            (Boat){rtk_rng_int(&rng, 0, 99), rtk_rng_int(&rng, 0, 99), rtk_rng_int(&rng, 0, 99), i % 2};
    const rtk_file_desc file = file_at(scratch(0));
    OK(rtk_sim_save(&(rtk_sim){.state = boats, .size = sizeof boats, .type = &Boat_type, .tick = tick}, 0,
                    &file, &error));

    rtk_recording *saved;
    test_reports reports = {0};
    OK(rtk_recording_open(scratch(0), NULL, &saved, &error));
    rtk_recording_configure(saved, &(rtk_load_desc){reporter_into(&reports)});
    OK(rtk_recording_load(saved, "test",
                          &(rtk_sim){.state = ships, .size = sizeof ships, .type = &Ship_type, .tick = tick},
                          &error));
    rtk_recording_close(saved);

    assert_int_equal(reports.count, 0);
    for (int i = 0; i < 50; i++) {
        const Ship expected = {
            boats[i].gold, 100 * boats[i].dollars + boats[i].cents, i % 2 ? FAST : SLOW, {1, 2}};
        assert_memory_equal(&ships[i], &expected, sizeof expected);
    }
}

TEST(a_replay_verifies_with_a_renamed_event) {
    int32_t total = 0;
    rtk_timeline_desc desc = {.sim = {.state = &total,
                                      .size = sizeof total,
                                      .tick = tick,
                                      .apply = tip,
                                      .event_types = &(const rtk_type *){&Tip_type},
                                      .event_type_count = 1}};
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&desc, &timeline, &error));
    OK(rtk_timeline_step(timeline, &error));
    OK(rtk_timeline_record(timeline, (rtk_event){.data = &(Tip){7}, .size = sizeof(Tip)}, &error));
    const rtk_file_desc file = file_at(scratch(0));
    OK(rtk_timeline_save(timeline, &file, &error));
    rtk_timeline_destroy(timeline);

    desc.sim.apply = give;
    desc.sim.event_types = &(const rtk_type *){&Gift_type};
    replay opened;
    OK(rtk_recording_open(scratch(0), NULL, &opened.recording, &error));
    OK(rtk_recording_replay(opened.recording, "test", &desc, &opened.timeline, &error));
    OK(rtk_recording_verify(opened.recording, &error));
    OK(rtk_timeline_seek(opened.timeline, 1, &error));
    assert_int_equal(total, 7);
    close_replay(opened);
}

typedef Purse Muddle;
RTK_TYPE(Muddle, dollars, RTK_FORMERLY(cents, dollars));

TEST(a_former_name_cannot_be_in_use) {
    FAILS(rtk_type_check(&Muddle_type, &error), RTK_ERROR_ARGUMENT,
          "Muddle.cents has the former name dollars");
}

RUN_TESTS(CASE(a_save_loads_by_former_names_defaults_and_migrations),
          CASE(a_replay_verifies_with_a_renamed_event), CASE(a_former_name_cannot_be_in_use))
