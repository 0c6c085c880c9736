/* For each value of CASE, a struct with an unlisted field that fits where padding could be. With WHOLE, the
 * struct lacks that field. The program prints what rtk_type_check() says. */
#include <retick/type.h>

#include <stdalign.h>
#include <stdio.h>

#ifndef CASE
#define CASE 1
#define WHOLE
#endif

#ifdef WHOLE
#define EXTRA(field)
#else
#define EXTRA(field) field;
#endif

typedef struct {
    uint8_t a;
} Byte;
RTK_TYPE(Byte, a);

#if CASE == 1 /* last */
typedef struct {
    int32_t a;
    uint8_t b;
    EXTRA(uint8_t forgotten)
} Item;
RTK_TYPE(Item, a, b);
#elif CASE == 2 /* in the middle, and an array */
typedef struct {
    uint8_t a;
    EXTRA(char forgotten[3])
    double b[2][3];
} Item;
RTK_TYPE(Item, a, b);
#elif CASE == 3 /* a bit-field, in a struct of 16 MiB */
typedef struct {
    Byte a[4096][4096];
    uint8_t b;
    EXTRA(unsigned forgotten : 1)
    int32_t c;
} Item;
RTK_TYPE(Item, RTK_NESTED(a, Byte), b, c);
#elif CASE == 4 /* in the room that an over-aligned member leaves */
typedef struct {
    alignas(32) float a[3];
    EXTRA(void *forgotten)
} Item;
RTK_TYPE(Item, a);
#elif CASE == 5 /* in an anonymous struct, before an anonymous union */
typedef struct {
    int32_t a;
    __extension__ struct {
        uint8_t b, c;
        EXTRA(Byte forgotten)
    };
    union {
        uint8_t bytes[4];
        uint32_t d;
    };
} Item;
RTK_TYPE(Item, a, b, c, d);
#elif CASE == 6 /* in a nested type; in C++, one that inherits its fields */
typedef struct {
    int32_t a;
    uint8_t b;
    EXTRA(bool forgotten)
} Base;
#ifdef __cplusplus
struct InnerItem : Base {};
#else
typedef Base InnerItem;
#endif
typedef struct {
    InnerItem inner[2];
} Item;
RTK_TYPE(InnerItem, a, b);
RTK_TYPE(Item, RTK_NESTED(inner, InnerItem));
#endif

int main(void) {
    rtk_error error;
    puts(rtk_type_check(&Item_type, &error) ? "accepted" : error.message);
    return 0;
}
