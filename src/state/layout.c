/* The sizes of scalars, and the shapes of arrays. */
#include "state/layout.h"

size_t rtk_scalar_size(rtk_scalar scalar) {
    static const uint8_t sizes[] = {
        [RTK_BOOL] = 1, [RTK_CHAR] = 1, [RTK_I8] = 1,   [RTK_U8] = 1,    [RTK_I16] = 2,
        [RTK_U16] = 2,  [RTK_I32] = 4,  [RTK_U32] = 4,  [RTK_I64] = 8,   [RTK_U64] = 8,
        [RTK_F32] = 4,  [RTK_F64] = 8,  [RTK_VEC2] = 8, [RTK_ENTITY] = 8};
    return sizes[scalar];
}

rtk_array_shape rtk_field_shape(const rtk_field *field) {
    rtk_array_shape shape = rtk_field_flat_shape(field);
    for (size_t axis = 1; axis < RTK_MAX_DIMENSIONS; axis++) {
        const size_t extent = field->inner_extents[axis - 1];
        shape.rank += extent != 0;
        shape.extents[axis] = extent ? extent : 1;
        shape.extents[0] /= shape.extents[axis];
    }
    return shape;
}

size_t rtk_field_text_size(const rtk_field *field) {
    if (field->scalar != RTK_CHAR) return 0;
    const rtk_array_shape shape = rtk_field_shape(field);
    const size_t size = shape.extents[shape.rank - 1];
    return size > 1 && size <= RTK_LONGEST_TEXT ? size : 0;
}
