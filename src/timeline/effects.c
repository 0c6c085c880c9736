#include "timeline/effects.h"

#include <stdlib.h>

enum {
    ALIGNMENT = 16,
    /* Three lists last, and each may have allocated 2.5 times what it holds. */
    SHARES = 8
};

static size_t payload_size(const rtk_type *type) {
    return rtk_round_up(RTK_MAX(type->size, (size_t)1), ALIGNMENT);
}

static bool reserve(const rtk_effects *effects, rtk_effect_list *list, size_t count, size_t bytes) {
    return rtk_array_reserve(&effects->desc->allocator, &list->effects, list->effects.count + count) &&
           rtk_array_reserve(&effects->desc->allocator, &list->payloads, list->payloads.count + bytes);
}

/* Room must have been reserved. */
static void append(rtk_effect_list *list, rtk_noted_effect effect, const void *payload) {
    effect.payload = list->payloads.count;
    effect.matched = false;
    rtk_copy(list->payloads.items + effect.payload, payload, effect.type->size);
    list->payloads.count += payload_size(effect.type);
    list->effects.items[list->effects.count++] = effect;
}

static void copy_over(rtk_effect_list *to, const rtk_effect_list *from, size_t index) {
    append(to, from->effects.items[index], from->payloads.items + from->effects.items[index].payload);
}

static void clear(rtk_effect_list *list) { list->effects.count = list->payloads.count = list->first = 0; }

static size_t count_through(const rtk_effect_list *list, rtk_moment moment) {
    size_t count;
    RTK_BISECT(count, list->effects.count,
               count < list->first || list->effects.items[count].moment <= moment);
    return count;
}

static size_t bytes_from(const rtk_effect_list *list, size_t index) {
    return index < list->effects.count ? list->payloads.count - list->effects.items[index].payload : 0;
}

/* What the effects from `index` on take, with their payloads. */
static size_t size_from(const rtk_effect_list *list, size_t index) {
    return (list->effects.count - index) * sizeof(rtk_noted_effect) + bytes_from(list, index);
}

static size_t budget(const rtk_effects *effects) {
    const size_t history = effects->desc->budget;
    return history ? RTK_MAX(history, RTK_LEAST_EFFECT_BUDGET) : RTK_DEFAULT_BUDGET;
}

static bool fits_from(const rtk_effects *effects, const rtk_effect_list *list, size_t index) {
    return size_from(list, index) <= budget(effects) / SHARES;
}

static bool fits(const rtk_effects *effects, const rtk_effect_list *list) {
    return fits_from(effects, list, list->first);
}

bool rtk_effects_may_wait(const rtk_effects *effects) {
    return fits(effects, &effects->waiting) && fits(effects, &effects->fresh);
}

static void drop_after(rtk_effect_list *list, rtk_moment moment) {
    const size_t kept = count_through(list, moment);
    list->payloads.count -= bytes_from(list, kept);
    list->effects.count = kept;
}

static void drop_before(rtk_effect_list *list, size_t first) {
    list->first = first;
    if (2 * size_from(list, first) >= size_from(list, 0)) return; /* moving is not yet worth it */
    const size_t count = list->effects.count - first, bytes = bytes_from(list, first),
                 shift = list->payloads.count - bytes;
    memmove(list->payloads.items, list->payloads.items + shift, bytes);
    for (size_t i = 0; i < count; i++) {
        list->effects.items[i] = list->effects.items[first + i];
        list->effects.items[i].payload -= shift;
    }
    list->effects.count = count;
    list->payloads.count = bytes;
    list->first = 0;
}

static void free_list(const rtk_effects *effects, rtk_effect_list *list) {
    rtk_array_free(&effects->desc->allocator, &list->effects);
    rtk_array_free(&effects->desc->allocator, &list->payloads);
    list->first = 0;
}

