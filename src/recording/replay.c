/* Giving a recording's state and log to this build of the program. */
#include "recording/replay.h"

#include "recording/code_identity.h"
#include "state/convert.h"
#include "state/layout.h"
#include "state/regions.h"

static bool does_not_fit(const rtk_recording *recording, const rtk_error *cause, rtk_error *error) {
    return rtk_fail(error, cause->status == RTK_ERROR_MEMORY ? RTK_ERROR_MEMORY : RTK_ERROR_DATA,
                    "%s does not fit this program: %s", recording->records.name, cause->message);
}

static bool load_base(rtk_recording *recording, const char *name, const rtk_sim *sim, bool same_entities,
                      rtk_error *error) {
    const char *file = recording->records.name;
    if (!name || strcmp(name, recording->name) != 0)
        return rtk_fail(error, RTK_ERROR_DATA, "%s is a recording of %s, not of %s", file, recording->name,
                        name ? name : "this program");
    if (!rtk_sim_check(sim, error)) return false;
    uint32_t shared = 0;
    while (!rtk_snapshot_find(&recording->schema.shape, rtk_sim_region(sim, shared).name, shared))
        if (++shared == rtk_sim_region_count(sim))
            return rtk_fail(error, RTK_ERROR_DATA, "%s has none of this program's regions, such as %s", file,
                            rtk_sim_region(sim, 0).name);
    rtk_snapshot state = {.allocator = recording->allocator};
    rtk_error cause = {0};
    const bool loaded =
        rtk_recording_read_state(recording, recording->base_offset, &state, error) &&
        (rtk_sim_load(sim, &state, same_entities, &cause) || does_not_fit(recording, &cause, error));
    rtk_snapshot_free(&state);
    return loaded;
}

void rtk_recording_configure(rtk_recording *recording, const rtk_load_desc *desc) { recording->load = *desc; }

bool rtk_recording_load(rtk_recording *recording, const char *program_name, const rtk_sim *sim,
                        rtk_error *error) {
    return load_base(recording, program_name, sim, false, error);
}

typedef struct {
    const rtk_recording *recording;
    const rtk_sim *sim;
    rtk_journal_reader journal;
    RTK_ARRAY(uint32_t) types; /* this build's number for each of the file's */
    rtk_bytes payload;
    rtk_error *error;
} importer;

static bool match_event_types(importer *in) {
    const rtk_schema *schema = &in->recording->schema;
    for (size_t i = 0; i < schema->event_types.count; i++) {
        uint32_t number = in->sim->event_type_count ? RTK_EVENT_DROPPED : (uint32_t)i;
        for (uint32_t j = 0; j < in->sim->event_type_count; j++)
            if (strcmp(in->sim->event_types[j]->name, schema->event_types.items[i]->name) == 0) number = j;
        if (!rtk_array_push(&in->recording->allocator, &in->types,
                            in->sim->apply ? number : RTK_EVENT_DROPPED))
            return rtk_fail_memory(in->error, "a recording's events");
    }
    return true;
}

static bool convert_event(importer *in, rtk_event *event, const rtk_type **described) {
    const rtk_type *old =
        event->type < in->types.count ? in->recording->schema.event_types.items[event->type] : NULL;
    if (old) event->type = in->types.items[event->type];
    if (event->type >= RTK_MAX_EVENT_TYPES) return true;
    const rtk_type *type = *described = rtk_sim_event_type(in->sim, event->type);
    if (!rtk_type_is_opaque(type) && (!rtk_type_is_opaque(old) || event->size == type->size)) {
        if (!rtk_array_reserve(&in->recording->allocator, &in->payload, type->size) || !in->payload.items)
            return rtk_fail_memory(in->error, "a recording's events");
        rtk_convert(type, memset(in->payload.items, 0, type->size), rtk_type_is_opaque(old) ? type : old,
                    event->data, 1);
        rtk_mend_bools(type, in->payload.items, type->size);
        event->data = in->payload.items;
        event->size = type->size;
    }
    rtk_error cause = {0};
    return rtk_sim_check_event(in->sim, event, &cause) || does_not_fit(in->recording, &cause, in->error);
}

static bool import_operation(void *user, const rtk_operation *operation) {
    importer *in = user;
    rtk_operation converted = *operation;
    const rtk_type *type = NULL;
    return (operation->type != RTK_OP_EVENT || convert_event(in, &converted.event, &type)) &&
           rtk_journal_apply(&in->journal, &converted, type, in->error);
}

