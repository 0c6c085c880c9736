/* The inside of an opened recording. */
#ifndef RETICK_SRC_RECORDING_H
#define RETICK_SRC_RECORDING_H

#include <retick/recording.h>

#include "recording/lineage.h"
#include "recording/records.h"
#include "state/schema.h"
#include "timeline/operations.h"

typedef struct rtk_replay rtk_replay;

struct rtk_recording {
    rtk_allocator allocator;
    rtk_record_reader records;
    char name[RTK_MAX_TEXT], build[RTK_MAX_TEXT];
    uint64_t executable, constants, seed;
    uint32_t tick_rate;
    int64_t base_tick;
    rtk_schema schema;
    uint64_t base_offset;
    rtk_journal *journal; /* NULL until the header is read */
    rtk_lineage lineage;
    bool complete;
    bool is_editing; /* the last records are an edit, which may not have finished */
    rtk_load_desc load;
    rtk_replay *replay;
};

/* How to read a file. */
typedef struct {
    bool every_byte; /* otherwise large keyframes that an index lists are checked only when they are used */
    /* Optional: hears each sound record before the index, and may stop the reading. */
    bool (*visit)(void *user, const rtk_record *record, uint64_t file_size, rtk_error *error);
    /* Optional: reading goes on past damage to a keyframe or a hash, and ends quietly at any other. */
    void (*forgive)(void *user, const rtk_error *damage, bool is_fatal);
    void *user;
} rtk_reading;

bool rtk_recording_read(const char *path, const rtk_allocator *allocator, const rtk_reading *how,
                        rtk_recording **recording, rtk_error *error);

/* The base or a keyframe, by its record's offset, in the file's own tables. */
bool rtk_recording_read_state(rtk_recording *recording, uint64_t offset, rtk_snapshot *state,
                              rtk_error *error);

/* The first tick of the active branch that may have crashed the program in an event or an edit. If there is
 * none, as in a complete file, it is the tick after the end. */
int64_t rtk_recording_first_suspect_tick(const rtk_recording *recording);

void rtk_replay_free(rtk_replay *replay);

#endif
