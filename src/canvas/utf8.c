#include "canvas/utf8.h"

enum { REPLACEMENT = 0xfffd, LAST_CHARACTER = 0x10ffff };

static bool is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

uint32_t rtk_utf8_read(const char **text) {
    const uint8_t lead = (uint8_t) * (*text)++;
    if (lead < 0x80) return lead;
    if (lead < 0xc2 || lead > 0xf4) return REPLACEMENT;

    const int following = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : 1;
    uint32_t character = lead & (0x3fU >> following);
    for (int i = 0; i < following; i++) {
        if (!is_continuation(**text)) return REPLACEMENT;
        character = character << 6 | (*(*text)++ & 0x3f);
    }
    return character <= LAST_CHARACTER ? character : REPLACEMENT;
}

void rtk_utf8_write(uint32_t character, char text[RTK_UTF8_SIZE]) {
    static const uint8_t lead_bits[] = {0, 0xc0, 0xe0, 0xf0};
    const int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    text[following + 1] = 0;
    for (int i = following; i > 0; i--, character >>= 6) text[i] = (char)(0x80 | (character & 0x3f));
    text[0] = (char)(lead_bits[following] | character);
}

size_t rtk_utf8_previous(const char *text, size_t offset) {
    do offset--;
    while (offset > 0 && is_continuation(text[offset]));
    return offset;
}
