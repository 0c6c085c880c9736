/* Saving and loading in the middle of a run. Loading begins a new timeline. All of that is made before the
 * old one ends, so that a failure loses nothing. The state that it replaces is kept, for an undo to load in
 * turn. */
#include "player/player.h"

#include "base/support.h"
#include "state/snapshot.h"
#include "timeline/operations.h"

typedef struct {
    rtk_simulation simulation; /* the player's own, unless the file's level came from another seed */
    bool is_remade;
    rtk_snapshot *state;
    rtk_seating seating;
    rtk_kept_state replaced;
    rtk_timeline *timeline;
    rtk_checker *checker;
} beginning;

static bool is_between_frames(const rtk_player *player, rtk_error *error) {
    return rtk_player_is_between_frames(player, "a game can be saved or loaded", error);
}

static bool may_load(const rtk_player *player, rtk_error *error) {
    if (player->match.session)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a saved game cannot be loaded in a match");
    return is_between_frames(player, error);
}

bool rtk_player_save(rtk_player *player, const char *path, rtk_error *error) {
    const char *replay = player->desc.options.replay;
    if (replay && rtk_file_is_same(path, replay))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a saved game cannot replace %s, which is being replayed",
                        path);
    return is_between_frames(player, error) && rtk_player_write_save(player, path, true, error);
}

static bool remake(const rtk_player *player, uint64_t seed, beginning *fresh, rtk_error *error) {
    fresh->is_remade = true;
    return rtk_simulation_make(&fresh->simulation, &player->desc, seed, error);
}

/* A heap's state is made again from what set-up left, so for it any other seed is another level. */
static bool has_other_level(const rtk_player *player, const rtk_recording *file) {
    const rtk_program program = rtk_recording_get_info(file).program;
    const rtk_simulation *own = &player->simulation;
    return rtk_game_takes_a_seed(&player->desc) && program.seed != own->seed &&
           strcmp(program.name, player->desc.name) == 0 &&
           (own->sim.heap || !rtk_recording_constants_match(file, &own->sim));
}

static bool take_file(const rtk_player *player, rtk_recording *file, beginning *fresh, rtk_error *error) {
    const rtk_player_desc *game = &player->desc;
    const rtk_program program = rtk_recording_get_info(file).program;
    if (has_other_level(player, file) && !remake(player, program.seed, fresh, error)) return false;

    fresh->seating = rtk_seating_of_file(&program, game);

    /* The old timeline still has charge, which would refuse a load. The caller puts its state back. */
    rtk_simulation unguarded = fresh->simulation;
    unguarded.sim.timelines = NULL;
    return rtk_simulation_load(&unguarded, game, file, error);
}

static bool take_kept_state(const rtk_player *player, const rtk_kept_state *kept, beginning *fresh,
                            rtk_error *error) {
    const bool has_other_seed = kept->seed != fresh->simulation.seed;
    if (kept->world) {
        if (has_other_seed) rtk_simulation_remake_constants(&player->desc, kept->seed);
        fresh->simulation = (rtk_simulation){rtk_world_sim(kept->world), kept->world, kept->seed};
    } else if (has_other_seed && !remake(player, kept->seed, fresh, error)) {
        return false;
    }

    fresh->seating = kept->seating;
    return rtk_snapshot_put_back(kept->state, &fresh->simulation.sim, error);
}

/* With no file, from the moment before the last load. */
static bool begin_from(const rtk_player *player, rtk_recording *file, beginning *fresh, rtk_error *error) {
    if (!(file ? take_file(player, file, fresh, error)
               : take_kept_state(player, &player->before_load, fresh, error)))
        return false;

    rtk_timeline_desc desc = rtk_simulation_timeline_desc(&fresh->simulation, &player->desc);
    desc.base_tick = file ? rtk_recording_get_info(file).base : player->before_load.tick;
    return rtk_snapshot_create(&player->desc.allocator, &fresh->state, error) &&
           rtk_snapshot_capture(fresh->state, &desc.sim, error) &&
           rtk_timeline_create(&desc, &fresh->timeline, error) &&
           rtk_player_make_checker(player, fresh->timeline, &fresh->checker, error);
}

static void abandon(const rtk_player *player, beginning *fresh) {
    rtk_timeline_destroy(fresh->timeline);
    if (fresh->is_remade) rtk_simulation_free(&fresh->simulation);
    if (fresh->simulation.seed != player->simulation.seed)
        rtk_simulation_remake_constants(&player->desc, player->simulation.seed);
}

/* The old timeline has yet to be closed on its state, so that is left as it was. */
static bool prepare(const rtk_player *player, rtk_recording *file, beginning *fresh, rtk_error *error) {
    const rtk_sim *sim = &player->simulation.sim;
    if (!rtk_player_keep_state(player, &fresh->replaced, error)) return false;

    const bool is_begun = begin_from(player, file, fresh, error);
    if (!is_begun) abandon(player, fresh);
    if (!rtk_snapshot_put_back(fresh->replaced.state, sim, NULL)) rtk_timeline_invalidate(player->timeline);
    return is_begun;
}

static void start_over(rtk_player *player, const beginning *fresh) {
    rtk_player_stop_watching(player);
    rtk_player_replace_timeline(player, fresh->timeline);
    rtk_player_replace_simulation(player, fresh->simulation, fresh->replaced);
    player->seating = fresh->seating;
    player->is_hosts_game = false;
    player->paced = RTK_STILL; /* the time that loading took is not owed */
    player->checker = fresh->checker;
    if (!rtk_snapshot_put_back(fresh->state, &player->simulation.sim, NULL))
        rtk_timeline_invalidate(player->timeline);
    rtk_player_record_again(player);
}

static bool load(rtk_player *player, rtk_recording *file, rtk_error *error) {
    beginning fresh = {.simulation = player->simulation};
    player->is_in_frame = true; /* so that the game's `progress` cannot run one, or load again */
    const bool is_begun = prepare(player, file, &fresh, error);
    player->is_in_frame = false;
    if (is_begun) start_over(player, &fresh);

    rtk_snapshot_destroy(fresh.state);
    if (!is_begun) rtk_snapshot_destroy(fresh.replaced.state);
    return is_begun;
}

bool rtk_player_load(rtk_player *player, const char *path, rtk_error *error) {
    if (player->tie.is_starting) return true;
    rtk_recording *file = NULL;
    const bool is_loaded = may_load(player, error) &&
                           rtk_recording_open(path, &player->desc.allocator, &file, error) &&
                           load(player, file, error);
    rtk_recording_close(file);
    return is_loaded;
}

bool rtk_player_undo_load(rtk_player *player, rtk_error *error) {
    if (!player->before_load.state) return rtk_fail(error, RTK_ERROR_MISUSE, "there is no load to undo");
    return may_load(player, error) && load(player, NULL, error);
}
