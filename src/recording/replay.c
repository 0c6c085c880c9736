/* Comparing the ticks of a replay with what the file says of them. A stored hash finds the first tick that
 * differs, and the next keyframe then names a field. Playback reports each of those as it comes. Verifying
 * runs until it has both, and fails with them. */
#include "recording/replay.h"

#include "state/convert.h"
#include "state/convert_state.h"
#include "state/diff.h"

/* The replay may have parted from the file at any tick after the last that was seen to agree. */
static int64_t first_unconfirmed_tick(const rtk_replay *replay) {
    return RTK_MAX(replay->last_agreed_tick + 1, replay->recording->base_tick);
}

static void note_difference(rtk_replay *replay, int64_t tick) {
    assert(replay->differing_tick < 0);
    replay->differing_tick = tick;
    replay->has_same_rules = false;
    rtk_timeline_note_divergence(replay->timeline);

    const int64_t earliest = first_unconfirmed_tick(replay);
    if (earliest < tick)
        rtk_fail(&replay->finding, RTK_ERROR_DIVERGENCE,
                 "the replay first differs from the recording between ticks %" PRId64 " and %" PRId64,
                 earliest, tick);
    else
        rtk_fail(&replay->finding, RTK_ERROR_DIVERGENCE,
                 "the replay differs from the recording at tick %" PRId64, tick);
}

/* Adds to the finding what the keyframe of `tick` shows. */
static void explain_difference(rtk_replay *replay, int64_t tick, rtk_difference_summary *summary) {
    char when[64] = "there";
    if (tick > replay->differing_tick)
        snprintf(when, sizeof when, "at the keyframe %" PRId64 " ticks later", tick - replay->differing_tick);
    else if (first_unconfirmed_tick(replay) < tick)
        snprintf(when, sizeof when, "at tick %" PRId64, tick);

    rtk_error *finding = &replay->finding;
    if (summary->count) {
        rtk_difference *field = &summary->first;
        rtk_show_unconverted(field, &replay->view);
        rtk_fail(finding, RTK_ERROR_DIVERGENCE, "%s; %s, %s is %s and was recorded as %s%s", finding->message,
                 when, field->place, field->second, field->first, summary->others);
    } else {
        rtk_fail(finding, RTK_ERROR_DIVERGENCE, "%s; %s, all fields agree", finding->message, when);
    }
    replay->is_explained = true;
}

/* A difference goes into `finding`. These three give false only if the comparison could not be made. */

static bool compare_hash(rtk_replay *replay, int64_t tick, rtk_stored_hash stored, rtk_error *error) {
    const rtk_snapshot *state = &replay->view;
    if (replay->tables == RTK_TABLES_COVER) {
        if (!rtk_snapshot_convert(&replay->converted, &replay->recording->schema.shape, state, false, error))
            return false;
        state = &replay->converted;
    }

    if ((rtk_snapshot_hash(state) ^ stored.value) & stored.known)
        note_difference(replay, tick);
    else
        replay->last_agreed_tick = tick;
    return true;
}

static bool compare_keyframe(rtk_replay *replay, const rtk_stamp *keyframe, rtk_error *error) {
    rtk_difference_summary summary;
    if (!rtk_recording_read_state(replay->recording, keyframe->value, &replay->keyframe, error) ||
        !rtk_snapshot_summarize(&replay->keyframe, &replay->view, &summary, error))
        return false;

    if (summary.count && replay->differing_tick < 0) note_difference(replay, keyframe->tick);
    if (replay->differing_tick < 0)
        replay->last_agreed_tick = keyframe->tick;
    else
        explain_difference(replay, keyframe->tick, &summary);
    return true;
}

