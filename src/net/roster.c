/* The roster has a place for each seat, then one for each link's spectator, and last one for a host that only
 * watches. An empty place has the id 0. */
#include "net/roster.h"

#include "net/link.h"
#include "net/parcel.h"

#include <stdlib.h>

/* An entry is not sent again for a smaller change. */
#define PING_STEP_NS (4 * RTK_MILLISECOND)
#define PROGRESS_STEP 0.02f

enum { MAX_PING_MS = 60000, PERCENT = 100 };

void rtk_name_copy(char to[RTK_MAX_PEER_NAME], const char *from) {
    rtk_error cleaned;
    rtk_fail(&cleaned, RTK_ERROR_DATA, "%s", from);
    const size_t length = rtk_utf8_cut(cleaned.message, RTK_MAX_PEER_NAME - 1);
    memset(to, 0, RTK_MAX_PEER_NAME);
    memcpy(to, cleaned.message, length);
}

/* The host's side */

static rtk_peer entry_of(const rtk_identity *who, int32_t seat) {
    rtk_peer entry = {.id = who->id, .seat = seat, .state = RTK_PEER_PRESENT, .progress = 1};
    memcpy(entry.name, who->name, sizeof entry.name);
    return entry;
}

static rtk_peer entry_of_guest(const rtk_session *session, const rtk_link *link) {
    const bool has_seat = link->seat != RTK_NO_SEAT;
    const bool has_played = has_seat && session->seats[link->seat].has_joined;
    const bool is_in_step = has_played ? rtk_link_has_turn(link) : link->has_caught_up;

    rtk_peer entry = entry_of(&link->who, link->seat);
    entry.ping_ns = link->ping.round_trip_ns;
    entry.progress = rtk_session_join_progress(session, link, rtk_parcel_progress(link));
    if (!is_in_step) entry.state = has_played ? RTK_PEER_IDLE : RTK_PEER_JOINING;
    if (entry.state != RTK_PEER_IDLE && rtk_session_finds_silent(session, link))
        entry.state = RTK_PEER_SILENT;
    return entry;
}

static void list_everyone(const rtk_session *session, rtk_peer roster[RTK_ROSTER_SIZE]) {
    for (int32_t seat = 0; seat < RTK_MAX_PLAYERS; seat++) {
        if (!session->seats[seat].is_taken) continue;
        roster[seat] = entry_of(&session->seats[seat].holder, seat);
        roster[seat].state = RTK_PEER_IDLE; /* unless it has a link */
    }

    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++) {
        const size_t place = link->seat != RTK_NO_SEAT ? (size_t)link->seat : RTK_MAX_PLAYERS + link->id;
        if (link->state == RTK_LINK_OPEN) roster[place] = entry_of_guest(session, link);
    }

    const int32_t own_seat = session->stats.player;
    rtk_peer *own = &roster[own_seat != RTK_NO_SEAT ? own_seat : RTK_ROSTER_SIZE - 1];
    *own = entry_of(&session->self, own_seat);
    own->is_host = own->is_local = true;
}

static bool is_worth_sending(const rtk_peer *before, const rtk_peer *now) {
    const bool has_ping_changed = llabs(now->ping_ns - before->ping_ns) > PING_STEP_NS + before->ping_ns / 8;
    const bool has_progressed = fabsf(now->progress - before->progress) > PROGRESS_STEP;
    return now->id != before->id || now->state != before->state || has_ping_changed || has_progressed;
}

static void update_as_host(rtk_session *session) {
    rtk_peer roster[RTK_ROSTER_SIZE] = {0};
    list_everyone(session, roster);

    for (size_t place = 0; place < RTK_ROSTER_SIZE; place++) {
        if (!is_worth_sending(&session->roster[place], &roster[place])) continue;
        session->roster[place] = roster[place];
        for (size_t i = 0; i < RTK_MAX_PEERS; i++) session->links[i].known_places &= ~(UINT64_C(1) << place);
    }
}

static void send_entry(rtk_session *session, rtk_link *link, size_t place) {
    const rtk_peer *entry = &session->roster[place];
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_PEER);
    rtk_put(out, place);
    rtk_put(out, entry->id);
    rtk_put(out, entry->state);
    rtk_put(out, entry->is_host);
    rtk_put(out, entry->id == link->who.id);
    rtk_put(out, (uint64_t)(entry->ping_ns / RTK_MILLISECOND));
    rtk_put(out, (uint64_t)(entry->progress * PERCENT));
    rtk_put_text(out, entry->name);
    rtk_message_send(session, link);
}

void rtk_roster_send(rtk_session *session, rtk_link *link) {
    assert(session->desc.is_host && link->state == RTK_LINK_OPEN);

    /* To a newcomer, every place is empty. */
    const bool is_newcomer = !link->has_roster;
    for (size_t place = 0; place < RTK_ROSTER_SIZE; place++) {
        const bool is_known = is_newcomer ? !session->roster[place].id : link->known_places >> place & 1;
        if (!is_known) send_entry(session, link, place);
    }
    link->known_places = UINT64_MAX;
    link->has_roster = true;
}

/* A guest's side */

bool rtk_roster_receive(rtk_session *session, rtk_unpacker *in, rtk_error *offence) {
    const size_t place = rtk_get_number(in, RTK_ROSTER_SIZE - 1);
    rtk_peer entry = {.seat = place < RTK_MAX_PLAYERS ? (int32_t)place : RTK_NO_SEAT};
    entry.id = (uint32_t)rtk_get_number(in, UINT32_MAX);
    entry.state = (rtk_peer_state)rtk_get_number(in, RTK_PEER_IDLE);
    entry.is_host = rtk_get_number(in, 1);
    entry.is_local = rtk_get_number(in, 1);
    entry.ping_ns = (int64_t)rtk_get_number(in, MAX_PING_MS) * RTK_MILLISECOND;
    entry.progress = (float)rtk_get_number(in, PERCENT) / PERCENT;
    rtk_name_copy(entry.name, rtk_get_text(in, RTK_MAX_PEER_NAME));
    if (!rtk_unpacked_all(in)) return rtk_fail_malformed(offence);

    session->roster[place] = entry;
    return true;
}

static void update_as_guest(rtk_session *session) {
    const bool is_silent = rtk_session_finds_silent(session, &session->links[0]);
    for (rtk_peer *entry = session->roster; entry < session->roster + RTK_ROSTER_SIZE; entry++)
        if (entry->is_host) entry->state = is_silent ? RTK_PEER_SILENT : RTK_PEER_PRESENT;
}

/* Either side */

void rtk_roster_update(rtk_session *session) {
    if (session->desc.is_host)
        update_as_host(session);
    else
        update_as_guest(session);
}

uint32_t rtk_session_get_peers(const rtk_session *session, rtk_peer peers[RTK_MAX_PEERS]) {
    uint32_t count = 0;
    for (size_t place = 0; place < RTK_ROSTER_SIZE && count < RTK_MAX_PEERS; place++)
        if (session->roster[place].id) peers[count++] = session->roster[place];
    return count;
}
