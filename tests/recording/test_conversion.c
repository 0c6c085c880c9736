/* Random pairs of field tables, against a model that converts one element at a time. */
#include "base/support.h"
#include "state/convert.h"
#include "support.h"

#include <string.h>

enum { MAX_FIELDS = 3, MAX_DEPTH = 1, MAX_TYPES = 8, MAX_ROWS = 3, MAX_BYTES = 1 << 17, NAME_TEXT = 64 };

typedef struct {
    rtk_type types[MAX_TYPES];
    rtk_field fields[MAX_TYPES][MAX_FIELDS];
    size_t count;
} tables;

static uint64_t random_state;

static uint64_t random_bits(void) {
    random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return random_state ^ random_state >> 29;
}
static size_t random_below(size_t limit) { return (size_t)((random_bits() >> 20) % limit); }

/* Gives the number of elements. */
static size_t choose_shape(rtk_field *field) {
    const size_t rank = random_below(4);
    size_t elements = 1;
    for (size_t i = 0; i < rank; i++) {
        const size_t extent = 1 + random_below(3);
        if (i) field->inner_extents[i - 1] = (uint32_t)extent;
        elements *= extent;
    }
    return elements;
}

static const rtk_type *random_type(tables *pool, int depth) {
    static const char *const names[] = {"x", "y", "z"};
    rtk_field *fields = pool->fields[pool->count];
    rtk_type *type = &pool->types[pool->count++];
    *type = (rtk_type){.name = "T", .alignment = 8, .fields = fields};

    const size_t first = random_below(COUNT(names));
    for (size_t count = 1 + random_below(MAX_FIELDS); type->field_count < count; type->field_count++) {
        rtk_field *field = &fields[type->field_count];
        *field = (rtk_field){.name = names[(first + type->field_count) % COUNT(names)],
                             .scalar = (rtk_scalar)random_below(RTK_STRUCT),
                             .offset = type->size};
        if (depth < MAX_DEPTH && random_below(2)) field->scalar = random_below(3) ? RTK_STRUCT : RTK_VEC2;
        if (field->scalar == RTK_STRUCT) field->nested = random_type(pool, depth + 1);
        const size_t stride = field->nested ? field->nested->size : rtk_scalar_size(field->scalar);
        field->size = choose_shape(field) * stride;
        type->size += rtk_round_up(field->size, 8);
    }
    return type;
}

static const rtk_type *members(const rtk_field *field) {
    static const rtk_field axes[] = {{.name = "x", .scalar = RTK_F32, .offset = 0, .size = 4},
                                     {.name = "y", .scalar = RTK_F32, .offset = 4, .size = 4}};
    static const rtk_type vector = {.name = "vector", .size = 8, .fields = axes, .field_count = 2};
    return field->scalar == RTK_VEC2 ? &vector : field->nested;
}

/* Small numbers fit every type, and the others try the edges. */
static void fill(const rtk_type *type, uint8_t *bytes, bool is_small) {
    static const double edges[] = {-1, 0.1, 0.5, 255, 256, 0x1p24 + 1, 0x1p63, 0x1p64, -0x1p63, 1e300, NAN};
    for (const rtk_field *field = type->fields; field < type->fields + type->field_count; field++)
        for (size_t at = field->offset; at < field->offset + field->size; at += rtk_field_stride(field)) {
            const double number = is_small ? (double)random_below(2) : edges[random_below(COUNT(edges))];
            if (members(field))
                fill(members(field), bytes + at, is_small);
            else
                rtk_value_store(rtk_value_as((rtk_value){RTK_F64, .real = number}, field->scalar),
                                bytes + at);
        }
}

/* The model. */

static struct {
    char names[64][NAME_TEXT]; /* each followed by a space and the first word of why */
    size_t count;
} expected;

static void expect_loss(const char *path, const char *why) {
    char *name = expected.names[expected.count];
    snprintf(name, NAME_TEXT, "%.30s %s", path, why);
    for (size_t i = 0; i < expected.count; i++)
        if (strcmp(expected.names[i], name) == 0) return;
    expected.count++;
}

/* It holds every 64-bit integer on the targets that run these tests. */
static long double exactly(rtk_value value) {
    if (rtk_scalar_is_real(value.scalar)) return value.real;
    return rtk_scalar_is_signed(value.scalar) ? (long double)(int64_t)value.integer : value.integer;
}

