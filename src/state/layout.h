/* Questions about one field of a table: its scalar, its size and its shape. */
#ifndef RETICK_SRC_LAYOUT_H
#define RETICK_SRC_LAYOUT_H

#include <retick/type.h>

#include <string.h>

/* How many structs a field may lie in, besides the outermost. */
enum { RTK_MAX_NESTING = 16 };

/* The size of the struct that a field is migrated from. */
enum { RTK_LARGEST_MIGRATION = 4096 };

size_t rtk_scalar_size(rtk_scalar scalar);

/* A leaf is one number or handle, so a vector is two leaves, which are floats. */
static inline rtk_scalar rtk_leaf_scalar(rtk_scalar scalar) { return scalar == RTK_VEC2 ? RTK_F32 : scalar; }

static inline bool rtk_scalar_is_real(rtk_scalar scalar) { return scalar == RTK_F32 || scalar == RTK_F64; }

/* Of the integers. A char counts as unsigned on every target. */
static inline bool rtk_scalar_is_signed(rtk_scalar scalar) {
    return scalar == RTK_I8 || scalar == RTK_I16 || scalar == RTK_I32 || scalar == RTK_I64;
}

/* The size of one element. */
static inline size_t rtk_field_stride(const rtk_field *field) {
    return field->scalar == RTK_STRUCT ? field->nested->size : rtk_scalar_size(field->scalar);
}

/* The number of elements, in all dimensions together. */
static inline size_t rtk_field_length(const rtk_field *field) {
    return field->size / rtk_field_stride(field);
}

/* An array of one dimension and one element cannot be told from that element. */
static inline bool rtk_field_is_array(const rtk_field *field) {
    return field->size > rtk_field_stride(field) || field->inner_extents[0];
}

/* A field as an array: `cells[3][4]` has rank 2 and the extents 3 and 4. A field that is no array has
 * rank 1 and the extent 1. Extents past the rank are 1. */
typedef struct {
    size_t rank;
    size_t extents[RTK_MAX_DIMENSIONS];
} rtk_array_shape;

rtk_array_shape rtk_field_shape(const rtk_field *field);

/* The field as an array of one dimension. */
static inline rtk_array_shape rtk_field_flat_shape(const rtk_field *field) {
    return (rtk_array_shape){.rank = 1, .extents = {rtk_field_length(field)}};
}

enum { RTK_LONGEST_TEXT = 1024 };

/* The bytes of each text in the field, or 0 if it has none. The innermost rows of an array of chars are
 * texts, unless they are too long to be meant so. */
size_t rtk_field_text_size(const rtk_field *field);

/* Whether a name, or else the former name beside it, is `wanted`. `former_name` may be NULL. */
static inline bool rtk_is_or_was(const char *name, const char *former_name, const char *wanted) {
    return strcmp(name, wanted) == 0 || (former_name && strcmp(former_name, wanted) == 0);
}

/* Whether there is no table, so that the bytes are only bytes. */
static inline bool rtk_type_is_opaque(const rtk_type *type) { return !type || !type->field_count; }

#endif
