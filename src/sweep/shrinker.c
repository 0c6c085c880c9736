/* A fine pass over a long script costs the square of its length. So the search goes in rounds: each may try
 * twice as many places as the last, and once the script has become much smaller they start coarse again. All
 * effort is counted in candidates, ticks and bytes, and never in time. */
#include "sweep/shrinker.h"

#include <retick/random.h>

enum {
    FIRST_PLACES = 8,
    LEAST_GRACE = 30, /* ticks that a candidate may run past the end that is expected of it */
    GUESSES_PER_PLACE = 8,
    GUESSES_PER_PAIR = 64, /* of events, in the last round */
    MOST_GUESSES = 8192
};

/* What a pass of guesses may run: so many ticks of a small state, or as many bytes of a large one. */
#define GUESSING_TICKS 2e6
#define SMALL_STATE 16384.0

typedef struct {
    rtk_shrinker *shrinker;
    rtk_error *error;
    rtk_work_ending ending;
    rtk_script candidate;
    uint64_t passes;

    /* The pass in hand. */
    rtk_pass pass;
    rtk_bytes is_tried;    /* for each candidate */
    uint64_t next_to_give; /* to a worker */
    uint64_t first_untried;
    uint64_t winner; /* the first that is known to succeed, or the pass's count */
    int64_t winning_step;
    bool is_stopped;
} search_state;

static bool goes_on(const search_state *search) { return search->ending == RTK_WORK_COMPLETE; }

/* One candidate. */

/* A cut may delay the end a little. That is worth it for an event less, but never makes the script longer
 * than the original. */
static bool propose(search_state *search, uint64_t number) {
    const rtk_shrinker *shrinker = search->shrinker;
    const rtk_script *best = &shrinker->best;
    rtk_script *candidate = &search->candidate;
    if (!rtk_pass_propose(&search->pass, number, &shrinker->cutter, best, candidate)) return false;

    const int64_t changed = candidate->end - rtk_script_shared_tick(best, candidate);
    int64_t most = shrinker->cutter.original->end;
    if (candidate->cues.count == best->cues.count) most = RTK_MAX(candidate->end, best->end - 1);
    candidate->end = RTK_MIN(candidate->end + LEAST_GRACE + changed / 4, most);
    return true;
}

static void try_candidate(void *context, uint64_t number, rtk_worker *worker) {
    search_state *search = context;
    rtk_shrinker *shrinker = search->shrinker;
    if (propose(search, number))
        rtk_stage_play(shrinker->stage, &search->candidate,
                       rtk_script_shared_tick(&shrinker->best, &search->candidate), worker);
}

/* Makes the candidate again, as far as the step at which it had the symptom. Opening a file runs the events
 * of its base, so none of those may be fatal. */
static bool is_improvement(search_state *search, uint64_t number, int64_t step) {
    if (!propose(search, number)) return false;
    rtk_script_end_at_step(&search->candidate, step);
    return rtk_script_is_smaller(&search->candidate, &search->shrinker->best) &&
           (search->candidate.end > 0 || !rtk_symptom_is_fatal(search->shrinker->symptom));
}

/* One pass. */

static bool give_number(void *context, uint64_t *number) {
    search_state *search = context;
    *number = search->next_to_give++;
    return *number < search->winner;
}

static bool hear_result(void *context, const rtk_job_result *result) {
    search_state *search = context;
    const rtk_play play = rtk_play_of(result);
    search->shrinker->tries++;
    if (result->number < search->winner && rtk_symptom_is_same(play.symptom, search->shrinker->symptom) &&
        is_improvement(search, result->number, play.step)) {
        search->winner = result->number;
        search->winning_step = play.step;
    }

    search->is_tried.items[result->number] = true;
    while (search->first_untried < search->winner && search->is_tried.items[search->first_untried])
        search->first_untried++;
    return search->first_untried < search->winner;
}

static bool tend(void *context) {
    search_state *search = context;
    search->is_stopped = search->is_stopped || !search->shrinker->tend(search->shrinker->user);
    return !search->is_stopped;
}

static bool find_winner(search_state *search, uint64_t first) {
    search->next_to_give = search->first_untried = first;
    search->winner = search->pass.count;
    memset(search->is_tried.items + first, 0, search->pass.count - first);

    rtk_work work = search->shrinker->work;
    work.context = search;
    work.run = try_candidate;
    work.next = give_number;
    work.finished = hear_result;
    work.tend = tend;
    const rtk_work_ending ending = rtk_work_do(&work, search->error);

    if (ending == RTK_WORK_FAILED || ending == RTK_WORK_INTERRUPTED)
        search->ending = ending;
    else if (!tend(search))
        search->ending = RTK_WORK_STOPPED;
    return goes_on(search) && search->winner < search->pass.count;
}