static bool compare_tick(rtk_replay *replay, int64_t tick, rtk_error *error) {
    const rtk_lineage *lineage = &replay->recording->lineage;
    const rtk_stored_hash stored = rtk_lineage_hash(lineage, tick);
    const bool can_use_hash =
        stored.known && replay->differing_tick < 0 && replay->tables != RTK_TABLES_MISMATCH;
    const rtk_stamp *keyframe = rtk_lineage_last_keyframe(lineage, tick);
    const bool has_keyframe = keyframe && keyframe->tick == tick;
    if (!can_use_hash && !has_keyframe) return true;

    if (!rtk_snapshot_view(&replay->view, rtk_timeline_sim(replay->timeline), error)) return false;
    if (can_use_hash && !compare_hash(replay, tick, stored, error)) return false;

    /* Playback spares itself a keyframe whose hash has just agreed. */
    if (!has_keyframe || (replay->last_agreed_tick == tick && !replay->is_verifying)) return true;
    return compare_keyframe(replay, keyframe, error);
}

/* An observer's `leaving`. Each tick is compared once, and only while the active branch is the file's. */
static void compare_present(void *user) {
    rtk_replay *replay = user;
    rtk_timeline *timeline = replay->timeline;
    const int64_t tick = rtk_timeline_tick(timeline);
    if (tick <= replay->last_checked_tick || replay->is_explained ||
        tick >= rtk_timeline_keyframe_limit(timeline))
        return;
    replay->last_checked_tick = tick;

    rtk_error problem;
    if (!compare_tick(replay, tick, &problem)) {
        replay->finding = problem;
        replay->is_explained = true;
    }

    const bool has_news = replay->is_explained || replay->differing_tick == tick;
    if (has_news && !replay->is_verifying)
        rtk_report(&rtk_timeline_get_desc(timeline)->reporter, &replay->finding);
}

void rtk_recording_compare_present(const rtk_recording *recording) { compare_present(recording->replay); }

void rtk_replay_restart_comparison(rtk_replay *replay) {
    replay->last_checked_tick = -1;
    replay->last_agreed_tick = -1;
    replay->differing_tick = -1;
    replay->is_explained = false;
    replay->finding.status = RTK_OK;
}

bool rtk_replay_read_keyframe(rtk_replay *replay, const rtk_stamp *keyframe, rtk_error *error) {
    rtk_snapshot *saved = &replay->keyframe, *converted = &replay->converted;
    if (!rtk_recording_read_state(replay->recording, keyframe->value, saved, error) ||
        !rtk_snapshot_convert(converted, &replay->shape, saved, false, error))
        return false;

    /* What stands for a heap needs no converting, so the two only trade buffers. */
    const rtk_bytes spare = converted->packed;
    converted->packed = saved->packed;
    converted->packed_form = saved->packed_form;
    saved->packed = spare;
    saved->packed_form = RTK_PACKED_NONE;
    return true;
}

rtk_replay *rtk_replay_create(rtk_recording *recording, rtk_timeline *timeline, rtk_error *error) {
    rtk_replay *replay = rtk_allocate_zeroed(&recording->allocator, sizeof *replay);
    if (!replay) {
        rtk_fail_memory(error, "a replay");
        return NULL;
    }

    const rtk_snapshot empty = {.allocator = recording->allocator};
    *replay = (rtk_replay){.recording = recording,
                           .timeline = timeline,
                           .observer = {.leaving = compare_present, .user = replay},
                           .shape = empty,
                           .view = empty,
                           .keyframe = empty,
                           .converted = empty};
    rtk_replay_restart_comparison(replay);

    if (!rtk_snapshot_view(&replay->shape, rtk_timeline_sim(timeline), error)) {
        rtk_replay_free(replay);
        return NULL;
    }
    for (size_t i = 0; i < replay->shape.regions.count; i++) replay->shape.regions.items[i].data = NULL;
    replay->tables = rtk_compare_tables(&replay->shape, &recording->schema.shape);
    return replay;
}

void rtk_replay_free(rtk_replay *replay) {
    if (!replay) return;
    rtk_snapshot_free(&replay->shape);
    rtk_snapshot_free(&replay->view);
    rtk_snapshot_free(&replay->keyframe);
    rtk_snapshot_free(&replay->converted);
    rtk_free(&replay->recording->allocator, replay, sizeof *replay);
}
