/* Find and why. A search scans a window of ticks forwards, and tests the state at the end of each.
 *
 * A search for the first match has one window, the whole branch. Time only runs forwards, so a search for the
 * last match takes windows that begin at checkpoints, the latest first, until one has a match. Why is a
 * search for the last change of a number, after which that tick runs once more under the tracer.
 *
 * The work is done in small steps, so that it can stop whenever its time is up. */
#include "base/float_mode.h"
#include "inspect/condition.h"
#include "inspect/trace.h"
#include "state/regions.h"
#include "timeline/operations.h"

enum { SMALLEST_WINDOW = 32, NO_MATCH = -1 };

typedef enum {
    OPENING_WINDOW,
    SCANNING,
    TRACING,  /* for why: going to the tick before the match, to run the match under the tracer */
    RETURNING /* to the match, or with none to the origin */
} search_stage;

struct rtk_search {
    rtk_timeline *timeline;
    const rtk_sim *sim;
    uint32_t branch;
    int64_t base;
    int64_t origin; /* where the timeline was at the start */

    rtk_search_desc desc; /* its texts are gone, and only say which sort of search this is */
    rtk_condition condition;
    rtk_place place;     /* that why asks about */
    rtk_sample previous; /* its value a tick ago */

    search_stage stage;
    int64_t window_first, window_last;
    int64_t next_tick; /* to test */
    int64_t match;     /* the latest in the window, or NO_MATCH */
    int64_t ticks_scanned, ticks_to_scan;
    rtk_search_result result;
};

/* Starting. */

static bool parse_question(rtk_search *search, rtk_error *error) {
    const rtk_search_desc *desc = &search->desc;
    if (desc->condition) return rtk_condition_parse(&search->condition, search->sim, desc->condition, error);
    if (!desc->why) return true;

    rtk_place *place = &search->place;
    if (!rtk_place_parse_one(search->sim, desc->why, place, error)) return false;

    /* Rows move, so the search follows the entity that is in the row now. */
    const bool names_a_row = place->handles != RTK_NO_REGION && !rtk_entity_bits(place->entity);
    if (names_a_row) rtk_place_bind(search->sim, place, place->row);
    return true;
}

/* Why looks back from the present. Find covers the branch, but for last ticks that may crash again. */
static void choose_ticks(rtk_search *search) {
    int64_t last_tick = search->origin;
    if (!search->desc.why) {
        last_tick = RTK_MAX(rtk_timeline_tried_end(search->timeline), search->origin);
        search->result.ticks_left_out = rtk_timeline_end(search->timeline) - last_tick;
        assert(search->result.ticks_left_out >= 0);
    }

    search->ticks_to_scan = last_tick - search->base + 1;
    search->window_first = search->next_tick = search->base;
    search->window_last = last_tick;
    search->stage = search->desc.last ? OPENING_WINDOW : SCANNING;
}

bool rtk_search_create(rtk_timeline *timeline, const rtk_search_desc *desc, rtk_search **result,
                       rtk_error *error) {
    *result = NULL;
    const int question_count = (desc->condition != NULL) + (desc->holds != NULL) + (desc->why != NULL);
    if (question_count != 1)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a search needs one of condition, holds and why");

    rtk_search search = {.timeline = timeline,
                         .sim = rtk_timeline_sim(timeline),
                         .branch = rtk_timeline_active_branch(timeline),
                         .base = rtk_timeline_base(timeline),
                         .origin = rtk_timeline_tick(timeline),
                         .desc = *desc,
                         .match = NO_MATCH};
    if (desc->why) search.desc.last = true;
    if (!rtk_timeline_enter(timeline, error) || !rtk_sim_before_capture(search.sim, error)) return false;
    if (!parse_question(&search, error)) return false;
    choose_ticks(&search);

    *result = rtk_allocate_zeroed(&rtk_timeline_get_desc(timeline)->allocator, sizeof search);
    if (!*result) return rtk_fail_memory(error, "a search");
    **result = search;
    return true;
}

void rtk_search_destroy(rtk_search *search) {
    if (search) rtk_free(&rtk_timeline_get_desc(search->timeline)->allocator, search, sizeof *search);
}

/* Scanning. */

static bool open_window(rtk_search *search, rtk_error *error) {
    /* With no time to simulate, a visit goes only as far as the checkpoint. */
    const int64_t latest_start = RTK_MAX(search->window_last - SMALLEST_WINDOW, search->base);
    if (!rtk_timeline_visit(search->timeline, latest_start, 0, error)) return false;

    search->window_first = search->next_tick = rtk_timeline_tick(search->timeline);
    search->stage = SCANNING;
    return true;
}

static void close_window(rtk_search *search) {
    if (search->match != NO_MATCH || search->window_first == search->base) {
        search->stage = search->desc.why ? TRACING : RETURNING;
        return;
    }

    /* A change lies between two ticks, so the windows of why overlap by one. */
    search->window_last = search->desc.why ? search->window_first : search->window_first - 1;
    search->stage = OPENING_WINDOW;
}

