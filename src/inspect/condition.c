/* A condition is alternatives joined by ||, each of which is comparisons joined by &&. There are no brackets,
 * so it is kept as one flat list of comparisons. Places that name no entity all mean the same one.
 *
 * To find the first row that meets an alternative, its comparisons take turns to move on to the next row that
 * they accept, until all agree. So most rows are seen by one comparison only, in a tight loop. */
#include "inspect/condition.h"

#include "base/float_mode.h"
#include "base/support.h"
#include "state/enums.h"
#include "state/regions.h"
#include "state/text.h"

#include <float.h>

/* Parsing. */

/* Skips white space, and the token if it comes next. */
static bool skip(const char **text, const char *token) {
    *text += strspn(*text, " \t\r\n");
    if (strncmp(*text, token, strlen(token)) != 0) return false;
    *text += strlen(token);
    *text += strspn(*text, " \t\r\n");
    return true;
}

static bool fail_expecting(const char *what, const char *text, rtk_error *error) {
    return *text ? rtk_fail(error, RTK_ERROR_ARGUMENT, "expected %s at \"%s\"", what, text)
                 : rtk_fail(error, RTK_ERROR_ARGUMENT, "expected %s at the end", what);
}

/* Notes that the condition is to be tried on each row of the place's kind. */
static bool range_over(rtk_condition *condition, const rtk_sim *sim, const rtk_place *place,
                       rtk_error *error) {
    const uint32_t rows_of = rtk_place_rows_of(place);
    if (condition->rows_of != RTK_NO_REGION && condition->rows_of != rows_of)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "a condition can range over one kind; say which %s, with # or []",
                        rtk_sim_region(sim, place->region).name);
    condition->rows_of = rows_of;
    return true;
}

/* A number goes to `literal`, since how it is kept depends on the other side. */
static bool parse_operand(rtk_condition *condition, const rtk_sim *sim, const char **text,
                          rtk_operand *operand, rtk_number *literal, rtk_error *error) {
    if (skip(text, "count(")) {
        operand->type = RTK_OPERAND_COUNT;
        return rtk_region_parse(sim, text, &operand->place.region, error) &&
               (skip(text, ")") || fail_expecting(")", *text, error));
    }
    if (!**text) return fail_expecting("a field or a number", *text, error);
    if (rtk_number_read(text, literal)) {
        operand->type = RTK_OPERAND_NUMBER;
        return true;
    }

    operand->type = RTK_OPERAND_PLACE;
    if (condition->subject == RTK_NO_REGION
            ? !rtk_place_parse(sim, text, &operand->place, error)
            : !rtk_place_parse_within(sim, condition->subject, text, &operand->place, error))
        return false;
    return !operand->place.is_any_row || range_over(condition, sim, &operand->place, error);
}

/* A number is exact, except that beside a real field, one with a point or an exponent is rounded as the
 * field would be. So "x == 0.1" means the float that is printed as 0.1. */
static rtk_fit fit_number(const rtk_number *literal, const rtk_operand *other) {
    const rtk_fit exact = rtk_number_fit(literal, literal->is_negative ? RTK_I64 : RTK_U64);
    if (literal->is_integer && exact.order == RTK_EQUAL) return exact;
    if (other->type == RTK_OPERAND_NUMBER) return rtk_number_fit(literal, RTK_F64);
    const bool is_beside_real = other->type == RTK_OPERAND_PLACE && rtk_scalar_is_real(other->place.scalar);
    return is_beside_real ? rtk_number_fit(literal, other->place.scalar) : exact;
}

/* The orders that the operator accepts, or 0 if there is no operator. */
static unsigned parse_operator(const char **text) {
    static const struct {
        const char *token;
        unsigned accepts;
    } operators[] = {{"<=", RTK_LESS | RTK_EQUAL},
                     {">=", RTK_GREATER | RTK_EQUAL},
                     {"==", RTK_EQUAL},
                     {"!=", RTK_LESS | RTK_GREATER | RTK_UNORDERED},
                     {"<", RTK_LESS},
                     {">", RTK_GREATER},
                     {"=", RTK_EQUAL}};
    for (size_t i = 0; i < RTK_COUNT(operators); i++)
        if (skip(text, operators[i].token)) return operators[i].accepts;
    return 0;
}

/* Whether a name comes next that no place goes on from. */
static bool is_lone_name(const char *text) {
    const bool is_name = rtk_starts_name(*text);
    while (rtk_is_word(*text)) text++;
    return is_name && *text != '.' && *text != '#' && *text != '[' && *text != '(';
}

