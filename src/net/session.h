/* The inside of a session. Ticks here are the user's. docs/netplay.md describes the protocol. */
#ifndef RETICK_SRC_SESSION_H
#define RETICK_SRC_SESSION_H

#include "net/seal.h"
#include "net/stream.h"
#include "timeline/operations.h"

#define RTK_GREETING_NS (10 * RTK_SECOND)
#define RTK_SILENCE_NS (15 * RTK_SECOND)
#define RTK_PARTING_NS (3 * RTK_SECOND)

enum {
    RTK_NO_SEAT = -1,
    RTK_MAX_MESSAGE = RTK_MAX_PACKET - RTK_SEAL_OVERHEAD,
    RTK_HISTORY = 1 << 14,   /* ticks for which hashes are kept, and by which a guest may lag */
    RTK_MOST_COMPARED = 128, /* ticks of hashes in one comparison */
    RTK_MAX_SHARED_STATE = 256 << 20,
    RTK_SPARE_STATE = 1 << 20 /* allowed on top of the size that a peer's state should have */
};

/* A message's first byte. Only a status is unreliable. */
typedef enum {
    RTK_MESSAGE_STATUS,
    RTK_MESSAGE_HELLO,
    RTK_MESSAGE_FAREWELL,
    RTK_MESSAGE_PIECE,
    RTK_MESSAGE_HASHES
} rtk_message_type;

typedef enum {
    RTK_LINK_NONE,
    RTK_LINK_GREETING,    /* keys are being exchanged */
    RTK_LINK_INTRODUCING, /* waiting for the hello */
    RTK_LINK_OPEN,
    RTK_LINK_DESYNCED, /* states are being exchanged */
    RTK_LINK_PARTING   /* it has been told why, and should now close */
} rtk_link_state;

/* This end of a connection. A guest has one, to the host. */
typedef struct {
    uint32_t id;
    rtk_link_state state;
    int64_t since, heard_at, sent_at; /* times */
    int64_t debt_ns; /* for which it has held up the match. Each tick of its input pays off two ticks' time */
    rtk_seal seal;

    /* A state goes in pieces, a window at a time. */
    rtk_packer parcel;
    size_t parcel_sent;
    uint64_t pieces_sent, pieces_taken, pieces_received;
    rtk_bytes inbox;

    bool has_stamp, has_ping;
    uint16_t stamp; /* its newest, in milliseconds */
    int64_t stamp_at, ping_ns;

    int64_t acks[RTK_MAX_PLAYERS]; /* through which tick it has each stream */
    int32_t seat;                  /* the guest's, reserved or taken */
    bool is_ready, is_seated;

    int64_t joined_at; /* the tick, once seated */

    /* The guest's hashes agree with the host's through `checked`. Sums are of those from its first tick. */
    int64_t checked;
    uint64_t sum_before;
    int32_t culprit;   /* its seat when it desynced */
    bool has_answered; /* with its state, since then */
} rtk_link;

typedef struct {
    uint64_t hash; /* 0 if the tick is not hashed */
    uint64_t sum;  /* of all up to here, once the tick is settled */
} rtk_tick_hash;

struct rtk_session {
    rtk_session_desc desc;
    const rtk_allocator *allocator;
    const rtk_sim *sim;
    rtk_session_stats stats;
    rtk_error failure;
    int64_t now;
    bool has_key;
    char made_key[RTK_SESSION_KEY_SIZE]; /* empty unless this host made its own */
    uint8_t secret[RTK_SECRET_SIZE];
    uint64_t tables, constants;
    uint32_t presence; /* the simulation's number for that event, or RTK_MAX_EVENT_TYPES */
    rtk_link links[RTK_MAX_PEERS];
    rtk_packer out;

    rtk_timeline *timeline;
    rtk_observer observer;
    rtk_stream streams[RTK_MAX_PLAYERS];
    RTK_ARRAY(rtk_change) changes;
    int64_t closed;        /* this peer has given its input through this tick */
    int64_t settled;       /* the last that is confirmed, simulated and final */
    rtk_tick_hash *hashes; /* by tick, modulo RTK_HISTORY */
    int64_t last_of_all;   /* the host's last tick, or 0. It is always hashed */
    uint32_t desyncs;
    bool has_news, host_has_left;
    bool constants_differ; /* from the host's, which may be for want of its seed */
    int64_t finished_at;   /* the time at which the last tick was settled, or -1 */

