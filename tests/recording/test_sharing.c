/* Files that something else uses too: other writers, other users, readers, and the disk. */
#include "base/os.h"
#include "base/output.h"
#include "counter.h"
#include "files.h"
#include "recording/reader.h"
#include "recording/recorder.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

/* This stands in for the disk. It counts and may fail the syncs of threads other than the tests' own. */
static _Thread_local bool is_test_thread;
static atomic_int background_syncs, sync_failure;

int fsync(int fd) {
    if (is_test_thread || fd < 0) return 0;
    const int failure = atomic_exchange(&sync_failure, 0);
    background_syncs++;
    errno = failure;
    return failure ? -1 : 0;
}

static void await(const atomic_int *value) {
    for (int patience = 60000; !*value; patience--) {
        assert_true(patience > 0);
        rtk_thread_sleep(RTK_MILLISECOND);
    }
}

static rtk_recorder *start(counter_game *game, const char *path) {
    const rtk_file_desc file = file_at(path);
    rtk_recorder *recorder;
    is_test_thread = true;
    OK(rtk_recorder_start(counter_start(game), &file, &recorder, &error));
    return recorder;
}

static void record_ticks(const char *path, counter_game game, int64_t ticks) {
    rtk_recorder *recorder = start(&game, path);
    step_to(game.timeline, ticks);
    OK(rtk_recorder_finish(recorder, &error));
    counter_finish(&game);
}

static int64_t ticks_in(const char *path) {
    rtk_recording *recording;
    OK(rtk_recording_open(path, NULL, &recording, &error));
    const int64_t end = rtk_recording_get_info(recording).end;
    rtk_recording_close(recording);
    return end;
}

static bool save(const char *path) {
    counter_game game = {0};
    const rtk_sim sim = counter_desc(&game).sim;
    const rtk_file_desc file = file_at(path);
    return rtk_sim_save(&sim, 0, &file, &error);
}

static struct stat status_of(const char *path) {
    struct stat status;
    assert_int_equal(lstat(path, &status), 0);
    return status;
}

static void overwrite_in_place(const char *path, const uint8_t *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_true(file && fwrite(bytes, 1, size, file) == size && fclose(file) == 0);
}

TEST(no_writer_takes_a_file_that_is_being_recorded) {
    for (int replaces = 0; replaces < 2; replaces++) {
        counter_game first = {0}, second = {0};
        rtk_recorder *recorder = start(&first, scratch(0)), *rival;
        const rtk_file_desc file = file_at(scratch(0));
        FAILS(rtk_recorder_start(counter_start(&second), &file, &rival, &error), RTK_ERROR_SYSTEM,
              "another writer");
        FAILS(rtk_timeline_save(first.timeline, &file, &error), RTK_ERROR_SYSTEM, "another writer");
        assert_true(replaces || symlink(scratch(0), scratch(1)) == 0);
        FAILS(save(scratch(1)), RTK_ERROR_SYSTEM, "another writer");

        /* A child may end its copy of the recorder, whose thread it lacks. The parent keeps the file. */
        const pid_t child = fork();
        if (!child) {
            rtk_output_close(&recorder->writer.records.output);
            _exit(save(file.path));
        }
        int status;
        assert_true(waitpid(child, &status, 0) == child && status == 0);
        FAILS(save(file.path), RTK_ERROR_SYSTEM, "another writer");

        step_to(first.timeline, 100);
        OK(rtk_recorder_finish(recorder, &error));
        assert_int_equal(ticks_in(file.path), 100);
        counter_finish(&first);
        counter_finish(&second);
    }
}

TEST(nor_one_that_a_recorder_began_after_the_draft) {
    counter_game game = {0};
    rtk_output late;
    OK(rtk_output_open(&late, scratch(0), true, &error));
    rtk_recorder *recorder = start(&game, scratch(0));
    FAILS(rtk_output_publish(&late, &error), RTK_ERROR_SYSTEM, "another writer");
    rtk_output_close(&late);
    assert_int_equal(access(late.draft, F_OK), -1);
    OK(rtk_recorder_finish(recorder, &error));
    counter_finish(&game);
}

TEST(a_recorder_tells_if_its_file_was_removed_or_written_over) {
    for (int removes = 0; removes < 2; removes++) {
        counter_game game = {0};
        rtk_recorder *recorder = start(&game, scratch(0));
        static const uint8_t other[4096];
        (removes ? write_file : overwrite_in_place)(scratch(0), other, sizeof other);
        FAILS(rtk_recorder_finish(recorder, &error), RTK_ERROR_SYSTEM, "another program has");
        counter_finish(&game);
    }
}

TEST(replacing_keeps_the_permissions_and_the_draft_is_never_more_open) {
    const mode_t modes[] = {0600, 0400, 0640, 0666, 0755, 0604};
    is_test_thread = true;
    OK(save(scratch(0)));
    const bool is_given_away = chown(scratch(0), 1234, 5678) == 0;
    for (size_t i = 0; i < COUNT(modes); i++) {
        rtk_output output;
        assert_int_equal(chmod(scratch(0), modes[i]), 0);
        OK(rtk_output_open(&output, scratch(0), true, &error));
        assert_int_equal(status_of(output.draft).st_mode & 0777 & ~(modes[i] & 0700), 0);
        OK(rtk_output_publish(&output, &error));
        rtk_output_close(&output);
        const struct stat status = status_of(scratch(0));
        assert_int_equal(status.st_mode & 0777, modes[i]);
        assert_true(!is_given_away || (status.st_uid == 1234 && status.st_gid == 5678));
    }
}

