/* Compressing and decompressing a state. The bytes that are read may be anything, so every size is checked
 * before memory is taken for it. */
#include "state/image.h"

#include "state/canonical.h"
#include "state/free_list.h"
#include "state/layout.h"
#include "state/regions.h"

#include <zstd.h>

enum {
    LEVEL = 1,
    GREATEST_RATIO = 1 << 15 /* zstd needs at least 4 bytes for each 128 KiB */
};

/* The output has room for the worst case, so one call takes it all. */
static void compress(rtk_image_writer *writer, const void *data, size_t size, ZSTD_EndDirective mode) {
    if (writer->failed) return;
    rtk_bytes *bytes = &writer->out->bytes;
    ZSTD_outBuffer out = {bytes->items, bytes->capacity, bytes->count};
    ZSTD_inBuffer in = {data, size, 0};

    const size_t left = ZSTD_compressStream2(writer->context, &out, &in, mode);
    writer->failed = ZSTD_isError(left) || in.pos < size || (mode == ZSTD_e_end && left);
    bytes->count = out.pos;
}

static void compress_piece(void *writer, const void *data, size_t size) {
    compress(writer, data, size, ZSTD_e_continue);
}

/* A few words of a free list can stand for much memory and much hashing, so they have a limit too. */
static bool check_free_lists(const rtk_snapshot *state, rtk_status status, rtk_error *error) {
    size_t room = RTK_MAX_STATE / sizeof(rtk_entity);
    for (size_t i = 0; i < state->regions.count; i++) {
        const rtk_region *region = &state->regions.items[i];
        if (!rtk_region_is_shared(region) || !rtk_region_is_free_list(region)) continue;
        const size_t length = rtk_free_list_length(region->data, region->size / sizeof(rtk_entity));
        if (length > room)
            return rtk_fail(error, status, "the region %s is malformed, or the state has over %zu free slots",
                            region->name, RTK_MAX_STATE / sizeof(rtk_entity));
        room -= length;
    }
    return true;
}

/* A list may come with plain handles, and must then compare equal to a world's packed one. */
static void pack_free_list(rtk_region *region) {
    const size_t count = region->size / sizeof(rtk_entity);
    if (rtk_free_list_length(region->data, count) == count)
        region->size = rtk_free_list_pack(region->data, 0, count) * sizeof(rtk_entity);
}

static bool check_written(const rtk_image_writer *writer, rtk_error *error) {
    return !writer->failed || rtk_fail_memory(error, "compressing a state");
}

/* Of `total` bytes. False if memory runs out. */
static bool begin_frame(rtk_image_writer *writer, size_t total) {
    rtk_packer *out = writer->out;
    const size_t room = ZSTD_compressBound(total) + 80;
    if (out->failed || !rtk_array_reserve(out->allocator, &out->bytes, out->bytes.count + room)) return false;

    if (!writer->context) writer->context = ZSTD_createCCtx();
    return writer->context &&
           !ZSTD_isError(ZSTD_CCtx_setParameter(writer->context, ZSTD_c_compressionLevel, LEVEL)) &&
           !ZSTD_isError(ZSTD_CCtx_setPledgedSrcSize(writer->context, total));
}

/* After the last region. */
static void end_image(rtk_image_writer *writer, const rtk_snapshot *state) {
    compress(writer, NULL, 0, ZSTD_e_end);
    if (writer->failed || state->packed_form == RTK_PACKED_NONE) return;

    rtk_put(writer->out, state->packed_form);
    writer->failed = !begin_frame(writer, state->packed.count);
    compress(writer, state->packed.items, state->packed.count, ZSTD_e_end);
}

bool rtk_image_writer_begin(rtk_image_writer *writer, rtk_packer *out, const rtk_snapshot *state, size_t most,
                            rtk_error *error) {
    *writer = (rtk_image_writer){.out = out};
    uint64_t total = 0;
    uint64_t padded = 0; /* as a reader will count it */
    for (size_t i = 0; i < state->regions.count; i++) {
        const rtk_region *region = &state->regions.items[i];
        if (!rtk_region_is_shared(region)) continue;
        rtk_put(out, region->size);
        total += region->size;
        padded += rtk_round_up(region->size, RTK_REGION_ALIGNMENT);
    }

    const size_t packed_size = state->packed_form == RTK_PACKED_NONE ? 0 : state->packed.count;
    if (padded + packed_size > most)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a state of %" PRIu64 " bytes is over the limit of %zu",
                        total + packed_size, most);
    if (!check_free_lists(state, RTK_ERROR_LIMIT, error)) return false;
    writer->failed = !begin_frame(writer, (size_t)total);
    return check_written(writer, error);
}

void rtk_image_writer_free(rtk_image_writer *writer) {
    ZSTD_freeCCtx(writer->context);
    writer->context = NULL;
}

bool rtk_image_write(rtk_packer *out, const rtk_snapshot *state, size_t most, rtk_error *error) {
    rtk_image_writer writer;
    const bool has_begun = rtk_image_writer_begin(&writer, out, state, most, error);
    for (size_t i = 0; has_begun && i < state->regions.count; i++) {
        const rtk_region *region = &state->regions.items[i];
        if (!rtk_region_is_shared(region)) continue;
        rtk_write_canonical(region->type, region->data, region->size,
                            &(rtk_byte_sink){compress_piece, &writer});
    }

    if (has_begun) end_image(&writer, state);
    rtk_image_writer_free(&writer);
    return has_begun && check_written(&writer, error);
}

