/* Copying a file's log into a timeline's. Event types are matched by name, and payloads field by field. An
 * event whose type is gone keeps its place as RTK_EVENT_DROPPED, so that the log keeps its structure. */
#include "recording/import.h"

#include "recording/other_build.h"
#include "state/convert.h"
#include "state/place.h"
#include "state/regions.h"
#include "state/setting.h"
#include "state/sim.h"

static uint32_t number_in_this_build(const rtk_sim *sim, const char *name, uint32_t number_in_file) {
    if (!sim->apply) return RTK_EVENT_DROPPED;
    if (!sim->event_type_count) return number_in_file;
    for (uint32_t i = 0; i < sim->event_type_count; i++)
        if (strcmp(sim->event_types[i]->name, name) == 0) return i;
    for (uint32_t i = 0; i < sim->event_type_count; i++)
        if (rtk_type_was_named(sim->event_types[i], name)) return i;
    return RTK_EVENT_DROPPED;
}

bool rtk_event_import_begin(rtk_event_import *import, rtk_recording *recording, const rtk_sim *sim,
                            rtk_losses *losses, rtk_error *error) {
    *import = (rtk_event_import){.recording = recording, .sim = sim, .losses = losses};
    const rtk_schema *schema = &import->recording->schema;
    for (uint32_t i = 0; i < schema->event_types.count; i++) {
        const uint32_t number = number_in_this_build(import->sim, schema->event_types.items[i]->name, i);
        if (!rtk_array_push(&import->recording->allocator, &import->type_numbers, number))
            return rtk_fail_memory(error, "a recording's events");
    }
    return true;
}

/* Whether `text` names a number in the file's own tables. */
static bool find_saved_place(rtk_recording *recording, const char *text, rtk_place *place) {
    const rtk_sim saved = rtk_snapshot_as_sim(&recording->schema.shape);
    return rtk_place_parse(&saved, &text, place, NULL) && !*text && place->scalar != RTK_ENTITY;
}

/* An event of rtk_timeline_set() names its place in text, and so needs no converting. It loses its value if
 * the place was in the file's tables, and is missing from this build's or too narrow there. */
static void check_setting(const rtk_event_import *import, const rtk_event *event) {
    const char *text, *spelling = NULL;
    rtk_value value = {0};
    rtk_place saved_place;
    if (!(rtk_setting_read(event, &text, &value) || rtk_setting_read_spelled(event, &text, &spelling)) ||
        !find_saved_place(import->recording, text, &saved_place))
        return;

    const rtk_field_path path = {.name = text};
    rtk_place place;
    if (!rtk_place_parse_one(import->sim, text, &place, NULL) || place.scalar == RTK_ENTITY ||
        rtk_sim_region(import->sim, place.region).constant ||
        (spelling ? !rtk_setting_parse(&place, spelling, (uint8_t[RTK_LONGEST_TEXT]){0}, NULL)
                  : place.text_size > 0)) {
        rtk_losses_note(import->losses, &path, RTK_LOSS_SETTING);
        return;
    }
    if (spelling) return;
    const rtk_value saved = rtk_value_as(value, saved_place.scalar);
    rtk_losses_note_if_changed(import->losses, &path, saved, rtk_value_as(saved, place.scalar));
}

/* Either table may be missing. */
static bool convert_payload(rtk_event_import *import, rtk_event *event, const rtk_type *saved_type,
                            const rtk_type *type, rtk_error *error) {
    if (rtk_type_is_opaque(saved_type) != rtk_type_is_opaque(type))
        rtk_losses_note(import->losses, &(rtk_field_path){.name = (saved_type ? saved_type : type)->name},
                        RTK_LOSS_TABLE);
    if (rtk_type_is_opaque(type)) return true;
    if (rtk_type_is_opaque(saved_type)) {
        if (event->size != type->size) return true; /* the simulation will refuse it */
        saved_type = type;
    }

    rtk_bytes *payload = &import->payload;
    if (!rtk_array_reserve(&import->recording->allocator, payload, type->size) || !payload->items)
        return rtk_fail_memory(error, "a recording's events");
    memset(payload->items, 0, type->size);
    rtk_convert(type, payload->items, saved_type, event->data, 1, type->name, import->losses);
    rtk_mend_bools(type, payload->items, type->size);
    event->data = payload->items;
    event->size = type->size;
    return true;
}

bool rtk_event_import_convert(void *user, rtk_event *event, rtk_error *error) {
    rtk_event_import *import = user;
    if (!rtk_schema_admits_event(&import->recording->schema, event))
        return rtk_fail(error, RTK_ERROR_DATA,
                        "an event has a type or a size that its file does not describe");

    const rtk_type *saved_type = NULL;
    if (event->type < import->type_numbers.count) {
        saved_type = import->recording->schema.event_types.items[event->type];
        event->type = import->type_numbers.items[event->type];
        if (event->type == RTK_EVENT_DROPPED)
            rtk_losses_note(import->losses, &(rtk_field_path){.name = saved_type->name}, RTK_LOSS_EVENT_TYPE);
    }
    if (event->type == RTK_EVENT_SET) check_setting(import, event);
    if (event->type >= RTK_MAX_EVENT_TYPES) return true;

    return convert_payload(import, event, saved_type, rtk_sim_event_type(import->sim, event->type), error);
}

void rtk_event_import_free(rtk_event_import *import) {
    rtk_array_free(&import->recording->allocator, &import->type_numbers);
    rtk_array_free(&import->recording->allocator, &import->payload);
}

static bool convert_and_check(void *user, rtk_event *event, rtk_error *error) {
    const rtk_event_import *import = user;
    if (!rtk_event_import_convert(user, event, error)) return false;

    rtk_error cause;
    return event->type >= RTK_MAX_EVENT_TYPES || rtk_sim_check_event(import->sim, event, &cause) ||
           rtk_recording_does_not_fit(import->recording, &cause, error);
}

bool rtk_recording_import_log(rtk_recording *recording, rtk_timeline *timeline, rtk_losses *losses,
                              rtk_error *error) {
    rtk_event_import import;
    const bool imported =
        rtk_event_import_begin(&import, recording, rtk_timeline_sim(timeline), losses, error) &&
        rtk_timeline_import(timeline, recording->journal, convert_and_check, &import, error);
    rtk_event_import_free(&import);
    return imported;
}
