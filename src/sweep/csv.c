/* Writing cells that pandas, R and spreadsheets all read as they were meant.
 *
 * Quotes only keep a cell together: readers still guess the type of what is in them. So a text that one would
 * take for a formula, a number, a date or a missing value gets an apostrophe in front, as people type it in a
 * spreadsheet. A text that begins with an apostrophe gets another, so dropping one always gives the text
 * back. */
#include "sweep/csv.h"

#include "base/float_mode.h"
#include "state/enums.h"
#include "state/text.h"

#include <float.h>
#include <stdio.h>

#define DIGITS "0123456789"

const char *rtk_run_end_name(rtk_run_end end) {
    static const char *const names[RTK_RUN_END_COUNT] = {"",         "done",    "found", "failed",
                                                         "diverged", "crashed", "hung"};
    return names[end];
}

/* Text. */

typedef struct {
    const char *bytes;
    size_t length;
} span;

static span span_of(const char *text) { return (span){text, strlen(text)}; }

static bool are_same(span a, span b) { return a.length == b.length && !memcmp(a.bytes, b.bytes, a.length); }

static bool is_one_of(char character, const char *set) { return character && strchr(set, character); }

/* How many of the bytes are in the set. */
static size_t count_of(span text, const char *set) {
    size_t count = 0;
    for (size_t i = 0; i < text.length; i++) count += is_one_of(text.bytes[i], set);
    return count;
}

/* In either case. `word` is in small letters. */
static bool is_start_of(span text, const char *word) {
    size_t i = 0;
    while (i < text.length && word[i] &&
           (text.bytes[i] == word[i] || (word[i] >= 'a' && text.bytes[i] == word[i] - 'a' + 'A')))
        i++;
    return i == text.length;
}

static bool is_word(span text, const char *word) { return is_start_of(text, word) && !word[text.length]; }

/* A month, whole or cut short, or a word of a time such as "5 PM" or "2001-02-03T04:05Z". */
static bool is_word_of_date(span word) {
    static const char *const words[] = {"january", "february", "march",     "april",   "may",      "june",
                                        "july",    "august",   "september", "october", "november", "december",
                                        "am",      "pm",       "t",         "z"};
    for (size_t i = 0; i < RTK_COUNT(words); i++)
        if (is_word(word, words[i]) || (word.length >= 3 && is_start_of(word, words[i]))) return true;
    return false;
}

/* A number, a date, a time or an amount. */
static bool looks_like_quantity(span text) {
    size_t exponents = 0;
    for (size_t at = 0; at < text.length;) {
        span word = {text.bytes + at, 0};
        while (at + word.length < text.length && !is_one_of(word.bytes[word.length], DIGITS " .,:/+-%$()"))
            word.length++;
        const bool is_exponent = at && is_word(word, "e") && !exponents++;
        if (word.length && !is_exponent && !is_word_of_date(word)) return false;
        at += RTK_MAX(word.length, 1);
    }
    return count_of(text, DIGITS) > 0;
}

static bool would_be_misread(span text) {
    static const char *const special_words[] = {"na", "n/a", "<na>", "nan",      "null", "true",
                                                "t",  "f",   "inf",  "infinity", "false"};
    while (text.length && is_one_of(*text.bytes, " \t\r\n")) text = (span){text.bytes + 1, text.length - 1};
    while (text.length && text.bytes[text.length - 1] == ' ') text.length--;
    if (!text.length) return false;

    if (is_one_of(*text.bytes, "=+-@'#")) return true;
    for (size_t i = 0; i < RTK_COUNT(special_words); i++)
        if (is_word(text, special_words[i])) return true;
    if (are_same(text, span_of("None"))) return true;
    if (text.length > 2 && is_word((span){text.bytes, 2}, "0x")) return true;

    return looks_like_quantity(text);
}

