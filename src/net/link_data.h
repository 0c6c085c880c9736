/* What a peer knows of one connection, which is called a link. The host has a link to each guest, and a guest
 * has one to the host. Names that end in _at are times on the session's clock. */
#ifndef RETICK_SRC_NET_LINK_DATA_H
#define RETICK_SRC_NET_LINK_DATA_H

#include <retick/session.h>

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

/* The parcels that are on their way, one in each direction. The counts are of all pieces ever. */
typedef struct {
    rtk_packer outgoing;
    size_t bytes_sent; /* of `outgoing` */
    uint64_t pieces_sent;
    uint64_t pieces_acknowledged;

    rtk_bytes incoming;
    uint64_t pieces_received;
} rtk_parcels;

/* Each status has a stamp: the sender's clock in milliseconds, modulo 2^16. Its echo gives the ping. */
typedef struct {
    bool has_stamp;
    uint16_t stamp; /* the other end's newest */
    int64_t stamp_received_at;

    bool has_estimate;
    int64_t round_trip_ns;
} rtk_ping;

typedef struct {
    uint32_t id; /* the transport's number for the other end */
    rtk_link_state state;
    int64_t state_began_at;
    int64_t received_at; /* its last message */
    int64_t status_sent_at;

    rtk_seal seal;
    rtk_parcels parcels;
    rtk_ping ping;
    int64_t acknowledged[RTK_MAX_PLAYERS]; /* the tick through which the other end has each seat's stream */

    /* The guest's seat is reserved at its hello, and taken once the guest is ready. */
    int32_t seat;
    bool is_ready; /* it has caught up with the host */
    bool is_seated;
    int64_t join_tick;
    int64_t debt_ns; /* for which it has held up the match. Each tick of its input pays off two ticks' time */

    /* The search for a desync. */
    int64_t agreed_through;  /* the tick through which the guest's hashes agree with the host's */
    uint64_t sum_at_welcome; /* the host's sum of hashes where the guest's sum starts */
    int32_t seat_at_desync;  /* for the report, since the guest loses its seat at once */
    bool has_received_state; /* since the desync */
} rtk_link;

static inline bool rtk_link_is_seated_in(const rtk_link *link, uint32_t seat) {
    return link->is_seated && link->seat == (int32_t)seat;
}

#endif
