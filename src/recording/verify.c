/* Comparing the ticks of a replay with what the file says of them. A stored hash finds the first tick that
 * differs, and the next keyframe then names a field. Playback reports each of those as it comes; verifying
 * runs until it has both, and fails with them. */
#include "recording/replay.h"
#include "state/convert.h"

/* The replay may have parted from the file at any tick after the last that was seen to agree. */
static int64_t first_unconfirmed_tick(const rtk_replay *replay) {
    return RTK_MAX(replay->agreed + 1, replay->recording->base_tick);
}

static void note_difference(rtk_replay *replay, int64_t tick) {
    replay->differs = tick;
    replay->same_executable = false;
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

static bool check_hash(rtk_replay *replay, int64_t tick, rtk_stored_hash stored, rtk_error *error) {
    const rtk_snapshot *state = &replay->view;
    if (replay->tables == RTK_TABLES_COVER) {
        if (!rtk_snapshot_convert(&replay->converted, &replay->recording->schema.shape, state, false, error))
            return false;
        state = &replay->converted;
    }

    if ((rtk_snapshot_hash(state) ^ stored.value) & stored.known)
        note_difference(replay, tick);
    else
        replay->agreed = tick;
    return true;
}

static bool check_keyframe(rtk_replay *replay, const rtk_stamp *keyframe, rtk_error *error) {
    rtk_difference_summary summary;
    if (!rtk_recording_read_state(replay->recording, keyframe->value, &replay->keyframe, error) ||
        !rtk_snapshot_summarize(&replay->keyframe, &replay->view, &summary, error))
        return false;

    if (!summary.count && replay->differs < 0) {
        replay->agreed = keyframe->tick;
        return true;
    }
    if (replay->differs < 0) note_difference(replay, keyframe->tick);

    const int64_t later = keyframe->tick - replay->differs;
    char when[64] = "there";
    if (later)
        snprintf(when, sizeof when, "at the keyframe %" PRId64 " ticks later", later);
    else if (first_unconfirmed_tick(replay) < keyframe->tick)
        snprintf(when, sizeof when, "at tick %" PRId64, keyframe->tick);

    if (summary.count) rtk_show_unconverted(&summary.first, &replay->view);
    if (summary.count)
        rtk_fail(&replay->finding, RTK_ERROR_DIVERGENCE, "%s; %s, %s is %s and was recorded as %s%s",
                 replay->finding.message, when, summary.first.place, summary.first.second,
                 summary.first.first, summary.others);
    else
        rtk_fail(&replay->finding, RTK_ERROR_DIVERGENCE, "%s; %s, all fields agree", replay->finding.message,
                 when);
    replay->is_explained = true;
    return true;
}

/* The keyframe of exactly that tick, or NULL. */
static const rtk_stamp *keyframe_at(const rtk_lineage *lineage, int64_t tick) {
    const rtk_stamps *keyframes = &lineage->keyframes;
    const size_t next = rtk_stamps_before(keyframes, tick);
    return next < keyframes->count && keyframes->items[next].tick == tick ? &keyframes->items[next] : NULL;
}

/* A difference goes into `finding`. False only if the comparison could not be made. */
static bool compare_tick(rtk_replay *replay, int64_t tick, rtk_error *error) {
    const rtk_lineage *lineage = &replay->recording->lineage;
    const rtk_stored_hash stored = rtk_lineage_hash(lineage, tick);
    const rtk_stamp *keyframe = keyframe_at(lineage, tick);
    const bool can_use_hash = stored.known && replay->differs < 0 && replay->tables != RTK_TABLES_MISMATCH;
    if (!can_use_hash && !keyframe) return true;

    if (!rtk_snapshot_view(&replay->view, rtk_timeline_sim(replay->timeline), error)) return false;
    if (can_use_hash && !check_hash(replay, tick, stored, error)) return false;

    /* Playback spares itself a keyframe whose hash has just agreed. */
    if (!keyframe || (replay->agreed == tick && !replay->verifying)) return true;
    return check_keyframe(replay, keyframe, error);
}

void rtk_replay_check(void *user) {
    rtk_replay *replay = user;
    rtk_timeline *timeline = replay->timeline;
    const int64_t tick = rtk_timeline_tick(timeline);
    if (tick <= replay->checked || replay->is_explained || tick >= rtk_timeline_keyframe_limit(timeline))
        return;
    replay->checked = tick;

    rtk_error problem;
    if (!compare_tick(replay, tick, &problem)) {
        replay->finding = problem;
        replay->is_explained = true;
    }

    const bool has_news = replay->is_explained || replay->differs == tick;
    if (has_news && !replay->verifying)
        rtk_report(&rtk_timeline_get_desc(timeline)->reporter, &replay->finding);
}

/* Runs from the base to the end, or until nothing more can be learnt of a difference. */
static bool run_through(rtk_replay *replay, rtk_error *error) {
    enum { STRIDE = 16 };
    rtk_timeline *timeline = replay->timeline;
    const rtk_stamps *keyframes = &replay->recording->lineage.keyframes;
    const int64_t end = rtk_timeline_end(timeline);
    if (!rtk_timeline_restart(timeline, error)) return false;

    while (rtk_timeline_tick(timeline) < end && !replay->is_explained) {
        if (!rtk_timeline_run_to(timeline, RTK_MIN(end, rtk_timeline_tick(timeline) + STRIDE), error))
            return false;
        if (replay->differs >= 0 && rtk_stamps_before(keyframes, replay->differs) == keyframes->count) break;
    }
    rtk_replay_check(replay);
    return true;
}

/* Tells of an end that the file cannot vouch for, and steps on into a crash. */
static bool finish(const rtk_replay *replay, rtk_error *error) {
    const rtk_recording_info info = rtk_recording_get_info(replay->recording);
    const int64_t agreed = RTK_MAX(replay->agreed, info.base - 1), rate = info.program.tick_rate;
    if (info.end - agreed > rate) {
        rtk_tell(&rtk_timeline_get_desc(replay->timeline)->reporter, RTK_ERROR_DATA,
                 "the last %" PRId64 " ticks ran, but the file has nothing to compare them with",
                 info.end - agreed);
    }

    while (!info.complete && rtk_timeline_tick(replay->timeline) < info.end + RTK_SECONDS_PAST_A_CRASH * rate)
        if (!rtk_timeline_step(replay->timeline, error)) return false;
    return true;
}

bool rtk_recording_verify(rtk_recording *recording, rtk_error *error) {
    rtk_replay *replay = recording->replay;
    if (!replay)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a recording must be replayed before it is verified");
    rtk_timeline *timeline = replay->timeline;
    const int64_t from = rtk_timeline_tick(timeline);
    if (!rtk_timeline_may_change(timeline, error)) return false;
    if (rtk_timeline_keyframe_limit(timeline) <= rtk_journal_get_status(recording->journal).end)
        return rtk_fail(error, RTK_ERROR_MISUSE, "the active branch is no longer the recording's");
    if (replay->tables == RTK_TABLES_MISMATCH && !recording->lineage.keyframes.count)
        return rtk_fail(error, RTK_ERROR_DATA,
                        "%s cannot be verified: its fields differ from this build's, and it has no keyframes",
                        recording->records.name);

    replay->checked = replay->agreed = replay->differs = -1;
    replay->is_explained = false;
    replay->finding.status = RTK_OK;

    replay->verifying = true;
    const bool ran = run_through(replay, error);
    replay->verifying = false;
    rtk_timeline_end_travel(timeline, from, ran);

    if (replay->finding.status != RTK_OK) return rtk_fail_with(error, &replay->finding);
    return ran && finish(replay, error);
}
