/* Making a player: choose the seed, make the simulation, and give it a timeline from a replay, a saved
 * game or nothing. A match then begins from that, as one from code would. */
#include "player/player.h"

#include "base/support.h"
#include "player/online.h"
#include "player/options.h"
#include "player/reload.h"
#include "timeline/operations.h"

#include <time.h>

static void fill_in_defaults(rtk_player_desc *desc) {
    if (!desc->name) desc->name = "game";
    if (!desc->tick_rate) desc->tick_rate = RTK_DEFAULT_TICK_RATE;
    if (!desc->local_players) desc->local_players = 1;
    if (!desc->max_players) desc->max_players = RTK_MAX_PLAYERS;
    desc->reporter = rtk_reporter_or_printer(desc->reporter, desc->name);
    rtk_options_set_implied(&desc->options);
}

static bool check_desc(const rtk_player_desc *desc, rtk_error *error) {
    if (!desc->setup == !desc->sim.tick)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the game needs either a setup function or a simulation");
    if (desc->tick_rate > RTK_MAX_TICK_RATE)
        return rtk_fail(error, RTK_ERROR_LIMIT, "%" PRIu32 " ticks a second are over the limit of %d",
                        desc->tick_rate, RTK_MAX_TICK_RATE);
    if (desc->local_players > RTK_MAX_PLAYERS || desc->max_players > RTK_MAX_PLAYERS)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a game cannot have more than %d players", RTK_MAX_PLAYERS);
    if ((desc->input || desc->autoplay || desc->bot) && (!desc->held_input || !desc->held_input->size))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a game with held input needs a held_input");
    if (desc->autoplay && desc->bot)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a game can have an autoplay or a bot, but not both");
    if (desc->options.autoplay && !desc->autoplay && !desc->bot)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "this game has no bot for --autoplay");
    return rtk_options_check(&desc->options, error);
}

/* `file` is the replay or the saved game, if there is one. */
static uint64_t choose_seed(const rtk_options *options, const rtk_recording *file) {
    if (file) return rtk_recording_get_info(file).program.seed;
    if (options->has_seed) return options->seed;
    return options->headless ? 1 : rtk_rng_split((uint64_t)time(NULL), (uint64_t)rtk_clock_now(NULL)) >> 32;
}

/* A replay. */

/* A search has to give its answer, so it does not play on into the crash. */
static void stop_short_of_the_crash(rtk_player *player, const rtk_recording_info *info) {
    player->last_tick = info->safe;
    rtk_tell(&player->desc.reporter, RTK_OK,
             "the search ends at tick %" PRId64 ", since what follows may crash again; --ticks goes further",
             info->safe);
}

/* Where a replay that nobody watches ends, and where one that someone does opens. */
static void aim_replay(rtk_player *player, const rtk_recording_info *info) {
    const rtk_options *options = &player->desc.options;
    rtk_playhead *playhead = &player->playhead;
    player->replay_end =
        info->end + (info->complete ? 0 : RTK_SECONDS_PAST_A_CRASH * (int64_t)info->program.tick_rate);
    playhead->replay_end = player->replay_end;
    if (options->has_ticks) return;

    if (options->headless || options->screenshot) {
        if ((options->find || options->find_last) && !options->verify && !info->complete) {
            stop_short_of_the_crash(player, info);
            return;
        }
        player->last_tick = options->has_seek && !options->verify ? info->base : player->replay_end;
        return;
    }
    playhead->stops_at_replay_end = true;
    if (options->has_seek || !info->complete)
        rtk_playhead_seek(playhead, options->has_seek ? options->seek : info->safe);
    player->final_seek = RTK_NO_TICK;
}

static bool verify_replay(rtk_player *player, rtk_error *error) {
    rtk_error outcome;
    if (!rtk_recording_verify(player->replay, &outcome)) {
        if (outcome.status != RTK_ERROR_DIVERGENCE) return rtk_fail_with(error, &outcome);
        rtk_player_end_at_divergence(player, &outcome);
    }
    const int64_t base = rtk_timeline_base(player->timeline), end = rtk_timeline_end(player->timeline);
    return rtk_timeline_seek(player->timeline, RTK_CLAMP(player->last_tick, base, end), error);
}

