/** @file
 * The player: time for people, in any loop. It runs a simulation at its tick rate, and plays, pauses, rewinds
 * and resumes it. It hosts and joins matches, and its options add a recording, a replay or the checker. It
 * needs no window.
 *
 * 1. Describe the game in an rtk_player_desc, and call rtk_player_create().
 * 2. In each frame call rtk_player_frame(), and then draw the state. Stop when rtk_player_is_over().
 * 3. Call rtk_player_finish(), and then rtk_player_destroy().
 *
 * debugger.h adds the keys, the bar and the overlay. All callbacks run on the caller's thread.
 */
#ifndef RETICK_PLAYER_H
#define RETICK_PLAYER_H

#include <retick/branches.h>
#include <retick/options.h>
#include <retick/session.h>
#include <retick/world.h>

RTK_BEGIN_

/** A program's exit status. */
enum { RTK_EXIT_OK, RTK_EXIT_DIFFERENCE, RTK_EXIT_FAILURE };

typedef struct rtk_player rtk_player;

typedef struct {
    const char *name;   /**< tells its recordings and matches from those of other programs; default "game" */
    const char *build;  /**< optional: a version or commit, noted in recordings */
    const char *rules;  /**< optional: a version. Peers with another are refused */
    uint32_t tick_rate; /**< ticks per second; default 60 */
    rtk_options options;
    void *user; /**< passed to the callbacks that take one */

    /** @name The simulation: either `setup` or `sim`
     * Constants and a heap may be made from the seed. `setup` or `seed` then runs again where a host or a
     * saved game has another seed, so it must leave the memory of earlier constants allocated.
     * @{ */
    /** Adds the rules and the first entities to a world that the player owns. See also rtk_world_fail(). */
    void (*setup)(rtk_world *world, void *user);
    rtk_box bounds; /**< that world's */
    rtk_jobs jobs;  /**< optional: that world's job system */
    /** A simulation that you own: a plain struct, or a world of your own making. */
    rtk_sim sim;
    /** Optional: gives `sim` its first state. */
    void (*seed)(void *state, uint64_t seed);
    /** @} */

    /** @name Held input
     * It is recorded when it changes, and again after any travel, so that no key sticks.
     * @{ */
    const rtk_type *held_input; /**< the event type that says what someone is doing */
    uint32_t local_players;     /**< default 1. In a match there is one, to whom `input` is told 0 */
    uint32_t max_players;       /**< in a match; default RTK_MAX_PLAYERS */
    /** Fills the zeroed `input` for someone at this machine, before each live tick. */
    void (*input)(void *user, uint32_t local_player, void *input);
    /** The same under the option `autoplay`, from its arguments alone. */
    void (*autoplay)(uint64_t seed, uint32_t source, int64_t tick, void *input);
    /** In place of `autoplay`, a bot that looks at the game: under that option it runs as `input` would. */
    void (*bot)(void *user, uint32_t local_player, void *input);
    /** Optional: whether `input` is so near the one that was last recorded that it need not be, as with a
     * stick's noise. Input that has gone back to all zeros is recorded even so. */
    bool (*is_same_input)(const void *recorded, const void *input);
    /** @} */

    /** Optional: runs when play goes live again after travelling from the tick `from`. It may record events.
     */
    void (*resumed)(void *user, int64_t from);
    /** Optional: hears effects, as rtk_timeline_desc.effects does. It must not record or edit. */
    void (*effect)(void *user, const rtk_effect *effect);
    /** As in rtk_timeline_desc. With any of these, the player makes each tick final as it is left. */
    const rtk_type *const *final_effects;
    size_t final_effect_count;

    /** Optional: runs many times a second while rtk_player_create() or rtk_player_load() replays a heap's
     * past, with the share that is done. It must not use the player or the state. Giving false cancels that
     * call. Without it, the reporter gets a line now and then. */
    bool (*progress)(void *user, float share);

    /** The loop sleeps until rtk_player_next_tick_time(), and is not paced by a display. */
    bool sleeps_between_ticks;
    bool allow_other_constants; /**< a saved game loads even if its level has been patched since */
    bool allow_nan;             /**< the option `check` does not report a NaN in the state */
    rtk_allocator allocator;
    rtk_clock clock;
    rtk_reporter reporter; /**< hears warnings, findings and news. The default prints them after `name` */
} rtk_player_desc;

/** Makes the simulation and its timeline, and opens what the options name. A guest waits here for the host's
 * state. Fails on a bad descriptor, options that do not go together, a failed set-up, or a file or host that
 * is refused. */
RTK_API bool rtk_player_create(const rtk_player_desc *desc, rtk_player **player, rtk_error *error);

