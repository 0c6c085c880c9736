/* Measures. The model adds in 128 bits, and asks for each row's value by its own place. */
#include "inspect/measure.h"
#include "row.h"
#include "support.h"

typedef struct {
    int32_t wool;
    rtk_entity mother;
    char name[8];
} Sheep;
RTK_TYPE(Sheep, wool, mother, name);
typedef struct {
    uint8_t height;
} Bell, Cell;
RTK_TYPE(Bell, height);
RTK_TYPE(Cell, height);

enum { ROWS = 9 };

static rtk_measurement measure(const rtk_sim *sim, const char *text) {
    rtk_measures measures;
    OK(rtk_measures_parse(&measures, sim, text, NULL, &error));
    assert_int_equal(measures.list.count, 1);
    const rtk_measurement result = rtk_measure_read(measures.list.items, sim);
    rtk_measures_free(&measures);
    return result;
}

static rtk_measurement measure_field(const rtk_sim *sim, const char *function, const char *field) {
    char text[64];
    snprintf(text, sizeof text, "%s(Row.%s)", function, field);
    return measure(sim, text);
}

static Row random_row(rtk_rng *rng) {
    static const int64_t extremes[] = {0, -1, INT64_MIN, INT64_MAX, INT64_C(1) << 32, -(INT64_C(1) << 32)};
    const uint64_t bits = (uint64_t)rtk_rng_int(rng, -1000000, 1000000) * UINT64_C(0x9e3779b97f4a7c15);
    const int32_t choice = rtk_rng_int(rng, 0, 40);
    const int64_t n = choice < 30 ? extremes[choice % 6] : (int64_t)bits;
    const double real = choice == 40 ? (double)NAN : (double)(int64_t)bits / 3e9;
    return (Row){n & 1,      (uint8_t)n,  (int8_t)n, (uint16_t)n, (int16_t)n, (uint32_t)n,
                 (int32_t)n, (uint64_t)n, n,         (float)real, real};
}

static __int128 read_digits(const char *digits) {
    __int128 magnitude = 0;
    for (const char *at = digits + (*digits == '-'); *at; at++) magnitude = magnitude * 10 + (*at - '0');
    return *digits == '-' ? -magnitude : magnitude;
}

static void assert_gives(rtk_measurement measurement, rtk_value value) {
    assert_int_equal(measurement.type, RTK_MEASURED_VALUE);
    assert_true(rtk_samples_equal((rtk_sample){true, measurement.value}, (rtk_sample){true, value}));
}

static void check_field(const rtk_sim *sim, const char *field) {
    __int128 whole = 0;
    double real = 0;
    rtk_value least = {0}, most = {0};
    for (int row = 0; row < ROWS; row++) {
        char place[32];
        snprintf(place, sizeof place, "Row[%d].%s", row, field);
        const rtk_value value = measure(sim, place).value;
        whole += rtk_scalar_is_signed(value.scalar) ? (__int128)(int64_t)value.integer : value.integer;
        real += rtk_value_real(value);
        const bool is_nan = rtk_value_compare(value, value) == RTK_UNORDERED;
        if (!row || is_nan || rtk_value_compare(value, least) == RTK_LESS) least = value;
        if (!row || is_nan || rtk_value_compare(value, most) == RTK_GREATER) most = value;
    }

    assert_gives(measure_field(sim, "min", field), least);
    assert_gives(measure_field(sim, "max", field), most);
    if (rtk_scalar_is_real(least.scalar))
        assert_gives(measure_field(sim, "sum", field), (rtk_value){RTK_F64, .real = real});
    else
        assert_true(read_digits(measure_field(sim, "sum", field).digits) == whole);
    const double sum = rtk_scalar_is_real(least.scalar) ? real : (double)whole;
    assert_gives(measure_field(sim, "mean", field), (rtk_value){RTK_F64, .real = sum / ROWS});
}

