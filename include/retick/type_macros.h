/* The preprocessor work behind RTK_TYPE. Nothing here is API; include <retick/type.h>. */
#ifndef RETICK_TYPE_MACROS_H
#define RETICK_TYPE_MACROS_H

/* A macro argument that is a type or a member's name cannot be put in parentheses. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

/* clang-format off */
#define RTK_SCALARS_(X) \
    X(bool, RTK_BOOL) X(char, RTK_CHAR) X(int8_t, RTK_I8) X(uint8_t, RTK_U8) X(int16_t, RTK_I16) \
    X(uint16_t, RTK_U16) X(int32_t, RTK_I32) X(uint32_t, RTK_U32) X(int64_t, RTK_I64) X(uint64_t, RTK_U64) \
    X(float, RTK_F32) X(double, RTK_F64) X(rtk_vec2, RTK_VEC2) X(rtk_entity, RTK_ENTITY)
/* clang-format on */

#ifdef __cplusplus
#include <type_traits>

template <class T, bool = std::is_enum<T>::value> struct rtk_scalar_of_;
template <class T> struct rtk_scalar_of_<T, true> : rtk_scalar_of_<std::underlying_type_t<T>> {};
#define RTK_SCALAR_CASE_(T, scalar) \
    template <> struct rtk_scalar_of_<T, false> { static constexpr rtk_scalar value = scalar; };
RTK_SCALARS_(RTK_SCALAR_CASE_)

#define RTK_ELEMENT_(T, f) std::remove_all_extents_t<std::remove_reference_t<decltype(((T *)0)->f)>>
#define RTK_SCALAR_OF_(T, f) rtk_scalar_of_<RTK_ELEMENT_(T, f)>::value
#define RTK_STRUCT_OF_(T, f, U) \
    std::enable_if_t<std::is_same<RTK_ELEMENT_(T, f), U>::value, rtk_scalar>(RTK_STRUCT)
#define RTK_EXPECT_(T, value) static_cast<T>(value)
#define RTK_ALIGNOF_(T) alignof(T)
#define RTK_EXTERN_ extern "C"
#else
#define RTK_SCALAR_CASE_(T, scalar) , T * : scalar, T(*)[] : scalar
#define RTK_SCALAR_OF_(T, f) _Generic(&((T *)0)->f RTK_SCALARS_(RTK_SCALAR_CASE_))
#define RTK_STRUCT_OF_(T, f, U) _Generic(&((T *)0)->f RTK_SCALAR_CASE_(U, RTK_STRUCT))
/* A compile error, where an assignment would only warn. */
#define RTK_EXPECT_(T, value) _Generic((value), T : (value))
#define RTK_ALIGNOF_(T) _Alignof(T)
#define RTK_EXTERN_ extern
#endif

#define RTK_CALL_(macro, arguments) macro arguments
#define RTK_UNWRAP_(...) __VA_ARGS__
#define RTK_SECOND_OF_(first, second, ...) second
#define RTK_CHOOSE_(...) RTK_SECOND_OF_(__VA_ARGS__)
#define RTK_IF_PAIR_(f, U) 0, RTK_NESTED_FIELD_
#define RTK_FIELD_(T, f) RTK_CHOOSE_(RTK_IF_PAIR_ f, RTK_PLAIN_FIELD_, 0)(T, f)
#define RTK_PLAIN_FIELD_(T, f) \
    { \
#f, RTK_SCALAR_OF_(T, f), offsetof(T, f), sizeof(((T *)0)->f), NULL, { 0 } \
    }
#define RTK_NESTED_FIELD_(T, pair) RTK_CALL_(RTK_STRUCT_FIELD_, (T, RTK_UNWRAP_ pair))
#define RTK_STRUCT_FIELD_(T, f, U) \
    { \
#f, RTK_STRUCT_OF_(T, f, U), offsetof(T, f), sizeof(((T *)0)->f), &U##_type, { 0 } \
    }

#define RTK_FIELDS_(T, ...) \
    RTK_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, \
              12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0) \
    (T, __VA_ARGS__)
#define RTK_PICK_(f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11, f12, f13, f14, f15, f16, f17, f18, f19, f20, \
                  f21, f22, f23, f24, f25, f26, f27, f28, f29, f30, f31, f32, n, ...) \
    RTK_FIELDS_##n##_
#define RTK_FIELDS_1_(T, f) RTK_FIELD_(T, f)
#define RTK_FIELDS_2_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_1_(T, __VA_ARGS__)
#define RTK_FIELDS_3_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_2_(T, __VA_ARGS__)
#define RTK_FIELDS_4_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_3_(T, __VA_ARGS__)
#define RTK_FIELDS_5_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_4_(T, __VA_ARGS__)
#define RTK_FIELDS_6_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_5_(T, __VA_ARGS__)
#define RTK_FIELDS_7_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_6_(T, __VA_ARGS__)
#define RTK_FIELDS_8_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_7_(T, __VA_ARGS__)
#define RTK_FIELDS_9_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_8_(T, __VA_ARGS__)
#define RTK_FIELDS_10_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_9_(T, __VA_ARGS__)
#define RTK_FIELDS_11_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_10_(T, __VA_ARGS__)
#define RTK_FIELDS_12_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_11_(T, __VA_ARGS__)
#define RTK_FIELDS_13_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_12_(T, __VA_ARGS__)
#define RTK_FIELDS_14_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_13_(T, __VA_ARGS__)
#define RTK_FIELDS_15_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_14_(T, __VA_ARGS__)
#define RTK_FIELDS_16_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_15_(T, __VA_ARGS__)
#define RTK_FIELDS_17_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_16_(T, __VA_ARGS__)
#define RTK_FIELDS_18_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_17_(T, __VA_ARGS__)
#define RTK_FIELDS_19_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_18_(T, __VA_ARGS__)
#define RTK_FIELDS_20_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_19_(T, __VA_ARGS__)
#define RTK_FIELDS_21_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_20_(T, __VA_ARGS__)
#define RTK_FIELDS_22_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_21_(T, __VA_ARGS__)
#define RTK_FIELDS_23_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_22_(T, __VA_ARGS__)
#define RTK_FIELDS_24_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_23_(T, __VA_ARGS__)
#define RTK_FIELDS_25_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_24_(T, __VA_ARGS__)
#define RTK_FIELDS_26_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_25_(T, __VA_ARGS__)
#define RTK_FIELDS_27_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_26_(T, __VA_ARGS__)
#define RTK_FIELDS_28_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_27_(T, __VA_ARGS__)
#define RTK_FIELDS_29_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_28_(T, __VA_ARGS__)
#define RTK_FIELDS_30_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_29_(T, __VA_ARGS__)
#define RTK_FIELDS_31_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_30_(T, __VA_ARGS__)
#define RTK_FIELDS_32_(T, f, ...) RTK_FIELD_(T, f), RTK_FIELDS_31_(T, __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */
#endif
