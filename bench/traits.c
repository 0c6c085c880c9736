/* The rows for traits and for chains of messages. */
#include "bench.h"

#include <stdlib.h>

enum { REPEATS = 5, KINDS = 8, DEPTH = 1000 };

static rtk_world *empty_world(void) {
    rtk_world *world;
    bench_check(rtk_world_create(&(rtk_world_desc){.threads = 1}, &world, &bench_error));
    return world;
}

static void tick_world(void *world) { bench_check(rtk_world_tick(world, &bench_error)); }

/* In nanoseconds for each of `count` entities. */
static double time_ticks(void (*tick)(void *state), void *state, int ticks, uint32_t count) {
    double times[REPEATS];
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        const int64_t start = rtk_clock_now(NULL);
        for (int i = 0; i < ticks; i++) tick(state);
        times[repeat] = (double)(rtk_clock_now(NULL) - start) / ticks / count;
    }
    return bench_percentile(times, REPEATS, 0.5);
}

/* One system over 8 kinds, against one written for each. */

typedef struct {
    rtk_vec2 position, velocity;
} Mass;
RTK_TYPE(Mass, position, velocity);

static void fall(rtk_ctx *ctx, const Mass *self, Mass *next) {
    next->velocity.y = self->velocity.y + 9.8f * rtk_dt(ctx);
    next->position = rtk_vec2_step(self->position, next->velocity, rtk_dt(ctx));
}
RTK_SYSTEM(fall, Mass);

#define EACH_KIND(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8)
#define DEFINE_KIND(n) \
    typedef struct { \
        Mass mass; \
        int32_t own[n]; \
    } Faller##n; \
    RTK_TYPE(Faller##n, RTK_NESTED(mass, Mass), own); \
    static void fall_##n(rtk_ctx *ctx, const Faller##n *self, Faller##n *next) { \
        fall(ctx, &self->mass, &next->mass); \
    } \
    RTK_SYSTEM(fall_##n, Faller##n);
EACH_KIND(DEFINE_KIND)

#define ADD_KIND(n) \
    rtk_world_add_kind(world, Faller##n); \
    if (!as_trait) rtk_world_add_system(world, "fall", fall_##n); \
    for (uint32_t i = 0; i < count / KINDS; i++) \
        rtk_world_spawn(world, Faller##n, NULL)->mass.velocity.x = (float)i;

static double time_fallers(bool as_trait, uint32_t count, int ticks, uint64_t *hash) {
    rtk_world *world = empty_world();
    EACH_KIND(ADD_KIND)
    rtk_world_add_trait(world, Mass);
    if (as_trait) rtk_world_add_system(world, "fall", fall);
    bench_check(rtk_world_start(world, &bench_error));

    const double time = time_ticks(tick_world, world, ticks, count);
    *hash = 0;
    RTK_WORLD_EACH (world, Mass, mass) *hash += (uint64_t)(mass->position.x + mass->position.y);
    rtk_world_destroy(world);
    return time;
}

static void compare_traits(uint32_t count, int ticks) {
    uint64_t hashes[2];
    const double as_trait = time_fallers(true, count, ticks, &hashes[0]);
    const double for_each_kind = time_fallers(false, count, ticks, &hashes[1]);
    bench_agree(hashes[0], hashes[1]);
    bench_report(as_trait, for_each_kind, "ns/entity/tick");
}

/* Hierarchies 1,000 deep, against one pass with parents before their children. */

typedef struct {
    rtk_vec2 position;
    float angle;
} Pose;
typedef struct {
    Pose pose;
    rtk_entity child;
} Bone;
typedef struct {
    rtk_entity bone;
} Skeleton;
RTK_TYPE(Pose, position, angle);
RTK_TYPE(Bone, RTK_NESTED(pose, Pose), child);
RTK_TYPE(Skeleton, bone);

static Pose pose_below(Pose parent) {
    return (Pose){rtk_vec2_add(parent.position, rtk_vec2_from_angle(parent.angle)), parent.angle + 0.001f};
}

static void start_pose(rtk_ctx *ctx, const Skeleton *self) { rtk_send(ctx, Pose, self->bone); }
RTK_READER(start_pose, Skeleton);

static void take_pose(rtk_ctx *ctx, Bone *self, const Pose *parent) {
    self->pose = pose_below(*parent);
    *rtk_send(ctx, Pose, self->child) = self->pose;
}
RTK_HANDLER(take_pose, Bone, Pose);

/* Level by level, so a bone's parent is `width` places before it. */
typedef struct {
    Pose *poses;
    uint32_t width;
} hand_skeletons;

static void pose_by_hand(void *state) {
    const hand_skeletons *all = state;
    for (uint32_t i = 0; i < all->width * DEPTH; i++)
        all->poses[i] = pose_below(i < all->width ? (Pose){0} : all->poses[i - all->width]);
}

static void compare_chains(uint32_t width, int ticks) {
    const uint32_t count = width * DEPTH;
    rtk_world *world = empty_world();
    rtk_world_add_kind(world, Skeleton);
    rtk_world_add_kind(world, Bone);
    rtk_world_add_system(world, "pose", start_pose);
    rtk_world_add_handler(world, take_pose);
    for (uint32_t i = 0; i < count; i++) {
        rtk_entity bone;
        rtk_world_spawn(world, Bone, &bone);
        if (i < width)
            rtk_world_spawn(world, Skeleton, NULL)->bone = bone;
        else
            rtk_world_edit(world, Bone, rtk_world_entities(world, Bone)[i - width])->child = bone;
    }
    bench_check(rtk_world_start(world, &bench_error));

    hand_skeletons by_hand = {calloc(count, sizeof(Pose)), width};
    if (!by_hand.poses) abort();
    const double retick = time_ticks(tick_world, world, ticks, count);
    const double baseline = time_ticks(pose_by_hand, &by_hand, ticks, count);
    bench_agree((uint64_t)rtk_world_rows(world, Bone)[count - 1].pose.position.x,
                (uint64_t)by_hand.poses[count - 1].position.x);
    bench_report(retick, baseline, "ns/entity/tick");
    free(by_hand.poses);
    rtk_world_destroy(world);
}

void bench_traits(void) {
    if (bench_wants("width.traits.small")) compare_traits(1000, 500);
    if (bench_wants("width.traits.large")) compare_traits(1000000, 4);
    if (bench_wants("width.chain.small")) compare_chains(1, 50);
    if (bench_wants("width.chain.large")) compare_chains(200, 4);
}
