/* A heap's state in recordings and saved games. Each reader has a heap of its own, at another address. */
#include "support.h"

#include "../recording/run_tool.h"
#include "list_game.h"
#include "recording/carry.h"
#include "state/image.h"
#include "state/packed_local.h"
#include "state/regions.h"

enum { TICKS = 1500 };

static rtk_file_desc list_file(void) {
    return (rtk_file_desc){.path = scratch(0), .program.name = "list", .replace = true};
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

static bool save(const rtk_sim *sim, int64_t tick) {
    const rtk_file_desc desc = list_file();
    return rtk_sim_save(sim, tick, &desc, &error);
}

static bool load(const rtk_sim *sim, rtk_load_desc how) {
    rtk_recording *recording;
    OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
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
    OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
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

static rtk_recorder *record_until(rtk_timeline *timeline, const list_game *game, int64_t end, bool only_final,
                                  uint64_t *sums) {
    rtk_file_desc desc = list_file();
    desc.only_final = only_final;
    rtk_recorder *recorder;
    OK(rtk_recorder_start(timeline, &desc, &recorder, &error));
    while (rtk_timeline_tick(timeline) < end) {
        play(timeline, game, 10, sums);
        if (only_final) OK(rtk_timeline_finalize(timeline, rtk_timeline_tick(timeline) - 1, &error));
    }
    return recorder;
}

static void record(const list_game *game, int64_t base, int64_t end, bool only_final, uint64_t *sums) {
    rtk_timeline *timeline = timeline_at(game, base);
    OK(rtk_recorder_finish(record_until(timeline, game, end, only_final, sums), &error));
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
}

TEST(a_loaded_game_plays_on_and_is_recorded_as_the_saved_one) {
    for (int has_serialiser = 0; has_serialiser < 2; has_serialiser++) {
        static uint64_t sums[TICKS + 1];
        list_game game = {.has_serialiser = has_serialiser}, reader = game;
        OK(list_game_create(&game, &error));
        OK(list_game_create(&reader, &error));
        play_from(&game, 0, 300);
        OK(save(&game.sim, 300));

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
}

TEST(the_last_ticks_have_the_whole_past_of_their_branch) {
    static uint64_t sums[TICKS + 1];
    list_game game = {0};
    OK(list_game_create(&game, &error));
    rtk_timeline *timeline = timeline_at(&game, 0);
    play(timeline, &game, 300, NULL);

    /* An edit takes events back from the past, and a setting is among those that it has. */
    const rtk_change change = {RTK_CHANGE_INSERT, 120, 0, rtk_sim_event(&game.sim, Push, 1, &(Push){9})};
    OK(rtk_timeline_edit(timeline, &change, 1, RTK_EDIT_IN_PLACE, &error));
    OK(rtk_timeline_seek(timeline, 300, &error));
    play(timeline, &game, 50, sums);
    OK(rtk_timeline_set(timeline, "ListDigest.length", "1000", &error));
    play(timeline, &game, 50, sums);

    rtk_file_desc desc = list_file();
    desc.last_ticks = 50;
    OK(rtk_timeline_save(timeline, &desc, &error));
    assert_true(check_replay(false, sums) >= 399);
    rtk_timeline_destroy(timeline);
    list_game_destroy(&game);
}

TEST(a_past_follows_ticks_that_jump) {
    list_game game = {0}, reader = {0};
    OK(list_game_create(&game, &error));
    OK(list_game_create(&reader, &error));
    static const int64_t bases[] = {7, 5000, 0, INT64_C(1) << 60, 20};
    for (size_t i = 0; i < COUNT(bases); i++) {
        play_from(&game, bases[i], 30);
        OK(save(&game.sim, i % 2 ? 0 : bases[i] + 30));
        OK(load(&reader.sim, (rtk_load_desc){0}));
        assert_int_equal(list_walk(reader.heap).sum, list_walk(game.heap).sum);
    }
    list_game_destroy(&game);
    list_game_destroy(&reader);
}

TEST(heaps_at_two_addresses_write_the_same_bytes) {
    for (int has_serialiser = 0; has_serialiser < 2; has_serialiser++) {
        list_game games[2] = {{.has_serialiser = has_serialiser}, {.has_serialiser = has_serialiser}};
        static uint8_t bytes[2][1 << 14];
        size_t sizes[2];
        for (int i = 0; i < 2; i++) {
            OK(list_game_create(&games[i], &error));
            play_from(&games[i], 0, 200);
            OK(save(&games[i].sim, 200));
            sizes[i] = read_file(scratch(0), bytes[i], sizeof bytes[i]);
        }
        assert_ptr_not_equal(rtk_heap_root(games[0].heap), rtk_heap_root(games[1].heap));
        assert_true(sizes[0] == sizes[1]);
        assert_memory_equal(bytes[0], bytes[1], sizes[0]);
        for (int i = 0; i < 2; i++) list_game_destroy(&games[i]);
    }
}

/* Saves tick 100 of the usual game. */
static uint64_t save_usual_game(bool has_serialiser) {
    list_game game = {.has_serialiser = has_serialiser};
    OK(list_game_create(&game, &error));
    play_from(&game, 0, 100);
    OK(save(&game.sim, 100));
    list_game_destroy(&game);
    return game.digest.sum;
}

static void check_refused(const list_game *game, rtk_load_desc how, rtk_status status, const char *text) {
    const uint64_t sum = list_walk(game->heap).sum;
    FAILS(load(&game->sim, how), status, text);
    assert_int_equal(list_walk(game->heap).sum, sum);
    assert_int_equal(game->digest.sum, sum);
}

TEST(other_rules_or_set_up_refuse_a_load_and_are_reported_in_a_replay) {
    for (uint64_t i = 0; i < 2; i++) {
        save_usual_game(false);
        list_game game = {.rule = i, .seed = 1 - i};
        OK(list_game_create(&game, &error));
        play_from(&game, 0, 10);
        check_refused(&game, (rtk_load_desc){0}, RTK_ERROR_DATA, "leads to another state: ListDigest.sum is");

        test_reports reports = {0};
        OK(load(&game.sim, (rtk_load_desc){reporter_into(&reports), .allow_other_constants = true}));
        assert_int_equal(reports.count, 1);
        assert_int_equal(list_walk(game.heap).sum, game.digest.sum);

        rtk_recording *recording;
        rtk_timeline *timeline;
        const rtk_timeline_desc desc = {.sim = game.sim, .reporter = reporter_into(&reports)};
        OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
        OK(rtk_recording_replay(recording, "list", &desc, &timeline, &error));
        assert_int_equal(reports.count, 2);
        assert_contains(reports.last.message, "leads to another state");
        rtk_timeline_destroy(timeline);
        rtk_recording_close(recording);
        list_game_destroy(&game);
    }
}

TEST(events_of_the_past_are_matched_by_name) {
    const uint64_t sum = save_usual_game(false);
    list_game game = {0};
    OK(list_game_create(&game, &error));
    game.sim.event_types = (const rtk_type *const[]){&rtk_presence_type, &Push_type};
    OK(load(&game.sim, (rtk_load_desc){0}));
    assert_int_equal(list_walk(game.heap).sum, sum);

    /* A new save has this build's numbers. */
    OK(save(&game.sim, 100));
    OK(load(&game.sim, (rtk_load_desc){0}));

    test_reports reports = {0};
    game.sim.event_type_count = 1;
    check_refused(&game, (rtk_load_desc){0}, RTK_ERROR_DATA, "another state");
    OK(load(&game.sim, (rtk_load_desc){reporter_into(&reports), .allow_other_constants = true}));
    assert_contains(reports.last.message, "Push");
    list_game_destroy(&game);
}

TEST(new_rules_carry_on_from_a_piece) {
    list_game old = {0}, fresh = {.rule = 1}, straight = {.rule = 1};
    OK(list_game_create(&old, &error));
    OK(list_game_create(&fresh, &error));
    OK(list_game_create(&straight, &error));
    play_from(&straight, 0, 100);
    play_from(&old, 0, 60);
    rtk_timeline *timeline = timeline_at(&old, 60);
    play(timeline, &old, 40, NULL);
    rtk_file_desc desc = list_file();
    desc.replace = false;
    remove(desc.path);
    OK(rtk_timeline_save_piece(timeline, &desc, (rtk_piece){.has_states = true}, &error));
    rtk_timeline_destroy(timeline);

    rtk_recording *piece;
    OK(rtk_recording_open(scratch(0), NULL, &piece, &error));
    const rtk_carriage carriage = {.pieces = &piece, .count = 1, .loads_state = true, .safe_end = INT64_MAX};
    OK(rtk_timeline_carry(&carriage, &(rtk_timeline_desc){.sim = fresh.sim}, &timeline, &error));
    OK(rtk_timeline_seek(timeline, 100, &error));
    assert_int_equal(list_walk(fresh.heap).sum, straight.digest.sum);

    rtk_timeline_destroy(timeline);
    rtk_recording_close(piece);
    list_game_destroy(&old);
    list_game_destroy(&fresh);
    list_game_destroy(&straight);
}

TEST(a_build_must_be_able_to_take_the_files_heap) {
    list_game game = {0};
    OK(list_game_create(&game, &error));
    rtk_sim heapless = game.sim;
    heapless.heap = NULL;

    save_usual_game(true);
    check_refused(&game, (rtk_load_desc){0}, RTK_ERROR_DATA, "this build has no `load`");
    FAILS(load(&heapless, (rtk_load_desc){0}), RTK_ERROR_DATA, "has a heap, and this build has none");
    OK(save(&heapless, 0));
    check_refused(&game, (rtk_load_desc){0}, RTK_ERROR_DATA, "has a heap, and the state has none");
    list_game_destroy(&game);

    FAILS(rtk_heap_create(&(rtk_heap_desc){.save = list_save}, &game.heap, &error), RTK_ERROR_ARGUMENT,
          "both");
}

typedef struct {
    int64_t first, last, total;
    bool cancels_at_end;
} progress_seen;

static bool see_progress(void *user, int64_t done, int64_t total) {
    progress_seen *seen = user;
    assert_true(seen->last <= done && done <= total);
    if (!seen->total) seen->first = done;
    seen->last = done;
    seen->total = total;
    return done < total || !seen->cancels_at_end;
}

TEST(a_load_tells_its_progress_and_can_be_cancelled) {
    save_usual_game(false);
    list_game game = {0};
    OK(list_game_create(&game, &error));
    progress_seen seen = {.cancels_at_end = true};
    const rtk_load_desc how = {.progress = {see_progress, &seen}};
    check_refused(&game, how, RTK_ERROR_LIMIT, "cancelled");

    seen = (progress_seen){.first = -1};
    OK(load(&game.sim, how));
    assert_true(seen.first == 0 && seen.last == seen.total && seen.total > 100);
    list_game_destroy(&game);
}

TEST(a_load_that_runs_out_of_memory_changes_and_leaks_nothing) {
    for (int has_serialiser = 0; has_serialiser < 2; has_serialiser++) {
        const uint64_t sum = save_usual_game(has_serialiser);
        bool loaded = false;
        for (size_t call = 1; !loaded; call++) {
            test_heap memory = {0};
            list_game game = {.allocator = heap_allocator(&memory), .has_serialiser = has_serialiser};
            OK(list_game_create(&game, &error));
            const uint64_t first_sum = game.digest.sum;
            rtk_recording *recording;
            OK(rtk_recording_open(scratch(0), &game.allocator, &recording, &error));

            memory.fail_at = memory.calls + call;
            loaded = rtk_recording_load(recording, "list", &game.sim, &error);
            assert_true(loaded || error.status == RTK_ERROR_MEMORY);
            assert_int_equal(list_walk(game.heap).sum, loaded ? sum : first_sum);
            rtk_recording_close(recording);
            list_game_destroy(&game);
            assert_int_equal(memory.live, 0);
        }
    }
}

TEST(a_change_after_a_restore_is_noticed) {
    list_game game = {0};
    OK(list_game_create(&game, &error));
    rtk_snapshot snapshot = {0};
    rtk_timeline *timeline = timeline_at(&game, 0);
    play(timeline, &game, 12, NULL);
    OK(rtk_snapshot_capture(&snapshot, &game.sim, &error));
    rtk_timeline_destroy(timeline);

    OK(rtk_snapshot_restore(&snapshot, &game.sim, &error));
    OK(save(&game.sim, 12));
    game.digest.length++;
    FAILS(save(&game.sim, 12), RTK_ERROR_MISUSE, "changed directly after tick 12");
    rtk_snapshot_free(&snapshot);
    list_game_destroy(&game);
}

static bool save_badly(void *user, rtk_heap *heap, rtk_error *problem) {
    list_save(user, heap, problem);
    return rtk_fail(problem, RTK_ERROR_GAME, "a coroutine is running");
}

static void create_with_heap(list_game *game, rtk_heap_desc desc) {
    OK(list_game_prepare(game, &error));
    rtk_heap_destroy(game->heap);
    OK(rtk_heap_create(&desc, &game->heap, &error));
    game->sim.heap = game->heap;
    list_game_set_up(game, 0);
}

TEST(a_save_that_fails_leaves_the_heap_as_it_was) {
    list_game game = {0};
    create_with_heap(&game, (rtk_heap_desc){.save = save_badly, .load = list_load});
    FAILS(save(&game.sim, 0), RTK_ERROR_GAME, "`save` failed: a coroutine is running");
    assert_int_equal(list_walk(game.heap).sum, game.digest.sum);

    rtk_heap_write(game.heap, "", 1);
    rtk_timeline *timeline = timeline_at(&game, 0);
    FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_MISUSE, "outside `save`");
    rtk_timeline_destroy(timeline);
    list_game_destroy(&game);
}

TEST(a_save_does_not_hide_a_mistake_from_the_next_tick) {
    list_game game = {.has_serialiser = true};
    OK(list_game_create(&game, &error));
    play_from(&game, 0, 5);
    assert_non_null(rtk_heap_malloc(game.heap, 8));
    FAILS(save(&game.sim, 5), RTK_ERROR_MISUSE, "outside a tick");

    rtk_timeline *timeline = timeline_at(&game, 5);
    FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_MISUSE, "outside a tick");
    OK(rtk_timeline_step(timeline, &error));
    rtk_timeline_destroy(timeline);
    list_game_destroy(&game);
}

/* Keyframes. */

static bool fail_second_save(void *calls, rtk_heap *heap, rtk_error *problem) {
    return (++*(int *)calls == 2 ? save_badly : list_save)(NULL, heap, problem);
}

/* Time stands still, so the only keyframes are those that a small state gets every ten seconds. */
static rtk_timeline *timeless_timeline(const list_game *game, rtk_timeline_desc desc) {
    static int64_t now;
    desc.sim = game->sim;
    desc.clock = clock_at(&now);
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&desc, &timeline, &error));
    return timeline;
}