/* It may be a text or a named value too, if the left side is such a place. */
static bool parse_right_side(rtk_condition *condition, const rtk_sim *sim, const char **text,
                             rtk_comparison *comparison, rtk_number *literal, rtk_error *error) {
    const rtk_place *left = &comparison->sides[0].place;
    rtk_operand *right = &comparison->sides[1];
    if (left->text_size && !rtk_starts_name(**text)) {
        right->type = RTK_OPERAND_TEXT;
        return rtk_text_read(text, comparison->text, sizeof comparison->text, error);
    }
    if (left->text_size && is_lone_name(*text)) return fail_expecting("a text in quotes", *text, error);
    if (left->names && is_lone_name(*text)) {
        rtk_value value;
        if (!rtk_enum_read(left->names, left->scalar, text, &value, error)) return false;
        const bool is_negative = rtk_scalar_is_signed(value.scalar) && (int64_t)value.integer < 0;
        *literal = (rtk_number){.whole = is_negative ? 0 - value.integer : value.integer,
                                .is_negative = is_negative,
                                .is_finite = true,
                                .is_integer = true};
        right->type = RTK_OPERAND_NUMBER;
        return true;
    }

    return parse_operand(condition, sim, text, right, literal, error) &&
           (!left->text_size == !right->place.text_size ||
            rtk_fail(error, RTK_ERROR_ARGUMENT, "a text can only be compared with a text, such as \"this\""));
}

static bool is_integer(const rtk_operand *operand) {
    if (operand->type == RTK_OPERAND_NUMBER)
        return operand->number.order == RTK_EQUAL && !rtk_scalar_is_real(operand->number.value.scalar);
    return !operand->place.text_size && !rtk_scalar_is_real(operand->place.scalar);
}

static bool parse_comparison(rtk_condition *condition, const rtk_sim *sim, const char **text,
                             rtk_comparison *comparison, rtk_error *error) {
    rtk_operand *sides = comparison->sides;
    rtk_number literal[2];
    if (!parse_operand(condition, sim, text, &sides[0], &literal[0], error)) return false;
    comparison->accepts = parse_operator(text);
    comparison->tests_bits = !comparison->accepts && strncmp(*text, "&&", 2) != 0 && skip(text, "&");
    if (!comparison->accepts && !comparison->tests_bits)
        return fail_expecting("one of < <= == != >= > &", *text, error);
    if (!parse_right_side(condition, sim, text, comparison, &literal[1], error)) return false;

    const rtk_float_mode callers_mode = rtk_float_mode_enter();
    for (int i = 0; i < 2; i++)
        if (sides[i].type == RTK_OPERAND_NUMBER) sides[i].number = fit_number(&literal[i], &sides[1 - i]);
    rtk_float_mode_restore(callers_mode);
    return !comparison->tests_bits || (is_integer(&sides[0]) && is_integer(&sides[1])) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "& needs an integer on each side");
}

static bool parse_comparisons(rtk_condition *condition, const rtk_sim *sim, const char *text,
                              rtk_error *error) {
    for (bool is_alternative = false;;) {
        if (condition->count == RTK_MAX_COMPARISONS)
            return rtk_fail(error, RTK_ERROR_LIMIT, "a condition can have %d comparisons",
                            RTK_MAX_COMPARISONS);
        rtk_comparison *comparison = &condition->comparisons[condition->count++];
        comparison->starts_alternative = is_alternative;
        if (!parse_comparison(condition, sim, &text, comparison, error)) return false;

        is_alternative = skip(&text, "||");
        if (!is_alternative && !skip(&text, "&&")) return !*text || fail_expecting("&& or ||", text, error);
    }
}

bool rtk_condition_parse(rtk_condition *condition, const rtk_sim *sim, const char *text, rtk_error *error) {
    *condition = (rtk_condition){.rows_of = RTK_NO_REGION, .subject = RTK_NO_REGION};
    return parse_comparisons(condition, sim, text, error);
}

bool rtk_condition_parse_for(rtk_condition *condition, const rtk_sim *sim, uint32_t subject, const char *text,
                             rtk_error *error) {
    const rtk_place rows = rtk_place_in(sim, subject);
    *condition = (rtk_condition){.rows_of = rtk_place_rows_of(&rows), .subject = subject};
    return !text || !text[strspn(text, " ")] || parse_comparisons(condition, sim, text, error);
}

/* Testing. */

