/* A heap's state in recordings and saved games. Each reader has a heap of its own, at another address. */
#include "support.h"

#include "list_game.h"

#include <unistd.h>

enum { TICKS = 1500 };

static char path[64], other_path[64];

static rtk_file_desc file_at(const char *where) {
    snprintf(path, sizeof path, "heap-files-%ld-a.rtk", (long)getpid());
    snprintf(other_path, sizeof other_path, "heap-files-%ld-b.rtk", (long)getpid());
    return (rtk_file_desc){.path = where, .program.name = "list", .replace = true};
}

static rtk_timeline *timeline_at(const list_game *game, int64_t base) {
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = game->sim, .base_tick = base}, &timeline, &error));
    return timeline;
}

/* The same inputs for the same ticks. `sums`, unless it is NULL, gets what the pointers hold at each. */
static void play(rtk_timeline *timeline, const list_game *game, int64_t ticks, uint64_t *sums) {
    for (int64_t i = 0; i < ticks; i++) {
        OK(rtk_timeline_step(timeline, &error));
        const int64_t tick = rtk_timeline_tick(timeline);
        const Push push = {(uint32_t)rtk_mix((uint64_t)tick)};
        for (uint32_t source = push.value % 16; source < 3; source++)
            OK(rtk_timeline_record(timeline, rtk_sim_event(&game->sim, Push, source, &push), &error));
        if (sums) sums[tick] = list_walk(game->heap).sum;
    }
}

static void play_from(const list_game *game, int64_t base, int64_t ticks) {
    rtk_timeline *timeline = timeline_at(game, base);
    play(timeline, game, ticks, NULL);
    rtk_timeline_destroy(timeline);
}

static bool save(const rtk_sim *sim, int64_t tick, const char *where) {
    const rtk_file_desc desc = file_at(where);
    return rtk_sim_save(sim, tick, &desc, &error);
}

static bool load(const rtk_sim *sim, rtk_load_desc how) {
    rtk_recording *recording;
    OK(rtk_recording_open(path, NULL, &recording, &error));
    rtk_recording_configure(recording, &how);
    const bool loaded = rtk_recording_load(recording, "list", sim, &error);
    rtk_recording_close(recording);
    return loaded;
}

/* Seeks about in the file and verifies it. Gives the ticks that a first seek to the end ran. */
static int64_t check_replay(bool has_serialiser, const uint64_t *sums) {
    list_game game = {.has_serialiser = has_serialiser};
    OK(list_game_create(&game, &error));
    test_reports reports = {0};
    const rtk_timeline_desc desc = {.sim = game.sim, .reporter = reporter_into(&reports)};
    rtk_recording *recording;
    rtk_timeline *timeline;
    OK(rtk_recording_open(path, NULL, &recording, &error));
    OK(rtk_recording_replay(recording, "list", &desc, &timeline, &error));

    const int64_t base = rtk_timeline_base(timeline), end = rtk_timeline_end(timeline);
    OK(rtk_timeline_seek(timeline, end, &error));
    const int64_t ticks_run = game.ticks_run;
    for (uint64_t i = 0; i < 20; i++) {
        assert_int_equal(list_walk(game.heap).sum, sums[rtk_timeline_tick(timeline)]);
        OK(rtk_timeline_seek(timeline, end - (int64_t)(rtk_mix(i) % (uint64_t)(end - base)), &error));
    }
    OK(rtk_recording_verify(recording, &error));
    assert_int_equal(reports.count, 0);

    rtk_timeline_destroy(timeline);
    rtk_recording_close(recording);
    list_game_destroy(&game);
    return ticks_run;
}

static void record(const list_game *game, int64_t base, int64_t end, bool only_final, uint64_t *sums) {
    rtk_timeline *timeline = timeline_at(game, base);
    rtk_file_desc desc = file_at(path);
    desc.only_final = only_final;
    rtk_recorder *recorder;
    OK(rtk_recorder_start(timeline, &desc, &recorder, &error));
    while (rtk_timeline_tick(timeline) < end) {
        play(timeline, game, 10, sums);
        if (only_final) OK(rtk_timeline_finalize(timeline, rtk_timeline_tick(timeline) - 1, &error));
    }
    OK(rtk_recorder_finish(recorder, &error));
    rtk_timeline_destroy(timeline);
}

TEST(a_recording_replays_and_only_a_serialiser_gives_it_keyframes) {
    for (int variant = 0; variant < 4; variant++) {
        static uint64_t sums[TICKS + 1];
        list_game game = {.has_serialiser = variant % 2};
        OK(list_game_create(&game, &error));
        record(&game, 0, TICKS, variant / 2, sums);

        assert_int_equal(check_replay(game.has_serialiser, sums) < TICKS / 2, game.has_serialiser);
        if (!game.has_serialiser) assert_true(check_replay(true, sums) >= TICKS - 1);
        list_game_destroy(&game);
    }
    remove(path);
}

TEST(a_loaded_game_plays_on_and_is_recorded_as_the_saved_one) {
    for (int has_serialiser = 0; has_serialiser < 2; has_serialiser++) {
        static uint64_t sums[TICKS + 1];
        list_game game = {.has_serialiser = has_serialiser}, reader = game;
        OK(list_game_create(&game, &error));
        OK(list_game_create(&reader, &error));
        play_from(&game, 0, 300);
        OK(save(&game.sim, 300, path));

        play_from(&reader, 0, 77);
        OK(load(&reader.sim, (rtk_load_desc){0}));
        assert_int_equal(reader.ticks_run, has_serialiser ? 77 : 377);
        play_from(&game, 300, 100);
        record(&reader, 300, 400, false, sums);
        assert_int_equal(sums[400], list_walk(game.heap).sum);
        check_replay(has_serialiser, sums);

        list_game_destroy(&game);
        list_game_destroy(&reader);
    }
    remove(path);
}

RUN_TESTS(CASE(a_recording_replays_and_only_a_serialiser_gives_it_keyframes),
          CASE(a_loaded_game_plays_on_and_is_recorded_as_the_saved_one))
