/* Writing a run into the loader's folder: the timeline as a piece, or as two that meet at the mark, and a
 * note of where the user is. The pieces before the timeline's own are never touched, so the run can go on. */
#include "player/reload.h"

#include "base/support.h"
#include "player/ghosts.h"
#include "recording/carry.h"

enum { GHOST_SECONDS = 4 };

/* A run that new rules have stopped on the way has not lost its place. */
static rtk_moment present_moment(const rtk_player *player) {
    const rtk_playhead *playhead = &player->playhead;
    if (player->tie.obstacle.status != RTK_OK) return player->tie.goal;

    /* Whoever would end a hold or a rewind goes with the old code. */
    const bool plays = playhead->hold == RTK_HOLD_NONE && playhead->direction == RTK_FORWARD;
    return (rtk_moment){.tick =
                            RTK_MIN(rtk_playhead_destination(playhead), rtk_timeline_end(player->timeline)),
                        .direction = plays ? RTK_FORWARD : RTK_STILL,
                        .wants_resume = playhead->wants_resume};
}

static bool save_piece(rtk_player *player, uint32_t number, rtk_piece piece, rtk_error *error) {
    const rtk_tie_path path = rtk_tie_piece(&player->tie, number);
    const rtk_file_desc file = {.path = path.text, .program = player->archive.program};
    remove(path.text);
    return rtk_timeline_save_piece(player->timeline, &file, piece, error);
}

/* The first mark, held to the ticks that these rules can reach; with none, the base. */
static int64_t marked_tick(const rtk_player *player, const rtk_run_note *note) {
    const int64_t base = rtk_timeline_base(player->timeline);
    const bool is_stuck = player->tie.obstacle.status != RTK_OK;
    const int64_t last = is_stuck ? rtk_player_tick(player) : note->moment.tick;
    return note->marks.is_set ? RTK_CLAMP(note->marks.first, base, last) : base;
}

/* Of the stretch that loops, or else of the seconds around the user's tick that the new code will run. */
static void keep_ghosts(rtk_player *player, const rtk_run_note *note, int64_t cut) {
    const int64_t mark = marked_tick(player, note);
    const bool loops = note->marks.last > mark;
    const int64_t reach = GHOST_SECONDS * (int64_t)player->desc.tick_rate, here = note->moment.tick;
    rtk_ghosts_write(player->timeline, loops ? mark : RTK_MAX(cut, here - reach),
                     loops ? note->marks.last : here + reach,
                     rtk_tie_file(&player->tie, RTK_GHOSTS_FILE).text);
}

static bool write_hand_over(rtk_player *player, bool is_final, rtk_error *error) {
    if (player->match.session)
        return rtk_fail(error, RTK_ERROR_MISUSE, "new code cannot be loaded during a match");

    rtk_run_notes *notes = player->tie.notes;
    rtk_run_note note = notes->running;
    note.moment = present_moment(player);
    note.seating = rtk_seating_now(&player->seating, &player->desc, player->timeline);
    notes->has_handed = false;

    const int64_t base = rtk_timeline_base(player->timeline),
                  cut = rtk_player_reloads_from_mark(player, &note) ? marked_tick(player, &note) : base;
    uint32_t *number = &note.ancestry.earlier_pieces;
    const bool is_cut = cut > base;
    const rtk_piece earlier = {.part = {RTK_LOG_BEFORE_CUT, cut}},
                    last = {.part = {is_cut ? RTK_LOG_FROM_CUT : RTK_LOG_WHOLE, cut}, .has_states = is_final};
    if (is_cut && !save_piece(player, (*number)++, earlier, error)) return false;
    if (!save_piece(player, *number, last, error)) return false;
    if (is_final) keep_ghosts(player, &note, cut);

    notes->handed = note;
    notes->has_handed = true;
    return true;
}

void rtk_player_serve_loader(rtk_player *player) {
    rtk_tie *tie = &player->tie;
    if (rtk_player_is_over(player)) return;
    if (rtk_player_tick(player) != tie->obstacle_tick) tie->obstacle.status = RTK_OK;
    const rtk_loader_wish wish = tie->loader->poll(tie->loader->user);
    if (wish == RTK_WISH_NOTHING) return;

    rtk_error problem;
    rtk_player_note_run(player);
    const bool is_final = wish == RTK_WISH_HAND_OVER,
               is_written = write_hand_over(player, is_final, &problem);
    if (is_written && is_final) tie->has_handed_over = player->is_stopped = true;
    rtk_player_note_run(player);
    tie->loader->answered(tie->loader->user, wish, is_written ? NULL : &problem);
}
