#include "inspect/checker.h"

#include "base/os.h"
#include "state/regions.h"

#include <stdio.h>

enum { POISONED_STACK = 16384, TRIAL_POISON = 0x5a };

static void fill(volatile uint64_t *words, uint64_t word) {
    for (size_t i = 0; i < POISONED_STACK / sizeof word; i++) words[i] = word;
}

/* Not instrumented, since a sanitizer would move the array, or leave a gap beside it. */
__attribute__((noinline, no_sanitize("address"))) void rtk_checker_poison_stack(const rtk_checker *checker) {
    volatile uint64_t words[POISONED_STACK / sizeof(uint64_t)];
    fill(words, checker->is_trial ? TRIAL_POISON * UINT64_C(0x0101010101010101) : 0);
}

static bool summarize(rtk_checker *checker, const rtk_snapshot *earlier, rtk_difference_summary *summary) {
    rtk_error *error = rtk_checker_finding(checker);
    return error && rtk_snapshot_view(&checker->view, checker->sim, error) &&
           rtk_snapshot_summarize(earlier, &checker->view, summary, error) && summary->count;
}

void rtk_checker_compare(rtk_checker *checker, const rtk_snapshot *trial, const char *who) {
    rtk_difference_summary summary;
    if (!summarize(checker, trial, &summary)) return;
    const rtk_difference *first = &summary.first;
    rtk_fail(&checker->finding, RTK_ERROR_DIVERGENCE,
             "tick %" PRId64 "%s is not deterministic: %s was %s in one run and %s in another%s%s",
             checker->tick, who, first->place, first->first, first->second, summary.others,
             strncmp(first->place, "offset ", 7) ? ""
                                                 : ". With no field table, padding and pointers count too");
}

static size_t first_nan(const rtk_type *type, const uint8_t *data, size_t size) {
    size_t first = size;
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++) {
        const rtk_scalar scalar = field->scalar == RTK_VEC2 ? RTK_F32 : field->scalar;
        if (scalar != RTK_STRUCT && !rtk_scalar_is_real(scalar)) continue;
        for (size_t start = field->offset; start < first; start += type->size) {
            size_t at = scalar == RTK_STRUCT ? first_nan(field->nested, data + start, field->size) : 0;
            while (scalar != RTK_STRUCT && at < field->size && !rtk_is_nan(scalar, data + start + at))
                at += scalar == RTK_F32 ? 4 : 8;
            if (at < field->size) first = start + at;
        }
    }
    return first;
}

static bool find_nan(const rtk_sim *sim, rtk_place *place) {
    for (uint32_t i = 0; i < rtk_sim_region_count(sim); i++) {
        const rtk_region region = rtk_sim_region(sim, i);
        const size_t at = region.constant || rtk_type_is_opaque(region.type)
                              ? region.size
                              : first_nan(region.type, region.data, region.size);
        rtk_leaf leaf;
        if (at == region.size || !rtk_type_locate(region.type, at, &leaf, NULL, 0)) continue;
        *place = rtk_place_in(sim, i);
        place->offset = at % region.type->size;
        place->scalar = leaf.scalar;
        rtk_place_bind(sim, place, at / region.type->size);
        return true;
    }
    return false;
}

static bool go_back(rtk_checker *checker, const rtk_step *step) {
    return rtk_snapshot_restore(&checker->before, checker->sim, step->error);
}

static void check_for_nan(rtk_checker *checker, const rtk_event *event, const rtk_step *quiet) {
    rtk_place place;
    if (checker->desc.allow_nan || !rtk_checker_finding(checker) ||
        !rtk_sim_before_capture(checker->sim, quiet->error) || !find_nan(checker->sim, &place))
        return;
    char text[RTK_PLACE_TEXT];
    rtk_cause cause = {.text = "the first state"};
    rtk_place_text(checker->sim, &place, text);
    if (go_back(checker, quiet)) rtk_trace_step(checker->sim, event, quiet, &place, &cause);
    rtk_fail(&checker->finding, RTK_ERROR_DIVERGENCE, "tick %" PRId64 ": %s is the first NaN, from %s",
             checker->tick, text, cause.text);
}

static void run_once(rtk_checker *checker, const rtk_event *event, const rtk_step *step, bool is_trial) {
    rtk_world *world = checker->world;
    const rtk_probe *other = world ? world->probe : NULL;
    checker->is_trial = is_trial;
    if (world) {
        if (!is_trial && !rtk_world_relocate(world))
            rtk_fail_memory(rtk_checker_finding(checker), "the checker");
        rtk_world_poison(world, is_trial ? TRIAL_POISON : 0);
        world->probe = &checker->probe;
    }
    rtk_checker_poison_stack(checker);
    rtk_sim_step(checker->sim, event, step);
    if (world) world->probe = other;
}

