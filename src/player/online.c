/* A match has a timeline of its own, which the session makes: at once for a host, and for a guest when the
 * host's state has come. The player adopts it in place of its own, and keeps it when the match is over. */
#include "player/online.h"

#include "base/os.h"
#include "base/support.h"
#include "player/joining.h"
#include "timeline/operations.h"

/* Taking the match's timeline */

static void take_up_timeline(rtk_player *player) {
    player->online.has_timeline = true;
    player->playhead.speed = RTK_NORMAL_SPEED;
    player->playhead.is_locked = true;
    player->last_tick = RTK_NO_TICK; /* the session ends itself */
}

/* Brings the statistics up to date, which the game may read from a callback, and adopts the session's
 * timeline once it has one. */
static void follow_session(rtk_player *player) {
    const rtk_session *session = player->match.session;
    player->match.stats = rtk_session_get_stats(session);
    if (player->online.has_timeline || !rtk_session_timeline(session)) return;
    rtk_joining_complete(player);
    take_up_timeline(player);
}

static bool watch_again(rtk_player *player, rtk_error *error) {
    player->online.is_watched = true;
    rtk_player_record_again(player);
    return rtk_player_make_checker(player, player->timeline, &player->checker, error);
}

/* The session's callbacks */

static void hear_effect(void *user, const rtk_effect *effect) {
    rtk_player *player = user;
    if (player->match.session) follow_session(player);
    player->desc.effect(player->desc.user, effect);
}

static void record_input(void *user, uint32_t seat, int64_t tick) {
    rtk_player *player = user;
    follow_session(player);

    rtk_event event;
    if (rtk_held_input_sample(&player->held_input, 0, seat, player->simulation.seed, tick, &event))
        rtk_match_record(&player->match, event, &player->online.input_failure);
}

static void note_desync(void *user) { ((rtk_player *)user)->online.has_desynced = true; }

/* Getting in */

/* A host keeps its seat, if the match has so many. */
static uint32_t seat_as_host(const rtk_player *player) {
    const uint32_t seats = player->match.options.players;
    return player->seating.seat < (seats ? seats : player->desc.max_players) ? player->seating.seat : 0;
}

static bool begin_session(rtk_player *player, const rtk_simulation *simulation, rtk_error *error) {
    rtk_session_desc desc = {.timeline = rtk_simulation_timeline_desc(simulation, &player->desc),
                             .input = record_input,
                             .desynced = note_desync,
                             .state_arrives = rtk_joining_make_room,
                             .user = player,
                             .seed = simulation->seed,
                             .host_seat = seat_as_host(player),
                             .host_has_joined = true};
    desc.timeline.base_tick = rtk_player_tick(player);
    if (player->desc.effect) desc.timeline.effects = (rtk_listener){hear_effect, player};
    return rtk_match_begin(&player->match, desc, error);
}

/* The match begins from a state that has the host's player and no other. */
static bool host(rtk_player *player, rtk_error *error) {
    const rtk_sources own =
        player->match.options.spectate ? 0 : rtk_source_bit((int32_t)seat_as_host(player));
    if (!rtk_player_reseat(player, own, error) || !begin_session(player, &player->simulation, error))
        return false;

    /* Effects that wait for their tick to be final would be lost with the old timeline. */
    rtk_error problem;
    if (!rtk_timeline_finalize(player->timeline, rtk_player_tick(player), &problem))
        rtk_report(&player->desc.reporter, &problem);

    rtk_player_stop_watching(player);
    rtk_player_replace_timeline(player, rtk_session_timeline(player->match.session));
    player->seating = (rtk_seating){.at_base = own};
    take_up_timeline(player);
    return true;
}

static bool join(rtk_player *player, rtk_error *error) {
    player->online.joining.simulation = player->simulation;
    if (!begin_session(player, &player->simulation, error)) return false;

    /* The key of a hold may come up while the playhead is locked. */
    for (rtk_hold hold = RTK_HOLD_REWIND; hold <= RTK_HOLD_SCRUB; hold++)
        rtk_playhead_hold(&player->playhead, hold, false);
    player->playhead.is_locked = true;
    return true;
}

