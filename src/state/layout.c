#include "state/layout.h"

#include "base/support.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_NESTING = 16 };

size_t rtk_scalar_size(rtk_scalar scalar) {
    static const uint8_t sizes[] = {
        [RTK_BOOL] = 1, [RTK_CHAR] = 1, [RTK_I8] = 1,   [RTK_U8] = 1,    [RTK_I16] = 2,
        [RTK_U16] = 2,  [RTK_I32] = 4,  [RTK_U32] = 4,  [RTK_I64] = 8,   [RTK_U64] = 8,
        [RTK_F32] = 4,  [RTK_F64] = 8,  [RTK_VEC2] = 8, [RTK_ENTITY] = 8};
    return sizes[scalar];
}

rtk_array_shape rtk_field_shape(const rtk_field *field) {
    rtk_array_shape shape = {.rank = 1, .extents = {field->size / rtk_field_stride(field)}};
    for (size_t axis = 1; axis < RTK_MAX_DIMENSIONS; axis++) {
        const size_t extent = field->inner_extents[axis - 1];
        shape.rank += extent != 0;
        shape.extents[axis] = extent ? extent : 1;
        shape.extents[0] /= shape.extents[axis];
    }
    return shape;
}

static size_t field_alignment(const rtk_field *field) {
    if (field->scalar == RTK_STRUCT) return field->nested->alignment;
    return field->scalar == RTK_VEC2 || field->scalar == RTK_ENTITY ? 4 : rtk_scalar_size(field->scalar);
}

/* The inner extents have no zero among them, and divide the elements into whole rows. */
static bool has_possible_shape(const rtk_field *field) {
    size_t rows = field->size / rtk_field_stride(field);
    bool has_ended = false;
    for (size_t i = 0; i < RTK_COUNT(field->inner_extents); i++) {
        const size_t extent = field->inner_extents[i];
        if (extent && (has_ended || rows % extent)) return false;
        has_ended = !extent;
        if (extent) rows /= extent;
    }
    return true;
}

/* The bytes that the table leaves undescribed after the field at `index`. */
static size_t gap_after(const rtk_type *type, size_t index) {
    const size_t next = index + 1 < type->field_count ? type->fields[index + 1].offset : type->size;
    return next - (type->fields[index].offset + type->fields[index].size);
}

/* Fills the table's gaps in a trial value, and has the compiler clear the true padding. What is left is a
 * field. */
static bool check_gaps_are_padding(const rtk_type *type, rtk_error *error) {
    size_t gaps = 0;
    for (size_t i = 0; i < type->field_count; i++) gaps += gap_after(type, i);
    if (!gaps || !type->clear_padding_) return true;

    uint8_t *memory = calloc(1, type->size + type->alignment);
    if (!memory) return rtk_fail_memory(error, "checking a field table");
    uint8_t *value = memory + (0 - (uintptr_t)memory) % type->alignment;
    for (size_t i = 0; i < type->field_count; i++)
        memset(value + type->fields[i].offset + type->fields[i].size, 0xff, gap_after(type, i));
    type->clear_padding_(value);

    const rtk_field *before = NULL;
    for (size_t i = 0; i < type->field_count && !before; i++)
        for (size_t byte = 0; byte < gap_after(type, i); byte++)
            if (value[type->fields[i].offset + type->fields[i].size + byte]) before = &type->fields[i];
    free(memory);
    return !before || rtk_fail(error, RTK_ERROR_ARGUMENT,
                               "%s has a field after %s that RTK_TYPE leaves out: list every field, in order",
                               type->name, before->name);
}

static bool check_type(const rtk_type *type, int depth, rtk_error *error);

