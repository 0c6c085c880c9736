#include "state/convert.h"

#include "state/regions.h"
#include "state/value.h"

/* `hint` is where the field probably is. */
static const rtk_field *field_named(const rtk_type *type, const char *name, size_t hint) {
    for (size_t i = 0; i < type->field_count; i++) {
        const rtk_field *field = &type->fields[(hint + i) % type->field_count];
        if (strcmp(field->name, name) == 0) return field;
    }
    return NULL;
}

static size_t elements(const rtk_field *field) { return field->size / rtk_field_stride(field); }

bool rtk_type_covers(const rtk_type *whole, const rtk_type *part) {
    if (rtk_type_is_opaque(whole) || rtk_type_is_opaque(part)) return true;
    for (size_t i = 0; i < part->field_count; i++) {
        const rtk_field *wanted = &part->fields[i], *found = field_named(whole, wanted->name, i);
        if (!found || found->scalar != wanted->scalar || elements(found) < elements(wanted) ||
            (found->scalar == RTK_STRUCT && !rtk_type_covers(found->nested, wanted->nested)))
            return false;
    }
    return true;
}

bool rtk_type_equal(const rtk_type *a, const rtk_type *b) {
    if (rtk_type_is_opaque(a) || rtk_type_is_opaque(b)) return rtk_type_is_opaque(a) && rtk_type_is_opaque(b);
    bool equal = a->size == b->size && a->field_count == b->field_count;
    for (size_t i = 0; equal && a != b && i < a->field_count; i++) {
        const rtk_field *x = &a->fields[i], *y = &b->fields[i];
        equal = x->scalar == y->scalar && x->offset == y->offset && x->size == y->size &&
                strcmp(x->name, y->name) == 0 &&
                (x->scalar != RTK_STRUCT || rtk_type_equal(x->nested, y->nested));
    }
    return equal;
}

/* Equally spaced things on both sides. */
typedef struct {
    uint8_t *to;
    const uint8_t *from;
    size_t to_stride, from_stride, count;
} run;

static run moved(run r, size_t to_offset, size_t from_offset) {
    return (run){r.to + to_offset, r.from + from_offset, r.to_stride, r.from_stride, r.count};
}

static void convert_structs(const rtk_type *to_type, const rtk_type *from_type, run rows);

static void convert_elements(const rtk_field *to, const rtk_field *from, run r) {
    if (to->scalar == RTK_STRUCT && from->scalar == RTK_STRUCT) {
        convert_structs(to->nested, from->nested, r);
    } else if (to->scalar == from->scalar) {
        for (size_t i = 0; i < r.count; i++)
            memcpy(r.to + i * r.to_stride, r.from + i * r.from_stride, rtk_scalar_size(to->scalar));
    } else if (to->scalar <= RTK_F64 && from->scalar <= RTK_F64) {
        for (size_t i = 0; i < r.count; i++)
            rtk_value_store(
                rtk_value_as(rtk_value_load(from->scalar, r.from + i * r.from_stride), to->scalar),
                r.to + i * r.to_stride);
    }
}

static void convert_structs(const rtk_type *to_type, const rtk_type *from_type, run rows) {
    for (size_t f = 0; f < to_type->field_count; f++) {
        const rtk_field *to = &to_type->fields[f], *from = field_named(from_type, to->name, f);
        if (!from) continue;
        const run array = {rows.to + to->offset, rows.from + from->offset, rtk_field_stride(to),
                           rtk_field_stride(from), RTK_MIN(elements(to), elements(from))};
        /* The longer way is the inner loop, so that names are looked up seldom. */
        const run across = moved(rows, to->offset, from->offset),
                  inner = array.count > rows.count ? array : across,
                  outer = array.count > rows.count ? across : array;
        for (size_t i = 0; i < outer.count; i++)
            convert_elements(to, from, moved(inner, i * outer.to_stride, i * outer.from_stride));
    }
}

void rtk_convert(const rtk_type *to_type, void *to, const rtk_type *from_type, const void *from,
                 size_t rows) {
    if (rtk_type_equal(to_type, from_type))
        rtk_copy(to, from, rows * to_type->size);
    else if (rows)
        convert_structs(to_type, from_type, (run){to, from, to_type->size, from_type->size, rows});
}