/** Moves time as was asked, and runs the ticks that are due, for at most about 40 ms; a match's rollback is
 * never cut short. If a tick or an event fails, so does this: the player is then paused at the last good
 * state, and can still travel. */
RTK_API bool rtk_player_frame(rtk_player *player, rtk_error *error);

/** Optional: spends up to `ns` that the frame has left on checkpoints, so that reverse play stays even. */
RTK_API void rtk_player_idle(rtk_player *player, int64_t ns);

/** True once there is no more to run: at the last tick of the options, after a finding of the checker, when
 * a match of the options has ended, after rtk_player_stop(), or after a failure when headless. */
RTK_API bool rtk_player_is_over(const rtk_player *player);
/** Makes the run over. From a callback, it also ends the frame after the tick in hand. */
RTK_API void rtk_player_stop(rtk_player *player);

/** Ends the run: leaves the match, completes the recording, and carries out the options `seek`, `find_last`,
 * `check` and `save`. The reporter hears of what fails. Gives RTK_EXIT_FAILURE if anything has failed in the
 * whole run, RTK_EXIT_DIFFERENCE if the simulation has diverged, and otherwise RTK_EXIT_OK. The state can
 * still be drawn. */
RTK_API int rtk_player_finish(rtk_player *player);
/** Frees the player, and the world that it made. Destroy its debugger first. After a match, it waits up
 * to 1.5 s for the others to hear of the leaving. NULL is fine. */
RTK_API void rtk_player_destroy(rtk_player *player);

/** @name Reading
 * @{ */

/** NULL unless the player made it, with `setup`. It lasts until rtk_player_status.loads changes. */
RTK_API rtk_world *rtk_player_world(const rtk_player *player);
/** To read, and for branches, bookmarks and edits. A seek made on it directly blocks the frame. It lasts
 * until rtk_player_status.loads changes. */
RTK_API rtk_timeline *rtk_player_timeline(const rtk_player *player);
/** The source of a local player's events, or -1 if it has none. That is its own number, until a match has
 * given the first one a seat. After the match the others have the seats that follow. */
RTK_API int32_t rtk_player_source(const rtk_player *player, uint32_t local_player);
/** For drawing: how far time has gone from the previous tick, 0, to the present one, 1. */
RTK_API float rtk_player_fraction(const rtk_player *player);
/** The time on its clock at which the next tick falls due, or INT64_MAX while paused. */
RTK_API int64_t rtk_player_next_tick_time(const rtk_player *player);

typedef enum {
    RTK_MODE_LIVE,     /**< new ticks are being made */
    RTK_MODE_PAUSED,   /**< also in a match that waits for players, and while joining one */
    RTK_MODE_PLAYBACK, /**< the past plays as it was recorded */
    RTK_MODE_REVERSE
} rtk_mode;

/** What overrides play for as long as a key or button is held. */
typedef enum {
    RTK_HOLD_NONE,
    RTK_HOLD_REWIND,
    RTK_HOLD_FORWARD, /**< plays back, but not past the end */
    RTK_HOLD_SCRUB    /**< stands still, while rtk_player_seek() follows a slider */
} rtk_hold;

/** A marked tick, or a stretch that loops. A live reload keeps the state at `first`, and runs the new code
 * from there, unless the game has a heap. Zero is no mark. */
typedef struct {
    bool is_set;
    int64_t first;
    int64_t last; /**< if it is after `first`, play that reaches it goes back there */
} rtk_marks;

typedef struct {
    rtk_mode mode;
    float speed;     /**< a multiple of real time, from 1/8 to 16, whatever the mode */
    int64_t tick;    /**< the one that it is at, or on the way to */
    uint32_t branch; /**< the same */
    bool is_seeking;
    float seek_progress; /**< from 0 to 1 */
    rtk_hold hold;
    bool resumes_after_hold;
    bool is_replay; /**< the timeline came from a recording */
    /** Counts new timelines: one for each saved game, and each match opened since the start. */
    uint32_t loads;
    uint32_t tick_rate;
    uint64_t seed;
    /** The source of this machine's first player: 0, or in and after a match its seat. -1 while it watches
     * one, or waits for its seat. */
    int32_t seat;
    /** How the match stands, or NULL if there is none. It lasts as long as the player. */
    const rtk_session_stats *match;
    uint16_t port; /**< on which the match is hosted, or 0 */
    /** Why the last match has ended, or could not be joined. It stays until another is opened. */
    rtk_ending ending;
    const char *why_ended; /**< the same as a sentence, or "" */
    /** The latest problem that was reported or that failed a frame, for a few seconds; otherwise NULL. */
    const char *problem;
    bool is_held_up; /**< the match has waited for someone's input for over half a second */
    rtk_marks marks;
} rtk_player_status;