/* A byte that is not UTF-8, or a control character that lays out no text, is spelled as \xc3. */
static void put_characters(rtk_packer *out, span text) {
    for (size_t at = 0; at < text.length;) {
        const char *next = text.bytes + at;
        const size_t size =
            is_one_of(*next, "\t\n") ? 1 : rtk_text_printable_size((const uint8_t *)next, text.length - at);
        char spelled[sizeof "\\xff"];
        if (*next == '"') rtk_put_bytes(out, next, 1);
        if (size)
            rtk_put_bytes(out, next, size);
        else
            rtk_put_bytes(out, spelled, (size_t)snprintf(spelled, sizeof spelled, "\\x%02x", (uint8_t)*next));
        at += RTK_MAX(size, 1);
    }
}

/* Each cell ends in a comma, and the last of a line has it replaced. */
static void put_plain(rtk_packer *out, const char *text) {
    rtk_put_bytes(out, text, strlen(text));
    rtk_put_bytes(out, ",", 1);
}

static void end_line(rtk_packer *out) {
    if (!out->failed) out->bytes.items[out->bytes.count - 1] = '\n';
}

/* Some spreadsheets split at semicolons and tabs too, and drop spaces. */
static void put_text(rtk_packer *out, span text, const char *suffix) {
    const bool needs_quotes = count_of(text, ",\"\n;\t ") > 0;
    if (needs_quotes) rtk_put_bytes(out, "\"", 1);
    if (would_be_misread(text)) rtk_put_bytes(out, "'", 1);
    put_characters(out, text);
    put_characters(out, span_of(suffix));
    put_plain(out, needs_quotes ? "\"" : "");
}

/* The header. */

static const char *const fixed_names[] = {"run", "seed", "tick", "hash", "end", "cause", "found"};

/* The varied names, and then the measures. */
static span chosen_name(const rtk_csv_columns *columns, size_t index) {
    if (index < columns->varied_count) return span_of(columns->varied[index]);
    const rtk_measure *measure = &columns->measures->list.items[index - columns->varied_count];
    return (span){measure->text, measure->length};
}

/* A name that is taken gets ".1", ".2" and so on, as pandas and R would give it. */
static void put_chosen_name(rtk_packer *out, const rtk_csv_columns *columns, size_t index) {
    const span name = chosen_name(columns, index);
    size_t repeats = 0;
    for (size_t i = 0; i < RTK_COUNT(fixed_names) - !columns->has_find; i++)
        repeats += are_same(name, span_of(fixed_names[i]));
    for (size_t i = 0; i < index; i++) repeats += are_same(name, chosen_name(columns, i));

    char suffix[RTK_VALUE_TEXT] = "";
    if (repeats) snprintf(suffix, sizeof suffix, ".%zu", repeats);
    put_text(out, name, suffix);
}

static size_t measure_count(const rtk_csv_columns *columns) {
    return columns->measures ? columns->measures->list.count : 0;
}

void rtk_csv_put_header(rtk_packer *out, const rtk_csv_columns *columns) {
    put_plain(out, "run,seed");
    for (size_t i = 0; i < columns->varied_count; i++) put_chosen_name(out, columns, i);
    put_plain(out, "tick");
    for (size_t i = 0; i < measure_count(columns); i++)
        put_chosen_name(out, columns, columns->varied_count + i);
    put_plain(out, columns->has_find ? "hash,end,cause,found" : "hash,end,cause");
    end_line(out);
}

/* Rows. */

static void put_unsigned(rtk_packer *out, uint64_t number) {
    char text[RTK_VALUE_TEXT];
    snprintf(text, sizeof text, "%" PRIu64, number);
    put_plain(out, text);
}

static void put_tick(rtk_packer *out, int64_t tick) {
    if (tick < 0)
        put_plain(out, "");
    else
        put_unsigned(out, (uint64_t)tick);
}

static void put_value(rtk_packer *out, rtk_value value, const rtk_enum *names) {
    char text[RTK_PLACE_TEXT];
    if (names && rtk_enum_spell(names, value, text, sizeof text)) {
        put_text(out, span_of(text), "");
    } else if (rtk_scalar_is_real(value.scalar) && fabs(value.real) == HUGE_VAL) {
        put_plain(out, value.real < 0 ? "-Inf" : "Inf");
    } else if (value.scalar == RTK_BOOL) {
        put_plain(out, value.integer ? "TRUE" : "FALSE");
    } else {
        rtk_value_text_from(value, value.scalar == RTK_F64 ? DBL_DIG : FLT_DIG, text);
        put_plain(out, text);
    }
}

