/* Find and why. Time only runs forwards, so a search for the last of something goes back a checkpoint
 * at a time, and scans forwards from each. */
#include "base/float_mode.h"
#include "inspect/condition.h"
#include "inspect/trace.h"
#include "state/regions.h"
#include "timeline/operations.h"

enum { SMALLEST_WINDOW = 32 };

struct rtk_search {
    rtk_timeline *timeline;
    const rtk_sim *sim;
    rtk_search_desc desc;
    rtk_condition condition;
    rtk_place place;
    rtk_sample previous;

    uint32_t branch;
    int64_t base, origin, span;
    int64_t low, high,
        next;      /* the window being scanned, and how far that has got; `low` is -1 between windows */
    int64_t match; /* the latest in it, or -1 */
    int64_t scanned;
    bool is_returning; /* to the match or the origin */
    rtk_search_result result;
};

bool rtk_search_create(rtk_timeline *timeline, const rtk_search_desc *desc, rtk_search **result,
                       rtk_error *error) {
    const rtk_sim *sim = rtk_timeline_sim(timeline);
    const int64_t base = rtk_timeline_base(timeline);
    const int64_t high = desc->why ? rtk_timeline_tick(timeline)
                                   : RTK_MAX(rtk_timeline_tried_end(timeline), rtk_timeline_tick(timeline));
    rtk_search search = {.timeline = timeline,
                         .sim = sim,
                         .desc = *desc,
                         .branch = rtk_timeline_active_branch(timeline),
                         .origin = rtk_timeline_tick(timeline),
                         .base = base,
                         .span = high - base + 1,
                         .next = base,
                         .high = high,
                         .match = -1};
    search.desc.last |= desc->why != NULL;
    search.low = search.desc.last ? -1 : base;
    *result = NULL;
    if (!!desc->condition + !!desc->holds + !!desc->why != 1)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a search needs one of condition, holds and why");
    if (!rtk_timeline_enter(timeline, error) || !rtk_sim_before_capture(sim, error) ||
        (desc->condition && !rtk_condition_parse(&search.condition, sim, desc->condition, error)) ||
        (desc->why && !rtk_place_parse_one(sim, desc->why, &search.place, error)))
        return false;
    if (desc->why && search.place.handles != RTK_NO_REGION && !rtk_entity_bits(search.place.entity))
        rtk_place_bind(sim, &search.place, search.place.row);
    *result = rtk_allocate_zeroed(&rtk_timeline_get_desc(timeline)->allocator, sizeof search);
    if (!*result) return rtk_fail_memory(error, "a search");
    **result = search;
    return true;
}

void rtk_search_destroy(rtk_search *search) {
    if (search) rtk_free(&rtk_timeline_get_desc(search->timeline)->allocator, search, sizeof *search);
}

static bool matches(rtk_search *search) {
    const rtk_sim *sim = search->sim;
    if (search->desc.holds) return search->desc.holds(search->desc.user, search->next);
    if (search->desc.condition) return rtk_condition_holds(&search->condition, sim);
    const rtk_sample before = search->previous;
    search->previous = rtk_place_in_row(&search->place, rtk_place_row(sim, &search->place));
    return search->next > search->low && !rtk_samples_equal(before, search->previous);
}

/* Looks at the tick in hand, and decides where to go next. */
static void scan(rtk_search *search) {
    if (matches(search)) search->match = search->next;
    search->scanned++;
    if (search->next++ < search->high && (search->desc.last || search->match < 0)) return;
    search->is_returning = search->match >= 0 || search->low == search->base;
    /* A change is between two ticks, so those windows overlap. */
    search->high = search->low - !search->desc.why;
    search->low = -1;
}

static void trace(void *user, const rtk_event *event, const rtk_step *step) {
    rtk_search *search = user;
    rtk_trace_step(search->sim, event, step, &search->place, &search->result.cause);
}

static bool arrive(rtk_search *search, rtk_error *error) {
    rtk_search_result *result = &search->result;
    const rtk_sim *sim = search->sim;
    if (search->desc.why && result->cause.type == RTK_CAUSE_NONE &&
        (search->match >= 0 || search->high >= search->base)) {
        const int64_t tick = RTK_MAX(search->match, search->base);
        if (!rtk_timeline_trace_tick(search->timeline, tick, (rtk_stepper){trace, search}, error))
            return false;
        if (result->cause.type != RTK_CAUSE_NONE) search->match = tick;
        search->high = -1;
        if (search->match < 0) return true;
    }
    if (!rtk_sim_before_capture(sim, error)) return false;
    result->done = true;
    result->found = search->match >= 0;
    result->tick = rtk_timeline_tick(search->timeline);
    if (search->desc.why || (result->found && search->desc.condition && matches(search) &&
                             rtk_condition_place(&search->condition, sim, &search->place)))
        rtk_place_text(sim, &search->place, result->place);
    return true;
}

static int64_t next_stop(const rtk_search *search) {
    if (!search->is_returning) return search->next;
    if (search->desc.why && search->high >= search->base) return RTK_MAX(search->match - 1, search->base);
    return search->match >= 0 ? search->match : search->origin;
}

static bool advance(rtk_search *search, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = search->timeline;
    if (search->low < 0 && !search->is_returning) {
        if (!rtk_timeline_visit(timeline, RTK_MAX(search->high - SMALLEST_WINDOW, search->base), 0, error))
            return false;
        search->low = search->next = rtk_timeline_tick(timeline);
    }
    const int64_t stop = next_stop(search);
    if (!(stop == rtk_timeline_tick(timeline) + 1 ? rtk_timeline_run_to(timeline, stop, error)
                                                  : rtk_timeline_visit(timeline, stop, ns, error)))
        return false;
    if (rtk_timeline_tick(timeline) != stop) return true;
    if (search->is_returning) return arrive(search, error);
    if (!rtk_sim_before_capture(rtk_timeline_sim(timeline), error)) return false;
    scan(search);
    return true;
}

bool rtk_search_run(rtk_search *search, int64_t ns, rtk_search_result *result, rtk_error *error) {
    rtk_timeline *timeline = search->timeline;
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (!search->result.done && rtk_timeline_active_branch(timeline) != search->branch)
        return rtk_fail(error, RTK_ERROR_MISUSE,
                        "the search is of branch %" PRIu32 ", which is no longer the active one",
                        search->branch);

    const int64_t start = rtk_clock_now(&rtk_timeline_get_desc(timeline)->clock),
                  from = rtk_timeline_tick(timeline);
    const rtk_float_mode callers = rtk_float_mode_enter(); /* or why might take a denormal for zero */
    bool fine = true;
    for (int64_t left = RTK_MAX(ns, 1); fine && left > 0 && !search->result.done;
         left = RTK_MAX(ns, 0) - (rtk_clock_now(&rtk_timeline_get_desc(timeline)->clock) - start))
        fine = advance(search, left, error);
    rtk_float_mode_restore(callers);
    if (!rtk_timeline_end_travel(timeline, from, fine)) return false;

    search->result.progress =
        search->is_returning ? 1 : (float)RTK_MIN(search->scanned, search->span) / (float)search->span;
    *result = search->result;
    return true;
}
