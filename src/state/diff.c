/* The differences between two states, by entity and field. The second is first converted to the tables of the
 * first, if they differ. Rows that have entities are then matched by sorting both sides and merging. */
#include "state/diff.h"

#include "state/compare.h"
#include "state/convert.h"
#include "state/convert_state.h"
#include "state/leaves.h"
#include "state/place.h"
#include "state/regions.h"
#include "state/text.h"

#include <stdio.h>
#include <stdlib.h>

/* How many bytes are compared at once. It ends between leaves, and bounds the search after each difference.
 */
enum { PIECE = 4096 };

typedef struct {
    rtk_difference_visitor *visit;
    void *user;
    size_t most; /* to tell in one region */
    bool includes_cosmetic;
    bool has_found_any;
    bool has_heard_enough; /* the visitor has returned false */

    /* The region in hand, in each state. */
    const rtk_region *first, *second;
    rtk_extents extents; /* of the first */
    size_t told;
} comparison;

static bool goes_on(const comparison *job) { return !job->has_heard_enough && job->told < job->most; }

static void tell(comparison *job, rtk_difference *difference) {
    difference->region = job->first->name;
    job->has_found_any = true;
    job->has_heard_enough = !job->visit(job->user, difference);
    job->told++;
}

/* Of a long text, it shows the part around the byte at `focus`. */
static void spell(rtk_field_entry entry, const uint8_t *row, size_t focus, char *text, size_t text_size) {
    if (entry.text_size)
        rtk_text_spell(row + entry.offset, entry.text_size, focus - entry.offset, text, text_size);
    else
        rtk_field_entry_spell(entry, row, text, text_size);
}

/* `size` bytes from an offset in each region, at which a row begins. */
static void compare_bytes(comparison *job, size_t first_offset, size_t second_offset, size_t size,
                          rtk_entity entity) {
    const rtk_type *type = job->first->type;
    for (size_t at = 0; at < size && goes_on(job);) {
        const uint8_t *first = (const uint8_t *)job->first->data + first_offset;
        const uint8_t *second = (const uint8_t *)job->second->data + second_offset;
        const size_t end = RTK_MIN(size, (at / PIECE + 1) * PIECE);
        at += rtk_first_difference(type, at, first + at, second + at, end - at);
        if (at == end) continue;

        const rtk_field_entry entry = rtk_type_entry_at(type, at);
        rtk_difference difference = {.entity = entity};
        rtk_region_name_place(job->first, job->extents, entity, first_offset + at, difference.place,
                              sizeof difference.place);
        if (entry.text_size) rtk_drop_last_index(difference.place);
        spell(entry, first, at, difference.first, sizeof difference.first);
        spell(entry, second, at, difference.second, sizeof difference.second);
        tell(job, &difference);

        at = entry.offset + (entry.text_size ? entry.text_size : rtk_scalar_size(entry.scalar));
    }
}

/* For a region without entities, whose rows are matched by index. */
static void compare_rows(comparison *job) {
    if (job->first->size != job->second->size) {
        const size_t unit = rtk_type_is_opaque(job->first->type) ? 1 : job->first->type->size;
        rtk_difference difference = {.region = NULL};
        snprintf(difference.place, sizeof difference.place, "the size of %s", job->first->name);
        snprintf(difference.first, sizeof difference.first, "%zu", job->first->size / unit);
        snprintf(difference.second, sizeof difference.second, "%zu", job->second->size / unit);
        tell(job, &difference);
    }
    compare_bytes(job, 0, 0, RTK_MIN(job->first->size, job->second->size), (rtk_entity){0});
}

static void tell_presence(comparison *job, rtk_entity entity, bool is_in_first) {
    rtk_difference difference = {.entity = entity};
    char label[RTK_VALUE_TEXT];
    rtk_entity_text(entity, label);
    snprintf(difference.place, sizeof difference.place, "%s%s", job->first->name, label);
    snprintf(difference.first, sizeof difference.first, "%s", is_in_first ? "alive" : "absent");
    snprintf(difference.second, sizeof difference.second, "%s", is_in_first ? "absent" : "alive");
    tell(job, &difference);
}

typedef struct {
    uint64_t key; /* the entity, with its index in the high half so as to sort by that */
    size_t row;
} keyed_row;

static rtk_entity entity_of(keyed_row row) {
    return (rtk_entity){(uint32_t)(row.key >> 32), (uint32_t)row.key};
}

