/* The seam between what is run and where. Work is a series of numbered jobs. Each is done in a worker, which
 * is a fork of the caller, on this machine or on another rank's. A job that crashes or hangs costs only its
 * worker.
 *
 * Workers are forked within rtk_work_do() and end with it, so a job sees whatever the caller prepared before
 * the call, and needs no input but its number. */
#ifndef RETICK_SRC_SWEEP_WORK_H
#define RETICK_SRC_SWEEP_WORK_H

#include <retick/base.h>

/* ---- In a worker ---- */

typedef struct rtk_worker rtk_worker;

/* Adds to the job's output, which may have any size. What has been written survives a crash. */
void rtk_job_write(rtk_worker *worker, const void *bytes, size_t size);
/* Says that the job is alive, and at which tick it would have crashed or hung. It costs two stores. */
void rtk_job_reach(rtk_worker *worker, int64_t tick);
/* Has the worker replaced after this job, which has spoilt the process or the caller's data in it. */
void rtk_job_retire_worker(rtk_worker *worker);

/* ---- In the caller ---- */

typedef enum { RTK_JOB_DONE, RTK_JOB_CRASHED, RTK_JOB_HUNG } rtk_job_ending;

typedef struct {
    uint64_t number;
    rtk_job_ending ending;
    int64_t tick;          /* the last that it reached, or 0 */
    char cause[32];        /* "SIGSEGV", "exit(3)", "no progress for 10 s", or empty if it is done */
    uint64_t place;        /* of a crash, as in crash_place.h, or 0 */
    const uint8_t *output; /* not aligned, and valid only during the call that is given it */
    size_t size;
} rtk_job_result;

/* The processes that mpirun has started, or just this one. */
typedef struct {
    int rank, count;
    uint32_t cores; /* this rank's share of its machine */
    void *link;     /* NULL if it is alone */
} rtk_ranks;

typedef struct {
    void *context;
    /* In a worker. A job that crashes in a worker which has done others, or is killed from outside, is tried
     * once more in a new one, and only that try counts. */
    void (*run)(void *context, uint64_t number, rtk_worker *worker);

    /* These three are called in the caller's process, and only on rank 0. */
    /* Gives the number of a job, or false if there are no more. If NULL, the jobs are 0 to `count` - 1. */
    bool (*next)(void *context, uint64_t *number);
    /* Hears of each job once, in any order. False stops the work at once. */
    bool (*finished)(void *context, const rtk_job_result *result);
    /* Optional. Follows each batch of results, and comes at least ten times a second. False stops the work.
     */
    bool (*tend)(void *context);

    uint64_t count;
    uint32_t workers;    /* of this rank; 0 for one on each core */
    double hang_seconds; /* that a job may compute or sleep without reaching a tick; 0 for no limit */
    bool is_quiet;       /* what jobs print is thrown away. Otherwise all of it goes to stderr */

    const rtk_ranks *ranks; /* NULL for this process alone. Otherwise every rank must make the call */
    uint64_t identity;      /* of the jobs. Ranks that differ in it are refused */
    rtk_allocator allocator;
} rtk_work;

typedef enum {
    RTK_WORK_COMPLETE,
    RTK_WORK_STOPPED,     /* by `finished` or `tend` */
    RTK_WORK_INTERRUPTED, /* by SIGINT or SIGTERM, which it catches while it lasts */
    RTK_WORK_FAILED       /* only then is `error` set */
} rtk_work_ending;

/* Every rank gets the same ending and error. */
rtk_work_ending rtk_work_do(const rtk_work *work, rtk_error *error);

/* Finds the other ranks, and starts MPI if that is needed. A build without MPI fails if there are others,
 * unless each `has_own_files`. `ranks->rank` is set even on failure: only rank 0 should print the error. */
bool rtk_ranks_join(rtk_ranks *ranks, bool has_own_files, rtk_error *error);
/* Every rank must call it. False on all of them, with the same error, unless all are ready. */
bool rtk_ranks_agree(const rtk_ranks *ranks, bool is_ready, rtk_error *error);
void rtk_ranks_leave(rtk_ranks *ranks);

#endif
