/* Saving, replaying and carrying on. test_timeline_model.c also records its walks. */
#include "counter.h"
#include "files.h"
#include "melee.h"
#include "recording/recorder.h"
#include "recording/recording.h"

static void record_counter(const char *path, counter_game *game, int64_t ticks) {
    rtk_timeline *timeline = counter_start(game);
    rtk_recorder *recorder;
    const rtk_file_desc file = file_at(path);
    OK(rtk_recorder_start(timeline, &file, &recorder, &error));
    for (int64_t tick = 0; tick < ticks; tick += 100) {
        add(timeline, (int32_t)tick);
        step_to(timeline, tick + 100);
    }
    OK(rtk_recorder_finish(recorder, &error));
    counter_finish(game);
}

static int64_t ticks_for_seek(rtk_timeline *timeline, int64_t tick) {
    const int64_t before = rtk_timeline_get_stats(timeline).simulated_ticks;
    seek(timeline, tick);
    return rtk_timeline_get_stats(timeline).simulated_ticks - before;
}

TEST(keyframes_are_spaced_by_cost_and_under_the_cap) {
    counter_game slow = {.tick_ns = 10 * RTK_MILLISECOND}, game = {0};
    record_counter(scratch(0), &slow, 8000);
    replay r = open_replay(scratch(0), counter_desc(&game));
    assert_in_range(r.info.keyframes, 80, 135);
    assert_in_range(ticks_for_seek(r.timeline, 7777), 0, 100);
    assert_int_equal(game.state.tick, 7777);

    rtk_file_desc file = file_at(scratch(1));
    file.keyframe_cap = 100;
    file.last_ticks = 7999; /* or they would be copied */
    OK(rtk_timeline_save(r.timeline, &file, &error));
    close_replay(r);
    r = open_replay(scratch(1), counter_desc(&game));
    assert_in_range(r.info.keyframes, 2, 5);
    close_replay(r);
}

TEST(another_executable_uses_keyframes_only_once_they_are_verified) {
    counter_game first = {0}, game = {0};
    rtk_recording *recording;
    rtk_timeline *timeline;
    record_counter(scratch(0), &first, 8000);
    rtk_timeline_desc desc = counter_desc(&game);
    desc.budget = 4096; /* too small for checkpoints to help */
    OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
    recording->code_identity++;
    OK(rtk_recording_replay(recording, "test", &desc, &timeline, &error));
    assert_int_equal(ticks_for_seek(timeline, 7777), 7777);
    assert_in_range(ticks_for_seek(timeline, 3650), 0, 50);
    close_replay((replay){recording, timeline});
}

TEST(after_taking_over_no_keyframe_of_the_old_future_is_used) {
    counter_game first = {0}, game = {0};
    record_counter(scratch(0), &first, 3000);
    for (int in_place = 0; in_place < 2; in_place++) {
        const replay r = open_replay(scratch(0), counter_desc(&game));
        const int32_t amount = 7;
        OK(rtk_timeline_edit(r.timeline,
                             &(rtk_change){RTK_CHANGE_INSERT, 600, 0, {.data = &amount, .size = 4}}, 1,
                             in_place ? RTK_EDIT_IN_PLACE : RTK_EDIT_AS_BRANCH, &error));
        seek(r.timeline, 600);
        seek(r.timeline, 3000);
        assert_int_equal(game.state.sum, first.state.sum + 7);
        assert_int_equal(game.reports.count, 0);
        close_replay(r);
    }
}

TEST(the_last_seconds_save_as_a_recording_of_their_own) {
    counter_game first = {0}, game = {0};
    rtk_timeline *timeline = counter_start(&first);
    for (int64_t tick = 0; tick < 1000; step_to(timeline, tick += 50)) add(timeline, (int32_t)tick);
    OK(rtk_timeline_add_bookmark(timeline, 10, "early", &error));
    OK(rtk_timeline_add_bookmark(timeline, 900, "late", &error));
    const Counter present = first.state;
    rtk_file_desc file = file_at(scratch(0));
    file.last_ticks = 300;
    OK(rtk_timeline_save(timeline, &file, &error));
    assert_memory_equal(&first.state, &present, sizeof present);
    counter_finish(&first);

    const replay r = open_replay(scratch(0), counter_desc(&game));
    assert_true(r.info.base == 700 && r.info.end == 1000 && r.info.events == 5 && r.info.bookmarks == 1 &&
                r.info.complete);
    OK(rtk_recording_verify(r.recording, &error));
    assert_memory_equal(&game.state, &present, sizeof present);
    close_replay(r);
}

static rtk_world *melee_world(int64_t reds) {
    rtk_world *world = new_world((rtk_world_desc){.bounds = melee_box, .threads = 1});
    melee_setup(world, &reds);
    run_ticks(world, 0);
    return world;
}

