#include "base/file.h"
#include "sdl/sdl.h"

#include <errno.h>
#include <stdio.h>

#define STB_IMAGE_WRITE_STATIC
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb_image_write.h>

static void write_to_file(void *file, void *bytes, int size) { fwrite(bytes, 1, (size_t)size, file); }

bool rtk_write_png(const char *path, const uint8_t *pixels, int width, int height, rtk_error *error) {
    /* Our own file, because stb does not report a failed write. */
    FILE *file = rtk_file_open(path, RTK_FILE_OVERWRITE);
    const bool written =
        file && stbi_write_png_to_func(write_to_file, file, width, height, 3, pixels, 0) && !ferror(file);
    return (file && fclose(file) == 0 && written) ||
           rtk_fail(error, RTK_ERROR_SYSTEM, "cannot write the screenshot %s: %s", path, strerror(errno));
}
