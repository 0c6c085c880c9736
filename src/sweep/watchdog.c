#include "sweep/watchdog.h"

#include "base/support.h"

#include <stdio.h>
#include <time.h>

#ifdef __linux__
static int64_t processor_time(pid_t process) {
    clockid_t clock;
    struct timespec time;
    if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0) return 0;
    return (int64_t)time.tv_sec * RTK_SECOND + time.tv_nsec;
}
#else
static int64_t processor_time(pid_t process) {
    (void)process;
    return 0;
}
#endif

/* True also where the system does not tell. */
static bool is_asleep(pid_t process) {
    char text[128];
    snprintf(text, sizeof text, "/proc/%ld/stat", (long)process);
    FILE *file = fopen(text, "re");
    if (!file) return true;
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);

    /* The text begins "PID (NAME) STATE". */
    const char *name_end = strrchr(text, ')');
    return !name_end || strncmp(name_end, ") S", 3) == 0;
}

int64_t rtk_watchdog_look(rtk_watchdog *watchdog, pid_t worker, uint64_t steps, int64_t since_last_look) {
    if (steps != watchdog->steps) {
        *watchdog = (rtk_watchdog){.steps = steps};
        return 0;
    }

    const int64_t used = processor_time(worker);
    if (watchdog->is_stalled) {
        /* A longer gap means that the caller did not run either. */
        const int64_t slept = is_asleep(worker) ? RTK_MIN(since_last_look, 2 * RTK_WATCHDOG_INTERVAL) : 0;
        watchdog->stalled_for += RTK_MAX(slept, used - watchdog->processor_time);
    }
    watchdog->is_stalled = true;
    watchdog->processor_time = used;
    return watchdog->stalled_for;
}
