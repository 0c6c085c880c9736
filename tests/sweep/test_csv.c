/* A sweep's cells, and its progress lines. */
#include "support.h"
#include "sweep/csv.h"
#include "sweep/progress.h"

typedef struct {
    char name[24];
    double real;
    float single;
} Note;
RTK_TYPE(Note, name, real, single);

static Note note;
static const rtk_sim sim = {.state = &note, .size = sizeof note, .type = &Note_type};

/* The header if `row` is NULL. It lasts until the next call. */
static const char *line_of(const char *measured, rtk_csv_columns columns, const rtk_csv_row *row) {
    static char line[256];
    rtk_measures measures;
    OK(rtk_measures_parse(&measures, &sim, measured, NULL, &error));
    columns.measures = &measures;
    rtk_packer out = {.allocator = &measures.allocator};
    if (row)
        rtk_csv_put_row(&out, &columns, row);
    else
        rtk_csv_put_header(&out, &columns);
    snprintf(line, sizeof line, "%.*s", (int)out.bytes.count, (const char *)out.bytes.items);
    rtk_packer_free(&out);
    rtk_measures_free(&measures);
    return line;
}

static void assert_cell(const char *measured, const char *cell) {
    char expected[128];
    snprintf(expected, sizeof expected, "0,0,0,%s,0000000000000abc,,\n", cell);
    assert_string_equal(line_of(measured, (rtk_csv_columns){0}, &(rtk_csv_row){.sim = &sim, .hash = 0xabc}),
                        expected);
}

TEST(column_names_are_as_typed_and_distinct) {
    const rtk_csv_columns columns = {(const char *[]){"Note.real", "end"}, 2, .has_find = true};
    assert_string_equal(line_of("Note.real, sum( Note.real ),Note.real", columns, NULL),
                        "run,seed,Note.real,end.1,tick,Note.real.1,\"sum( Note.real )\",Note.real.2,hash,end,"
                        "cause,found\n");
}

TEST(text_stays_text) {
    static const char *const texts[][2] = {{"plain", "plain"},
                                           {"NONE", "NONE"},
                                           {"a,\"b\"\nc", "\"a,\"\"b\"\"\nc\""},
                                           {"=1+2", "'=1+2"},
                                           {" @x", "\"' @x\""},
                                           {"-x", "'-x"},
                                           {"'tis", "''tis"},
                                           {"007", "'007"},
                                           {"1/2", "'1/2"},
                                           {"NA", "'NA"},
                                           {"1-Jan", "'1-Jan"},
                                           {"1-Jam", "1-Jam"},
                                           {"1e2e3", "1e2e3"},
                                           {"\xc3\xa9\xff\r", "\xc3\xa9\\xff\\x0d"}};
    for (size_t i = 0; i < COUNT(texts); i++) {
        snprintf(note.name, sizeof note.name, "%s", texts[i][0]);
        assert_cell("Note.name", texts[i][1]);
    }
}

TEST(reals_read_back_as_they_were) {
    note = (Note){.real = -HUGE_VAL, .single = 0.1f};
    assert_cell("Note.real,Note.single", "-Inf,0.1");
    note.real = -(double)NAN;
    assert_cell("Note.real", "NaN");

    for (uint64_t i = 1; i < 300; i++) {
        const uint64_t bits = i * UINT64_C(0x9e3779b97f4a7c15) >> (i % 8 ? 0 : 13);
        memcpy(&note.real, &bits, sizeof bits);
        const char *line = line_of("Note.real", (rtk_csv_columns){0}, &(rtk_csv_row){.sim = &sim});
        assert_true(strtod(line + strlen("0,0,0,"), NULL) == note.real || note.real != note.real);
    }
}

TEST(a_row_says_how_its_run_ended) {
    const rtk_csv_columns columns = {(const char *[]){"a", "b"}, 2, .has_find = true};
    rtk_csv_row row = {
        7, UINT64_MAX, (rtk_csv_value[]){{"-0.5"}, {"-2+3"}}, 40, &sim, 0x12e4500000000001, RTK_RUN_FOUND};
    assert_string_equal(line_of("count(Note)", columns, &row),
                        "7,18446744073709551615,-0.5,'-2+3,40,1,'12e4500000000001,found,,40\n");

    row = (rtk_csv_row){
        .values = row.values, .tick = -1, .end = RTK_RUN_CRASHED, .cause = "0x7ffd12345678, 0x10"};
    assert_string_equal(line_of("count(Note)", columns, &row),
                        "0,0,-0.5,'-2+3,,,,crashed,\"ADDRESS, 0x10\",\n");
}

TEST(resumed_runs_count_but_say_nothing_of_the_speed) {
    FILE *log = tmpfile();
    rtk_progress_bar progress = rtk_progress_begin(log, 1000, 900, false, 0);
    for (int64_t second = 1; second < 12; second++)
        rtk_progress_show(&progress, 900 + (uint64_t)second / 10, second * RTK_SECOND);
    rtk_progress_clear(&progress);

    char text[256] = "";
    assert_int_equal(fseek(log, 0, SEEK_SET), 0);
    assert_true(fread(text, 1, sizeof text - 1, log) > 0);
    assert_string_equal(text, "900 of 1000 runs, 90%\n901 of 1000 runs, 90%, 16 min 30 s left\n");
    fclose(log);
}

RUN_TESTS(CASE(column_names_are_as_typed_and_distinct), CASE(text_stays_text),
          CASE(reals_read_back_as_they_were), CASE(a_row_says_how_its_run_ended),
          CASE(resumed_runs_count_but_say_nothing_of_the_speed))
