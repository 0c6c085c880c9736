/* diff: where two recordings part. */
#include "tool.h"

#include "state/convert.h"

enum { MOST_FIELDS = 20 };

static json_t *pair(json_t *first, json_t *second) {
    return json_pack("{so so}", "first", first ? first : json_null(), "second",
                     second ? second : json_null());
}

/* Takes over the value, which may be NULL for no difference. */
static void note(json_t *findings, const char *name, json_t *value) {
    if (value) json_object_set_new(findings, name, value);
}

static json_t *unless_equal(json_t *first, json_t *second) {
    if (!json_equal(first, second)) return pair(first, second);
    json_decref(first);
    json_decref(second);
    return NULL;
}

/* A later base already has its tick's events in it. */
static size_t first_shared_event(const rtk_recording *own, const rtk_recording *other) {
    return own->base_tick < other->base_tick ? rtk_journal_events_before(own->journal, other->base_tick + 1)
                                             : 0;
}

static json_t *first_differing_event(const rtk_recording *a, const rtk_recording *b) {
    const size_t count_a = rtk_journal_get_status(a->journal).events;
    const size_t count_b = rtk_journal_get_status(b->journal).events;
    json_t *found = NULL;
    for (size_t i = first_shared_event(a, b), j = first_shared_event(b, a);
         !found && (i < count_a || j < count_b); i++, j++)
        found = unless_equal(tool_event(a, i), tool_event(b, j));
    return found;
}

static bool hash_alike(const rtk_snapshot *a, const rtk_snapshot *b) {
    bool alike = a->regions.count == b->regions.count;
    for (size_t i = 0; alike && i < a->regions.count; i++) {
        const rtk_region *other = rtk_snapshot_find(b, a->regions.items[i].name, i);
        alike = other && rtk_type_equal(a->regions.items[i].type, other->type);
    }
    return alike;
}

static json_t *first_differing_hash(const rtk_recording *a, const rtk_recording *b) {
    for (size_t i = 0; i < a->lineage.hashes.count; i++)
        for (int64_t tick = a->lineage.hashes.items[i].first; tick <= a->lineage.hashes.items[i].tick;
             tick++) {
            const rtk_stored_hash x = rtk_lineage_hash(&a->lineage, tick),
                                  y = rtk_lineage_hash(&b->lineage, tick);
            if ((x.value ^ y.value) & x.known & y.known) return json_pack("{sI}", "tick", (json_int_t)tick);
        }
    return NULL;
}

static bool list_field(void *list, const rtk_difference *difference) {
    json_array_append_new(list, json_pack("{so ss ss}", "place",
                                          tool_text(difference->place, sizeof difference->place), "first",
                                          difference->first, "second", difference->second));
    return json_array_size(list) < MOST_FIELDS;
}

static bool compare_states(rtk_recording *const files[2], const uint64_t offsets[2], int64_t tick,
                           json_t *findings, rtk_error *error) {
    rtk_snapshot a = {0}, b = {0};
    json_t *list = json_array();
    const bool fine = rtk_recording_read_state(files[0], offsets[0], &a, error) &&
                      rtk_recording_read_state(files[1], offsets[1], &b, error) &&
                      rtk_snapshot_diff(&a, &b, list_field, list, error);
    if (json_array_size(list))
        note(findings, "state", json_pack("{sI sO}", "tick", (json_int_t)tick, "fields", list));
    json_decref(list);
    rtk_snapshot_free(&a);
    rtk_snapshot_free(&b);
    return fine;
}

static bool find_differing_state(rtk_recording *const files[2], json_t *findings, rtk_error *error) {
    const rtk_recording *a = files[0], *b = files[1];
    const rtk_stamps *ours = &a->lineage.keyframes, *theirs = &b->lineage.keyframes;
    int64_t shared = RTK_MAX(a->base_tick, b->base_tick);
    bool fine =
        a->base_tick != b->base_tick ||
        compare_states(files, (uint64_t[]){a->base_offset, b->base_offset}, a->base_tick, findings, error);
    for (size_t i = 0; fine && i < ours->count && !json_object_get(findings, "state"); i++) {
        const int64_t tick = ours->items[i].tick;
        const size_t j = rtk_stamps_before(theirs, tick);
        if (j < theirs->count && theirs->items[j].tick == tick) {
            fine = compare_states(files, (uint64_t[]){ours->items[i].value, theirs->items[j].value}, tick,
                                  findings, error);
            shared = tick;
        }
    }
    if (fine && !json_object_get(findings, "state") &&
        shared < RTK_MIN(rtk_recording_get_info(a).end, rtk_recording_get_info(b).end))
        fprintf(stderr,
                "retick: the files share no keyframe after tick %" PRId64
                ", so no later fields were compared\n",
                shared);
    return fine;
}