static bool check_field(const rtk_type *type, const rtk_field *field, size_t after, int depth,
                        rtk_error *error) {
    if (!field->name || field->scalar > RTK_STRUCT || (field->scalar == RTK_STRUCT && !field->nested))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s has a field with no name or no type", type->name);
    if (field->scalar == RTK_STRUCT && !check_type(field->nested, depth + 1, error)) return false;
    const size_t stride = rtk_field_stride(field), alignment = field_alignment(field);
    if (!stride || !alignment || !field->size || field->size % stride || field->offset > type->size ||
        field->size > type->size - field->offset)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s.%s has an impossible size", type->name, field->name);
    if (!has_possible_shape(field))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s.%s has extents that do not fit its size", type->name,
                        field->name);
    if (field->offset % alignment || type->size % alignment)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s.%s is not aligned; packed structs cannot be described",
                        type->name, field->name);
    if (field->offset < after)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s.%s is listed twice or out of order", type->name,
                        field->name);
    if (field->offset - after >= alignment)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "%s has %zu undescribed bytes before %s: list every field, in order", type->name,
                        field->offset - after, field->name);
    return true;
}

static bool check_type(const rtk_type *type, int depth, rtk_error *error) {
    if (!type->name || !*type->name) return rtk_fail(error, RTK_ERROR_ARGUMENT, "a type has no name");
    if (depth > MAX_NESTING)
        return rtk_fail(error, RTK_ERROR_LIMIT, "%s is nested more than %d deep", type->name, MAX_NESTING);
    if (!type->field_count && depth)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the nested type %s has no fields", type->name);
    if (!type->field_count) return true;
    size_t end = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        if (!check_field(type, &type->fields[i], end, depth, error)) return false;
        end = type->fields[i].offset + type->fields[i].size;
    }
    if (type->size > end && type->size - end >= type->alignment)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s has %zu undescribed bytes after %s: list every field",
                        type->name, type->size - end, type->fields[type->field_count - 1].name);
    return check_gaps_are_padding(type, error);
}

bool rtk_type_check(const rtk_type *type, rtk_error *error) { return check_type(type, 0, error); }

static void extend_path(char *path, size_t path_size, const rtk_field *field, size_t within) {
    snprintf(path + strlen(path), path_size - strlen(path), ".%s", field->name);

    const rtk_array_shape shape = rtk_field_shape(field);
    size_t step = field->size;
    for (size_t axis = 0; rtk_field_is_array(field) && axis < shape.rank; axis++) {
        step /= shape.extents[axis];
        snprintf(path + strlen(path), path_size - strlen(path), "[%zu]", within / step);
        within %= step;
    }
    if (field->scalar == RTK_VEC2)
        snprintf(path + strlen(path), path_size - strlen(path), within < sizeof(float) ? ".x" : ".y");
}

bool rtk_type_locate(const rtk_type *type, size_t offset, rtk_leaf *leaf, char *path, size_t path_size) {
    if (path_size) *path = 0;
    for (size_t within = offset;;) {
        within %= type->size;
        size_t index;
        RTK_BISECT(index, type->field_count, type->fields[index].offset + type->fields[index].size <= within);
        if (index == type->field_count || type->fields[index].offset > within) return false;
        const rtk_field *field = &type->fields[index];
        within -= field->offset;
        if (path_size) extend_path(path, path_size, field, within);
        if (field->scalar != RTK_STRUCT) {
            leaf->scalar = field->scalar == RTK_VEC2 ? RTK_F32 : field->scalar;
            leaf->offset = offset - within % rtk_scalar_size(leaf->scalar);
            return true;
        }
        type = field->nested;
    }
}

bool rtk_is_nan(rtk_scalar scalar, const uint8_t *bytes) {
    float single;
    double wide;
    if (scalar == RTK_F32) return memcpy(&single, bytes, sizeof single), isnan(single);
    return scalar == RTK_F64 && (memcpy(&wide, bytes, sizeof wide), wide != wide);
}

size_t rtk_first_difference(const rtk_type *type, size_t offset, const uint8_t *a, const uint8_t *b,
                            size_t size) {
    if (!size || memcmp(a, b, size) == 0) return size;
    for (size_t i = 0; i < size; i++) {
        rtk_leaf leaf;
        if (a[i] == b[i]) continue;
        if (rtk_type_is_opaque(type)) return i;
        if (!rtk_type_locate(type, offset + i, &leaf, NULL, 0)) continue;
        const size_t start = leaf.offset - offset;
        if (!rtk_is_nan(leaf.scalar, a + start) || !rtk_is_nan(leaf.scalar, b + start)) return i;
    }
    return size;
}
