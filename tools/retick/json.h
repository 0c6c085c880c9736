/* A file's states and events as JSON values, which every command builds its output from. */
#ifndef RETICK_TOOL_JSON_H
#define RETICK_TOOL_JSON_H

#include "recording/recording.h"

#include <jansson.h>

/* A file's text as a string, with any bytes that are not UTF-8 spelt out. */
json_t *tool_text(const char *text, size_t size);
/* A number, a bool or a handle. What JSON has no number for is a string. */
json_t *tool_number(rtk_scalar scalar, const void *bytes);
/* One struct by its fields, an array of several, or the bytes in hex if there is no table. */
json_t *tool_value(const rtk_type *type, const void *data, size_t size);
/* NULL if there is none at `index`. */
json_t *tool_event(const rtk_recording *recording, size_t index);

/* The double that is nearest to a decimal number, whatever the locale. */
double tool_read_real(const char *text);

/* How a state holds its heap: "none", "past" or "saved". */
const char *tool_heap_form(const rtk_snapshot *state);

#endif
