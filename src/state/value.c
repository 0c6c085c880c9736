#include "state/value.h"

#include "base/support.h"

#include <stdio.h>
#include <stdlib.h>

void rtk_entity_text(rtk_entity entity, char text[static RTK_VALUE_TEXT]) {
    const int length = snprintf(text, RTK_VALUE_TEXT, "#%" PRIu32, rtk_entity_slot(entity));
    if (rtk_entity_generation(entity) != 1)
        snprintf(text + length, RTK_VALUE_TEXT - (size_t)length, ":%" PRIu32, rtk_entity_generation(entity));
    if (!rtk_entity_bits(entity)) snprintf(text, RTK_VALUE_TEXT, "nobody");
}

rtk_value rtk_value_load(rtk_scalar scalar, const void *bytes) {
    rtk_value value = {.scalar = scalar, .integer = 0};
    float single;
    const size_t size = rtk_scalar_size(scalar);
    memcpy(scalar == RTK_F32 ? (void *)&single : &value.integer, bytes, size);
    if (scalar == RTK_F32) value.real = single;
    if (rtk_scalar_is_signed(scalar)) {
        const uint64_t sign = UINT64_C(1) << (8 * size - 1);
        value.integer = (value.integer ^ sign) - sign;
    }
    return value;
}

void rtk_value_store(rtk_value value, void *bytes) {
    const float single = value.scalar == RTK_F32 ? (float)value.real : 0;
    if (value.scalar == RTK_BOOL) value.integer = value.integer != 0;
    memcpy(bytes, value.scalar == RTK_F32 ? (const void *)&single : &value.integer,
           rtk_scalar_size(value.scalar));
}

rtk_value rtk_value_as(rtk_value value, rtk_scalar scalar) {
    const bool was_real = rtk_scalar_is_real(value.scalar),
               is_negative = was_real ? value.real < 0
                                      : rtk_scalar_is_signed(value.scalar) && (int64_t)value.integer < 0;
    rtk_value result = {.scalar = scalar, .integer = 0};
    if (rtk_scalar_is_real(scalar)) {
        result.real = was_real      ? value.real
                      : is_negative ? (double)(int64_t)value.integer
                                    : (double)value.integer;
        if (scalar == RTK_F32) result.real = (float)result.real;
        return result;
    }
    uint64_t magnitude = is_negative ? 0 - value.integer : value.integer;
    if (was_real)
        magnitude = fabs(value.real) < 0x1p64  ? (uint64_t)fabs(value.real)
                    : value.real == value.real ? UINT64_MAX
                                               : 0;
    const bool is_signed = rtk_scalar_is_signed(scalar);
    const uint64_t most =
        scalar == RTK_BOOL ? 1 : UINT64_MAX >> (64 - 8 * rtk_scalar_size(scalar) + is_signed);
    result.integer = !is_negative ? RTK_MIN(magnitude, most)
                     : is_signed  ? 0 - RTK_MIN(magnitude, most + 1)
                                  : 0;
    return result;
}

static void real_text(rtk_value value, char text[static RTK_VALUE_TEXT]) {
    for (int digits = 6; digits <= 17; digits++) {
        snprintf(text, RTK_VALUE_TEXT, "%.*g", digits, value.real);
        if ((value.scalar == RTK_F32 ? strtof(text, NULL) : strtod(text, NULL)) == value.real) break;
    }
    if (value.real != value.real) snprintf(text, RTK_VALUE_TEXT, "NaN");
}

void rtk_value_text(rtk_value value, char text[static RTK_VALUE_TEXT]) {
    if (rtk_scalar_is_real(value.scalar))
        real_text(value, text);
    else if (value.scalar == RTK_ENTITY)
        rtk_entity_text((rtk_entity){(uint32_t)value.integer, (uint32_t)(value.integer >> 32)}, text);
    else if (value.scalar == RTK_BOOL && value.integer < 2)
        snprintf(text, RTK_VALUE_TEXT, "%s", value.integer ? "true" : "false");
    else if (rtk_scalar_is_signed(value.scalar))
        snprintf(text, RTK_VALUE_TEXT, "%" PRId64, (int64_t)value.integer);
    else
        snprintf(text, RTK_VALUE_TEXT, "%" PRIu64, value.integer);
}
