/* Framing, checking and indexing records, whatever they hold. */
#include "recording/records.h"

#include "state/regions.h"

#include <errno.h>

/* Both depend on the offset, so a record that has moved is damaged. */
static uint16_t head_check(const uint8_t *record, uint64_t offset) {
    return (uint16_t)rtk_hash_bytes(record, 5, offset);
}
static uint32_t checksum(const uint8_t *record, size_t payload_size, uint64_t offset) {
    return (uint32_t)rtk_hash_bytes(record, RTK_RECORD_HEAD + payload_size, offset);
}

void rtk_record_seal(uint8_t *record, size_t payload_size, uint64_t offset) {
    memcpy(record + 1, &(uint32_t){(uint32_t)payload_size}, 4);
    memcpy(record + 5, &(uint16_t){head_check(record, offset)}, 2);
    memcpy(record + RTK_RECORD_HEAD + payload_size, &(uint32_t){checksum(record, payload_size, offset)}, 4);
}

static bool write_packed(rtk_record_writer *writer) {
    const rtk_bytes *bytes = &writer->record.bytes;
    if (!rtk_records_are_fine(writer)) return false;
    if (writer->record.failed) return rtk_fail_memory(&writer->error, "a record");
    writer->offset += bytes->count;
    return rtk_output_write(&writer->output, bytes->items, bytes->count, &writer->error);
}

bool rtk_records_create(rtk_record_writer *writer, const char *path, bool replace,
                        const rtk_allocator *allocator) {
    *writer = (rtk_record_writer){.allocator = *allocator, .record = {.allocator = &writer->allocator}};
    rtk_put_bytes(&writer->record, RTK_SIGNATURE, 8);
    rtk_put_fixed(&writer->record, RTK_FORMAT_VERSION, 4);
    return rtk_output_open(&writer->output, path, replace, &writer->error) && write_packed(writer);
}

rtk_packer *rtk_record_begin(rtk_record_writer *writer, rtk_record_type type) {
    rtk_packer_clear(&writer->record);
    rtk_put_fixed(&writer->record, type, RTK_RECORD_HEAD);
    return &writer->record;
}

bool rtk_record_end(rtk_record_writer *writer) {
    rtk_packer *record = &writer->record;
    rtk_put_fixed(record, 0, 4);
    if (record->failed) return write_packed(writer);
    if (record->bytes.count - RTK_RECORD_OVERHEAD > RTK_MAX_RECORD && rtk_records_are_fine(writer))
        return rtk_fail(&writer->error, RTK_ERROR_LIMIT, "a record may have %d bytes", RTK_MAX_RECORD);

    uint8_t *bytes = record->bytes.items;
    rtk_record_seal(bytes, record->bytes.count - RTK_RECORD_OVERHEAD, writer->offset);
    if (*bytes == RTK_RECORD_KEYFRAME) {
        rtk_unpacker payload = {.at = bytes + RTK_RECORD_HEAD,
                                .left = record->bytes.count - RTK_RECORD_OVERHEAD};
        const rtk_index_entry entry = {(int64_t)rtk_get_number(&payload, UINT32_MAX), writer->offset,
                                       record->bytes.count};
        record->failed = !rtk_array_push(&writer->allocator, &writer->index, entry);
    }
    return write_packed(writer);
}

bool rtk_records_complete(rtk_record_writer *writer) {
    const uint64_t offset = writer->offset;
    rtk_packer *out = rtk_record_begin(writer, RTK_RECORD_INDEX);
    for (size_t i = 0; i < writer->index.count; i++) {
        rtk_put(out, (uint64_t)writer->index.items[i].tick);
        rtk_put(out, writer->index.items[i].offset);
        rtk_put(out, writer->index.items[i].size);
    }
    rtk_record_end(writer);
    rtk_put_fixed(rtk_record_begin(writer, RTK_RECORD_END), offset, 8);
    return rtk_record_end(writer);
}

bool rtk_records_publish(rtk_record_writer *writer) {
    return rtk_records_are_fine(writer) && rtk_output_publish(&writer->output, &writer->error);
}

bool rtk_records_close(rtk_record_writer *writer, rtk_error *error) {
    rtk_output_close(&writer->output);
    rtk_packer_free(&writer->record);
    rtk_array_free(&writer->allocator, &writer->index);
    return rtk_records_are_fine(writer) || rtk_fail_with(error, &writer->error);
}

static bool fail_changed(const rtk_record_reader *reader, rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_DATA, "%s has changed since it was opened", reader->name);
}