static void run_twice(rtk_checker *checker, const rtk_event *event, const rtk_step *step) {
    const rtk_step quiet = {.tick = step->tick, .error = step->error};
    run_once(checker, event, &quiet, true);
    if (step->error->status != RTK_OK || !rtk_snapshot_capture(&checker->trial, checker->sim, step->error) ||
        !go_back(checker, step))
        return;
    if (checker->thawed.column) {
        rtk_checker_name_thaw(checker, step);
        return;
    }
    run_once(checker, event, step, false);
    if (step->error->status != RTK_OK) return;
    char name[RTK_PLACE_TEXT], who[RTK_PLACE_TEXT + 8] = "";
    if (event) {
        rtk_event_text(checker->sim, event, name);
        snprintf(who, sizeof who, ": %s", name);
    }
    rtk_checker_compare(checker, &checker->trial, who);
    check_for_nan(checker, event, &quiet);
}

static void check_outside(rtk_checker *checker, int64_t tick) {
    rtk_difference_summary summary;
    if (checker->restores == rtk_timeline_get_status(checker->timeline).restores &&
        summarize(checker, &checker->before, &summary))
        rtk_fail(&checker->finding, RTK_ERROR_DIVERGENCE,
                 "after tick %" PRId64 ", %s went from %s to %s outside any tick or event, as in drawing%s",
                 tick, summary.first.place, summary.first.first, summary.first.second, summary.others);
    if (rtk_sim_hash_regions(checker->sim, true) != rtk_timeline_constant_hash(checker->timeline))
        rtk_fail(rtk_checker_finding(checker), RTK_ERROR_DIVERGENCE,
                 "by tick %" PRId64 ", a constant region has changed", tick);
}

static bool capture(rtk_checker *checker, rtk_error *error) {
    checker->restores = rtk_timeline_get_status(checker->timeline).restores;
    return rtk_snapshot_capture(&checker->before, checker->sim, error);
}

static rtk_memo *place_of(rtk_memo *memos, size_t count, uint64_t key) {
    size_t at = (size_t)key % count;
    while (memos[at].key && memos[at].key != key) at = (at + 1) % count;
    return &memos[at];
}

/* NULL if memory runs out. */
static rtk_memo *memo_of(rtk_checker *checker, uint64_t key) {
    if (2 * checker->memo_count >= checker->memos.count) {
        const size_t count = 2 * checker->memos.count + 256;
        rtk_memo *memos = rtk_allocate_zeroed(&checker->allocator, count * sizeof *memos);
        if (!memos) return NULL;
        for (size_t i = 0; i < checker->memos.count; i++)
            if (checker->memos.items[i].key)
                *place_of(memos, count, checker->memos.items[i].key) = checker->memos.items[i];
        rtk_array_free(&checker->allocator, &checker->memos);
        checker->memos.items = memos;
        checker->memos.count = checker->memos.capacity = count;
    }
    return place_of(checker->memos.items, checker->memos.count, key);
}

static uint64_t key_of(const rtk_checker *checker, const rtk_event *event, int64_t tick) {
    const uint64_t key = rtk_rng_split(rtk_snapshot_hash(&checker->before), (uint64_t)tick);
    return (event ? rtk_hash_bytes(event->data, event->size,
                                   rtk_rng_split(key, (uint64_t)event->type << 8 | event->source))
                  : key) |
           1;
}

/* Between steps. Afterwards `before` is the state, unless there is a finding. */
static bool look(rtk_checker *checker, int64_t tick) {
    if (rtk_checker_finding(checker)) check_outside(checker, tick);
    return rtk_checker_finding(checker) &&
           (checker->restores == rtk_timeline_get_status(checker->timeline).restores ||
            capture(checker, &checker->finding));
}

static void check_step(void *user, const rtk_event *event, const rtk_step *step) {
    rtk_checker *checker = user;
    checker->tick = step->tick;
    const uint64_t key = look(checker, step->tick - !event) ? key_of(checker, event, step->tick) : 0;
    rtk_memo *memo = key ? memo_of(checker, key) : NULL;
    if (!memo) rtk_fail_memory(rtk_checker_finding(checker), "the checker");
    if (memo && !memo->key)
        run_twice(checker, event, step);
    else
        rtk_sim_step(checker->sim, event, step);
    if (!memo || step->error->status != RTK_OK || !rtk_checker_finding(checker) ||
        !capture(checker, &checker->finding))
        return;
    const uint64_t after = rtk_snapshot_hash(&checker->before);
    char name[RTK_PLACE_TEXT] = "";
    if (!memo->key) {
        *memo = (rtk_memo){key, after};
        checker->memo_count++;
        checker->last_second = time(NULL);
    } else if (after != memo->after) {
        if (event) rtk_event_text(checker->sim, event, name);
        rtk_fail(&checker->finding, RTK_ERROR_DIVERGENCE,
                 "tick %" PRId64 "%s%s gave another result when it ran again later, so it reads something "
                 "outside the state, such as a static or the clock",
                 step->tick, event ? ": " : "", name);
    }
}

