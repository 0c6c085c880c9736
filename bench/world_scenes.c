/* Retick's side of the world's rows, through the public API alone. */
#include "workloads.h"

typedef struct {
    float side;
} Arena;
RTK_TYPE(Body, position, velocity);
RTK_TYPE(Arena, side);

static void tick_world(void *world) { bench_check(rtk_world_tick(world, &bench_error)); }
static void destroy_world(void *world) { rtk_world_destroy(world); }

static uint64_t digest_rows(const void *rows, size_t count, size_t size) {
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++) digest += digest_of((const char *)rows + i * size, size);
    return digest;
}

static uint64_t digest_bodies(void *world) {
    return digest_rows(rtk_world_rows(world, Body), rtk_world_count(world, Body), sizeof(Body));
}

static rtk_world *empty_world(scene_desc desc) {
    const float side = box_side(desc.count);
    rtk_world *world;
    bench_check(rtk_world_create(
        &(rtk_world_desc){.threads = desc.threads, .jobs = desc.jobs, .bounds = {{0, 0}, {side, side}}},
        &world, &bench_error));
    rtk_world_add_global(world, Arena);
    rtk_world_global(world, Arena)->side = side;
    return world;
}

static rtk_world *world_of_bodies(scene_desc desc) {
    rtk_world *world = empty_world(desc);
    rtk_world_add_kind(world, Body);
    for (uint32_t i = 0; i < desc.count; i++)
        *rtk_world_spawn(world, Body, NULL) = first_body(i, box_side(desc.count));
    return world;
}

static bench_scene started(rtk_world *world, uint64_t (*digest)(void *)) {
    bench_check(rtk_world_start(world, &bench_error));
    return (bench_scene){world, tick_world, digest, destroy_world};
}

static void integrate(rtk_ctx *ctx, const Body *self, Body *next) {
    (void)self;
    integrate_body(next, rtk_dt(ctx), rtk_global(ctx, Arena)->side);
}
RTK_SYSTEM(integrate, Body);

bench_scene retick_integrate(scene_desc desc) {
    rtk_world *world = world_of_bodies(desc);
    rtk_world_add_system(world, "move", integrate);
    return started(world, digest_bodies);
}

static void flock(rtk_ctx *ctx, const Body *self, Body *next) {
    flock_sums sums = {0};
    RTK_EACH_NEAR (ctx, Body, other, self->position, 1) add_neighbour(&sums, self, other);
    steer(next, &sums, rtk_dt(ctx), rtk_global(ctx, Arena)->side);
}
RTK_SYSTEM(flock, Body);

bench_scene retick_boids(scene_desc desc) {
    rtk_world *world = world_of_bodies(desc);
    rtk_world_add_grid(world, Body, position, 1);
    rtk_world_add_system(world, "flock", flock);
    return started(world, digest_bodies);
}
