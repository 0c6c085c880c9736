/* One program can make worlds with different rules, as from a flag. Each trusts only its own keyframes. */
#include "files.h"

enum { TICKS = 700, FAR_TICK = 650 }; /* a small state has a keyframe at tick 600 */

typedef struct {
    rtk_vec2 position, home;
    int32_t gold;
} Purse;
RTK_TYPE(Purse, position, home, gold);

typedef struct {
    int32_t gold;
} Bank;
RTK_TYPE(Bank, gold);

typedef struct {
    int32_t gold;
} Gift;
RTK_TYPE(Gift, gold);

static void earn(rtk_ctx *ctx, const Purse *self, Purse *next) {
    (void)ctx;
    next->gold = self->gold + 1;
}
RTK_SYSTEM(earn, Purse);
static void spend(rtk_ctx *ctx, const Purse *self, Purse *next) {
    (void)ctx;
    next->gold = self->gold - 1;
}
RTK_SYSTEM(spend, Purse);

static void keep(rtk_ctx *ctx, Purse *self, const Gift *gift) {
    (void)ctx;
    self->gold += gift->gold;
}
RTK_HANDLER(keep, Purse, Gift);

static void deposit(rtk_world *world, uint32_t source, const Gift *gift) {
    (void)source;
    rtk_world_edit_global(world, Bank)->gold += gift->gold;
}
RTK_EVENT(deposit, Gift);
static void withdraw(rtk_world *world, uint32_t source, const Gift *gift) {
    (void)source;
    rtk_world_edit_global(world, Bank)->gold -= gift->gold;
}
RTK_EVENT(withdraw, Gift);

typedef enum {
    SAME,
    SAME_BUT_FOR_THREADS_AND_DRAWING,
    TICK_RATE,
    BOUNDS,
    CELL,
    POSITION,
    MAXIMUM,
    TOTAL,
    PHASE,
    ADDED_SYSTEM,
    SYSTEM_OF_THE_SAME_NAME,
    HANDLER,
    EVENT,
    VARIANTS
} variant;

static void add_systems(rtk_world *world, variant how) {
    static rtk_system_ namesake; /* as two files may each have a static function named earn */
    namesake = spend_system_;
    namesake.name = earn_system_.name;
    rtk_world_add_system_(world, how == PHASE ? "night" : "day",
                          how == SYSTEM_OF_THE_SAME_NAME ? &namesake : &earn_system_);
    if (how == ADDED_SYSTEM) rtk_world_add_system(world, "night", spend);
}

static rtk_world *make_world(variant how) {
    const rtk_world_desc desc = {.threads = how == SAME_BUT_FOR_THREADS_AND_DRAWING ? 2 : 1,
                                 .tick_rate = how == TICK_RATE ? 30 : 0,
                                 .bounds = {{0, 0}, {how == BOUNDS ? 20 : 10, 10}}};
    rtk_world *world;
    OK(rtk_world_create(&desc, &world, &error));
    rtk_world_add_kind(world, Purse);
    rtk_world_set_maximum(world, Purse, how == MAXIMUM ? 5 : 4);
    if (how == SAME_BUT_FOR_THREADS_AND_DRAWING) rtk_world_keep_previous(world, Purse);
    rtk_world_add_grid_(world, &Purse_type, how == POSITION ? offsetof(Purse, home) : 0, how == CELL ? 2 : 1);

    if (how == TOTAL)
        rtk_world_add_total(world, "day", Bank);
    else
        rtk_world_add_global(world, Bank);
    if (how == HANDLER) rtk_world_add_handler(world, keep);
    rtk_world_add_event_(world, how == EVENT ? &withdraw_event_ : &deposit_event_);
    add_systems(world, how);

    rtk_world_spawn(world, Purse, NULL);
    OK(rtk_world_start(world, &error));
    return world;
}

static void record(void) {
    const rtk_file_desc file = file_at(scratch(0));
    rtk_world *world = make_world(SAME);
    rtk_timeline *timeline;
    rtk_recorder *recorder;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = rtk_world_sim(world)}, &timeline, &error));
    OK(rtk_recorder_start(timeline, &file, &recorder, &error));
    for (int i = 0; i < TICKS; i++) OK(rtk_timeline_step(timeline, &error));
    OK(rtk_recorder_finish(recorder, &error));
    rtk_timeline_destroy(timeline);
    rtk_world_destroy(world);
}

static bool seeks_from_a_keyframe(variant how) {
    static test_reports reports;
    rtk_world *world = make_world(how);
    const replay opened = open_replay(
        scratch(0), (rtk_timeline_desc){.sim = rtk_world_sim(world), .reporter = reporter_into(&reports)});
    OK(rtk_timeline_seek(opened.timeline, FAR_TICK, &error));
    const int64_t simulated = rtk_timeline_get_stats(opened.timeline).simulated_ticks;
    close_replay(opened);
    rtk_world_destroy(world);
    return simulated < FAR_TICK;
}

TEST(a_world_trusts_keyframes_only_if_it_was_given_the_same_rules) {
    record();
    for (variant how = SAME; how < VARIANTS; how++)
        if (seeks_from_a_keyframe(how) != (how < TICK_RATE)) fail_msg("variant %d", (int)how);
}

RUN_TESTS(FILE_CASE(a_world_trusts_keyframes_only_if_it_was_given_the_same_rules))
