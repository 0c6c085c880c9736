/* Beginning from a run that other code has handed over, or that has crashed. The new timeline gets the whole
 * log at once. The way to the run's tick is then an ordinary seek, which frames carry out in slices. */
#include "player/reload.h"

#include "base/support.h"
#include "recording/carry.h"

/* So that a trial runs the rules even where the mark is at the last tick. */
enum { TRIAL_TICKS_PAST_THE_END = 8 };

typedef RTK_ARRAY(rtk_recording *) recordings;

/* Takes from the options what only the first version of the code carries out. */
static void drop_beginning(rtk_player *player) {
    rtk_player_desc *desc = &player->desc;
    desc->options.load = desc->options.replay = desc->options.host = desc->options.join = NULL;
    desc->options.verify = false;
    if (!desc->options.has_ticks) player->final_seek = RTK_NO_TICK;
    if (!rtk_tie_is_trial(&player->tie)) return;

    desc->options = (rtk_options){.headless = true, .threads = desc->options.threads};
    desc->effect = NULL;
    desc->final_effect_count = 0;
}

static bool open_file(const rtk_player *player, const char *path, recordings *files, rtk_error *error) {
    const rtk_allocator *allocator = &player->desc.allocator;
    rtk_recording *file;
    if (!rtk_recording_open(path, allocator, &file, error)) return false;
    if (rtk_array_push(allocator, files, file)) return true;
    rtk_recording_close(file);
    return rtk_fail_memory(error, "a run's inputs");
}

/* From a mark that is the last piece alone. */
static bool open_pieces(const rtk_player *player, const rtk_run_note *note, recordings *files,
                        rtk_error *error) {
    const uint32_t last = note->ancestry.earlier_pieces;
    for (uint32_t number = rtk_player_reloads_from_mark(player, note) ? last : 0; number <= last; number++)
        if (!open_file(player, rtk_tie_piece(&player->tie, number).text, files, error)) return false;
    return true;
}

/* So that a heap's long past is not taken for a hang. */
static bool show_trial_is_alive(void *user, int64_t done, int64_t total) {
    (void)done, (void)total;
    const rtk_loader *loader = user;
    if (loader->progressed) loader->progressed(loader->user);
    return true;
}

static bool carry(rtk_player *player, const rtk_carriage *carriage, rtk_error *error) {
    rtk_wait wait = rtk_wait_of(&player->desc);
    const rtk_progress progress = rtk_tie_is_trial(&player->tie)
                                      ? (rtk_progress){show_trial_is_alive, player->tie.loader}
                                      : rtk_wait_progress(&wait);
    const rtk_timeline_desc desc = rtk_simulation_timeline_desc(&player->simulation, &player->desc);

    rtk_recording_configure(carriage->pieces[0], &(rtk_load_desc){.progress = progress});
    const bool is_carried = rtk_timeline_carry(carriage, &desc, &player->timeline, error);
    rtk_recording_configure(carriage->pieces[0], &(rtk_load_desc){0});
    return is_carried;
}

static bool make_timeline(rtk_player *player, rtk_run_note *note, const recordings *files, bool has_crashed,
                          rtk_error *error) {
    const rtk_recording_info first = rtk_recording_get_info(files->items[0]);
    const int64_t safe_end = has_crashed ? note->moment.tick : INT64_MAX;
    note->moment.tick = RTK_MAX(note->moment.tick, first.base);

    const bool is_trial = rtk_tie_is_trial(&player->tie);
    if (!is_trial) player->tie.notes->accepted_losses = 0;
    const rtk_carriage carriage = {.pieces = files->items,
                                   .count = files->count,
                                   .loads_state = has_crashed || rtk_player_reloads_from_mark(player, note) ||
                                                  !note->ancestry.is_from_set_up,
                                   .least_end = note->moment.tick,
                                   .safe_end = safe_end,
                                   .accepted_losses = is_trial ? &player->tie.notes->accepted_losses : NULL};
    return rtk_held_input_init(&player->held_input, &player->desc, &player->simulation.sim, error) &&
           carry(player, &carriage, error);
}

