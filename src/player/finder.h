/* The options `find` and `find_last`: watching ticks go by for a condition, or searching the past for it. */
#ifndef RETICK_SRC_FINDER_H
#define RETICK_SRC_FINDER_H

#include <retick/inspect.h>
#include <retick/options.h>

#include "inspect/condition.h"

typedef struct {
    const char *text; /* the condition; NULL once it is answered, or if there is none */
    bool wants_last;
    bool prints_results;
    bool has_found;
    rtk_condition condition;
    char place[RTK_PLACE_TEXT]; /* where it held */
} rtk_finder;

/* Fails if the condition does not fit the state. */
bool rtk_finder_init(rtk_finder *finder, const rtk_options *options, const rtk_sim *sim, rtk_error *error);

static inline bool rtk_finder_is_watching(const rtk_finder *finder) {
    return finder->text && !finder->wants_last;
}

/* Looks at the present tick. `holds` becomes true the first time that a watched condition does. */
bool rtk_finder_watch(rtk_finder *finder, const rtk_timeline *timeline, bool *holds, rtk_error *error);
/* Answers at the end of a run. A search of the past leaves the timeline at the tick that it finds. */
bool rtk_finder_finish(rtk_finder *finder, rtk_timeline *timeline, bool has_seen_every_tick,
                       rtk_error *error);

#endif
