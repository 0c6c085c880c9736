/* Appending records to a file, whatever they hold.
 *
 * The first failure sticks, and nothing is written after it. So a caller may write several records, and look
 * at the error once. */
#ifndef RETICK_SRC_RECORD_WRITER_H
#define RETICK_SRC_RECORD_WRITER_H

#include "base/file.h"
#include "base/output.h"
#include "base/wire.h"
#include "recording/records.h"

typedef struct {
    rtk_allocator allocator;
    rtk_output output;
    uint64_t offset;   /* of the next record */
    rtk_packer record; /* the one that is being made, or else the last */
    rtk_index index;
    rtk_error error;
} rtk_record_writer;

/* Writes the preamble. The writer must stay in place. Close it even if this fails. */
bool rtk_records_create(rtk_record_writer *writer, const char *path, bool replace,
                        const rtk_allocator *allocator);

static inline bool rtk_records_are_fine(const rtk_record_writer *writer) {
    return writer->error.status == RTK_OK;
}

/* Gives the packer for the payload. */
rtk_packer *rtk_record_begin(rtk_record_writer *writer, rtk_record_type type);
/* Seals the record, and hands it to the operating system. */
bool rtk_record_end(rtk_record_writer *writer);

/* Adds the index and the end, which make the file complete. */
bool rtk_records_complete(rtk_record_writer *writer);
/* Makes the file appear under its name. Records may still follow. */
bool rtk_records_publish(rtk_record_writer *writer);
/* False if anything has failed. A file that was never published is removed. */
bool rtk_records_close(rtk_record_writer *writer, rtk_error *error);

#endif
