/* A typed list of things to read from the state, such as "Ball#0.position.x,count(Sheep),mean(Wolf.hunger)".
 */
#ifndef RETICK_SRC_MEASURE_H
#define RETICK_SRC_MEASURE_H

#include "inspect/condition.h"

enum { RTK_MAX_MEASURES = 1024, RTK_WIDE_INTEGER_TEXT = 48 };

typedef enum {
    RTK_MEASURE_PLACE,
    RTK_MEASURE_COUNT,
    RTK_MEASURE_SUM,
    RTK_MEASURE_MEAN,
    RTK_MEASURE_MIN,
    RTK_MEASURE_MAX
} rtk_measure_type;

typedef struct {
    const char *text; /* as typed, in the text of the list, so it has no terminator */
    size_t length;
    rtk_measure_type type;
    rtk_place place;
    rtk_condition *condition; /* which rows a count takes, or NULL for all */
} rtk_measure;

/* Zeroed, it is an empty list. */
typedef struct {
    rtk_allocator allocator;
    RTK_ARRAY(rtk_measure) list;
} rtk_measures;

/* `text` must outlive the measures. NULL is an empty list, and a NULL allocator is the C library's. They
 * serve any simulation that has the same regions and lattices of the same size. A failure leaves nothing to
 * free. */
bool rtk_measures_parse(rtk_measures *measures, const rtk_sim *sim, const char *text,
                        const rtk_allocator *allocator, rtk_error *error);
void rtk_measures_free(rtk_measures *measures);

typedef enum {
    RTK_MEASURED_NOTHING,
    RTK_MEASURED_VALUE,
    RTK_MEASURED_DIGITS,
    RTK_MEASURED_TEXT
} rtk_measurement_type;

/* What a measure gives. It is nothing for an entity that is not alive, and over no rows, except for a count.
 */
typedef struct {
    rtk_measurement_type type;
    rtk_value value;
    const rtk_enum *names;              /* of the value, or NULL */
    char digits[RTK_WIDE_INTEGER_TEXT]; /* a sum of integers, which may need more than 64 bits */
    const char *text;                   /* in the state, with no terminator */
    size_t text_length;
} rtk_measurement;

rtk_measurement rtk_measure_read(rtk_measure *measure, const rtk_sim *sim);

#endif
