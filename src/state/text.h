/* Arrays of chars as text in quotes. Whatever their bytes, what is shown is valid UTF-8 with no control
 * characters: anything else is spelled as \xc3, and a quote or a backslash has a backslash before it. */
#ifndef RETICK_SRC_STATE_TEXT_H
#define RETICK_SRC_STATE_TEXT_H

#include <retick/base.h>

/* Spells all but the final zeros of `size` bytes. If that does not fit, it spells the part around the byte at
 * `focus`, with "..." outside the quotes. `text_size` is at least 16. */
void rtk_text_spell(const uint8_t *bytes, size_t size, size_t focus, char *text, size_t text_size);

/* Reads text in quotes into `size` bytes, fills them up with at least one zero, and moves `*text` past it. */
bool rtk_text_read(const char **text, uint8_t *bytes, size_t size, rtk_error *error);

/* The bytes of the character that comes first. 0 if it is invalid, or a control character. */
size_t rtk_text_printable_size(const uint8_t *bytes, size_t left);

/* The start of the character that has the byte at `offset`. */
size_t rtk_text_character_start(const uint8_t *bytes, size_t offset);

#endif
