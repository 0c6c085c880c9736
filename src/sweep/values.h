/* The values of one --vary: a list, or a range that is counted in decimal so that no step is rounded. */
#ifndef RETICK_SRC_SWEEP_VALUES_H
#define RETICK_SRC_SWEEP_VALUES_H

#include "base/support.h"

/* What takes the values, which decides how a table spells them. */
typedef enum { RTK_VALUES_OF_TEXT, RTK_VALUES_OF_NUMBER, RTK_VALUES_OF_TRUTH } rtk_values_type;

typedef struct {
    uint64_t count;
    RTK_ARRAY(const char *) list; /* empty for a range */
    int64_t first, step;          /* of a range, in units of the last decimal */
    int decimals;
} rtk_values;

typedef struct {
    char text[48];
} rtk_decimal_text;

/* Reads "V1,V2" or "FROM..TO:STEP". It cuts `text` into the list's items, so that must last. Free `list` even
 * if this fails. */
bool rtk_values_parse(rtk_values *values, char *text, const rtk_allocator *allocator, rtk_error *error);
/* As a person would type it. That of a range is written into `room`. */
const char *rtk_values_at(const rtk_values *values, uint64_t index, rtk_decimal_text *room);

/* Cuts off the spaces at both ends, in place. */
char *rtk_trim_spaces(char *text);

#endif
