#include "inspect/condition.h"

#include "base/support.h"
#include "state/regions.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 };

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
                          rtk_operand *operand, rtk_error *error) {
    if (skip(text, "count(")) {
        operand->type = RTK_OPERAND_COUNT;
        return rtk_region_parse(sim, text, &operand->place.region, error) &&
               (skip(text, ")") || expected(")", *text, error));
    }
    if (!**text) return expected("a field or a number", *text, error);
    if (rtk_number_parse(text, &operand->number)) return true;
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

static bool parse_comparison(rtk_condition *condition, const rtk_sim *sim, const char **text,
                             rtk_comparison *comparison, rtk_error *error) {
    static const struct {
        const char *token;
        unsigned accepts;
    } operators[] = {
        {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL}, {"==", EQUAL}, {"!=", LESS | GREATER | UNORDERED},
        {"<", LESS},          {">", GREATER},          {"=", EQUAL}};
    rtk_operand *sides = comparison->sides;
    if (!parse_operand(condition, sim, text, &sides[0], error)) return false;
    for (size_t i = 0; i < RTK_COUNT(operators) && !comparison->accepts; i++)
        if (skip(text, operators[i].token)) comparison->accepts = operators[i].accepts;
    if (!comparison->accepts) return expected("one of < <= == != >= >", *text, error);
    if (!parse_operand(condition, sim, text, &sides[1], error)) return false;
    /* So that "x == 0.1" means the float that is printed as 0.1. */
    for (int i = 0; i < 2; i++)
        if (sides[i].type == RTK_OPERAND_PLACE && sides[i].place.scalar == RTK_F32)
            sides[!i].number = rtk_value_as(sides[!i].number, RTK_F32);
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

static unsigned compare(rtk_value a, rtk_value b) {
    if (rtk_scalar_is_real(a.scalar) || rtk_scalar_is_real(b.scalar)) {
        const double x = rtk_value_real(a), y = rtk_value_real(b);
        return x < y ? LESS : x > y ? GREATER : x == y ? EQUAL : UNORDERED;
    }
    const bool a_negative = rtk_scalar_is_signed(a.scalar) && (int64_t)a.integer < 0,
               b_negative = rtk_scalar_is_signed(b.scalar) && (int64_t)b.integer < 0;
    if (a_negative != b_negative) return a_negative ? LESS : GREATER;
    return a.integer < b.integer ? LESS : a.integer > b.integer ? GREATER : EQUAL;
}

/* An operand for this tick: one value, or one in each row. */
typedef struct {
    rtk_sample fixed;
    const rtk_place *place;
    rtk_region region;
} column;

static column prepare(rtk_operand *operand, const rtk_sim *sim) {
    if (operand->type == RTK_OPERAND_NUMBER) return (column){.fixed = {true, operand->number}};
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

bool rtk_condition_holds(rtk_condition *condition, const rtk_sim *sim) {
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
            holds = a.is_present && b.is_present && compare(a.value, b.value) & comparison->accepts;
        }
        if (holds) return true;
    }
    return false;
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
