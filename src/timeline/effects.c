/* Decides which effects the listener hears, and when. It has four parts: the budget, collecting during a run,
 * matching after an edit, and delivering. effects.h has the idea. */
#include "timeline/effects.h"

#include <stdlib.h>

/* The budget. */

/* Three lists last, and each may have allocated 2.5 times what it holds. */
enum { SHARES = 8 };

static size_t budget(const rtk_effects *effects) {
    const size_t history = effects->desc->budget;
    return history ? RTK_MAX(history, RTK_LEAST_EFFECT_BUDGET) : RTK_DEFAULT_BUDGET;
}

static bool fits_from(const rtk_effects *effects, const rtk_effect_list *list, size_t index) {
    return rtk_effect_list_size_from(list, index) <= budget(effects) / SHARES;
}

static bool fits(const rtk_effects *effects, const rtk_effect_list *list) {
    return fits_from(effects, list, list->first);
}

bool rtk_effects_may_wait(const rtk_effects *effects) {
    return fits(effects, &effects->waiting) && fits(effects, &effects->fresh);
}

void rtk_effects_free(rtk_effects *effects) {
    rtk_effect_list *const lists[] = {&effects->fresh, &effects->delivered, &effects->doubtful,
                                      &effects->spare, &effects->waiting};
    for (size_t i = 0; i < RTK_COUNT(lists); i++) rtk_effect_list_free(&effects->desc->allocator, lists[i]);
}

size_t rtk_effects_bytes(const rtk_effects *effects) {
    return rtk_effect_list_allocated(&effects->fresh) + rtk_effect_list_allocated(&effects->delivered) +
           rtk_effect_list_allocated(&effects->doubtful) + rtk_effect_list_allocated(&effects->spare) +
           rtk_effect_list_allocated(&effects->waiting);
}

/* After a run that needed more than the budget. */
static void give_back_memory(rtk_effects *effects) {
    if (rtk_effects_bytes(effects) <= budget(effects)) return;
    rtk_effect_list_free(&effects->desc->allocator, &effects->fresh);
    rtk_effect_list_free(&effects->desc->allocator, &effects->spare);
    rtk_effect_list_shrink(&effects->desc->allocator, &effects->delivered);
    rtk_effect_list_shrink(&effects->desc->allocator, &effects->doubtful);
    rtk_effect_list_shrink(&effects->desc->allocator, &effects->waiting);
}

/* Collecting. */

static bool waits_to_be_final(const rtk_effects *effects, const rtk_type *type) {
    for (size_t i = 0; i < effects->desc->final_effect_count; i++)
        if (effects->desc->final_effects[i] == type) return true;
    return false;
}

void rtk_effects_begin(rtk_effects *effects, rtk_moment now) {
    effects->is_gapless = now <= effects->waited_through && fits(effects, &effects->waiting);
    if (now == effects->played_through) return;

    /* A seek has come between. If it left what was played, that stretch begins anew. */
    effects->doubts_are_stale = true;
    if (now > effects->played_through || now < effects->played_after) {
        rtk_effect_list_clear(&effects->delivered);
        effects->played_after = now;
    }
    rtk_effect_list_drop_after(&effects->delivered, now);
    effects->played_through = now;
    effects->horizon = RTK_MIN(effects->horizon, rtk_moment_tick(now) + 1);
}

void rtk_effects_begin_edit(rtk_effects *effects, rtk_moment changed, int64_t now) {
    effects->is_resimulating = true;
    effects->changed = changed;
    effects->is_gapless = changed <= effects->waited_through;
    effects->horizon = RTK_MAX(effects->horizon, now - RTK_EFFECT_MEMORY);
}

/* Whether an edit that re-simulates `moment` may tell of an effect there. */
static bool edit_may_tell(const rtk_effects *effects, rtk_moment moment, bool waits) {
    if (moment <= effects->changed) return false;
    if (waits) return true;

    const bool was_played = moment > effects->played_after;
    return was_played && rtk_moment_tick(moment) >= effects->horizon;
}

