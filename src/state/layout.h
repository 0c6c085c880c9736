/* Questions about the bytes that a field table describes. */
#ifndef RETICK_SRC_LAYOUT_H
#define RETICK_SRC_LAYOUT_H

#include <retick/type.h>

size_t rtk_scalar_size(rtk_scalar scalar);

/* Of the integers. A char counts as unsigned on every target. */
static inline bool rtk_scalar_is_signed(rtk_scalar scalar) {
    return scalar == RTK_I8 || scalar == RTK_I16 || scalar == RTK_I32 || scalar == RTK_I64;
}

static inline size_t rtk_field_stride(const rtk_field *field) {
    return field->scalar == RTK_STRUCT ? field->nested->size : rtk_scalar_size(field->scalar);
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

static inline bool rtk_type_is_opaque(const rtk_type *type) { return !type || !type->field_count; }

/* The number, or handle, that a byte belongs to. A vector counts as two floats. */
typedef struct {
    rtk_scalar scalar;
    size_t offset;
} rtk_leaf;

/* `offset` is into an array of `type`. False for padding. If `path_size` is not 0, `path` gets the
 * way from the element to the leaf, such as ".guns[2].aim.x". */
bool rtk_type_locate(const rtk_type *type, size_t offset, rtk_leaf *leaf, char *path, size_t path_size);

bool rtk_is_nan(rtk_scalar scalar, const uint8_t *bytes);

/* Compares `size` bytes that lie at `offset` in two arrays of `type`, ignoring padding and the bits
 * of NaNs. Both ends must fall between leaves. Gives the index of the first differing byte, or `size`. */
size_t rtk_first_difference(const rtk_type *type, size_t offset, const uint8_t *a, const uint8_t *b,
                            size_t size);

typedef struct {
    void (*write)(void *user, const void *bytes, size_t size);
    void *user;
} rtk_byte_sink;

/* Passes on an array of `type` with its padding zeroed and every NaN given the same bits. */
void rtk_write_canonical(const rtk_type *type, const void *data, size_t size, const rtk_byte_sink *sink);

/* The same, into memory that does not overlap `from`. */
void rtk_copy_canonical(const rtk_type *type, void *to, const void *from, size_t size);

#endif
