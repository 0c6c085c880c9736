/* A worker: it does the jobs on its desk, one after another, until it is killed. */
#include "base/support.h"
#include "sweep/crash_place.h"
#include "sweep/desk.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* Waking the parent costs more than a short job, so results are announced in batches. */
static const int64_t BATCH_TIME = 8 * RTK_MILLISECOND;
enum { BATCH_JOBS = RTK_DESK_JOBS / 2 };

struct rtk_worker {
    rtk_desk *desk;
    int bell;
    uint64_t written, steps;
    bool is_last;
};

static void ring(const rtk_worker *worker, char reason) {
    while (write(worker->bell, &reason, 1) < 0)
        if (errno != EINTR) _exit(EXIT_FAILURE);
}

static void wait_for_parent(const rtk_worker *worker, char reason) {
    ring(worker, reason);
    char answer;
    for (ssize_t size; (size = read(worker->bell, &answer, 1)) != 1;)
        if (size == 0 || errno != EINTR) _exit(EXIT_FAILURE);
}

void rtk_job_write(rtk_worker *worker, const void *bytes, size_t size) {
    rtk_desk *desk = worker->desk;
    for (const uint8_t *next = bytes; size;) {
        const size_t room = RTK_DESK_OUTPUT - (size_t)(worker->written - atomic_load(&desk->read));
        if (!room) {
            wait_for_parent(worker, RTK_BELL_NEEDS_ROOM);
            continue;
        }

        const size_t at = worker->written % RTK_DESK_OUTPUT;
        const size_t part = RTK_MIN(size, RTK_MIN(room, RTK_DESK_OUTPUT - at));
        memcpy(desk->output + at, next, part);
        worker->written += part;
        atomic_store_explicit(&desk->written, worker->written, memory_order_release);
        next += part;
        size -= part;
    }
}

void rtk_job_reach(rtk_worker *worker, int64_t tick) {
    atomic_store_explicit(&worker->desk->tick, tick, memory_order_relaxed);
    atomic_store_explicit(&worker->desk->steps, ++worker->steps, memory_order_relaxed);
}

void rtk_job_retire_worker(rtk_worker *worker) { worker->is_last = true; }

static rtk_desk_job *begin_job(rtk_worker *worker) {
    rtk_job_reach(worker, 0);
    for (;;) {
        rtk_job_queue queue = atomic_load(&worker->desk->queue);
        const rtk_job_queue after = {queue.begun + 1, queue.given};
        if (queue.begun == queue.given)
            wait_for_parent(worker, RTK_BELL_NEEDS_JOB);
        else if (atomic_compare_exchange_weak(&worker->desk->queue, &queue, after))
            return &worker->desk->jobs[queue.begun % RTK_DESK_JOBS];
    }
}

#ifdef __GLIBC__
/* The exit handlers from before the fork belong to the parent, and so do the positions of its open files. */
static void leave_at_once(int status, void *unused) {
    (void)unused;
    fflush(NULL);
    _exit(status);
}
#endif

static void forbid_core_dumps(void) {
    /* Where dumps are piped to a program, Linux ignores a limit of 0 but obeys one of 1. */
    struct rlimit limit;
    if (getrlimit(RLIMIT_CORE, &limit) != 0) return;
    limit.rlim_cur = RTK_MIN(limit.rlim_max, 1);
    setrlimit(RLIMIT_CORE, &limit);
}

static void leave_interruptions_to_parent(void) {
    sigset_t keyboard;
    sigemptyset(&keyboard);
    sigaddset(&keyboard, SIGINT);
    sigprocmask(SIG_BLOCK, &keyboard, NULL);
    signal(SIGTERM, SIG_DFL);
}

static void discard_printing(void) {
    const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0) return;
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    if (nowhere > STDERR_FILENO) close(nowhere);
}

_Noreturn void rtk_worker_main(const rtk_work *work, rtk_desk *desk, int bell) {
    leave_interruptions_to_parent();
    forbid_core_dumps();
    rtk_crash_place_watch(&desk->crash_place);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    if (work->is_quiet) discard_printing();
#ifdef __GLIBC__
    on_exit(leave_at_once, NULL);
#endif

    rtk_worker worker = {.desk = desk, .bell = bell};
    int64_t rung_at = rtk_clock_now(NULL);
    for (uint32_t finished = 1;; finished++) {
        rtk_desk_job *entry = begin_job(&worker);
        const int64_t start = rtk_clock_now(NULL);
        work->run(work->context, entry->number, &worker);
        fflush(NULL);

        const int64_t now = rtk_clock_now(NULL);
        entry->output_end = worker.written;
        entry->tick = atomic_load(&desk->tick);
        entry->duration = now - start;
        atomic_store(&desk->finished, finished);
        if (worker.is_last) _exit(EXIT_SUCCESS);

        if (now - rung_at >= BATCH_TIME || finished % BATCH_JOBS == 0) {
            ring(&worker, RTK_BELL_NEWS);
            rung_at = now;
        }
    }
}
