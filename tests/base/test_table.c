/* The hash table, against a plain array. */
#include "support.h"

#include "base/table.h"

#include <stdlib.h>

enum { KEYS = 300 };

typedef struct {
    size_t held;
    bool refuses;
} ledger;

static void *resize_on_ledger(void *user, void *memory, size_t old_size, size_t new_size) {
    ledger *account = user;
    if (new_size && account->refuses) return NULL;
    account->held += new_size - old_size;
    if (new_size) return realloc(memory, new_size);
    free(memory);
    return NULL;
}

static void expect_model(const rtk_table *table, const uint64_t *model, int shift) {
    size_t count = 0;
    for (uint64_t key = 0; key < KEYS; key++) {
        assert_int_equal(rtk_table_get(table, key << shift).number, model[key]);
        count += model[key] != 0;
    }
    assert_int_equal(table->count, count);
}

TEST(a_table_agrees_with_an_array_even_when_memory_runs_out) {
    rtk_rng rng = 1;
    for (int shift = 0; shift <= 55; shift += 11) {
        ledger account = {0};
        const rtk_allocator allocator = {resize_on_ledger, &account};
        rtk_table table = {0};
        uint64_t model[KEYS] = {0};

        for (uint64_t step = 1; step <= 2000; step++) {
            const int action = rtk_rng_int(&rng, 0, 299);
            const size_t number = (size_t)rtk_rng_int(&rng, 0, KEYS - 1);
            account.refuses = rtk_rng_int(&rng, 0, 3) == 0;
            if (action == 0) {
                rtk_table_clear(&table);
            } else if (action == 1) {
                assert_true(rtk_table_reset(&allocator, &table, number) ? table.size >= 2 * number
                                                                        : account.refuses);
            } else if (action == 2) {
                assert_true(rtk_table_reserve(&allocator, &table, number) ? table.size >= 2 * number
                                                                          : account.refuses);
            } else {
                rtk_table_value *value = rtk_table_put(&allocator, &table, (uint64_t)number << shift);
                assert_true(value ? value->number == model[number] : account.refuses);
                if (value) value->number = model[number] = step;
            }
            if (action <= 1) memset(model, 0, sizeof model);
            expect_model(&table, model, shift);
        }

        rtk_table_free(&allocator, &table);
        assert_int_equal(account.held, 0);
    }
}

static bool is_number(rtk_table_value value, const void *wanted) {
    return value.number == *(const uint64_t *)wanted;
}

TEST(wide_keys_with_one_hash_stay_apart_as_the_table_grows) {
    const rtk_allocator allocator = {0};
    rtk_table table = {0};
    for (uint64_t key = 1; key <= KEYS; key++) {
        assert_true(rtk_table_reserve(&allocator, &table, table.count + 1));
        rtk_table_value *value = rtk_table_put_matching(&table, key % 3, is_number, &key);
        assert_int_equal(value->number, 0);
        value->number = key;
    }

    for (uint64_t key = 1; key <= KEYS + 5; key++)
        assert_int_equal(rtk_table_get_matching(&table, key % 3, is_number, &key).number,
                         key <= KEYS ? key : 0);
    rtk_table_free(&allocator, &table);
}

TEST(an_impossible_size_is_refused) {
    rtk_table table = {0};
    assert_false(rtk_table_reserve(&(rtk_allocator){0}, &table, SIZE_MAX));
    assert_false(rtk_table_reset(&(rtk_allocator){0}, &table, SIZE_MAX / 2 + 1));
}

RUN_TESTS(CASE(a_table_agrees_with_an_array_even_when_memory_runs_out),
          CASE(wide_keys_with_one_hash_stay_apart_as_the_table_grows), CASE(an_impossible_size_is_refused))