static void put_measurement(rtk_packer *out, rtk_measurement measurement) {
    if (measurement.type == RTK_MEASURED_VALUE)
        put_value(out, measurement.value, measurement.names);
    else if (measurement.type == RTK_MEASURED_TEXT)
        put_text(out, (span){measurement.text, measurement.text_length}, "");
    else
        put_plain(out, measurement.digits);
}

/* A number or a truth value is spelled as a measure of it would be, except that a decimal keeps its digits.
 * So does a text that is a decimal, unless it has zeros in front, as 007 has. */
static void put_varied(rtk_packer *out, rtk_csv_value value) {
    const char *typed = value.typed, *end = typed, *digits = typed + (*typed == '-');
    rtk_number number;
    const bool is_number = rtk_number_read(&end, &number) && !*end;
    const bool is_decimal = is_number && !typed[strspn(typed, DIGITS "+-.eE")];
    const bool is_padded = *digits == '0' && is_one_of(digits[1], DIGITS);

    if (value.type == RTK_VALUES_OF_TRUTH) {
        put_plain(out, (is_number ? number.whole != 0 : strcmp(typed, "on") == 0) ? "TRUE" : "FALSE");
    } else if (value.type == RTK_VALUES_OF_NUMBER && is_number && number.is_integer) {
        if (number.is_negative && number.whole) rtk_put_bytes(out, "-", 1);
        put_unsigned(out, number.whole);
    } else if (is_decimal && (value.type == RTK_VALUES_OF_NUMBER || !is_padded)) {
        put_plain(out, typed);
    } else if (value.type == RTK_VALUES_OF_NUMBER && is_number) {
        put_value(out, (rtk_value){.scalar = RTK_F64, .real = number.nearest_double}, NULL);
    } else {
        put_text(out, span_of(typed), "");
    }
}

/* What "%p" prints differs from one process to the next. It is told from other numbers by its length. */
static void put_cause(rtk_packer *out, const char *cause) {
    enum { SHORTEST_ADDRESS = 9, LONGEST_ADDRESS = 12 };
    static const char stand_in[] = "ADDRESS";
    char text[sizeof(rtk_error)];
    const char *const end = cause + rtk_utf8_cut(cause, sizeof text);
    size_t length = 0;
    while (cause < end) {
        const size_t digits = strncmp(cause, "0x", 2) == 0 ? strspn(cause + 2, DIGITS "abcdef") : 0;
        if (digits >= SHORTEST_ADDRESS && digits <= LONGEST_ADDRESS && cause + 2 + digits <= end) {
            memcpy(text + length, stand_in, sizeof stand_in - 1);
            length += sizeof stand_in - 1;
            cause += 2 + digits;
        } else {
            text[length++] = *cause++;
        }
    }
    put_text(out, (span){text, length}, "");
}

void rtk_csv_put_row(rtk_packer *out, const rtk_csv_columns *columns, const rtk_csv_row *row) {
    put_unsigned(out, row->run);
    put_unsigned(out, row->seed);

    /* The caller's mode may round digits another way, or take a denormal for zero. */
    const rtk_float_mode callers_mode = rtk_float_mode_enter();
    for (size_t i = 0; i < columns->varied_count; i++) put_varied(out, row->values[i]);
    put_tick(out, row->tick);
    for (size_t i = 0; i < measure_count(columns); i++)
        put_measurement(out, row->sim ? rtk_measure_read(&columns->measures->list.items[i], row->sim)
                                      : (rtk_measurement){0});
    rtk_float_mode_restore(callers_mode);

    char hash[RTK_VALUE_TEXT] = "";
    if (row->sim) snprintf(hash, sizeof hash, "%016" PRIx64, row->hash);
    put_text(out, span_of(hash), "");
    put_plain(out, rtk_run_end_name(row->end));
    put_cause(out, row->cause ? row->cause : "");
    if (columns->has_find) put_tick(out, row->end == RTK_RUN_FOUND ? row->tick : -1);
    end_line(out);
}