TEST(a_recording_outlives_a_failed_keyframe) {
    for (int only_final = 0; only_final < 2; only_final++) {
        static uint64_t sums[TICKS + 1];
        int calls = 0;
        list_game game = {0};
        create_with_heap(&game, (rtk_heap_desc){.save = fail_second_save, .load = list_load, .user = &calls});
        test_reports reports = {0};
        rtk_timeline *timeline =
            timeless_timeline(&game, (rtk_timeline_desc){.reporter = reporter_into(&reports)});
        OK(rtk_recorder_finish(record_until(timeline, &game, TICKS, only_final, sums), &error));
        rtk_timeline_destroy(timeline);

        assert_int_equal(reports.count, 1);
        assert_in_range(calls, 3, 4);
        assert_contains(reports.last.message, "a coroutine is running");
        assert_true(check_replay(true, sums) < TICKS / 2);
        list_game_destroy(&game);
    }
}

TEST(a_large_heap_is_not_copied_for_the_keyframes_of_its_small_digest) {
    enum { BALLAST = 4 << 20 };
    for (int variant = 0; variant < 4; variant++) {
        int calls = 2; /* so that none fails */
        list_game game = {0};
        const rtk_heap_desc serialised = {.save = fail_second_save, .load = list_load, .user = &calls};
        create_with_heap(&game, variant % 2 ? serialised : (rtk_heap_desc){0});
        assert_non_null(rtk_heap_malloc(game.heap, BALLAST));

        /* Checkpoints take no room for the ballast, which is all zeros. */
        test_heap memory = {0};
        rtk_timeline *timeline =
            timeless_timeline(&game, (rtk_timeline_desc){.allocator = heap_allocator(&memory)});
        rtk_recorder *recorder = record_until(timeline, &game, 700, variant / 2, NULL);
        assert_int_equal(calls, 2 + variant % 2);
        assert_in_range(memory.live, 0, BALLAST / 2);

        OK(rtk_recorder_finish(recorder, &error));
        rtk_timeline_destroy(timeline);
        list_game_destroy(&game);
    }
}