void rtk_effects_collect(rtk_effects *effects, const rtk_effect *effect, rtk_moment moment) {
    const bool waits = waits_to_be_final(effects, effect->type);
    if (effects->is_catching_up && !waits) return;
    if (effects->is_resimulating && !edit_may_tell(effects, moment, waits)) return;

    if (!rtk_effect_list_reserve(&effects->desc->allocator, &effects->fresh, 1,
                                 rtk_effect_payload_size(effect->type))) {
        effects->out_of_memory = true;
        return;
    }
    const rtk_noted_effect noted = {.type = effect->type, .key = effect->key, .moment = moment};
    rtk_effect_list_append(&effects->fresh, noted, effect->data);
}

/* Reserves all that delivering could need, since that must not fail half way. */
static bool reserve_for_delivery(rtk_effects *effects) {
    const rtk_allocator *allocator = &effects->desc->allocator;
    const size_t fresh = effects->fresh.effects.count;
    const size_t fresh_bytes = effects->fresh.payloads.count;
    const size_t first_undone = effects->is_resimulating
                                    ? rtk_effect_list_count_through(&effects->delivered, effects->changed)
                                    : effects->delivered.effects.count;
    const size_t undone = effects->delivered.effects.count - first_undone;
    const size_t undone_bytes = rtk_effect_list_payloads_from(&effects->delivered, first_undone);

    if (!rtk_effect_list_reserve(allocator, &effects->delivered, fresh, fresh_bytes)) return false;
    if (effects->desc->final_effect_count &&
        !rtk_effect_list_reserve(allocator, &effects->waiting, fresh, fresh_bytes))
        return false;
    if (!rtk_effect_list_reserve(allocator, &effects->doubtful, undone, undone_bytes)) return false;
    return rtk_effect_list_reserve(allocator, &effects->spare, effects->doubtful.effects.count + undone,
                                   effects->doubtful.payloads.count + undone_bytes);
}

bool rtk_effects_settle(rtk_effects *effects, bool succeeded) {
    const bool settled = succeeded && !effects->out_of_memory && reserve_for_delivery(effects);
    effects->out_of_memory = false;
    if (settled) return true;

    rtk_effect_list_clear(&effects->fresh);
    give_back_memory(effects);
    effects->is_resimulating = false;
    return false;
}

/* Matching. */

/* Calls the listener. */
static void tell(const rtk_effects *effects, const rtk_effect_list *list, size_t index, int64_t now,
                 bool cancelled) {
    const rtk_noted_effect *noted = &list->effects.items[index];
    const int64_t tick = rtk_moment_tick(noted->moment);
    effects->desc->effects.hear(effects->desc->effects.user,
                                &(rtk_effect){.type = noted->type,
                                              .key = noted->key,
                                              .data = list->payloads.items + noted->payload,
                                              .tick = effects->desc->base_tick + tick,
                                              .age = RTK_MAX(now - tick, 0),
                                              .id = noted->id,
                                              .cancelled = cancelled});
}

/* Orders by type, key and tick, as if `right` had happened at `right_tick`. */
static int compare_identity(const rtk_noted_effect *left, const rtk_noted_effect *right, int64_t right_tick) {
    if (left->type != right->type) return (uintptr_t)left->type < (uintptr_t)right->type ? -1 : 1;
    if (left->key != right->key) return left->key < right->key ? -1 : 1;

    const int64_t left_tick = rtk_moment_tick(left->moment);
    return (left_tick > right_tick) - (left_tick < right_tick);
}

/* Equal ones keep the order in which they were added, which is that of their payloads. */
static int compare_doubts(const void *first, const void *second) {
    const rtk_noted_effect *left = first;
    const rtk_noted_effect *right = second;
    const int order = compare_identity(left, right, rtk_moment_tick(right->moment));
    return order ? order : (left->payload > right->payload) - (left->payload < right->payload);
}