static bool read_at(rtk_record_reader *reader, uint64_t offset, void *bytes, size_t size, rtk_error *error) {
    const bool done = (reader->position == offset || rtk_file_seek(reader->file, offset)) &&
                      fread(bytes, 1, size, reader->file) == size;
    reader->position = done ? offset + size : UINT64_MAX;
    if (done) return true;
    return feof(reader->file)
               ? fail_changed(reader, error)
               : rtk_fail(error, RTK_ERROR_SYSTEM, "cannot read %s: %s", reader->name, strerror(errno));
}

bool rtk_records_open(rtk_record_reader *reader, const char *path, const rtk_allocator *allocator,
                      rtk_error *error) {
    *reader = (rtk_record_reader){.allocator = *allocator, .file = rtk_file_open(path)};
    if (!reader->file) return rtk_fail(error, RTK_ERROR_SYSTEM, "cannot open %s: %s", path, strerror(errno));
    /* The end of a long path, so that a message has room for its cause. */
    const char *shown = path + strlen(path) - RTK_MIN(strlen(path), sizeof reader->name - 4);
    while ((*shown & 0xc0) == 0x80) shown++;
    snprintf(reader->name, sizeof reader->name, "%s%s", shown == path ? "" : "...", shown);
    reader->stamp = rtk_file_stamp(reader->file);
    if (!rtk_file_size(reader->file, &reader->size))
        return rtk_fail(error, RTK_ERROR_SYSTEM, "%s is not an ordinary file", reader->name);
    uint8_t preamble[RTK_PREAMBLE];
    const size_t size = (size_t)RTK_MIN(reader->size, sizeof preamble);
    if (!read_at(reader, 0, preamble, size, error)) return false;
    if (memcmp(preamble, RTK_SIGNATURE, RTK_MIN(size, (size_t)8)) != 0)
        return rtk_fail(error, RTK_ERROR_DATA, "%s is not a Retick recording", reader->name);
    reader->version = RTK_FORMAT_VERSION;
    if (size == sizeof preamble) memcpy(&reader->version, preamble + 8, sizeof reader->version);
    return (reader->version >= 1 && reader->version <= RTK_FORMAT_VERSION) ||
           rtk_fail(error, RTK_ERROR_DATA,
                    "%s has format version %" PRIu32 ", and this Retick reads versions 1 to %d", reader->name,
                    reader->version, RTK_FORMAT_VERSION);
}

void rtk_records_release(rtk_record_reader *reader) {
    if (reader->file) fclose(reader->file);
    rtk_array_free(&reader->allocator, &reader->buffer);
    rtk_array_free(&reader->allocator, &reader->states);
}

bool rtk_fail_damaged(const rtk_record_reader *reader, uint64_t offset, const char *cause, rtk_error *error) {
    return rtk_fail(error, RTK_ERROR_DATA, "%s is damaged in the record at byte %" PRIu64 ": %s",
                    reader->name, offset, cause);
}

static rtk_read_result cut(const rtk_record_reader *reader, rtk_error *error) {
    rtk_fail(error, RTK_ERROR_DATA, "%s was cut short, at %" PRIu64 " bytes", reader->name, reader->size);
    return RTK_READ_CUT;
}

/* After a loss of power, a file system may give zeros for what never reached the disk. */
static rtk_read_result cut_or_damaged(rtk_record_reader *reader, uint64_t offset, uint64_t zeros_from,
                                      rtk_error *error) {
    static const uint8_t zeros[4096];
    uint8_t piece[sizeof zeros];
    for (uint64_t at = zeros_from; at < reader->size; at += sizeof piece) {
        const size_t size = (size_t)RTK_MIN(reader->size - at, sizeof piece);
        if (!read_at(reader, at, piece, size, error)) return RTK_READ_FAILED;
        if (memcmp(piece, zeros, size) == 0) continue;
        rtk_fail_damaged(reader, offset, "its checksum is wrong", error);
        return RTK_READ_DAMAGED;
    }
    return cut(reader, error);
}