/* A long past. */

typedef struct {
    uint64_t words[300];
} Letter;
RTK_TYPE(Letter, words);

static void read_letter(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    list_game *game = state;
    const Letter *letter = event->data;
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT(letter->words); i++) sum = rtk_mix(sum + letter->words[i]);
    list_push(game->heap, sum);
    game->digest = list_walk(game->heap);
}

static void create_for_letters(list_game *game) {
    static const rtk_type *const types[] = {&Letter_type};
    OK(list_game_create(game, &error));
    game->sim.apply = read_letter;
    game->sim.event_types = types;
    game->sim.event_type_count = 1;
}

static void play_letters(rtk_timeline *timeline, const list_game *game, uint64_t seed, int64_t end) {
    while (rtk_timeline_tick(timeline) < end) {
        OK(rtk_timeline_step(timeline, &error));
        Letter letter;
        for (size_t i = 0; i < COUNT(letter.words); i++) letter.words[i] = seed = rtk_mix(seed + i);
        OK(rtk_timeline_record(timeline, rtk_sim_event(&game->sim, Letter, 0, &letter), &error));
    }
}

TEST(a_long_past_makes_checkpoints_no_larger_and_is_whole_on_each_branch) {
    enum { END = 200 };
    test_heap memory = {0};
    list_game game = {.allocator = heap_allocator(&memory)}, reader = {0};
    create_for_letters(&game);
    create_for_letters(&reader);
    rtk_timeline *timeline = timeline_at(&game, 0);
    for (uint64_t branch = 0; branch < 3; branch++) {
        OK(rtk_timeline_seek(timeline, 50 * (int64_t)branch, &error));
        play_letters(timeline, &game, branch, END);
    }
    assert_in_range(rtk_sim_size(&game.sim), 0, END * sizeof(Letter) / 8);

    /* Running the same steps again takes no more memory. */
    const size_t live = memory.live;
    for (uint32_t i = 0; i < 12; i++) {
        const int64_t tick = END - (int64_t)(rtk_mix(i) % END);
        OK(rtk_timeline_switch(timeline, i % 3, 0, &error));
        OK(rtk_timeline_seek(timeline, tick, &error));
        OK(save(&game.sim, tick));
        OK(load(&reader.sim, (rtk_load_desc){0}));
        assert_int_equal(list_walk(reader.heap).sum, list_walk(game.heap).sum);
    }
    assert_int_equal(memory.live, live);

    rtk_timeline_destroy(timeline);
    list_game_destroy(&game);
    list_game_destroy(&reader);
    assert_int_equal(memory.live, 0);
}

