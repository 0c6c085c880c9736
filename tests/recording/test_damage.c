/* Recordings that are cut, damaged, killed or starved of disk. */
#include "counter.h"
#include "files.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { TICKS = 900, MOST_BYTES = 8192, MOST_EVENTS = 64 };

typedef struct {
    uint8_t bytes[MOST_BYTES];
    size_t size, base_size;
    size_t event_ends[MOST_EVENTS], event_count; /* the file's size when each was applied */
} sample;

static sample *watched;

static size_t size_of(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (size_t)status.st_size : 0;
}

static void watched_apply(void *state, const rtk_event *event, const rtk_step *step) {
    if (watched && step->shown) watched->event_ends[watched->event_count++] = size_of(scratch(0));
    counter_apply(state, event, step);
}

/* False if the recording failed. The game plays on regardless. */
static bool play(counter_game *game, sample *into) {
    rtk_timeline_desc desc = counter_desc(game);
    const rtk_file_desc file = file_at(scratch(0));
    rtk_recorder *recorder;
    desc.sim.apply = watched_apply;
    OK(rtk_timeline_create(&desc, &game->timeline, &error));
    const bool started = rtk_recorder_start(game->timeline, &file, &recorder, &error);
    watched = into;
    if (into) into->base_size = size_of(file.path);
    for (int64_t tick = 0; tick < TICKS; step_to(game->timeline, tick += 45))
        add(game->timeline, (int32_t)tick);
    watched = NULL;
    const bool finished = rtk_recorder_finish(recorder, &error);
    counter_finish(game);
    return started && finished;
}

static const sample *make_sample(void) {
    static sample made;
    made = (sample){0};
    OK(play(&(counter_game){0}, &made));
    made.size = read_file(scratch(0), made.bytes, sizeof made.bytes);
    return &made;
}

static size_t events_within(const sample *s, size_t size) {
    size_t count = 0;
    while (count < s->event_count && s->event_ends[count] <= size) count++;
    return count;
}

static void check_prefix(const char *path, const sample *s, size_t size) {
    counter_game game = {0};
    const replay r = open_replay(path, counter_desc(&game));
    assert_int_equal(r.info.complete, size == s->size);
    assert_int_equal(r.info.events, events_within(s, size));
    OK(rtk_recording_verify(r.recording, &error));
    assert_int_equal(game.state.tick, r.info.end + (r.info.complete ? 0 : 120));
    close_replay(r);
}

TEST(a_file_cut_at_any_byte_opens_to_its_last_whole_record) {
    const sample *s = make_sample();
    for (size_t size = 0; size <= s->size; size++) {
        rtk_recording *recording;
        write_file(scratch(1), s->bytes, size);
        if (size >= s->base_size)
            check_prefix(scratch(1), s, size);
        else if (rtk_recording_open(scratch(1), NULL, &recording, &error))
            rtk_recording_close(recording); /* only the record after the base is missing */
        else
            FAILS(false, RTK_ERROR_DATA, "before the end of its first state");
    }
}

TEST(zeros_where_the_end_never_reached_the_disk_are_a_cut) {
    const sample *s = make_sample();
    sample copy = *s;
    memset(copy.bytes + s->event_ends[9] + 9, 0, s->size - s->event_ends[9] - 9);
    write_file(scratch(1), copy.bytes, s->size);
    check_prefix(scratch(1), s, s->event_ends[9]);
}

TEST(a_flipped_bit_is_reported_with_its_place) {
    sample s = *make_sample();
    for (size_t at = 0; at < s.size; at++) {
        rtk_recording *recording;
        s.bytes[at] ^= (uint8_t)(1 << at % 8);
        write_file(scratch(1), s.bytes, s.size);
        s.bytes[at] ^= (uint8_t)(1 << at % 8);
        assert_false(rtk_recording_open(scratch(1), NULL, &recording, &error));
        assert_contains(error.message, at < 8    ? "not a Retick recording"
                                       : at < 12 ? "format version"
                                                 : "damaged in the record at byte ");
        if (at >= 12) assert_in_range(at - strtoul(strstr(error.message, "at byte ") + 8, NULL, 10), 0, 150);
    }
}