TEST(replacing_keeps_a_link_even_to_a_file_that_is_not_there_yet) {
    is_test_thread = true;
    assert_int_equal(symlink(scratch(0), scratch(1)), 0);
    for (int i = 0; i < 2; i++) {
        OK(save(scratch(1)));
        assert_true(S_ISLNK(status_of(scratch(1)).st_mode) && status_of(scratch(0)).st_nlink == 1);
    }
    assert_int_equal(symlink(scratch(2), scratch(2)), 0);
    FAILS(save(scratch(2)), RTK_ERROR_SYSTEM, "cannot write");
}

TEST(a_paused_game_is_synced_on_another_thread_and_a_failure_is_told_once) {
    counter_game game = {0};
    rtk_recorder *recorder = start(&game, scratch(0));
    sync_failure = EIO;
    add(game.timeline, 1);
    await(&recorder->writer.records.output.syncer.failure);
    for (int i = 0; i < 3; i++) add(game.timeline, 1);
    assert_int_equal(game.reports.count, 1);
    assert_contains(game.reports.last.message, strerror(EIO));
    FAILS(rtk_recorder_finish(recorder, &error), RTK_ERROR_SYSTEM, "cannot write");
    counter_finish(&game);
}

TEST(each_write_is_followed_by_one_sync_and_publishing_tells_of_a_failed_one) {
    rtk_output output;
    is_test_thread = true;
    OK(rtk_output_open(&output, scratch(0), false, &error) && rtk_output_publish(&output, &error));
    rtk_output_keep_synced(&output, RTK_MILLISECOND);
    for (int i = 0; i < 3; i++) {
        background_syncs = 0;
        sync_failure = i == 2 ? ENOSPC : 0;
        rtk_output_write(&output, "x", 1, NULL);
        await(&background_syncs);
        rtk_thread_sleep(5 * RTK_MILLISECOND);
        assert_int_equal(background_syncs, 1);
    }
    FAILS(rtk_output_publish(&output, &error), RTK_ERROR_SYSTEM, strerror(ENOSPC));
    rtk_output_close(&output);
}

/* Two runs whose records have the same sizes, so that each is sound in the other's place. */
enum { TWIN_TICKS = 30000 };
static uint8_t twin[1 << 17];
static size_t twin_size;

static void record_twins(void) {
    record_ticks(scratch(0), (counter_game){.state = {.sum = 0x0102030405060708}}, TWIN_TICKS);
    record_ticks(scratch(1), (counter_game){.state = {.sum = 0x0102030405060709}}, TWIN_TICKS);
    twin_size = read_file(scratch(1), twin, sizeof twin);
    assert_int_equal(status_of(scratch(0)).st_size, twin_size);
}

TEST(a_keyframe_is_never_taken_from_a_file_that_was_written_over) {
    for (size_t divisor = 1; divisor <= 3; divisor += 2) {
        counter_game game = {0};
        record_twins();
        const replay r = open_replay(scratch(0), counter_desc(&game));
        overwrite_in_place(scratch(0), twin, twin_size / divisor);
        FAILS(rtk_timeline_seek(r.timeline, TWIN_TICKS / 2, &error), RTK_ERROR_DATA,
              "has changed since it was opened");
        seek(r.timeline, TWIN_TICKS / 2);
        assert_int_equal(game.state.sum, 0x0102030405060708);
        close_replay(r);
    }
}

/* `user` is a timeline that is being recorded, or NULL to write the twin over the file. */
static bool disturb(void *user, const rtk_record *record, uint64_t file_size, rtk_error *problem) {
    (void)file_size, (void)problem;
    if (record->type != RTK_RECORD_BASE) return true;
    if (user) {
        add(user, 1);
        return true;
    }
    overwrite_in_place(scratch(0), twin, twin_size + 1);
    return true;
}

TEST(a_file_may_grow_while_it_is_opened_but_not_change) {
    rtk_recording *recording;
    record_twins();
    FAILS(rtk_recording_read(scratch(0), NULL, &(rtk_reading){.visit = disturb}, &recording, &error),
          RTK_ERROR_DATA, "has changed");

    counter_game live = {0}, game = {0};
    rtk_recorder *recorder = start(&live, scratch(0));
    step_to(live.timeline, 2000);
    OK(rtk_recording_read(scratch(0), NULL, &(rtk_reading){.visit = disturb, .user = live.timeline},
                          &recording, &error));
    OK(rtk_recorder_finish(recorder, &error));
    const rtk_timeline_desc desc = counter_desc(&game);
    OK(rtk_recording_replay(recording, "test", &desc, &game.timeline, &error));
    OK(rtk_recording_verify(recording, &error));
    close_replay((replay){recording, game.timeline});
    counter_finish(&live);
}

RUN_TESTS(FILE_CASE(no_writer_takes_a_file_that_is_being_recorded),
          FILE_CASE(nor_one_that_a_recorder_began_after_the_draft),
          FILE_CASE(a_recorder_tells_if_its_file_was_removed_or_written_over),
          FILE_CASE(replacing_keeps_the_permissions_and_the_draft_is_never_more_open),
          FILE_CASE(replacing_keeps_a_link_even_to_a_file_that_is_not_there_yet),
          FILE_CASE(a_paused_game_is_synced_on_another_thread_and_a_failure_is_told_once),
          FILE_CASE(each_write_is_followed_by_one_sync_and_publishing_tells_of_a_failed_one),
          FILE_CASE(a_keyframe_is_never_taken_from_a_file_that_was_written_over),
          FILE_CASE(a_file_may_grow_while_it_is_opened_but_not_change))
