#include "net/admission.h"

#include "net/host.h"
#include "net/link.h"
#include "net/roster.h"
#include "net/seats.h"
#include "net/welcome.h"
#include "state/schema.h"

/* The host's hello, which also shows that the host has the key */

static void put_host_hello(const rtk_session *session, rtk_packer *out) {
    const rtk_session_desc *desc = &session->desc;
    rtk_put_fixed(out, desc->seed, 8);
    rtk_put_fixed(out, session->constants_hash, 8);
    rtk_put(out, desc->seats);
    rtk_put(out, desc->prediction);
    rtk_put(out, (uint64_t)desc->drop_after_ns);
    rtk_put(out, session->held_event);
}

static bool receive_host_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    rtk_session_desc *desc = &session->desc;
    session->stats.seed = rtk_get_fixed(in, 8);
    session->stats.constants_differ = rtk_get_fixed(in, 8) != session->constants_hash;
    session->stats.seats = desc->seats = (uint32_t)rtk_get_number(in, RTK_MAX_PLAYERS);
    desc->prediction = (uint32_t)rtk_get_number(in, RTK_MAX_PREDICTION);
    desc->drop_after_ns = (int64_t)rtk_get_number(in, RTK_LONGEST_WAIT_NS);
    session->held_event = (uint32_t)rtk_get_number(in, RTK_MAX_EVENT_TYPES);
    if (!rtk_unpacked_all(in) || !desc->seats) return rtk_fail_malformed(offence);
    if (desc->most_seats && desc->seats > desc->most_seats)
        return rtk_fail(offence, RTK_ERROR_DATA, "has %" PRIu32 " seats, and this game at most %" PRIu32,
                        desc->seats, desc->most_seats);

    rtk_link_set_state(session, link, RTK_LINK_OPEN);
    return true;
}

/* The guest's hello */

typedef struct {
    const char *program;
    const char *rules;
    uint64_t tick_rate;
    uint64_t tables_hash;
    uint64_t constants_hash;
    bool is_spectator;
    rtk_identity who;
    bool is_whole;
} guest_hello;

static void put_guest_hello(const rtk_session *session, rtk_packer *out) {
    rtk_put_text(out, session->desc.program);
    rtk_put_text(out, session->desc.rules);
    rtk_put(out, session->desc.tick_rate);
    rtk_put_fixed(out, session->tables_hash, 8);
    rtk_put_fixed(out, session->constants_hash, 8);
    rtk_put(out, session->desc.is_spectator);
    rtk_put_fixed(out, session->self.ticket, 8);
    rtk_put_text(out, session->self.name);
}

static bool get_guest_hello(rtk_unpacker *in, guest_hello *hello, rtk_error *refusal) {
    hello->program = rtk_get_text(in, RTK_MAX_TEXT);
    hello->rules = rtk_get_text(in, RTK_MAX_TEXT);
    hello->tick_rate = rtk_get_number(in, UINT32_MAX);
    hello->tables_hash = rtk_get_fixed(in, 8);
    hello->constants_hash = rtk_get_fixed(in, 8);
    hello->is_spectator = rtk_get_number(in, 1);
    hello->who.ticket = rtk_get_fixed(in, 8);
    rtk_name_copy(hello->who.name, rtk_get_text(in, RTK_MAX_PEER_NAME));
    hello->is_whole = rtk_unpacked_all(in);
    return hello->is_whole || rtk_fail(refusal, RTK_ERROR_DATA, "its hello is malformed");
}

static bool check_same_game(const rtk_session *session, const guest_hello *hello, rtk_error *refusal) {
    const rtk_session_desc *desc = &session->desc;
    if (strcmp(hello->program, desc->program) != 0)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host runs %.100s, not %.100s", desc->program,
                        hello->program);
    if (strcmp(hello->rules, desc->rules) != 0)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's rules are version \"%.100s\", not \"%.100s\"",
                        desc->rules, hello->rules);

    if (hello->tick_rate != desc->tick_rate)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's build has another tick rate");
    if (hello->tables_hash != session->tables_hash)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's build has other field tables");
    if (hello->constants_hash != session->constants_hash)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's build has other constant data%s",
                        session->sim->heap ? ", or set its heap up from another seed" : "");
    return true;
}

