/* Putting a file on the disk: at once, or every so often on a thread of its own. */
#ifndef RETICK_SRC_SYNCER_H
#define RETICK_SRC_SYNCER_H

#include "base/os.h"

#include <stdatomic.h>

/* Waits until the disk has what was written. False sets errno. */
bool rtk_sync_descriptor(int descriptor);

/* All zeros is one that is not running. It must stay in place while it is. */
typedef struct {
    rtk_thread thread;
    rtk_monitor monitor;
    int descriptor;
    int64_t interval_ns;
    int64_t process; /* that has the thread, or 0. A child of fork() has only this struct */
    bool should_stop;
    atomic_bool is_written;
    atomic_int failure; /* the errno of a sync that failed */
} rtk_syncer;

/* Does nothing where a thread cannot be had. */
void rtk_syncer_start(rtk_syncer *syncer, int descriptor, int64_t interval_ns);
/* After each write. It never waits. False sets errno to that of an earlier sync, which failed. */
bool rtk_syncer_note_write(rtk_syncer *syncer);
/* False likewise. The system tells of a failure only once, so a later sync would seem to succeed. */
bool rtk_syncer_stop(rtk_syncer *syncer);

#endif
