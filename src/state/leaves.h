/* A struct as a numbered list of its leaves: the numbers and handles in it, with a vector counting as two
 * floats. */
#ifndef RETICK_SRC_LEAVES_H
#define RETICK_SRC_LEAVES_H

#include <retick/type.h>

typedef struct {
    rtk_scalar scalar;
    size_t offset;
} rtk_leaf;

/* The leaf that has the byte at `offset` in an array of `type`. False for padding. If `path_size` is not 0,
 * `path` gets the way from the element to the leaf, such as ".guns[2].aim.x". */
bool rtk_type_locate(const rtk_type *type, size_t offset, rtk_leaf *leaf, char *path, size_t path_size);

size_t rtk_type_leaf_count(const rtk_type *type);
/* Leaves are in order of offset. In an opaque type each byte is one. */
rtk_leaf rtk_type_leaf(const rtk_type *type, size_t index);

/* The two or three numbers that say where a struct is. */
typedef struct {
    rtk_leaf axes[3];
    size_t count; /* 0 if it has none */
} rtk_position_leaves;

/* They are those of a field named `position`, the least nested; or else of the first vector; or else the
 * fields `x`, `y` and maybe `z`. */
rtk_position_leaves rtk_type_position(const rtk_type *type);
rtk_vec3 rtk_position_load(const rtk_position_leaves *leaves, const void *row);

#endif
