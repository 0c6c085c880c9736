/* Which of a file's hashes and keyframes are true of the branch that was active last.
 *
 * A hash or a keyframe, here called a stamp, describes history as it was when it was written. A later fork or
 * event may change that history. So each stamp is noted under a version of history. A fork, or an event in a
 * tick that already has a stamp, makes a new version, which inherits only the stamps before that tick. Once
 * the file has been read, the last version and its ancestors say which stamps to keep. */
#ifndef RETICK_SRC_LINEAGE_H
#define RETICK_SRC_LINEAGE_H

#include "timeline/operations.h"

/* A keyframe, or a run of hashes of consecutive ticks. A short hash is the low 16 bits of a whole one. */
typedef struct {
    uint32_t version;
    bool is_whole;            /* otherwise the run lost its end, and `tick` too has only a short hash */
    int64_t first_tick, tick; /* the ticks before `tick` have short hashes */
    size_t first_short_hash;  /* an index into the lineage's */
    uint64_t value;           /* the hash of `tick`, or a keyframe's offset in the file */
} rtk_stamp;

typedef RTK_ARRAY(rtk_stamp) rtk_stamps;

typedef struct {
    uint32_t parent;
    int64_t first_tick; /* in which it may differ from its parent */
    int64_t last_stamped_tick;
    int64_t true_before; /* once settled: its stamps before this tick are true of the active branch */
} rtk_version;

typedef struct {
    rtk_allocator allocator;
    RTK_ARRAY(rtk_version) versions;
    RTK_ARRAY(uint32_t) version_of_branch;
    rtk_stamps hashes, keyframes; /* by tick, once settled */
    RTK_ARRAY(uint16_t) short_hashes;
} rtk_lineage;

/* While the file is read. These give false if memory runs out. */

bool rtk_lineage_init(rtk_lineage *lineage, const rtk_allocator *allocator);
/* After the journal has taken the operation. */
bool rtk_lineage_follow(rtk_lineage *lineage, const rtk_journal *journal, const rtk_operation *operation);
/* `stamps` is the lineage's `hashes` or `keyframes`. */
bool rtk_lineage_add(rtk_lineage *lineage, const rtk_journal *journal, rtk_stamps *stamps, rtk_stamp stamp);

/* Drops what is not true of the active branch. */
void rtk_lineage_settle(rtk_lineage *lineage, const rtk_journal *journal);
void rtk_lineage_free(rtk_lineage *lineage);

/* Once it is settled. */

typedef struct {
    uint64_t value;
    uint64_t known; /* the bits of `value` that were stored; none if the tick has no hash */
} rtk_stored_hash;

rtk_stored_hash rtk_lineage_hash(const rtk_lineage *lineage, int64_t tick);
/* The last keyframe at or before `tick`, or NULL. */
const rtk_stamp *rtk_lineage_last_keyframe(const rtk_lineage *lineage, int64_t tick);

#endif
