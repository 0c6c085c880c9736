/* Differences are sought in plain bytes, and the table is asked only about those that differ. */
#include "state/compare.h"

#include "state/leaves.h"
#include "state/walk.h"

#include <string.h>

bool rtk_is_nan(rtk_scalar scalar, const uint8_t *bytes) {
    if (scalar == RTK_F32) {
        float single;
        memcpy(&single, bytes, sizeof single);
        return isnan(single);
    }
    if (scalar != RTK_F64) return false;

    double real;
    memcpy(&real, bytes, sizeof real);
    return real != real;
}

/* Takes each field through all the rows before the first NaN so far, so that the table is walked once. */
size_t rtk_first_nan(const rtk_type *type, const uint8_t *data, size_t size) {
    size_t first = size;
    rtk_walk walk;
    for (rtk_walk_values(&walk, type); rtk_walk_next(&walk);) {
        if (!rtk_scalar_is_real(walk.scalar)) continue;
        const size_t step = rtk_scalar_size(walk.scalar);
        for (size_t start = walk.offset; start < first; start += type->size)
            for (size_t at = start; at < start + walk.field->size && at < first; at += step)
                if (rtk_is_nan(walk.scalar, data + at)) first = at;
    }
    return first;
}

size_t rtk_first_difference(const rtk_type *type, size_t offset, const uint8_t *a, const uint8_t *b,
                            size_t size) {
    if (!size || memcmp(a, b, size) == 0) return size;
    for (size_t i = 0; i < size; i++) {
        if (a[i] == b[i]) continue;
        if (rtk_type_is_opaque(type)) return i;

        rtk_leaf leaf;
        if (!rtk_type_locate(type, offset + i, &leaf, NULL, 0)) continue;
        const size_t start = leaf.offset - offset;
        if (!rtk_is_nan(leaf.scalar, a + start) || !rtk_is_nan(leaf.scalar, b + start)) return i;
    }
    return size;
}
