/* A desk is the memory that a worker shares with the process that tends it. It holds a queue of jobs and a
 * ring of output, so a short job makes no system call, and what a worker has written outlives it.
 *
 * A socket, the bell, joins the two as well. The worker rings it now and then, or to say that it is waiting,
 * and then sleeps until a byte comes back. It closes when the worker dies. */
#ifndef RETICK_SRC_SWEEP_DESK_H
#define RETICK_SRC_SWEEP_DESK_H

#include "sweep/work.h"

#include <stdatomic.h>

enum { RTK_DESK_JOBS = 256, RTK_DESK_OUTPUT = 128 << 10 };
enum { RTK_BELL_NEWS = 1, RTK_BELL_NEEDS_JOB, RTK_BELL_NEEDS_ROOM };

/* Counts of jobs, which wrap around. They change together, so that a job is either begun or taken back. */
typedef struct {
    _Alignas(8) uint32_t begun;
    uint32_t given;
} rtk_job_queue;

typedef struct {
    uint64_t number;
    /* Once it is finished: */
    uint64_t output_end;
    int64_t tick, duration;
} rtk_desk_job;

typedef struct {
    _Atomic rtk_job_queue queue;
    _Atomic uint32_t finished;
    _Atomic uint64_t written, read; /* bytes of output, in all */
    _Atomic uint64_t steps;         /* grows while the worker is not hung */
    _Atomic int64_t tick;
    volatile uint64_t crash_place;
    rtk_desk_job jobs[RTK_DESK_JOBS];
    uint8_t output[RTK_DESK_OUTPUT];
} rtk_desk;

/* The life of a process that has just been forked. */
_Noreturn void rtk_worker_main(const rtk_work *work, rtk_desk *desk, int bell);

#endif
