/* Finding the leaves of a struct: by offset, by number, and by their role as its position. */
#include "state/leaves.h"

#include "base/support.h"
#include "state/value.h"
#include "state/walk.h"

#include <stdio.h>

/* Appends the field's name, and the indices of the byte that lies `within` it. */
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
    rtk_walk walk;
    if (path_size) *path = 0;
    if (!rtk_walk_to(&walk, type, offset)) return false;

    leaf->scalar = walk.scalar;
    leaf->offset = offset - (offset - walk.offset) % rtk_scalar_size(walk.scalar);
    for (size_t depth = 0; path_size && depth <= walk.depth; depth++) {
        const rtk_field *field = rtk_walk_field_at(&walk, depth);
        extend_path(path, path_size, field, offset - walk.levels[depth].start - field->offset);
    }
    return true;
}

size_t rtk_type_leaf_count(const rtk_type *type) {
    size_t count = 0;
    rtk_walk walk;
    for (rtk_walk_table(&walk, type); rtk_walk_next(&walk);)
        if (walk.scalar != RTK_STRUCT)
            count += rtk_walk_copies(&walk) * (walk.field->size / rtk_scalar_size(walk.scalar));
    return count;
}

static size_t leaves_per_element(const rtk_field *field) {
    if (field->scalar == RTK_STRUCT) return rtk_type_leaf_count(field->nested);
    return field->scalar == RTK_VEC2 ? 2 : 1;
}

static size_t leaves_in(const rtk_field *field) {
    return rtk_field_length(field) * leaves_per_element(field);
}

static rtk_leaf leaf_of_field(const rtk_field *field, size_t index) {
    const rtk_scalar scalar = rtk_leaf_scalar(field->scalar);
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

/* `base` is the offset of the struct that has the field. */
static rtk_position_leaves first_leaves(const rtk_field *field, size_t count, size_t base) {
    rtk_position_leaves leaves = {.count = count};
    for (size_t i = 0; i < count; i++) {
        leaves.axes[i] = leaf_of_field(field, i);
        leaves.axes[i].offset += base;
    }
    return leaves;
}

/* A struct in an array does not count, since its position is only one of several. */
static rtk_position_leaves named_position(const rtk_type *type) {
    rtk_position_leaves leaves = {.count = 0};
    size_t least_depth = SIZE_MAX;
    rtk_walk walk;
    for (rtk_walk_table(&walk, type); rtk_walk_next(&walk);) {
        const bool is_candidate = walk.depth < least_depth && rtk_walk_copies(&walk) == 1;
        if (!is_candidate || strcmp(walk.field->name, "position") != 0) continue;

        const size_t count = leaves_in(walk.field);
        if (count != 2 && count != 3) continue;
        leaves = first_leaves(walk.field, count, walk.offset - walk.field->offset);
        least_depth = walk.depth;
    }
    return leaves;
}

static rtk_position_leaves first_vector(const rtk_type *type) {
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (field->scalar == RTK_VEC2) return first_leaves(field, 2, 0);
        const bool is_vec3 = field->scalar == RTK_STRUCT && strcmp(field->nested->name, "rtk_vec3") == 0;
        if (is_vec3 && leaves_per_element(field) == 3) return first_leaves(field, 3, 0);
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
    leaves = named_position(type);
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
