/* Small structs are cleaned a buffer at a time through masks, in loops that vectorise. Large ones
 * are taken apart by field until the pieces are small. */
#include "base/support.h"
#include "state/layout.h"

enum { BUFFER_BYTES = 2048, BUFFER_WORDS = BUFFER_BYTES / 4, LARGEST_MASKED = 512 };

typedef struct {
    uint32_t keep[BUFFER_WORDS];   /* bytes that are not padding */
    uint32_t floats[BUFFER_WORDS]; /* bytes of floats */
    uint8_t doubles[BUFFER_BYTES]; /* bytes of doubles */
    bool has_floats, has_doubles;
} masks;

static void mark(masks *m, const rtk_type *type, size_t base) {
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++) {
        const size_t at = base + field->offset;
        if (field->scalar == RTK_STRUCT) {
            for (size_t i = 0; i < field->size; i += field->nested->size) mark(m, field->nested, at + i);
            continue;
        }
        const bool single = field->scalar == RTK_F32 || field->scalar == RTK_VEC2,
                   wide = field->scalar == RTK_F64;
        memset((uint8_t *)m->keep + at, 0xff, field->size);
        if (single) memset((uint8_t *)m->floats + at, 0xff, field->size);
        if (wide) memset(m->doubles + at, 0xff, field->size);
        m->has_floats |= single;
        m->has_doubles |= wide;
    }
}

static void repeat(void *pattern, size_t period, size_t size) {
    for (; period < size; period *= 2)
        memcpy((uint8_t *)pattern + period, pattern, RTK_MIN(period, size - period));
}

static void clean(const masks *m, uint32_t *words, size_t size) {
    for (size_t i = 0; i < (size + 3) / 4; i++) {
        const uint32_t word = words[i] & m->keep[i];
        words[i] = (int32_t)(word & m->floats[i] & 0x7fffffffU) > 0x7f800000 ? 0x7fc00000U : word;
    }
    for (size_t at = 0; m->has_doubles && at < size; at += 8) {
        uint64_t bits;
        memcpy(&bits, words + at / 4, sizeof bits);
        if (m->doubles[at] && bits << 1 > UINT64_C(0x7ff) << 53) bits = UINT64_C(0x7ff8) << 48;
        memcpy(words + at / 4, &bits, sizeof bits);
    }
}

static void write_masked(const rtk_type *type, const uint8_t *data, size_t size, const rtk_byte_sink *sink) {
    const size_t batch = RTK_MIN(size, BUFFER_BYTES / type->size * type->size),
                 padded = rtk_round_up(batch, 4);
    masks m;
    m.has_floats = m.has_doubles = false;
    memset(m.keep, 0, padded);
    memset(m.floats, 0, padded);
    memset(m.doubles, 0, padded);
    mark(&m, type, 0);
    if (!m.has_floats && !m.has_doubles && !memchr(m.keep, 0, type->size)) {
        sink->write(sink->user, data, size);
        return;
    }
    repeat(m.keep, type->size, batch);
    repeat(m.floats, type->size, batch);
    repeat(m.doubles, type->size, batch);
    uint32_t words[BUFFER_WORDS];
    words[padded / 4 - 1] = 0;
    for (size_t at = 0; at < size; at += batch) {
        const size_t piece = RTK_MIN(batch, size - at);
        memcpy(words, data + at, piece);
        clean(&m, words, piece);
        sink->write(sink->user, words, piece);
    }
}

static void write_zeros(size_t size, const rtk_byte_sink *sink) {
    static const uint8_t zeros[64];
    for (size_t at = 0; at < size; at += sizeof zeros)
        sink->write(sink->user, zeros, RTK_MIN(sizeof zeros, size - at));
}

static void write_fields(const rtk_type *type, const uint8_t *data, const rtk_byte_sink *sink) {
    size_t end = 0;
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++) {
        const rtk_field element = {.scalar = field->scalar, .size = rtk_field_stride(field)};
        const rtk_type scalar = {.size = element.size, .fields = &element, .field_count = 1};
        write_zeros(field->offset - end, sink);
        rtk_write_canonical(field->scalar == RTK_STRUCT ? field->nested : &scalar, data + field->offset,
                            field->size, sink);
        end = field->offset + field->size;
    }
    write_zeros(type->size - end, sink);
}

void rtk_write_canonical(const rtk_type *type, const void *data, size_t size, const rtk_byte_sink *sink) {
    if (!size) return;
    if (rtk_type_is_opaque(type))
        sink->write(sink->user, data, size);
    else if (type->size <= LARGEST_MASKED)
        write_masked(type, data, size, sink);
    else
        for (size_t at = 0; at < size; at += type->size) write_fields(type, (const uint8_t *)data + at, sink);
}

static void write_to_memory(void *user, const void *bytes, size_t size) {
    uint8_t **at = user;
    memcpy(*at, bytes, size);
    *at += size;
}

void rtk_copy_canonical(const rtk_type *type, void *to, const void *from, size_t size) {
    uint8_t *at = to;
    rtk_write_canonical(type, from, size, &(rtk_byte_sink){write_to_memory, &at});
}