bool rtk_checker_create(rtk_timeline *timeline, const rtk_checker_desc *desc, rtk_checker **result,
                        rtk_error *error) {
    const rtk_allocator *allocator = &rtk_timeline_get_desc(timeline)->allocator;
    *result = NULL;
    if (!rtk_timeline_enter(timeline, error)) return false;
    rtk_checker *checker = rtk_allocate_zeroed(allocator, sizeof *checker);
    if (!checker) return rtk_fail_memory(error, "the checker");
    const rtk_snapshot empty = {.allocator = *allocator};
    *checker = (rtk_checker){.timeline = timeline,
                             .sim = rtk_timeline_sim(timeline),
                             .desc = *desc,
                             .allocator = *allocator,
                             .before = empty,
                             .trial = empty,
                             .view = empty,
                             .world = rtk_world_of(rtk_timeline_sim(timeline))};
    if (!rtk_timeline_set_stepper(timeline, (rtk_stepper){check_step, checker})) {
        rtk_free(allocator, checker, sizeof *checker);
        return rtk_fail(error, RTK_ERROR_MISUSE, "the timeline has a checker already");
    }
    if (!capture(checker, error) || (checker->world && !rtk_checker_watch_world(checker, error))) {
        rtk_checker_destroy(checker);
        return false;
    }
    *result = checker;
    return true;
}

void rtk_checker_destroy(rtk_checker *checker) {
    if (!checker) return;
    rtk_timeline_set_stepper(checker->timeline, (rtk_stepper){0});
    rtk_checker_leave_world(checker);
    rtk_snapshot_free(&checker->before);
    rtk_snapshot_free(&checker->trial);
    rtk_snapshot_free(&checker->view);
    rtk_array_free(&checker->allocator, &checker->memos);
    rtk_free(&checker->allocator, checker, sizeof *checker);
}

bool rtk_checker_passed(rtk_checker *checker, rtk_error *error) {
    if (rtk_timeline_get_status(checker->timeline).state_is_valid)
        look(checker, rtk_timeline_tick(checker->timeline));
    return checker->finding.status == RTK_OK || rtk_fail_with(error, &checker->finding);
}

/* Short stretches, the latest first, so that whatever an event left outside the state is out of date. */
static bool run_backwards(rtk_checker *checker, int64_t end, rtk_error *error) {
    enum { MOST_STRETCHES = 64, STRETCH = 4 };
    rtk_timeline *timeline = checker->timeline;
    const int64_t base = rtk_timeline_base(timeline);
    for (int64_t tick = end - 1; tick > base && rtk_checker_finding(checker);) {
        rtk_timeline_invalidate(timeline);
        if (!rtk_timeline_visit(timeline, tick, 0, error)) return false;
        tick = RTK_MIN(rtk_timeline_tick(timeline) - 1, tick - (end - base) / MOST_STRETCHES);
        if (!rtk_timeline_run_to(timeline, RTK_MIN(rtk_timeline_tick(timeline) + STRETCH, end), error))
            return false;
    }
    return true;
}

/* Goes on to the end after a finding, to have a field to name. */
static bool run_again(rtk_checker *checker, const rtk_detour *detour, rtk_error *error) {
    if (!run_backwards(checker, detour->start.tick, error) ||
        (rtk_checker_finding(checker) && !rtk_timeline_restart(checker->timeline, error)) ||
        !rtk_timeline_run_to(checker->timeline, detour->start.tick, error))
        return false;
    rtk_difference_summary summary;
    rtk_error finding = checker->finding;
    checker->finding.status = RTK_OK;
    if (summarize(checker, &detour->start.state, &summary))
        rtk_fail(&finding, RTK_ERROR_DIVERGENCE,
                 "%s; by tick %" PRId64 ", %s was %s in one run and %s in another%s",
                 finding.status == RTK_OK ? "something outside the simulation changed the state"
                                          : finding.message,
                 rtk_timeline_tick(checker->timeline), summary.first.place, summary.first.first,
                 summary.first.second, summary.others);
    if (finding.status != RTK_OK) checker->finding = finding;
    return true;
}

bool rtk_checker_finish(rtk_checker *checker, rtk_error *error) {
    rtk_timeline *timeline = checker->timeline;
    rtk_detour detour;
    if (!rtk_checker_passed(checker, error) || !rtk_detour_begin(&detour, timeline, error)) return false;
    while (time(NULL) == checker->last_second) rtk_thread_sleep(10 * RTK_MILLISECOND);
    /* The finding is more exact than what the timeline would say. */
    rtk_detour_skip_comparing(&detour);
    const bool ran = run_again(checker, &detour, error);
    return rtk_detour_end(&detour, ran, error) && rtk_checker_passed(checker, error);
}
