#include "state/leaves.h"

#include "base/support.h"
#include "state/value.h"

static size_t leaves_per_element(const rtk_field *field) {
    return field->scalar == RTK_STRUCT ? rtk_type_leaf_count(field->nested)
           : field->scalar == RTK_VEC2 ? 2
                                       : 1;
}

static size_t leaves_in(const rtk_field *field) {
    return field->size / rtk_field_stride(field) * leaves_per_element(field);
}

size_t rtk_type_leaf_count(const rtk_type *type) {
    size_t count = 0;
    for (size_t i = 0; i < type->field_count; i++) count += leaves_in(&type->fields[i]);
    return count;
}

static rtk_leaf leaf_of_field(const rtk_field *field, size_t index) {
    const rtk_scalar scalar = field->scalar == RTK_VEC2 ? RTK_F32 : field->scalar;
    if (scalar != RTK_STRUCT) return (rtk_leaf){scalar, field->offset + index * rtk_scalar_size(scalar)};

    const size_t each = leaves_per_element(field);
    assert(each > 0);
    rtk_leaf leaf = rtk_type_leaf(field->nested, index % each);
    leaf.offset += field->offset + index / each * field->nested->size;
    return leaf;
}

rtk_leaf rtk_type_leaf(const rtk_type *type, size_t index) {
    if (rtk_type_is_opaque(type)) return (rtk_leaf){RTK_U8, index};
    const rtk_field *field = type->fields;
    for (; index >= leaves_in(field); field++) index -= leaves_in(field);
    return leaf_of_field(field, index);
}

static rtk_position_leaves first_leaves(const rtk_field *field, size_t count, size_t base) {
    rtk_position_leaves leaves = {.count = count};
    for (size_t i = 0; i < count; i++) {
        leaves.axes[i] = leaf_of_field(field, i);
        leaves.axes[i].offset += base;
    }
    return leaves;
}

static rtk_position_leaves named_position(const rtk_type *type, size_t base) {
    const rtk_field *end = type->fields + type->field_count;
    for (const rtk_field *field = type->fields; field < end; field++)
        if (strcmp(field->name, "position") == 0 && (leaves_in(field) == 2 || leaves_in(field) == 3))
            return first_leaves(field, leaves_in(field), base);

    rtk_position_leaves nested = {.count = 0};
    for (const rtk_field *field = type->fields; field < end && !nested.count; field++)
        if (field->scalar == RTK_STRUCT && field->size == field->nested->size)
            nested = named_position(field->nested, base + field->offset);
    return nested;
}

static rtk_position_leaves first_vector(const rtk_type *type) {
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (field->scalar == RTK_VEC2) return first_leaves(field, 2, 0);
        if (field->scalar == RTK_STRUCT && strcmp(field->nested->name, "rtk_vec3") == 0)
            return first_leaves(field, 3, 0);
    }
    return (rtk_position_leaves){.count = 0};
}

static rtk_position_leaves loose_axes(const rtk_type *type) {
    static const char *const names[] = {"x", "y", "z"};
    rtk_position_leaves leaves = {.count = 0};
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count && leaves.count < 3;
         field++)
        if (strcmp(field->name, names[leaves.count]) == 0 && leaves_in(field) == 1)
            leaves.axes[leaves.count++] = leaf_of_field(field, 0);
    return leaves.count >= 2 ? leaves : (rtk_position_leaves){.count = 0};
}

rtk_position_leaves rtk_type_position(const rtk_type *type) {
    rtk_position_leaves leaves = {.count = 0};
    if (rtk_type_is_opaque(type)) return leaves;
    leaves = named_position(type, 0);
    if (!leaves.count) leaves = first_vector(type);
    return leaves.count ? leaves : loose_axes(type);
}

rtk_vec3 rtk_position_load(const rtk_position_leaves *leaves, const void *row) {
    float axes[3] = {0, 0, 0};
    for (size_t i = 0; i < leaves->count; i++)
        axes[i] = (float)rtk_value_real(
            rtk_value_load(leaves->axes[i].scalar, (const uint8_t *)row + leaves->axes[i].offset));
    return (rtk_vec3){axes[0], axes[1], axes[2]};
}
