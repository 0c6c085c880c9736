#include "player/random_input.h"

#include "base/float_mode.h"
#include "state/value.h"

enum { CONTROLS_IN_USE = 16, SCREEN_SIZE = 1024, LONGEST_WORD = 8 };

/* Keys that keep the streams apart, and apart from the game's own. */
enum { KEY_TEMPERAMENT = 0x7e3f, KEY_SPELLS, KEY_PACE, KEY_DEVICES, KEY_CONTROLS, KEY_HABITS, KEY_CHANGES };

typedef struct {
    const rtk_field *field;
    size_t offset; /* in the whole input */
} control;

/* What a number is taken to come from. */
typedef enum {
    DEVICE_KEYS,    /* -1, 0 or 1 */
    DEVICE_DIAL,    /* a few steps, or a share from 0 to 1 */
    DEVICE_STICK,   /* a tilt to either side; if unsigned, a bit for each button */
    DEVICE_POINTER, /* a place in the world or on a screen */
    DEVICE_BROKEN   /* the ends of an integer's range too */
} device;

static bool one_in(rtk_rng *rng, int32_t count) { return rtk_rng_int(rng, 1, count) == 1; }
static size_t index_below(rtk_rng *rng, size_t count) { return (size_t)(rtk_rng_bits(rng) % count); }

/* The controls. */

static bool has_controls(const rtk_type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        const rtk_field *field = &type->fields[i];
        if (field->scalar == RTK_STRUCT ? has_controls(field->nested) : field->scalar != RTK_ENTITY)
            return true;
    }
    return false;
}

bool rtk_random_input_check(const rtk_type *type, rtk_error *error) {
    if (!type) return rtk_fail(error, RTK_ERROR_ARGUMENT, "this game has no held_input for --random-input");
    return has_controls(type) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT,
                    "--random-input has nothing to play: the table of %s lists no field that is not a handle",
                    type->name);
}

/* A field first and then an element, so that a long array does not crowd out the other fields. The field is
 * NULL if the choice fell on opaque bytes. */
static control choose_control(const rtk_type *type, rtk_rng rng) {
    size_t offset = 0;
    while (type->field_count) {
        const rtk_field *field = &type->fields[index_below(&rng, type->field_count)];
        const size_t text_size = rtk_field_text_size(field),
                     size = text_size ? text_size : rtk_field_stride(field);
        offset += field->offset + size * index_below(&rng, field->size / size);
        if (field->scalar != RTK_STRUCT) return (control){field, offset};
        type = field->nested;
    }
    return (control){0};
}

static void store_integer(const rtk_field *field, uint64_t integer, uint8_t *bytes) {
    rtk_value_store((rtk_value){.scalar = field->scalar, .integer = integer}, bytes);
}

/* Zero, or the first constant of an enum that has no name for that. */
static uint64_t rest_of(const rtk_enum *names) {
    if (!names || names->is_flags || !names->count) return 0;
    for (size_t i = 0; i < names->count; i++)
        if (names->values[i].value == 0) return 0;
    return (uint64_t)names->values[0].value;
}

/* The bytes are zeros. */
static void put_enums_at_rest(const rtk_type *type, uint8_t *bytes) {
    for (size_t i = 0; i < type->field_count; i++) {
        const rtk_field *field = &type->fields[i];
        const uint64_t rest = rest_of(field->names);
        for (size_t at = field->offset; at < field->offset + field->size; at += rtk_field_stride(field)) {
            if (field->scalar == RTK_STRUCT) put_enums_at_rest(field->nested, bytes + at);
            if (rest) store_integer(field, rest, bytes + at);
        }
    }
}

/* Values. */

