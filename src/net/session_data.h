/* What a session holds, and simple questions about it. Ticks in this folder are the user's.
 *
 * Each file of the folder uses only those in the rows below its own:
 *
 *   frame                    the steps of rtk_session_advance()
 *   session, receive         a session's life; passing each packet to the file that reads it
 *   admission, guest         joining a match; how a guest's ends
 *   welcome                  the state that a newcomer gets
 *   arrival                  loading that state
 *   ending                   why a session ends, and saying so
 *   status                   the message that carries the events
 *   host, desync, turn       time limits; finding where two peers differ; when a guest writes its stream
 *   rollback, roster         running ticks, and inserting late events; who is in the match
 *   seats, pacing, parcel    who plays where; which ticks are due; sending a state in pieces
 *   delay                    choosing the input delay
 *   link, match_timeline     sending on a connection; the timeline and its hashes
 *   session_data, link_data, stream, protocol, flow, seal, errand
 *
 * udp, with lan and listing, stands apart: a session knows it only as an rtk_transport. */
#ifndef RETICK_SRC_NET_SESSION_DATA_H
#define RETICK_SRC_NET_SESSION_DATA_H

#include "net/link_data.h"
#include "net/stream.h"
#include "state/packed_local.h"
#include "timeline/operations.h"

typedef struct {
    uint64_t hash; /* 0 if the tick is not hashed */
    uint64_t sum;  /* of all hashes up to here, once the tick is settled */
} rtk_tick_hash;

/* A position is a tick with a fraction. All but `position` are a guest's. */
typedef struct {
    double position; /* where the clock says that this peer should be */
    double drift;    /* the smoothed gap to the host, in ticks */

    int64_t host_tick; /* as of the host's newest status */
    double host_position;
    int64_t host_position_at; /* the time at which the host was there */
} rtk_pacing;

/* Only the host has these. */
typedef struct {
    bool is_taken;
    bool has_joined;     /* the simulation has been told of its holder */
    rtk_identity holder; /* or the last one, who is given this seat again if it is still free */
    /* For a holder that has lost its link. Newcomers get the free seat with the earliest time. */
    int64_t kept_until;

    /* These outlast its holders, so that joining again earns no more patience. */
    int64_t debt_ns; /* for which it has held up the match. Each tick of its input pays off two ticks' time */
    int64_t quiet_ns; /* for which its silence has shown, less what has been forgiven */
} rtk_seat;

typedef struct {
    double tick_ns;            /* smoothed, as the next is */
    double busy_share;         /* of the ticks in which another player has an event */
    uint32_t events_of_others; /* since the last tick */
    uint32_t advised;
    uint32_t ticks_too_long; /* for which the delay has been over the advice */
} rtk_delay;

enum { RTK_ROSTER_SIZE = RTK_MAX_PLAYERS + RTK_MAX_PEERS + 1 };

/* The second that is being measured for the statistics. */
typedef struct {
    int64_t began_at;
    uint64_t sent_before;
    uint64_t received_before;
    uint32_t deepest_rollback;
} rtk_measured_second;

struct rtk_session {
    rtk_session_desc desc; /* with its defaults filled in, and for a guest the host's settings */
    const rtk_allocator *allocator;
    const rtk_sim *sim;
    uint32_t presence_event; /* the simulation's number for rtk_presence, or RTK_MAX_EVENT_TYPES */
    uint32_t held_event;     /* the same for the host's `held_input` */
    rtk_error why_ended;
    rtk_error failure; /* the first, which ends the session */
    int64_t now;       /* the time at which this frame began */
    int64_t awake;     /* the time for which it has run, without the spells in which its loop was blocked */
    int64_t frame_ns;  /* by which that has grown since the last frame */
    bool was_blocked;  /* before this frame */
    bool is_in_frame;
    bool is_leaving; /* as soon as the frame is over */
    rtk_session_stats stats;
    rtk_measured_second second;

    /* What a guest must share with the host. */
    bool has_key;
    char made_key[RTK_SESSION_KEY_SIZE]; /* empty unless this host made its own */
    uint8_t secret[RTK_SECRET_SIZE];     /* derived from the key */
    rtk_errand *derivation;              /* of that secret, until it is known */
    uint64_t tables_hash;
    uint64_t constants_hash;