TEST(totals_and_extremes_agree_with_brute_force) {
    Row rows[ROWS];
    const rtk_sim sim = {.state = rows, .size = sizeof rows, .type = &Row_type};
    for (uint64_t seed = 0; seed < 300; seed++) {
        rtk_rng rng = rtk_rng_split(1, seed);
        for (int i = 0; i < ROWS; i++) rows[i] = random_row(&rng);
        for (size_t i = 0; i < Row_type.field_count; i++) check_field(&sim, Row_type.fields[i].name);
    }
}

static rtk_world *new_meadow(void) {
    rtk_world *world = new_world((rtk_world_desc){0});
    rtk_world_add_kind(world, Sheep);
    rtk_world_add_kind(world, Bell);
    rtk_world_add_lattice(world, Cell, &(rtk_lattice_desc){.width = 100, .height = 90});
    return world;
}

TEST(kinds_and_lattices_are_measured) {
    rtk_world *world = new_meadow();
    *rtk_world_spawn(world, Sheep, NULL) = (Sheep){.wool = -4, .name = "a,b"};
    *rtk_world_spawn(world, Sheep, NULL) = (Sheep){.wool = 9};
    uint64_t chosen = 0;
    for (int i = 0; i < 9000; i++) {
        const uint8_t height = (uint8_t)(i * 7 % 11);
        rtk_world_edit_cell(world, Cell, i % 100, i / 100)->height = height;
        chosen += height == 3 || height > 8;
    }
    run_ticks(world, 1);
    const rtk_sim sim = rtk_world_sim(world);

    assert_int_equal(measure(&sim, "count(Sheep)").value.integer, 2);
    assert_string_equal(measure(&sim, " sum ( Sheep.wool ) ").digits, "5");
    assert_int_equal(measure(&sim, "Cell[1, 2].height").value.integer, 201 * 7 % 11);
    assert_int_equal(measure(&sim, "count(Cell.height == 3 || Cell.height > 8)").value.integer, chosen);
    assert_int_equal(measure(&sim, "count(Sheep.name == \"a,b\")").value.integer, 1);
    assert_int_equal(measure(&sim, "count(Sheep.wool > count(Sheep))").value.integer, 1);
    assert_int_equal(measure(&sim, "Sheep[0].name").text_length, 3);

    assert_gives(measure(&sim, "count(Bell)"), (rtk_value){RTK_U64, .integer = 0});
    const char *const empty[] = {"sum(Bell.height)", "mean(Bell.height)", "min(Bell.height)",
                                 "Sheep#77.wool"};
    for (size_t i = 0; i < COUNT(empty); i++)
        assert_int_equal(measure(&sim, empty[i]).type, RTK_MEASURED_NOTHING);
    rtk_world_destroy(world);
}

TEST(mistakes_are_refused_with_their_cause) {
    static const char *const mistakes[][2] = {
        {"count(Sheep),count(Shep)", "count(Shep): the state has nothing"},
        {"count(Cell.height > 1),", "an empty one"},
        {"Sheep.wool", "say which Sheep"},
        {"avg(Sheep.wool)", "count, sum, mean, min or max"},
        {"sum(Sheep.wool", "expected )"},
        {"sum()", "nothing in the brackets"},
        {"sum(Sheep#0.wool)", "all rows"},
        {"sum(Sheep.wol)", "no field \"wol\""},
        {"sum(Sheep.wool + 1)", "did not expect"},
        {"max(Sheep.name)", "a text"},
        {"max(Sheep.mother)", "a handle"},
        {"count(Sheep#0.wool > 1)", "all its rows"}};
    rtk_world *world = new_meadow();
    run_ticks(world, 1);
    const rtk_sim sim = rtk_world_sim(world);
    test_heap heap = {0};
    const rtk_allocator allocator = heap_allocator(&heap);
    for (size_t i = 0; i < COUNT(mistakes); i++) {
        rtk_measures measures;
        FAILS(rtk_measures_parse(&measures, &sim, mistakes[i][0], &allocator, &error), RTK_ERROR_ARGUMENT,
              mistakes[i][1]);
        assert_int_equal(heap.live, 0);
    }
    rtk_world_destroy(world);
}

RUN_TESTS(CASE(totals_and_extremes_agree_with_brute_force), CASE(kinds_and_lattices_are_measured),
          CASE(mistakes_are_refused_with_their_cause))
