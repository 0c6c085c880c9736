/** @file
 * Where the time of each tick went.
 *
 * A profile divides a tick into *parts*: each system, handler and step, and the work between them. Part 0 is
 * the whole tick with its events, and the others add up to it. Systems and handlers that ran on several cores
 * share the time that passed, in proportion to their work.
 *
 * A profile belongs to its timeline's thread, and is destroyed before it. It reads the system's clock, and
 * never the timeline's.
 */
#ifndef RETICK_PROFILE_H
#define RETICK_PROFILE_H

#include <retick/timeline.h>

RTK_BEGIN_

/** How many ticks a profile keeps. A tick takes the place of any that is a multiple of this away. */
enum { RTK_PROFILE_TICKS = 4096 };

typedef struct rtk_profile rtk_profile;

/** The names last as long as the simulation. */
typedef struct {
    const char *name;
    const char *phase; /**< of a system or a step; otherwise NULL */
} rtk_profile_part;

/** Times the ticks that run from now on, in seeks too, but not under a checker. A timeline has one profile,
 * which the overlay shares: a second call gives the same one, and needs its own rtk_profile_destroy(). */
RTK_API bool rtk_profile_create(rtk_timeline *timeline, rtk_profile **profile, rtk_error *error);
/** NULL is fine. */
RTK_API void rtk_profile_destroy(rtk_profile *profile);

/** Names a part. False if `index` is past the last. */
RTK_API bool rtk_profile_get_part(const rtk_profile *profile, size_t index, rtk_profile_part *part);

/** The nanoseconds of each part of a tick of the active branch, or NULL if it has not been timed. They are
 * those of the tick's first run, and last until the timeline next moves or changes. An edit, a rollback or a
 * switch of branch forgets the ticks whose past it changes. */
RTK_API const int64_t *rtk_profile_times(const rtk_profile *profile, int64_t tick);

/** Runs a tick of the active branch three more times and gives the fastest, to tell a slow tick from a busy
 * machine. `times` lasts until the next call. The timeline ends up where it was, and the tick keeps its first
 * times. */
RTK_API bool rtk_profile_time_again(rtk_profile *profile, int64_t tick, const int64_t **times,
                                    rtk_error *error);

/** Writes the timed ticks, end to end, in the JSON trace event format, which Perfetto opens. Fails if there
 * are none, or if the file exists and `replace` is false. */
RTK_API bool rtk_profile_export(const rtk_profile *profile, const char *path, bool replace, rtk_error *error);

RTK_END_
#endif