    /* Where the clock says that it should be, in ticks; and for a guest, where the host last was. */
    double position, drift;
    double host_position;
    int64_t host_tick, host_position_at;

    int64_t second_began;
    uint64_t sent_before, received_before;
    uint32_t deepest;
};

static inline int64_t rtk_session_tick(const rtk_session *session) {
    return rtk_timeline_tick(session->timeline);
}
static inline rtk_tick_hash *rtk_session_hash_of(const rtk_session *session, int64_t tick) {
    return &session->hashes[(uint64_t)tick % RTK_HISTORY];
}

static inline bool rtk_session_is_finished(const rtk_session *session) {
    return session->desc.last_tick > 0 && session->timeline && session->settled >= session->desc.last_tick;
}
/* The last tick whose hash is known and final. */
static inline int64_t rtk_session_hashed(const rtk_session *session) {
    return rtk_session_is_finished(session) ? session->settled
                                            : RTK_MIN(session->settled, rtk_session_tick(session) - 1);
}
/* Where to note a failure: NULL if there is one already. */
static inline rtk_error *rtk_session_error(rtk_session *session) {
    return session->failure.status == RTK_OK ? &session->failure : NULL;
}

/* session.c */
/* Makes the timeline, from the state in hand, whose events are known through `through`. */
bool rtk_session_begin(rtk_session *session, int64_t base_tick, int64_t through);

/* rollback.c */
void rtk_session_hash_tick(void *user);
/* Takes in what has arrived, and runs the ticks that are due. */
bool rtk_session_play(rtk_session *session, int64_t elapsed);
/* A guest's, on each new status. */
void rtk_session_follow(rtk_session *session, int64_t host_tick, double host_position);

/* The state after `tick` and its events, or before the base's if that is `tick` + 1. */
bool rtk_session_capture(rtk_session *session, int64_t tick, rtk_snapshot *state);

/* link.c */
void rtk_link_set_state(const rtk_session *session, rtk_link *link, rtk_link_state state);
void rtk_link_open(rtk_session *session, rtk_link *link);
/* Forgets it, and closes it unless the other end has. */
void rtk_link_close(rtk_session *session, rtk_link *link, bool is_gone);
rtk_packer *rtk_message_begin(rtk_session *session, rtk_message_type type);
void rtk_message_send(rtk_session *session, rtk_link *link);
void rtk_link_send_pieces(rtk_session *session, rtk_link *link);
/* Fails with RTK_ERROR_DATA and what the other end did. */
bool rtk_link_receive(rtk_session *session, rtk_link *link, const uint8_t *data, size_t size,
                      rtk_error *offence);
bool rtk_fail_malformed(rtk_error *offence);

/* status.c */
void rtk_status_send(rtk_session *session, rtk_link *link);
bool rtk_status_receive(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence);

/* host.c */
void rtk_host_say_hello(rtk_session *session, rtk_link *link);
void rtk_host_hear_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in);

void rtk_host_vacate(rtk_session *session, rtk_link *link);
/* Vacates, and waits for it to close. `reason` may be NULL if it has gone; otherwise it is told. */
void rtk_host_drop(rtk_session *session, rtk_link *link, const char *reason);
/* Drops it, and tells both ends. `fault` completes "it ...". */
void rtk_host_expel(rtk_session *session, rtk_link *link, const char *fault);
/* Says that the seats in which nobody plays have no more events through `tick`. */
void rtk_host_close_empty_seats(rtk_session *session, int64_t tick);
/* Time-outs, seating, the start, and the end. */
void rtk_host_tend(rtk_session *session, int64_t elapsed);

/* guest.c */
void rtk_guest_say_hello(rtk_session *session, rtk_link *link);
void rtk_guest_hear_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in);
bool rtk_guest_hear_welcome(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence);
void rtk_guest_hear_farewell(rtk_session *session, rtk_unpacker *in);
void rtk_guest_lose_host(rtk_session *session, bool on_purpose);
void rtk_guest_tend(rtk_session *session);

/* desync.c */
void rtk_desync_check(rtk_session *session, rtk_link *link, int64_t tick, uint64_t sum);
bool rtk_desync_hear_hashes(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence);
bool rtk_desync_hear_state(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence);

#endif
