#include "sweep/values.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_DIGITS = 18 };
#define MOST_UNITS INT64_C(999999999999999999)

char *rtk_trim_spaces(char *text) {
    text += strspn(text, " ");
    for (char *end = text + strlen(text); end > text && end[-1] == ' ';) *--end = 0;
    return text;
}

/* Ranges. */

/* It is `units` times ten to the power of minus `decimals`. */
typedef struct {
    int64_t units;
    long decimals;
    bool is_too_long;
} decimal;

static bool is_digit(char character) { return character >= '0' && character <= '9'; }

static void append_digit(decimal *number, int digit) {
    number->is_too_long |= llabs(number->units) > MOST_UNITS / 10;
    if (!number->is_too_long) number->units = number->units * 10 + digit;
}

/* Moves `*text` past the number and the spaces around it. */
static bool read_decimal(const char **text, decimal *number) {
    const char *at = *text + strspn(*text, " ");
    const int sign = *at == '-' ? -1 : 1;
    at += *at == '-' || *at == '+';
    if (!is_digit(at[*at == '.'])) return false;

    *number = (decimal){0};
    for (; is_digit(*at); at++) append_digit(number, sign * (*at - '0'));
    if (*at == '.' && is_digit(at[1]))
        for (at++; is_digit(*at); at++, number->decimals++) append_digit(number, sign * (*at - '0'));
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        char *end;
        const long exponent = strtol(at + 1, &end, 10), far = 1000;
        number->decimals -= RTK_CLAMP(exponent, -far, far);
        at = end;
    }
    *text = at + strspn(at, " ");
    return true;
}

static bool read_word(const char **text, const char *word) {
    const bool is_there = strncmp(*text, word, strlen(word)) == 0;
    if (is_there) *text += strlen(word);
    return is_there;
}

static bool rescale(decimal *number, long decimals) {
    for (; number->decimals < decimals; number->decimals++) append_digit(number, 0);
    return !number->is_too_long;
}

/* `text` is what follows the two dots. */
static bool parse_range(rtk_values *values, decimal from, const char *text, rtk_error *error) {
    decimal to, step = {.units = 1};
    const bool has_step = strchr(text, ':');
    if (!read_decimal(&text, &to) || (read_word(&text, ":") && !read_decimal(&text, &step)) || *text)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a range is FROM..TO:STEP, in decimal numbers");

    const long decimals = RTK_MAX(RTK_MAX(from.decimals, to.decimals), RTK_MAX(step.decimals, 0));
    if (decimals && !has_step)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a range with fractions needs a step, as in 0..0.5:0.1");
    if (decimals > MOST_DIGITS || !rescale(&from, decimals) || !rescale(&to, decimals) ||
        !rescale(&step, decimals))
        return rtk_fail(error, RTK_ERROR_LIMIT, "the numbers of a range can have %d digits", MOST_DIGITS);
    if (!step.units) return rtk_fail(error, RTK_ERROR_ARGUMENT, "the step cannot be 0");

    const int64_t span = to.units - from.units;
    if (span && (span < 0) != (step.units < 0))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "the range is empty, since its step leads away from its end");
    *values = (rtk_values){.count = (uint64_t)(span / step.units) + 1,
                           .first = from.units,
                           .step = step.units,
                           .decimals = (int)decimals};
    return true;
}

static void spell_decimal(int64_t units, int decimals, rtk_decimal_text *room) {
    for (; decimals && units % 10 == 0; decimals--) units /= 10;
    char digits[MOST_DIGITS + 3];
    const int whole = snprintf(digits, sizeof digits, "%0*lld", decimals + 1, llabs(units)) - decimals;
    snprintf(room->text, sizeof room->text, "%s%.*s%s%s", units < 0 ? "-" : "", whole, digits,
             decimals ? "." : "", digits + whole);
}

/* Lists. */

/* A comma between double quotes is part of its text. */
static char *end_of_item(char *at) {
    for (bool is_quoted = false; *at && (is_quoted || *at != ','); at++) {
        if (*at == '"') is_quoted = !is_quoted;
        if (is_quoted && *at == '\\' && at[1]) at++;
    }
    return at;
}

static bool parse_list(rtk_values *values, char *text, const rtk_allocator *allocator, rtk_error *error) {
    for (bool has_more = true; has_more;) {
        char *end = end_of_item(text);
        has_more = *end;
        *end = 0;

        const char *item = rtk_trim_spaces(text);
        if (!*item) return rtk_fail(error, RTK_ERROR_ARGUMENT, "a value is missing");
        if (!rtk_array_push(allocator, &values->list, item)) return rtk_fail_memory(error, "the values");
        text = end + 1;
    }
    values->count = values->list.count;
    return true;
}

bool rtk_values_parse(rtk_values *values, char *text, const rtk_allocator *allocator, rtk_error *error) {
    *values = (rtk_values){0};
    const char *rest = text;
    decimal from;
    return read_decimal(&rest, &from) && read_word(&rest, "..") ? parse_range(values, from, rest, error)
                                                                : parse_list(values, text, allocator, error);
}

const char *rtk_values_at(const rtk_values *values, uint64_t index, rtk_decimal_text *room) {
    assert(index < values->count);
    if (values->list.count) return values->list.items[index];
    spell_decimal(values->first + (int64_t)index * values->step, values->decimals, room);
    return room->text;
}
