/** @file
 * Rollback multiplayer. A session runs a timeline in step with other machines: a player's events apply at
 * once, and those that arrive late are inserted into the past.
 *
 * Each machine is a peer. One peer is the host: it relays all events, and decides the tick of each join and
 * leave. The others are its guests. A peer that plays has a seat, whose number is the source of its events.
 *
 * To play a match:
 * 1. Make a transport, such as with rtk_udp_create().
 * 2. Call rtk_session_create().
 * 3. Call rtk_session_advance() every frame, and rtk_session_record() from the `input` callback.
 * 4. Call rtk_session_destroy(), and then destroy the transport.
 *
 * A session is used from one thread.
 */
#ifndef RETICK_SESSION_H
#define RETICK_SESSION_H

#include <retick/timeline.h>
#include <retick/transport.h>

RTK_BEGIN_

enum {
    RTK_MAX_TICK_BYTES = 512, /**< of one player's events in one tick, counting 8 more for each */
    RTK_MAX_INPUT_DELAY = 30,
    RTK_MAX_PREDICTION = 120,
    RTK_SESSION_KEY_SIZE = 24
};

typedef struct rtk_session rtk_session;

typedef struct {
    rtk_transport transport;
    bool is_host;
    bool is_spectator; /**< takes no seat */
    /** With a key, which all must share, packets are encrypted and authenticated. A host that has none, on a
     * transport that is public, makes one: see rtk_session_key(). */
    const char *key;
    /** A guest is refused unless these, the field tables and the constant regions are the host's. */
    const char *program, *rules;
    uint32_t tick_rate; /**< default 60 */
    /** For the session's timeline. A guest's state is replaced by the host's. The clock also paces the ticks,
     * and the reporter is also told, with RTK_OK, who joins and leaves. */
    rtk_timeline_desc timeline;

    /** Runs before each tick in which this peer plays, to call rtk_session_record(). */
    void (*input)(void *user, uint32_t player, int64_t tick);
    /** Optional: runs for each of the first 8 desyncs, while the timeline still leads there. A host's
     * reporter is told what differs. */
    void (*desynced)(void *user);
    void *user;
    uint32_t input_delay; /**< ticks before this player's events apply. More makes others roll back less */
    int64_t last_tick;    /**< optional: it ends once this tick, or the host's, is confirmed */

    /** @name Settings that only the host's descriptor gives
     * @{ */
    uint32_t seats;      /**< default 2 */
    uint32_t wait_for;   /**< players to wait for before the first tick; default 2 */
    uint32_t prediction; /**< most ticks that a peer runs past the confirmed one; default half a second's */
    uint64_t seed;       /**< only passed on to the guests, in their statistics */
    const rtk_type *held_input; /**< optional: an event that is recorded, zeroed, for a player who leaves */
    bool admits_anyone;         /**< makes no key, even on a public transport */
    /** @} */
} rtk_session_desc;

typedef enum {
    RTK_SESSION_CONNECTING, /**< a guest with no timeline yet */
    RTK_SESSION_WAITING,    /**< for players */
    RTK_SESSION_PLAYING,
    RTK_SESSION_ENDED /**< at `last_tick`, or since the host has left. The state is a confirmed one */
} rtk_session_phase;

typedef struct {
    rtk_session_phase phase;
    int32_t player;    /**< this peer's seat, or -1 */
    uint32_t peers;    /**< open connections: the host's guests, or 1 for a guest */
    uint64_t seed;     /**< the host's, even after a refusal */
    int64_t confirmed; /**< the last tick for which all events are known */
    float fraction;    /**< of the next tick's time that has passed */
    bool stalled;      /**< it waits for others' events, since it may predict no further */
    bool desynced;     /**< this peer has found a desync with another */
    int64_t ping_ns;   /**< to the host; for the host, the longest */
    uint32_t rollback; /**< the deepest in the last second, in ticks */
    uint32_t sent_per_second, received_per_second; /**< bytes, without the transport's headers */
    uint64_t sent, received;                       /**< bytes in all */
    /** A guest's constant regions are not the host's, so it is refused. If the game makes them from a seed,
     * it can build them again from `seed` and join anew. */
    bool constants_differ;
} rtk_session_stats;

/** Starts to host, or to join. It never waits: rtk_session_advance() does the rest. Fails on a bad
 * descriptor, or if memory runs out. The transport must outlive the session. */
RTK_API bool rtk_session_create(const rtk_session_desc *desc, rtk_session **session, rtk_error *error);
/** Leaves, and frees the session and its timeline. NULL is fine. */
RTK_API void rtk_session_destroy(rtk_session *session);

/** Call it every frame, or more often: it receives, rolls back, runs the ticks that are due, and sends. It
 * fails if this peer is refused, dropped or cut off, or with RTK_ERROR_DIVERGENCE if it is a guest that has
 * desynced. The session has then ended. */
RTK_API bool rtk_session_advance(rtk_session *session, rtk_error *error);

/** Records one of this peer's events, for its next tick that has room. The source is set to its seat. Fails
 * if it has none, or with RTK_ERROR_LIMIT if no tick could hold the event or the next 1024 are full. */
RTK_API bool rtk_session_record(rtk_session *session, rtk_event event, rtk_error *error);

/** Ends the session for this peer, and takes the timeline back to the last confirmed tick. It does nothing if
 * the session has ended. */
RTK_API bool rtk_session_leave(rtk_session *session, rtk_error *error);

/** The session's timeline, which it owns, or NULL while connecting. Until the session has ended, only read it
 * or record it, with `only_final`. */
RTK_API rtk_timeline *rtk_session_timeline(const rtk_session *session);
/** As of the last rtk_session_advance(). */
RTK_API rtk_session_stats rtk_session_get_stats(const rtk_session *session);

/** The key that this host has made, for its guests, or NULL if it made none. Its reporter is told it too.
 */
RTK_API const char *rtk_session_key(const rtk_session *session);

/** Makes a random key of 100 bits that can be read out. Any thread. */
RTK_API bool rtk_session_make_key(char key[RTK_SESSION_KEY_SIZE], rtk_error *error);

RTK_END_
#endif
