/* Each record is packed whole in memory and then written at once, so a crash cuts at most the last one. */
#include "recording/record_writer.h"

#include "base/output.h"

static bool write_packed(rtk_record_writer *writer) {
    if (!rtk_records_are_fine(writer)) return false;
    if (writer->record.failed) return rtk_fail_memory(&writer->error, "a record");

    const rtk_bytes *bytes = &writer->record.bytes;
    writer->offset += bytes->count;
    return rtk_output_write(&writer->output, bytes->items, bytes->count, &writer->error);
}

bool rtk_records_create(rtk_record_writer *writer, const char *path, bool replace,
                        const rtk_allocator *allocator) {
    *writer = (rtk_record_writer){.allocator = *allocator, .record = {.allocator = &writer->allocator}};
    rtk_put_bytes(&writer->record, RTK_SIGNATURE, RTK_SIGNATURE_SIZE);
    rtk_put_fixed(&writer->record, RTK_FORMAT_VERSION, sizeof(uint32_t));
    return rtk_output_open(&writer->output, path, replace, &writer->error) && write_packed(writer);
}

rtk_packer *rtk_record_begin(rtk_record_writer *writer, rtk_record_type type) {
    rtk_packer_clear(&writer->record);
    rtk_put_fixed(&writer->record, type,
                  RTK_RECORD_HEAD); /* the rest of the head is zero until it is sealed */
    return &writer->record;
}

/* Of the keyframe that has just been packed, whose payload begins with its tick. */
static bool add_to_index(rtk_record_writer *writer) {
    const rtk_bytes *bytes = &writer->record.bytes;
    rtk_unpacker payload = {.at = bytes->items + RTK_RECORD_HEAD, .left = bytes->count - RTK_RECORD_OVERHEAD};
    const rtk_index_entry entry = {.tick = (int64_t)rtk_get_number(&payload, UINT32_MAX),
                                   .offset = writer->offset,
                                   .size = bytes->count};
    return rtk_array_push(&writer->allocator, &writer->index, entry);
}

bool rtk_record_end(rtk_record_writer *writer) {
    rtk_packer *record = &writer->record;
    rtk_put_fixed(record, 0, RTK_CHECKSUM_SIZE);
    if (!rtk_records_are_fine(writer)) return false;
    if (record->failed) return rtk_fail_memory(&writer->error, "a record");

    const size_t payload_size = record->bytes.count - RTK_RECORD_OVERHEAD;
    if (payload_size > RTK_MAX_RECORD)
        return rtk_fail(&writer->error, RTK_ERROR_LIMIT, "a record may have %d bytes", RTK_MAX_RECORD);

    rtk_record_seal(record->bytes.items, payload_size, writer->offset);
    if (record->bytes.items[0] == RTK_RECORD_KEYFRAME && !add_to_index(writer))
        return rtk_fail_memory(&writer->error, "a record");
    return write_packed(writer);
}

bool rtk_records_complete(rtk_record_writer *writer) {
    const uint64_t index_offset = writer->offset;
    rtk_packer *out = rtk_record_begin(writer, RTK_RECORD_INDEX);
    for (size_t i = 0; i < writer->index.count; i++) {
        const rtk_index_entry *entry = &writer->index.items[i];
        rtk_put(out, (uint64_t)entry->tick);
        rtk_put(out, entry->offset);
        rtk_put(out, entry->size);
    }
    rtk_record_end(writer);

    rtk_put_fixed(rtk_record_begin(writer, RTK_RECORD_END), index_offset, sizeof index_offset);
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