static bool start_replay(rtk_player *player, rtk_error *error) {
    const rtk_options *options = &player->desc.options;
    const rtk_recording_info info = rtk_recording_get_info(player->replay);
    if (options->has_seek && !options->has_ticks &&
        !rtk_timeline_check_reach(player->timeline, options->seek, "seek to", error))
        return false;
    if (!info.complete)
        rtk_tell(&player->desc.reporter, RTK_ERROR_DATA,
                 "%s is incomplete: it was cut short, or its program crashed, after tick %" PRId64,
                 options->replay, info.end);

    /* What the first run made final is not owed again, only played back. */
    if (player->desc.final_effect_count) rtk_timeline_assume_final(player->timeline, info.end - 1);
    aim_replay(player, &info);
    return !options->verify || verify_replay(player, error);
}

/* Any run. */

static bool check_saved_game(const rtk_options *options, const rtk_recording_info *info, rtk_error *error) {
    if (info->end > info->base)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "%s is a recording of %" PRId64 " ticks, not a saved game; use --replay",
                        options->load, info->end - info->base);
    if (options->has_ticks && options->ticks < info->base)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "--ticks %" PRId64 " is before tick %" PRId64 ", at which %s was saved",
                        options->ticks, info->base, options->load);
    return true;
}

static bool needs_history(const rtk_player *player) {
    const rtk_options *options = &player->desc.options;
    return !options->no_history || !options->headless || options->history_mib || options->record ||
           options->load || options->screenshot || options->check || options->has_seek ||
           options->find_last || options->host || options->join || player->tie.loader;
}

static bool make_timeline(rtk_player *player, rtk_recording *saved_game, rtk_error *error) {
    const rtk_player_desc *game = &player->desc;
    rtk_timeline_desc desc = rtk_simulation_timeline_desc(&player->simulation, game);
    if (player->replay) {
        rtk_wait wait = rtk_wait_of(game);
        rtk_recording_configure(player->replay, &(rtk_load_desc){.progress = rtk_wait_progress(&wait)});
        const bool is_made =
            rtk_recording_replay(player->replay, game->name, &desc, &player->timeline, error);
        rtk_recording_configure(player->replay, &(rtk_load_desc){0});
        return is_made;
    }

    if (saved_game) {
        const rtk_recording_info info = rtk_recording_get_info(saved_game);
        if (!check_saved_game(&game->options, &info, error) ||
            !rtk_simulation_load(&player->simulation, game, saved_game, error))
            return false;
        desc.base_tick = info.base;
    }
    return (needs_history(player) ? rtk_timeline_create
                                  : rtk_timeline_create_without_history)(&desc, &player->timeline, error);
}

static bool make_simulation_and_timeline(rtk_player *player, rtk_error *error) {
    const rtk_player_desc *game = &player->desc;
    const char *path = game->options.replay ? game->options.replay : game->options.load;
    rtk_recording *file = NULL;
    if (path && !rtk_recording_open(path, &game->allocator, &file, error)) return false;
    rtk_recording *saved_game = game->options.load ? file : NULL;
    if (game->options.replay) player->replay = file;
    if (file) {
        const rtk_program program = rtk_recording_get_info(file).program;
        player->seating = rtk_seating_of_file(&program, game);
    }

    const bool is_made =
        rtk_simulation_make(&player->simulation, game, choose_seed(&game->options, file), error) &&
        rtk_held_input_init(&player->held_input, game, &player->simulation.sim, error) &&
        make_timeline(player, saved_game, error);
    rtk_recording_close(saved_game);
    if (!is_made) return false;

    player->playhead = rtk_playhead_on(player->timeline);
    player->tie.ancestry.is_from_set_up =
        !path || (player->replay && rtk_timeline_base(player->timeline) == 0);
    return true;
}

