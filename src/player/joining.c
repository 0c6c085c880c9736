#include "player/joining.h"

#include "state/hash.h"
#include "state/regions.h"
#include "state/snapshot.h"
#include "timeline/operations.h"

/* A guest of the options has played nothing, and does not outlive a join that fails. */
static bool has_own_game(const rtk_player *player) { return !player->online.is_from_options; }

static bool keeps_earlier_game(const rtk_player *player) {
    return player->is_hosts_game && player->before_load.state;
}

bool rtk_joining_remake(rtk_player *player, uint64_t seed, rtk_error *error) {
    rtk_joining *joining = &player->online.joining;
    assert(!joining->is_remade);
    joining->is_remade = true;

    const uint64_t own_constants = rtk_sim_hash_regions(&player->simulation.sim, true);
    const bool is_made = rtk_simulation_make(&joining->simulation, &player->desc, seed, error);
    joining->shares_constants = rtk_sim_hash_regions(&player->simulation.sim, true) != own_constants;
    return is_made;
}

void rtk_joining_restore(rtk_player *player) {
    if (!has_own_game(player)) return;
    player->online.joining.is_set_up_for_host = false;
    if (player->online.joining.is_remade)
        rtk_simulation_remake_constants(&player->desc, player->simulation.seed);

    /* If this fails, the timeline tries again in its next call. */
    rtk_timeline_invalidate(player->timeline);
    rtk_timeline_enter(player->timeline, NULL);
}

bool rtk_joining_before_frame(rtk_player *player, rtk_error *error) {
    rtk_joining *joining = &player->online.joining;
    if (!player->match.stats.is_replaying || !joining->is_remade || joining->is_set_up_for_host ||
        !has_own_game(player))
        return true;

    const rtk_sim *sim = &player->simulation.sim;
    rtk_snapshot own = {.allocator = player->desc.allocator};
    joining->is_set_up_for_host = rtk_snapshot_capture(&own, sim, error);
    if (joining->is_set_up_for_host) rtk_simulation_remake_constants(&player->desc, joining->simulation.seed);
    const bool is_ready = joining->is_set_up_for_host && rtk_snapshot_put_back(&own, sim, error);
    rtk_snapshot_free(&own);
    return is_ready;
}

void rtk_joining_after_frame(rtk_player *player) {
    const rtk_joining *joining = &player->online.joining;
    if (joining->is_set_up_for_host && joining->shares_constants) rtk_joining_restore(player);
    if (!joining->is_remade || !has_own_game(player)) return;

    /* The guest's own game is about to be drawn. */
    rtk_heap *heap = player->simulation.sim.heap;
    if (heap) rtk_local_of(heap)->claim_globals(heap);
}

void rtk_joining_make_room(void *user) {
    rtk_player *player = user;
    rtk_joining *joining = &player->online.joining;
    joining->has_made_room = true;
    rtk_player_stop_watching(player);

    /* The match is worth more than the undo. */
    if (has_own_game(player) && !keeps_earlier_game(player) &&
        !rtk_player_keep_state(player, &joining->replaced, NULL)) {
        rtk_snapshot_destroy(joining->replaced.state);
        joining->replaced = (rtk_kept_state){0};
    }
    if (has_own_game(player) && joining->is_remade)
        rtk_simulation_remake_constants(&player->desc, joining->simulation.seed);

    /* A simulation refuses a load while it counts a timeline. */
    if (joining->simulation.world == player->simulation.world)
        joining->timelines = player->simulation.sim.timelines;
    if (joining->timelines) --*joining->timelines;
}

static void count_old_timeline_again(const rtk_joining *joining) {
    if (joining->timelines) ++*joining->timelines;
}

void rtk_joining_complete(rtk_player *player) {
    rtk_joining *joining = &player->online.joining;
    const rtk_session *session = player->match.session;
    count_old_timeline_again(joining);
    rtk_player_replace_timeline(player, rtk_session_timeline(session));

    joining->simulation.seed = rtk_session_get_stats(session).seed;
    rtk_player_replace_simulation(player, joining->simulation,
                                  keeps_earlier_game(player) ? player->before_load : joining->replaced);
    player->seating = (rtk_seating){.at_base = rtk_session_get_stats(session).first_players};
    player->is_hosts_game = true;
    *joining = (rtk_joining){0};
}

void rtk_joining_abandon(rtk_player *player) {
    rtk_joining *joining = &player->online.joining;
    count_old_timeline_again(joining);
    if (joining->has_made_room || joining->is_set_up_for_host) rtk_joining_restore(player);
    if (joining->is_remade) rtk_simulation_free(&joining->simulation);
    rtk_snapshot_destroy(joining->replaced.state);
    *joining = (rtk_joining){0};
}
