/* A state as compressed bytes, for files and peers. Only in a build with zstd. `most` limits the
 * bytes of the state itself. */
#ifndef RETICK_SRC_IMAGE_H
#define RETICK_SRC_IMAGE_H

#include "base/wire.h"
#include "state/snapshot.h"

/* The size of each shared region, and then one zstd frame of their canonical bytes. A packed local state
 * follows as its form and a second frame. */
bool rtk_image_write(rtk_packer *out, const rtk_snapshot *state, size_t most, rtk_error *error);

/* The same image, a part at a time. Zeroed, it can be freed. */
typedef struct {
    rtk_packer *out;
    struct ZSTD_CCtx_s *context;
    bool failed;
    size_t region;
    size_t written, canonical; /* bytes of that region */
} rtk_image_writer;

bool rtk_image_writer_begin(rtk_image_writer *writer, rtk_packer *out, const rtk_snapshot *state, size_t most,
                            rtk_error *error);
/* Writes up to `size` more bytes of the same state, which it makes canonical in place. */
bool rtk_image_write_some(rtk_image_writer *writer, rtk_snapshot *state, size_t size, bool *is_whole,
                          rtk_error *error);
void rtk_image_writer_free(rtk_image_writer *writer);

/* `shape` has the writer's regions. Fails with RTK_ERROR_DATA if `in` is not exactly one image of them. */
bool rtk_image_read(rtk_snapshot *state, const rtk_snapshot *shape, rtk_unpacker in, size_t most,
                    rtk_error *error);

#endif
