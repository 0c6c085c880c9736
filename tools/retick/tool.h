/* The `retick` tool, which reads recordings with no game code. */
#ifndef RETICK_TOOL_H
#define RETICK_TOOL_H

#include <retick/app.h>

#include "recording/recording.h"

#include <jansson.h>

typedef struct {
    const char *paths[2];
    bool json, force;
    int64_t tick; /* or -1 */
    rtk_error error;
} tool_job;

/* Each gives the exit status, with the job's error if that is RTK_EXIT_FAILURE. */
int tool_info(tool_job *job);
int tool_events(tool_job *job);
int tool_state(tool_job *job);
int tool_diff(tool_job *job);
int tool_strip(tool_job *job);
int tool_repair(tool_job *job);

/* Checks every byte, shows progress on a terminal, and warns of a cut. NULL after filling the job's error. */
rtk_recording *tool_open(tool_job *job, const char *path, rtk_reading how);
void tool_warn(const rtk_error *problem);

/* A file's text as a JSON string, with any bytes that are not UTF-8 spelt out. */
json_t *tool_text(const char *text, size_t size);
/* One struct by its fields, an array of several, or the bytes in hex if there is no table. */
json_t *tool_value(const rtk_type *type, const void *data, size_t size);
/* NULL if there is none at `index`. */
json_t *tool_event(const rtk_recording *recording, size_t index);

/* As printf(), into `message`, with the control characters that a file may hold made safe to print. */
rtk_error tool_format(const char *format, ...) RTK_PRINTF_(1, 2);

/* These take over the value, and print only ASCII. */
void tool_print_json(json_t *value);
/* A line of "path = value" for each number and string. */
void tool_print_lines(const char *path, json_t *value);
/* On one line, for people. */
void tool_print_inline(json_t *value);

#endif