/* Whole runs keep to one guess, so that those which guess right are not spoilt by the others' values. */
static device device_of(rtk_rng temperament, control chosen) {
    static const device guesses[] = {DEVICE_KEYS,  DEVICE_KEYS,    DEVICE_DIAL,    DEVICE_STICK,
                                     DEVICE_STICK, DEVICE_POINTER, DEVICE_POINTER, DEVICE_BROKEN};
    rtk_rng rng = rtk_rng_split(temperament, KEY_DEVICES);
    const bool is_mixed = one_in(&rng, 2);
    if (is_mixed) rng = rtk_rng_split(rng, chosen.field->offset);
    return guesses[index_below(&rng, RTK_COUNT(guesses))];
}

/* From -most to most, and half the time at an end, as a stick is. */
static int32_t draw_tilt(rtk_rng *rng, int32_t most) {
    if (one_in(rng, 2)) return rtk_rng_int(rng, -most, most);
    return one_in(rng, 2) ? most : -most;
}

static uint64_t draw_integer(rtk_rng *rng, device source, rtk_scalar scalar, uint64_t held) {
    const bool is_signed = rtk_scalar_is_signed(scalar);
    const size_t bits = 8 * rtk_scalar_size(scalar);
    const uint64_t most = UINT64_MAX >> (64 - bits + is_signed);

    if (source == DEVICE_KEYS) return is_signed ? (uint64_t)draw_tilt(rng, 1) : 1;
    if (source == DEVICE_DIAL) return (uint64_t)rtk_rng_int(rng, 0, 9);
    if (source == DEVICE_POINTER) return (uint64_t)rtk_rng_int(rng, 0, (int32_t)RTK_MIN(most, SCREEN_SIZE));
    if (source == DEVICE_BROKEN && one_in(rng, 4)) return one_in(rng, 2) ? most : ~most;
    if (source == DEVICE_BROKEN && one_in(rng, 4)) return rtk_rng_bits(rng);
    if (is_signed) return (uint64_t)draw_tilt(rng, (int32_t)RTK_MIN(most, INT16_MAX));
    return held ^ UINT64_C(1) << index_below(rng, RTK_MIN(bits, 16));
}

/* `low` and `high` are a pointer's range on this axis. */
static float draw_real(rtk_rng *rng, device source, float low, float high) {
    if (source == DEVICE_KEYS) return (float)draw_tilt(rng, 1);
    if (source == DEVICE_DIAL) return rtk_rng_float(rng, 0, 1);
    if (source == DEVICE_STICK) return (float)draw_tilt(rng, SCREEN_SIZE) / SCREEN_SIZE;

    const bool has_range = low < high && isfinite(high - low);
    const float place = has_range ? rtk_rng_float(rng, low, high) : rtk_rng_float(rng, 0, SCREEN_SIZE);
    return source == DEVICE_BROKEN && one_in(rng, 4) ? -4 * place : place;
}

static uint64_t draw_named(rtk_rng *rng, const rtk_enum *names, uint64_t held) {
    if (!names->count) return 0;
    const uint64_t constant = (uint64_t)names->values[index_below(rng, names->count)].value;
    return names->is_flags ? held ^ constant : constant;
}

/* A short word, or in a lone char a letter. */
static void draw_text(rtk_rng *rng, uint8_t *bytes, size_t size) {
    const size_t length = size == 1 ? 1 : 1 + index_below(rng, RTK_MIN(size - 1, LONGEST_WORD));
    memset(bytes, 0, size);
    for (size_t i = 0; i < length; i++) bytes[i] = (uint8_t)rtk_rng_int(rng, 'a', 'z');
}

static void press(const rtk_field *field, device source, rtk_box bounds, rtk_rng rng, uint8_t *bytes) {
    const rtk_scalar scalar = field->scalar;
    if (scalar == RTK_VEC2) {
        const float x = draw_real(&rng, source, bounds.low.x, bounds.high.x);
        const rtk_vec2 vector = {x, draw_real(&rng, source, bounds.low.y, bounds.high.y)};
        memcpy(bytes, &vector, sizeof vector);
    } else if (rtk_scalar_is_real(scalar)) {
        const bool is_y = strcmp(field->name, "y") == 0;
        const float real =
            draw_real(&rng, source, is_y ? bounds.low.y : bounds.low.x, is_y ? bounds.high.y : bounds.high.x);
        rtk_value_store((rtk_value){.scalar = scalar, .real = real}, bytes);
    } else if (scalar == RTK_CHAR && !field->names) {
        draw_text(&rng, bytes, RTK_MAX(rtk_field_text_size(field), 1));
    } else if (scalar == RTK_BOOL) {
        *bytes = 1;
    } else if (scalar <= RTK_U64) {
        const uint64_t held = rtk_value_load(scalar, bytes).integer;
        store_integer(field,
                      field->names ? draw_named(&rng, field->names, held)
                                   : draw_integer(&rng, source, scalar, held),
                      bytes);
    }
}

