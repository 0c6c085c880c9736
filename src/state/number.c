/* Text is taken apart here, into digits and an exponent. Integers come straight from those. For reals the C
 * library does the rounding, from a spelling that has no decimal point for a locale to disagree about. */
#include "state/number.h"

#include "base/support.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DIGITS = 800,      /* halfway between two doubles never takes more than 768 */
    MOST_EXPONENT = 1 << 28 /* far past any double, yet safe to add to */
};

/* The number `digits` times `base` to the power of `exponent`. Octal and hexadecimal are kept as bits. */
typedef struct {
    unsigned typed_base, base;
    uint8_t digits[MOST_DIGITS + 1]; /* with no leading zero */
    size_t count;
    int64_t exponent;
} numeral;

static int lower_case(char character) {
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

/* More than any base if it is no digit. */
static unsigned digit_value(char character) {
    if (character >= '0' && character <= '9') return (unsigned)(character - '0');
    return lower_case(character) >= 'a' && lower_case(character) <= 'f'
               ? (unsigned)(lower_case(character) - 'a' + 10)
               : 16;
}

/* True for a minus. */
static bool read_sign(const char **text) {
    const bool is_negative = **text == '-';
    *text += is_negative || **text == '+';
    return is_negative;
}

static void read_base(const char **text, numeral *typed) {
    const int letter = **text == '0' ? lower_case((*text)[1]) : 0;
    typed->typed_base = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10;
    typed->base = typed->typed_base == 10 ? 10 : 2;
    if (typed->typed_base != 10) *text += 2;
}

/* Past MOST_DIGITS, one last digit stands for all the rest: rounding asks only whether any was not zero. */
static void push_digit(numeral *typed, unsigned digit, bool is_fraction) {
    typed->exponent -= is_fraction;
    if (typed->count > MOST_DIGITS) {
        typed->digits[MOST_DIGITS] |= digit != 0;
        typed->exponent++;
    } else if (typed->count || digit) {
        typed->digits[typed->count++] = (uint8_t)digit;
    }
}

/* False if there are none. */
static bool read_digits(const char **text, numeral *typed, bool is_fraction) {
    const char *start = *text;
    for (unsigned digit; (digit = digit_value(**text)) < typed->typed_base; ++*text) {
        if (typed->base == 10) push_digit(typed, digit, is_fraction);
        for (unsigned bit = typed->typed_base / 2; typed->base == 2 && bit; bit /= 2)
            push_digit(typed, (digit & bit) != 0, is_fraction);
    }
    return *text > start;
}

/* Reads nothing unless a whole exponent comes next. */
static void read_exponent(const char **text, numeral *typed) {
    if (lower_case(**text) != (typed->base == 10 ? 'e' : 'p')) return;
    const char *at = *text + 1;
    const bool is_negative = read_sign(&at);
    if (digit_value(*at) >= 10) return;

    int64_t magnitude = 0;
    for (; digit_value(*at) < 10; at++) magnitude = RTK_MIN(magnitude * 10 + digit_value(*at), MOST_EXPONENT);
    typed->exponent += is_negative ? -magnitude : magnitude;
    *text = at;
}

/* Sets `whole` and `has_more`. */
static void take_whole(const numeral *typed, rtk_number *number) {
    const int64_t count = (int64_t)typed->count;
    const int64_t before_point = count ? count + typed->exponent : 0;
    for (int64_t i = 0; i < before_point && !number->has_more; i++) {
        const unsigned digit = i < count ? typed->digits[i] : 0;
        number->has_more = number->whole > (UINT64_MAX - digit) / typed->base;
        number->whole = number->has_more ? UINT64_MAX : number->whole * typed->base + digit;
    }
    for (int64_t i = RTK_MAX(before_point, 0); i < count; i++) number->has_more |= typed->digits[i] != 0;
}

/* A float is rounded from the digits, since rounding the double again can give its neighbour. */
static void take_reals(const numeral *typed, rtk_number *number) {
    char text[MOST_DIGITS + 32];
    size_t used = (size_t)snprintf(text, sizeof text, "%s%s0", number->is_negative ? "-" : "",
                                   typed->base == 2 ? "0x" : "");

    /* Bits go four to a hexadecimal digit, counted from the end. */
    unsigned digit = 0;
    for (size_t i = 0; i < typed->count; i++) {
        digit = 2 * digit + typed->digits[i];
        if (typed->base == 2 && (typed->count - 1 - i) % 4) continue;
        text[used++] = "0123456789abcdef"[digit];
        digit = 0;
    }
    snprintf(text + used, sizeof text - used, "%c%d", typed->base == 2 ? 'p' : 'e',
             (int)RTK_CLAMP(typed->exponent, -9999, 9999));

    /* The mode of rules is not enough here: on x86, glibc rounds as the x87 unit is set to. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    number->nearest_double = strtod(text, NULL);
    number->nearest_float = strtof(text, NULL);
    fesetenv(&callers);
}

/* In either case of letters. A word that a place goes on from, as in `Inf.rank`, is a name. */
static bool read_word(const char **text, const char *word) {
    const char *at = *text;
    for (; *word; word++, at++)
        if (lower_case(*at) != *word) return false;
    if (rtk_is_word(*at) || *at == '.' || *at == '#' || *at == '[') return false;
    *text = at;
    return true;
}

static bool read_named(const char **text, rtk_number *number) {
    float magnitude;
    if (read_word(text, "false"))
        magnitude = 0;
    else if (read_word(text, "true"))
        magnitude = 1;
    else if (read_word(text, "inf") || read_word(text, "infinity"))
        magnitude = INFINITY;
    else if (read_word(text, "nan"))
        magnitude = NAN;
    else
        return false;

    number->nearest_double = number->nearest_float = number->is_negative ? -magnitude : magnitude;
    number->is_finite = isfinite(magnitude);
    number->has_more = !number->is_finite;
    number->whole = number->is_finite ? (uint64_t)magnitude : UINT64_MAX;
    return true;
}

static bool read_numeral(const char **text, rtk_number *number) {
    numeral typed = {0};
    read_base(text, &typed);
    bool has_digits = read_digits(text, &typed, false);
    const char *end_of_integer = *text;
    if (**text == '.') {
        ++*text;
        has_digits |= read_digits(text, &typed, true);
    }
    read_exponent(text, &typed);
    if (!has_digits || rtk_is_word(**text)) return false;

    take_whole(&typed, number);
    take_reals(&typed, number);
    number->is_finite = true;
    number->is_integer = *text == end_of_integer && !number->has_more;
    return true;
}

bool rtk_number_read(const char **text, rtk_number *number) {
    const char *at = *text;
    *number = (rtk_number){.is_negative = read_sign(&at)};
    if (!read_named(&at, number) && !read_numeral(&at, number)) return false;
    *text = at;
    return true;
}

bool rtk_digits_read(const char **text, uint64_t *result) {
    const char *at = *text;
    numeral typed = {0};
    read_base(&at, &typed);
    if (!read_digits(&at, &typed, false) || rtk_is_word(*at)) return false;

    rtk_number number = {0};
    take_whole(&typed, &number);
    if (number.has_more) return false;
    *result = number.whole;
    *text = at;
    return true;
}

bool rtk_integer_parse(const char *text, int64_t least, int64_t most, int64_t *result) {
    const bool is_negative = read_sign(&text);
    uint64_t magnitude;
    if (!rtk_digits_read(&text, &magnitude) || *text || magnitude > (uint64_t)INT64_MAX + is_negative)
        return false;

    const int64_t value = (int64_t)(is_negative ? 0 - magnitude : magnitude);
    if (value < least || value > most) return false;
    *result = value;
    return true;
}

bool rtk_unsigned_parse(const char *text, uint64_t *result) {
    const bool is_negative = read_sign(&text);
    uint64_t magnitude;
    if (!rtk_digits_read(&text, &magnitude) || *text || (is_negative && magnitude)) return false;
    *result = magnitude;
    return true;
}

/* A locale's decimal point is whatever printf put between the first two runs of digits, unless that is an
 * exponent. It may be several bytes. */
static rtk_real_text with_point(rtk_real_text printed) {
    char *point = printed.text + strspn(printed.text, "-0123456789");
    const char *fraction = point + strcspn(point, "0123456789");
    if (*fraction && *point != 'e') {
        *point = '.';
        memmove(point + 1, fraction, strlen(fraction) + 1);
    }
    return printed;
}

rtk_real_text rtk_real_fixed(double real, int decimals) {
    rtk_real_text printed;
    if (snprintf(printed.text, sizeof printed.text, "%.*f", decimals, real) >= (int)sizeof printed.text)
        return rtk_real_general(real, 17);
    return with_point(printed);
}

rtk_real_text rtk_real_general(double real, int digits) {
    rtk_real_text printed;
    snprintf(printed.text, sizeof printed.text, "%.*g", RTK_MIN(digits, 17), real);
    return with_point(printed);
}