static void adopt_winner(search_state *search) {
    rtk_shrinker *shrinker = search->shrinker;
    if (!is_improvement(search, search->winner, search->winning_step)) return;

    const rtk_script old = shrinker->best;
    shrinker->best = search->candidate;
    search->candidate = old;
    shrinker->improvements++;
    rtk_stage_forget_after(shrinker->stage,
                           RTK_MIN(rtk_script_shared_tick(&old, &shrinker->best), shrinker->best.end - 1));
}

static void run_pass(search_state *search, rtk_pass pass) {
    rtk_shrinker *shrinker = search->shrinker;
    if (!goes_on(search)) return;
    search->pass = pass;
    search->pass.seed = ++search->passes;
    if (!rtk_array_reserve(&shrinker->work.allocator, &search->is_tried, pass.count)) {
        rtk_fail_memory(search->error, "shrinking");
        search->ending = RTK_WORK_FAILED;
        return;
    }

    const bool guesses = pass.sort == RTK_PASS_LEAPS || pass.sort == RTK_PASS_REWRITES;
    for (uint64_t first = 0; first < pass.count; first = search->winner + 1) {
        if ((guesses || !first) && !rtk_stage_rehearse(shrinker->stage, &shrinker->best, search->error)) {
            search->ending = RTK_WORK_FAILED;
            return;
        }
        if (!find_winner(search, first)) return;
        adopt_winner(search);
    }
}

/* Rounds. */

static int64_t power_of_two_within(int64_t most) {
    int64_t power = 1;
    while (power <= most / 2) power *= 2;
    return power;
}

/* `share` is how much of the script one guess runs. */
static void guess(search_state *search, rtk_pass_sort sort, double wanted, double share) {
    const rtk_shrinker *shrinker = search->shrinker;
    if (shrinker->stage->checks_to_the_finish) return; /* each would wait for the next second */

    const double weight = RTK_MAX((double)shrinker->stage->checkpoints[0].state.bytes.count / SMALL_STATE, 1),
                 affordable = GUESSING_TICKS / weight / (share * (double)shrinker->best.end + LEAST_GRACE),
                 count = RTK_MIN(RTK_MIN(wanted, affordable), MOST_GUESSES);
    run_pass(search, (rtk_pass){.sort = sort, .count = (uint64_t)count});
}

static bool is_much_smaller(const rtk_script *script, size_t events, int64_t ticks) {
    return 4 * script->cues.count < 3 * events || 4 * script->end < 3 * ticks;
}

/* Runs the passes that cut at no more than so many places. True if those were all that there are. */
static bool cut_in_turn(search_state *search, int64_t places) {
    const rtk_script *best = &search->shrinker->best;
    bool has_cut_ticks = false, has_dropped_events = false;
    for (int64_t size = power_of_two_within(best->end); size; size /= 2) {
        if (RTK_MIN(best->end / size, (int64_t)best->cues.count) > places) break;
        run_pass(search, rtk_pass_over_ticks(best, size));
        has_cut_ticks = size == 1;
    }
    for (int64_t size = power_of_two_within((int64_t)best->cues.count); size; size /= 2) {
        if ((int64_t)best->cues.count / size > places) break;
        run_pass(search, rtk_pass_over_events(best, size));
        has_dropped_events = size == 1;
    }
    return has_cut_ticks && has_dropped_events;
}

/* For when no plain cut is left. */
static void try_the_rest(search_state *search) {
    const rtk_shrinker *shrinker = search->shrinker;
    const uint64_t improvements = shrinker->improvements;
    run_pass(search, rtk_pass_over_groups(&shrinker->cutter));
    run_pass(search, rtk_pass_over_fields(&shrinker->cutter, &shrinker->best));

    const double events = (double)shrinker->best.cues.count;
    if (shrinker->improvements == improvements)
        guess(search, RTK_PASS_REWRITES, GUESSES_PER_PAIR * events * events, 0.5);
}

rtk_work_ending rtk_shrinker_run(rtk_shrinker *shrinker, rtk_error *error) {
    search_state search = {.shrinker = shrinker,
                           .error = error,
                           .ending = RTK_WORK_COMPLETE,
                           .candidate.allocator = shrinker->work.allocator};
    const rtk_script *best = &shrinker->best;
    run_pass(&search, rtk_pass_over_groups(&shrinker->cutter));

    for (int64_t places = FIRST_PLACES; goes_on(&search);) {
        const size_t events = best->cues.count;
        const int64_t ticks = best->end;
        const uint64_t improvements = shrinker->improvements;

        guess(&search, RTK_PASS_LEAPS, GUESSES_PER_PLACE * (double)RTK_MIN(4 * places, (int64_t)events),
              0.125);
        const bool is_thorough = !is_much_smaller(best, events, ticks) && cut_in_turn(&search, places);
        if (is_thorough && shrinker->improvements == improvements) {
            try_the_rest(&search);
            if (shrinker->improvements == improvements) break;
        }
        places = is_much_smaller(best, events, ticks) ? FIRST_PLACES : is_thorough ? places : 2 * places;
    }

    rtk_script_free(&search.candidate);
    rtk_array_free(&shrinker->work.allocator, &search.is_tried);
    return search.ending;
}