/* Pairs `fresh` with the first unmatched doubt of its type and key at `tick`, if there is one. */
static void match(const rtk_effect_list *doubtful, rtk_noted_effect *fresh, int64_t tick) {
    /* Equal doubts are taken in order, so the matched ones among them come first. They count as lower. */
    rtk_noted_effect *doubts = doubtful->effects.items;
    size_t index;
    RTK_BISECT(index, doubtful->effects.count,
               compare_identity(&doubts[index], fresh, tick) < (int)doubts[index].is_matched);
    if (index == doubtful->effects.count || compare_identity(&doubts[index], fresh, tick) != 0) return;

    doubts[index].is_matched = true;
    fresh->is_matched = true;
    fresh->id = doubts[index].id;
}

static void match_all(rtk_effects *effects) {
    qsort(effects->doubtful.effects.items, effects->doubtful.effects.count, sizeof(rtk_noted_effect),
          compare_doubts);

    /* Nearest ticks first: 0, -1, +1, -2... */
    for (int pass = 0; pass <= 2 * RTK_EFFECT_SHIFT; pass++) {
        const int shift = pass % 2 ? -(pass + 1) / 2 : pass / 2;
        for (size_t i = 0; i < effects->fresh.effects.count; i++) {
            rtk_noted_effect *fresh = &effects->fresh.effects.items[i];
            if (!fresh->is_matched) match(&effects->doubtful, fresh, rtk_moment_tick(fresh->moment) + shift);
        }
    }
}

static void cancel_doubts(rtk_effects *effects, int64_t now) {
    for (size_t i = 0; i < effects->doubtful.effects.count; i++)
        tell(effects, &effects->doubtful, i, now, true);
    rtk_effect_list_clear(&effects->doubtful);
}

/* Cancels the doubts that can no longer turn up, and keeps those that still may. */
static void cancel_expired(rtk_effects *effects, int64_t now) {
    const rtk_effect_list doubtful = effects->doubtful;
    for (size_t i = 0; i < doubtful.effects.count; i++) {
        const rtk_noted_effect *doubt = &doubtful.effects.items[i];
        if (doubt->is_matched) continue;
        if (rtk_moment_tick(doubt->moment) + RTK_EFFECT_SHIFT <= now)
            tell(effects, &doubtful, i, now, true);
        else
            rtk_effect_list_copy(&effects->spare, &doubtful, i);
    }

    effects->doubtful = effects->spare;
    effects->spare = doubtful;
    rtk_effect_list_clear(&effects->spare);
    if (!fits(effects, &effects->doubtful)) cancel_doubts(effects, now);
}

/* Delivering. */

/* Moves the horizon past the ticks that are too old or too many, and forgets what lies before it. */
static void forget_the_oldest(rtk_effects *effects, int64_t now) {
    rtk_effect_list *delivered = &effects->delivered;
    effects->horizon = RTK_MAX(effects->horizon, now - RTK_EFFECT_MEMORY);
    if (!fits(effects, delivered)) {
        size_t first;
        RTK_BISECT(first, delivered->effects.count, !fits_from(effects, delivered, first));
        const int64_t horizon = rtk_moment_tick(delivered->effects.items[first - 1].moment) + 1;
        effects->has_forgotten |= horizon > effects->horizon;
        effects->horizon = RTK_MAX(effects->horizon, horizon);
    }

    if (effects->horizon > 0)
        rtk_effect_list_drop_before(
            delivered,
            rtk_effect_list_count_through(delivered, rtk_moment_at(effects->horizon - 1, UINT32_MAX)));
}

/* Forgetting does no harm until an edit reaches what was forgotten. */
static void report_forgetting(rtk_effects *effects, int64_t now) {
    const int64_t changed = RTK_MAX(rtk_moment_tick(effects->changed), now - RTK_EFFECT_MEMORY);
    if (!effects->has_forgotten || effects->has_reported || changed >= effects->horizon) return;

    effects->has_reported = true;
    rtk_tell(&effects->desc->reporter, RTK_ERROR_LIMIT,
             "an edit could not start or cancel effects before tick %" PRId64
             ", since a budget of %zu bytes is too small to remember them",
             effects->desc->base_tick + effects->horizon, budget(effects));
}

