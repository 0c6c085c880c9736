/* Workers, with jobs whose output and fate follow from their number. */
#define _GNU_SOURCE
#include "base/os.h"
#include "support.h"
#include "sweep/work.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_JOBS = 3000 };

typedef struct {
    int heard[MOST_JOBS];
    rtk_job_result results[MOST_JOBS];
    int count, stop_at;
    bool has_wrong_output;
    int pipe[2];
} notebook;

static size_t size_of(uint64_t number) { return number % 500 == 7 ? 400000 + number : number * 7919 % 300; }
static uint8_t byte_of(uint64_t number, size_t at) { return (uint8_t)(number * 31 + at * 7 + at / 251); }

static void write_output(uint64_t number, rtk_worker *worker) {
    uint8_t part[1000];
    const size_t size = size_of(number);
    for (size_t at = 0; at < size; at++) {
        part[at % sizeof part] = byte_of(number, at);
        if ((at + 1) % sizeof part == 0 || at + 1 == size) rtk_job_write(worker, part, at % sizeof part + 1);
    }
}

static bool note_result(void *context, const rtk_job_result *result) {
    notebook *notes = context;
    notes->heard[result->number]++;
    notes->results[result->number] = *result;
    notes->has_wrong_output |= result->size != size_of(result->number);
    for (size_t at = 0; at < result->size; at++)
        notes->has_wrong_output |= result->output[at] != byte_of(result->number, at);
    return ++notes->count != notes->stop_at;
}

static notebook notes;

static rtk_work work_of(void (*run)(void *, uint64_t, rtk_worker *), uint64_t count, uint32_t workers) {
    memset(&notes, 0, sizeof notes);
    return (rtk_work){
        .context = &notes, .run = run, .finished = note_result, .count = count, .workers = workers};
}

