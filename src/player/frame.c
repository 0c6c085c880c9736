/* One frame of a player: carry out the playhead's wishes, and then run the ticks that the clock says are due.
 * This is the only place where time moves for people; the runner and tml_loop both call it. */
#include "player/player.h"

#include "base/support.h"
#include "player/online.h"
#include "player/options.h"
#include "player/reload.h"
#include "recording/replay.h"
#include "timeline/operations.h"

/* A frame stops running ticks after this long, so that input and drawing are never starved. */
#define FRAME_WORK_NS (40 * RTK_MILLISECOND)
/* A seek's share of a frame. While scrubbing, a long one shows little more than its checkpoint, since the
 * next frame will have another target. */
#define SEEK_NS (25 * RTK_MILLISECOND)
#define PREVIEW_NS (2 * RTK_MILLISECOND)

/* About what a step backwards costs, with its share of refilling the cache. */
enum { TICKS_PER_STEP_BACK = 5 };

static int64_t now(const rtk_player *player) { return rtk_clock_now(&player->desc.clock); }

static bool ask_checker(rtk_player *player, rtk_error *error) {
    rtk_error finding;
    return rtk_checker_passed(player->checker, &finding) || rtk_player_heed_finding(player, &finding, error);
}

static inline bool heed_checker(rtk_player *player, rtk_error *error) {
    return !player->checker || ask_checker(player, error);
}

/* Travelling. */

static bool travel(rtk_player *player, int64_t tick, int64_t ns, rtk_error *error) {
    if (tick == rtk_player_tick(player)) return true;
    const bool succeeded =
        rtk_timeline_seek_for(player->timeline, tick, player->desc.options.headless ? INT64_MAX : ns, error);
    rtk_player_notice_travel(player);
    return succeeded;
}

/* It goes to the base, which is reached at once, and the rest of the way is an ordinary seek. */
static void switch_branch(rtk_player *player) {
    rtk_playhead *playhead = &player->playhead;
    rtk_error problem;
    playhead->wants_branch = false;
    if (!rtk_timeline_switch(player->timeline, playhead->branch, rtk_timeline_base(player->timeline),
                             &problem)) {
        rtk_report(&player->desc.reporter, &problem);
        playhead->target = RTK_NO_TICK;
        return;
    }
    rtk_player_notice_travel(player);
    if (playhead->replay_end != RTK_NO_TICK) playhead->replay_end = rtk_timeline_end(player->timeline);
}

/* Clears the target on reaching it. */
static bool approach_target(rtk_player *player, int64_t ns, rtk_error *error) {
    rtk_playhead *playhead = &player->playhead;
    if (playhead->wants_branch) switch_branch(player);
    if (playhead->target == RTK_NO_TICK) return true;

    const bool is_new = playhead->seek_began == RTK_NO_TICK,
               is_preview = is_new && playhead->hold == RTK_HOLD_SCRUB;
    playhead->target = RTK_MIN(playhead->target, rtk_timeline_end(player->timeline));
    if (!travel(player, playhead->target, is_preview && ns != INT64_MAX ? PREVIEW_NS : ns, error))
        return false;

    if (is_new) playhead->seek_began = rtk_player_tick(player);
    if (rtk_player_tick(player) == playhead->target) playhead->target = playhead->seek_began = RTK_NO_TICK;
    return true;
}

/* Ticking. */

static void tell_of_return(rtk_player *player) {
    rtk_player_notice_travel(player);
    const int64_t from = player->left_at;
    player->left_at = RTK_NO_TICK;
    if (from != RTK_NO_TICK && player->desc.resumed) player->desc.resumed(player->desc.user, from);
}

/* Pauses, or in a run that has an end makes this tick that end. */
static void stop_at_found_tick(rtk_player *player) {
    if (player->desc.options.headless || player->last_tick != RTK_NO_TICK)
        player->last_tick = rtk_player_tick(player);
    rtk_playhead_halt(&player->playhead);
    if (player->attachment.found) player->attachment.found(player->attachment.user, player->finder.place);
}

