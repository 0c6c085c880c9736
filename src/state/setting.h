/* A setting is an event that gives one number or text of the state a new value, as the debugger does. It
 * holds the place by name, so that it means the same in a later build. */
#ifndef RETICK_SRC_SETTING_H
#define RETICK_SRC_SETTING_H

#include "state/place.h"

/* Fails for a place that no setting may change. `text` is its name. */
bool rtk_setting_check_place(const rtk_sim *sim, const rtk_place *place, const char *text, rtk_error *error);

/* The payload of RTK_EVENT_SET. */
typedef struct {
    uint8_t value[8]; /* a double if `scalar` is real, and otherwise a 64-bit integer */
    uint8_t scalar;
    char place[RTK_PLACE_TEXT]; /* only as far as its terminator */
} rtk_setting;

/* A text or a named value is kept as it is spelled, so that it too means the same in a later build. Then
 * `scalar` is this, and the spelling follows the place, with a terminator of its own. */
enum { RTK_SETTING_SPELLED = 0xff, RTK_SPELLING_SIZE = 4 * RTK_LONGEST_TEXT + 16 };

/* False if the payload is not one of those. */
bool rtk_setting_read_spelled(const rtk_event *event, const char **place, const char **spelling);
/* Reads all of a spelling into the bytes of a place that is a text or has names. If it fails, they are as
 * they were. */
bool rtk_setting_parse(const rtk_place *place, const char *spelling, uint8_t *bytes, rtk_error *error);

/* False if the payload does not set a number. */
bool rtk_setting_read(const rtk_event *event, const char **place, rtk_value *value);
/* Does nothing if there is no such place, as after an edit or in a new build. */
bool rtk_sim_apply_setting(const rtk_sim *sim, const rtk_event *event, rtk_error *error);

#endif
