#include "canvas/png.h"

#include "base/file.h"
#include "base/output.h"
#include "base/support.h"

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

typedef struct {
    rtk_output output;
    rtk_error error;
} png_file;

static void write_piece(void *user, void *bytes, int size) {
    png_file *file = user;
    if (file->error.status == RTK_OK) rtk_output_write(&file->output, bytes, (size_t)size, &file->error);
}

bool rtk_png_write(const char *path, const uint8_t *pixels, int width, int height, rtk_error *error) {
    assert(width > 0 && height > 0);
    png_file file = {.error.status = RTK_OK};
    if (rtk_output_open(&file.output, path, true, &file.error) &&
        !stbi_write_png_to_func(write_piece, &file, width, height, RTK_PNG_PIXEL_SIZE, pixels, 0))
        rtk_fail_memory(&file.error, "the screenshot");

    if (file.error.status == RTK_OK) rtk_output_publish(&file.output, &file.error);
    rtk_output_close(&file.output);
    return file.error.status == RTK_OK || rtk_fail_with(error, &file.error);
}
