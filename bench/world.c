/* The world's rows. */
#include "workloads.h"

enum { REPEATS = 9, ENTITIES = 100000, MILLION = 1000000 };

typedef struct {
    scene_maker *make;
    scene_desc desc;
} side;

typedef struct {
    int skipped, timed; /* ticks */
    int repeats;
    bool same_result;
} method;

static double time_side(side chosen, method how, uint64_t *digest) {
    bench_sleep(30 * RTK_MILLISECOND); /* lets the other side's threads stop spinning */
    const bench_scene scene = chosen.make(chosen.desc);
    for (int i = 0; i < how.skipped; i++) scene.tick(scene.state);
    const int64_t start = rtk_clock_now(NULL);
    for (int i = 0; i < how.timed; i++) scene.tick(scene.state);
    const int64_t elapsed = rtk_clock_now(NULL) - start;
    *digest = scene.digest(scene.state);
    scene.destroy(scene.state);
    return (double)elapsed / how.timed / chosen.desc.count;
}

static void compare(side retick, side baseline, method how) {
    double times[2][REPEATS];
    for (int i = 0; i < how.repeats; i++) {
        uint64_t digests[2];
        times[0][i] = time_side(retick, how, &digests[0]);
        times[1][i] = time_side(baseline, how, &digests[1]);
        if (how.same_result) bench_agree(digests[0], digests[1]);
    }
    bench_report(bench_percentile(times[0], (size_t)how.repeats, 0.5),
                 bench_percentile(times[1], (size_t)how.repeats, 0.5), "ns/entity/tick");
}

static const method steady = {.skipped = 20, .timed = 100, .repeats = REPEATS, .same_result = true};
static const method from_the_start = {.timed = 15, .repeats = REPEATS, .same_result = true};

static void compare_on_threads(const char *name, scene_maker *retick, scene_maker *baseline, uint32_t count,
                               method how) {
    for (uint32_t threads = 1; threads <= 2; threads++)
        if (bench_wants("world.%s.t%u", name, (unsigned)threads))
            compare((side){retick, {count, threads}}, (side){baseline, {count, threads}}, how);
}

void bench_world(void) {
    compare_on_threads("integrate", retick_integrate, openmp_integrate, MILLION, steady);
    compare_on_threads("boids", retick_boids, entt_boids, ENTITIES, from_the_start);
    if (bench_wants("world.scaling"))
        compare((side){retick_boids, {ENTITIES, 2}}, (side){retick_boids, {ENTITIES, 1}}, from_the_start);
}