static bool tick_matches(rtk_search *search) {
    if (search->desc.holds) return search->desc.holds(search->desc.user, search->next_tick);
    if (search->desc.condition) return rtk_condition_holds(&search->condition, search->sim);

    const rtk_sample before = search->previous;
    search->previous = rtk_place_in_row(&search->place, rtk_place_row(search->sim, &search->place));
    return search->next_tick > search->window_first && !rtk_samples_equal(before, search->previous);
}

static bool scan_tick(rtk_search *search, rtk_error *error) {
    if (!rtk_sim_before_capture(search->sim, error)) return false;
    if (tick_matches(search)) search->match = search->next_tick;
    search->ticks_scanned++;
    search->next_tick++;

    const bool has_first_match = !search->desc.last && search->match != NO_MATCH;
    if (has_first_match || search->next_tick > search->window_last) close_window(search);
    return true;
}

/* Answering. */

static bool give_answer(rtk_search *search, rtk_error *error) {
    const rtk_sim *sim = search->sim;
    if (!rtk_sim_before_capture(sim, error)) return false;

    rtk_search_result *result = &search->result;
    result->done = true;
    result->found = search->match != NO_MATCH;
    result->tick = rtk_timeline_tick(search->timeline);

    /* The condition is tested again, since it remembers only the row of its latest test. */
    bool has_place = search->desc.why != NULL;
    if (result->found && search->desc.condition && rtk_condition_holds(&search->condition, sim))
        has_place = rtk_condition_place(&search->condition, sim, &search->place);
    if (has_place) rtk_place_text(sim, &search->place, result->place);
    return true;
}

static void trace_step(void *user, const rtk_event *event, const rtk_step *step) {
    rtk_search *search = user;
    rtk_trace_step(search->sim, event, step, &search->place, &search->result.cause);
}

/* With no match it traces the base tick, whose events may have made a change that no scan can see. */
static bool trace_match(rtk_search *search, rtk_error *error) {
    const int64_t tick = RTK_MAX(search->match, search->base);
    if (!rtk_timeline_trace_tick(search->timeline, tick, (rtk_stepper){trace_step, search}, error))
        return false;

    if (search->result.cause.type != RTK_CAUSE_NONE) search->match = tick;
    search->stage = RETURNING;
    return search->match == NO_MATCH || give_answer(search, error);
}

/* Running. */

/* The tick at which the stage has work to do. */
static int64_t destination(const rtk_search *search) {
    if (search->stage == SCANNING) return search->next_tick;
    if (search->stage == TRACING) return RTK_MAX(search->match - 1, search->base);
    assert(search->stage == RETURNING);
    return search->match != NO_MATCH ? search->match : search->origin;
}

static bool advance(rtk_search *search, int64_t ns, rtk_error *error) {
    rtk_timeline *timeline = search->timeline;
    if (search->stage == OPENING_WINDOW && !open_window(search, error)) return false;

    const int64_t target = destination(search);
    const bool is_next = target == rtk_timeline_tick(timeline) + 1;
    const bool has_moved = is_next ? rtk_timeline_run_to(timeline, target, error)
                                   : rtk_timeline_visit(timeline, target, ns, error);
    if (!has_moved) return false;
    if (rtk_timeline_tick(timeline) != target) return true; /* the time ran out on the way */

    if (search->stage == SCANNING) return scan_tick(search, error);
    return search->stage == TRACING ? trace_match(search, error) : give_answer(search, error);
}

/* Takes at least one step, however little time there is. */
static bool advance_for(rtk_search *search, int64_t ns, rtk_error *error) {
    const rtk_clock *clock = &rtk_timeline_get_desc(search->timeline)->clock;
    const int64_t start_ns = rtk_clock_now(clock);
    int64_t remaining_ns = RTK_MAX(ns, 1);
    while (remaining_ns > 0 && !search->result.done) {
        if (!advance(search, remaining_ns, error)) return false;
        remaining_ns = RTK_MAX(ns, 0) - (rtk_clock_now(clock) - start_ns);
    }
    return true;
}

static float progress(const rtk_search *search) {
    if (search->stage == TRACING || search->stage == RETURNING) return 1;
    return (float)RTK_MIN(search->ticks_scanned, search->ticks_to_scan) / (float)search->ticks_to_scan;
}

bool rtk_search_run(rtk_search *search, int64_t ns, rtk_search_result *result, rtk_error *error) {
    rtk_timeline *timeline = search->timeline;
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (!search->result.done && rtk_timeline_active_branch(timeline) != search->branch)
        return rtk_fail(error, RTK_ERROR_MISUSE,
                        "the search is of branch %" PRIu32 ", which is no longer the active one",
                        search->branch);

    const int64_t start_tick = rtk_timeline_tick(timeline);
    const rtk_float_mode callers_mode = rtk_float_mode_enter(); /* or why might take a denormal for zero */
    const bool has_run = advance_for(search, ns, error);
    rtk_float_mode_restore(callers_mode);
    if (!rtk_timeline_end_travel(timeline, start_tick, has_run)) return false;

    search->result.progress = progress(search);
    *result = search->result;
    return true;
}
