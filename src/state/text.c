/* Spelling and reading text in quotes, a character at a time. */
#include "state/text.h"

#include "base/support.h"
#include "state/number.h"

#include <stdio.h>

enum { LONGEST_CHARACTER = 4 };

static bool is_continuation(uint8_t byte) { return (byte & 0xc0) == 0x80; }

size_t rtk_text_character_start(const uint8_t *bytes, size_t offset) {
    size_t start = offset;
    while (start && offset - start < LONGEST_CHARACTER - 1 && is_continuation(bytes[start])) start--;
    return bytes[start] >= 0xc0 ? start : offset;
}

size_t rtk_text_printable_size(const uint8_t *bytes, size_t left) {
    static const uint32_t least[] = {0, 0, 0xa0, 0x800, 0x10000};
    if (*bytes < 0x80) return *bytes >= ' ' && *bytes != 0x7f;
    const size_t size = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : 2;
    if (*bytes < 0xc0 || *bytes > 0xf4 || size > left) return 0;

    uint32_t character = *bytes & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!is_continuation(bytes[i])) return 0;
        character = character << 6 | (bytes[i] & 0x3f);
    }
    const bool is_surrogate = character >= 0xd800 && character <= 0xdfff;
    return character >= least[size] && character <= 0x10ffff && !is_surrogate ? size : 0;
}

/* Spells as much as fits from `at` on, and gives where it stopped. */
static size_t spell_from(const uint8_t *bytes, size_t size, size_t at, char *text, size_t text_size) {
    size_t used = (size_t)snprintf(text, text_size, "%s\"", at ? "..." : "");
    while (at < size && used + LONGEST_CHARACTER + sizeof "\"..." <= text_size) {
        const size_t length = rtk_text_printable_size(bytes + at, size - at);
        if (bytes[at] == '"' || bytes[at] == '\\') text[used++] = '\\';
        memcpy(text + used, bytes + at, length);
        used += length ? length : (size_t)snprintf(text + used, text_size - used, "\\x%02x", bytes[at]);
        at += length ? length : 1;
    }
    snprintf(text + used, text_size - used, "\"%s", at < size ? "..." : "");
    return at;
}

void rtk_text_spell(const uint8_t *bytes, size_t size, size_t focus, char *text, size_t text_size) {
    while (size && !bytes[size - 1]) size--;
    if (spell_from(bytes, size, 0, text, text_size) >= RTK_MIN(focus + 1, size)) return;

    const size_t context = text_size / 8;
    focus = RTK_MIN(focus, size - 1);
    spell_from(bytes, size, rtk_text_character_start(bytes, focus - RTK_MIN(focus, context)), text,
               text_size);
}

/* Reads what follows a backslash. */
static bool read_escape(const char **text, uint8_t *byte) {
    const char *at = *text;
    uint64_t number = *at == 'n' ? '\n' : *at == 't' ? '\t' : (uint8_t)*at;
    if (*at == 'x') {
        if (!at[1] || !at[2] || !rtk_unsigned_parse((char[]){'0', 'x', at[1], at[2], 0}, &number))
            return false;
    } else if (!*at || !strchr("nt\"\\", *at)) {
        return false;
    }
    *byte = (uint8_t)number;
    *text += *at == 'x' ? 3 : 1;
    return true;
}

bool rtk_text_read(const char **text, uint8_t *bytes, size_t size, rtk_error *error) {
    if (**text != '"') return rtk_fail(error, RTK_ERROR_ARGUMENT, "expected text in quotes at \"%s\"", *text);

    memset(bytes, 0, size);
    const char *at = *text + 1;
    for (size_t used = 0; *at != '"'; used++) {
        if (!*at) return rtk_fail(error, RTK_ERROR_ARGUMENT, "the text has no closing quote");
        if (used + 1 == size)
            return rtk_fail(error, RTK_ERROR_ARGUMENT, "the text can have %zu bytes", size - 1);
        bytes[used] = (uint8_t)*at++;
        if (bytes[used] == '\\' && !read_escape(&at, &bytes[used]))
            return rtk_fail(error, RTK_ERROR_ARGUMENT,
                            "expected n, t, \", \\ or x and two digits after a backslash");
    }
    *text = at + 1;
    return true;
}