rtk_read_result rtk_record_read(rtk_record_reader *reader, uint64_t offset, rtk_record *record,
                                rtk_error *error) {
    uint8_t head[RTK_RECORD_HEAD] = {0};
    uint32_t size;
    *record = (rtk_record){.offset = offset};
    if (offset > reader->size || reader->size - offset < sizeof head) return cut(reader, error);
    if (!read_at(reader, offset, head, sizeof head, error)) return RTK_READ_FAILED;
    memcpy(&size, head + 1, sizeof size);
    if (memcmp(head + 5, &(uint16_t){head_check(head, offset)}, 2) != 0 || size > RTK_MAX_RECORD)
        return cut_or_damaged(reader, offset, offset + sizeof head - 1, error);
    record->type = head[0];
    record->next = offset + RTK_RECORD_OVERHEAD + size;
    if (record->next > reader->size) return cut(reader, error);
    if (!rtk_array_reserve(&reader->allocator, &reader->buffer, RTK_RECORD_OVERHEAD + size) ||
        !reader->buffer.items) {
        rtk_fail_memory(error, "a record");
        return RTK_READ_FAILED;
    }
    uint8_t *bytes = memcpy(reader->buffer.items, head, sizeof head);
    if (!read_at(reader, offset + sizeof head, bytes + sizeof head, size + 4, error)) return RTK_READ_FAILED;
    memcpy(&record->checksum, bytes + sizeof head + size, 4);
    if (record->checksum != checksum(bytes, size, offset))
        return cut_or_damaged(reader, offset, record->next - 4, error);
    record->payload = (rtk_unpacker){.at = bytes + sizeof head, .left = size};
    return RTK_READ_WHOLE;
}

bool rtk_record_skip(rtk_record_reader *reader, const rtk_index_entry *entry, rtk_record *record,
                     rtk_error *error) {
    *record = (rtk_record){
        .type = RTK_RECORD_KEYFRAME, .offset = entry->offset, .next = entry->offset + entry->size};
    return read_at(reader, record->next - 4, &record->checksum, 4, error);
}

static uint64_t digest_with(uint64_t digest, uint32_t next) {
    return rtk_hash_bytes(&next, sizeof next, digest);
}

bool rtk_record_remember(rtk_record_reader *reader, const rtk_record *record, rtk_error *error) {
    reader->digest = digest_with(reader->digest, record->checksum);
    reader->known_size = record->next;
    return (record->type != RTK_RECORD_BASE && record->type != RTK_RECORD_KEYFRAME) ||
           rtk_array_push(&reader->allocator, &reader->states,
                          ((rtk_known_state){record->offset, record->checksum})) ||
           rtk_fail_memory(error, "a recording");
}

bool rtk_records_check_unchanged(rtk_record_reader *reader, rtk_error *error) {
    if (rtk_file_stamp(reader->file) == reader->stamp) return true;

    uint64_t digest = 0;
    for (uint64_t offset = RTK_PREAMBLE; offset < reader->known_size;) {
        uint32_t size = 0, stored = 0;
        if (!read_at(reader, offset + 1, &size, sizeof size, error)) return false;
        offset += RTK_RECORD_OVERHEAD + (uint64_t)size;
        if (!read_at(reader, offset - sizeof stored, &stored, sizeof stored, error)) return false;
        digest = digest_with(digest, stored);
    }
    return digest == reader->digest || fail_changed(reader, error);
}

bool rtk_record_read_again(rtk_record_reader *reader, uint64_t offset, rtk_record *record, rtk_error *error) {
    size_t index;
    RTK_BISECT(index, reader->states.count, reader->states.items[index].offset < offset);
    assert(index < reader->states.count && reader->states.items[index].offset == offset);

    const rtk_read_result result = rtk_record_read(reader, offset, record, error);
    if (result == RTK_READ_WHOLE)
        return record->checksum == reader->states.items[index].checksum || fail_changed(reader, error);
    /* A keyframe that was skipped may have been damaged all along. */
    return result != RTK_READ_FAILED && rtk_file_stamp(reader->file) != reader->stamp &&
           fail_changed(reader, error);
}

void rtk_records_read_index(rtk_record_reader *reader, rtk_index *index) {
    rtk_record record;
    if (reader->size < RTK_PREAMBLE + RTK_END_RECORD ||
        rtk_record_read(reader, reader->size - RTK_END_RECORD, &record, NULL) != RTK_READ_WHOLE ||
        record.type != RTK_RECORD_END ||
        rtk_record_read(reader, rtk_get_fixed(&record.payload, 8), &record, NULL) != RTK_READ_WHOLE ||
        record.type != RTK_RECORD_INDEX)
        return;
    for (rtk_unpacker *in = &record.payload; in->left && !in->failed;) {
        rtk_index_entry entry = {.tick = (int64_t)rtk_get_number(in, UINT32_MAX)};
        entry.offset = rtk_get_number(in, record.offset);
        entry.size = rtk_get_number(in, record.offset - entry.offset);
        in->failed |= !rtk_array_push(&reader->allocator, index, entry);
    }
    if (record.payload.failed) index->count = 0;
}
