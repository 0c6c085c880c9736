/* The inside of a player. It owns its parts and calls them; none of them knows it.
 *
 *   start.c  frame.c  saves.c  finish.c    the steps of its life
 *   online.c, and below it joining.c       into a match and out of it
 *   hand_over.c  take_up.c                 from one version of the code to the next
 *   player.c                               what they share, and the calls that only read or note a wish
 *
 * The parts are playhead, pacer, simulation, held_input, seating, finder, archive, match, parting,
 * notices, progress and tie. */
#ifndef RETICK_SRC_PLAYER_H
#define RETICK_SRC_PLAYER_H

#include "player/archive.h"
#include "player/attachment.h"
#include "player/finder.h"
#include "player/held_input.h"
#include "player/match.h"
#include "player/notices.h"
#include "player/playhead.h"
#include "player/progress.h"
#include "player/seating.h"
#include "player/simulation.h"
#include "player/tie.h"

/* A state, with what it takes to go live from it. */
typedef struct {
    rtk_snapshot *state;
    int64_t tick;
    uint64_t seed; /* from which its constants were made */
    /* The one that it is of, if that has a heap, whose pointers fit no other. It lasts as long as this does.
     */
    rtk_world *world;
    rtk_seating seating;
} rtk_kept_state;

/* What a guest keeps until the host's state has replaced its own game. */
typedef struct {
    rtk_simulation simulation; /* for that state: the player's own, unless it is remade */
    bool is_remade;            /* from the host's seed */
    bool shares_constants;     /* making either simulation overwrites the other's */
    bool is_set_up_for_host;   /* the host's seed is the last that set-up ran with, for a replay */
    bool has_made_room;        /* the state is being loaded */
    uint32_t *timelines;       /* the count that leaves the old timeline out meanwhile, or NULL */
    rtk_kept_state replaced;
} rtk_joining;

typedef struct {
    bool is_from_options;    /* its end is that of the run */
    bool has_timeline;       /* the player's timeline is the session's */
    bool is_watched;         /* the checker and the recording have been moved to that timeline */
    bool has_desynced;       /* in this frame */
    rtk_error input_failure; /* of recording held input, whose callback cannot fail */
    rtk_joining joining;
    rtk_wait wait;

    rtk_ending ending; /* these two outlast the match */
    rtk_error why_ended;
} rtk_online;

/* Sees each tick just before it is left, when it has all its events. Giving false fails the frame. */
typedef struct {
    bool (*see)(void *user, rtk_error *error);
    void *user;
} rtk_onlooker;

struct rtk_player {
    rtk_player_desc desc; /* with every default filled in */
    rtk_notices notices;  /* the reporter in `desc` leads here */
    rtk_simulation simulation;
    rtk_timeline *timeline; /* in a match, the session's */
    uint32_t loads;
    rtk_kept_state before_load; /* with no state until there has been one */
    bool is_hosts_game; /* it came from a join, so `before_load` is the user's own and outlasts the next join
                         */

    rtk_playhead playhead;
    rtk_pacer pacer;
    rtk_direction paced; /* the motion that the pacer's debt is for */
    rtk_held_input held_input;
    rtk_seating seating;

    /* Anyone may move the timeline, so a travel is noticed by comparing it with these. */
    rtk_time seen_at;
    uint64_t seen_travels;
    int64_t left_at; /* the tick from which the user went travelling, or RTK_NO_TICK */

    rtk_recording *replay; /* NULL unless the timeline came from one */
    int64_t replay_end;    /* its last tick, or past a crash if it is incomplete; or RTK_NO_TICK */
    rtk_archive archive;
    rtk_checker *checker; /* NULL unless it is checking */
    rtk_finder finder;
    rtk_match match;
    rtk_online online;
    rtk_parting parting;
    rtk_attachment attachment;
    rtk_onlooker onlooker;
    rtk_tie tie;