/* Bytes from outside. */

static bool unpack(const rtk_snapshot *state, const list_game *game, int64_t tick) {
    rtk_loading loading;
    const bool loaded =
        rtk_loading_begin(&loading, state, &(rtk_loading_desc){.sim = &game->sim, .tick = tick}, &error) &&
        rtk_loading_run(&loading, NULL, &error);
    rtk_loading_end(&loading, loaded);
    assert_int_equal(list_walk(game->heap).sum, game->digest.sum);
    return loaded;
}

TEST(an_absurd_past_is_refused_before_its_first_step) {
    static const struct {
        uint64_t numbers[4];
        const char *cause;
    } cases[] = {{{UINT64_C(1) << 42, 10 << 2 | 2}, "more ticks than"},
                 {{1 << 26, 2, 1 << 26, 10 << 2 | 2}, "more ticks than"},
                 {{11 << 2}, "ends at tick 11, not at 10"},
                 {{10 << 2, 3}, "malformed"},
                 {{10 << 2, 1, 0, 9}, "malformed"},
                 {{10 << 2, 1, RTK_MAX_SOURCES}, "malformed"},
                 {{10 << 2, 0xff00 << 2 | 1}, "malformed"},
                 {{10 << 2, 1}, "a Push event takes 4 bytes"},
                 {{10 << 2, 2 << 2 | 1}, "not one of the simulation's"}};
    list_game game = {0};
    OK(list_game_create(&game, &error));
    for (size_t i = 0; i < COUNT(cases); i++) {
        rtk_snapshot state = {0};
        rtk_packer past = {.allocator = &state.allocator};
        OK(rtk_snapshot_capture(&state, &game.sim, &error));
        for (size_t j = 0; j < COUNT(cases[i].numbers); j++) rtk_put(&past, cases[i].numbers[j]);
        state.packed = past.bytes;
        state.packed_form = RTK_PACKED_PAST;
        FAILS(unpack(&state, &game, 10), RTK_ERROR_DATA, cases[i].cause);
        rtk_snapshot_free(&state);
    }
    assert_int_equal(game.ticks_run, 0);
    list_game_destroy(&game);
}