static void do_all(const rtk_work *work) {
    assert_int_equal(rtk_work_do(work, &error), RTK_WORK_COMPLETE);
    for (uint64_t i = 0; i < work->count; i++) assert_int_equal(notes.heard[i], 1);
    assert_false(notes.has_wrong_output);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void assert_all_done(const rtk_work *work) {
    do_all(work);
    for (uint64_t i = 0; i < work->count; i++) assert_int_equal(notes.results[i].ending, RTK_JOB_DONE);
}

static const struct {
    int signal;
    const char *cause;
} FATES[] = {
    {SIGSEGV, "SIGSEGV"}, {SIGABRT, "SIGABRT"}, {SIGKILL, "SIGKILL"}, {SIGTERM, "SIGTERM"}, {0, "exit(0)"}};

static void crash_now_and_then(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    write_output(number, worker);
    rtk_job_reach(worker, (int64_t)number + 5);
    if (number % 250 != 7) return;

    const int fate = FATES[number / 250 % COUNT(FATES)].signal;
    if (!fate) exit(0);
    signal(fate, SIG_DFL);
    raise(fate);
}

TEST(each_job_is_heard_once_with_its_output_and_fate) {
    for (uint32_t workers = 1; workers <= 5; workers += 4) {
        test_heap heap = {0};
        rtk_work work = work_of(crash_now_and_then, 1300, workers);
        work.allocator = heap_allocator(&heap);
        do_all(&work);
        assert_int_equal(heap.live, 0);

        for (uint64_t i = 0; i < work.count; i++) {
            const bool crashes = i % 250 == 7;
            assert_int_equal(notes.results[i].ending, crashes ? RTK_JOB_CRASHED : RTK_JOB_DONE);
            assert_string_equal(notes.results[i].cause, crashes ? FATES[i / 250 % COUNT(FATES)].cause : "");
            assert_int_equal(notes.results[i].tick, i + 5);
        }
    }
}

static void spoil_the_process(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    static bool is_spoilt;
    write_output(number, worker);
    if (is_spoilt) abort();
    is_spoilt = number % 4 == 0;
}

TEST(a_job_is_not_blamed_for_the_damage_of_an_earlier_one) {
    const rtk_work work = work_of(spoil_the_process, 12, 2);
    assert_all_done(&work);
}

static void count_jobs_of_process(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    static int jobs;
    write_output(number, worker);
    rtk_job_reach(worker, ++jobs);
    if (jobs == 3) rtk_job_retire_worker(worker);
}

TEST(a_retired_worker_does_no_more_jobs) {
    const rtk_work work = work_of(count_jobs_of_process, 12, 1);
    assert_all_done(&work);
    for (int i = 0; i < 12; i++) assert_int_equal(notes.results[i].tick, i % 3 + 1);
}

static void hang_in_two_ways(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    write_output(number, worker);
    rtk_job_reach(worker, 9);
    if (number == 3)
        for (;;) pause();
    if (number == 5)
        for (volatile bool goes_on = true; goes_on;) {
        }
}

TEST(jobs_that_sleep_or_spin_for_ever_have_hung) {
    rtk_work work = work_of(hang_in_two_ways, 7, 2);
    work.hang_seconds = 0.1;
    do_all(&work);
    for (int i = 0; i < 7; i++)
        assert_int_equal(notes.results[i].ending, i == 3 || i == 5 ? RTK_JOB_HUNG : RTK_JOB_DONE);
    assert_int_equal(notes.results[5].tick, 9);
    assert_string_equal(notes.results[3].cause, "no progress for 0.1 s");
}

static void be_suspended(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    write_output(number, worker);
    const pid_t self = getpid();
    if (write(notes.pipe[1], &self, sizeof self) == sizeof self) raise(SIGSTOP);
}

static bool resume_late(void *context) {
    (void)context;
    static int calls;
    static pid_t worker;
    if (!worker && read(notes.pipe[0], &worker, sizeof worker) != sizeof worker) return false;
    if (++calls >= 15 && !notes.count) kill(worker, SIGCONT);
    return true;
}

TEST(a_suspended_job_has_not_hung) {
    rtk_work work = work_of(be_suspended, 1, 1);
    work.hang_seconds = 0.1;
    work.tend = resume_late;
    assert_int_equal(pipe(notes.pipe), 0);
    assert_all_done(&work);
    close(notes.pipe[0]);
    close(notes.pipe[1]);
}

/* Job 100 lasts until all the others have been heard, some of which were dealt to its own worker. */
static void wait_for_the_others(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    write_output(number, worker);
    char byte;
    if (number == 100 && read(notes.pipe[0], &byte, 1) != 1) abort();
}

static bool release_the_last(void *context) {
    (void)context;
    return notes.count != 399 || write(notes.pipe[1], "", 1) == 1;
}

TEST(jobs_do_not_wait_behind_a_slow_one) {
    rtk_work work = work_of(wait_for_the_others, 400, 2);
    work.tend = release_the_last;
    work.hang_seconds = 10;
    assert_int_equal(pipe(notes.pipe), 0);
    assert_all_done(&work);
    close(notes.pipe[0]);
    close(notes.pipe[1]);
}

TEST(a_result_can_stop_the_work) {
    const rtk_work work = work_of(crash_now_and_then, MOST_JOBS, 2);
    notes.stop_at = 5;
    assert_int_equal(rtk_work_do(&work, &error), RTK_WORK_STOPPED);
    assert_int_equal(notes.count, 5);
}

static void press_control_c(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    write_output(number, worker);
    if (number < 3) return;
    raise(SIGINT);
    kill(getppid(), SIGINT);
    for (;;) pause();
}

TEST(an_interruption_is_no_crash_and_keeps_what_is_finished) {
    const rtk_work work = work_of(press_control_c, 10, 1);
    assert_int_equal(rtk_work_do(&work, &error), RTK_WORK_INTERRUPTED);
    assert_int_equal(notes.count, 3);
    for (int i = 0; i < 3; i++) assert_int_equal(notes.results[i].ending, RTK_JOB_DONE);
}

static void kill_the_parent(void *context, uint64_t number, rtk_worker *worker) {
    (void)context, (void)number, (void)worker;
    kill(getppid(), SIGKILL);
    alarm(10);
    for (;;) pause();
}

TEST(workers_die_with_their_parent) {
    const rtk_work work = work_of(kill_the_parent, 1, 1);
    assert_int_equal(pipe(notes.pipe), 0);
    const pid_t parent = rtk_fork_child();
    if (!parent) _exit((int)rtk_work_do(&work, &error));
    close(notes.pipe[1]);
    waitpid(parent, NULL, 0);

    /* The worker holds the pipe's last other end. */
    struct pollfd closing = {.fd = notes.pipe[0], .events = POLLIN};
    assert_int_equal(poll(&closing, 1, 5000), 1);
    close(notes.pipe[0]);
}

static struct rlimit usual_files;

static bool allow_files_again(void *context) {
    (void)context;
    return setrlimit(RLIMIT_NOFILE, &usual_files) == 0;
}

TEST(a_worker_that_cannot_start_is_tried_again) {
    rtk_work work = work_of(count_jobs_of_process, 5, 2);
    work.tend = allow_files_again;
    getrlimit(RLIMIT_NOFILE, &usual_files);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, usual_files.rlim_max}), 0);
    assert_all_done(&work);
}

TEST(buffered_text_is_written_once) {
    FILE *file = tmpfile();
    fputs("once", file);
    const rtk_work work = work_of(crash_now_and_then, 1010, 2);
    do_all(&work);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    assert_int_equal(ftell(file), 4);
    fclose(file);
}

RUN_TESTS(CASE(each_job_is_heard_once_with_its_output_and_fate),
          CASE(a_job_is_not_blamed_for_the_damage_of_an_earlier_one),
          CASE(a_retired_worker_does_no_more_jobs), CASE(jobs_that_sleep_or_spin_for_ever_have_hung),
          CASE(a_suspended_job_has_not_hung), CASE(jobs_do_not_wait_behind_a_slow_one),
          CASE(a_result_can_stop_the_work), CASE(an_interruption_is_no_crash_and_keeps_what_is_finished),
          CASE(workers_die_with_their_parent), CASE(a_worker_that_cannot_start_is_tried_again),
          CASE(buffered_text_is_written_once))