/* Where the values tie, what a number lost in fitting decides. */
static rtk_order compare(const rtk_operand sides[2], rtk_value a, rtk_value b) {
    const rtk_order order = rtk_value_compare(a, b);
    const rtk_order left = sides[0].type == RTK_OPERAND_NUMBER ? sides[0].number.order : RTK_EQUAL;
    const rtk_order right = sides[1].type == RTK_OPERAND_NUMBER ? sides[1].number.order : RTK_EQUAL;
    if (left == RTK_UNORDERED || right == RTK_UNORDERED) return RTK_UNORDERED;
    if (order != RTK_EQUAL || left == right) return order;
    return left == RTK_LESS || right == RTK_GREATER ? RTK_LESS : RTK_GREATER;
}

/* An operand for this tick: one value, or one in each row. */
typedef struct {
    rtk_sample fixed;
    const uint8_t *fixed_row; /* that has it, if it is a place */
    const rtk_place *place;   /* NULL if the value is fixed */
    rtk_region region;
} bound_operand;

/* A quick test that rules out rows, where a number in each row is compared with a fixed one. It compares them
 * as doubles. Rounding never turns an order round, but may make a tie, so what passes is compared exactly. */
typedef struct {
    const bound_operand *field; /* NULL if there is no such test */
    double pivot;
    bool passes[3]; /* for a field that is below the pivot or NaN, at it, and above it */
    uint64_t bits;  /* for &, in place of those */
    bool passes_nan, has_false_ties;
} row_sieve;

typedef struct {
    bound_operand left, right;
    row_sieve sieve;
} bound_comparison;

static bound_operand bind_operand(rtk_operand *operand, const rtk_sim *sim) {
    if (operand->type == RTK_OPERAND_NUMBER) return (bound_operand){.fixed = {true, operand->number.value}};
    if (operand->type == RTK_OPERAND_TEXT) return (bound_operand){0};

    rtk_place *place = &operand->place;
    const rtk_region region = rtk_sim_region(sim, place->region);
    if (operand->type == RTK_OPERAND_COUNT)
        return (bound_operand){.fixed = {true, {RTK_U64, .integer = rtk_row_count(&region)}}};
    if (place->is_any_row) return (bound_operand){.place = place, .region = region};
    const uint8_t *row = rtk_place_row(sim, place);
    return (bound_operand){.fixed = rtk_place_in_row(place, row), .fixed_row = row};
}

/* NULL if there is no such row. */
static const uint8_t *row_of(const bound_operand *operand, size_t row) {
    if (!operand->place) return operand->fixed_row;

    const rtk_region *region = &operand->region;
    const size_t start = row * region->type->size;
    return start < region->size ? (const uint8_t *)region->data + start : NULL;
}

static rtk_sample value_in_row(const bound_operand *operand, size_t row) {
    return operand->place ? rtk_place_in_row(operand->place, row_of(operand, row)) : operand->fixed;
}

/* Byte by byte, as far as their terminators. A text that fills its array has none. */
static rtk_order compare_texts(const uint8_t *a, size_t a_size, const uint8_t *b, size_t b_size) {
    for (size_t i = 0;; i++) {
        const int in_a = i < a_size ? a[i] : 0, in_b = i < b_size ? b[i] : 0;
        if (in_a != in_b || !in_a) return in_a < in_b ? RTK_LESS : in_a > in_b ? RTK_GREATER : RTK_EQUAL;
    }
}

static bool text_comparison_holds(const rtk_comparison *comparison, const bound_comparison *bound,
                                  size_t row) {
    const rtk_place *left = &comparison->sides[0].place, *right = &comparison->sides[1].place;
    const uint8_t *left_row = row_of(&bound->left, row);
    const uint8_t *right_row = right->text_size ? row_of(&bound->right, row) : comparison->text;
    if (!left_row || !right_row) return false;

    const size_t right_size = right->text_size ? right->text_size : sizeof comparison->text;
    return (compare_texts(left_row + left->offset, left->text_size, right_row + right->offset, right_size) &
            comparison->accepts) != 0;
}

static bool comparison_holds(const rtk_comparison *comparison, const bound_comparison *bound, size_t row) {
    if (comparison->sides[0].place.text_size) return text_comparison_holds(comparison, bound, row);

    const rtk_sample left = value_in_row(&bound->left, row);
    const rtk_sample right = value_in_row(&bound->right, row);
    if (!left.is_present || !right.is_present) return false;
    if (comparison->tests_bits) return (left.value.integer & right.value.integer) != 0;
    return (compare(comparison->sides, left.value, right.value) & comparison->accepts) != 0;
}

