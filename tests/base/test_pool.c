#include "support.h"

#include "base/os.h"

#include <time.h>

static void count_call(void *calls, uint32_t index) { ((int *)calls)[index]++; }

TEST(every_job_runs_once_whether_workers_are_awake_or_asleep) {
    static const uint32_t thread_counts[] = {1, 2, 3, 8};
    rtk_rng rng = 1;
    for (size_t i = 0; i < COUNT(thread_counts); i++) {
        rtk_pool *pool;
        OK(rtk_pool_create(&(rtk_pool_desc){.threads = thread_counts[i]}, &pool, &error));
        const rtk_jobs jobs = rtk_pool_jobs(pool);
        for (int round = 0; round < 2000; round++) {
            int calls[100] = {0};
            const int count = rtk_rng_int(&rng, 0, 99);
            if (round % 100 == 0) nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL);
            jobs.run(jobs.user, count_call, calls, (uint32_t)count);
            for (int job = 0; job < 100; job++) assert_int_equal(calls[job], job < count);
        }
        rtk_pool_destroy(pool);
    }
}

/* Returns only when all three jobs are running at once. */
static void meet(void *arrived, uint32_t index) {
    (void)index;
    ++*(atomic_int *)arrived;
    while (*(atomic_int *)arrived < 3) rtk_thread_yield();
}

TEST(sleeping_workers_wake_and_take_part) {
    rtk_pool *pool;
    OK(rtk_pool_create(&(rtk_pool_desc){.threads = 3}, &pool, &error));
    for (int round = 0; round < 20; round++) {
        atomic_int arrived = 0;
        nanosleep(&(struct timespec){.tv_nsec = round * 20000L}, NULL);
        rtk_pool_jobs(pool).run(pool, meet, &arrived, 3);
        assert_int_equal(arrived, 3);
    }
    rtk_pool_destroy(pool);
}

TEST(too_many_threads_are_refused) {
    rtk_pool *pool;
    FAILS(rtk_pool_create(&(rtk_pool_desc){.threads = RTK_MAX_THREADS + 1}, &pool, &error), RTK_ERROR_LIMIT,
          "257 threads");
    assert_null(pool);
}

RUN_TESTS(CASE(every_job_runs_once_whether_workers_are_awake_or_asleep),
          CASE(sleeping_workers_wake_and_take_part), CASE(too_many_threads_are_refused))