static bool open_match(rtk_player *player, const rtk_options *options, bool is_from_options,
                       rtk_error *error) {
    player->online = (rtk_online){.is_from_options = is_from_options, .wait = rtk_wait_of(&player->desc)};
    if (rtk_match_open(&player->match, &player->desc, &player->parting, options, error) &&
        (options->host ? host : join)(player, error)) {
        player->paced = RTK_STILL;
        return true;
    }
    rtk_match_close(&player->match);
    return false;
}

/* A guest learns the seed only from the host, and a level that was made from another one will not do. */
static bool needs_the_hosts_seed(const rtk_player *player) {
    const rtk_session_stats *stats = &player->match.stats;
    return stats->constants_differ && !player->online.has_timeline && !player->online.joining.is_remade &&
           stats->seed != player->simulation.seed &&
           (rtk_game_takes_a_seed(&player->desc) || player->simulation.sim.heap);
}

/* For a cause that the session knows nothing of. Always false. */
static bool fail_to_join(rtk_player *player, const rtk_error *cause) {
    player->online.ending = RTK_ENDING_FAILED;
    player->online.why_ended = *cause;
    return false;
}

static bool join_again(rtk_player *player, rtk_error *error) {
    const bool is_begun = rtk_joining_remake(player, player->match.stats.seed, error) &&
                          rtk_match_reopen(&player->match, error) &&
                          begin_session(player, &player->online.joining.simulation, error);
    rtk_joining_restore(player);
    return is_begun || fail_to_join(player, error);
}

/* `error` must not be NULL. */
static bool advance(rtk_player *player, rtk_error *error) {
    if (!rtk_joining_before_frame(player, error)) return fail_to_join(player, error);
    const bool is_advanced = rtk_match_advance(&player->match, error);
    follow_session(player);
    rtk_joining_after_frame(player);
    return is_advanced || (needs_the_hosts_seed(player) && join_again(player, error));
}

/* For a guest that draws no frames of its own. False if its user gives up. */
static bool show_replay(rtk_player *player) {
    const rtk_session_stats *stats = &player->match.stats;
    return !stats->is_replaying || rtk_wait_show(&player->online.wait, stats->progress);
}

bool rtk_online_start(rtk_player *player, rtk_error *error) {
    if (!open_match(player, &player->desc.options, true, error)) return false;
    while (!player->online.has_timeline) {
        rtk_error failure;
        rtk_parting_tend(&player->parting);
        if (!advance(player, &failure)) return rtk_fail_with(error, &failure);
        if (!show_replay(player)) return rtk_fail(error, RTK_ERROR_GAME, "the join was cancelled");
        rtk_thread_sleep(RTK_MILLISECOND);
    }
    player->loads = 0;
    return watch_again(player, error);
}

bool rtk_online_open(rtk_player *player, const rtk_options *options, rtk_error *error) {
    if (rtk_player_is_over(player))
        return rtk_fail(error, RTK_ERROR_MISUSE, "a match cannot begin once the run is over");
    return open_match(player, options, false, error) &&
           (!player->online.has_timeline || watch_again(player, error));
}

/* Getting out */

static void note_ending(rtk_player *player) {
    const rtk_session *session = player->match.session;
    if (player->online.ending != RTK_ENDING_NONE) return;
    player->online.ending = rtk_session_get_stats(session).ending;
    rtk_fail(&player->online.why_ended, RTK_ERROR_SYSTEM, "%s", rtk_session_why_ended(session));
}

/* The confirmed ticks are final, and those after them were only predicted. A new branch is open, and has none
 * of those; where there are none to leave behind, it takes a new tick. */
static bool open_the_present(rtk_timeline *timeline, rtk_error *error) {
    const uint32_t predicted = rtk_timeline_active_branch(timeline);
    if (!rtk_timeline_resume(timeline, error)) return false;
    if (rtk_timeline_active_branch(timeline) != predicted)
        return rtk_timeline_remove_branch(timeline, predicted, error);
    return !rtk_timeline_is_final(timeline, rtk_timeline_tick(timeline)) ||
           rtk_timeline_step(timeline, error);
}

