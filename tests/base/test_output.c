/* Saving under awkward names, and the messages that such names lead to. */
#include "support.h"

#include "base/output.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char euro[] = "\xe2\x82\xac";

/* `padding` letters, and then euro signs up to at most `length` bytes. */
static void make_name(char *name, size_t padding, size_t length) {
    memset(name, 'a', padding);
    size_t used = padding;
    for (; used + 3 <= length; used += 3) memcpy(name + used, euro, 3);
    name[used] = 0;
}

static void expect_whole_characters(const char *text) {
    while (*text) {
        const bool is_ascii = !(*text & 0x80);
        assert_true(is_ascii || strncmp(text, euro, 3) == 0);
        text += is_ascii ? 1 : 3;
    }
}

TEST(a_long_message_loses_its_middle_and_no_part_of_a_character) {
    char name[1000];
    for (size_t length = 340; length < sizeof name; length++) {
        make_name(name, length % 3, length);
        const char *cause = length % 2 ? "it is gone" : "it is in use";
        rtk_fail(&error, RTK_ERROR_SYSTEM, "cannot write %s: %s", name, cause);

        assert_memory_equal(error.message, "cannot write ", 13);
        assert_contains(error.message, cause);
        expect_whole_characters(error.message);
        const bool fits = 13 + strlen(name) + 2 + strlen(cause) < sizeof error.message;
        assert_int_equal(strstr(error.message, "...") == NULL, fits);
    }
}

#if !defined(_WIN32) && !defined(__EMSCRIPTEN__)
TEST(the_longest_names_can_be_saved_and_replaced) {
    char folder[] = "output-XXXXXX";
    assert_non_null(mkdtemp(folder));
    for (size_t length = 240; length <= 255; length++) {
        char name[256], path[300];
        make_name(name, length % 3, length);
        snprintf(path, sizeof path, "%s/%s", folder, name);

        for (size_t size = 1; size <= 2; size++) {
            rtk_output output;
            OK(rtk_output_open(&output, path, true, &error));
            expect_whole_characters(output.draft);
            OK(rtk_output_write(&output, "ab", size, &error) && rtk_output_publish(&output, &error));
            rtk_output_close(&output);

            struct stat status;
            assert_true(stat(path, &status) == 0 && (size_t)status.st_size == size);
        }
        assert_int_equal(remove(path), 0);
    }
    assert_int_equal(rmdir(folder), 0);
}

TEST(a_pipe_is_written_only_if_it_has_a_reader) {
    char path[64];
    char folder[] = "output-XXXXXX";
    assert_non_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/pipe", folder);
    assert_int_equal(mkfifo(path, 0600), 0);

    rtk_output output;
    FAILS(rtk_output_open(&output, path, true, &error), RTK_ERROR_SYSTEM, "nothing is reading");

    const int reader = open(path, O_RDONLY | O_NONBLOCK);
    OK(rtk_output_open(&output, path, true, &error));
    assert_false(fcntl(output.descriptor, F_GETFL) & O_NONBLOCK);
    OK(rtk_output_write(&output, "ab", 2, &error) && rtk_output_publish(&output, &error));
    rtk_output_close(&output);

    char bytes[4];
    assert_int_equal(read(reader, bytes, sizeof bytes), 2);
    close(reader);
    assert_true(remove(path) == 0 && rmdir(folder) == 0);
}

RUN_TESTS(CASE(a_long_message_loses_its_middle_and_no_part_of_a_character),
          CASE(the_longest_names_can_be_saved_and_replaced), CASE(a_pipe_is_written_only_if_it_has_a_reader))
#else
RUN_TESTS(CASE(a_long_message_loses_its_middle_and_no_part_of_a_character))
#endif
