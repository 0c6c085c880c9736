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
        rtk_checker_name_thaw(checker, &quiet);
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
    if (checker->restores == checker->timeline->restores && summarize(checker, &checker->before, &summary))
        rtk_fail(&checker->finding, RTK_ERROR_DIVERGENCE,
                 "after tick %" PRId64 ", %s went from %s to %s outside any tick or event, as in drawing%s",
                 tick, summary.first.place, summary.first.first, summary.first.second, summary.others);
    if (rtk_sim_hash_regions(checker->sim, true) != checker->timeline->constant_hash)
        rtk_fail(rtk_checker_finding(checker), RTK_ERROR_DIVERGENCE,
                 "by tick %" PRId64 ", a constant region has changed", tick);
}

static bool capture(rtk_checker *checker, rtk_error *error) {
    checker->restores = checker->timeline->restores;
    return rtk_snapshot_capture(&checker->before, checker->sim, error);
}

/* NULL if memory runs out. */
static rtk_memo *memo_of(rtk_checker *checker, size_t tick) {
    while (checker->memos.count <= tick)
        if (!rtk_array_push(&checker->allocator, &checker->memos, (rtk_memo){0})) return NULL;
    return &checker->memos.items[tick];
}

static void check_step(void *user, const rtk_event *event, const rtk_step *step) {
    rtk_checker *checker = user;
    checker->tick = step->tick;
    if (rtk_checker_finding(checker)) check_outside(checker, step->tick - !event);
    if (!rtk_checker_finding(checker) ||
        (checker->restores != checker->timeline->restores && !capture(checker, &checker->finding))) {
        rtk_sim_step(checker->sim, event, step);
        return;
    }
    rtk_memo *memo = event ? NULL : memo_of(checker, (size_t)checker->timeline->at.tick);
    const uint64_t before = memo ? rtk_snapshot_hash(&checker->before) : 0;
    const bool is_known = memo && memo->before == before && memo->after;
    if (is_known || (event && !step->shown))
        rtk_sim_step(checker->sim, event, step);
    else
        run_twice(checker, event, step);
    if (step->error->status != RTK_OK || !rtk_checker_finding(checker) ||
        !capture(checker, &checker->finding) || !memo)
        return;
    const uint64_t after = rtk_snapshot_hash(&checker->before);
    if (is_known && after != memo->after) {
        rtk_fail(&checker->finding, RTK_ERROR_DIVERGENCE,
                 "tick %" PRId64
                 " is not deterministic: it gave another result later on, as if it read a clock",
                 step->tick);
    }
    *memo = (rtk_memo){before, after};
    if (!is_known) checker->last_second = time(NULL);
}

bool rtk_checker_create(rtk_timeline *timeline, const rtk_checker_desc *desc, rtk_checker **result,
                        rtk_error *error) {
    const rtk_allocator *allocator = &timeline->desc.allocator;
    *result = NULL;
    if (!rtk_timeline_enter(timeline, error)) return false;
    if (timeline->stepper.step)
        return rtk_fail(error, RTK_ERROR_MISUSE, "the timeline has a checker already");
    rtk_checker *checker = rtk_allocate_zeroed(allocator, sizeof *checker);
    if (!checker) return rtk_fail_memory(error, "the checker");
    const rtk_snapshot empty = {.allocator = *allocator};
    *checker = (rtk_checker){.timeline = timeline,
                             .sim = &timeline->desc.sim,
                             .desc = *desc,
                             .allocator = *allocator,
                             .before = empty,
                             .trial = empty,
                             .view = empty,
                             .world = rtk_world_of(&timeline->desc.sim)};
    if (!capture(checker, error) || (checker->world && !rtk_checker_watch_world(checker, error))) {
        rtk_checker_destroy(checker);
        return false;
    }
    timeline->stepper = (rtk_stepper){check_step, checker};
    *result = checker;
    return true;
}

void rtk_checker_destroy(rtk_checker *checker) {
    if (!checker) return;
    checker->timeline->stepper = (rtk_stepper){0};
    rtk_checker_leave_world(checker);
    rtk_snapshot_free(&checker->before);
    rtk_snapshot_free(&checker->trial);
    rtk_snapshot_free(&checker->view);
    rtk_array_free(&checker->allocator, &checker->memos);
    rtk_free(&checker->allocator, checker, sizeof *checker);
}

bool rtk_checker_passed(const rtk_checker *checker, rtk_error *error) {
    return checker->finding.status == RTK_OK || rtk_fail_with(error, &checker->finding);
}

bool rtk_checker_finish(rtk_checker *checker, rtk_error *error) {
    rtk_timeline *timeline = checker->timeline;
    rtk_detour detour;
    if (rtk_checker_finding(checker)) check_outside(checker, rtk_timeline_tick(timeline));
    if (!rtk_checker_passed(checker, error) || !rtk_detour_begin(&detour, timeline, error)) return false;
    while (time(NULL) == checker->last_second) rtk_thread_sleep(10 * RTK_MILLISECOND);
    /* The finding is more exact than what the timeline would say. */
    const bool diverged = timeline->diverged;
    timeline->diverged = true;
    const bool ran =
        rtk_timeline_restart(timeline, error) && rtk_timeline_run_to(timeline, detour.at.tick, error);
    timeline->diverged = diverged;
    rtk_difference_summary summary;
    rtk_error finding = checker->finding;
    checker->finding.status = RTK_OK;
    if (ran && summarize(checker, &detour.state, &summary))
        rtk_fail(&finding, RTK_ERROR_DIVERGENCE, "%s; by the end, %s was %s in one run and %s in another%s",
                 finding.status == RTK_OK ? "an event is not deterministic" : finding.message,
                 summary.first.place, summary.first.first, summary.first.second, summary.others);
    if (finding.status != RTK_OK) checker->finding = finding;
    return rtk_detour_end(&detour, ran, error) && rtk_checker_passed(checker, error);
}
