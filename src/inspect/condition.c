#include "inspect/condition.h"

#include "base/float_mode.h"
#include "base/support.h"
#include "state/regions.h"

static bool skip(const char **text, const char *token) {
    *text += strspn(*text, " \t\r\n");
    if (strncmp(*text, token, strlen(token)) != 0) return false;
    *text += strlen(token);
    *text += strspn(*text, " \t\r\n");
    return true;
}

static bool expected(const char *what, const char *text, rtk_error *error) {
    return *text ? rtk_fail(error, RTK_ERROR_ARGUMENT, "expected %s at \"%s\"", what, text)
                 : rtk_fail(error, RTK_ERROR_ARGUMENT, "expected %s at the end", what);
}

static bool parse_operand(rtk_condition *condition, const rtk_sim *sim, const char **text,
                          rtk_operand *operand, rtk_number *typed, rtk_error *error) {
    if (skip(text, "count(")) {
        operand->type = RTK_OPERAND_COUNT;
        return rtk_region_parse(sim, text, &operand->place.region, error) &&
               (skip(text, ")") || expected(")", *text, error));
    }
    if (!**text) return expected("a field or a number", *text, error);
    if (rtk_number_read(text, typed)) return true;
    operand->type = RTK_OPERAND_PLACE;
    if (!rtk_place_parse(sim, text, &operand->place, error)) return false;
    if (!operand->place.is_any_row) return true;
    const uint32_t rows_of =
        operand->place.handles != RTK_NO_REGION ? operand->place.handles : operand->place.region;
    if (condition->rows_of != RTK_NO_REGION && condition->rows_of != rows_of)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "a condition can range over one kind; say which %s, with # or []",
                        rtk_sim_region(sim, operand->place.region).name);
    condition->rows_of = rows_of;
    return true;
}

/* A number is exact, except that beside a real field, one with a point or an exponent is rounded as the
 * field would be. So "x == 0.1" means the float that is printed as 0.1. */
static rtk_fit fit_number(const rtk_number *typed, const rtk_operand *other) {
    const rtk_fit exact = rtk_number_fit(typed, typed->is_negative ? RTK_I64 : RTK_U64);
    if (typed->is_integer && exact.order == RTK_EQUAL) return exact;
    if (other->type == RTK_OPERAND_NUMBER) return rtk_number_fit(typed, RTK_F64);
    const bool is_beside_real = other->type == RTK_OPERAND_PLACE && rtk_scalar_is_real(other->place.scalar);
    return is_beside_real ? rtk_number_fit(typed, other->place.scalar) : exact;
}

static bool parse_comparison(rtk_condition *condition, const rtk_sim *sim, const char **text,
                             rtk_comparison *comparison, rtk_error *error) {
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
    rtk_operand *sides = comparison->sides;
    rtk_number typed[2];
    if (!parse_operand(condition, sim, text, &sides[0], &typed[0], error)) return false;
    for (size_t i = 0; i < RTK_COUNT(operators) && !comparison->accepts; i++)
        if (skip(text, operators[i].token)) comparison->accepts = operators[i].accepts;
    if (!comparison->accepts) return expected("one of < <= == != >= >", *text, error);
    if (!parse_operand(condition, sim, text, &sides[1], &typed[1], error)) return false;

    const rtk_float_mode callers = rtk_float_mode_enter();
    for (int i = 0; i < 2; i++)
        if (sides[i].type == RTK_OPERAND_NUMBER) sides[i].number = fit_number(&typed[i], &sides[!i]);
    rtk_float_mode_restore(callers);
    return true;
}

bool rtk_condition_parse(rtk_condition *condition, const rtk_sim *sim, const char *text, rtk_error *error) {
    *condition = (rtk_condition){.rows_of = RTK_NO_REGION};
    for (bool is_alternative = false;;) {
        if (condition->count == RTK_MAX_COMPARISONS)
            return rtk_fail(error, RTK_ERROR_LIMIT, "a condition can have %d comparisons",
                            RTK_MAX_COMPARISONS);
        rtk_comparison *comparison = &condition->comparisons[condition->count++];
        comparison->starts_alternative = is_alternative;
        if (!parse_comparison(condition, sim, &text, comparison, error)) return false;
        is_alternative = skip(&text, "||");
        if (!is_alternative && !skip(&text, "&&")) return !*text || expected("&& or ||", text, error);
    }
}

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
    const rtk_place *place;
    rtk_region region;
} column;

static column prepare(rtk_operand *operand, const rtk_sim *sim) {
    if (operand->type == RTK_OPERAND_NUMBER) return (column){.fixed = {true, operand->number.value}};
    const rtk_region region = rtk_sim_region(sim, operand->place.region);
    if (operand->type == RTK_OPERAND_COUNT)
        return (column){.fixed = {true, {RTK_U64, .integer = rtk_row_count(&region)}}};
    if (operand->place.is_any_row) return (column){.place = &operand->place, .region = region};
    return (column){.fixed = rtk_place_in_row(&operand->place, rtk_place_row(sim, &operand->place))};
}

static rtk_sample sample_of(const column *c, size_t row) {
    if (!c->place) return c->fixed;
    const size_t start = row * c->region.type->size;
    return rtk_place_in_row(c->place,
                            start < c->region.size ? (const uint8_t *)c->region.data + start : NULL);
}

static bool holds_in_some_row(rtk_condition *condition, const rtk_sim *sim) {
    column columns[RTK_MAX_COMPARISONS][2];
    const size_t count = condition->count;
    for (size_t i = 0; i < count; i++)
        for (int side = 0; side < 2; side++)
            columns[i][side] = prepare(&condition->comparisons[i].sides[side], sim);
    const rtk_region ranged =
        condition->rows_of == RTK_NO_REGION ? (rtk_region){0} : rtk_sim_region(sim, condition->rows_of);
    const size_t rows = RTK_MAX(rtk_row_count(&ranged), (size_t)1);
    for (condition->row = 0; condition->row < rows; condition->row++) {
        bool holds = true;
        condition->first = 0;
        for (size_t i = 0; i < count; i++) {
            const rtk_comparison *comparison = &condition->comparisons[i];
            if (comparison->starts_alternative && holds) return true;
            if (!holds && !comparison->starts_alternative) continue;
            if (comparison->starts_alternative) condition->first = i;
            const rtk_sample a = sample_of(&columns[i][0], condition->row),
                             b = sample_of(&columns[i][1], condition->row);
            holds = a.is_present && b.is_present &&
                    compare(comparison->sides, a.value, b.value) & comparison->accepts;
        }
        if (holds) return true;
    }
    return false;
}

/* In the mode of rules, since the caller's may take a denormal for zero. */
bool rtk_condition_holds(rtk_condition *condition, const rtk_sim *sim) {
    const rtk_float_mode callers = rtk_float_mode_enter();
    const bool holds = holds_in_some_row(condition, sim);
    rtk_float_mode_restore(callers);
    return holds;
}

bool rtk_condition_place(const rtk_condition *condition, const rtk_sim *sim, rtk_place *place) {
    for (size_t i = 2 * condition->first; i < 2 * condition->count; i++) {
        if (i / 2 > condition->first && condition->comparisons[i / 2].starts_alternative) break;
        const rtk_operand *operand = &condition->comparisons[i / 2].sides[i % 2];
        if (operand->type != RTK_OPERAND_PLACE) continue;
        *place = operand->place;
        if (place->is_any_row) rtk_place_bind(sim, place, condition->row);
        return true;
    }
    return false;
}
