/* A constant is compared with a value as the field would store it, so that -1 names 255 in a byte. Of flags,
 * only constants of one bit give a value its names; a mask such as ALL can be typed, but is never shown. */
#include "state/enums.h"

#include "base/support.h"

#include <stdio.h>

static uint64_t bits_in(rtk_scalar scalar, uint64_t integer) {
    return integer & UINT64_MAX >> (64 - 8 * rtk_scalar_size(scalar));
}

static bool is_one_bit(uint64_t bits) { return bits && !(bits & (bits - 1)); }

static size_t name_length(const char *text) {
    size_t length = 0;
    while (rtk_is_word(text[length])) length++;
    return rtk_starts_name(*text) ? length : 0;
}

bool rtk_enum_is_same(const rtk_enum *a, const rtk_enum *b) {
    if (a == b) return true;
    if (!a || !b || a->count != b->count || a->is_flags != b->is_flags) return false;
    for (size_t i = 0; i < a->count; i++)
        if (a->values[i].value != b->values[i].value || strcmp(a->values[i].name, b->values[i].name) != 0)
            return false;
    return true;
}

/* What `to` has for the constant at `index` of `from`, or NULL. It is probably near that index. */
static const rtk_enumerator *counterpart(const rtk_enum *to, const rtk_enum *from, size_t index) {
    const rtk_enumerator *wanted = &from->values[index];
    for (size_t i = 0; i < to->count; i++) {
        const rtk_enumerator *each = &to->values[(index + i) % to->count];
        if (rtk_is_or_was(each->name, each->former_name, wanted->name) ||
            rtk_is_or_was(wanted->name, wanted->former_name, each->name))
            return each;
    }
    return NULL;
}

bool rtk_enum_covers(const rtk_enum *whole, const rtk_enum *part) {
    for (size_t i = 0; whole && part && i < part->count; i++)
        if (!counterpart(whole, part, i)) return false;
    return true;
}

/* The bits of the value that this constant stands for. */
static uint64_t bits_named(const rtk_enumerator *constant, rtk_value value) {
    return bits_in(value.scalar, (uint64_t)constant->value);
}

static bool is_name_of(const rtk_enum *names, const rtk_enumerator *constant, rtk_value value) {
    const uint64_t bits = bits_named(constant, value);
    if (names->is_flags && value.integer) return is_one_bit(bits) && (value.integer & bits);
    return bits == bits_in(value.scalar, value.integer);
}

const char *rtk_enum_convert(const rtk_enum *to, const rtk_enum *from, rtk_value *value) {
    uint64_t result = 0, named = 0, carried = 0;
    bool has_name = false;
    for (size_t i = 0; i < from->count; i++) {
        if (!is_name_of(from, &from->values[i], *value)) continue;
        has_name = true;
        named |= bits_named(&from->values[i], *value);

        /* A number may have several names. The first that is still there decides. */
        const uint64_t part = from->is_flags ? bits_named(&from->values[i], *value) : UINT64_MAX;
        const rtk_enumerator *now = carried & part ? NULL : counterpart(to, from, i);
        result |= now ? (uint64_t)now->value : 0;
        carried |= now ? part : 0;
    }
    if (!has_name) return NULL;

    const char *lost = NULL;
    for (size_t i = 0; i < from->count && (from->is_flags ? named & ~carried : !carried) && !lost; i++)
        if (is_name_of(from, &from->values[i], *value) && !(bits_named(&from->values[i], *value) & carried))
            lost = from->values[i].name;
    value->integer = result | (bits_in(value->scalar, value->integer) & ~named);
    value->scalar = (int64_t)value->integer < 0 ? RTK_I64 : RTK_U64;
    return lost;
}

bool rtk_enum_spell(const rtk_enum *names, rtk_value value, char *text, size_t text_size) {
    size_t used = 0;
    uint64_t left = bits_in(value.scalar, value.integer);
    for (const rtk_enumerator *each = names->values; each < names->values + names->count; each++) {
        if (!is_name_of(names, each, value) || (used && !(left & bits_named(each, value)))) continue;
        used += (size_t)snprintf(text + used, text_size - used, "%s%s", used ? "|" : "", each->name);
        if (used >= text_size) return false;
        left &= ~bits_named(each, value);
    }
    if (used && left) used += (size_t)snprintf(text + used, text_size - used, "|0x%" PRIx64, left);
    return used && used < text_size;
}

static bool is_spelled(const char *name, const char *text, size_t length) {
    return name && strncmp(name, text, length) == 0 && !name[length];
}

static bool read_name(const rtk_enum *names, const char **text, uint64_t *bits, rtk_error *error) {
    const size_t length = name_length(*text);
    for (const rtk_enumerator *each = names->values; each < names->values + names->count; each++) {
        if (!is_spelled(each->name, *text, length) && !is_spelled(each->former_name, *text, length)) continue;
        *bits = (uint64_t)each->value;
        *text += length;
        return true;
    }
    return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s has no value \"%.*s\"; its first is %s", names->name,
                    (int)RTK_MIN(length, (size_t)100), *text, names->values->name);
}

bool rtk_enum_read(const rtk_enum *names, rtk_scalar scalar, const char **text, rtk_value *value,
                   rtk_error *error) {
    uint64_t bits = 0;
    if (!read_name(names, text, &bits, error)) return false;

    while (names->is_flags) {
        const char *next = *text + strspn(*text, " ");
        if (next[0] != '|' || next[1] == '|') break;
        *text = next + 1 + strspn(next + 1, " ");

        uint64_t more = 0;
        const bool is_number = rtk_digits_read(text, &more);
        if (is_number && more != bits_in(scalar, more))
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "that field cannot hold 0x%" PRIx64, more);
        if (!is_number && !read_name(names, text, &more, error)) return false;
        bits |= more;
    }
    *value = rtk_value_load(scalar, &bits);
    return true;
}
