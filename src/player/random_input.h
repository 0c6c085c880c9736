/* Random input: held input for a game with no bot, made from the input type's field table.
 *
 * Noise on every field in every tick goes nowhere, so this plays as a restless person does. A *control* is a
 * field or an array's element. One control changes at a time, after a pause that may be short or long. The
 * seed gives a temperament: a pace, and for each number the device that it is taken to be, since a table has
 * no ranges. Time is cut into *spells*. Each begins with the hands off, and has a few controls in use, and
 * for each a favourite value, so that a hero keeps running one way for long enough to get somewhere.
 *
 * A spell owes nothing to the one before, so the input at any tick is quick to work out, in any order. */
#ifndef RETICK_SRC_RANDOM_INPUT_H
#define RETICK_SRC_RANDOM_INPUT_H

#include <retick/random.h>
#include <retick/type.h>

enum { RTK_SPELL_TICKS = 2048 };

/* How far one player has got in a spell. It only saves work. Zero it to begin. */
typedef struct {
    rtk_rng spell, changes;
    int64_t tick, next_change;
    bool has_begun;
} rtk_random_input;

typedef struct {
    const rtk_type *type;
    rtk_box bounds; /* where a pointer may be; may be empty */
    uint64_t seed;
    uint32_t source;
} rtk_random_player;

/* Fails unless there is a type, with a field that can be played. */
bool rtk_random_input_check(const rtk_type *type, rtk_error *error);

/* Makes `input` what that player holds at the tick. It must be as the last call with `cursor` left it. */
void rtk_random_input_move(rtk_random_input *cursor, const rtk_random_player *player, int64_t tick,
                           uint8_t *input);

#endif