TEST(a_damaged_image_never_leaves_a_state_half_loaded) {
    for (int has_serialiser = 0; has_serialiser < 2; has_serialiser++) {
        list_game game = {.has_serialiser = has_serialiser};
        OK(list_game_create(&game, &error));
        play_from(&game, 0, 40);
        rtk_snapshot state = {0}, read = {0};
        rtk_packer image = {.allocator = &state.allocator};
        OK(rtk_snapshot_capture(&state, &game.sim, &error));
        OK(rtk_snapshot_pack_local(&state, &game.sim, 40, &error));
        OK(rtk_image_write(&image, &state, RTK_MAX_STATE, &error));
        const rtk_unpacker whole = {.at = image.bytes.items, .left = image.bytes.count};
        FAILS(rtk_image_read(&read, &state, whole, state.packed.count, &error), RTK_ERROR_DATA, "limit");

        for (size_t size = 0; size <= image.bytes.count; size++) {
            const rtk_unpacker in = {.at = image.bytes.items, .left = size};
            const bool loaded =
                rtk_image_read(&read, &state, in, RTK_MAX_STATE, &error) && unpack(&read, &game, 40);
            assert_int_equal(loaded, size == image.bytes.count);
        }

        read.packed.count--;
        FAILS(unpack(&read, &game, 40), RTK_ERROR_DATA, has_serialiser ? "cut short" : "past");
        read.packed.count++;
        for (size_t i = 0; !has_serialiser && i < read.packed.count; i++) {
            read.packed.items[i] ^= (uint8_t)rtk_mix(i);
            unpack(&read, &game, 40);
            read.packed.items[i] ^= (uint8_t)rtk_mix(i);
        }

        rtk_packer_free(&image);
        rtk_snapshot_free(&state);
        rtk_snapshot_free(&read);
        list_game_destroy(&game);
    }
}