static row_sieve make_sieve(const rtk_comparison *comparison, const bound_comparison *bound) {
    const bool is_left = bound->left.place != NULL;
    const bound_operand *field = is_left ? &bound->left : &bound->right;
    const rtk_sample fixed = is_left ? bound->right.fixed : bound->left.fixed;
    if (!field->place || !fixed.is_present || field->place->text_size) return (row_sieve){0};
    if (comparison->tests_bits) return (row_sieve){.field = field, .bits = fixed.value.integer};

    row_sieve result = {.field = field, .pivot = rtk_value_real(fixed.value)};
    if (!(fabs(result.pivot) <= DBL_MAX)) return (row_sieve){0};

    const rtk_value probes[] = {{RTK_F64, .real = -HUGE_VAL}, fixed.value, {RTK_F64, .real = HUGE_VAL}};
    for (size_t i = 0; i < RTK_COUNT(probes); i++) {
        const rtk_order order = is_left ? compare(comparison->sides, probes[i], fixed.value)
                                        : compare(comparison->sides, fixed.value, probes[i]);
        result.passes[i] = (order & comparison->accepts) != 0;
    }
    result.has_false_ties = fabs(result.pivot) >= 0x1p53; /* from here on, unequal integers can tie */
    result.passes[1] |= result.has_false_ties;
    result.passes_nan = (comparison->accepts & RTK_UNORDERED) != 0;
    return result;
}

RTK_INLINE double real_of(rtk_scalar scalar, rtk_value value) {
    return rtk_scalar_is_real(scalar)     ? value.real
           : rtk_scalar_is_signed(scalar) ? (double)(int64_t)value.integer
                                          : (double)value.integer;
}

/* `scalar` is a constant in each call, so that each gets a loop of its own. Without `marks` it stops at the
 * first row that passes. With them it goes to the end, and clears the mark of each row that does not. */
RTK_INLINE size_t sift_as(rtk_scalar scalar, const row_sieve *sieve, size_t row, size_t end, bool *marks) {
    const size_t stride = sieve->field->region.type->size;
    const uint8_t *column = (const uint8_t *)sieve->field->region.data + sieve->field->place->offset;
    for (; row < end; row++) {
        const rtk_value value = rtk_value_load(scalar, column + row * stride);
        const double real = real_of(scalar, value);
        const size_t side = (size_t)(real >= sieve->pivot) + (real > sieve->pivot);
        const bool has_bits = (value.integer & sieve->bits) != 0;
        if (marks)
            *marks++ &= (real == real ? sieve->passes[side] : sieve->passes_nan) | has_bits;
        else if (sieve->passes[side] || has_bits)
            break;
    }
    return row;
}

/* The first row from `row` on that may meet the comparison, or `end`. That is `row` if the sieve cannot tell.
 */
RTK_INLINE size_t sift(const row_sieve *sieve, size_t row, size_t end, bool *marks) {
    if (!sieve->field || end * sieve->field->region.type->size > sieve->field->region.size) return row;
    switch (sieve->field->place->scalar) {
    case RTK_BOOL:
    case RTK_U8: return sift_as(RTK_U8, sieve, row, end, marks);
    case RTK_I8: return sift_as(RTK_I8, sieve, row, end, marks);
    case RTK_U16: return sift_as(RTK_U16, sieve, row, end, marks);
    case RTK_I16: return sift_as(RTK_I16, sieve, row, end, marks);
    case RTK_U32: return sift_as(RTK_U32, sieve, row, end, marks);
    case RTK_I32: return sift_as(RTK_I32, sieve, row, end, marks);
    case RTK_U64: return sift_as(RTK_U64, sieve, row, end, marks);
    case RTK_I64: return sift_as(RTK_I64, sieve, row, end, marks);
    case RTK_F32: return sift_as(RTK_F32, sieve, row, end, marks);
    case RTK_F64: return sift_as(RTK_F64, sieve, row, end, marks);
    default: return row;
    }
}

/* The first row from `row` on that meets the comparison, or `end`. */
static size_t next_row_meeting(const rtk_comparison *comparison, const bound_comparison *bound, size_t row,
                               size_t end) {
    if (!bound->left.place && !bound->right.place)
        return comparison_holds(comparison, bound, row) ? row : end;

    for (;; row++) {
        row = sift(&bound->sieve, row, end, NULL);
        if (row >= end || comparison_holds(comparison, bound, row)) return row;
    }
}

