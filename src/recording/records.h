/* A file as a row of checksummed records. docs/format.md specifies it. */
#ifndef RETICK_SRC_RECORDS_H
#define RETICK_SRC_RECORDS_H

#include "base/file.h"
#include "base/wire.h"

#define RTK_SIGNATURE "\x89RTK\r\n\x1a\n"

enum {
    RTK_FORMAT_VERSION = 2, /* its syntax includes that of every earlier one */
    RTK_PREAMBLE = 12,      /* the signature and the version */
    RTK_RECORD_HEAD = 7,
    RTK_RECORD_OVERHEAD = RTK_RECORD_HEAD + 4,
    RTK_END_RECORD = RTK_RECORD_OVERHEAD + 8,
    RTK_MAX_RECORD = (1 << 30) + (1 << 24)
};

typedef enum {
    RTK_RECORD_HEADER = 'H',
    RTK_RECORD_BASE = 'S',
    RTK_RECORD_EVENT = 'E',
    RTK_RECORD_CHANGE = 'C',
    RTK_RECORD_TICKS = 'T',
    RTK_RECORD_KEYFRAME = 'K',
    RTK_RECORD_INDEX = 'I',
    RTK_RECORD_END = 'Z'
} rtk_record_type;

typedef struct {
    int64_t tick;
    uint64_t offset, size; /* of the whole record */
} rtk_index_entry;

typedef RTK_ARRAY(rtk_index_entry) rtk_index;

/* The first failure sticks, and nothing is written after it. */
typedef struct {
    rtk_allocator allocator;
    rtk_output output;
    uint64_t offset;
    rtk_packer record;
    rtk_index index;
    rtk_error error;
} rtk_record_writer;

/* It must stay in place. Close it even if this fails. */
bool rtk_records_create(rtk_record_writer *writer, const char *path, bool replace,
                        const rtk_allocator *allocator);
static inline bool rtk_records_are_fine(const rtk_record_writer *writer) {
    return writer->error.status == RTK_OK;
}
/* Gives the packer for the payload. */
rtk_packer *rtk_record_begin(rtk_record_writer *writer, rtk_record_type type);
bool rtk_record_end(rtk_record_writer *writer);
/* Adds the index and the end. */
bool rtk_records_complete(rtk_record_writer *writer);
bool rtk_records_publish(rtk_record_writer *writer);
/* False if anything has failed. What was never published is removed. */
bool rtk_records_close(rtk_record_writer *writer, rtk_error *error);

/* Fills in the size and the checks of a record at `offset`, whose type and payload are in place. */
void rtk_record_seal(uint8_t *record, size_t payload_size, uint64_t offset);

typedef struct {
    uint64_t offset;
    uint32_t checksum;
} rtk_known_state;

/* A record's checks show that it is sound, but not that it is still of the file that was opened. So the
 * reader remembers the checksums that it has met. */
typedef struct {
    rtk_allocator allocator;
    FILE *file;
    char name[128]; /* for messages */
    uint32_t version;
    uint64_t size, position;
    rtk_bytes buffer;
    uint64_t stamp;                    /* of the file, when it was opened */
    uint64_t known_size, digest;       /* how far records are remembered, and a hash of their checksums */
    RTK_ARRAY(rtk_known_state) states; /* the base and the keyframes, by offset */
} rtk_record_reader;

typedef struct {
    rtk_record_type type;
    uint64_t offset, next; /* `next` is 0 if even the head is damaged */
    uint32_t checksum;
    rtk_unpacker payload; /* lasts until the next read */
} rtk_record;

typedef enum { RTK_READ_WHOLE, RTK_READ_CUT, RTK_READ_DAMAGED, RTK_READ_FAILED } rtk_read_result;

/* Checks the preamble. Release it even if this fails. */
bool rtk_records_open(rtk_record_reader *reader, const char *path, const rtk_allocator *allocator,
                      rtk_error *error);
void rtk_records_release(rtk_record_reader *reader);
/* Fills `error` unless the record is whole. */
rtk_read_result rtk_record_read(rtk_record_reader *reader, uint64_t offset, rtk_record *record,
                                rtk_error *error);
/* Stands in for reading a keyframe that the index lists. It gives no payload, and checks nothing. */
bool rtk_record_skip(rtk_record_reader *reader, const rtk_index_entry *entry, rtk_record *record,
                     rtk_error *error);
/* For each record in turn. False if memory runs out. */
bool rtk_record_remember(rtk_record_reader *reader, const rtk_record *record, rtk_error *error);
/* Fails unless the file still begins with the records that are remembered. It may have grown. */
bool rtk_records_check_unchanged(rtk_record_reader *reader, rtk_error *error);
/* Reads the base or a keyframe, and fails unless it is the one that is remembered. */
bool rtk_record_read_again(rtk_record_reader *reader, uint64_t offset, rtk_record *record, rtk_error *error);
/* Always false. */
bool rtk_fail_damaged(const rtk_record_reader *reader, uint64_t offset, const char *cause, rtk_error *error);
/* Leaves `index` empty if the file has none that is sound. */
void rtk_records_read_index(rtk_record_reader *reader, rtk_index *index);

#endif