static void release(const rtk_field *field, uint8_t *bytes) {
    memset(bytes, 0, RTK_MAX(rtk_field_text_size(field), rtk_field_stride(field)));
    if (field->names) store_integer(field, rest_of(field->names), bytes);
}

/* Time. */

/* It may leave the control as it was, which is then held for longer. */
static void change_a_control(rtk_random_input *cursor, const rtk_random_player *player, rtk_rng temperament,
                             uint8_t *input) {
    rtk_rng *rng = &cursor->changes;
    const rtk_rng in_use = rtk_rng_split(cursor->spell, KEY_CONTROLS);
    const control chosen =
        choose_control(player->type, rtk_rng_split(in_use, index_below(rng, CONTROLS_IN_USE)));
    if (!chosen.field) return;

    /* Out of eight changes, how many go back to the favourite. */
    static const int32_t loyalties[] = {0, 0, 4, 7};
    rtk_rng habit = rtk_rng_split(rtk_rng_split(cursor->spell, KEY_HABITS), chosen.offset);
    const int32_t loyalty = loyalties[index_below(&habit, RTK_COUNT(loyalties))];
    const bool is_favourite = rtk_rng_int(rng, 1, 8) <= loyalty;
    const bool lets_go = !is_favourite && one_in(rng, chosen.field->scalar == RTK_BOOL ? 2 : 4);

    uint8_t *bytes = input + chosen.offset;
    if (is_favourite || lets_go) release(chosen.field, bytes);
    if (!lets_go)
        press(chosen.field, device_of(temperament, chosen), player->bounds,
              is_favourite ? habit : rtk_rng_bits(rng), bytes);
}

/* Each power of two up to the temperament's longest is as likely as another, so there are taps and holds. */
static int64_t draw_pause(rtk_rng *rng, rtk_rng temperament) {
    rtk_rng pace = rtk_rng_split(temperament, KEY_PACE);
    const int32_t longest_log2 = rtk_rng_int(&pace, 2, 6);
    const int32_t longest = 1 << rtk_rng_int(rng, 0, longest_log2);
    return rtk_rng_int(rng, 1, longest);
}

void rtk_random_input_move(rtk_random_input *cursor, const rtk_random_player *player, int64_t tick,
                           uint8_t *input) {
    assert(tick >= 0);
    const rtk_rng temperament = rtk_rng_split(rtk_rng_split(player->seed, KEY_TEMPERAMENT), player->source);
    const rtk_rng spell =
        rtk_rng_split(rtk_rng_split(temperament, KEY_SPELLS), (uint64_t)tick / RTK_SPELL_TICKS);
    const int64_t into_spell = tick % RTK_SPELL_TICKS;

    if (!cursor->has_begun || cursor->spell != spell || into_spell < cursor->tick) {
        *cursor = (rtk_random_input){
            .spell = spell, .changes = rtk_rng_split(spell, KEY_CHANGES), .has_begun = true};
        memset(input, 0, player->type->size);
        put_enums_at_rest(player->type, input);
    }

    cursor->tick = into_spell;
    while (cursor->next_change <= into_spell) {
        const rtk_float_mode callers = rtk_float_mode_enter();
        change_a_control(cursor, player, temperament, input);
        rtk_float_mode_restore(callers);
        cursor->next_change += draw_pause(&cursor->changes, temperament);
    }
}