void rtk_effects_free(rtk_effects *effects) {
    rtk_effect_list *const lists[] = {&effects->fresh, &effects->heard, &effects->doubtful, &effects->spare,
                                      &effects->waiting};
    for (size_t i = 0; i < RTK_COUNT(lists); i++) free_list(effects, lists[i]);
}

static size_t allocated(const rtk_effect_list *list) {
    return list->effects.capacity * sizeof(rtk_noted_effect) + list->payloads.capacity;
}

size_t rtk_effects_bytes(const rtk_effects *effects) {
    return allocated(&effects->fresh) + allocated(&effects->heard) + allocated(&effects->doubtful) +
           allocated(&effects->spare) + allocated(&effects->waiting);
}

/* Moves a list that has more room than growing explains to memory of just its size, if that can be had. */
static void tighten(const rtk_effects *effects, rtk_effect_list *list) {
    if (2 * allocated(list) <= 5 * size_from(list, list->first)) return;

    const size_t count = list->effects.count - list->first;
    rtk_effect_list tight = {0};
    if (count && (!reserve(effects, &tight, count, bytes_from(list, list->first)) || !tight.effects.items ||
                  !tight.payloads.items)) {
        free_list(effects, &tight);
        return;
    }
    for (size_t i = 0; i < count; i++) copy_over(&tight, list, list->first + i);
    free_list(effects, list);
    *list = tight;
}

/* After a run that needed more than the budget. */
static void give_back_memory(rtk_effects *effects) {
    if (rtk_effects_bytes(effects) <= budget(effects)) return;
    free_list(effects, &effects->fresh);
    free_list(effects, &effects->spare);
    tighten(effects, &effects->heard);
    tighten(effects, &effects->doubtful);
    tighten(effects, &effects->waiting);
}

static bool waits_to_be_final(const rtk_effects *effects, const rtk_type *type) {
    for (size_t i = 0; i < effects->desc->final_effect_count; i++)
        if (effects->desc->final_effects[i] == type) return true;
    return false;
}

void rtk_effects_begin(rtk_effects *effects, rtk_moment now) {
    effects->is_gapless = now <= effects->waited_through && fits(effects, &effects->waiting);
    if (now == effects->played_through) return;
    effects->doubts_are_stale = true;
    if (now > effects->played_through || now < effects->played_after) {
        clear(&effects->heard);
        effects->played_after = now;
    }
    drop_after(&effects->heard, now);
    effects->played_through = now;
    effects->horizon = RTK_MIN(effects->horizon, rtk_moment_tick(now) + 1);
}

void rtk_effects_rehearse(rtk_effects *effects, rtk_moment changed, int64_t now) {
    effects->rehearsing = true;
    effects->changed = changed;
    effects->is_gapless = changed <= effects->waited_through;
    effects->horizon = RTK_MAX(effects->horizon, now - RTK_EFFECT_MEMORY);
}

void rtk_effects_collect(rtk_effects *effects, const rtk_effect *effect, rtk_moment moment) {
    const bool waits = waits_to_be_final(effects, effect->type);
    if (effects->catching_up && !waits) return;
    if (effects->rehearsing &&
        (moment <= effects->changed ||
         (!waits && (moment <= effects->played_after || rtk_moment_tick(moment) < effects->horizon))))
        return;
    if (reserve(effects, &effects->fresh, 1, payload_size(effect->type)))
        append(&effects->fresh,
               (rtk_noted_effect){.type = effect->type, .key = effect->key, .moment = moment}, effect->data);
    else
        effects->out_of_memory = true;
}

