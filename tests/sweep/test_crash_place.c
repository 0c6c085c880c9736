/* Two crashes by one signal are told apart by where they happen. */
#include "support.h"

#include "sweep/work.h"

#include <signal.h>

/* clang links ThreadSanitizer into the program, and its frames are then the first there in every crash. */
#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define HAS_ONE_PLACE
#endif
#endif

static volatile int deed;

__attribute__((noinline)) static void crash_here(void) {
    raise(SIGABRT);
    deed = 1;
}

__attribute__((noinline)) static void crash_there(void) {
    raise(SIGABRT);
    deed = 2;
}

static void run(void *context, uint64_t number, rtk_worker *worker) {
    (void)context;
    (void)worker;
    (number % 2 ? crash_here : crash_there)();
}

static bool note(void *places, const rtk_job_result *result) {
    assert_string_equal(result->cause, "SIGABRT");
    ((uint64_t *)places)[result->number] = result->place;
    return true;
}

TEST(a_place_is_the_same_in_each_process_and_differs_by_function) {
    uint64_t places[4] = {0};
    const rtk_work work = {
        .context = places, .run = run, .finished = note, .count = 4, .workers = 2, .is_quiet = true};
    assert_int_equal(rtk_work_do(&work, &error), RTK_WORK_COMPLETE);
    assert_true(places[0] == places[2] && places[1] == places[3]);
#if defined(__GLIBC__) && !defined(HAS_ONE_PLACE)
    assert_true(places[0] && places[1] && places[0] != places[1]);
#endif
}

RUN_TESTS(CASE(a_place_is_the_same_in_each_process_and_differs_by_function))
