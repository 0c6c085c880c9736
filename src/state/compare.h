/* Searching the bytes of a state, with padding ignored and all NaNs alike. */
#ifndef RETICK_SRC_STATE_COMPARE_H
#define RETICK_SRC_STATE_COMPARE_H

#include <retick/type.h>

bool rtk_is_nan(rtk_scalar scalar, const uint8_t *bytes);

/* The offset of the first NaN in an array of `type`, or `size`. */
size_t rtk_first_nan(const rtk_type *type, const uint8_t *data, size_t size);

/* Compares `size` bytes that lie at `offset` in two arrays of `type`. Both ends must fall between leaves.
 * Gives the index of the first differing byte, or `size`. */
size_t rtk_first_difference(const rtk_type *type, size_t offset, const uint8_t *a, const uint8_t *b,
                            size_t size);

#endif
