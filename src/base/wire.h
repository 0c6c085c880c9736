/* Numbers and text as bytes, for files and packets. A failure sticks, so it is checked once at the end. */
#ifndef RETICK_SRC_WIRE_H
#define RETICK_SRC_WIRE_H

#include "base/support.h"

typedef struct {
    const rtk_allocator *allocator;
    rtk_bytes bytes;
    bool failed; /* out of memory */
} rtk_packer;

static inline void rtk_packer_clear(rtk_packer *out) {
    out->bytes.count = 0;
    out->failed = false;
}
static inline void rtk_packer_free(rtk_packer *out) {
    if (out->allocator) rtk_array_free(out->allocator, &out->bytes);
}

static inline void rtk_put_bytes(rtk_packer *out, const void *data, size_t size) {
    out->failed |= !rtk_bytes_append(out->allocator, &out->bytes, data, size);
}

/* Little-endian, as every target is. */
static inline void rtk_put_fixed(rtk_packer *out, uint64_t value, size_t size) {
    rtk_put_bytes(out, &value, size);
}

/* LEB128: seven bits to a byte, the lowest first, with the top bit set in all but the last. */
static inline void rtk_put(rtk_packer *out, uint64_t value) {
    for (; value > 0x7f; value >>= 7) rtk_put_fixed(out, value | 0x80, 1);
    rtk_put_fixed(out, value, 1);
}

/* With its terminator. NULL is empty. */
static inline void rtk_put_text(rtk_packer *out, const char *text) {
    rtk_put_bytes(out, text ? text : "", text ? strlen(text) + 1 : 1);
}

typedef struct {
    const uint8_t *at;
    size_t left;
    bool failed; /* ran out, or met a value beyond its limit; every read then gives zeros */
} rtk_unpacker;

static inline bool rtk_unpacked_all(const rtk_unpacker *in) { return !in->failed && !in->left; }

/* NULL on failure. */
static inline const uint8_t *rtk_get_bytes(rtk_unpacker *in, size_t size) {
    in->failed |= size > in->left;
    if (in->failed || !in->at) return NULL;
    in->left -= size;
    in->at += size;
    return in->at - size;
}

static inline uint64_t rtk_get_fixed(rtk_unpacker *in, size_t size) {
    const uint8_t *bytes = rtk_get_bytes(in, size);
    uint64_t value = 0;
    if (bytes) memcpy(&value, bytes, size);
    return value;
}

/* As rtk_put() wrote it. A number over `most` is a failure. */
static inline uint64_t rtk_get_number(rtk_unpacker *in, uint64_t most) {
    uint64_t value = 0, byte = 0x80;
    for (int shift = 0; byte & 0x80 && shift < 63; shift += 7) {
        byte = rtk_get_fixed(in, 1);
        value |= (byte & 0x7f) << shift;
    }
    in->failed |= byte & 0x80 || value > most;
    return in->failed ? 0 : value;
}

/* Points into the input. `size` includes the terminator. */
static inline const char *rtk_get_text(rtk_unpacker *in, size_t size) {
    const uint8_t *end = in->left ? memchr(in->at, 0, RTK_MIN(size, in->left)) : NULL;
    const uint8_t *text = rtk_get_bytes(in, end ? (size_t)(end - in->at) + 1 : SIZE_MAX);
    return text ? (const char *)text : "";
}

#endif
