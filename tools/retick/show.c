/* info, events and state. */
#include "tool.h"

#include "state/regions.h"
#include "state/value.h"

static void print(const tool_job *job, json_t *value) {
    if (job->json)
        tool_print_json(value);
    else
        tool_print_lines("", value);
}

static json_t *list_branches(const rtk_recording *recording) {
    json_t *list = json_array();
    const rtk_journal_status log = rtk_journal_get_status(recording->journal);
    for (uint32_t i = 0; i < log.branch_count; i++) {
        rtk_branch branch;
        if (rtk_journal_branch(recording->journal, i, &branch))
            json_array_append_new(list,
                                  json_pack("{so sI sI sb}", "name", tool_text(branch.name, RTK_NAME_SIZE),
                                            "fork", (json_int_t)branch.fork, "end", (json_int_t)branch.end,
                                            "active", i == log.branch));
    }
    return list;
}

static json_t *list_bookmarks(const rtk_recording *recording) {
    json_t *list = json_array();
    rtk_bookmark mark;
    for (size_t i = 0; rtk_journal_bookmark(recording->journal, i, &mark); i++) {
        json_array_append_new(list, json_pack("{so sI}", "name", tool_text(mark.name, RTK_NAME_SIZE), "tick",
                                              (json_int_t)mark.tick));
    }
    return list;
}

int tool_info(tool_job *job) {
    rtk_recording *recording = tool_open(job, job->paths[0], (rtk_reading){0});
    if (!recording) return RTK_EXIT_FAILURE;
    const rtk_recording_info info = rtk_recording_get_info(recording);
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, info.program.seed);
    print(job, json_pack("{so so si si so sI sI sI sb sI sI so so}", "program",
                         tool_text(info.program.name, RTK_MAX_TEXT), "build",
                         tool_text(info.program.build, RTK_MAX_TEXT), "format",
                         (int)recording->records.version, "tick_rate", (int)info.program.tick_rate, "seed",
                         info.program.seed > INT64_MAX ? json_string(seed)
                                                       : json_integer((json_int_t)info.program.seed),
                         "base", (json_int_t)info.base, "ticks", (json_int_t)info.end, "events",
                         (json_int_t)info.events, "complete", info.complete, "keyframes",
                         (json_int_t)info.keyframes, "bytes", (json_int_t)info.bytes, "branches",
                         job->json ? list_branches(recording) : json_integer((json_int_t)info.branches),
                         "bookmarks", list_bookmarks(recording)));
    rtk_recording_close(recording);
    return RTK_EXIT_OK;
}

static void print_event_line(json_t *event) {
    printf("tick %" JSON_INTEGER_FORMAT "  source %" JSON_INTEGER_FORMAT "  ",
           json_integer_value(json_object_get(event, "tick")),
           json_integer_value(json_object_get(event, "source")));
    tool_print_inline(json_incref(json_object_get(event, "type")));
    printf("  ");
    tool_print_json(json_incref(json_object_get(event, "data")));
    json_decref(event);
}

int tool_events(tool_job *job) {
    rtk_recording *recording = tool_open(job, job->paths[0], (rtk_reading){0});
    if (!recording) return RTK_EXIT_FAILURE;
    if (job->json) printf("[");
    const size_t count = rtk_journal_get_status(recording->journal).events;
    for (size_t i = 0; i < count && !ferror(stdout); i++) {
        if (job->json) printf("%s\n", i ? "," : "");
        (job->json ? tool_print_inline : print_event_line)(tool_event(recording, i));
    }
    if (job->json) printf("\n]\n");
    rtk_recording_close(recording);
    return RTK_EXIT_OK;
}

/* A row at a time, so that memory does not follow the size of the text. */
static void print_region(const tool_job *job, const rtk_snapshot *state, size_t index) {
    const rtk_region *region = &state->regions.items[index];
    const rtk_entity *entities;
    const bool has_entities = rtk_snapshot_entities(state, index, &entities);
    const size_t stride = rtk_type_is_opaque(region->type) ? region->size : region->type->size;
    const bool is_list = has_entities || region->size != stride;
    if (job->json && is_list) printf(has_entities ? "{" : "[");
    for (size_t row = 0; (is_list ? row * stride < region->size : !row) && !ferror(stdout); row++) {
        char label[RTK_VALUE_TEXT] = "";
        if (is_list) snprintf(label, sizeof label, "[%zu]", row);
        if (has_entities) rtk_entity_text(entities[row], label);
        json_t *value = tool_value(region->type, (const uint8_t *)region->data + row * stride, stride);
        rtk_error path;
        rtk_fail(&path, RTK_OK, "%s%s", region->name, label);
        if (!job->json) {
            tool_print_lines(path.message, value);
            continue;
        }
        if (row) printf(",\n");
        if (has_entities) printf("\"%s\": ", label);
        tool_print_inline(value);
    }
    if (job->json && is_list) printf(has_entities ? "}" : "]");
}

static void print_state(const tool_job *job, const rtk_snapshot *state, int64_t tick) {
    printf(job->json ? "{\"tick\": %" PRId64 ", \"state\": {" : "tick = %" PRId64 "\n", tick);
    for (size_t i = 0, shown = 0; i < state->regions.count; i++) {
        if (rtk_region_is_bookkeeping(&state->regions.items[i])) continue;
        if (job->json) {
            printf("%s\n", shown++ ? "," : "");
            tool_print_inline(tool_text(state->regions.items[i].name, RTK_MAX_TEXT));
            printf(": ");
        }
        print_region(job, state, i);
    }
    if (job->json) printf("\n}}\n");
}

int tool_state(tool_job *job) {
    rtk_recording *recording = tool_open(job, job->paths[0], (rtk_reading){0});
    if (!recording) return RTK_EXIT_FAILURE;
    const rtk_recording_info info = rtk_recording_get_info(recording);
    const rtk_stamps *keyframes = &recording->lineage.keyframes;
    const int64_t tick = job->tick < 0 ? info.end : job->tick;
    rtk_snapshot state = {0};
    bool fine = (tick >= info.base && tick <= info.end) ||
                rtk_fail(&job->error, RTK_ERROR_ARGUMENT,
                         "there is no tick %" PRId64 ": the recording runs from %" PRId64 " to %" PRId64,
                         tick, info.base, info.end);
    const size_t count = fine ? rtk_stamps_before(keyframes, tick + 1) : 0;
    fine = fine && rtk_recording_read_state(
                       recording, count ? keyframes->items[count - 1].value : recording->base_offset, &state,
                       &job->error);
    if (fine) print_state(job, &state, count ? keyframes->items[count - 1].tick : info.base);
    rtk_snapshot_free(&state);
    rtk_recording_close(recording);
    return fine ? RTK_EXIT_OK : RTK_EXIT_FAILURE;
}