/* The first row from `row` on that meets all `count` comparisons, or `end`. */
static size_t first_row_meeting_all(const rtk_comparison *comparisons, const bound_comparison *bound,
                                    size_t count, size_t row, size_t end) {
    for (size_t i = 0, agreed = 0; agreed < count && row < end; i = i + 1 < count ? i + 1 : 0) {
        const size_t next = next_row_meeting(&comparisons[i], &bound[i], row, end);
        agreed = next == row ? agreed + 1 : 1;
        row = next;
    }
    return row;
}

static void bind_comparisons(rtk_condition *condition, const rtk_sim *sim, bound_comparison *bound) {
    for (size_t i = 0; i < condition->count; i++) {
        rtk_comparison *comparison = &condition->comparisons[i];
        bound[i].left = bind_operand(&comparison->sides[0], sim);
        bound[i].right = bind_operand(&comparison->sides[1], sim);
        bound[i].sieve = make_sieve(comparison, &bound[i]);
    }
}

/* Clears the mark of each of the rows that does not meet the comparison. */
static void keep_rows_meeting(const rtk_comparison *comparison, const bound_comparison *bound, size_t first,
                              size_t count, bool *marks) {
    const bool is_sifted = sift(&bound->sieve, first, first + count, marks) != first;
    if (is_sifted && !bound->sieve.has_false_ties) return;
    for (size_t i = 0; i < count; i++) marks[i] = marks[i] && comparison_holds(comparison, bound, first + i);
}

/* Many rows may meet it, so each comparison goes through a block of rows without a branch. */
void rtk_condition_mark(rtk_condition *condition, const rtk_sim *sim, size_t first, size_t count,
                        bool *meets) {
    const rtk_float_mode callers_mode = rtk_float_mode_enter();
    const rtk_comparison *comparisons = condition->comparisons;
    bound_comparison bound[RTK_MAX_COMPARISONS];
    bind_comparisons(condition, sim, bound);
    memset(meets, !condition->count, count);

    bool meets_alternative[512];
    for (size_t done = 0; done < count; done += RTK_COUNT(meets_alternative)) {
        const size_t block = RTK_MIN(count - done, RTK_COUNT(meets_alternative));
        for (size_t i = 0; i < condition->count; i++) {
            if (i == 0 || comparisons[i].starts_alternative) memset(meets_alternative, true, block);
            keep_rows_meeting(&comparisons[i], &bound[i], first + done, block, meets_alternative);
            if (i + 1 < condition->count && !comparisons[i + 1].starts_alternative) continue;
            for (size_t row = 0; row < block; row++) meets[done + row] |= meets_alternative[row];
        }
    }
    rtk_float_mode_restore(callers_mode);
}

static bool holds_in_some_row(rtk_condition *condition, const rtk_sim *sim) {
    const rtk_comparison *comparisons = condition->comparisons;
    bound_comparison bound[RTK_MAX_COMPARISONS];
    bind_comparisons(condition, sim, bound);

    /* With no rows it is still tried once, since an alternative may not need one. */
    size_t row_count = 1;
    if (condition->rows_of != RTK_NO_REGION) {
        const rtk_region region = rtk_sim_region(sim, condition->rows_of);
        row_count = RTK_MAX(rtk_row_count(&region), row_count);
    }

    /* The lowest row wins, and in it the first alternative. */
    size_t lowest = row_count;
    for (size_t first = 0, end = 1; end <= condition->count; end++) {
        if (end < condition->count && !comparisons[end].starts_alternative) continue;
        const size_t row = first_row_meeting_all(&comparisons[first], &bound[first], end - first, 0, lowest);
        if (row < lowest) {
            condition->met_row = lowest = row;
            condition->met_alternative = first;
        }
        first = end;
    }
    return lowest < row_count;
}

/* In the mode of rules, since the caller's may take a denormal for zero. */
bool rtk_condition_holds(rtk_condition *condition, const rtk_sim *sim) {
    const rtk_float_mode callers_mode = rtk_float_mode_enter();
    const bool holds = holds_in_some_row(condition, sim);
    rtk_float_mode_restore(callers_mode);
    return holds;
}

bool rtk_condition_place(const rtk_condition *condition, const rtk_sim *sim, rtk_place *place) {
    for (size_t i = condition->met_alternative; i < condition->count; i++) {
        const rtk_comparison *comparison = &condition->comparisons[i];
        if (comparison->starts_alternative && i > condition->met_alternative) break;

        for (int side = 0; side < 2; side++) {
            if (comparison->sides[side].type != RTK_OPERAND_PLACE) continue;
            *place = comparison->sides[side].place;
            if (place->is_any_row) rtk_place_bind(sim, place, condition->met_row);
            return true;
        }
    }
    return false;
}