TEST(a_saved_game_has_the_same_future_and_never_replaces_a_file_unasked) {
    rtk_world *saved = melee_world(300), *loaded = melee_world(5);
    const rtk_sim from = rtk_world_sim(saved), to = rtk_world_sim(loaded);
    rtk_file_desc file = file_at(scratch(0));
    rtk_recording *recording;
    run_ticks(saved, 20);
    OK(rtk_sim_save(&from, 20, &file, &error));
    file.replace = false;
    FAILS(rtk_sim_save(&to, 0, &file, &error), RTK_ERROR_ARGUMENT, "already exists");
    OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
    FAILS(rtk_recording_load(recording, "other", &to, &error), RTK_ERROR_DATA,
          "is a recording of test, not of other");
    OK(rtk_recording_load(recording, "test", &to, &error));
    assert_int_equal(rtk_recording_get_info(recording).base, 20);
    run_ticks(saved, 20);
    run_ticks(loaded, 20);
    assert_int_equal(hash_of(to), hash_of(from));
    rtk_recording_close(recording);
    rtk_world_destroy(saved);
    rtk_world_destroy(loaded);
}

TEST(a_state_that_fails_validation_leaves_the_world_as_it_was) {
    rtk_world *saved = melee_world(30), *loaded = melee_world(5);
    const rtk_sim from = rtk_world_sim(saved), to = rtk_world_sim(loaded);
    const rtk_file_desc file = file_at(scratch(0));
    const uint64_t before = hash_of(to);
    rtk_recording *recording;
    rtk_entity *handles = (rtk_entity *)rtk_world_entities(saved, Red);
    handles[1] = handles[0];
    OK(rtk_sim_save(&from, 0, &file, &error));
    OK(rtk_recording_open(scratch(0), NULL, &recording, &error));
    FAILS(rtk_recording_load(recording, "test", &to, &error), RTK_ERROR_DATA,
          "repeated or foreign handle in the kind Red");
    assert_int_equal(hash_of(to), before);
    rtk_recording_close(recording);
    rtk_world_destroy(saved);
    rtk_world_destroy(loaded);
}

static bool record_and_verify(counter_game *game) {
    const rtk_timeline_desc desc = counter_desc(game);
    const rtk_file_desc file = file_at(scratch(0));
    rtk_timeline *timeline = NULL;
    rtk_recorder *recorder = NULL;
    rtk_recording *recording = NULL;
    bool fine = rtk_timeline_create(&desc, &timeline, &error) &&
                rtk_recorder_start(timeline, &file, &recorder, &error);
    for (int i = 0; fine && i < 700; i++)
        fine = (i % 99 || rtk_timeline_record(timeline, (rtk_event){0}, &error)) &&
               rtk_timeline_step(timeline, &error);
    fine = rtk_recorder_finish(recorder, fine ? &error : NULL) && fine;
    rtk_timeline_destroy(timeline);
    timeline = NULL;
    fine = fine && rtk_recording_open(file.path, &desc.allocator, &recording, &error) &&
           rtk_recording_replay(recording, "test", &desc, &timeline, &error) &&
           rtk_recording_verify(recording, &error);
    close_replay((replay){recording, timeline});
    return fine;
}

TEST(each_allocation_may_fail) {
    for (size_t fail_at = 1, failures = 1; failures; fail_at++) {
        counter_game game = {.heap.fail_at = fail_at};
        if (!record_and_verify(&game)) assert_int_equal(error.status, RTK_ERROR_MEMORY);
        assert_int_equal(game.heap.live, 0);
        failures = game.heap.failures;
        assert_true(failures || fail_at > 40);
    }
}

static void assert_verifies(const char *path, size_t events) {
    counter_game game = {0};
    const replay r = open_replay(path, counter_desc(&game));
    assert_int_equal(r.info.events, events);
    OK(rtk_recording_verify(r.recording, &error));
    close_replay(r);
}

static void refusing_apply(void *state, const rtk_event *event, const rtk_step *step) {
    /* As in release 0.1, the hashes that were waiting come before the pop. */
    rtk_writer_flush(&(*(rtk_recorder *const *)event->data)->writer);
    counter_apply(state, event, step);
}

TEST(hashes_may_lie_between_an_event_and_its_refusal) {
    counter_game game = {0};
    rtk_timeline_desc desc = counter_desc(&game);
    const rtk_file_desc file = file_at(scratch(0));
    rtk_recorder *recorder;
    desc.sim.apply = refusing_apply;
    OK(rtk_timeline_create(&desc, &game.timeline, &error));
    OK(rtk_recorder_start(game.timeline, &file, &recorder, &error));
    step_to(game.timeline, 10);
    const rtk_event event = {.type = EVENT_FAIL, .data = (const void *)&recorder, .size = sizeof(void *)};
    FAILS(rtk_timeline_record(game.timeline, event, &error), RTK_ERROR_GAME, "the event broke");
    step_to(game.timeline, 20);
    OK(rtk_recorder_finish(recorder, &error));
    counter_finish(&game);
    assert_verifies(file.path, 0);
}

