/* A row with a field of each sort of number. */
#ifndef RETICK_TESTS_ROW_H
#define RETICK_TESTS_ROW_H

#include <retick/type.h>

typedef struct {
    bool flag;
    uint8_t u8;
    int8_t i8;
    uint16_t u16;
    int16_t i16;
    uint32_t u32;
    int32_t i32;
    uint64_t u64;
    int64_t i64;
    float f32;
    double f64;
} Row;
RTK_TYPE(Row, flag, u8, i8, u16, i16, u32, i32, u64, i64, f32, f64);

#endif