static bool import_log(rtk_recording *recording, rtk_timeline *timeline, rtk_error *error) {
    importer in = {.recording = recording,
                   .sim = &timeline->desc.sim,
                   .journal = {.log = &timeline->log},
                   .error = error};
    const bool imported =
        match_event_types(&in) && rtk_journal_export(&recording->log, import_operation, &in);
    rtk_array_free(&recording->allocator, &in.types);
    rtk_array_free(&recording->allocator, &in.payload);
    return imported;
}

static rtk_tables compare_tables(const rtk_snapshot *ours, const rtk_snapshot *theirs, const char **lacking) {
    size_t count = 0;
    for (size_t i = 0; i < ours->regions.count; i++) count += !ours->regions.items[i].constant;
    rtk_tables tables = count == theirs->regions.count ? RTK_TABLES_SAME : RTK_TABLES_COVER;
    for (size_t i = 0; i < theirs->regions.count; i++) {
        const rtk_region *old = &theirs->regions.items[i], *now = rtk_snapshot_find(ours, old->name, i);
        *lacking = old->name;
        if (!now || !rtk_type_covers(now->type, old->type)) return RTK_TABLES_LACK;
        if (!rtk_type_equal(now->type, old->type)) tables = RTK_TABLES_COVER;
    }
    return tables;
}

static int64_t nearest_keyframe(void *user, int64_t tick) {
    const rtk_replay *replay = user;
    const rtk_stamps *keyframes = &replay->recording->lineage.keyframes;
    if (replay->tables != RTK_TABLES_SAME) return -1;
    const size_t count = rtk_stamps_before(
        keyframes,
        (replay->same_executable && replay->differs < 0 ? tick : RTK_MIN(tick, replay->agreed)) + 1);
    return count ? keyframes->items[count - 1].tick : -1;
}

bool rtk_replay_read_keyframe(rtk_replay *replay, const rtk_stamp *keyframe, rtk_error *error) {
    return rtk_recording_read_state(replay->recording, keyframe->value, &replay->keyframe, error) &&
           rtk_snapshot_convert(&replay->converted, &replay->shape, &replay->keyframe, false, error);
}

static bool load_keyframe(void *user, int64_t tick, rtk_error *error) {
    rtk_replay *replay = user;
    const rtk_stamps *keyframes = &replay->recording->lineage.keyframes;
    const bool loaded =
        rtk_replay_read_keyframe(replay, &keyframes->items[rtk_stamps_before(keyframes, tick)], error) &&
        rtk_snapshot_install(&replay->converted, &replay->timeline->desc.sim, error);
    if (!loaded) replay->timeline->seeds.limit = 0; /* so that recovering does without */
    return loaded;
}

static bool attach(rtk_recording *recording, rtk_timeline *timeline, rtk_error *error) {
    const rtk_snapshot empty = {.allocator = recording->allocator};
    rtk_replay *replay = recording->replay = rtk_allocate_zeroed(&recording->allocator, sizeof *replay);
    if (!replay) return rtk_fail_memory(error, "a replay");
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
    if (!rtk_snapshot_view(&replay->shape, &timeline->desc.sim, error) ||
        !import_log(recording, timeline, error))
        return false;
    for (size_t i = 0; i < replay->shape.regions.count; i++) replay->shape.regions.items[i].data = NULL;
    const char *lacking = "";
    replay->tables = compare_tables(&replay->shape, &recording->schema.shape, &lacking);
    replay->same_executable = recording->executable &&
                              recording->executable == rtk_code_identity(&timeline->desc.sim) &&
                              recording->constants == timeline->constant_hash;
    const rtk_log_branch *branch = rtk_log_active(&timeline->log);
    timeline->seeds =
        (rtk_seeds){nearest_keyframe, load_keyframe, replay, timeline->log.active, branch->end + 1};
    if (!recording->complete)
        timeline->untried = rtk_recording_get_info(recording).safe - recording->base_tick + 1;
    if (replay->tables == RTK_TABLES_LACK) {
        rtk_tell(&timeline->desc.reporter, RTK_ERROR_DATA,
                 "this build lacks some of %s in %s, so only that file's keyframes can be compared", lacking,
                 recording->records.name);
    }
    rtk_log_observe(&timeline->log, &replay->observer);
    return rtk_timeline_apply_events(timeline, false, error);
}

bool rtk_recording_replay(rtk_recording *recording, const char *program_name, const rtk_timeline_desc *desc,
                          rtk_timeline **timeline, rtk_error *error) {
    rtk_timeline_desc based = *desc;
    based.base_tick = recording->base_tick;
    *timeline = NULL;
    if (recording->replay)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a recording can have only one timeline; open it again");
    if (load_base(recording, program_name, &desc->sim, recording->base_tick == 0, error) &&
        rtk_timeline_create_at_base(&based, timeline, error) && attach(recording, *timeline, error))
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