static void print_pair(const char *label, json_t *both) {
    printf("%s\n  first:  ", label);
    tool_print_json(json_incref(json_object_get(both, "first")));
    printf("  second: ");
    tool_print_json(json_incref(json_object_get(both, "second")));
}

static void print_findings(json_t *findings) {
    static const char *const pairs[][2] = {{"program", "The programs differ"},
                                           {"base", "The first ticks differ"},
                                           {"ticks", "The last ticks differ"},
                                           {"event", "The first differing event"}};
    for (size_t i = 0; i < RTK_COUNT(pairs); i++)
        if (json_object_get(findings, pairs[i][0]))
            print_pair(pairs[i][1], json_object_get(findings, pairs[i][0]));
    json_t *hash = json_object_get(findings, "hash"), *state = json_object_get(findings, "state"),
           *fields = json_object_get(state, "fields");
    if (hash)
        printf("The hashes first differ at tick %" JSON_INTEGER_FORMAT "\n",
               json_integer_value(json_object_get(hash, "tick")));
    if (state)
        printf("The first differing keyframe is at tick %" JSON_INTEGER_FORMAT "\n",
               json_integer_value(json_object_get(state, "tick")));
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *field = json_array_get(fields, i);
        rtk_error line;
        rtk_fail(&line, RTK_OK, "  %s: %s, %s", json_string_value(json_object_get(field, "place")),
                 json_string_value(json_object_get(field, "first")),
                 json_string_value(json_object_get(field, "second")));
        puts(line.message);
    }
    if (json_array_size(fields) == MOST_FIELDS) printf("  (only the first %d are shown)\n", MOST_FIELDS);
    if (!json_object_size(findings)) puts("No difference in what could be compared.");
}

static int compare(tool_job *job, rtk_recording *const files[2], json_t *findings) {
    const rtk_recording *a = files[0], *b = files[1];
    note(findings, "program",
         unless_equal(tool_text(a->name, RTK_MAX_TEXT), tool_text(b->name, RTK_MAX_TEXT)));
    note(findings, "base", unless_equal(json_integer(a->base_tick), json_integer(b->base_tick)));
    note(findings, "ticks",
         unless_equal(json_integer(rtk_recording_get_info(a).end),
                      json_integer(rtk_recording_get_info(b).end)));
    note(findings, "event", first_differing_event(a, b));
    if (hash_alike(&a->schema.shape, &b->schema.shape))
        note(findings, "hash", first_differing_hash(a, b));
    else
        fprintf(stderr, "retick: the field tables differ, so only events and keyframes are compared\n");
    if (!json_object_get(findings, "program") && !find_differing_state(files, findings, &job->error))
        return RTK_EXIT_FAILURE;
    const bool same = !json_object_size(findings);
    if (job->json) {
        json_object_set_new(findings, "same", json_boolean(same));
        tool_print_json(json_incref(findings));
    } else {
        print_findings(findings);
    }
    return same ? RTK_EXIT_OK : RTK_EXIT_DIFFERENCE;
}

int tool_diff(tool_job *job) {
    rtk_recording *first = tool_open(job, job->paths[0], (rtk_reading){0}),
                  *second = first ? tool_open(job, job->paths[1], (rtk_reading){0}) : NULL;
    json_t *findings = json_object();
    const int status = second ? compare(job, (rtk_recording *[]){first, second}, findings) : RTK_EXIT_FAILURE;
    json_decref(findings);
    rtk_recording_close(first);
    rtk_recording_close(second);
    return status;
}
