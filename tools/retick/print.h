/* Printing to stdout. A file may come from a stranger, so none of its control characters get through. */
#ifndef RETICK_TOOL_PRINT_H
#define RETICK_TOOL_PRINT_H

#include <retick/base.h>

#include <jansson.h>

/* As printf(), into `message`, where control characters become question marks. */
rtk_error tool_format(const char *format, ...) RTK_PRINTF_(1, 2);

/* These take over the value. */

/* As JSON in ASCII, with no end of line. */
void tool_print_inline(json_t *value);
/* The same, and ends the line. */
void tool_print_json(json_t *value);
/* A line of "path = value" for each number and string. */
void tool_print_lines(const char *path, json_t *value);

#endif