/* Canonical bytes come in order, and only after they have been read, so they can replace their source. */
static void overwrite(void *user, const void *data, size_t size) {
    uint8_t **at = user;
    if (data != *at) memmove(*at, data, size);
    *at += size;
}

/* Only whole structs can be made canonical, and one may be much larger than a part. */
static void write_part_of_region(rtk_image_writer *writer, const rtk_region *region, size_t size) {
    uint8_t *bytes = region->data;
    const size_t end = writer->written + size;
    if (writer->canonical < end) {
        const size_t unit = rtk_type_is_opaque(region->type) ? 1 : region->type->size;
        const size_t whole_end = RTK_MIN((end + unit - 1) / unit * unit, region->size);
        uint8_t *at = bytes + writer->canonical;
        rtk_write_canonical(region->type, at, whole_end - writer->canonical,
                            &(rtk_byte_sink){overwrite, &at});
        writer->canonical = whole_end;
    }

    compress_piece(writer, bytes + writer->written, size);
    writer->written = end;
}

bool rtk_image_write_some(rtk_image_writer *writer, rtk_snapshot *state, size_t size, bool *is_whole,
                          rtk_error *error) {
    while (size && writer->region < state->regions.count) {
        const rtk_region *region = &state->regions.items[writer->region];
        const size_t left = rtk_region_is_shared(region) ? region->size - writer->written : 0;
        const size_t part = RTK_MIN(size, left);
        if (part) write_part_of_region(writer, region, part);
        size -= part;
        if (part < left) break;

        writer->region++;
        writer->written = writer->canonical = 0;
    }

    *is_whole = writer->region == state->regions.count;
    if (*is_whole) end_image(writer, state);
    return check_written(writer, error);
}

/* Gives their sum. */
static uint64_t read_sizes(rtk_snapshot *state, rtk_unpacker *in, size_t most) {
    uint64_t total = 0;
    for (size_t i = 0; i < state->regions.count; i++) {
        rtk_region *region = &state->regions.items[i];
        region->size = rtk_region_is_shared(region) ? (size_t)rtk_get_number(in, most) : 0;
        in->failed |= !rtk_type_is_opaque(region->type) && region->size % region->type->size;
        total += region->size;
    }
    return total;
}

/* The regions come out with no gaps between them, and are then moved to their places, the last one first. */
static bool decompress_regions(rtk_snapshot *state, rtk_unpacker in, size_t total) {
    uint8_t *packed = state->bytes.items;
    if (ZSTD_decompress(packed, total, in.at, in.left) != total) return false;

    for (size_t i = state->regions.count; i--;) {
        const rtk_region *region = &state->regions.items[i];
        total -= region->size;
        memmove(region->data, packed + total, region->size);
    }
    return true;
}

/* Takes the first frame out of `in`. */
static rtk_unpacker take_frame(rtk_unpacker *in) {
    const size_t size = ZSTD_findFrameCompressedSize(in->at, in->left);
    const uint8_t *frame = rtk_get_bytes(in, ZSTD_isError(size) ? SIZE_MAX : size);
    return (rtk_unpacker){.at = frame, .left = frame ? size : 0, .failed = !frame};
}

static bool read_packed(rtk_snapshot *state, rtk_unpacker in, size_t most, rtk_error *error) {
    const rtk_packed_form form = (rtk_packed_form)rtk_get_number(&in, RTK_PACKED_SAVE);
    const uint64_t size = ZSTD_getFrameContentSize(in.at, in.left); /* an error is a huge number */
    if (form == RTK_PACKED_NONE || size > most || size / GREATEST_RATIO > in.left)
        return rtk_fail(error, RTK_ERROR_DATA, "a heap's state is malformed, or over the limit of %zu bytes",
                        most);

    if (!rtk_array_reserve(&state->allocator, &state->packed, (size_t)size + 1))
        return rtk_fail_memory(error, "a heap's state");
    if (ZSTD_decompress(state->packed.items, (size_t)size, in.at, in.left) != size)
        return rtk_fail(error, RTK_ERROR_DATA, "a heap's state does not decompress");
    state->packed.count = (size_t)size;
    state->packed_form = form;
    return true;
}

bool rtk_image_read(rtk_snapshot *state, const rtk_snapshot *shape, rtk_unpacker in, size_t most,
                    rtk_error *error) {
    if (!rtk_snapshot_copy_regions(state, shape, error)) return false;

    const uint64_t total = read_sizes(state, &in, most);
    const bool fits_frame =
        !in.failed && ZSTD_getFrameContentSize(in.at, in.left) == total && total / GREATEST_RATIO <= in.left;
    if (!fits_frame || total > most)
        return rtk_fail(error, RTK_ERROR_DATA, "a state's sizes are wrong, or over the limit of %zu bytes",
                        most);

    if (!rtk_snapshot_allot(state, most, error)) return false;
    const rtk_unpacker frame = take_frame(&in);
    if (frame.failed || !decompress_regions(state, frame, (size_t)total))
        return rtk_fail(error, RTK_ERROR_DATA, "a state does not decompress");
    if (in.left && !read_packed(state, in, most - state->bytes.count, error)) return false;

    if (!check_free_lists(state, RTK_ERROR_DATA, error)) return false;
    for (size_t i = 0; i < state->regions.count; i++)
        if (rtk_region_is_free_list(&state->regions.items[i])) pack_free_list(&state->regions.items[i]);
    return true;
}
