/* Which of a file's hashes and keyframes are true of the branch that was active last.
 *
 * Each is noted under the version of history that was active when it was written. A fork, or an event in
 * a tick that already has one, makes a new version, which inherits those before that tick. */
#ifndef RETICK_SRC_LINEAGE_H
#define RETICK_SRC_LINEAGE_H

#include "timeline/operations.h"

typedef struct {
    uint32_t version;
    bool is_whole;       /* otherwise only 16 bits of the last hash are known */
    int64_t first, tick; /* those before `tick` have short hashes */
    size_t shorts;       /* an index */
    uint64_t value;      /* the hash of `tick`, or a keyframe's offset */
} rtk_stamp;

typedef RTK_ARRAY(rtk_stamp) rtk_stamps;

typedef struct {
    uint32_t parent;
    int64_t begins, stamped;
    int64_t limit; /* its stamps before this tick are true at the end */
} rtk_version;

typedef struct {
    rtk_allocator allocator;
    RTK_ARRAY(rtk_version) versions;
    RTK_ARRAY(uint32_t) of_branch;
    rtk_stamps hashes, keyframes; /* by tick, once settled */
    RTK_ARRAY(uint16_t) shorts;
} rtk_lineage;

/* These are false if memory runs out. */
bool rtk_lineage_init(rtk_lineage *lineage, const rtk_allocator *allocator);
/* After the journal has taken the operation. */
bool rtk_lineage_follow(rtk_lineage *lineage, const rtk_journal *journal, const rtk_operation *operation);
bool rtk_lineage_add(rtk_lineage *lineage, const rtk_journal *journal, rtk_stamps *stamps, rtk_stamp stamp);

/* Drops what is not true of the active branch. */
void rtk_lineage_settle(rtk_lineage *lineage, const rtk_journal *journal);
void rtk_lineage_free(rtk_lineage *lineage);

/* How many of the stamps end before `tick`. */
size_t rtk_stamps_before(const rtk_stamps *stamps, int64_t tick);

/* The last keyframe at or before `tick`, or NULL. */
const rtk_stamp *rtk_lineage_last_keyframe(const rtk_lineage *lineage, int64_t tick);

/* `known` has the bits of `value` that were stored; none if the tick has no hash. */
typedef struct {
    uint64_t value, known;
} rtk_stored_hash;
rtk_stored_hash rtk_lineage_hash(const rtk_lineage *lineage, int64_t tick);

#endif
