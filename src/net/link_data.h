/* What a peer knows of one connection, which is called a link. The host has a link to each guest, and a guest
 * has one to the host. Names that end in _at or _since are the session's `awake` times, unless they say
 * otherwise. */
#ifndef RETICK_SRC_NET_LINK_DATA_H
#define RETICK_SRC_NET_LINK_DATA_H

#include <retick/session.h>

#include "net/flow.h"
#include "net/protocol.h"

/* In the order in which a link passes through them. */
typedef enum {
    RTK_LINK_NONE,
    RTK_LINK_GREETING,    /* keys are being exchanged */
    RTK_LINK_INTRODUCING, /* waiting for the hello */
    RTK_LINK_OPEN,
    RTK_LINK_DESYNCED, /* states are being exchanged */
    RTK_LINK_PARTING   /* the guest has been told why it is dropped, and should now close */
} rtk_link_state;

/* Pieces are sent at most this far past the first that is missing. */
enum { RTK_PIECE_SPAN = 8192 };

/* Which of those have arrived, by their number modulo the span. */
typedef struct {
    uint8_t bits[RTK_PIECE_SPAN / 8];
} rtk_piece_set;

/* One pass over the pieces that have been sent, to send the missing ones again. */
typedef struct {
    uint64_t next, end;
    bool is_over;
    uint64_t last_packet; /* that had been sent when it was over. The next pass waits for news of this one */
} rtk_repair;

/* The parcels that are on their way, one in each direction. Pieces are numbered on from one parcel to the
 * next. */
typedef struct {
    bool is_packing; /* a welcome, which will then be `outgoing` */
    rtk_packer outgoing;
    uint64_t first_outgoing;
    uint64_t pieces_sent;
    uint64_t pieces_acknowledged; /* without a gap */
    uint64_t acknowledged_before; /* this frame */
    rtk_piece_set acknowledged;
    rtk_repair repair;
    rtk_flow flow;

    rtk_bytes incoming;
    size_t incoming_size; /* once it is whole; or 0 */
    uint64_t first_incoming;
    uint64_t pieces_received; /* without a gap */
    rtk_piece_set received;
    rtk_arrivals arrivals;
    uint16_t stamp_offset; /* the sender's clock in the newest piece, less this end's when that came */
    bool owes_receipt;
    bool is_abandoned; /* by a host that is leaving */
} rtk_parcels;

/* Each status has a stamp: the sender's clock in milliseconds, modulo 2^24. Its echo gives the ping. */
typedef struct {
    bool has_stamp;
    uint32_t stamp;            /* the other end's newest */
    int64_t stamp_received_at; /* by the clock */

    bool has_estimate;
    int64_t round_trip_ns;
} rtk_ping;

typedef struct {
    uint32_t id;     /* as in rtk_peer */
    uint64_t ticket; /* its hash, or 0 */
    char name[RTK_MAX_PEER_NAME];
} rtk_identity;

typedef struct {
    uint32_t id; /* the transport's number for the other end */
    rtk_link_state state;
    int64_t state_began_at;
    int64_t received_at; /* its last message */
    int64_t status_sent_at;

    rtk_seal seal;
    rtk_parcels parcels;
    int64_t spare_lag; /* the ticks that the welcome took, by which the guest may be further behind */
    uint32_t replayed; /* how much of a heap's past the guest has, of RTK_WHOLE_PAST */
    rtk_ping ping;
    int64_t acknowledged[RTK_MAX_PLAYERS]; /* the tick through which the other end has each seat's stream */

    /* The guest's seat is reserved at its hello. */
    int32_t seat;
    uint32_t turn; /* counts the changes of who writes that seat's stream. While it is odd, the guest does */
    int64_t turn_tick; /* the last before that change */

    /* Only the host has these. */
    rtk_identity who;
    bool has_caught_up;   /* since its last turn */
    int64_t behind_since; /* the last time that it had a turn and no debt */
    int64_t least_lag;    /* in ticks, since it has replayed a past */
    uint32_t affordable_depth;
    bool has_roster;
    uint64_t known_places; /* a bit for each entry of the roster that the guest has */

    /* The search for a desync. */
    int64_t agreed_through;  /* the tick through which the guest's hashes agree with the host's */
    uint64_t sum_at_welcome; /* the host's sum of hashes where the guest's sum starts */
    int32_t seat_at_desync;  /* for the report, since the guest loses its seat at once */
    bool has_received_state; /* since the desync */
} rtk_link;

static inline bool rtk_link_has_turn(const rtk_link *link) { return link->turn % 2; }

static inline bool rtk_link_has_turn_in(const rtk_link *link, uint32_t seat) {
    return rtk_link_has_turn(link) && link->seat == (int32_t)seat;
}

#endif
