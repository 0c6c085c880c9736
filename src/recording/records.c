/* The checks of a record. Each is the low bits of a hash that is seeded with the record's offset. */
#include "recording/records.h"

#include "state/hash.h"
#include "state/regions.h"

uint16_t rtk_record_head_check(const uint8_t *record, uint64_t offset) {
    return (uint16_t)rtk_hash_bytes(record, RTK_RECORD_CHECK_OFFSET, offset);
}

uint32_t rtk_record_checksum(const uint8_t *record, size_t payload_size, uint64_t offset) {
    return (uint32_t)rtk_hash_bytes(record, RTK_RECORD_HEAD + payload_size, offset);
}

void rtk_record_seal(uint8_t *record, size_t payload_size, uint64_t offset) {
    const uint32_t size = (uint32_t)payload_size;
    memcpy(record + RTK_RECORD_SIZE_OFFSET, &size, sizeof size);

    const uint16_t head_check = rtk_record_head_check(record, offset);
    memcpy(record + RTK_RECORD_CHECK_OFFSET, &head_check, sizeof head_check);

    const uint32_t checksum = rtk_record_checksum(record, payload_size, offset);
    memcpy(record + RTK_RECORD_HEAD + payload_size, &checksum, sizeof checksum);
}
