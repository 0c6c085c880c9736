/* Making a timeline of a recording, and offering it the file's keyframes to seek from.
 *
 * A keyframe is the result of the rules that wrote it. So it is offered only if the very same code and
 * constants are running now, or if this run has been seen to agree with the file up to its tick. */
#include "recording/replay.h"

#include "recording/code_identity.h"
#include "recording/load.h"
#include "state/convert.h"

/* The last keyframe at or before `tick` that can be trusted, or -1. */
static int64_t nearest_keyframe(void *user, int64_t tick) {
    const rtk_replay *replay = user;
    if (replay->tables != RTK_TABLES_SAME) return -1;

    const rtk_stamps *keyframes = &replay->recording->lineage.keyframes;
    const int64_t last_trusted = replay->same_executable ? tick : RTK_MIN(tick, replay->agreed);
    const size_t count = rtk_stamps_before(keyframes, last_trusted + 1);
    return count ? keyframes->items[count - 1].tick : -1;
}

bool rtk_replay_read_keyframe(rtk_replay *replay, const rtk_stamp *keyframe, rtk_error *error) {
    return rtk_recording_read_state(replay->recording, keyframe->value, &replay->keyframe, error) &&
           rtk_snapshot_convert(&replay->converted, &replay->shape, &replay->keyframe, false, error);
}

static bool load_keyframe(void *user, int64_t tick, rtk_error *error) {
    rtk_replay *replay = user;
    const rtk_stamps *keyframes = &replay->recording->lineage.keyframes;
    return rtk_replay_read_keyframe(replay, &keyframes->items[rtk_stamps_before(keyframes, tick)], error) &&
           rtk_snapshot_install(&replay->converted, rtk_timeline_sim(replay->timeline), error);
}

static bool create_replay(rtk_recording *recording, rtk_timeline *timeline, rtk_error *error) {
    rtk_replay *replay = recording->replay = rtk_allocate_zeroed(&recording->allocator, sizeof *replay);
    if (!replay) return rtk_fail_memory(error, "a replay");

    const rtk_snapshot empty = {.allocator = recording->allocator};
    *replay = (rtk_replay){.recording = recording,
                           .timeline = timeline,
                           .observer = {.leaving = rtk_replay_check, .user = replay},
                           .shape = empty,
                           .view = empty,
                           .converted = empty,
                           .keyframe = empty,
                           .checked = -1,
                           .agreed = -1,
                           .differs = -1};

    if (!rtk_snapshot_view(&replay->shape, rtk_timeline_sim(timeline), error)) return false;
    for (size_t i = 0; i < replay->shape.regions.count; i++) replay->shape.regions.items[i].data = NULL;
    return true;
}

static bool tell_of_first_mismatch(void *user, const rtk_mismatch *mismatch) {
    static const char *const causes[] = {[RTK_MISMATCH_MISSING] = "is missing from",
                                         [RTK_MISMATCH_RETYPED] = "has another type in",
                                         [RTK_MISMATCH_SHORTER] = "has fewer elements in"};
    const rtk_replay *replay = user;
    rtk_tell(&rtk_timeline_get_desc(replay->timeline)->reporter, RTK_ERROR_DATA,
             "%s: %s %s this build, so only the file's keyframes can be compared",
             replay->recording->records.name, mismatch->path, causes[mismatch->cause]);
    return false;
}

/* Decides how far this build can trust and check the file, and tells of what is different. */
static void compare_builds(rtk_replay *replay, const rtk_losses *losses) {
    const rtk_recording *recording = replay->recording;
    const rtk_timeline *timeline = replay->timeline;
    const rtk_reporter *reporter = recording->load.reporter.report
                                       ? &recording->load.reporter
                                       : &rtk_timeline_get_desc(timeline)->reporter;
    rtk_losses_tell(losses, recording->records.name, reporter);

    const bool same_constants = recording->constants == rtk_timeline_constant_hash(timeline);
    if (!same_constants) rtk_recording_tell_of_constants(recording, rtk_timeline_sim(timeline), reporter);
    replay->same_executable = same_constants && recording->executable &&
                              recording->executable == rtk_code_identity(rtk_timeline_sim(timeline));

    replay->tables = rtk_compare_tables(&replay->shape, &recording->schema.shape);
    rtk_visit_mismatches(&replay->shape, &recording->schema.shape, tell_of_first_mismatch, replay);
}

static bool attach(rtk_recording *recording, rtk_timeline *timeline, rtk_losses *losses, rtk_error *error) {
    if (!create_replay(recording, timeline, error) ||
        !rtk_recording_import_log(recording, timeline, losses, error))
        return false;
    rtk_replay *replay = recording->replay;
    compare_builds(replay, losses);

    const int64_t safe_end = recording->complete ? INT64_MAX : rtk_recording_get_info(recording).safe;
    rtk_timeline_set_keyframe_source(timeline, (rtk_keyframe_source){nearest_keyframe, load_keyframe, replay},
                                     safe_end);

    rtk_timeline_observe(timeline, &replay->observer);
    return rtk_timeline_finish_tick(timeline, error);
}

bool rtk_recording_replay(rtk_recording *recording, const char *program_name, const rtk_timeline_desc *desc,
                          rtk_timeline **timeline, rtk_error *error) {
    *timeline = NULL;
    if (recording->replay)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a recording can have only one timeline; open it again");

    rtk_timeline_desc based = *desc;
    based.base_tick = recording->base_tick;
    rtk_losses losses = {0};
    const bool is_from_set_up = recording->base_tick == 0;
    if (rtk_recording_check_program(recording, program_name, &desc->sim, error) &&
        rtk_recording_load_base(recording, &desc->sim, is_from_set_up, &losses, error) &&
        rtk_timeline_create_at_base(&based, timeline, error) && attach(recording, *timeline, &losses, error))
        return true;

    rtk_timeline_destroy(*timeline);
    rtk_replay_free(recording->replay);
    *timeline = NULL;
    recording->replay = NULL;
    return false;
}

void rtk_replay_free(rtk_replay *replay) {
    if (!replay) return;
    rtk_snapshot_free(&replay->shape);
    rtk_snapshot_free(&replay->view);
    rtk_snapshot_free(&replay->converted);
    rtk_snapshot_free(&replay->keyframe);
    rtk_free(&replay->recording->allocator, replay, sizeof *replay);
}
