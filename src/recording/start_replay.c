/* Making a timeline of a recording, and offering it the file's keyframes to seek from.
 *
 * A keyframe is the result of the rules that wrote it. So it is offered only if the very same code and
 * constants are running now, or if this run has been seen to agree with the file up to its tick. */
#include "recording/code_identity.h"
#include "recording/import.h"
#include "recording/load.h"
#include "recording/replay.h"
#include "state/convert.h"
#include "state/convert_state.h"
#include "state/packed_local.h"
#include "state/sim.h"

/* The last keyframe at or before `tick` that can be trusted, or -1. */
static int64_t nearest_keyframe(void *user, int64_t tick) {
    const rtk_replay *replay = user;
    if (replay->tables != RTK_TABLES_SAME || replay->recording->has_past) return -1;

    const int64_t last_trusted = replay->has_same_rules ? tick : RTK_MIN(tick, replay->last_agreed_tick);
    const rtk_stamp *keyframe = rtk_lineage_last_keyframe(&replay->recording->lineage, last_trusted);
    return keyframe ? keyframe->tick : -1;
}

static bool load_keyframe(void *user, int64_t tick, rtk_error *error) {
    rtk_replay *replay = user;
    const rtk_stamp *keyframe = rtk_lineage_last_keyframe(&replay->recording->lineage, tick);
    assert(keyframe && keyframe->tick == tick);
    const rtk_sim *sim = rtk_timeline_sim(replay->timeline);
    if (!rtk_replay_read_keyframe(replay, keyframe, error)) return false;
    if (!sim->heap) return rtk_snapshot_install(&replay->converted, sim, error);
    if (replay->converted.packed_form != RTK_PACKED_SAVE)
        return rtk_fail(error, RTK_ERROR_DATA, "the keyframe of tick %" PRId64 " lacks the heap", tick);

    rtk_loading loading;
    const bool is_loaded =
        rtk_loading_begin(&loading, &replay->converted, &(rtk_loading_desc){.sim = sim, .tick = tick}, error);
    rtk_loading_end(&loading, is_loaded);
    return is_loaded;
}

static bool has_same_constants(const rtk_replay *replay) {
    return replay->recording->constants_hash == rtk_timeline_constant_hash(replay->timeline);
}

static bool has_same_code(const rtk_replay *replay) {
    const uint64_t recorded = replay->recording->code_identity;
    return recorded && recorded == rtk_code_identity(rtk_timeline_sim(replay->timeline));
}

static bool tell_of_first_mismatch(void *user, const rtk_mismatch *mismatch) {
    static const char *const causes[] = {
        [RTK_MISMATCH_MISSING] = "is missing from",       [RTK_MISMATCH_RETYPED] = "has another type in",
        [RTK_MISMATCH_SHORTER] = "has fewer elements in", [RTK_MISMATCH_CONSTANT] = "has lost a constant in",
        [RTK_MISMATCH_FLAG] = "has lost a flag in",       [RTK_MISMATCH_COSMETIC] = "is cosmetic in"};
    const rtk_replay *replay = user;
    rtk_tell(&rtk_timeline_get_desc(replay->timeline)->reporter, RTK_ERROR_DATA,
             "%s: %s %s this build, so only the file's keyframes can be compared",
             replay->recording->records.name, mismatch->path, causes[mismatch->cause]);
    return false;
}

/* Tells how this build differs from the one that wrote the file. */
static void tell_of_differences(rtk_replay *replay, rtk_base_load base) {
    const rtk_recording *recording = replay->recording;
    const rtk_reporter *reporter = &recording->load.reporter;
    if (!reporter->report) reporter = &rtk_timeline_get_desc(replay->timeline)->reporter;

    rtk_losses_tell(base.losses, recording->records.name, reporter);
    if (base.difference->status != RTK_OK) rtk_report(reporter, base.difference);
    if (!has_same_constants(replay))
        rtk_recording_tell_of_constants(recording, rtk_timeline_sim(replay->timeline), reporter);
    if (replay->tables == RTK_TABLES_MISMATCH)
        rtk_visit_mismatches(&replay->shape, &recording->schema.shape, tell_of_first_mismatch, replay);
}

/* Gives the new timeline the file's log and keyframes, and applies the events of the base. */
static bool attach(rtk_recording *recording, rtk_timeline *timeline, rtk_base_load base, rtk_error *error) {
    rtk_replay *replay = rtk_replay_create(recording, timeline, error);
    recording->replay = replay;
    if (!replay || !rtk_recording_import_log(recording, timeline, base.losses, error)) return false;

    tell_of_differences(replay, base);
    replay->has_same_rules =
        base.difference->status == RTK_OK && has_same_constants(replay) && has_same_code(replay);

    const rtk_keyframe_source keyframes = {nearest_keyframe, load_keyframe, replay};
    const int64_t safe_end = recording->complete ? INT64_MAX : rtk_recording_get_info(recording).safe;
    rtk_timeline_set_keyframe_source(timeline, keyframes, safe_end);
    rtk_timeline_observe(timeline, &replay->observer);
    return rtk_timeline_finish_tick(timeline, error);
}

bool rtk_recording_replay(rtk_recording *recording, const char *program_name, const rtk_timeline_desc *desc,
                          rtk_timeline **timeline, rtk_error *error) {
    *timeline = NULL;
    if (recording->replay)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a recording can have only one timeline; open it again");

    rtk_losses losses = {0};
    rtk_error difference = {0};
    const rtk_base_load how = {
        .same_entities = recording->base_tick == 0, .losses = &losses, .difference = &difference};
    if (!rtk_recording_check_program(recording, program_name, &desc->sim, error) ||
        !rtk_sim_check_no_timeline(&desc->sim, "rtk_recording_replay", error) ||
        !rtk_recording_load_base(recording, &desc->sim, how, error))
        return false;

    rtk_timeline_desc at_base = *desc;
    at_base.base_tick = recording->base_tick;
    if (!rtk_timeline_create_at_base(&at_base, timeline, error)) return false;
    if (attach(recording, *timeline, how, error)) return true;

    rtk_timeline_destroy(*timeline);
    rtk_replay_free(recording->replay);
    *timeline = NULL;
    recording->replay = NULL;
    return false;
}
