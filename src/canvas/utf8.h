/* Text as characters. A byte that is no part of valid UTF-8 counts as one replacement character. */
#ifndef RETICK_SRC_UTF8_H
#define RETICK_SRC_UTF8_H

#include <retick/base.h>

enum { RTK_UTF8_SIZE = 5 /* the longest character, and a terminator */ };

/* Gives the next character, and moves past it. The text must not be at its end. */
uint32_t rtk_utf8_read(const char **text);
void rtk_utf8_write(uint32_t character, char text[RTK_UTF8_SIZE]);
/* The offset of the character that ends at `offset`, which is above 0. */
size_t rtk_utf8_previous(const char *text, size_t offset);

/* An accent that is typed after its letter, and drawn over it. */
static inline bool rtk_is_combining_mark(uint32_t character) {
    return character >= 0x300 && character <= 0x36f;
}

#endif