/* Runs the next tick, unless the finder or the checker stops play before it. */
static bool tick(rtk_player *player, rtk_error *error) {
    rtk_timeline *timeline = player->timeline;
    const int64_t left = rtk_player_tick(player);
    if (left == rtk_timeline_end(timeline) && left >= player->playhead.replay_end) {
        tell_of_return(player);
        if (!rtk_player_record_held_input(player, error)) return false;
    }

    bool is_found;
    if (!rtk_finder_watch(&player->finder, timeline, &is_found, error)) return false;
    if (is_found) stop_at_found_tick(player);
    if (!heed_checker(player, error)) return false;
    if (is_found || rtk_player_is_at_last_tick(player)) return true;

    if (player->onlooker.see && !player->onlooker.see(player->onlooker.user, error)) return false;
    if (!rtk_timeline_step(timeline, error)) return false;
    rtk_player_mark_position(player);
    if (!heed_checker(player, error)) return false;
    return !player->desc.final_effect_count ||
           rtk_timeline_finalize(timeline, rtk_player_tick(player) - 1, error);
}

/* A step past the end. What does not fit into this frame is left for the next. */
static bool make_new_ticks(rtk_player *player, rtk_error *error) {
    rtk_playhead *playhead = &player->playhead;
    if (!playhead->new_ticks) return true;

    const int64_t deadline = player->desc.options.headless ? INT64_MAX : now(player) + FRAME_WORK_NS;
    while (playhead->new_ticks > 0 && !rtk_player_is_over(player)) {
        playhead->new_ticks--;
        if (!tick(player, error)) return false;
        if (now(player) >= deadline) break;
    }
    if (rtk_player_is_over(player)) playhead->new_ticks = 0;
    return true;
}

static bool meet_wishes_at_target(rtk_player *player, rtk_error *error) {
    rtk_playhead *playhead = &player->playhead;
    if (playhead->wants_resume) {
        playhead->wants_resume = false;
        if (!rtk_timeline_resume(player->timeline, error)) return false;
        tell_of_return(player);
    }
    return make_new_ticks(player, error);
}

static bool play_backward(rtk_player *player, int64_t due, rtk_error *error) {
    rtk_playhead *playhead = &player->playhead;
    const int64_t step_ns = TICKS_PER_STEP_BACK * rtk_timeline_get_stats(player->timeline).tick_ns + 1,
                  affordable = RTK_MAX(FRAME_WORK_NS / step_ns, 1), present = rtk_player_tick(player),
                  first = RTK_CLAMP(playhead->rewind_limit, rtk_timeline_base(player->timeline), present),
                  tick = RTK_MAX(first, present - RTK_MIN(due, affordable));
    rtk_pacer_take(&player->pacer, due);
    if (!travel(player, tick, 4 * SEEK_NS, error)) return false;

    /* With no checkpoint near, as after a long jump, even one step back is a long seek. */
    if (rtk_player_tick(player) != tick) playhead->target = tick;
    if (tick == first && playhead->hold == RTK_HOLD_NONE) rtk_playhead_play(playhead, RTK_STILL);
    return true;
}

/* The game's callbacks may pause, seek or stop between any two ticks. */
static bool still_plays_forward(const rtk_player *player) {
    return !rtk_player_is_over(player) && player->playhead.target == RTK_NO_TICK &&
           rtk_playhead_motion(&player->playhead) == RTK_FORWARD;
}

static bool play_forward(rtk_player *player, int64_t due, rtk_error *error) {
    const int64_t deadline = due > 1 ? now(player) + FRAME_WORK_NS : 0;
    while (due-- > 0 && still_plays_forward(player)) {
        rtk_pacer_take(&player->pacer, 1);
        if (rtk_playhead_loop(&player->playhead)) return approach_target(player, SEEK_NS, error);
        if (!tick(player, error)) return false;
        rtk_playhead_note_arrival(&player->playhead);
        if (due > 0 && now(player) >= deadline) break;
    }
    return true;
}

static int64_t ticks_due(rtk_player *player, rtk_direction motion) {
    if (player->desc.options.headless) return 1;
    if (motion == player->paced) return rtk_pacer_due(&player->pacer, now(player), player->playhead.speed);

    /* On a display a change of motion shows at once, which also makes the previous tick valid for drawing. */
    rtk_pacer_reset(&player->pacer, now(player));
    player->paced = motion;
    return player->desc.sleeps_between_ticks ? 0 : 1;
}

/* The way to the tick of a run that was taken up. If new rules fail on it, the frame does not. */
static void catch_up(rtk_player *player, int64_t ns) {
    rtk_error failure;
    rtk_player_follow_catching_up(player, approach_target(player, ns, &failure) ? NULL : &failure);
}

