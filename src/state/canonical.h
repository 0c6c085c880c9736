/* The canonical bytes of a value: its padding is zero, and every NaN has the same bits. They are what is
 * hashed and saved, since compilers and processors differ in both. */
#ifndef RETICK_SRC_CANONICAL_H
#define RETICK_SRC_CANONICAL_H

#include <retick/type.h>

typedef struct {
    void (*write)(void *user, const void *bytes, size_t size);
    void *user;
} rtk_byte_sink;

/* Passes on the canonical bytes of an array of `type`, in pieces. */
void rtk_write_canonical(const rtk_type *type, const void *data, size_t size, const rtk_byte_sink *sink);

/* The same, into memory that does not overlap `from`. */
void rtk_copy_canonical(const rtk_type *type, void *to, const void *from, size_t size);

#endif
