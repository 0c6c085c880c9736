/* Keeps each finished job's rows at once, in whatever order jobs finish, and writes them to the CSV in order.
 * A sweep that was interrupted goes on from its ledger. Jobs are numbered from 0. */
#ifndef RETICK_SRC_SWEEP_LEDGER_H
#define RETICK_SRC_SWEEP_LEDGER_H

#include "sweep/csv.h"

typedef struct {
    const char *path; /* of the CSV. With NULL it goes to stdout, and cannot be resumed. */
    bool force;       /* starts afresh, whatever is there */
    uint64_t sweep;   /* a hash of all that decides the rows, except the header and the number of jobs */
    uint64_t build;   /* 0 for that of the running program */
    uint64_t job_count;
    const void *header; /* the CSV's first line */
    size_t header_size;
    const rtk_allocator *allocator; /* may be NULL */
} rtk_ledger_desc;

/* The finished jobs, with those from before an interruption. */
typedef struct {
    uint64_t finished;
    uint64_t count[RTK_RUN_END_COUNT];     /* by how they ended */
    uint64_t first_job[RTK_RUN_END_COUNT]; /* the lowest that ended so, if any did */
} rtk_ledger_tally;

typedef struct rtk_ledger rtk_ledger;

/* NULL if a file in the way is not this sweep's, or is being written. It is then left as it was. */
rtk_ledger *rtk_ledger_open(const rtk_ledger_desc *desc, rtk_error *error);
/* Whether the CSV was whole before it was opened. No job is missing then, and nothing is written. */
bool rtk_ledger_was_complete(const rtk_ledger *ledger);
const rtk_ledger_tally *rtk_ledger_tally_of(const rtk_ledger *ledger);
/* The first job from `job` on that is not finished, or the number of jobs. */
uint64_t rtk_ledger_next_missing(const rtk_ledger *ledger, uint64_t job);

/* For a job that is missing. After a failure, only close the ledger. */
bool rtk_ledger_add(rtk_ledger *ledger, uint64_t job, rtk_run_end end, const void *rows, size_t size,
                    rtk_error *error);
/* Brings the CSV up to date, as adding does now and then. If no job is missing, it also puts the CSV on the
 * disk and removes the ledger's file. */
bool rtk_ledger_finish(rtk_ledger *ledger, rtk_error *error);
/* Writes nothing. It accepts NULL. */
void rtk_ledger_close(rtk_ledger *ledger);

#endif
