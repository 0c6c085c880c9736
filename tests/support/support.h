/* What the tests share: checks, and stand-ins for memory, time and the reporter. */
#ifndef RETICK_TESTS_SUPPORT_H
#define RETICK_TESTS_SUPPORT_H

#include <retick/retick.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array)) /* NOLINT(bugprone-sizeof-expression) */
#define TEST(name) static void name(__attribute__((unused)) void **cmocka_state)
#define CASE(name) cmocka_unit_test(name)
#define RUN_TESTS(...) \
    int main(void) { \
        const struct CMUnitTest tests[] = {__VA_ARGS__}; \
        return cmocka_run_group_tests(tests, NULL, NULL); \
    }

/* For calls that are passed `&error`. */
extern rtk_error error;
#define OK(call) check_ok(call, __FILE__, __LINE__)
#define FAILS(call, status, text) check_fails(call, status, text, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)
void check_ok(bool succeeded, const char *file, int line);
void check_fails(bool succeeded, rtk_status status, const char *text, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* Checks the sizes that it is told, fills new memory with garbage, and fails on request. */
typedef struct {
    atomic_size_t live, peak, calls, failures;
    size_t fail_at, fail_count; /* the first call to fail, from 1, and how many more do after it */
    uint8_t garbage;
} test_heap;
rtk_allocator heap_allocator(test_heap *heap);

/* A clock that reads `*now`. */
rtk_clock clock_at(int64_t *now);

typedef struct {
    int count;
    rtk_error last;
} test_reports;
rtk_reporter reporter_into(test_reports *reports);

rtk_world *new_world(rtk_world_desc desc);
void run_ticks(rtk_world *world, int ticks);
uint64_t hash_of(rtk_sim sim);

#endif
