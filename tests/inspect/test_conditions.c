/* Conditions over many rows. The model asks the same question of each row by its index, in which case nothing
 * is skipped. */
#include "inspect/condition.h"
#include "row.h"
#include "support.h"

#include <stdio.h>

enum { ROWS = 12, INTEGER_FIELDS = 9, INTEGER_NUMBERS = 8, MOST_TERMS = 4 };

static const char *const fields[] = {"flag", "u8",  "i8",  "u16", "i16", "u32",
                                     "i32",  "u64", "i64", "f32", "f64"};
static const char *const operators[] = {"&", "<", "<=", "==", "!=", ">=", ">"};
static const char *const numbers[] = {"0",
                                      "1",
                                      "-1",
                                      "128",
                                      "255",
                                      "9007199254740992",
                                      "9007199254740993",
                                      "18446744073709551615",
                                      "0.5",
                                      "-0.5",
                                      "0.1",
                                      "1e30",
                                      "-1e999",
                                      "1e-999"};

static uint32_t pick(rtk_rng *rng, size_t count) { return (uint32_t)rtk_rng_int(rng, 0, (int32_t)count - 1); }

static Row random_row(rtk_rng *rng) {
    static const int64_t integers[] = {0, 1, -1, -2, 128, INT64_C(1) << 53, (INT64_C(1) << 53) + 1};
    const double reals[] = {0, 1, -1, 0.5, 0.1, 1e30, 0x1p53, (double)NAN, HUGE_VAL, -HUGE_VAL};
    const int64_t n = integers[pick(rng, COUNT(integers))];
    const double real = reals[pick(rng, COUNT(reals))];
    return (Row){n & 1,      (uint8_t)n,  (int8_t)n, (uint16_t)n, (int16_t)n, (uint32_t)n,
                 (int32_t)n, (uint64_t)n, n,         (float)real, real};
}

/* The same `rng` gives the same condition, of the row that is named, or of any. */
static rtk_condition random_condition(rtk_rng rng, const rtk_sim *sim, const char *row) {
    char text[512] = "";
    for (uint32_t term = 0, terms = 1 + pick(&rng, MOST_TERMS); term < terms; term++) {
        const char *joint = !term ? "" : pick(&rng, 4) ? "&&" : "||";
        const uint32_t operator_index = pick(&rng, COUNT(operators));
        char sides[2][64];
        for (int i = 0; i < 2; i++)
            snprintf(sides[i], sizeof sides[i], "Row%s.%s", row,
                     fields[pick(&rng, operator_index ? COUNT(fields) : INTEGER_FIELDS)]);

        const char *number = numbers[pick(&rng, operator_index ? COUNT(numbers) : INTEGER_NUMBERS)];
        const uint32_t number_side = pick(&rng, 3);
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s %s %s %s ", joint,
                 number_side == 0 ? number : sides[0], operators[operator_index],
                 number_side == 1 ? number : sides[1]);
    }

    rtk_condition condition;
    OK(rtk_condition_parse(&condition, sim, text + 1, &error));
    return condition;
}

TEST(any_row_means_the_first_that_meets_it) {
    Row rows[ROWS];
    const rtk_sim sim = {.state = rows, .size = sizeof rows, .type = &Row_type};
    int met = 0;
    for (uint64_t seed = 0; seed < 5000; seed++) {
        rtk_rng rng = rtk_rng_split(1, seed);
        for (int i = 0; i < ROWS; i++) rows[i] = random_row(&rng);

        rtk_condition one;
        int row = 0;
        for (; row < ROWS; row++) {
            char index[16];
            snprintf(index, sizeof index, "[%d]", row);
            one = random_condition(rng, &sim, index);
            if (rtk_condition_holds(&one, &sim)) break;
        }

        rtk_condition any = random_condition(rng, &sim, "");
        assert_int_equal(rtk_condition_holds(&any, &sim), row < ROWS);
        if (row == ROWS) continue;
        assert_int_equal(any.met_row, row);
        assert_int_equal(any.met_alternative, one.met_alternative);
        met++;
    }
    assert_in_range(met, 1000, 4500);
}

TEST(marks_are_on_the_rows_that_meet_it) {
    Row rows[ROWS];
    const rtk_sim sim = {.state = rows, .size = sizeof rows, .type = &Row_type};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        rtk_rng rng = rtk_rng_split(2, seed);
        for (int i = 0; i < ROWS; i++) rows[i] = random_row(&rng);

        bool meets[ROWS];
        rtk_condition any = random_condition(rng, &sim, "");
        rtk_condition_mark(&any, &sim, 1, ROWS - 1, meets + 1);
        for (int row = 1; row < ROWS; row++) {
            char index[16];
            snprintf(index, sizeof index, "[%d]", row);
            rtk_condition one = random_condition(rng, &sim, index);
            assert_int_equal(meets[row], rtk_condition_holds(&one, &sim));
        }
    }
}

RUN_TESTS(CASE(any_row_means_the_first_that_meets_it), CASE(marks_are_on_the_rows_that_meet_it))