bool rtk_effects_settle(rtk_effects *effects, bool succeeded) {
    const size_t count = effects->fresh.effects.count, bytes = effects->fresh.payloads.count;
    const size_t undone =
        effects->rehearsing ? count_through(&effects->heard, effects->changed) : effects->heard.effects.count;
    const size_t doubts = effects->heard.effects.count - undone,
                 doubt_bytes = bytes_from(&effects->heard, undone);
    const bool settled =
        succeeded && !effects->out_of_memory && reserve(effects, &effects->heard, count, bytes) &&
        (!effects->desc->final_effect_count || reserve(effects, &effects->waiting, count, bytes)) &&
        reserve(effects, &effects->doubtful, doubts, doubt_bytes) &&
        reserve(effects, &effects->spare, effects->doubtful.effects.count + doubts,
                effects->doubtful.payloads.count + doubt_bytes);
    if (!settled) {
        clear(&effects->fresh);
        give_back_memory(effects);
    }
    effects->rehearsing &= settled;
    effects->out_of_memory = false;
    return settled;
}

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

static int compare_identity(const rtk_noted_effect *a, const rtk_noted_effect *b, int64_t b_tick) {
    const int64_t a_tick = rtk_moment_tick(a->moment);
    if (a->type != b->type) return (uintptr_t)a->type < (uintptr_t)b->type ? -1 : 1;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : (a_tick > b_tick) - (a_tick < b_tick);
}

static int compare_doubts(const void *first, const void *second) {
    const rtk_noted_effect *a = first, *b = second;
    const int order = compare_identity(a, b, rtk_moment_tick(b->moment));
    return order ? order : (a->payload > b->payload) - (a->payload < b->payload);
}

/* Equal doubts are taken in order, so the matched ones among them come first. */
static void match(const rtk_effect_list *doubtful, rtk_noted_effect *fresh, int64_t tick) {
    rtk_noted_effect *doubts = doubtful->effects.items;
    size_t at;
    RTK_BISECT(at, doubtful->effects.count,
               compare_identity(&doubts[at], fresh, tick) < (int)doubts[at].matched);
    if (at == doubtful->effects.count || compare_identity(&doubts[at], fresh, tick) != 0) return;
    fresh->matched = doubts[at].matched = true;
    fresh->id = doubts[at].id;
}

/* Nearest ticks first: 0, -1, +1, -2... */
static void match_all(rtk_effects *effects) {
    qsort(effects->doubtful.effects.items, effects->doubtful.effects.count, sizeof(rtk_noted_effect),
          compare_doubts);
    for (int step = 0; step <= 2 * RTK_EFFECT_SHIFT; step++)
        for (size_t i = 0; i < effects->fresh.effects.count; i++) {
            rtk_noted_effect *fresh = &effects->fresh.effects.items[i];
            if (!fresh->matched)
                match(&effects->doubtful, fresh,
                      rtk_moment_tick(fresh->moment) + (step % 2 ? -(step + 1) / 2 : step / 2));
        }
}

static void cancel_doubts(rtk_effects *effects, int64_t now) {
    for (size_t i = 0; i < effects->doubtful.effects.count; i++)
        tell(effects, &effects->doubtful, i, now, true);
    clear(&effects->doubtful);
}

static void cancel_expired(rtk_effects *effects, int64_t now) {
    const rtk_effect_list doubtful = effects->doubtful;
    for (size_t i = 0; i < doubtful.effects.count; i++) {
        const rtk_noted_effect *doubt = &doubtful.effects.items[i];
        if (doubt->matched) continue;
        if (rtk_moment_tick(doubt->moment) + RTK_EFFECT_SHIFT <= now)
            tell(effects, &doubtful, i, now, true);
        else
            copy_over(&effects->spare, &doubtful, i);
    }
    effects->doubtful = effects->spare;
    effects->spare = doubtful;
    clear(&effects->spare);
    if (!fits(effects, &effects->doubtful)) cancel_doubts(effects, now);
}