/* An edit puts in doubt all that was delivered after the place where it begins. */
static void doubt_the_undone(rtk_effects *effects) {
    for (size_t i = rtk_effect_list_count_through(&effects->delivered, effects->changed);
         i < effects->delivered.effects.count; i++)
        rtk_effect_list_copy(&effects->doubtful, &effects->delivered, i);
    rtk_effect_list_drop_after(&effects->delivered, effects->changed);
    rtk_effects_cut_after(effects, effects->changed);
    effects->is_resimulating = false;

    /* An edit can bring any number of final effects. If they might not fit, finalizing will fetch them. */
    effects->is_gapless &= rtk_effects_may_wait(effects);
}

/* One that is waiting already is passed over, and one after a gap is left for catching up. */
static void hold_back(rtk_effects *effects, size_t index, int64_t now, int64_t final) {
    const rtk_moment moment = effects->fresh.effects.items[index].moment;
    if (rtk_moment_tick(moment) <= final) /* in playback */
        tell(effects, &effects->fresh, index, now, false);
    else if (effects->is_gapless && moment > effects->waited_through)
        rtk_effect_list_copy(&effects->waiting, &effects->fresh, index);
}

void rtk_effects_catch_up(rtk_effects *effects, rtk_moment end) {
    for (size_t i = 0; i < effects->fresh.effects.count; i++) {
        effects->fresh.effects.items[i].id = ++effects->next_id;
        hold_back(effects, i, 0, -1);
    }
    rtk_effect_list_clear(&effects->fresh);
    effects->waited_through = end;
}

/* Tells of the new effects, and remembers each as delivered or as waiting. */
static void start_fresh(rtk_effects *effects, int64_t now, int64_t final) {
    rtk_effect_list *fresh = &effects->fresh;
    for (size_t i = 0; i < fresh->effects.count; i++) {
        rtk_noted_effect *effect = &fresh->effects.items[i];
        const bool waits = waits_to_be_final(effects, effect->type);
        if (!effect->is_matched) effect->id = ++effects->next_id;
        if (!effect->is_matched && !waits) tell(effects, fresh, i, now, false);

        if (waits)
            hold_back(effects, i, now, final);
        else
            rtk_effect_list_copy(&effects->delivered, fresh, i);
    }
    rtk_effect_list_clear(fresh);
}

void rtk_effects_deliver(rtk_effects *effects, rtk_moment end, int64_t final) {
    const int64_t now = rtk_moment_tick(end);
    if (effects->doubts_are_stale) {
        cancel_doubts(effects, now);
        effects->doubts_are_stale = false;
    }
    if (effects->is_resimulating) {
        report_forgetting(effects, now);
        doubt_the_undone(effects);
    }
    if (effects->doubtful.effects.count) {
        match_all(effects);
        cancel_expired(effects, now);
    }
    start_fresh(effects, now, final);

    effects->played_through = end;
    if (effects->is_gapless) effects->waited_through = RTK_MAX(effects->waited_through, end);
    forget_the_oldest(effects, now);
    give_back_memory(effects);
}

void rtk_effects_release(rtk_effects *effects, int64_t now, int64_t final) {
    rtk_effect_list *waiting = &effects->waiting;
    if (final < 0) return;

    const size_t due = rtk_effect_list_count_through(waiting, rtk_moment_at(final, UINT32_MAX));
    for (size_t i = waiting->first; i < due; i++) tell(effects, waiting, i, now, false);
    rtk_effect_list_drop_before(waiting, due);
    give_back_memory(effects);
}

void rtk_effects_cut_after(rtk_effects *effects, rtk_moment kept) {
    if (!effects->is_resimulating) {
        effects->doubts_are_stale |= kept < effects->played_through;
        effects->played_after = RTK_MIN(effects->played_after, kept);
    }

    rtk_effect_list_drop_after(&effects->delivered, kept);
    rtk_effect_list_drop_after(&effects->waiting, kept);

    effects->played_through = RTK_MIN(effects->played_through, kept);
    effects->waited_through = RTK_MIN(effects->waited_through, kept);
}