/** Cheap enough for every frame. */
RTK_API rtk_player_status rtk_player_get_status(const rtk_player *player);
/** @} */

/** @name Moving time
 * These note a wish, which the next frame carries out. In a match they do nothing.
 * @{ */

/** Plays at a multiple of real time, which is held to 1/8 to 16. Negative is backwards, and 0 pauses. The
 * past plays as it was recorded, and goes live at its end. */
RTK_API void rtk_player_play(rtk_player *player, float speed);
/** Changes the speed alone, also while paused. */
RTK_API void rtk_player_set_speed(rtk_player *player, float speed);
/** Keeps reverse play and RTK_HOLD_REWIND from going back past `tick`: they stop there as they do at the
 * timeline's first tick. Seeks and steps are not limited. A limit of 0, or loading a game, lifts it. */
RTK_API void rtk_player_limit_rewind(rtk_player *player, int64_t tick);
/** Pauses, and travels to `tick`, held to the timeline's range. A long way takes several frames. */
RTK_API void rtk_player_seek(rtk_player *player, int64_t tick);
/** Pauses, and moves by so many ticks. Past the end it makes new ones. A long way takes several frames. */
RTK_API void rtk_player_step(rtk_player *player, int32_t ticks);
/** As rtk_player_seek(), on another branch. The reporter hears if that fails. */
RTK_API void rtk_player_switch(rtk_player *player, uint32_t branch, int64_t tick);
/** Goes live at normal speed from the current tick, or from where a seek in progress ends. */
RTK_API void rtk_player_resume(rtk_player *player);
/** Begins or ends a hold. When the last one ends, a game that was live goes live from where it now is. */
RTK_API void rtk_player_hold(rtk_player *player, rtk_hold hold, bool is_held);
/** Replaces the marks, held to the timeline's range. A stretch plays back its inputs again and again, until
 * rtk_player_resume() leaves only its first mark. Loading a game or opening a match clears them. */
RTK_API void rtk_player_mark(rtk_player *player, rtk_marks marks);
/** @} */

/** Completes a seek that is in progress, however long that takes. Fails if a tick does. */
RTK_API bool rtk_player_arrive(rtk_player *player, rtk_error *error);

/** Records an event now, or where a seek in progress ends, which it waits for. In the past this starts a new
 * future. Fails as rtk_timeline_record() does. In a match it does nothing until play is live and this machine
 * has a seat. */
RTK_API bool rtk_player_record(rtk_player *player, rtk_event event, rtk_error *error);

/** Between frames: writes the state as a saved game, replacing the file. If that fails, the file is as it
 * was. */
RTK_API bool rtk_player_save(rtk_player *player, const char *path, rtk_error *error);
/** Between frames: goes live from a saved game, on a new timeline. Nobody joins again, and the other players
 * of a match that it was saved in leave. If the file is refused, as it is in a match, play goes on as it was.
 */
RTK_API bool rtk_player_load(rtk_player *player, const char *path, rtk_error *error);
/** Loads the state that the last load replaced, in the same way, so a second call brings the saved game back.
 * Joining a match from code counts as a load. Fails if nothing has been loaded, or in a match. */
RTK_API bool rtk_player_undo_load(rtk_player *player, rtk_error *error);

/** @name Matches
 * Call these between frames, which on the runner means from `handle` or `frame`. None of them waits, except
 * that hosting on the port of a match that was just left waits until its guests have heard of that.
 * @{ */

/** Hosts or joins a match, as the match members of `options` say. It copies their texts.
 *
 * A host begins from the present state, keeps its seat, and any other players in that state leave. A guest's
 * own game stands still until the host's state replaces it, and goes on if the join fails. However the match
 * ends, the player then does as in rtk_player_leave_match(), and no frame fails for it.
 *
 * Fails in a match, on options that do not go together, or a socket that cannot be opened. */
RTK_API bool rtk_player_open_match(rtk_player *player, const rtk_options *options, rtk_error *error);
/** Plays on alone from the last confirmed tick, with the match as its past. The other players leave, and this
 * one keeps its seat as its source. It also cancels a join, and does nothing if there is no match. If a tick
 * or an event fails, so does this, and the match is left even so. */
RTK_API bool rtk_player_leave_match(rtk_player *player, rtk_error *error);
/** The match's session, or NULL. It is for rtk_session_get_peers(), rtk_session_start(), rtk_session_kick()
 * and rtk_session_key(), and lasts until the next frame, or until the match is left. */
RTK_API rtk_session *rtk_player_session(const rtk_player *player);
/** @} */

/** As rtk_sim_event(), for the player's simulation. */
#define rtk_player_event(player, T, source, ...) \
    rtk_sim_event(rtk_timeline_sim(rtk_player_timeline(player)), T, source, __VA_ARGS__)

RTK_END_
#endif