/* Moves the horizon past the ticks that are too old or too many, and forgets what lies before it. */
static void forget_the_oldest(rtk_effects *effects, int64_t now) {
    rtk_effect_list *heard = &effects->heard;
    effects->horizon = RTK_MAX(effects->horizon, now - RTK_EFFECT_MEMORY);
    if (!fits(effects, heard)) {
        size_t first;
        RTK_BISECT(first, heard->effects.count, !fits_from(effects, heard, first));
        const int64_t horizon = rtk_moment_tick(heard->effects.items[first - 1].moment) + 1;
        effects->has_forgotten |= horizon > effects->horizon;
        effects->horizon = RTK_MAX(effects->horizon, horizon);
    }
    if (effects->horizon > 0)
        drop_before(heard, count_through(heard, rtk_moment_at(effects->horizon - 1, UINT32_MAX)));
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

static void doubt_the_undone(rtk_effects *effects) {
    for (size_t i = count_through(&effects->heard, effects->changed); i < effects->heard.effects.count; i++)
        copy_over(&effects->doubtful, &effects->heard, i);
    drop_after(&effects->heard, effects->changed);
    rtk_effects_part(effects, effects->changed);
    effects->rehearsing = false;

    /* An edit can bring any number of final effects. If they might not fit, finalizing will fetch them. */
    effects->is_gapless &= rtk_effects_may_wait(effects);
}

/* One that is waiting already is passed over, and one after a gap is left for catching up. */
static void hold_back(rtk_effects *effects, size_t index, int64_t now, int64_t final) {
    const rtk_moment moment = effects->fresh.effects.items[index].moment;
    if (rtk_moment_tick(moment) <= final) /* in playback */
        tell(effects, &effects->fresh, index, now, false);
    else if (effects->is_gapless && moment > effects->waited_through)
        copy_over(&effects->waiting, &effects->fresh, index);
}

void rtk_effects_catch_up(rtk_effects *effects, rtk_moment end) {
    for (size_t i = 0; i < effects->fresh.effects.count; i++) {
        effects->fresh.effects.items[i].id = ++effects->next_id;
        hold_back(effects, i, 0, -1);
    }
    clear(&effects->fresh);
    effects->waited_through = end;
}

void rtk_effects_deliver(rtk_effects *effects, rtk_moment end, int64_t final) {
    const int64_t now = rtk_moment_tick(end);
    rtk_effect_list *fresh = &effects->fresh, *heard = &effects->heard;
    if (effects->doubts_are_stale) {
        cancel_doubts(effects, now);
        effects->doubts_are_stale = false;
    }
    if (effects->rehearsing) {
        report_forgetting(effects, now);
        doubt_the_undone(effects);
    }
    if (effects->doubtful.effects.count) {
        match_all(effects);
        cancel_expired(effects, now);
    }
    for (size_t i = 0; i < fresh->effects.count; i++) {
        rtk_noted_effect *effect = &fresh->effects.items[i];
        const bool waits = waits_to_be_final(effects, effect->type);
        if (!effect->matched) effect->id = ++effects->next_id;
        if (!effect->matched && !waits) tell(effects, fresh, i, now, false);
        if (waits)
            hold_back(effects, i, now, final);
        else
            copy_over(heard, fresh, i);
    }
    clear(fresh);
    effects->played_through = end;
    if (effects->is_gapless) effects->waited_through = RTK_MAX(effects->waited_through, end);
    forget_the_oldest(effects, now);
    give_back_memory(effects);
}

void rtk_effects_release(rtk_effects *effects, int64_t now, int64_t final) {
    rtk_effect_list *waiting = &effects->waiting;
    if (final < 0) return;
    const size_t due = count_through(waiting, rtk_moment_at(final, UINT32_MAX));
    for (size_t i = waiting->first; i < due; i++) tell(effects, waiting, i, now, false);
    drop_before(waiting, due);
    give_back_memory(effects);
}

void rtk_effects_part(rtk_effects *effects, rtk_moment kept) {
    effects->doubts_are_stale |= !effects->rehearsing && kept < effects->played_through;
    drop_after(&effects->heard, kept);
    drop_after(&effects->waiting, kept);
    effects->played_after =
        effects->rehearsing ? effects->played_after : RTK_MIN(effects->played_after, kept);
    effects->played_through = RTK_MIN(effects->played_through, kept);
    effects->waited_through = RTK_MIN(effects->waited_through, kept);
}
