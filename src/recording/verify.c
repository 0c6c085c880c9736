/* Verifying a replay: running every tick of it from the base, while replay.c compares them with the file. */
#include "recording/replay.h"

/* How often to look whether there is anything left to learn. */
enum { TICKS_AT_A_TIME = 16 };

static bool may_verify(const rtk_recording *recording, rtk_error *error) {
    const rtk_replay *replay = recording->replay;
    if (!replay)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a recording must be replayed before it is verified");
    if (!rtk_timeline_may_change(replay->timeline, error)) return false;

    if (rtk_timeline_keyframe_limit(replay->timeline) <= rtk_journal_get_status(recording->journal).end)
        return rtk_fail(error, RTK_ERROR_MISUSE, "the active branch is no longer the recording's");
    if (replay->tables == RTK_TABLES_MISMATCH && !recording->lineage.keyframes.count)
        return rtk_fail(error, RTK_ERROR_DATA,
                        "%s cannot be verified: its fields differ from this build's, and it has no keyframes",
                        recording->records.name);
    return true;
}

/* After a difference, only a keyframe can tell more. */
static bool can_learn_more(const rtk_replay *replay) {
    if (replay->is_explained) return false;
    if (replay->differing_tick < 0) return true;

    const rtk_stamps *keyframes = &replay->recording->lineage.keyframes;
    return keyframes->count && keyframes->items[keyframes->count - 1].tick >= replay->differing_tick;
}

static bool run_from_base(rtk_replay *replay, rtk_error *error) {
    rtk_timeline *timeline = replay->timeline;
    const int64_t end = rtk_timeline_end(timeline);
    if (!rtk_timeline_restart(timeline, error)) return false;

    while (rtk_timeline_tick(timeline) < end && can_learn_more(replay)) {
        const int64_t next_stop = RTK_MIN(end, rtk_timeline_tick(timeline) + TICKS_AT_A_TIME);
        if (!rtk_timeline_run_to(timeline, next_stop, error)) return false;
    }
    rtk_recording_compare_present(replay->recording);
    return true;
}

/* A file has a hash at least once a second, so a shorter gap at its end is usual. */
static void tell_of_unconfirmed_end(const rtk_replay *replay, const rtk_recording_info *info) {
    const int64_t unconfirmed = info->end - RTK_MAX(replay->last_agreed_tick, info->base - 1);
    if (unconfirmed > info->program.tick_rate)
        rtk_tell(&rtk_timeline_get_desc(replay->timeline)->reporter, RTK_ERROR_DATA,
                 "the last %" PRId64 " ticks ran, but the file has nothing to compare them with",
                 unconfirmed);
}

static bool step_into_the_crash(rtk_timeline *timeline, const rtk_recording_info *info, rtk_error *error) {
    const int64_t last_tick = info->end + RTK_SECONDS_PAST_A_CRASH * (int64_t)info->program.tick_rate;
    while (rtk_timeline_tick(timeline) < last_tick)
        if (!rtk_timeline_step(timeline, error)) return false;
    return true;
}

bool rtk_recording_verify(rtk_recording *recording, rtk_error *error) {
    if (!may_verify(recording, error)) return false;
    rtk_replay *replay = recording->replay;
    const int64_t start_tick = rtk_timeline_tick(replay->timeline);

    rtk_replay_restart_comparison(replay);
    replay->is_verifying = true;
    const bool ran = run_from_base(replay, error);
    replay->is_verifying = false;
    rtk_timeline_end_travel(replay->timeline, start_tick, ran);

    if (replay->finding.status != RTK_OK) return rtk_fail_with(error, &replay->finding);
    if (!ran) return false;

    const rtk_recording_info info = rtk_recording_get_info(recording);
    tell_of_unconfirmed_end(replay, &info);
    return info.complete || step_into_the_crash(replay->timeline, &info, error);
}
