/* Where in the program a process crashed, so that two crashes by one signal can be told apart.
 *
 * The place is the innermost frame of the stack that is in the program's own file, as an offset that
 * addr2line takes. So it is the same in every process, and for a failed assert() it is that line and not the
 * C library's. It needs glibc, and elsewhere stays 0. So it does for a stack that has overflowed, since the
 * frame in which that happens is chance. */
#ifndef RETICK_SRC_CRASH_PLACE_H
#define RETICK_SRC_CRASH_PLACE_H

#include <stdint.h>

/* For a process that was forked to play: from now on a fatal signal stores its place in `shared`, and then
 * does what it would have done. */
void rtk_crash_place_watch(volatile uint64_t *shared);

#endif