/* Where an element goes, or SIZE_MAX. */
static size_t element_in(const rtk_field *to, const rtk_field *from, size_t element) {
    if (!to->inner_extents[0] || !from->inner_extents[0])
        return element < to->size / rtk_field_stride(to) ? element : SIZE_MAX;

    const rtk_array_shape old = rtk_field_shape(from), now = rtk_field_shape(to);
    size_t result = 0, step = 1;
    for (size_t i = RTK_MAX_DIMENSIONS; i--; step *= now.extents[i]) {
        if (element % old.extents[i] >= now.extents[i]) return SIZE_MAX;
        result += element % old.extents[i] * step;
        element /= old.extents[i];
    }
    return result;
}

static void model_struct(const rtk_type *to_type, uint8_t *to, const rtk_type *from_type, const uint8_t *from,
                         const char *parent);

static void model_element(const rtk_field *now, uint8_t *to, const rtk_field *old, const uint8_t *from,
                          const char *path) {
    if (members(now) && members(old)) {
        model_struct(members(now), to, members(old), from, path);
    } else if (now->scalar == old->scalar) {
        memcpy(to, from, rtk_scalar_size(now->scalar));
    } else if (now->scalar > RTK_F64 || old->scalar > RTK_F64) {
        expect_loss(path, "is lost, since its type");
    } else {
        const rtk_value saved = rtk_value_load(old->scalar, from);
        rtk_value_store(rtk_value_as(saved, now->scalar), to);
        const long double before = exactly(saved), after = exactly(rtk_value_load(now->scalar, to));
        if (before != after && !(isnan(before) && isnan(after))) expect_loss(path, "does not fit");
    }
}

static void model_struct(const rtk_type *to_type, uint8_t *to, const rtk_type *from_type, const uint8_t *from,
                         const char *parent) {
    for (const rtk_field *old = from_type->fields; old < from_type->fields + from_type->field_count; old++) {
        char path[NAME_TEXT];
        snprintf(path, sizeof path, "%.30s.%s", parent, old->name);
        const rtk_field *now = NULL;
        for (size_t i = 0; i < to_type->field_count; i++)
            if (strcmp(to_type->fields[i].name, old->name) == 0) now = &to_type->fields[i];
        if (!now) expect_loss(path, "is lost, since this build");

        for (size_t i = 0; now && i < old->size / rtk_field_stride(old); i++) {
            const size_t element = element_in(now, old, i);
            if (element == SIZE_MAX)
                expect_loss(path, "loses elements");
            else
                model_element(now, to + now->offset + element * rtk_field_stride(now), old,
                              from + old->offset + i * rtk_field_stride(old), path);
        }
    }
}

static void check_losses(const rtk_losses *losses) {
    assert_int_equal(losses->count, expected.count);
    for (size_t i = 0; i < expected.count; i++) {
        int found = 0;
        for (size_t j = 0; j < losses->count; j++)
            found += strncmp(losses->texts[j], expected.names[i], strlen(expected.names[i])) == 0;
        if (found != 1) fail_msg("\"%s\" was told %d times", expected.names[i], found);
    }
}

TEST(every_value_is_carried_to_its_place_or_named_as_lost) {
    static uint8_t saved[MAX_BYTES], loaded[MAX_BYTES], wanted[MAX_BYTES];
    int lossless = 0, covered = 0;
    for (uint64_t seed = 1; seed <= 4000; seed++) {
        random_state = seed;
        tables old_pool = {0}, new_pool = {0};
        const rtk_type *old = random_type(&old_pool, 0), *now = random_type(&new_pool, 0);
        const size_t rows = 1 + random_below(MAX_ROWS);
        assert_true(rows * RTK_MAX(old->size, now->size) <= MAX_BYTES);
        memset(saved, 0x55, rows * old->size); /* padding too, which equal tables copy */
        memset(loaded, 0x55, rows * now->size);
        memset(wanted, 0x55, rows * now->size);

        expected.count = 0;
        for (size_t row = 0; row < rows; row++) {
            fill(old, saved + row * old->size, seed % 2);
            model_struct(now, wanted + row * now->size, old, saved + row * old->size, "T");
        }
        rtk_losses losses = {0};
        rtk_convert(now, loaded, old, saved, rows, "T", &losses);

        assert_memory_equal(loaded, wanted, rows * now->size);
        check_losses(&losses);
        assert_true(!rtk_type_covers(now, old) || !losses.count);
        lossless += !losses.count;
        covered += rtk_type_covers(now, old);
    }
    assert_true(lossless > 20 && covered > 5);
}

RUN_TESTS(CASE(every_value_is_carried_to_its_place_or_named_as_lost))
