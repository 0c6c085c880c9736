/* `find` tests each tick as play passes it, so it can stop play there. `find_last`, and a `find` whose run
 * has skipped ticks, search the past when the run ends. Either answers once, with a line "found=...". */
#include "player/finder.h"

#include "base/support.h"
#include "state/regions.h"

#include <stdio.h>

bool rtk_finder_init(rtk_finder *finder, const rtk_options *options, const rtk_sim *sim, rtk_error *error) {
    *finder = (rtk_finder){.text = options->find ? options->find : options->find_last,
                           .wants_last = !options->find,
                           .prints_results = options->prints_results};
    if (!finder->text) return true;

    rtk_error cause;
    return rtk_condition_parse(&finder->condition, sim, finder->text, &cause) ||
           rtk_fail(error, cause.status, "--find: %s", cause.message);
}

static void answer(rtk_finder *finder, bool is_found, int64_t tick) {
    finder->text = NULL;
    finder->has_found = is_found;
    if (!finder->prints_results) return;
    if (is_found)
        printf("found=%" PRId64 "%s%s\n", tick, *finder->place ? " " : "", finder->place);
    else
        printf("found=none\n");
    fflush(stdout);
}

bool rtk_finder_watch(rtk_finder *finder, const rtk_timeline *timeline, bool *holds, rtk_error *error) {
    *holds = false;
    if (!rtk_finder_is_watching(finder)) return true;

    const rtk_sim *sim = rtk_timeline_sim(timeline);
    if (!rtk_sim_before_capture(sim, error)) return false;
    *holds = rtk_condition_holds(&finder->condition, sim);
    if (!*holds) return true;

    rtk_place place;
    if (rtk_condition_place(&finder->condition, sim, &place)) rtk_place_text(sim, &place, finder->place);
    answer(finder, true, rtk_timeline_tick(timeline));
    return true;
}

static bool search_the_past(rtk_finder *finder, rtk_timeline *timeline, rtk_error *error) {
    const rtk_search_desc desc = {.condition = finder->text, .last = finder->wants_last};
    rtk_search *search;
    if (!rtk_search_create(timeline, &desc, &search, error)) return false;

    rtk_search_result result = {0};
    while (rtk_search_run(search, RTK_SECOND, &result, error) && !result.done) continue;
    rtk_search_destroy(search);
    if (!result.done) return false;

    snprintf(finder->place, sizeof finder->place, "%s", result.place);
    answer(finder, result.found, result.tick);
    return true;
}

bool rtk_finder_finish(rtk_finder *finder, rtk_timeline *timeline, bool has_seen_every_tick,
                       rtk_error *error) {
    if (!finder->text) return true;
    if (finder->wants_last || !has_seen_every_tick) return search_the_past(finder, timeline, error);

    bool holds;
    if (!rtk_finder_watch(finder, timeline, &holds, error)) return false;
    if (!holds) answer(finder, false, 0);
    return true;
}
