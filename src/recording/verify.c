/* Comparing the ticks of a replay with what the file says of them. */
#include "recording/replay.h"
#include "state/convert.h"

static void note_difference(rtk_replay *replay, int64_t tick) {
    const int64_t base = replay->recording->base_tick;
    char since[80] = "";
    if (replay->agreed + 1 < tick && replay->agreed >= 0)
        snprintf(since, sizeof since, " (it last agreed %" PRId64 " ticks before)", tick - replay->agreed);
    replay->differs = tick;
    replay->same_executable = false;
    replay->timeline->diverged = true;
    rtk_fail(&replay->finding, RTK_ERROR_DIVERGENCE,
             "the replay differs from the recording at tick %" PRId64 "%s", base + tick, since);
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
    if (later) snprintf(when, sizeof when, "at the keyframe %" PRId64 " ticks later", later);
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

void rtk_replay_check(void *user) {
    rtk_replay *replay = user;
    rtk_timeline *timeline = replay->timeline;
    const rtk_lineage *lineage = &replay->recording->lineage;
    const int64_t tick = timeline->at.tick;
    if (tick <= replay->checked || replay->is_explained || tick >= rtk_timeline_seeded_until(timeline))
        return;
    replay->checked = tick;
    const bool differed = replay->differs >= 0;
    const rtk_stored_hash stored = rtk_lineage_hash(lineage, tick);
    const size_t next = rtk_stamps_before(&lineage->keyframes, tick);
    const bool has_hash = stored.known && !differed && replay->tables != RTK_TABLES_LACK,
               has_keyframe = next < lineage->keyframes.count && lineage->keyframes.items[next].tick == tick;
    if (!has_hash && !has_keyframe) return;
    rtk_error problem = {0};
    if (!rtk_snapshot_view(&replay->view, &timeline->desc.sim, &problem) ||
        (has_hash && !check_hash(replay, tick, stored, &problem)) ||
        (has_keyframe && (replay->agreed != tick || replay->verifying) &&
         !check_keyframe(replay, &lineage->keyframes.items[next], &problem))) {
        replay->finding = problem;
        replay->is_explained = true;
    }
    if (!replay->verifying && (replay->is_explained || differed != (replay->differs >= 0)))
        rtk_report(&timeline->desc.reporter, &replay->finding);
}

static bool run_through(rtk_replay *replay, rtk_error *error) {
    enum { STRIDE = 16 };
    rtk_timeline *timeline = replay->timeline;
    const rtk_stamps *keyframes = &replay->recording->lineage.keyframes;
    const int64_t end = rtk_log_active(&timeline->log)->end;
    if (!rtk_timeline_restart(timeline, error)) return false;
    while (timeline->at.tick < end && !replay->is_explained) {
        if (!rtk_timeline_run_to(timeline, RTK_MIN(end, timeline->at.tick + STRIDE), error)) return false;
        if (replay->differs >= 0 && rtk_stamps_before(keyframes, replay->differs) == keyframes->count) break;
    }
    rtk_replay_check(replay);
    return true;
}

static bool finish(const rtk_replay *replay, rtk_error *error) {
    const rtk_recording_info info = rtk_recording_get_info(replay->recording);
    const int64_t agreed = info.base + replay->agreed, rate = info.program.tick_rate;
    if (info.end - agreed > rate) {
        rtk_tell(&replay->timeline->desc.reporter, RTK_ERROR_DATA,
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
    const int64_t from = timeline->at.tick;
    if (!rtk_timeline_may_change(timeline, error)) return false;
    if (rtk_timeline_seeded_until(timeline) <= rtk_log_active(&recording->log)->end)
        return rtk_fail(error, RTK_ERROR_MISUSE, "the active branch is no longer the recording's");
    if (replay->tables == RTK_TABLES_LACK && !recording->lineage.keyframes.count)
        return rtk_fail(error, RTK_ERROR_DATA,
                        "%s cannot be verified: this build lacks some of its fields, and it has no keyframes",
                        recording->records.name);
    replay->checked = replay->agreed = replay->differs = -1;
    replay->is_explained = false;
    replay->finding.status = RTK_OK;
    replay->verifying = true;
    const bool ran = run_through(replay, error);
    replay->verifying = false;
    timeline->travels++;
    if (!ran) rtk_timeline_recover(timeline, from);
    if (replay->finding.status != RTK_OK) return rtk_fail_with(error, &replay->finding);
    return ran && finish(replay, error);
}
