/* What it means for two runs to fail in the same way. A symptom has the cause, and leaves out the tick and
 * the other numbers that differ from one run to the next. It is plain bytes, so a worker can send it. */
#ifndef RETICK_SRC_SYMPTOM_H
#define RETICK_SRC_SYMPTOM_H

#include "sweep/work.h"

typedef enum {
    RTK_SYMPTOM_NONE,
    RTK_SYMPTOM_CRASH,
    RTK_SYMPTOM_HANG,
    RTK_SYMPTOM_FAILURE,
    RTK_SYMPTOM_DIVERGENCE,
    RTK_SYMPTOM_FOUND
} rtk_symptom_sort;

typedef struct {
    rtk_symptom_sort sort;
    uint64_t cause; /* a hash; 0 for a hang and for a condition that was met */
} rtk_symptom;

/* The cause is the message without its numbers. Digits that are part of a name, as in `gun2`, count. */
rtk_symptom rtk_symptom_of_message(rtk_symptom_sort sort, const char *message);
/* The same, for a failure or a divergence. */
rtk_symptom rtk_symptom_of_error(const rtk_error *error);
/* Of a job that has crashed or hung. The cause of a crash is its signal or exit status, and its place. */
rtk_symptom rtk_symptom_of_job(const rtk_job_result *result);

static inline bool rtk_symptom_is_same(rtk_symptom a, rtk_symptom b) {
    return a.sort == b.sort && a.cause == b.cause;
}

#endif