static bool play_on_alone(rtk_player *player, int32_t seat, rtk_error *error) {
    const rtk_options *options = &player->desc.options;
    rtk_archive_close(&player->archive);
    player->online.has_timeline = player->was_ended_by_failure = false;
    player->last_tick = options->has_ticks ? options->ticks : RTK_NO_TICK;

    rtk_seating *seating = &player->seating;
    const bool is_open = open_the_present(player->timeline, error);
    rtk_seating_after_match(seating, player->timeline, seat);
    rtk_player_start_afresh(player);
    rtk_player_record_again(player);
    return is_open && rtk_player_reseat(player, rtk_seating_local(seating, &player->desc), error);
}

static bool go_back_to_own_game(rtk_player *player, rtk_error *error) {
    const bool is_unwatched = player->online.joining.has_made_room;
    rtk_online_close(player);
    player->playhead.is_locked = false;
    return !is_unwatched || watch_again(player, error);
}

static bool leave(rtk_player *player, rtk_error *error) {
    rtk_match *match = &player->match;
    const bool has_left = !match->session || rtk_session_leave(match->session, error);
    if (match->session) {
        follow_session(player);
        note_ending(player);
    }
    if (!player->online.has_timeline) return go_back_to_own_game(player, error);

    rtk_session_take_timeline(match->session);
    rtk_match_close(match);
    return play_on_alone(player, match->stats.player, has_left ? error : NULL) && has_left;
}

bool rtk_player_leave_match(rtk_player *player, rtk_error *error) {
    return rtk_player_is_between_frames(player, "a match can be left", error) &&
           (!player->match.session || leave(player, error));
}

void rtk_online_close(rtk_player *player) {
    rtk_match_close(&player->match);
    if (player->online.has_timeline)
        player->timeline = NULL;
    else
        rtk_joining_abandon(player);
    player->online.has_timeline = false;
}

/* A frame */

static void heed_desync(rtk_player *player) {
    player->has_diverged |= player->match.stats.desynced;
    if (player->online.has_desynced)
        rtk_archive_keep_evidence(&player->archive, player->timeline, RTK_EVIDENCE_DESYNC);
    player->online.has_desynced = false;
}

/* The session stays, for the end of the run, if the match was the options' or has reached their last tick. */
static bool ends_the_run(const rtk_player *player) {
    const rtk_options *options = &player->desc.options;
    const bool is_at_last_tick =
        player->online.has_timeline && options->has_ticks && rtk_player_tick(player) >= options->ticks;
    return player->online.is_from_options || is_at_last_tick;
}

/* `cause` is RTK_OK if the session has ended without failing. */
static bool end_match(rtk_player *player, const rtk_error *cause, rtk_error *error) {
    const bool is_fatal =
        cause->status != RTK_OK && cause->status != RTK_ERROR_DIVERGENCE && ends_the_run(player);
    note_ending(player);
    player->has_failed |= player->online.ending == RTK_ENDING_FAILED;
    if (is_fatal) return rtk_fail_with(error, cause);

    if (cause->status != RTK_OK) rtk_report(&player->desc.reporter, cause);
    return ends_the_run(player) || leave(player, error);
}

bool rtk_online_play(rtk_player *player, rtk_error *error) {
    rtk_online *online = &player->online;
    rtk_error outcome;
    const bool is_advanced = advance(player, &outcome);
    if (is_advanced) outcome.status = RTK_OK;

    const bool is_watched = !online->has_timeline || online->is_watched || watch_again(player, error);
    heed_desync(player);
    if (player->desc.options.headless) rtk_thread_sleep(RTK_MILLISECOND);
    if (player->desc.options.headless && player->match.stats.is_replaying)
        rtk_wait_report(&online->wait, player->match.stats.progress);

    const bool has_ended = !is_advanced || player->match.stats.phase == RTK_SESSION_ENDED;
    if ((has_ended && !end_match(player, &outcome, error)) || !is_watched) return false;

    const rtk_error input_failure = online->input_failure;
    online->input_failure.status = RTK_OK;
    return input_failure.status == RTK_OK || rtk_fail_with(error, &input_failure);
}
