/* Numbers as users type them. locales.sh runs this again in other locales. */
#include "support.h"

#include "inspect/condition.h"

#include <locale.h>

typedef struct {
    uint64_t u;
    int64_t i;
    double d;
    float f;
    uint8_t byte;
    bool flag;
} S;
RTK_TYPE(S, u, i, d, f, byte, flag);

static S s;
static void tick(void *state, const rtk_step *step) {}
static const rtk_sim sim = {.state = &s, .size = sizeof s, .type = &S_type, .tick = tick};

static bool holds(const char *text) {
    rtk_condition condition;
    OK(rtk_condition_parse(&condition, &sim, text, &error));
    return rtk_condition_holds(&condition, &sim);
}

static bool set(const char *place, const char *value) {
    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));
    const bool is_set = rtk_timeline_set(timeline, place, value, &error);
    rtk_timeline_destroy(timeline);
    return is_set;
}

static uint64_t next_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed ^ *seed >> 29;
}

TEST(integers_are_exact_in_every_base) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        const uint64_t wanted = next_bits(&seed) >> round % 8;
        char texts[5][80] = {"0b"};
        for (int bit = 0; bit < 64; bit++) texts[0][2 + bit] = (char)('0' + (wanted >> (63 - bit) & 1));
        snprintf(texts[1], 80, "0o%llo", (unsigned long long)wanted);
        snprintf(texts[2], 80, "0X%llx", (unsigned long long)wanted);
        snprintf(texts[3], 80, "+0%llu", (unsigned long long)wanted);
        snprintf(texts[4], 80, "%llu00.0e-2", (unsigned long long)wanted);
        for (size_t i = 0; i < COUNT(texts); i++) {
            char condition[500];
            snprintf(condition, sizeof condition, "S.u == %s", texts[i]);
            s.u = wanted ^ 1;
            assert_false(holds(condition));
            OK(set("S.u", texts[i]));
            assert_true(s.u == wanted && holds(condition));
        }
    }
}

TEST(a_value_that_does_not_fit_is_refused) {
    static const char *const misfits[][2] = {{"S.u", "18446744073709551616"},
                                             {"S.u", "0x10000000000000000"},
                                             {"S.u", "-1"},
                                             {"S.u", "inf"},
                                             {"S.i", "9223372036854775808"},
                                             {"S.i", "-9223372036854775809"},
                                             {"S.i", "9007199254740992.5"},
                                             {"S.i", "nan"},
                                             {"S.i", "1e-400"},
                                             {"S.byte", "256"},
                                             {"S.flag", "2"},
                                             {"S.f", "1e39"},
                                             {"S.d", "-1e309"}};
    for (size_t i = 0; i < COUNT(misfits); i++)
        FAILS(set(misfits[i][0], misfits[i][1]), RTK_ERROR_ARGUMENT, "cannot hold");

    static const char *const nonsense[] = {"", "-", ".", "0x", "0b12", "0o8", "1e", "0,5", "1.2.3", "--1"};
    for (size_t i = 0; i < COUNT(nonsense); i++)
        FAILS(set("S.d", nonsense[i]), RTK_ERROR_ARGUMENT, "is not a number");

    OK(set("S.i", "-0x8000000000000000") && set("S.flag", "true") && set("S.f", "-inf"));
    assert_true(s.i == INT64_MIN && s.flag && s.f == -INFINITY);
}

TEST(a_float_is_rounded_once) {
    /* Each is just above halfway between two floats, and its nearest double is exactly halfway. */
    OK(set("S.f", "1.00000005960464477539062500000001"));
    assert_true(s.f == 0x1.000002p0f);
    OK(set("S.f", "0x1000001000000001"));
    assert_true(s.f == 0x1.000002p60f);
    assert_true(rtk_value_as((rtk_value){RTK_U64, .integer = 0x1000001000000001}, RTK_F32).real ==
                0x1.000002p60);

    char long_text[1100];
    snprintf(long_text, sizeof long_text, "16777217.%01000d", 1);
    OK(set("S.f", long_text));
    assert_true(s.f == 16777218.0f);
}

TEST(integers_and_reals_compare_exactly) {
    s = (S){.u = UINT64_MAX, .i = (INT64_C(1) << 53) + 1, .d = 0x1p53, .f = 0.1f};
    assert_true(holds("S.i > S.d && S.d < S.i && S.d < 9007199254740993 && S.d == 9007199254740992"));
    assert_true(holds("S.i > 9007199254740992.5 && 9007199254740993.5 > S.i && S.i == 9007199254740993.0"));
    assert_true(
        holds("S.u < 18446744073709551616 && S.u < inf && S.u != nan && S.byte > -0.5 && S.byte < 1e-400"));
    assert_true(holds("S.f == 0.1 && S.f < 1e39 && S.f > .09 && count(S) < 1.5 && 0.5 < 0x.9"));
    assert_false(holds("S.u == nan || S.u < nan || S.u >= nan"));

    s = (S){.u = UINT64_MAX, .i = INT64_MIN, .d = 0x1p64, .f = INFINITY};
    assert_true(holds("S.u < S.d && S.d > S.u && S.i > -9223372036854775809 && S.f > 1e39 && S.f == inf"));
}

TEST(reals_are_written_with_a_point_and_read_back) {
    char text[RTK_VALUE_TEXT];
    rtk_value_text((rtk_value){RTK_F32, .real = -0.1f}, text);
    assert_string_equal(text, "-0.1");
    assert_string_equal(rtk_real_fixed(12.5, 2).text, "12.50");
    assert_string_equal(rtk_real_general(1.5e30, 4).text, "1.5e+30");
    assert_string_equal(rtk_real_general(1e30, 4).text, "1e+30");

    uint64_t seed = 2;
    for (int round = 0; round < 2000; round++) {
        const uint64_t bits = next_bits(&seed);
        const rtk_value value = rtk_value_load(round % 2 ? RTK_F32 : RTK_F64, &bits);
        if (isnan(value.real)) continue;
        rtk_number number;
        rtk_value_text(value, text);
        assert_true(rtk_number_read(&(const char *){text}, &number));
        assert_true(rtk_number_fit(&number, value.scalar).value.real == value.real);
    }
}

TEST(arguments_are_integers_within_their_range) {
    int64_t value = 0;
    uint64_t wide = 0;
    assert_true(rtk_integer_parse("-0x8000000000000000", INT64_MIN, 0, &value) && value == INT64_MIN);
    assert_true(rtk_integer_parse("010", 10, 10, &value) && value == 10);
    assert_true(rtk_unsigned_parse("0xffffffffffffffff", &wide) && wide == UINT64_MAX);
    assert_false(rtk_integer_parse("9223372036854775808", INT64_MIN, INT64_MAX, &value));
    assert_false(rtk_integer_parse("11", 0, 10, &value) || rtk_integer_parse("1.0", 0, 10, &value));
    assert_false(rtk_unsigned_parse("-1", &wide) || rtk_unsigned_parse("18446744073709551616", &wide));
}

static int enter_locale(__attribute__((unused)) void **cmocka_state) {
    const char *name = getenv("TEST_LOCALE");
    return name && (!setlocale(LC_NUMERIC, name) || *localeconv()->decimal_point == '.') ? -1 : 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(integers_are_exact_in_every_base),
                                       CASE(a_value_that_does_not_fit_is_refused),
                                       CASE(a_float_is_rounded_once),
                                       CASE(integers_and_reals_compare_exactly),
                                       CASE(reals_are_written_with_a_point_and_read_back),
                                       CASE(arguments_are_integers_within_their_range)};
    return cmocka_run_group_tests(tests, enter_locale, NULL);
}
