#include "sweep/causes.h"

#include "state/number.h"

#include <retick/random.h>

void rtk_causes_init(rtk_causes *causes, const rtk_csv_columns *columns) {
    const size_t tick_column = 2 + columns->varied_count;
    const size_t measures = columns->measures ? columns->measures->list.count : 0;
    *causes = (rtk_causes){.tick_column = tick_column, .end_column = tick_column + measures + 2};
}

static rtk_symptom symptom_of(const rtk_finding *row) {
    if (row->end == RTK_RUN_FAILED) return rtk_symptom_of_message(RTK_SYMPTOM_FAILURE, row->text);
    if (row->end == RTK_RUN_DIVERGED) return rtk_symptom_of_message(RTK_SYMPTOM_DIVERGENCE, row->text);
    if (row->end == RTK_RUN_HUNG) return (rtk_symptom){.sort = RTK_SYMPTOM_HANG};
    if (row->end == RTK_RUN_FOUND) return (rtk_symptom){.sort = RTK_SYMPTOM_FOUND};
    if (row->end != RTK_RUN_CRASHED) return (rtk_symptom){.sort = RTK_SYMPTOM_NONE};

    /* Here the numbers are the cause: an exit status, or a place in the code. */
    rtk_symptom symptom = {.sort = RTK_SYMPTOM_CRASH};
    for (const char *at = row->text; *at; at++) symptom.cause = rtk_rng_split(symptom.cause, (uint8_t)*at);
    return symptom;
}

/* One that is pushed off the end can come back only with a lower run, so order does not matter. */
static void note(rtk_causes *causes, const rtk_finding *row) {
    rtk_finding *list = causes->list;
    size_t index = 0;
    while (index < causes->count && !rtk_symptom_is_same(list[index].symptom, row->symptom)) index++;

    if (index == RTK_MOST_CAUSES) {
        causes->has_more = true;
        index--;
    }
    if (index == causes->count)
        causes->count++;
    else if (list[index].run <= row->run)
        return;

    for (; index > 0 && list[index - 1].run > row->run; index--) list[index] = list[index - 1];
    list[index] = *row;
}

static void end_cell(rtk_causes *causes) {
    rtk_finding *row = &causes->row;
    const char *cell = causes->cell;
    causes->cell[causes->length] = '\0';

    if (causes->column == 0) {
        rtk_unsigned_parse(cell, &row->run);
    } else if (causes->column == causes->tick_column) {
        if (!rtk_integer_parse(cell, 0, INT64_MAX, &row->tick)) row->tick = -1;
    } else if (causes->column == causes->end_column) {
        for (int end = 0; end < RTK_RUN_END_COUNT; end++)
            if (strcmp(cell, rtk_run_end_name((rtk_run_end)end)) == 0) row->end = (rtk_run_end)end;
    } else if (causes->column == causes->end_column + 1) {
        const size_t guard = *cell == '\'';
        memcpy(row->text, cell + guard, causes->length - guard + 1);
    }
    causes->column++;
    causes->length = 0;
}

static void end_row(rtk_causes *causes) {
    rtk_finding *row = &causes->row;
    row->symptom = symptom_of(row);
    if (row->symptom.sort != RTK_SYMPTOM_NONE) note(causes, row);
    row->end = RTK_RUN_GOES_ON;
    causes->column = 0;
}

void rtk_causes_read(rtk_causes *causes, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        const char character = ((const char *)bytes)[i];
        const bool is_quote = character == '"',
                   is_doubled = is_quote && !causes->is_quoted && causes->follows_quote;
        causes->is_quoted ^= is_quote;
        causes->follows_quote = is_quote;

        if (!causes->is_quoted && (character == ',' || character == '\n')) {
            end_cell(causes);
            if (character == '\n') end_row(causes);
        } else if ((!is_quote || is_doubled) && causes->length + 1 < sizeof causes->cell) {
            causes->cell[causes->length++] = character;
        }
    }
}
