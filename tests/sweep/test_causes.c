/* Which findings of a sweep are distinct, and which run stands for each. */
#include "support.h"

#include "sweep/causes.h"

static bool are_same(const char *a, const char *b) {
    return rtk_symptom_is_same(rtk_symptom_of_message(RTK_SYMPTOM_FAILURE, a),
                               rtk_symptom_of_message(RTK_SYMPTOM_FAILURE, b));
}

TEST(a_message_counts_without_its_numbers) {
    assert_true(are_same("tick 7: Ship#12.fuel is -1.5e-07", "tick 3000: Ship#4:2.fuel is 8"));
    assert_true(are_same("the hash is 00a1b2c3d4e5f607 at 0x7f00", "the hash is f0a1b2c3d4e5f607 at 0x1c"));
    assert_false(are_same("tick 7: Ship#12.fuel is 1", "tick 7: Ship#12.heat is 1"));
    assert_false(are_same("gun1 is jammed", "gun2 is jammed"));
}

enum { RUNS = 200 };

/* The causes from 0 to 2 are no finding, a hang and a met condition. Each later one has a text. */
static void put_run(rtk_packer *csv, const rtk_csv_columns *columns, uint64_t run, int cause) {
    static const rtk_run_end plain[] = {RTK_RUN_DONE, RTK_RUN_HUNG, RTK_RUN_FOUND},
                             with_text[] = {RTK_RUN_FAILED, RTK_RUN_DIVERGED, RTK_RUN_CRASHED};
    const rtk_run_end end = cause < 3 ? plain[cause] : with_text[cause % 3];
    char text[64];
    if (end == RTK_RUN_CRASHED)
        snprintf(text, sizeof text, "SIGSEGV at %#x", (unsigned)cause);
    else
        snprintf(text, sizeof text, "=\"gun%d\",\nat tick %d", cause / 3, (int)run);

    const rtk_csv_value value = {.typed = "a,\"crashed\"\n"};
    rtk_csv_row row = {.run = run, .values = &value};
    rtk_csv_put_row(csv, columns, &row);
    row = (rtk_csv_row){.run = run, .values = &value, .tick = (int64_t)run + 5, .end = end, .cause = text};
    rtk_csv_put_row(csv, columns, &row);
}

static void read_in_any_order(rtk_causes *causes, const int *cause_of, rtk_rng *rng) {
    const rtk_csv_columns columns = {
        .varied = (const char *const[]){"end"}, .varied_count = 1, .has_find = true};
    const rtk_allocator allocator = {0};
    rtk_packer csv = {.allocator = &allocator};
    rtk_csv_put_header(&csv, &columns);
    const uint64_t start = rtk_rng_bits(rng) % RUNS;
    for (uint64_t i = 0; i < RUNS; i++) {
        const uint64_t run = (start + i * 77) % RUNS;
        put_run(&csv, &columns, run, cause_of[run]);
    }

    rtk_causes_init(causes, &columns);
    for (size_t at = 0, size; at < csv.bytes.count; at += size) {
        size = (size_t)rtk_rng_int(rng, 1, 40);
        size = RTK_MIN(size, csv.bytes.count - at);
        rtk_causes_read(causes, csv.bytes.items + at, size);
    }
    rtk_packer_free(&csv);
}

TEST(the_lowest_run_stands_for_each_cause_in_any_order) {
    for (rtk_rng seed = 0; seed < 40; seed++) {
        rtk_rng rng = seed;
        int cause_of[RUNS];
        for (int run = 0; run < RUNS; run++) cause_of[run] = rtk_rng_int(&rng, 0, (int32_t)seed);
        static rtk_causes causes;
        read_in_any_order(&causes, cause_of, &rng);

        bool is_seen[40] = {true};
        size_t count = 0;
        for (int run = 0; run < RUNS; run++) {
            if (is_seen[cause_of[run]]) continue;
            is_seen[cause_of[run]] = true;
            if (count++ >= RTK_MOST_CAUSES) continue;
            const rtk_finding *cause = &causes.list[count - 1];
            assert_int_equal(cause->run, run);
            assert_int_equal(cause->tick, run + 5);
            if (cause->end == RTK_RUN_FAILED) assert_memory_equal(cause->text, "=\"gun", 5);
        }
        assert_int_equal(causes.count, RTK_MIN(count, RTK_MOST_CAUSES));
        assert_int_equal(causes.has_more, count > RTK_MOST_CAUSES);
    }
}

RUN_TESTS(CASE(a_message_counts_without_its_numbers), CASE(the_lowest_run_stands_for_each_cause_in_any_order))