static int compare_keys(const void *first, const void *second) {
    const keyed_row *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static void sort_rows(keyed_row *rows, const rtk_entity *entities, size_t count) {
    for (size_t i = 0; i < count; i++)
        rows[i] = (keyed_row){(uint64_t)entities[i].index << 32 | entities[i].generation, i};
    qsort(rows, count, sizeof *rows, compare_keys);
}

static void merge_rows(comparison *job, const keyed_row *first, size_t first_count, const keyed_row *second,
                       size_t second_count) {
    const size_t size = job->first->type->size;
    for (size_t i = 0, j = 0; (i < first_count || j < second_count) && goes_on(job);) {
        const int order = i == first_count ? 1 : j == second_count ? -1 : compare_keys(&first[i], &second[j]);
        if (order < 0) {
            tell_presence(job, entity_of(first[i++]), true);
        } else if (order > 0) {
            tell_presence(job, entity_of(second[j++]), false);
        } else {
            compare_bytes(job, first[i].row * size, second[j].row * size, size, entity_of(first[i]));
            i++;
            j++;
        }
    }
}

/* `first` and `second` have the entity of each row. False if memory runs out. */
static bool compare_entities(comparison *job, const rtk_allocator *allocator, const rtk_entity *first,
                             const rtk_entity *second) {
    const size_t size = job->first->type->size;
    const size_t first_count = job->first->size / size;
    const size_t second_count = job->second->size / size;
    const bool are_in_step = first_count == second_count &&
                             (!first_count || memcmp(first, second, first_count * sizeof *first) == 0);
    if (are_in_step) {
        for (size_t i = 0; i < first_count && goes_on(job); i++)
            compare_bytes(job, i * size, i * size, size, first[i]);
        return true;
    }

    const size_t bytes = (first_count + second_count) * sizeof(keyed_row);
    keyed_row *rows = rtk_allocate_zeroed(allocator, bytes);
    if (!rows) return false;
    sort_rows(rows, first, first_count);
    sort_rows(rows + first_count, second, second_count);
    merge_rows(job, rows, first_count, rows + first_count, second_count);
    rtk_free(allocator, rows, bytes);
    return true;
}

/* Either the lists of handles, or all the other regions. False if memory runs out. */
static bool compare_regions(comparison *job, const rtk_snapshot *first, const rtk_snapshot *second,
                            bool bookkeeping) {
    for (size_t i = 0; i < first->regions.count && !job->has_heard_enough; i++) {
        job->first = &first->regions.items[i];
        job->second = &second->regions.items[i];
        job->extents = rtk_snapshot_extents(first, i);
        job->told = 0;
        if (job->first->local_ || (job->first->cosmetic && !job->includes_cosmetic)) continue;
        if (job->first->constant || rtk_region_is_bookkeeping(job->first) != bookkeeping) continue;

        const rtk_entity *in_first, *in_second;
        if (!rtk_snapshot_entities(first, i, &in_first) || !rtk_snapshot_entities(second, i, &in_second))
            compare_rows(job);
        else if (!compare_entities(job, &first->allocator, in_first, in_second))
            return false;
    }
    return true;
}

/* Lists of handles only repeat what the entities have shown, if they have shown anything. */
static bool compare_states(comparison *job, const rtk_snapshot *first, const rtk_snapshot *second,
                           rtk_error *error) {
    const bool is_done = compare_regions(job, first, second, false) &&
                         (job->has_found_any || compare_regions(job, first, second, true));
    return is_done || rtk_fail_memory(error, "a comparison");
}

static bool have_one_shape(const rtk_snapshot *a, const rtk_snapshot *b) {
    bool same = a->regions.count == b->regions.count;
    for (size_t i = 0; same && i < a->regions.count; i++)
        same = strcmp(a->regions.items[i].name, b->regions.items[i].name) == 0 &&
               a->regions.items[i].cosmetic == b->regions.items[i].cosmetic &&
               rtk_type_equal(a->regions.items[i].type, b->regions.items[i].type);
    return same;
}

static bool compare_any_states(comparison job, const rtk_snapshot *first, const rtk_snapshot *second,
                               rtk_error *error) {
    if (have_one_shape(first, second)) return compare_states(&job, first, second, error);

    job.includes_cosmetic = false; /* converting drops it */
    rtk_snapshot converted = {.allocator = first->allocator};
    const bool is_done = rtk_snapshot_convert(&converted, first, second, true, error) &&
                         compare_states(&job, first, &converted, error);
    rtk_snapshot_free(&converted);
    return is_done;
}

bool rtk_snapshot_diff_some(const rtk_snapshot *first, const rtk_snapshot *second, size_t most,
                            rtk_difference_visitor *visit, void *user, rtk_error *error) {
    assert(most > 0);
    const comparison job = {.visit = visit, .user = user, .most = most, .includes_cosmetic = true};
    return compare_any_states(job, first, second, error);
}

bool rtk_snapshot_diff(const rtk_snapshot *first, const rtk_snapshot *second, rtk_difference_visitor *visit,
                       void *user, rtk_error *error) {
    return rtk_snapshot_diff_some(first, second, SIZE_MAX, visit, user, error);
}

static bool keep_first(void *user, const rtk_difference *difference) {
    rtk_difference_summary *summary = user;
    if (!summary->count++) summary->first = *difference;
    return summary->count < RTK_MOST_COUNTED;
}

bool rtk_snapshot_summarize(const rtk_snapshot *first, const rtk_snapshot *second,
                            rtk_difference_summary *summary, rtk_error *error) {
    *summary = (rtk_difference_summary){0};
    const comparison job = {.visit = keep_first, .user = summary, .most = SIZE_MAX};
    if (!compare_any_states(job, first, second, error)) return false;
    if (summary->count > 1)
        snprintf(summary->others, sizeof summary->others, " (and %s%zu more)",
                 summary->count == RTK_MOST_COUNTED ? "at least " : "", summary->count - 1);
    return true;
}
