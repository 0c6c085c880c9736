/* The part of work that only rank 0 does, or a process alone: it draws the jobs, passes on the results, and
 * knows when the work is over. It has a crew of its own. */
#ifndef RETICK_SRC_SWEEP_DISPATCHER_H
#define RETICK_SRC_SWEEP_DISPATCHER_H

#include "base/support.h"
#include "sweep/crew.h"

typedef struct {
    const rtk_work *work;
    rtk_crew *crew;
    uint64_t drawn, finished;
    bool has_drawn_all;
    RTK_ARRAY(uint64_t) returned;

    bool is_over;
    rtk_work_ending ending;
    rtk_error error;
} rtk_dispatcher;

/* It must then stay in place. If this fails, the work is over. */
void rtk_dispatcher_start(rtk_dispatcher *dispatcher, const rtk_work *work);
/* Feeds and tends its crew, and may sleep for `wait`. */
void rtk_dispatcher_tend(rtk_dispatcher *dispatcher, int64_t wait);
rtk_work_ending rtk_dispatcher_finish(rtk_dispatcher *dispatcher, rtk_error *error);

/* For other crews. False if no job is left just now. */
bool rtk_dispatcher_draw(rtk_dispatcher *dispatcher, uint64_t *number);
void rtk_dispatcher_take_back(rtk_dispatcher *dispatcher, uint64_t number);
void rtk_dispatcher_hear(rtk_dispatcher *dispatcher, const rtk_job_result *result);
/* The first ending counts. `error` is needed only for a failure. */
void rtk_dispatcher_end(rtk_dispatcher *dispatcher, rtk_work_ending ending, const rtk_error *error);

/* All of the work, in a process that has no other ranks. */
rtk_work_ending rtk_dispatch_alone(const rtk_work *work, rtk_error *error);

#endif
