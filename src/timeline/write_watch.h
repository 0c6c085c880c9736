/* Which parts of a heap may have been written, so that checkpoints need not read the cold rest.
 *
 * Linux 6.7 and later can tell, with no signal handler: a protected page loses its protection when anything
 * writes to it, a system call included. That costs about as much as comparing five pages, so pages are
 * protected again only now and then, and in between the answer errs towards "written". Where the system
 * cannot tell, a scan fails, and the caller reads everything. */
#ifndef RETICK_SRC_WRITE_WATCH_H
#define RETICK_SRC_WRITE_WATCH_H

#include "base/support.h"

/* The bits cover whole stretches, the last of which reaches past the end. */
enum {
    RTK_WATCH_UNIT = 4096,
    RTK_WATCH_STRETCH = 1 << 20,
    RTK_WORDS_PER_STRETCH = RTK_WATCH_STRETCH / RTK_WATCH_UNIT / 64
};

/* Zeroed, it watches nothing yet. */
typedef struct {
    RTK_ARRAY(uint64_t) written; /* a bit for each unit, from the latest scan */

    enum { RTK_WATCH_UNOPENED, RTK_WATCH_OPEN, RTK_WATCH_REFUSED } stage;
    int fault_file, page_file, process;
    size_t registered; /* bytes */

    uint32_t scans;            /* since the pages were protected */
    size_t first_count, count; /* the bytes that the first and the latest of those found written */
} rtk_write_watch;

/* Fills `written` for the `size` bytes at `start`, which begins a private mapping and is the same in every
 * call. Units that do not lie wholly in the first `known_size` bytes count as written. */
bool rtk_write_watch_scan(rtk_write_watch *watch, const rtk_allocator *allocator, const void *start,
                          size_t size, size_t known_size);
/* After a scan, when the caller has a copy of all the bytes: may forget the writes so far. */
void rtk_write_watch_settle(rtk_write_watch *watch, const void *start, size_t size);
void rtk_write_watch_free(rtk_write_watch *watch, const rtk_allocator *allocator);

#endif