    int64_t last_tick;      /* at which the run is over, or RTK_NO_TICK */
    int64_t final_seek;     /* where to travel then, or RTK_NO_TICK */
    bool keeps_no_evidence; /* of a finding of the checker, as in one run of thousands */
    bool is_in_frame;
    bool is_stopped, is_finished;
    bool has_failed;           /* at any time in the run, which may have gone on since */
    bool was_ended_by_failure; /* so the options for its end are not carried out */
    bool has_diverged;         /* other than as the present timeline's stats tell */
};

static inline int64_t rtk_player_tick(const rtk_player *player) {
    return rtk_timeline_tick(player->timeline);
}

static inline bool rtk_player_is_at_last_tick(const rtk_player *player) {
    return player->last_tick != RTK_NO_TICK && rtk_player_tick(player) >= player->last_tick;
}

/* A match is kept past its end only where that is the end of the run. */
static inline bool rtk_player_has_match_ended(const rtk_player *player) {
    return player->match.session && player->match.stats.phase == RTK_SESSION_ENDED;
}

/* Makes the run over where it is, with no final seek, as a divergence does. */
void rtk_player_end_at_divergence(rtk_player *player, const rtk_error *finding);
/* Deals with what the checker has said: a divergence ends the run and keeps evidence, and anything else
 * fails. */
bool rtk_player_heed_finding(rtk_player *player, const rtk_error *finding, rtk_error *error);
/* Makes a checker for `timeline` if the options ask for one, and otherwise gives NULL. */
bool rtk_player_make_checker(const rtk_player *player, rtk_timeline *timeline, rtk_checker **checker,
                             rtk_error *error);

/* Fails in a frame, or in a call from the timeline. `deed` completes "... only between the player's frames".
 */
bool rtk_player_is_between_frames(const rtk_player *player, const char *deed, rtk_error *error);

/* Keeps the present state, so that it can be loaded again. Destroy its snapshot even if this fails. */
bool rtk_player_keep_state(const rtk_player *player, rtk_kept_state *kept, rtk_error *error);
/* Makes these the player's own, and frees whatever neither of them needs. Each may be the one that it has. */
void rtk_player_replace_simulation(rtk_player *player, rtk_simulation simulation, rtk_kept_state before_load);
/* Completes the recording and drops the checker, for which the simulation must still have the timeline's
 * state. */
void rtk_player_stop_watching(rtk_player *player);
/* After that, destroys the timeline and goes live on another. */
void rtk_player_replace_timeline(rtk_player *player, rtk_timeline *timeline);
/* Goes live where the timeline is, with no memory of a travel or of held input. */
void rtk_player_start_afresh(rtk_player *player);
/* The recording goes on in a new file, if there was one. */
void rtk_player_record_again(rtk_player *player);
/* Under a loader, brings up to date what it takes to come back from a crash. */
void rtk_player_note_run(rtk_player *player);

/* Writes the present state as a saved game, with who is in it. */
bool rtk_player_write_save(const rtk_player *player, const char *path, bool replace, rtk_error *error);

/* Records each "PLACE=VALUE" of a list such as rtk_options.set. */
bool rtk_player_record_settings(rtk_player *player, const char *const *settings, rtk_error *error);

/* As rtk_seating_change(), here and now. */
bool rtk_player_reseat(rtk_player *player, rtk_sources wanted, rtk_error *error);

/* Takes the timeline's place as the one that no travel has led to. */
void rtk_player_mark_position(rtk_player *player);
/* Notices whether anyone has moved or edited the timeline since then. */
void rtk_player_notice_travel(rtk_player *player);

/* In the past, it starts a new future even at a tick that is final. */
bool rtk_player_record_here(rtk_player *player, rtk_event event, rtk_error *error);
/* Records the held input of everyone at this machine, where it has changed. Not in a match. */
bool rtk_player_record_held_input(rtk_player *player, rtk_error *error);

#endif