TEST(a_write_that_fails_at_any_byte_is_reported_once_and_the_game_plays_on) {
    const sample *s = make_sample();
    struct rlimit old, limit;
    getrlimit(RLIMIT_FSIZE, &old);
    signal(SIGXFSZ, SIG_IGN);
    /* Every record is longer than the stride. */
    for (size_t size = 0; size < s->size; size += 7) {
        counter_game game = {0};
        write_file(scratch(0), (const uint8_t *)"old", 3);
        limit = (struct rlimit){size, old.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
        const bool recorded = play(&game, NULL);
        setrlimit(RLIMIT_FSIZE, &old);
        FAILS(recorded, RTK_ERROR_SYSTEM, "cannot write");
        assert_int_equal(game.state.tick, TICKS);
        assert_in_range(game.reports.count, size >= s->base_size && size < s->event_ends[s->event_count - 1],
                        size >= s->base_size);
        if (size < s->base_size)
            assert_int_equal(size_of(scratch(0)), 3);
        else
            check_prefix(scratch(0), s, size);
    }
}

static int64_t fatal_tick;
static bool is_armed;

static void fatal_step(const rtk_step *step) {
    if (is_armed) raise(SIGKILL);
    rtk_fail(step->error, RTK_ERROR_GAME, "the crash");
}

static void fatal_tick_function(void *state, const rtk_step *step) {
    counter_tick(state, step);
    if (step->tick == fatal_tick) fatal_step(step);
}

static void fatal_apply(void *state, const rtk_event *event, const rtk_step *step) {
    counter_apply(state, event, step);
    if (event->type == EVENT_FAIL) fatal_step(step);
}

static rtk_timeline_desc fatal_desc(counter_game *game) {
    rtk_timeline_desc desc = counter_desc(game);
    desc.sim.tick = fatal_tick_function;
    desc.sim.apply = fatal_apply;
    return desc;
}

static void play_until_killed(const char *path) {
    counter_game game = {0};
    const rtk_timeline_desc desc = fatal_desc(&game);
    const rtk_file_desc file = file_at(path);
    rtk_recorder *recorder;
    is_armed = true;
    OK(rtk_timeline_create(&desc, &game.timeline, &error));
    OK(rtk_recorder_start(game.timeline, &file, &recorder, &error));
    step_to(game.timeline, 100);
    add(game.timeline, 5);
    step_to(game.timeline, 500);
    rtk_timeline_record(game.timeline, (rtk_event){.type = EVENT_FAIL}, NULL);
}

TEST(a_killed_writer_leaves_a_file_that_opens_safely_and_plays_into_the_crash) {
    const char *path = scratch(0);
    for (fatal_tick = 300; fatal_tick < 510; fatal_tick += 7) {
        const pid_t child = fork();
        if (!child) {
            play_until_killed(path);
            _exit(1);
        }
        int status;
        assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
        counter_game game = {0};
        const replay r = open_replay(path, fatal_desc(&game));
        const int64_t crash = fatal_tick > 500 ? 500 : fatal_tick;
        assert_false(r.info.complete);
        assert_int_equal(r.info.events, fatal_tick > 500 ? 2 : 1);
        assert_in_range(crash - r.info.safe, 1, 60);
        seek(r.timeline, r.info.safe);
        OK(rtk_timeline_idle(r.timeline, RTK_SECOND, &error));
        for (int i = 1; i < 50; i++) seek(r.timeline, r.info.safe - i);
        const rtk_file_desc copy = file_at(scratch(1));
        OK(rtk_timeline_save(r.timeline, &copy, &error));
        FAILS(rtk_recording_verify(r.recording, &error), RTK_ERROR_GAME, "the crash");
        close_replay(r);
    }
}

TEST(a_crash_in_an_edit_opens_before_the_edit) {
    const char *path = scratch(0);
    const pid_t child = fork();
    counter_game game = {0};
    const rtk_timeline_desc desc = fatal_desc(&game);
    fatal_tick = -1;
    if (!child) {
        const rtk_file_desc file = file_at(path);
        rtk_recorder *recorder;
        is_armed = rtk_timeline_create(&desc, &game.timeline, NULL) &&
                   rtk_recorder_start(game.timeline, &file, &recorder, NULL);
        step_to(game.timeline, 300);
        rtk_timeline_edit(game.timeline, &(rtk_change){RTK_CHANGE_INSERT, 290, 0, {.type = EVENT_FAIL}}, 1,
                          RTK_EDIT_IN_PLACE, NULL);
        _exit(1);
    }
    assert_int_equal(waitpid(child, NULL, 0), child);
    const replay r = open_replay(path, desc);
    assert_true(r.info.safe == 289 && r.info.end == 300);
    close_replay(r);
}

RUN_TESTS(FILE_CASE(a_crash_in_an_edit_opens_before_the_edit),
          FILE_CASE(a_file_cut_at_any_byte_opens_to_its_last_whole_record),
          FILE_CASE(zeros_where_the_end_never_reached_the_disk_are_a_cut),
          FILE_CASE(a_flipped_bit_is_reported_with_its_place),
          FILE_CASE(a_write_that_fails_at_any_byte_is_reported_once_and_the_game_plays_on),
          FILE_CASE(a_killed_writer_leaves_a_file_that_opens_safely_and_plays_into_the_crash))
