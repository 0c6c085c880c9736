#include "state/image.h"

#include "state/free_list.h"
#include "state/layout.h"

#include <zstd.h>

enum { LEVEL = 1 };

typedef struct {
    ZSTD_CCtx *context;
    ZSTD_outBuffer out;
    bool failed;
} compressor;

/* The output has room for the worst case, so one call takes it all. */
static void compress_piece(void *user, const void *bytes, size_t size) {
    compressor *c = user;
    ZSTD_inBuffer in = {bytes, size, 0};
    while (!c->failed && in.pos < size)
        c->failed = ZSTD_isError(ZSTD_compressStream2(c->context, &c->out, &in, ZSTD_e_continue)) ||
                    c->out.pos == c->out.size;
}

/* A few words of a free list can stand for much memory and much hashing, so they have a limit too. */
static bool check_free_lists(const rtk_snapshot *state, rtk_status status, rtk_error *error) {
    size_t room = RTK_MAX_STATE / sizeof(rtk_entity);
    for (size_t i = 0; i < state->regions.count; i++) {
        const rtk_region *region = &state->regions.items[i];
        if (!rtk_region_is_free_list(region)) continue;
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

bool rtk_image_write(rtk_packer *out, const rtk_snapshot *state, size_t most, rtk_error *error) {
    const rtk_region *regions = state->regions.items;
    uint64_t total = 0, padded = 0;
    for (size_t i = 0; i < state->regions.count; i++) {
        if (!regions[i].constant) rtk_put(out, regions[i].size);
        total += regions[i].size;
        padded += rtk_round_up(regions[i].size, 16);
    }
    if (padded > most)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a state of %" PRIu64 " bytes is over the limit of %zu",
                        total, most);
    if (!check_free_lists(state, RTK_ERROR_LIMIT, error)) return false;
    const size_t room = ZSTD_compressBound((size_t)total) + 64;
    if (out->failed || !rtk_array_reserve(out->allocator, &out->bytes, out->bytes.count + room + 16))
        return rtk_fail_memory(error, "compressing a state");
    compressor c = {ZSTD_createCCtx(), {out->bytes.items + out->bytes.count, room, 0}, false};
    c.failed = !c.context ||
               ZSTD_isError(ZSTD_CCtx_setParameter(c.context, ZSTD_c_compressionLevel, LEVEL)) ||
               ZSTD_isError(ZSTD_CCtx_setPledgedSrcSize(c.context, total));
    for (size_t i = 0; i < state->regions.count; i++)
        rtk_write_canonical(regions[i].type, regions[i].data, regions[i].size,
                            &(rtk_byte_sink){compress_piece, &c});
    c.failed = c.failed || ZSTD_compressStream2(c.context, &c.out, &(ZSTD_inBuffer){0}, ZSTD_e_end) != 0;
    ZSTD_freeCCtx(c.context);
    out->bytes.count += c.out.pos;
    return !c.failed || rtk_fail_memory(error, "compressing a state");
}

bool rtk_image_read(rtk_snapshot *state, const rtk_snapshot *shape, rtk_unpacker in, size_t most,
                    rtk_error *error) {
    if (!rtk_snapshot_copy_regions(state, shape, error)) return false;
    rtk_region *regions = state->regions.items;
    uint64_t total = 0;
    for (size_t i = 0; i < state->regions.count; i++) {
        total += regions[i].size = regions[i].constant ? 0 : (size_t)rtk_get_number(&in, most);
        in.failed |= !rtk_type_is_opaque(regions[i].type) && regions[i].size % regions[i].type->size;
    }
    /* zstd needs at least 4 bytes for each 128 KiB. */
    if (in.failed || ZSTD_getFrameContentSize(in.at, in.left) != total || total / (1 << 15) > in.left ||
        total > most)
        return rtk_fail(error, RTK_ERROR_DATA, "a state's sizes are wrong, or over the limit of %zu bytes",
                        most);
    if (!rtk_snapshot_allot(state, most, error)) return false;
    uint8_t *packed = state->bytes.items;
    if (ZSTD_decompress(packed, (size_t)total, in.at, in.left) != total)
        return rtk_fail(error, RTK_ERROR_DATA, "a state does not decompress");
    for (size_t i = state->regions.count; i--;)
        memmove(regions[i].data, packed + (total -= regions[i].size), regions[i].size);

    if (!check_free_lists(state, RTK_ERROR_DATA, error)) return false;
    for (size_t i = 0; i < state->regions.count; i++)
        if (rtk_region_is_free_list(&regions[i])) pack_free_list(&regions[i]);
    return true;
}