TEST(a_recorder_stops_before_a_switch_that_would_cost_a_reader_too_much) {
    counter_game game = {0};
    rtk_timeline *timeline = counter_start(&game);
    const rtk_file_desc file = file_at(scratch(0));
    rtk_recorder *recorder;
    OK(rtk_recorder_start(timeline, &file, &recorder, &error));
    for (int64_t tick = 1; tick <= 200; tick++) {
        step_to(timeline, tick + 1);
        seek(timeline, tick);
        OK(rtk_timeline_resume(timeline, &error));
    }

    /* As if there had been a million switches already. */
    const uint64_t spent = RTK_MAX_EFFORT - 1000;
    recorder->writer.max_effort -= spent;
    for (int i = 0; i < 1000; i++) OK(rtk_timeline_switch(timeline, i % 2 ? 200 : 0, 0, &error));
    assert_int_equal(game.reports.count, 1);
    FAILS(rtk_recorder_finish(recorder, &error), RTK_ERROR_LIMIT, "so many branches so often");
    counter_finish(&game);

    rtk_recording *recording;
    OK(rtk_recording_open(file.path, NULL, &recording, &error));
    const uint64_t allowed = RTK_MAX_EFFORT + rtk_recording_get_info(recording).bytes;
    assert_in_range(rtk_journal_effort(recording->journal) + spent, allowed - 300, allowed);
    rtk_recording_close(recording);
}

TEST(a_base_tick_that_a_reader_would_refuse_is_not_written) {
    counter_game game = {0};
    rtk_timeline_desc desc = counter_desc(&game);
    rtk_file_desc file = file_at(scratch(0));
    desc.base_tick = RTK_MAX_BASE_TICK;
    file.last_ticks = 1;
    OK(rtk_timeline_create(&desc, &game.timeline, &error));
    step_to(game.timeline, desc.base_tick + 5);
    FAILS(rtk_timeline_save(game.timeline, &file, &error), RTK_ERROR_ARGUMENT, "out of range");
    counter_finish(&game);
}

TEST(a_future_that_the_game_refuses_can_be_saved_and_mended) {
    counter_game game = {0}, later = {0};
    rtk_timeline *timeline = counter_start(&game);
    const rtk_file_desc file = file_at(scratch(0));
    step_to(timeline, 50);
    seek(timeline, 10);
    OK(rtk_timeline_edit(timeline, &(rtk_change){RTK_CHANGE_INSERT, 30, 0, {.type = EVENT_FAIL}}, 1,
                         RTK_EDIT_IN_PLACE, &error));
    OK(rtk_timeline_save(timeline, &file, &error));
    assert_int_equal(game.state.tick, 10);
    counter_finish(&game);

    const replay r = open_replay(file.path, counter_desc(&later));
    OK(rtk_timeline_edit(r.timeline, &(rtk_change){RTK_CHANGE_REMOVE, 30}, 1, RTK_EDIT_IN_PLACE, &error));
    seek(r.timeline, 50);
    close_replay(r);
}

TEST(a_bookmark_passes_to_the_same_branch_in_the_file_as_in_the_timeline) {
    counter_game game = {0}, later = {0};
    rtk_timeline *timeline = counter_start(&game);
    const rtk_file_desc file = file_at(scratch(0));
    rtk_recorder *recorder;
    step_to(timeline, 100);
    for (uint32_t branch = 1; branch <= 4; branch++) {
        OK(rtk_timeline_switch(timeline, 0, branch == 4 ? 5 : 50, &error));
        OK(rtk_timeline_resume(timeline, &error));
        if (branch == 3) OK(rtk_timeline_add_bookmark(timeline, 10, "", &error));
    }

    /* Without their trunk, branches 1 to 3 are siblings here. In the file, two are children of the first. */
    OK(rtk_timeline_remove_branch(timeline, 0, &error));
    OK(rtk_recorder_start(timeline, &file, &recorder, &error));
    OK(rtk_timeline_remove_branch(timeline, 3, &error));
    OK(rtk_recorder_finish(recorder, &error));

    const replay r = open_replay(file.path, counter_desc(&later));
    rtk_bookmark live = {0}, read = {0};
    assert_true(rtk_timeline_bookmark(timeline, 0, &live) && rtk_timeline_bookmark(r.timeline, 0, &read));
    assert_int_equal(read.branch, live.branch);
    close_replay(r);
    counter_finish(&game);
}

RUN_TESTS(FILE_CASE(a_bookmark_passes_to_the_same_branch_in_the_file_as_in_the_timeline),
          FILE_CASE(hashes_may_lie_between_an_event_and_its_refusal),
          FILE_CASE(a_recorder_stops_before_a_switch_that_would_cost_a_reader_too_much),
          FILE_CASE(a_base_tick_that_a_reader_would_refuse_is_not_written),
          FILE_CASE(a_future_that_the_game_refuses_can_be_saved_and_mended),
          FILE_CASE(keyframes_are_spaced_by_cost_and_under_the_cap),
          FILE_CASE(another_executable_uses_keyframes_only_once_they_are_verified),
          FILE_CASE(after_taking_over_no_keyframe_of_the_old_future_is_used),
          FILE_CASE(the_last_seconds_save_as_a_recording_of_their_own),
          FILE_CASE(a_saved_game_has_the_same_future_and_never_replaces_a_file_unasked),
          FILE_CASE(a_state_that_fails_validation_leaves_the_world_as_it_was),
          FILE_CASE(each_allocation_may_fail))