static bool play_alone(rtk_player *player, rtk_error *error) {
    rtk_playhead *playhead = &player->playhead;
    rtk_player_notice_travel(player);
    if (player->tie.is_catching_up) {
        catch_up(player, SEEK_NS);
        return true;
    }

    /* All that follows would come to this. The ticks of a sweep can be shorter than the long way round. */
    if (player->desc.options.headless && !player->replay && rtk_playhead_only_plays(playhead))
        return tick(player, error);

    if (!approach_target(player, SEEK_NS, error)) return false;
    if (playhead->target == RTK_NO_TICK && !meet_wishes_at_target(player, error)) return false;
    if (rtk_playhead_is_on_the_way(playhead)) {
        player->paced = RTK_STILL;
        return true;
    }
    rtk_playhead_note_arrival(playhead);

    const rtk_direction motion = rtk_playhead_motion(playhead);
    const int64_t due = ticks_due(player, motion);
    if (motion == RTK_FORWARD && !play_forward(player, due, error)) return false;
    if (motion == RTK_BACKWARD && !play_backward(player, due, error)) return false;

    if (rtk_player_tick(player) == player->replay_end) rtk_recording_compare_present(player->replay);
    if (rtk_playhead_motion(playhead) == RTK_STILL) player->paced = RTK_STILL;
    return true;
}

/* With nobody to look at what went wrong, the run is over. Always false. */
static bool pause_after_failure(rtk_player *player, const rtk_error *cause, rtk_error *error) {
    rtk_notices_keep(&player->notices, cause);
    rtk_playhead_halt(&player->playhead);
    player->paced = RTK_STILL;
    player->has_failed = true;
    player->is_stopped |= player->desc.options.headless;
    player->was_ended_by_failure = player->is_stopped || rtk_player_has_match_ended(player);
    return rtk_fail_with(error, cause);
}

static bool play(rtk_player *player, rtk_error *error) {
    /* The checker is asked first too, in case drawing has changed the state. */
    if (!heed_checker(player, error)) return false;
    if (rtk_player_is_over(player)) return true;
    return (player->match.session ? rtk_online_play : play_alone)(player, error) &&
           heed_checker(player, error);
}

bool rtk_player_frame(rtk_player *player, rtk_error *error) {
    if (player->is_in_frame)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a player's callback cannot run a frame");
    rtk_parting_tend(&player->parting);

    rtk_error failure;
    if (player->tie.is_starting) rtk_player_end_start(player);
    rtk_player_note_run(player);
    player->is_in_frame = true;
    const bool succeeded = play(player, &failure);
    player->is_in_frame = false;
    if (!succeeded) pause_after_failure(player, &failure, error);

    if (player->tie.loader) rtk_player_serve_loader(player);
    return succeeded;
}

void rtk_player_idle(rtk_player *player, int64_t ns) {
    const rtk_playhead *playhead = &player->playhead;
    const bool is_being_moved = rtk_playhead_is_on_the_way(playhead) || playhead->hold == RTK_HOLD_SCRUB ||
                                player->seen_at.tick != rtk_player_tick(player);
    if (is_being_moved || player->match.session || rtk_playhead_motion(playhead) == RTK_FORWARD) return;
    /* Checkpoints are only a cache, and a tick that fails here will do so again when the user gets to it. */
    rtk_timeline_idle(player->timeline, ns, NULL);
}

bool rtk_player_arrive(rtk_player *player, rtk_error *error) {
    if (player->match.session || player->tie.is_starting) return true;
    if (!rtk_timeline_may_change(player->timeline, error)) return false;
    if (player->tie.is_catching_up) catch_up(player, INT64_MAX);

    rtk_error failure;
    if (!approach_target(player, INT64_MAX, &failure)) return pause_after_failure(player, &failure, error);
    return !player->playhead.wants_resume || rtk_timeline_resume(player->timeline, error);
}

bool rtk_player_record(rtk_player *player, rtk_event event, rtk_error *error) {
    if (player->tie.is_starting) return true;
    if (!rtk_player_arrive(player, error) || !rtk_player_record_here(player, event, error)) return false;
    if (!player->match.session) rtk_playhead_take_over(&player->playhead);
    return true;
}

bool rtk_player_open_match(rtk_player *player, const rtk_options *options, rtk_error *error) {
    if (player->tie.is_starting)
        return rtk_fail(error, RTK_ERROR_MISUSE,
                        "after a reload, no match can be opened before the first frame");
    if (player->match.session)
        return rtk_fail(error, RTK_ERROR_MISUSE, "leave this match before opening another");
    return rtk_player_is_between_frames(player, "a match can be opened", error) &&
           rtk_timeline_check_history(player->timeline, "open a match", error) &&
           rtk_options_check_match(options, error) && rtk_player_arrive(player, error) &&
           rtk_online_open(player, options, error);
}
