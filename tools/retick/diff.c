/* The command `diff`, which finds where two recordings part.
 *
 * Each kind of difference becomes one member of a JSON object, the findings. That object is then printed as
 * it is, or as sentences. */
#include "json.h"
#include "print.h"
#include "tool.h"

#include "recording/other_build.h"

enum { MAX_LISTED_FIELDS = 20 };

typedef struct {
    rtk_recording *first, *second;
    json_t *findings;
    rtk_error *error;
} file_comparison;

/* Takes over the value, which is NULL for no difference. */
static void add_finding(file_comparison *files, const char *name, json_t *value) {
    if (value) json_object_set_new(files->findings, name, value);
}

static bool has_finding(const file_comparison *files, const char *name) {
    return json_object_get(files->findings, name) != NULL;
}

/* Takes over both values, either of which may be NULL. Gives NULL if they are equal. */
static json_t *pair_unless_equal(json_t *first, json_t *second) {
    if (!json_equal(first, second))
        return json_pack("{so so}", "first", first ? first : json_null(), "second",
                         second ? second : json_null());
    json_decref(first);
    json_decref(second);
    return NULL;
}

/* Events and hashes. */

/* A later base already has its tick's events in it. */
static size_t first_shared_event(const rtk_recording *own, const rtk_recording *other) {
    if (own->base_tick >= other->base_tick) return 0;
    return rtk_journal_events_before(own->journal, other->base_tick + 1);
}

static json_t *first_differing_event(const rtk_recording *first, const rtk_recording *second) {
    const size_t first_count = rtk_journal_get_status(first->journal).events;
    const size_t second_count = rtk_journal_get_status(second->journal).events;
    size_t in_first = first_shared_event(first, second);
    size_t in_second = first_shared_event(second, first);

    json_t *found = NULL;
    while (!found && (in_first < first_count || in_second < second_count))
        found = pair_unless_equal(tool_event(first, in_first++), tool_event(second, in_second++));
    return found;
}

static json_t *first_differing_hash(const rtk_lineage *first, const rtk_lineage *second) {
    for (size_t i = 0; i < first->hashes.count; i++) {
        const rtk_stamp *run = &first->hashes.items[i];
        for (int64_t tick = run->first_tick; tick <= run->tick; tick++) {
            const rtk_stored_hash in_first = rtk_lineage_hash(first, tick);
            const rtk_stored_hash in_second = rtk_lineage_hash(second, tick);
            const uint64_t known_in_both = in_first.known & in_second.known;
            if ((in_first.value ^ in_second.value) & known_in_both)
                return json_pack("{sI}", "tick", (json_int_t)tick);
        }
    }
    return NULL;
}

/* Field tables. */

typedef struct {
    json_t *by_path;
    const char *const *descriptions; /* for each rtk_mismatch_cause */
} mismatch_list;

static bool list_mismatch(void *user, const rtk_mismatch *mismatch) {
    mismatch_list *list = user;
    json_t *path = tool_text(mismatch->path, sizeof mismatch->path);
    json_object_set_new(list->by_path, json_string_value(path),
                        json_string(list->descriptions[mismatch->cause]));
    json_decref(path);
    return true;
}

/* An object that says of each field why it cannot be compared in full, or NULL if all can. */
static json_t *mismatched_fields(const rtk_snapshot *first, const rtk_snapshot *second) {
    static const char *const of_first[] = {[RTK_MISMATCH_MISSING] = "only in the first",
                                           [RTK_MISMATCH_RETYPED] = "of another type in each",
                                           [RTK_MISMATCH_SHORTER] = "has elements that only one file has"};
    const char *const of_second[] = {[RTK_MISMATCH_MISSING] = "only in the second",
                                     [RTK_MISMATCH_RETYPED] = of_first[RTK_MISMATCH_RETYPED],
                                     [RTK_MISMATCH_SHORTER] = of_first[RTK_MISMATCH_SHORTER]};
    json_t *by_path = json_object();
    rtk_visit_mismatches(second, first, list_mismatch, &(mismatch_list){by_path, of_first});
    rtk_visit_mismatches(first, second, list_mismatch, &(mismatch_list){by_path, of_second});
    if (json_object_size(by_path)) return by_path;

    json_decref(by_path);
    return NULL;
}

/* States. */

typedef struct {
    json_t *fields;
    rtk_snapshot *second;
} field_list;

static bool list_field(void *user, const rtk_difference *converted) {
    field_list *list = user;
    rtk_difference difference = *converted;
    rtk_show_unconverted(&difference, list->second);
    json_array_append_new(list->fields, json_pack("{so ss ss}", "place",
                                                  tool_text(difference.place, sizeof difference.place),
                                                  "first", difference.first, "second", difference.second));
    return json_array_size(list->fields) < MAX_LISTED_FIELDS;
}

/* The offsets are those of a state of `tick` in each file. */
static bool compare_states(file_comparison *files, int64_t tick, uint64_t first_offset,
                           uint64_t second_offset) {
    rtk_snapshot first = {0};
    rtk_snapshot second = {0};
    field_list list = {json_array(), &second};
    const bool compared = rtk_recording_read_state(files->first, first_offset, &first, files->error) &&
                          rtk_recording_read_state(files->second, second_offset, &second, files->error) &&
                          rtk_snapshot_diff(&first, &second, list_field, &list, files->error);
    if (json_array_size(list.fields))
        add_finding(files, "state", json_pack("{sI sO}", "tick", (json_int_t)tick, "fields", list.fields));

    json_decref(list.fields);
    rtk_snapshot_free(&first);
    rtk_snapshot_free(&second);
    return compared;
}

