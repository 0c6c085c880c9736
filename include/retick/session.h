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
    const char *name; /**< optional: what the others see this peer as. A long one is cut */
    /** Optional: a secret that this guest gives again when it comes back, as after a crash, to get its seat.
     */
    const char *ticket;
    /** A guest is refused unless these, the field tables and the constant regions are the host's. */
    const char *program, *rules;
    uint32_t tick_rate; /**< default 60 */
    /** For the session's timeline. A guest's state is replaced by the host's. The clock also paces the ticks,
     * and the reporter is also told, with RTK_OK, who joins and leaves. */
    rtk_timeline_desc timeline;

    /** Runs once for each tick in which this peer plays, before it, to call rtk_session_record(). */
    void (*input)(void *user, uint32_t player, int64_t tick);
    /** Optional: runs for each of the first 8 desyncs, while the timeline still leads there. A host's
     * reporter is told what differs. */
    void (*desynced)(void *user);
    /** Optional: runs in a guest just before the host's state replaces its own. Until then the simulation may
     * have another timeline, which this must destroy. */
    void (*state_arrives)(void *user);
    void *user;
    /** Ticks before this player's events apply. More makes others roll back less. By default it adapts to the
     * links and to the cost of a tick. */
    uint32_t input_delay;
    bool has_fixed_delay; /**< an `input_delay` of 0 does not adapt either */
    uint32_t most_seats;  /**< optional: a guest refuses a host that has more seats */
    int64_t last_tick;    /**< optional: it ends once this tick, or the host's, is confirmed */

    /** @name Settings that only the host's descriptor gives
     * @{ */
    uint32_t seats;      /**< default 2 */
    uint32_t wait_for;   /**< players to wait for before the first tick; default 2 */
    uint32_t prediction; /**< most ticks that a peer runs past the confirmed one; default half a second's */
    uint64_t seed;       /**< passed on to the guests. With a heap, a guest must give the same */
    /** Optional: an event that is recorded, zeroed, for a player who leaves or is idle. */
    const rtk_type *held_input;
    int64_t idle_after_ns; /**< of silence, before the others play on with that player idle; default 2 s */
    int64_t drop_after_ns; /**< of silence, before a guest is dropped or gives up on the host; default 30 s */
    uint32_t host_seat;    /**< the one that it takes itself */
    bool host_has_joined;  /**< the state has the host's player already, so it gets no rtk_presence */
    bool admits_anyone;    /**< makes no key, even on a public transport */
    /** @} */
} rtk_session_desc;

typedef enum {
    RTK_SESSION_CONNECTING, /**< a guest with no timeline yet */
    RTK_SESSION_WAITING,    /**< for players */
    RTK_SESSION_PLAYING,
    RTK_SESSION_ENDED /**< at `last_tick`, or since the host has left. The state is a confirmed one */
} rtk_session_phase;

/** Why a session has ended. */
typedef enum {
    RTK_ENDING_NONE,
    RTK_ENDING_FINISHED, /**< at `last_tick` */
    RTK_ENDING_LEFT,     /**< by rtk_session_leave() */
    RTK_ENDING_HOST_LEFT,
    RTK_ENDING_REFUSED, /**< it runs another game or has another key, or there is no room */
    RTK_ENDING_KICKED,
    RTK_ENDING_DROPPED, /**< it was silent for too long, did not keep up, or broke a rule */
    RTK_ENDING_LOST,    /**< the host did not answer, or fell silent */
    RTK_ENDING_DESYNC,
    RTK_ENDING_FAILED /**< in any other way, such as by a tick that failed */
} rtk_ending;

typedef enum {
    RTK_PEER_PRESENT,
    RTK_PEER_JOINING, /**< it is getting the state, or catching up */
    RTK_PEER_SILENT,  /**< nothing has come from it for half a second */
    RTK_PEER_IDLE     /**< the others play on without its input, and its seat is held for it */
} rtk_peer_state;

/** Someone in the match, as the host sees them. */
typedef struct {
    uint32_t id; /**< never 0. A player who comes back to a held seat keeps it, and nobody else gets it */
    char name[RTK_MAX_PEER_NAME]; /**< may be empty, and has no control characters */
    int32_t seat;                 /**< or -1 for a spectator */
    rtk_peer_state state;
    bool is_host, is_local;
    int64_t ping_ns; /**< its round trip to the host */
    float progress;  /**< how much of the host's state it has, from 0 to 1 */
} rtk_peer;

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
    /** A guest's constant regions are not the host's, or it has a heap and another seed, so it is refused. It
     * can set the game up again from `seed`, and join anew. */
    bool constants_differ;
    float progress;       /**< how much of the host's state this peer has, from 0 to 1 */
    uint32_t seats;       /**< the host's; 0 until a guest has heard from it */
    uint32_t input_delay; /**< this player's, in ticks */
    bool is_idle;         /**< the others play on without this player until it has caught up */
    /** A bit for each seat whose player is in the first state of this peer's timeline. */
    uint32_t first_players;
    rtk_ending ending;
    /** A guest is replaying the past of the host's heap, which `progress` follows. Between frames, its
     * simulation still has its own state. */
    bool is_replaying;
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
 * if it has none, or with RTK_ERROR_LIMIT if no tick could hold the event or the next 1024 are full. While
 * the player is idle its events have no effect, but its last held input is recorded again when it is back. */
RTK_API bool rtk_session_record(rtk_session *session, rtk_event event, rtk_error *error);

/** Lets a host's match begin without waiting for more players. Otherwise it does nothing. */
RTK_API void rtk_session_start(rtk_session *session);
/** Between frames: drops the guest with this rtk_peer.id, and frees its seat. It hears `reason`, which may be
 * NULL. Fails unless this is the host and there is such a guest. */
RTK_API bool rtk_session_kick(rtk_session *session, uint32_t id, const char *reason, rtk_error *error);

/** Ends the session for this peer, and takes the timeline back to the last confirmed tick. If this is the
 * host, all end there. From a callback, that happens as the frame ends. It does nothing if the session has
 * ended. */
RTK_API bool rtk_session_leave(rtk_session *session, rtk_error *error);

/** The session's timeline, which it owns, or NULL while connecting. Until the session has ended, only read it
 * or record it, with `only_final`. */
RTK_API rtk_timeline *rtk_session_timeline(const rtk_session *session);
/** Once the session has ended, hands its timeline over to the caller, who is to destroy it. NULL if it has
 * none. */
RTK_API rtk_timeline *rtk_session_take_timeline(rtk_session *session);
/** As of the last rtk_session_advance(). */
RTK_API rtk_session_stats rtk_session_get_stats(const rtk_session *session);

/** Lists everyone in the match, this peer included: the players by seat, and then the spectators. Gives how
 * many. */
RTK_API uint32_t rtk_session_get_peers(const rtk_session *session, rtk_peer peers[RTK_MAX_PEERS]);
/** A sentence for the user on rtk_session_stats.ending, or "" while there is none. It lasts as long as the
 * session. */
RTK_API const char *rtk_session_why_ended(const rtk_session *session);

/** The key that this host has made, for its guests, or NULL if it made none. Its reporter is told it too.
 */
RTK_API const char *rtk_session_key(const rtk_session *session);

/** Makes a random key of 100 bits that can be read out. Any thread. */
RTK_API bool rtk_session_make_key(char key[RTK_SESSION_KEY_SIZE], rtk_error *error);

RTK_END_
#endif