static uint32_t count_spectators(const rtk_session *session) {
    uint32_t count = 0;
    for (const rtk_link *link = session->links; link < session->links + RTK_MAX_PEERS; link++)
        count += link->state == RTK_LINK_OPEN && link->seat == RTK_NO_SEAT;
    return count;
}

static bool check_room(const rtk_session *session, const guest_hello *hello, rtk_error *refusal) {
    if (rtk_session_is_finished(session)) return rtk_fail(refusal, RTK_ERROR_DATA, "the match is over");
    if (!hello->is_spectator)
        return rtk_seats_choose(session, hello->who.ticket) != RTK_NO_SEAT ||
               rtk_fail(refusal, RTK_ERROR_DATA, "the session is full, with %" PRIu32 " players",
                        session->desc.seats);

    /* A connection stays free for each seat, and one more, or a newcomer could not be told why it is refused.
     */
    const uint32_t room = RTK_MAX_PEERS - session->desc.seats - session->desc.is_spectator;
    return count_spectators(session) < room ||
           rtk_fail(refusal, RTK_ERROR_DATA, "the session is full, with %" PRIu32 " spectators", room);
}

/* A guest that has crashed may be back before its old link has timed out. */
static void give_seat(rtk_session *session, rtk_link *link) {
    const int32_t seat = rtk_seats_choose(session, link->who.ticket);
    rtk_link *old_link = rtk_seats_link(session, seat);
    if (old_link) {
        rtk_seats_hold(session, old_link);
        rtk_host_drop(session, old_link, "this player has joined again from elsewhere");
    }
    rtk_seats_reserve(session, link, seat);
}

/* It is usual for a guest to have made its level from another seed, and to come again with the host's. */
static void tell_of_refusal(const rtk_session *session, const guest_hello *hello, const rtk_error *refusal) {
    guest_hello remade = *hello;
    remade.constants_hash = session->constants_hash;
    if (hello->is_whole && hello->constants_hash != session->constants_hash &&
        check_same_game(session, &remade, NULL))
        rtk_tell(rtk_session_reporter(session), RTK_OK, "a newcomer has %s, and was given the seed",
                 session->sim->heap ? "another set-up" : "other constant data");
    else
        rtk_tell(rtk_session_reporter(session), RTK_ERROR_DATA, "a newcomer was refused: %s",
                 refusal->message);
}

static void receive_guest_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    guest_hello hello = {0};
    rtk_error refusal = {0};
    const bool is_admitted =
        get_guest_hello(in, &hello, &refusal) && check_same_game(session, &hello, &refusal) &&
        check_room(session, &hello, &refusal) && rtk_welcome_send(session, link, &refusal);
    if (!is_admitted) {
        tell_of_refusal(session, &hello, &refusal);
        rtk_host_drop(session, link, refusal.message);
        return;
    }

    link->who = hello.who;
    link->who.id = ++session->last_id;
    if (!hello.is_spectator) give_seat(session, link);
    rtk_link_set_state(session, link, RTK_LINK_OPEN);
}

/* Either end */

void rtk_admission_send_hello(rtk_session *session, rtk_link *link) {
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_HELLO);
    if (session->desc.is_host)
        put_host_hello(session, out);
    else
        put_guest_hello(session, out);
    rtk_message_send(session, link);
}

bool rtk_admission_receive_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    assert(link->state == RTK_LINK_INTRODUCING);
    if (!session->desc.is_host) return receive_host_hello(session, link, in, offence);
    receive_guest_hello(session, link, in);
    return true;
}
