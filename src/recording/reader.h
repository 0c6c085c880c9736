/* Opening a recording, with the choices that the tool needs beyond rtk_recording_open(). */
#ifndef RETICK_SRC_READER_H
#define RETICK_SRC_READER_H

#include "recording/recording.h"

/* How to read a file. Zeroed, it is the way of rtk_recording_open(). */
typedef struct {
    bool every_byte; /* otherwise large keyframes that an index lists are checked only when they are used */
    /* Optional: hears each intact record before the index, and may stop the reading. */
    bool (*visit)(void *user, const rtk_record *record, uint64_t file_size, rtk_error *error);
    /* Optional: reading goes on past damage to a keyframe or a hash, and ends quietly at any other. */
    void (*forgive)(void *user, const rtk_error *damage, bool is_fatal);
    void *user;
} rtk_reading;

bool rtk_recording_read(const char *path, const rtk_allocator *allocator, const rtk_reading *how,
                        rtk_recording **recording, rtk_error *error);

#endif
