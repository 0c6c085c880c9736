#include "net/welcome.h"

#include "net/arrival.h"
#include "net/host.h"
#include "net/match_timeline.h"
#include "net/seats.h"
#include "state/image.h"
#include "state/regions.h"

/* Of the state. It takes a few milliseconds. */
enum { PACKED_PER_FRAME = 1 << 20 };

typedef struct rtk_welcome {
    rtk_snapshot state;
    rtk_packer parcel;
    rtk_image_writer writer;
} rtk_welcome;

/* Both ends start from the same state, so up to its tick they lack nothing and agree. */
static void start_link_after(rtk_link *link, int64_t tick) {
    for (size_t seat = 0; seat < RTK_MAX_PLAYERS; seat++) link->acknowledged[seat] = tick;
    link->agreed_through = tick;
}

/* The host's side */

static void discard(rtk_session *session, rtk_link *link) {
    rtk_welcome *welcome = session->welcomes[link->id];
    if (!welcome) return;
    rtk_image_writer_free(&welcome->writer);
    rtk_packer_free(&welcome->parcel);
    rtk_snapshot_free(&welcome->state);
    rtk_free(session->allocator, welcome, sizeof *welcome);
    session->welcomes[link->id] = NULL;
    link->parcels.is_packing = false;
}

void rtk_welcome_discard_all(rtk_session *session) {
    for (rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
        discard(session, link);
}

/* Gives the parcel to the link once it is whole. */
static bool pack_some(rtk_session *session, rtk_link *link, rtk_error *refusal) {
    rtk_welcome *welcome = session->welcomes[link->id];
    bool is_whole;
    if (!rtk_image_write_some(&welcome->writer, &welcome->state, PACKED_PER_FRAME, &is_whole, refusal))
        return false;
    if (!is_whole) return true;

    assert(!link->parcels.outgoing.bytes.items);
    link->parcels.outgoing = welcome->parcel;
    welcome->parcel = (rtk_packer){0};
    discard(session, link);
    return true;
}

bool rtk_welcome_send(rtk_session *session, rtk_link *link, rtk_error *refusal) {
    discard(session, link); /* that of a guest which had this link before */
    rtk_welcome *welcome = rtk_allocate_zeroed(session->allocator, sizeof *welcome);
    if (!welcome) return rtk_fail_memory(refusal, "a welcome");
    welcome->state.allocator = *session->allocator;
    welcome->parcel.allocator = session->allocator;
    session->welcomes[link->id] = welcome;
    link->parcels.is_packing = true;

    const int64_t confirmed = rtk_session_hashed_through(session);
    const bool is_before_base = confirmed < rtk_timeline_base(session->timeline);
    rtk_put_tick(&welcome->parcel, session->host_last_tick);
    rtk_put_tick(&welcome->parcel, confirmed);
    rtk_put(&welcome->parcel, is_before_base);
    rtk_put(&welcome->parcel, rtk_seats_present_at(session, confirmed));

    start_link_after(link, confirmed);
    link->sum_at_welcome = rtk_session_hash_of(session, confirmed)->sum;
    return rtk_match_timeline_pack(session, confirmed, &welcome->state, refusal) &&
           rtk_image_writer_begin(&welcome->writer, &welcome->parcel, &welcome->state, RTK_MAX_SHARED_STATE,
                                  refusal) &&
           pack_some(session, link, refusal);
}

void rtk_welcome_pack(rtk_session *session) {
    rtk_link *first = NULL;
    for (rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        if (!link->parcels.is_packing || link->state != RTK_LINK_OPEN)
            discard(session, link);
        else if (!first || link->state_began_at < first->state_began_at)
            first = link;
    }

    rtk_error refusal;
    if (first && !pack_some(session, first, &refusal)) rtk_host_drop(session, first, refusal.message);
}

/* A guest's side */

bool rtk_welcome_receive(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence) {
    rtk_session_desc *desc = &session->desc;
    assert(!desc->is_host && !session->timeline);
    if (session->stats.constants_differ) return rtk_fail_offence(offence, "has other constant data");

    const int64_t host_last_tick = rtk_get_tick(&in);
    const int64_t confirmed = rtk_get_tick(&in);
    const bool is_before_base = rtk_get_number(&in, 1);
    session->stats.first_players = (uint32_t)rtk_get_number(&in, (1u << desc->seats) - 1);
    const int64_t base_tick = is_before_base ? confirmed + 1 : confirmed;
    if (in.failed || base_tick < 0) return rtk_fail_malformed(offence);

    /* The guest ends at its own last tick or the host's, whichever comes first. */
    session->host_last_tick = host_last_tick;
    if (host_last_tick > 0 && (desc->last_tick <= 0 || desc->last_tick > host_last_tick))
        desc->last_tick = host_last_tick;
    if (desc->last_tick > 0 && confirmed >= desc->last_tick)
        return rtk_fail(offence, RTK_ERROR_DATA, "is already past tick %" PRId64, desc->last_tick);

    start_link_after(link, confirmed);
    return rtk_arrival_begin(session, in, base_tick, confirmed, offence);
}