/* A world. */

static void advance_list(rtk_world *world, int64_t tick) {
    list_advance(rtk_world_heap(world), (uint64_t)tick);
    *rtk_world_edit_global(world, ListDigest) = list_walk(rtk_world_heap(world));
}

static rtk_world *list_world(bool has_serialiser) {
    rtk_world *world = new_world((rtk_world_desc){.threads = 1});
    rtk_heap *heap = rtk_world_add_heap(world, &(rtk_heap_desc){.save = has_serialiser ? list_save : NULL,
                                                                .load = has_serialiser ? list_load : NULL});
    rtk_world_add_global(world, ListDigest);
    rtk_world_add_global(world, Push);
    rtk_world_add_step(world, advance_list);
    OK(rtk_world_start(world, &error));

    list_push(heap, 3);
    rtk_world_edit_global(world, Push)->value = 5; /* still set-up */
    return world;
}

TEST(a_world_that_was_changed_directly_needs_a_serialiser_to_be_saved) {
    for (int variant = 0; variant < 6; variant++) {
        const bool has_serialiser = variant % 2;
        rtk_world *world = list_world(has_serialiser), *reader = list_world(has_serialiser);
        const rtk_sim sim = rtk_world_sim(world), readers = rtk_world_sim(reader);
        run_ticks(world, 20);
        OK(save(&sim, 20));
        OK(load(&readers, (rtk_load_desc){0}));
        run_ticks(reader, 10);

        rtk_timeline *timeline = NULL;
        if (variant / 2 == 1) OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));
        for (int i = 0; i < 10; i++)
            OK(timeline ? rtk_timeline_step(timeline, &error) : rtk_world_tick(world, &error));
        rtk_timeline_destroy(timeline);
        assert_int_equal(hash_of(readers), hash_of(sim));

        rtk_world_edit_global(world, Push)->value++;
        if (variant / 2 == 2) run_ticks(world, 5);
        if (has_serialiser) {
            OK(save(&sim, 35));
            OK(load(&readers, (rtk_load_desc){0}));
            assert_int_equal(hash_of(readers), hash_of(sim));
        } else {
            FAILS(save(&sim, 35), RTK_ERROR_MISUSE, "changed directly after tick 30");
            OK(load(&sim, (rtk_load_desc){0}));
            OK(save(&sim, 20));
        }
        rtk_world_destroy(world);
        rtk_world_destroy(reader);
    }
}