/* So that a game has one way to learn of its players, in a match or not. */
static bool seat_local_players(rtk_player *player, rtk_error *error) {
    const rtk_sources local = rtk_seating_local(&player->seating, &player->desc);
    return player->match.session || player->replay || player->desc.options.load ||
           rtk_player_reseat(player, local, error);
}

static bool open_run(rtk_player *player, rtk_error *error) {
    const rtk_player_desc *desc = &player->desc;
    const rtk_options *options = &desc->options;
    if (!rtk_tie_open(&player->tie, error)) return false;
    if (!(rtk_tie_continues(&player->tie) ? rtk_player_take_up : make_simulation_and_timeline)(player, error))
        return false;

    player->pacer = (rtk_pacer){.rate = desc->tick_rate, .evens_out_jitter = !desc->sleeps_between_ticks};
    player->archive.program = (rtk_program){.name = desc->name,
                                            .build = desc->build,
                                            .tick_rate = desc->tick_rate,
                                            .seed = player->simulation.seed};
    if (player->replay) rtk_seating_learn(&player->seating, player->timeline);

    const bool is_watched = options->host || options->join
                                ? rtk_online_start(player, error)
                                : rtk_player_make_checker(player, player->timeline, &player->checker, error);
    if (!is_watched || !rtk_finder_init(&player->finder, options, &player->simulation.sim, error) ||
        (player->replay && !start_replay(player, error)))
        return false;
    rtk_player_mark_position(player);
    return true;
}

static bool allocate(const rtk_player_desc *given, rtk_player **result, rtk_error *error) {
    rtk_player_desc desc = *given;
    fill_in_defaults(&desc);
    *result = NULL;
    if (!check_desc(&desc, error)) return false;

    rtk_player *player = *result = rtk_allocate_zeroed(&desc.allocator, sizeof *player);
    if (!player) return rtk_fail_memory(error, "a player");
    player->desc = desc;
    player->notices = (rtk_notices){.listener = desc.reporter, .clock = desc.clock};
    player->desc.reporter = player->archive.reporter = rtk_notices_reporter(&player->notices);
    player->parting.allocator = desc.allocator;
    player->left_at = player->replay_end = RTK_NO_TICK;
    player->last_tick = desc.options.has_ticks ? desc.options.ticks : RTK_NO_TICK;
    player->final_seek = desc.options.has_seek ? desc.options.seek : RTK_NO_TICK;
    return true;
}

/* Under a loader there is always a recording, to come back from after a crash. */
static bool begin_recording(rtk_player *player, rtk_error *error) {
    const rtk_options *options = &player->desc.options;
    const rtk_tie *tie = &player->tie;
    rtk_archive *archive = &player->archive;
    archive->is_scratch = tie->loader && !options->record;
    if (rtk_tie_continues(tie)) {
        rtk_archive_record_taken_up(archive, player->timeline, tie->notes->recording);
        return true;
    }

    const bool is_begun =
        archive->is_scratch
            ? rtk_archive_record(archive, player->timeline, rtk_tie_file(tie, "run.rtk").text, true, error)
            : !options->record ||
                  rtk_archive_record(archive, player->timeline, options->record, options->force, error);
    return is_begun && seat_local_players(player, error) &&
           rtk_player_record_settings(player, options->set, error);
}

static bool begin_run(rtk_player *player, rtk_error *error) {
    if (rtk_tie_is_trial(&player->tie)) {
        rtk_player_run_trial(player);
        return true;
    }
    if (!begin_recording(player, error)) return false;
    rtk_player_note_run(player);
    return true;
}

bool rtk_player_create(const rtk_player_desc *desc, rtk_player **player, rtk_error *error) {
    const rtk_loader *loader = rtk_available_loader();
    rtk_error problem;
    const bool is_made =
        allocate(desc, player, &problem) && open_run(*player, &problem) && begin_run(*player, &problem);
    if (!is_made) {
        rtk_player_destroy(*player);
        *player = NULL;
    }

    if (loader && loader->created) loader->created(loader->user, is_made ? NULL : &problem);
    return is_made || rtk_fail_with(error, &problem);
}