    rtk_identity self;
    uint32_t last_id;
    rtk_seat seats[RTK_MAX_PLAYERS];
    rtk_peer roster[RTK_ROSTER_SIZE];

    rtk_link links[RTK_MAX_PEERS];               /* a guest uses only the first */
    struct rtk_welcome *welcomes[RTK_MAX_PEERS]; /* that are being packed, by link */
    struct rtk_arrival *arrival;                 /* a guest's, from its welcome until it has a timeline */
    rtk_packer message;                          /* the one that is being written */
    bool has_news;                               /* since the last frame, so statuses are due sooner */

    rtk_timeline *timeline; /* NULL until a guest has the host's state */
    rtk_observer observer;
    rtk_stream streams[RTK_MAX_PLAYERS];
    RTK_ARRAY(rtk_change) changes; /* room for one rollback's */
    rtk_pacing pacing;
    rtk_delay delay;
    bool is_writing;                                    /* its seat's stream */
    _Alignas(16) uint8_t last_held[RTK_MAX_TICK_BYTES]; /* the held input that this player has recorded */
    size_t last_held_size;
    int64_t closed;  /* this peer has given its input through this tick */
    int64_t settled; /* the last tick that is confirmed, simulated and final */
    /* A guest settles no further, since the host may still make it idle after that. */
    int64_t settled_by_host;
    rtk_tick_hash *hashes; /* by tick, modulo RTK_HASH_HISTORY */
    uint32_t desync_count;

    int64_t host_last_tick; /* or 0. It is always hashed */
    int64_t finished_at;    /* the time at which the host settled its last tick, or -1 */
    bool host_has_left;
};

static inline int64_t rtk_session_tick(const rtk_session *session) {
    return rtk_timeline_tick(session->timeline);
}

static inline bool rtk_session_writes(const rtk_session *session, uint32_t seat) {
    return session->is_writing && session->stats.player == (int32_t)seat;
}

static inline int64_t rtk_session_silence_of(const rtk_session *session, const rtk_link *link) {
    return session->awake - link->received_at;
}

static inline bool rtk_session_finds_silent(const rtk_session *session, const rtk_link *link) {
    return rtk_session_silence_of(session, link) > RTK_SILENCE_NS;
}

/* From 0 to 1, for the link's guest. Where a past is replayed, that takes far longer than its download. */
static inline float rtk_session_join_progress(const rtk_session *session, const rtk_link *link,
                                              float downloaded) {
    if (!rtk_sim_replays_its_past(session->sim)) return downloaded;
    return (downloaded + 15 * (float)link->replayed / RTK_WHOLE_PAST) / 16;
}

/* The last tick through which this peer has every stream. */
static inline int64_t rtk_session_known_through(const rtk_session *session) {
    int64_t tick = INT64_MAX;
    for (uint32_t seat = 0; seat < session->desc.seats; seat++)
        tick = RTK_MIN(tick, session->streams[seat].complete_through);
    return tick;
}

/* It has neither failed nor ended. */
static inline bool rtk_session_is_running(const rtk_session *session) {
    return session->failure.status == RTK_OK && !session->is_leaving &&
           session->stats.phase != RTK_SESSION_ENDED;
}

/* It has settled its last tick, though other peers may still need to hear from it. */
static inline bool rtk_session_is_finished(const rtk_session *session) {
    return session->desc.last_tick > 0 && session->timeline && session->settled >= session->desc.last_tick;
}

static inline rtk_tick_hash *rtk_session_hash_of(const rtk_session *session, int64_t tick) {
    return &session->hashes[(uint64_t)tick % RTK_HASH_HISTORY];
}

/* The last tick whose hash is known and final. */
static inline int64_t rtk_session_hashed_through(const rtk_session *session) {
    if (rtk_session_is_finished(session)) return session->settled;
    return RTK_MIN(session->settled, rtk_session_tick(session) - 1);
}

/* Where to note a failure: NULL if there is one already. */
static inline rtk_error *rtk_session_error(rtk_session *session) {
    return session->failure.status == RTK_OK ? &session->failure : NULL;
}

static inline const rtk_reporter *rtk_session_reporter(const rtk_session *session) {
    return &session->desc.timeline.reporter;
}

#endif
