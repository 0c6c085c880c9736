#include "app/loops.h"

#include "timeline/operations.h"

static bool is_on_active_branch(const rtk_cue *cue, const rtk_timeline *timeline) {
    return rtk_timeline_shares(timeline, cue->branch, cue->tick, cue->events);
}

static bool is_before(const rtk_cue *a, const rtk_cue *b) {
    return a->tick < b->tick || (a->tick == b->tick && a->events < b->events);
}

static bool is_same_cue(const rtk_cue *a, const rtk_cue *b) {
    return a->is_stop == b->is_stop && a->sound.samples == b->sound.samples && a->tick == b->tick &&
           a->effect_key == b->effect_key;
}

bool rtk_loops_note(rtk_loops *loops, const rtk_timeline *timeline, rtk_cue cue) {
    cue.branch = rtk_timeline_active_branch(timeline);
    cue.events = rtk_timeline_events_before(timeline, cue.tick + 1);
    loops->is_stale = true;

    /* A cue that is heard again takes the place of the old one, so that playing back adds none. */
    size_t at;
    RTK_BISECT(at, loops->cues.count, is_before(&loops->cues.items[at], &cue));
    while (at < loops->cues.count && !is_before(&cue, &loops->cues.items[at])) {
        if (is_same_cue(&loops->cues.items[at], &cue) &&
            is_on_active_branch(&loops->cues.items[at], timeline))
            rtk_array_remove(&loops->cues, at);
        else
            at++;
    }

    if (!rtk_array_reserve(&loops->allocator, &loops->cues, loops->cues.count + 1)) return false;
    rtk_array_insert(&loops->cues, at, cue);
    return true;
}

void rtk_loops_cancel(rtk_loops *loops, uint64_t effect_id) {
    for (size_t i = loops->cues.count; i-- > 0;) {
        if (loops->cues.items[i].effect_id != effect_id) continue;
        rtk_array_remove(&loops->cues, i);
        loops->is_stale = true;
    }
}

static void follow_cue(rtk_loops *loops, const rtk_cue *cue) {
    size_t kept = 0;
    for (size_t i = 0; i < loops->playing_count; i++) {
        const rtk_cue *start = &loops->playing[i];
        const bool ends = cue->is_stop ? start->sound.samples == cue->sound.samples : is_same_cue(start, cue);
        if (!ends) loops->playing[kept++] = *start;
    }
    if (!cue->is_stop && kept < RTK_VOICES) loops->playing[kept++] = *cue;
    loops->playing_count = kept;
}

static void find_playing(rtk_loops *loops, const rtk_timeline *timeline) {
    loops->playing_count = 0;
    for (size_t i = 0; i < loops->cues.count && loops->cues.items[i].tick <= rtk_timeline_tick(timeline);
         i++) {
        rtk_cue *cue = &loops->cues.items[i];
        if (!is_on_active_branch(cue, timeline)) continue;
        cue->branch = loops->branch; /* so that it outlives the branch on which it was heard */
        follow_cue(loops, cue);
    }
}

void rtk_loops_hold(rtk_loops *loops, const rtk_timeline *timeline, uint32_t tick_rate, rtk_mixer *mixer) {
    const uint64_t travels = rtk_timeline_get_stats(timeline).travels;
    const uint32_t branch = rtk_timeline_active_branch(timeline);
    if (loops->is_stale || travels != loops->travels || branch != loops->branch) {
        loops->travels = travels;
        loops->branch = branch;
        loops->is_stale = false;
        find_playing(loops, timeline);
    }

    for (const rtk_cue *cue = loops->playing; cue < loops->playing + loops->playing_count; cue++)
        rtk_mixer_hold(mixer, rtk_rng_split(cue->effect_key, (uint64_t)cue->tick), cue->sound,
                       rtk_samples_in(rtk_timeline_tick(timeline) - cue->tick, tick_rate));
}

void rtk_loops_clear(rtk_loops *loops) {
    rtk_array_free(&loops->allocator, &loops->cues);
    loops->playing_count = 0;
}
