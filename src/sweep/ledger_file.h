/* The records of a ledger's file: one for each finished job, appended as they finish and read back in order
 * of job. */
#ifndef RETICK_SRC_SWEEP_LEDGER_FILE_H
#define RETICK_SRC_SWEEP_LEDGER_FILE_H

#include "base/support.h"

enum { RTK_LEDGER_WINDOW = 16384 };

/* As it is in the file, where the job's rows follow. */
typedef struct {
    uint64_t checksum; /* of the rest, and of the rows */
    uint64_t job;
    uint32_t size, end;
} rtk_ledger_record;

/* Starts zeroed, but for its allocator and descriptor, and `size` and `scanned`, which are where records
 * begin. */
typedef struct {
    const rtk_allocator *allocator;
    int descriptor;
    uint64_t size; /* to the end of the last whole record */

    rtk_bytes written; /* the record that was last appended */
    rtk_bytes cache;   /* a stretch of the file */
    uint64_t cache_offset;

    /* For reading in order. */
    uint64_t next_job;
    uint64_t scanned;                   /* the offset of the next record to look at */
    uint64_t window[RTK_LEDGER_WINDOW]; /* the offsets of the jobs from `next_job` on, or 0, as a ring */
    uint64_t skipped_offset;            /* of the first record that was beyond the window, or 0 */
    uint64_t lowest_skipped_job;
} rtk_ledger_file;

/* All of these set errno when they fail. Rows last until the next call. */

/* Takes the next record of a file that has `file_size` bytes into `size`. At the end, and at a record that is
 * torn or damaged, `*is_whole` is false. */
bool rtk_ledger_file_recover(rtk_ledger_file *file, uint64_t file_size, rtk_ledger_record *record,
                             bool *is_whole);
/* With one write, unless the system takes only a part. */
bool rtk_ledger_file_append(rtk_ledger_file *file, uint64_t job, uint32_t end, const void *rows, size_t size);
/* The rows of `next_job`, which must be in the file, and moves on. NULL is a failure. */
const uint8_t *rtk_ledger_file_take_next(rtk_ledger_file *file, size_t *size);
void rtk_ledger_file_free(rtk_ledger_file *file);

/* These go on after a signal or a short count. Reading gives the bytes that there were, or -1. */
bool rtk_write_fully(int descriptor, const void *data, size_t size);
int64_t rtk_read_fully_at(int descriptor, void *data, size_t size, uint64_t offset);

#endif
