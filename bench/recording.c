/* The recording rows. Files go to the working folder, and are removed. */
#include "workloads.h"

#include "pong/rules.h"

#include <stdio.h>

enum { HOUR = 216000, REPEATS = 7 };
static const char path[] = "bench-scratch.rtk";

static rtk_recorder *start_recording(rtk_timeline *timeline) {
    rtk_recorder *recorder;
    bench_check(rtk_recorder_start(timeline,
                                   &(rtk_file_desc){.path = path, .program.name = "bench", .replace = true},
                                   &recorder, &bench_error));
    return recorder;
}

/* Two equal flocks take turns, a few ticks at a time, for long enough to write several keyframes. */
static void report_tick(void) {
    enum { TURNS = 120, TICKS = 5, BOIDS = 100000 };
    bench_scene scenes[2];
    rtk_timeline *timelines[2];
    for (int i = 0; i < 2; i++) {
        scenes[i] = retick_boids((scene_desc){.count = BOIDS});
        bench_check(rtk_timeline_create(&(rtk_timeline_desc){.sim = rtk_world_sim(scenes[i].state)},
                                        &timelines[i], &bench_error));
    }
    rtk_recorder *recorder = start_recording(timelines[0]);
    double ms[2] = {0, 0};
    for (int turn = 0; turn < 2 * TURNS; turn++) {
        const int64_t start = rtk_clock_now(NULL);
        for (int i = 0; i < TICKS; i++) bench_check(rtk_timeline_step(timelines[turn % 2], &bench_error));
        ms[turn % 2] += (double)(rtk_clock_now(NULL) - start) / 1e6 / (TURNS * TICKS);
    }
    bench_check(rtk_recorder_finish(recorder, &bench_error));
    bench_agree(scenes[0].digest(scenes[0].state), scenes[1].digest(scenes[1].state));
    bench_report(ms[0], ms[1], "ms/tick");
    for (int i = 0; i < 2; i++) {
        rtk_timeline_destroy(timelines[i]);
        scenes[i].destroy(scenes[i].state);
    }
}

rtk_world *new_pong(void) {
    rtk_world *world;
    bench_check(rtk_world_create(&(rtk_world_desc){.seed = 1}, &world, &bench_error));
    pong_game().setup(world, NULL);
    bench_check(rtk_world_start(world, &bench_error));
    return world;
}

/* As the runner does with --autoplay. Gives the last state's hash. */
static uint64_t play_pong(int64_t ticks, bool records) {
    rtk_world *world = new_pong();
    const rtk_sim sim = rtk_world_sim(world);
    const rtk_app_desc game = pong_game();
    rtk_timeline *timeline;
    bench_check(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &bench_error));
    rtk_recorder *recorder = records ? start_recording(timeline) : NULL;
    Stick held[2] = {{2}, {2}};
    for (int64_t tick = 0; tick < ticks; tick++) {
        for (uint32_t player = 0; player < 2; player++) {
            Stick stick;
            game.autoplay(1, player, tick, &stick);
            if (stick.move != held[player].move)
                bench_check(
                    rtk_timeline_record(timeline, rtk_sim_event(&sim, Stick, player, &stick), &bench_error));
            held[player] = stick;
        }
        bench_check(rtk_timeline_step(timeline, &bench_error));
    }
    uint64_t hash = 0;
    bench_check(rtk_recorder_finish(recorder, &bench_error) &&
                rtk_timeline_hash(timeline, &hash, &bench_error));
    rtk_timeline_destroy(timeline);
    rtk_world_destroy(world);
    return hash;
}

static uint64_t open_at_end(uint64_t *bytes) {
    rtk_world *world = new_pong();
    rtk_recording *recording = NULL;
    rtk_timeline *timeline = NULL;
    uint64_t hash = 0;
    bench_check(rtk_recording_open(path, NULL, &recording, &bench_error) &&
                rtk_recording_replay(recording, "bench", &(rtk_timeline_desc){.sim = rtk_world_sim(world)},
                                     &timeline, &bench_error) &&
                rtk_timeline_seek(timeline, rtk_timeline_end(timeline), &bench_error) &&
                rtk_timeline_hash(timeline, &hash, &bench_error));
    *bytes = rtk_recording_get_info(recording).bytes;
    rtk_timeline_destroy(timeline);
    rtk_recording_close(recording);
    rtk_world_destroy(world);
    return hash;
}

static void report_open(void) {
    double ms[2][REPEATS];
    uint64_t bytes;
    play_pong(10 * HOUR, true);
    for (int i = 0; i < REPEATS; i++) {
        const int64_t start = rtk_clock_now(NULL);
        const uint64_t opened = open_at_end(&bytes);
        const int64_t middle = rtk_clock_now(NULL);
        bench_agree(opened, play_pong(10 * HOUR, false));
        ms[0][i] = (double)(middle - start) / 1e6;
        ms[1][i] = (double)(rtk_clock_now(NULL) - middle) / 1e6;
    }
    bench_report(bench_percentile(ms[0], REPEATS, 0.5), bench_percentile(ms[1], REPEATS, 0.5), "ms");
}

void bench_recording(void) {
    if (bench_wants("recording.tick")) report_tick();
    if (bench_wants("recording.size")) {
        uint64_t bytes;
        const uint64_t played = play_pong(HOUR, true);
        bench_agree(open_at_end(&bytes), played);
        bench_report((double)bytes / 1024, 1024, "KiB");
    }
    if (bench_wants("recording.open")) report_open();
    remove(path);
}
