/* The differences between two states, by entity and field. */
#include "state/convert.h"
#include "state/regions.h"
#include "state/value.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    rtk_difference_visitor *visit;
    void *user;
    size_t most, told; /* in one region */
    bool refused, stopped, found;
    const rtk_region *a, *b;
} differ;

static void tell(differ *d, rtk_difference *difference) {
    difference->region = d->a->name;
    d->found = true;
    d->refused = !d->visit(d->user, difference);
    d->stopped = d->refused || ++d->told == d->most;
}

/* `size` bytes at `in_a` and `in_b`, which both begin a row. */
static void compare_bytes(differ *d, size_t in_a, size_t in_b, size_t size, rtk_entity entity) {
    const rtk_type *type = d->a->type;
    for (size_t at = 0; at < size && !d->stopped;) {
        enum { PIECE = 4096 }; /* ends between leaves, and bounds the search after each difference */
        const uint8_t *a = (const uint8_t *)d->a->data + in_a, *b = (const uint8_t *)d->b->data + in_b;
        const size_t end = RTK_MIN(size, (at / PIECE + 1) * PIECE);
        at += rtk_first_difference(type, at, a + at, b + at, end - at);
        if (at == end) continue;
        rtk_leaf leaf = {RTK_U8, at};
        if (!rtk_type_is_opaque(type)) rtk_type_locate(type, at, &leaf, NULL, 0);
        rtk_difference difference = {.entity = entity};
        rtk_region_name_place(d->a, entity, in_a + at, difference.place, sizeof difference.place);
        rtk_value_text(rtk_value_load(leaf.scalar, a + leaf.offset), difference.first);
        rtk_value_text(rtk_value_load(leaf.scalar, b + leaf.offset), difference.second);
        tell(d, &difference);
        at = leaf.offset + rtk_scalar_size(leaf.scalar);
    }
}

static void compare_rows(differ *d) {
    if (d->a->size != d->b->size) {
        const size_t unit = rtk_type_is_opaque(d->a->type) ? 1 : d->a->type->size;
        rtk_difference difference = {.region = NULL};
        snprintf(difference.place, sizeof difference.place, "the size of %s", d->a->name);
        snprintf(difference.first, sizeof difference.first, "%zu", d->a->size / unit);
        snprintf(difference.second, sizeof difference.second, "%zu", d->b->size / unit);
        tell(d, &difference);
    }
    compare_bytes(d, 0, 0, RTK_MIN(d->a->size, d->b->size), (rtk_entity){0});
}

static void tell_presence(differ *d, rtk_entity entity, bool is_in_first) {
    rtk_difference difference = {.entity = entity};
    char label[RTK_VALUE_TEXT];
    rtk_entity_text(entity, label);
    snprintf(difference.place, sizeof difference.place, "%s%s", d->a->name, label);
    snprintf(difference.first, sizeof difference.first, "%s", is_in_first ? "alive" : "absent");
    snprintf(difference.second, sizeof difference.second, "%s", is_in_first ? "absent" : "alive");
    tell(d, &difference);
}

typedef struct {
    uint64_t key;
    size_t row;
} keyed_row;

static int compare_keys(const void *first, const void *second) {
    const keyed_row *a = first, *b = second;
    return (a->key > b->key) - (a->key < b->key);
}

static void sort_rows(keyed_row *rows, const rtk_entity *entities, size_t count) {
    for (size_t i = 0; i < count; i++)
        rows[i] = (keyed_row){(uint64_t)entities[i].index << 32 | entities[i].generation, i};
    qsort(rows, count, sizeof *rows, compare_keys);
}

static bool compare_entities(differ *d, const rtk_allocator *allocator, const rtk_entity *in_a,
                             const rtk_entity *in_b) {
    const size_t size = d->a->type->size, a_count = d->a->size / size, b_count = d->b->size / size;
    if (a_count == b_count && (!a_count || memcmp(in_a, in_b, a_count * sizeof *in_a) == 0)) {
        for (size_t i = 0; i < a_count && !d->stopped; i++)
            compare_bytes(d, i * size, i * size, size, in_a[i]);
        return true;
    }
    keyed_row *a = rtk_allocate_zeroed(allocator, (a_count + b_count) * sizeof *a);
    if (!a) return false;
    keyed_row *b = a + a_count;
    sort_rows(a, in_a, a_count);
    sort_rows(b, in_b, b_count);
    for (size_t i = 0, j = 0; (i < a_count || j < b_count) && !d->stopped;) {
        const int order = i == a_count ? 1 : j == b_count ? -1 : compare_keys(&a[i], &b[j]);
        if (order)
            tell_presence(d, order < 0 ? in_a[a[i].row] : in_b[b[j].row], order < 0);
        else
            compare_bytes(d, a[i].row * size, b[j].row * size, size, in_a[a[i].row]);
        i += order <= 0;
        j += order >= 0;
    }
    rtk_free(allocator, a, (a_count + b_count) * sizeof *a);
    return true;
}

static bool compare_regions(differ *d, const rtk_snapshot *a, const rtk_snapshot *b, bool bookkeeping) {
    for (size_t i = 0; i < a->regions.count && !d->refused; i++) {
        d->stopped = false;
        d->told = 0;
        d->a = &a->regions.items[i];
        d->b = &b->regions.items[i];
        const rtk_entity *in_a, *in_b;
        if (d->a->constant || rtk_region_is_bookkeeping(d->a) != bookkeeping) continue;
        if (!rtk_snapshot_entities(a, i, &in_a) || !rtk_snapshot_entities(b, i, &in_b))
            compare_rows(d);
        else if (!compare_entities(d, &a->allocator, in_a, in_b))
            return false;
    }
    return true;
}

static bool have_one_shape(const rtk_snapshot *a, const rtk_snapshot *b) {
    bool same = a->regions.count == b->regions.count;
    for (size_t i = 0; same && i < a->regions.count; i++)
        same = strcmp(a->regions.items[i].name, b->regions.items[i].name) == 0 &&
               rtk_type_equal(a->regions.items[i].type, b->regions.items[i].type);
    return same;
}

bool rtk_snapshot_diff_some(const rtk_snapshot *first, const rtk_snapshot *second, size_t most,
                            rtk_difference_visitor *visit, void *user, rtk_error *error) {
    rtk_snapshot converted = {.allocator = first->allocator};
    differ d = {.visit = visit, .user = user, .most = most};
    bool fine = true;
    if (!have_one_shape(first, second)) {
        fine = rtk_snapshot_convert(&converted, first, second, true, error);
        second = &converted;
    }
    /* Lists of handles only repeat what the entities have shown, if they have shown anything. */
    if (fine && (!compare_regions(&d, first, second, false) ||
                 (!d.found && !compare_regions(&d, first, second, true))))
        fine = rtk_fail_memory(error, "a comparison");
    rtk_snapshot_free(&converted);
    return fine;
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
    if (!rtk_snapshot_diff(first, second, keep_first, summary, error)) return false;
    if (summary->count > 1)
        snprintf(summary->others, sizeof summary->others, " (and %s%zu more)",
                 summary->count == RTK_MOST_COUNTED ? "at least " : "", summary->count - 1);
    return true;
}
