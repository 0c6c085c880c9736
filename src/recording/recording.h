/* The inside of an opened recording. Its log and hashes are in memory, and its states stay in the file until
 * they are needed. reader.h makes one. */
#ifndef RETICK_SRC_RECORDING_H
#define RETICK_SRC_RECORDING_H

#include <retick/recording.h>

#include "recording/lineage.h"
#include "recording/record_reader.h"
#include "recording/waiting.h"
#include "state/schema.h"
#include "timeline/operations.h"

typedef struct rtk_replay rtk_replay;

struct rtk_recording {
    rtk_allocator allocator;
    rtk_record_reader records;

    /* From the header. */
    char name[RTK_MAX_TEXT], build[RTK_MAX_TEXT];
    uint64_t code_identity; /* 0 if it is unknown */
    uint64_t constants_hash;
    uint64_t seed;
    uint32_t tick_rate;
    int64_t base_tick;
    uint8_t players, visitors, seat; /* as in rtk_program */
    rtk_schema schema;

    /* From the records after it. */
    uint64_t base_offset; /* of the first state; 0 until it is read */
    rtk_journal *journal; /* NULL until the header is read */
    rtk_lineage lineage;
    bool complete;
    bool ends_in_edit; /* the last records are an edit, which may not have finished */

    /* Of a match. What still waits at the end of an incomplete file joins its log. */
    rtk_waiting waiting;
    int64_t reached_tick; /* as a record of waiting events has said; or -1 */
    int64_t changed_tick; /* the earliest that the last record changed, if it is one of those; or INT64_MAX */
    bool ends_unconfirmed; /* the log has ticks that no record has confirmed */

    rtk_load_desc load;
    bool has_past;      /* its base, once loaded, has a heap's past. Its keyframes then lack the heap */
    rtk_replay *replay; /* NULL until it has a timeline */
};

/* The first tick of the active branch that may have crashed the program in an event or an edit. If there is
 * none, as in a complete file, it is the tick after the end. */
int64_t rtk_recording_first_suspect_tick(const rtk_recording *recording);

/* The base or a keyframe, by its record's offset, in the file's own tables. */
bool rtk_recording_read_state(rtk_recording *recording, uint64_t offset, rtk_snapshot *state,
                              rtk_error *error);

/* Always false. `cause` is why the simulation refused something of the file's. */
bool rtk_recording_does_not_fit(const rtk_recording *recording, const rtk_error *cause, rtk_error *error);

#endif