/* Goes through the ticks of which both files have a state, up to the first at which those differ. */
static bool find_differing_state(file_comparison *files) {
    const rtk_recording *first = files->first;
    const rtk_recording *second = files->second;
    if (first->base_tick == second->base_tick &&
        !compare_states(files, first->base_tick, first->base_offset, second->base_offset))
        return false;

    int64_t last_compared = RTK_MAX(first->base_tick, second->base_tick);
    for (size_t i = 0; i < first->lineage.keyframes.count && !has_finding(files, "state"); i++) {
        const rtk_stamp *in_first = &first->lineage.keyframes.items[i];
        const rtk_stamp *in_second = rtk_lineage_last_keyframe(&second->lineage, in_first->tick);
        if (!in_second || in_second->tick != in_first->tick) continue;

        if (!compare_states(files, in_first->tick, in_first->value, in_second->value)) return false;
        last_compared = in_first->tick;
    }

    const int64_t shared_end = RTK_MIN(rtk_recording_get_info(first).end, rtk_recording_get_info(second).end);
    if (!has_finding(files, "state") && last_compared < shared_end)
        fprintf(stderr,
                "retick: the files share no keyframe after tick %" PRId64
                ", so no later fields were compared\n",
                last_compared);
    return true;
}

static json_t *hash_text(uint64_t hash) { return json_sprintf("%016" PRIx64, hash); }

static bool find_differences(file_comparison *files) {
    const rtk_recording *first = files->first;
    const rtk_recording *second = files->second;
    add_finding(
        files, "program",
        pair_unless_equal(tool_text(first->name, RTK_MAX_TEXT), tool_text(second->name, RTK_MAX_TEXT)));
    add_finding(files, "constants",
                pair_unless_equal(hash_text(first->constants_hash), hash_text(second->constants_hash)));
    add_finding(files, "base",
                pair_unless_equal(json_integer(first->base_tick), json_integer(second->base_tick)));
    add_finding(files, "ticks",
                pair_unless_equal(json_integer(rtk_recording_get_info(first).end),
                                  json_integer(rtk_recording_get_info(second).end)));
    add_finding(files, "event", first_differing_event(first, second));

    if (rtk_compare_tables(&first->schema.shape, &second->schema.shape) == RTK_TABLES_SAME)
        add_finding(files, "hash", first_differing_hash(&first->lineage, &second->lineage));
    else
        fprintf(stderr, "retick: the field tables differ, so only events and keyframes are compared\n");

    if (has_finding(files, "program")) return true;
    add_finding(files, "tables", mismatched_fields(&first->schema.shape, &second->schema.shape));
    return find_differing_state(files);
}

/* The findings as sentences. Each function prints nothing for a finding that is NULL. */

static void print_pair(const char *heading, json_t *pair) {
    if (!pair) return;
    printf("%s\n  first:  ", heading);
    tool_print_json(json_incref(json_object_get(pair, "first")));
    printf("  second: ");
    tool_print_json(json_incref(json_object_get(pair, "second")));
}

static void print_tick(const char *heading, json_t *finding) {
    if (finding)
        printf("%s %" JSON_INTEGER_FORMAT "\n", heading,
               json_integer_value(json_object_get(finding, "tick")));
}

static void print_mismatches(json_t *by_path) {
    if (by_path) puts("These differ in the field tables, so their values could not be compared in full");
    for (void *at = json_object_iter(by_path); at; at = json_object_iter_next(by_path, at))
        puts(tool_format("  %s: %s", json_object_iter_key(at), json_string_value(json_object_iter_value(at)))
                 .message);
}

static void print_fields(json_t *fields) {
    for (size_t i = 0; i < json_array_size(fields); i++) {
        json_t *field = json_array_get(fields, i);
        const char *place = json_string_value(json_object_get(field, "place"));
        const char *first = json_string_value(json_object_get(field, "first"));
        const char *second = json_string_value(json_object_get(field, "second"));
        puts(tool_format("  %s: %s, %s", place, first, second).message);
    }
    if (json_array_size(fields) == MAX_LISTED_FIELDS)
        printf("  (only the first %d are shown)\n", MAX_LISTED_FIELDS);
}

static void print_findings(json_t *findings) {
    if (!json_object_size(findings)) puts("No difference in what could be compared.");
    print_pair("The programs differ", json_object_get(findings, "program"));
    print_pair("The hashes of the constant regions differ", json_object_get(findings, "constants"));
    print_mismatches(json_object_get(findings, "tables"));
    print_pair("The first ticks differ", json_object_get(findings, "base"));
    print_pair("The last ticks differ", json_object_get(findings, "ticks"));
    print_pair("The first differing event", json_object_get(findings, "event"));
    print_tick("The hashes first differ at tick", json_object_get(findings, "hash"));

    json_t *state = json_object_get(findings, "state");
    print_tick("The first differing keyframe is at tick", state);
    print_fields(json_object_get(state, "fields"));
}

static int report(const tool_job *job, json_t *findings) {
    const bool is_same = !json_object_size(findings);
    if (job->json) {
        json_object_set_new(findings, "same", json_boolean(is_same));
        tool_print_json(json_incref(findings));
    } else {
        print_findings(findings);
    }
    return is_same ? RTK_EXIT_OK : RTK_EXIT_DIFFERENCE;
}

int tool_diff(tool_job *job) {
    file_comparison files = {.findings = json_object(), .error = &job->error};
    files.first = tool_open(job, job->paths[0], (rtk_reading){0});
    if (files.first) files.second = tool_open(job, job->paths[1], (rtk_reading){0});

    const int status =
        files.second && find_differences(&files) ? report(job, files.findings) : RTK_EXIT_FAILURE;

    json_decref(files.findings);
    rtk_recording_close(files.first);
    rtk_recording_close(files.second);
    return status;
}