/* The tool. */

TEST(the_tool_shows_and_keeps_a_heap) {
    const uint64_t sum = save_usual_game(false);
    run_tool_on("state", scratch(0), NULL);
    assert_contains(output, "heap = past, ");
    run_tool_on("strip --force", scratch(0), scratch(1));
    save_usual_game(true);
    run_tool_on("state --json", scratch(0), NULL);
    assert_contains(output, "{\"tick\": 100, \"heap\": {\"form\": \"saved\", ");
    run_tool_on("diff", scratch(0), scratch(1));
    assert_contains(output, "The heaps are kept in different forms");

    run_tool_on("repair --force", scratch(1), scratch(0));
    list_game game = {0};
    OK(list_game_create(&game, &error));
    OK(load(&game.sim, (rtk_load_desc){0}));
    assert_int_equal(list_walk(game.heap).sum, sum);
    list_game_destroy(&game);
}

RUN_TESTS(FILE_CASE(a_recording_replays_and_only_a_serialiser_gives_it_keyframes),
          FILE_CASE(a_loaded_game_plays_on_and_is_recorded_as_the_saved_one),
          FILE_CASE(the_last_ticks_have_the_whole_past_of_their_branch),
          FILE_CASE(a_past_follows_ticks_that_jump), FILE_CASE(heaps_at_two_addresses_write_the_same_bytes),
          FILE_CASE(other_rules_or_set_up_refuse_a_load_and_are_reported_in_a_replay),
          FILE_CASE(events_of_the_past_are_matched_by_name), FILE_CASE(new_rules_carry_on_from_a_piece),
          FILE_CASE(a_build_must_be_able_to_take_the_files_heap),
          FILE_CASE(a_load_tells_its_progress_and_can_be_cancelled),
          FILE_CASE(a_load_that_runs_out_of_memory_changes_and_leaks_nothing),
          FILE_CASE(a_change_after_a_restore_is_noticed),
          FILE_CASE(a_save_that_fails_leaves_the_heap_as_it_was),
          FILE_CASE(a_save_does_not_hide_a_mistake_from_the_next_tick),
          FILE_CASE(a_recording_outlives_a_failed_keyframe),
          FILE_CASE(a_large_heap_is_not_copied_for_the_keyframes_of_its_small_digest),
          FILE_CASE(a_long_past_makes_checkpoints_no_larger_and_is_whole_on_each_branch),
          FILE_CASE(an_absurd_past_is_refused_before_its_first_step),
          FILE_CASE(a_damaged_image_never_leaves_a_state_half_loaded),
          FILE_CASE(a_world_that_was_changed_directly_needs_a_serialiser_to_be_saved),
          FILE_CASE(the_tool_shows_and_keeps_a_heap))
