/* Saving and loading in the middle of a run. Loading begins a new timeline. All of that is made before the
 * old one ends, so that a failure loses nothing. */
#include "player/player.h"

#include "base/support.h"
#include "state/snapshot.h"
#include "timeline/operations.h"

typedef struct {
    rtk_simulation simulation; /* the player's own, unless the file's level came from another seed */
    bool is_remade;
    rtk_snapshot *state;
    rtk_timeline *timeline;
    rtk_checker *checker;
} beginning;

static bool is_between_frames(const rtk_player *player, rtk_error *error) {
    if (player->is_in_frame)
        return rtk_fail(error, RTK_ERROR_MISUSE,
                        "a game can be saved or loaded only between the player's frames");
    return rtk_timeline_may_change(player->timeline, error);
}

bool rtk_player_save(rtk_player *player, const char *path, rtk_error *error) {
    const char *replay = player->desc.options.replay;
    if (replay && rtk_file_is_same(path, replay))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a saved game cannot replace %s, which is being replayed",
                        path);
    return is_between_frames(player, error) &&
           rtk_archive_save(&player->archive, player->timeline, path, true, error);
}

static bool begin_from(const rtk_player *player, rtk_recording *file, beginning *fresh, rtk_error *error) {
    const rtk_player_desc *game = &player->desc;
    const rtk_recording_info info = rtk_recording_get_info(file);
    fresh->is_remade = rtk_game_takes_a_seed(game) && info.program.seed != fresh->simulation.seed &&
                       strcmp(info.program.name, game->name) == 0 &&
                       !rtk_recording_constants_match(file, &fresh->simulation.sim);
    if (fresh->is_remade && !rtk_simulation_make(&fresh->simulation, game, info.program.seed, error))
        return false;

    rtk_timeline_desc desc = rtk_simulation_timeline_desc(&fresh->simulation, game);
    desc.base_tick = info.base;

    /* The old timeline still has charge, which would refuse a load. The caller puts its state back. */
    rtk_simulation unguarded = fresh->simulation;
    unguarded.sim.timelines = NULL;
    return rtk_simulation_load(&unguarded, game, file, error) &&
           rtk_snapshot_create(&game->allocator, &fresh->state, error) &&
           rtk_snapshot_capture(fresh->state, &desc.sim, error) &&
           rtk_timeline_create(&desc, &fresh->timeline, error) &&
           rtk_player_make_checker(player, fresh->timeline, &fresh->checker, error);
}

/* Making the simulation again may have overwritten constants that the old one shares, so they are made once
 * more. */
static void abandon(const rtk_player *player, beginning *fresh) {
    rtk_timeline_destroy(fresh->timeline);
    if (!fresh->is_remade) return;
    rtk_simulation_free(&fresh->simulation);
    rtk_simulation_make(&fresh->simulation, &player->desc, player->simulation.seed, NULL);
    rtk_simulation_free(&fresh->simulation);
}

/* The old timeline has yet to be closed on its state, so that is left as it was. */
static bool prepare(const rtk_player *player, const char *path, beginning *fresh, rtk_error *error) {
    const rtk_sim *sim = &player->simulation.sim;
    rtk_recording *file = NULL;
    rtk_snapshot *present = NULL;
    bool is_begun = false;
    if (rtk_recording_open(path, &player->desc.allocator, &file, error) &&
        rtk_snapshot_create(&player->desc.allocator, &present, error) &&
        rtk_snapshot_capture(present, sim, error)) {
        is_begun = begin_from(player, file, fresh, error);
        if (!is_begun) abandon(player, fresh);
        if (!rtk_snapshot_put_back(present, sim, NULL)) rtk_timeline_invalidate(player->timeline);
    }
    rtk_snapshot_destroy(present);
    rtk_recording_close(file);
    return is_begun;
}

static void end_old_timeline(rtk_player *player) {
    if (player->attachment.timeline_ends) player->attachment.timeline_ends(player->attachment.user);
    rtk_archive_close(&player->archive);
    player->has_diverged |= rtk_timeline_get_stats(player->timeline).diverged;
    rtk_checker_destroy(player->checker);
    rtk_timeline_destroy(player->timeline);
    rtk_recording_close(player->replay);
    player->replay = NULL;
    player->replay_end = RTK_NO_TICK;
}

static void start_over(rtk_player *player, const beginning *fresh) {
    end_old_timeline(player);
    if (fresh->is_remade) rtk_simulation_free(&player->simulation);
    player->simulation = fresh->simulation;
    player->timeline = fresh->timeline;
    player->checker = fresh->checker;
    if (!rtk_snapshot_put_back(fresh->state, &player->simulation.sim, NULL))
        rtk_timeline_invalidate(player->timeline);

    const int speed = player->playhead.speed;
    player->playhead = rtk_playhead_on(player->timeline);
    player->playhead.speed = speed;
    player->left_at = RTK_NO_TICK;
    player->seen_travels = 0;
    rtk_player_mark_position(player);
    rtk_held_input_forget(&player->held_input);
    player->loads++;

    player->archive.program.seed = player->simulation.seed;
    rtk_archive_record_again(&player->archive, player->timeline);
}

bool rtk_player_load(rtk_player *player, const char *path, rtk_error *error) {
    if (player->match.session)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a saved game cannot be loaded in a match");
    beginning fresh = {.simulation = player->simulation};
    const bool is_begun = is_between_frames(player, error) && prepare(player, path, &fresh, error);
    if (is_begun) start_over(player, &fresh);
    rtk_snapshot_destroy(fresh.state);
    return is_begun;
}
