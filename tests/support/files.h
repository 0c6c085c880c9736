/* Scratch files for tests. */
#ifndef RETICK_TESTS_FILES_H
#define RETICK_TESTS_FILES_H

#include "support.h"

#include <unistd.h>

/* In the working folder, with a space and a letter outside ASCII. `which` is 0 to 2. */
static inline const char *scratch(int which) {
    static char paths[3][64];
    snprintf(paths[which], sizeof *paths, "scratch \xc3\xa9 %d-%d.rtk", (int)getpid(), which);
    return paths[which];
}

static inline int remove_scratch(void **state) {
    (void)state;
    for (int i = 0; i < 3; i++) remove(scratch(i));
    return 0;
}
#define FILE_CASE(name) cmocka_unit_test_teardown(name, remove_scratch)

static inline rtk_file_desc file_at(const char *path) {
    return (rtk_file_desc){.path = path, .program = {.name = "test"}, .replace = true};
}

static inline size_t read_file(const char *path, uint8_t *bytes, size_t capacity) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    const size_t size = fread(bytes, 1, capacity, file);
    assert_true(size < capacity);
    fclose(file);
    return size;
}

static inline void write_file(const char *path, const uint8_t *bytes, size_t size) {
    remove(path); /* or the file system may hurry the old contents to disk */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
}

typedef struct {
    rtk_recording *recording;
    rtk_timeline *timeline;
    rtk_recording_info info;
} replay;

static inline replay open_replay(const char *path, rtk_timeline_desc desc) {
    replay r;
    OK(rtk_recording_open(path, &desc.allocator, &r.recording, &error));
    OK(rtk_recording_replay(r.recording, "test", &desc, &r.timeline, &error));
    r.info = rtk_recording_get_info(r.recording);
    return r;
}

static inline void close_replay(replay r) {
    rtk_timeline_destroy(r.timeline);
    rtk_recording_close(r.recording);
}

#endif