static bool has_bools(const rtk_type *type) {
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++)
        if (field->scalar == RTK_BOOL || (field->scalar == RTK_STRUCT && has_bools(field->nested)))
            return true;
    return false;
}

void rtk_mend_bools(const rtk_type *type, void *data, size_t size) {
    if (rtk_type_is_opaque(type) || !has_bools(type)) return;
    for (size_t row = 0; row < size; row += type->size)
        for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++) {
            uint8_t *bytes = (uint8_t *)data + row + field->offset;
            if (field->scalar == RTK_STRUCT) rtk_mend_bools(field->nested, bytes, field->size);
            for (size_t i = 0; field->scalar == RTK_BOOL && i < field->size; i++) bytes[i] = bytes[i] != 0;
        }
}

static bool is_by_field(const rtk_region *a, const rtk_region *b) {
    return !rtk_type_is_opaque(a->type) && !rtk_type_is_opaque(b->type);
}

static uint64_t converted_size(const rtk_region *shape, const rtk_snapshot *from, size_t index) {
    const rtk_region *source = rtk_snapshot_find(from, shape->name, index),
                     *handles =
                         source || !shape->type ? NULL : rtk_snapshot_find(from, shape->handles, index);
    if (handles) return (uint64_t)(handles->size / sizeof(rtk_entity)) * shape->type->size;
    if (!source || shape->constant) return shape->size;
    return is_by_field(shape, source) ? (uint64_t)(source->size / source->type->size) * shape->type->size
                                      : source->size;
}

bool rtk_snapshot_convert(rtk_snapshot *result, const rtk_snapshot *shape, const rtk_snapshot *from,
                          bool same_entities, rtk_error *error) {
    if (!rtk_snapshot_copy_regions(result, shape, error)) return false;
    for (size_t i = 0; i < shape->regions.count; i++) {
        rtk_region *region = &result->regions.items[i];
        const uint64_t size = converted_size(region, from, i);
        if (size > RTK_MAX_STATE || (!rtk_type_is_opaque(region->type) && size % region->type->size))
            return rtk_fail(error, RTK_ERROR_DATA, "the region %s cannot have %" PRIu64 " bytes",
                            region->name, size);
        region->size = (size_t)size;
    }
    if (!rtk_snapshot_allot(result, RTK_MAX_STATE, error)) return false;
    for (size_t i = 0; i < shape->regions.count; i++) {
        const rtk_region *to = &result->regions.items[i], *old = &shape->regions.items[i],
                         *source = rtk_snapshot_find(from, to->name, i);
        if (!to->size) continue;
        if (old->data && old->size == to->size && (same_entities || !rtk_snapshot_find(from, to->handles, i)))
            memcpy(to->data, old->data, to->size);
        else
            memset(to->data, 0, to->size);
        if (source && is_by_field(to, source))
            rtk_convert(to->type, to->data, source->type, source->data, to->size / to->type->size);
        else if (source)
            memcpy(to->data, source->data, to->size);
    }
    return true;
}

bool rtk_snapshot_install(rtk_snapshot *state, const rtk_sim *sim, rtk_error *error) {
    for (size_t i = 0; i < state->regions.count; i++)
        rtk_mend_bools(state->regions.items[i].type, state->regions.items[i].data,
                       state->regions.items[i].size);
    return rtk_snapshot_restore(state, sim, error);
}

bool rtk_sim_load(const rtk_sim *sim, const rtk_snapshot *from, bool same_entities, rtk_error *error) {
    rtk_snapshot old = {.allocator = from->allocator}, converted = old;
    bool loaded = rtk_snapshot_capture(&old, sim, error) &&
                  rtk_snapshot_convert(&converted, &old, from, same_entities, error);
    if (loaded && !rtk_snapshot_install(&converted, sim, error)) {
        rtk_snapshot_restore(&old, sim, NULL);
        loaded = false;
    }
    rtk_snapshot_free(&old);
    rtk_snapshot_free(&converted);
    return loaded;
}
