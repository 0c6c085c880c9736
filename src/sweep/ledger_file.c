/* Jobs are handed out in order, so their records are nearly in order. Reading scans forward until it meets
 * the job that is next, and notes the records of the following jobs in a window of fixed size. When one job
 * was so slow that the scan passes records beyond the window, it comes back for them later. So memory does
 * not grow with the jobs. */
#include "sweep/ledger_file.h"

#include "state/hash.h"

#include <errno.h>
#include <unistd.h>

enum { CACHE_SIZE = 64 << 10 };

bool rtk_write_fully(int descriptor, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = write(descriptor, (const uint8_t *)data + done, size - done);
        if (count < 0 && errno != EINTR) return false;
        done += (size_t)RTK_MAX(count, 0);
    }
    return true;
}

int64_t rtk_read_fully_at(int descriptor, void *data, size_t size, uint64_t offset) {
    size_t done = 0;
    for (ssize_t count = 1; count && done < size; done += (size_t)RTK_MAX(count, 0)) {
        count = pread(descriptor, (uint8_t *)data + done, size - done, (off_t)(offset + done));
        if (count < 0 && errno != EINTR) return -1;
    }
    return (int64_t)done;
}

static bool fail_with(int cause) {
    errno = cause;
    return false;
}

/* Makes the cache hold those bytes, and reads ahead as far as `end`. */
static bool fill_cache(rtk_ledger_file *file, uint64_t offset, size_t size, uint64_t end) {
    rtk_bytes *cache = &file->cache;
    if (offset + size > end) return fail_with(EIO);
    if (offset >= file->cache_offset && offset + size <= file->cache_offset + cache->count) return true;

    /* A little of what comes before is kept too, since a job that finished early lies there. */
    const uint64_t start = offset - RTK_MIN(offset, CACHE_SIZE / 4);
    const size_t needed = (size_t)(offset - start) + size;
    const size_t wanted = (size_t)RTK_MIN(RTK_MAX(needed, CACHE_SIZE), end - start);
    if (!rtk_array_reserve(file->allocator, cache, wanted)) return fail_with(ENOMEM);

    const int64_t count = rtk_read_fully_at(file->descriptor, cache->items, wanted, start);
    file->cache_offset = start;
    cache->count = (size_t)RTK_MAX(count, 0);
    return count >= 0 && (cache->count >= needed || fail_with(EIO));
}

static const uint8_t *cached(const rtk_ledger_file *file, uint64_t offset) {
    return file->cache.items + (offset - file->cache_offset);
}

static bool read_record(rtk_ledger_file *file, uint64_t offset, uint64_t end, rtk_ledger_record *record) {
    if (!fill_cache(file, offset, sizeof *record, end)) return false;
    memcpy(record, cached(file, offset), sizeof *record);
    return true;
}

static uint64_t checksum_of(const uint8_t *record, size_t size) {
    return rtk_hash_bytes(record + sizeof(uint64_t), size - sizeof(uint64_t), 0);
}

bool rtk_ledger_file_recover(rtk_ledger_file *file, uint64_t file_size, rtk_ledger_record *record,
                             bool *is_whole) {
    const uint64_t offset = file->size, left = file_size - offset;
    *is_whole = false;
    if (left >= sizeof *record && !read_record(file, offset, file_size, record)) return false;

    if (left >= sizeof *record && record->size <= left - sizeof *record) {
        const size_t size = sizeof *record + record->size;
        if (!fill_cache(file, offset, size, file_size)) return false;
        *is_whole = checksum_of(cached(file, offset), size) == record->checksum;
        if (*is_whole) file->size += size;
    }
    if (!*is_whole) file->cache.count = 0; /* those bytes will be written over */
    return true;
}

bool rtk_ledger_file_append(rtk_ledger_file *file, uint64_t job, uint32_t end, const void *rows,
                            size_t size) {
    if (size > UINT32_MAX - sizeof(rtk_ledger_record)) return fail_with(EFBIG);
    const rtk_ledger_record record = {.job = job, .size = (uint32_t)size, .end = end};
    rtk_bytes *bytes = &file->written;
    bytes->count = 0;
    if (!rtk_bytes_append(file->allocator, bytes, &record, sizeof record) ||
        !rtk_bytes_append(file->allocator, bytes, rows, size))
        return fail_with(ENOMEM);

    const uint64_t checksum = checksum_of(bytes->items, bytes->count);
    memcpy(bytes->items, &checksum, sizeof checksum);
    if (!rtk_write_fully(file->descriptor, bytes->items, bytes->count)) return false;
    file->size += bytes->count;
    return true;
}

static bool scan_one(rtk_ledger_file *file) {
    if (file->skipped_offset && file->lowest_skipped_job <= file->next_job) {
        file->scanned = file->skipped_offset;
        file->skipped_offset = 0;
    }
    rtk_ledger_record record;
    if (!read_record(file, file->scanned, file->size, &record)) return false;

    if (record.job >= file->next_job + RTK_LEDGER_WINDOW) {
        if (!file->skipped_offset || record.job < file->lowest_skipped_job)
            file->lowest_skipped_job = record.job;
        if (!file->skipped_offset) file->skipped_offset = file->scanned;
    } else if (record.job >= file->next_job) {
        file->window[record.job % RTK_LEDGER_WINDOW] = file->scanned;
    }
    file->scanned += sizeof record + record.size;
    return true;
}

const uint8_t *rtk_ledger_file_take_next(rtk_ledger_file *file, size_t *size) {
    uint64_t *slot = &file->window[file->next_job % RTK_LEDGER_WINDOW];
    while (!*slot)
        if (!scan_one(file)) return NULL;

    const uint64_t offset = *slot;
    rtk_ledger_record record;
    if (!read_record(file, offset, file->size, &record) ||
        !fill_cache(file, offset, sizeof record + record.size, file->size))
        return NULL;
    *slot = 0;
    file->next_job++;
    *size = record.size;
    return cached(file, offset) + sizeof record;
}

void rtk_ledger_file_free(rtk_ledger_file *file) {
    rtk_array_free(file->allocator, &file->written);
    rtk_array_free(file->allocator, &file->cache);
}