static void return_to(rtk_player *player, const rtk_run_note *note) {
    rtk_playhead *playhead = &player->playhead;
    *playhead = rtk_playhead_on(player->timeline);
    playhead->target = note->moment.tick;
    playhead->direction = note->moment.direction;
    playhead->wants_resume = note->moment.wants_resume;
    playhead->speed = note->speed;
    playhead->marks = note->marks;
    playhead->replay_end = note->replay_end;
    playhead->stops_at_replay_end = note->replay_end > note->moment.tick;

    player->seating = note->seating;
    rtk_seating_learn(&player->seating, player->timeline);
    /* What the old code made final is not owed again. */
    const int64_t final =
        RTK_CLAMP(note->final, note->moment.tick - 1, rtk_timeline_end(player->timeline) - 1);
    if (player->desc.final_effect_count) rtk_timeline_assume_final(player->timeline, final);

    rtk_tie *tie = &player->tie;
    tie->ancestry = note->ancestry;
    tie->goal = note->moment;
    tie->playhead = *playhead;
    tie->playhead.branch = rtk_timeline_active_branch(player->timeline);
    tie->is_starting = tie->is_catching_up = true;
}

bool rtk_player_take_up(rtk_player *player, rtk_error *error) {
    rtk_tie *tie = &player->tie;
    const bool has_crashed = tie->beginning == RTK_BEGIN_AFTER_CRASH;
    if (!(has_crashed ? tie->notes->has_run : tie->notes->has_handed))
        return rtk_fail(error, RTK_ERROR_MISUSE, "there is no run to take up in %s", tie->loader->folder);

    drop_beginning(player);
    rtk_run_note note = has_crashed ? tie->notes->running : tie->notes->handed;
    if (has_crashed) note.moment = (rtk_moment){.tick = note.moment.tick, .direction = RTK_STILL};

    if (!rtk_simulation_make(&player->simulation, &player->desc, note.seed, error)) return false;
    const bool is_from_mark = rtk_player_reloads_from_mark(player, &note);

    recordings files = {0};
    const bool is_made = (has_crashed ? open_file(player, tie->notes->recording, &files, error)
                                      : open_pieces(player, &note, &files, error)) &&
                         make_timeline(player, &note, &files, has_crashed, error);
    if (is_made) {
        if (!has_crashed && !is_from_mark) note.ancestry.earlier_pieces = 0;
        return_to(player, &note);
        if (!has_crashed)
            tie->old_future = rtk_old_future_of(files.items[--files.count], player->timeline, is_from_mark);
    }

    for (size_t i = 0; i < files.count; i++) rtk_recording_close(files.items[i]);
    rtk_array_free(&player->desc.allocator, &files);
    return is_made;
}

void rtk_player_run_trial(rtk_player *player) {
    rtk_tie_observe(&player->tie, player->timeline);
    bool runs = rtk_timeline_seek(player->timeline, rtk_timeline_end(player->timeline), NULL);
    for (int i = 0; runs && i < TRIAL_TICKS_PAST_THE_END; i++)
        runs = rtk_timeline_step(player->timeline, NULL);
    player->is_stopped = true;
}

void rtk_player_end_start(rtk_player *player) {
    rtk_tie *tie = &player->tie;
    tie->is_starting = false;
    player->playhead = tie->playhead;
    player->playhead.wants_branch = tie->playhead.branch != rtk_timeline_active_branch(player->timeline);
}

/* The failed slice has gone back to where it began. */
static void stop_before_failure(rtk_player *player, const rtk_error *cause) {
    rtk_tie *tie = &player->tie;
    rtk_playhead_halt(&player->playhead);
    rtk_timeline_seek(player->timeline, RTK_MAX(tie->furthest_tick, rtk_player_tick(player)), NULL);
    rtk_player_notice_travel(player);

    tie->obstacle_tick = rtk_player_tick(player);
    rtk_fail(&tie->obstacle, cause->status, "stopped at tick %" PRId64 ", with the later inputs kept: %s",
             tie->obstacle_tick, cause->message);
    rtk_report(&player->notices.listener, &tie->obstacle);
    player->has_failed |= player->desc.options.headless;
    player->is_stopped |= player->desc.options.headless;
}

void rtk_player_follow_catching_up(rtk_player *player, const rtk_error *failure) {
    rtk_tie *tie = &player->tie;
    if (failure) stop_before_failure(player, failure);
    if (player->playhead.target != RTK_NO_TICK) return;

    tie->is_catching_up = false;
    player->left_at = RTK_NO_TICK; /* the user has not travelled */
    rtk_old_future_conclude(&tie->old_future, player->timeline);
    if (!*tie->old_future.verdict.message) return;
    rtk_report(&player->notices.listener, &tie->old_future.verdict);
    rtk_notices_keep_news(&player->notices, tie->old_future.verdict.message);
}
