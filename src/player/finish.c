/* The end of a run: what the options ask for then, the exit status, and freeing. */
#include "player/player.h"

#include "base/support.h"
#include "player/online.h"
#include "recording/replay.h"

#include <stdio.h>

/* The last tick gets its input as any other did, so that its hash is the same in a longer run. */
static bool complete_last_tick(rtk_player *player, rtk_error *error) {
    if (player->online.has_timeline) return rtk_session_leave(player->match.session, error);
    if (player->match.session && !rtk_player_leave_match(player, error)) return false;

    const int64_t tick = rtk_player_tick(player);
    const bool is_new = tick == rtk_timeline_end(player->timeline) && tick > player->replay_end;
    const bool lacks_input = is_new && !rtk_player_has_found(player); /* the finder looks after the input */
    if (lacks_input && rtk_player_is_at_last_tick(player) && !rtk_player_record_held_input(player, error))
        return false;
    return rtk_timeline_finalize(player->timeline, tick, error);
}

static bool finish_checking(rtk_player *player, rtk_error *error) {
    rtk_error finding;
    return !player->checker || rtk_checker_finish(player->checker, &finding) ||
           rtk_player_heed_finding(player, &finding, error);
}

static bool print_last_line(rtk_player *player, rtk_error *error) {
    const rtk_options *options = &player->desc.options;
    const bool has_an_end = options->headless || options->has_ticks || player->last_tick != RTK_NO_TICK;
    uint64_t hash;
    if (!options->prints_results || !has_an_end) return true;
    if (!rtk_timeline_hash(player->timeline, &hash, error)) return false;
    printf("tick=%" PRId64 " hash=%016" PRIx64 "\n", rtk_player_tick(player), hash);
    fflush(stdout);
    return true;
}

static void compare_with_replay(const rtk_player *player) {
    if (player->replay) rtk_recording_compare_present(player->replay);
}

static bool conclude(rtk_player *player, rtk_error *error) {
    const rtk_options *options = &player->desc.options;
    if (!complete_last_tick(player, error)) return false;
    compare_with_replay(player);
    rtk_archive_close(&player->archive);

    if (player->final_seek != RTK_NO_TICK) {
        rtk_playhead_halt(&player->playhead);
        if (!rtk_timeline_seek(player->timeline, player->final_seek, error)) return false;
    }
    if (!finish_checking(player, error) ||
        !rtk_finder_finish(&player->finder, player->timeline, !options->verify, error))
        return false;
    if (*player->finder.place && player->attachment.found)
        player->attachment.found(player->attachment.user, player->finder.place);
    compare_with_replay(player);

    return print_last_line(player, error) &&
           (!options->save || rtk_player_write_save(player, options->save, options->force, error));
}

int rtk_player_finish(rtk_player *player) {
    rtk_error problem;
    const bool goes_on_elsewhere = player->tie.has_handed_over || rtk_tie_is_trial(&player->tie);
    if (!player->is_finished && !player->was_ended_by_failure && !goes_on_elsewhere &&
        !conclude(player, &problem)) {
        rtk_report(&player->desc.reporter, &problem);
        player->has_failed = true;
    }
    rtk_archive_close(&player->archive);
    player->is_finished = player->is_stopped = true;
    player->paced = RTK_STILL;

    if (player->has_failed || player->archive.has_lost_a_recording) return RTK_EXIT_FAILURE;
    return player->has_diverged || rtk_timeline_get_stats(player->timeline).diverged ? RTK_EXIT_DIFFERENCE
                                                                                     : RTK_EXIT_OK;
}

void rtk_player_destroy(rtk_player *player) {
    if (!player) return;
    assert(!player->attachment.user);
    rtk_tie_close(&player->tie);
    rtk_archive_close(&player->archive);
    rtk_checker_destroy(player->checker);
    rtk_online_close(player);
    rtk_parting_free(&player->parting);
    rtk_timeline_destroy(player->timeline);
    rtk_recording_close(player->replay);
    rtk_held_input_free(&player->held_input);
    rtk_player_replace_simulation(player, (rtk_simulation){0}, (rtk_kept_state){0});
    rtk_free(&player->desc.allocator, player, sizeof *player);
}
