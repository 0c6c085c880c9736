#include "player/held_input.h"

#include "base/support.h"
#include "state/canonical.h"
#include "state/layout.h"

static size_t values_size(const rtk_player_desc *game) {
    return (2 * game->local_players + 2) * game->held_input->size;
}

bool rtk_held_input_init(rtk_held_input *held, const rtk_player_desc *game, const rtk_sim *sim,
                         rtk_error *error) {
    *held = (rtk_held_input){.game = game};
    if (!game->input && !game->autoplay && !game->bot && !game->options.random_input) return true;

    if (game->options.random_input && game->options.autoplay)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "use only one of --autoplay and --random-input");
    if (game->options.random_input && !rtk_random_input_check(game->held_input, error)) return false;

    held->event_type = rtk_sim_event_(sim, game->held_input, 0, NULL).type;
    if (held->event_type >= sim->event_type_count)
        return rtk_fail(error, RTK_ERROR_MISUSE, "the held_input %s is not one of the simulation's events",
                        game->held_input->name);
    held->values = rtk_allocate_zeroed(&game->allocator, values_size(game));
    return held->values || rtk_fail_memory(error, "the players' input");
}

void rtk_held_input_free(rtk_held_input *held) {
    if (held->values) rtk_free(&held->game->allocator, held->values, values_size(held->game));
    held->values = NULL;
}

static bool is_all_zeros(const uint8_t *bytes, size_t size) {
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* Letting go always counts, or a character might creep on for ever. */
static bool is_worth_recording(const rtk_player_desc *game, const uint8_t *recorded, const uint8_t *input) {
    const size_t size = game->held_input->size;
    if (memcmp(recorded, input, size) == 0) return false;
    return !game->is_same_input || is_all_zeros(input, size) || !game->is_same_input(recorded, input);
}

static void play_at_random(rtk_held_input *held, uint32_t local_player, uint32_t source, uint64_t seed,
                           int64_t tick, uint8_t *input) {
    const rtk_player_desc *game = held->game;
    const size_t size = game->held_input->size;
    const rtk_random_player player = {game->held_input, game->bounds, seed, source};
    uint8_t *kept = held->values + (game->local_players + 2 + local_player) * size;
    rtk_random_input_move(&held->random[local_player], &player, tick, kept);
    memcpy(input, kept, size);
}

bool rtk_held_input_sample(rtk_held_input *held, uint32_t local_player, uint32_t source, uint64_t seed,
                           int64_t tick, rtk_event *event) {
    const rtk_player_desc *game = held->game;
    if (!held->values) return false;
    assert(local_player < game->local_players);
    const size_t size = game->held_input->size;
    uint8_t *value = held->values + local_player * size, *filled = held->values + game->local_players * size,
            *canonical = filled + size;

    memset(filled, 0, size);
    if (game->options.random_input)
        play_at_random(held, local_player, source, seed, tick, filled);
    else if (game->options.autoplay && game->bot)
        game->bot(game->user, local_player, filled);
    else if (game->options.autoplay)
        game->autoplay(seed, source, tick, filled);
    else if (game->input)
        game->input(game->user, local_player, filled);

    /* Padding must not count as a change. */
    rtk_copy_canonical(game->held_input, canonical, filled, size);
    if (held->is_in_force[local_player] && !is_worth_recording(game, value, canonical)) return false;

    memcpy(value, canonical, size);
    held->is_in_force[local_player] = true;
    *event = (rtk_event){.type = held->event_type, .source = source, .data = value, .size = size};
    return true;
}

void rtk_held_input_forget(rtk_held_input *held) { memset(held->is_in_force, 0, sizeof held->is_in_force); }
