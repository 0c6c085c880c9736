/* Reading and checking the records of a file, whatever they hold.
 *
 * A record's checks show that it is intact, but not that it is still of the file that was opened: someone may
 * have written another file over it. So the reader remembers the checksums that it has met. */
#ifndef RETICK_SRC_RECORD_READER_H
#define RETICK_SRC_RECORD_READER_H

#include "base/file.h"
#include "base/wire.h"
#include "recording/records.h"

typedef struct {
    uint64_t offset;
    uint32_t checksum;
} rtk_remembered_state;

typedef struct {
    rtk_allocator allocator;
    FILE *file;
    char name[128]; /* for messages */
    uint32_t version;
    uint64_t size;       /* of the file, when it was opened */
    uint64_t file_stamp; /* likewise; any write changes it */
    uint64_t position;   /* of `file`, which spares most seeks */
    rtk_bytes buffer;    /* the last record that was read */

    uint64_t remembered_size;               /* how far records are remembered */
    uint64_t digest;                        /* a hash of all their checksums */
    RTK_ARRAY(rtk_remembered_state) states; /* the base and the keyframes, by offset */
} rtk_record_reader;

typedef struct {
    rtk_record_type type;
    uint64_t offset;
    uint64_t next; /* the offset after it, or 0 if even its head is damaged */
    uint32_t checksum;
    rtk_unpacker payload; /* lasts until the next read */
} rtk_record;

typedef enum {
    RTK_READ_WHOLE,
    RTK_READ_CUT,     /* the file ends inside the record */
    RTK_READ_DAMAGED, /* the record is there, but wrong */
    RTK_READ_FAILED   /* the system failed, or memory ran out */
} rtk_read_result;

/* Checks the preamble. Release the reader even if this fails. */
bool rtk_records_open(rtk_record_reader *reader, const char *path, const rtk_allocator *allocator,
                      rtk_error *error);
void rtk_records_release(rtk_record_reader *reader);

/* Fills `error` unless the record is whole. */
rtk_read_result rtk_record_read(rtk_record_reader *reader, uint64_t offset, rtk_record *record,
                                rtk_error *error);
/* Always false. */
bool rtk_fail_damaged(const rtk_record_reader *reader, uint64_t offset, const char *cause, rtk_error *error);

/* Leaves `index` empty if the file has none that is intact. */
void rtk_records_read_index(rtk_record_reader *reader, rtk_index *index);
/* Stands in for reading a keyframe that the index lists. It gives no payload, and checks nothing. */
bool rtk_record_skip(rtk_record_reader *reader, const rtk_index_entry *entry, rtk_record *record,
                     rtk_error *error);

/* For each record in turn. False if memory runs out. */
bool rtk_record_remember(rtk_record_reader *reader, const rtk_record *record, rtk_error *error);
/* Fails unless the file still begins with the records that are remembered. It may have grown. */
bool rtk_records_check_unchanged(rtk_record_reader *reader, rtk_error *error);
/* Reads the base or a keyframe, and fails unless it is the one that is remembered. */
bool rtk_record_read_again(rtk_record_reader *reader, uint64_t offset, rtk_record *record, rtk_error *error);

#endif
