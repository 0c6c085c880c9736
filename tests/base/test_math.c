/* The stated error bounds, against libm in double precision. */
#include "support.h"

#include <float.h>

#define BOUND 0.501

static float from_bits(uint32_t bits) {
    float x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

static void check(const char *name, float x, float y, float got, double exact) {
    const double ulp = fmax(ldexp(1, isnormal(exact) ? ilogb(exact) - 23 : -149), 0x1p-149);
    const bool fine = isnan(exact) ? isnan(got)
                      : fabs(exact) >= 0x1.ffffffp127
                          ? isinf(got) && (got > 0) == (exact > 0)
                          : fabs(got - exact) <= BOUND * ulp && !signbit(got) == !signbit(exact);
    if (!fine) fail_msg("%s(%a, %a) gave %a, not %a", name, x, y, got, exact);
}

static void check_one(float x) {
    check("sin", x, 0, rtk_sin(x), sin((double)x));
    check("cos", x, 0, rtk_cos(x), cos((double)x));
    check("exp", x, 0, rtk_exp(x), exp((double)x));
    check("log", x, 0, rtk_log(x), log((double)x));
}

static void check_two(float x, float y) {
    check("atan2", x, y, rtk_atan2(x, y), atan2((double)x, (double)y));
    check("pow", x, y, rtk_pow(x, y), pow((double)x, (double)y));
}

/* RETICK_EVERY_FLOAT=1 tries all 2^32, in about ten minutes. */
TEST(functions_of_one_argument_hold_their_bound) {
    const uint32_t stride = getenv("RETICK_EVERY_FLOAT") ? 1 : 4093;
    for (uint64_t bits = 0; bits <= UINT32_MAX; bits += stride) check_one(from_bits((uint32_t)bits));
    /* Reduction cancels the most bits beside the multiples of pi/2. */
    for (int quarters = 1; quarters < 100000; quarters++) check_one((float)(quarters * 1.5707963267948966));
}

TEST(functions_of_two_arguments_hold_their_bound) {
    rtk_rng rng = 0;
    for (int i = 0; i < 400000; i++) {
        const uint64_t bits = rtk_rng_bits(&rng);
        const rtk_vec2 usual = rtk_rng_point(&rng, (rtk_box){{-20, -40}, {20, 40}});
        check_two(from_bits((uint32_t)bits), from_bits((uint32_t)(bits >> 32)));
        check_two(usual.x, usual.y);
        check_two(usual.x, roundf(usual.y));
        check_two(1 + usual.x / 1e5f, usual.y * 1e4f);
    }
}

TEST(special_values_are_as_in_c) {
    static const float values[] = {0,   1,       2,       3,       0.5f,         88.72f,   88.73f,
                                   104, 0x1p24f, FLT_MAX, FLT_MIN, FLT_TRUE_MIN, INFINITY, NAN};
    for (size_t i = 0; i < 2 * COUNT(values); i++) {
        const float x = i % 2 ? -values[i / 2] : values[i / 2];
        check_one(x);
        for (size_t j = 0; j < 2 * COUNT(values); j++) check_two(x, j % 2 ? -values[j / 2] : values[j / 2]);
    }
    assert_true(rtk_to_int(NAN) == 0 && rtk_to_int(3e9f) == INT32_MAX && rtk_to_int(-3e9f) == INT32_MIN &&
                rtk_to_int(-1.9f) == -1);
}

TEST(random_ranges_hold_their_ends_and_are_even) {
    assert_int_equal(rtk_bits_to_int_(0, INT32_MIN, INT32_MAX), INT32_MIN);
    assert_int_equal(rtk_bits_to_int_(UINT64_MAX, INT32_MIN, INT32_MAX), INT32_MAX);
    assert_int_equal(rtk_bits_to_int_(UINT64_MAX, 5, 4), 5);
    assert_true(rtk_bits_to_float_(UINT64_MAX, 100, 101) < 101 && rtk_bits_to_float_(0, 100, 101) == 100);
    int counts[7] = {0};
    rtk_rng rng = 0;
    for (int i = 0; i < 70000; i++) counts[rtk_rng_int(&rng, -3, 3) + 3]++;
    for (int i = 0; i < 7; i++) assert_in_range(counts[i], 9700, 10300);
}

RUN_TESTS(CASE(functions_of_one_argument_hold_their_bound), CASE(functions_of_two_arguments_hold_their_bound),
          CASE(special_values_are_as_in_c), CASE(random_ranges_hold_their_ends_and_are_even))
