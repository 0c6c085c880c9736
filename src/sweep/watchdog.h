/* Measures how long a worker has made no progress. Only time in which it computed or chose to sleep counts,
 * and not time in which it was stopped or waited for a core or a disk, or in which the machine was suspended.
 */
#ifndef RETICK_SRC_SWEEP_WATCHDOG_H
#define RETICK_SRC_SWEEP_WATCHDOG_H

#include <retick/base.h>

#include <sys/types.h>

#define RTK_WATCHDOG_INTERVAL (50 * RTK_MILLISECOND)

/* Zeroed, it starts afresh. */
typedef struct {
    bool is_stalled;
    uint64_t steps;
    int64_t processor_time, stalled_for;
} rtk_watchdog;

/* To be called once in each interval, at most. Gives the time for which `steps` has stood still, at least. */
int64_t rtk_watchdog_look(rtk_watchdog *watchdog, pid_t worker, uint64_t steps, int64_t since_last_look);

#endif
