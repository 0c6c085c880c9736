#include "net/admission.h"

#include "net/host.h"
#include "net/link.h"
#include "net/match_timeline.h"
#include "net/seats.h"
#include "state/convert.h"
#include "state/convert_state.h"
#include "state/image.h"
#include "state/regions.h"
#include "state/schema.h"

/* The welcome */

/* Both ends start from the same state, so up to its tick they lack nothing and agree. */
static void start_link_after(rtk_link *link, int64_t tick) {
    for (size_t seat = 0; seat < RTK_MAX_PLAYERS; seat++) link->acknowledged[seat] = tick;
    link->agreed_through = tick;
}

static bool send_welcome(rtk_session *session, rtk_link *link, rtk_error *refusal) {
    const int64_t confirmed = rtk_session_hashed_through(session);
    const bool is_before_base = confirmed < rtk_timeline_base(session->timeline);
    rtk_packer *out = &link->parcels.outgoing;
    rtk_put_tick(out, session->host_last_tick);
    rtk_put(out, session->desc.seats);
    rtk_put(out, session->desc.prediction);
    rtk_put_tick(out, confirmed);
    rtk_put(out, is_before_base);

    rtk_snapshot state = {.allocator = *session->allocator};
    const bool is_packed = rtk_match_timeline_capture(session, confirmed, &state) &&
                           rtk_image_write(out, &state, RTK_MAX_SHARED_STATE, refusal);
    rtk_snapshot_free(&state);

    start_link_after(link, confirmed);
    link->sum_at_welcome = rtk_session_hash_of(session, confirmed)->sum;
    return is_packed;
}

static bool load_host_state(const rtk_session *session, rtk_unpacker in, rtk_error *offence) {
    rtk_snapshot shape = {.allocator = *session->allocator};
    rtk_snapshot state = {.allocator = *session->allocator};
    rtk_error cause = {0};
    const bool is_loaded = rtk_snapshot_view(&shape, session->sim, &cause) &&
                           rtk_image_read(&state, &shape, in, RTK_MAX_SHARED_STATE, &cause) &&
                           rtk_sim_load(session->sim, &state, false, NULL, &cause);
    rtk_snapshot_free(&shape);
    rtk_snapshot_free(&state);

    if (is_loaded) return true;
    if (cause.status == RTK_ERROR_MEMORY) return rtk_fail_with(offence, &cause);
    return rtk_fail(offence, RTK_ERROR_DATA, "sent a state that is not valid: %s", cause.message);
}

bool rtk_admission_receive_welcome(rtk_session *session, rtk_link *link, rtk_unpacker in,
                                   rtk_error *offence) {
    rtk_session_desc *desc = &session->desc;
    assert(!desc->is_host && !session->timeline);

    const int64_t host_last_tick = rtk_get_tick(&in);
    const uint32_t seats = (uint32_t)rtk_get_number(&in, RTK_MAX_PLAYERS);
    const uint32_t prediction = (uint32_t)rtk_get_number(&in, RTK_MAX_PREDICTION);
    const int64_t confirmed = rtk_get_tick(&in);
    const bool is_before_base = rtk_get_number(&in, 1);
    const int64_t base_tick = is_before_base ? confirmed + 1 : confirmed;
    if (in.failed || !seats || base_tick < 0) return rtk_fail_malformed(offence);

    /* The guest ends at its own last tick or the host's, whichever comes first. */
    session->host_last_tick = host_last_tick;
    if (host_last_tick > 0 && (desc->last_tick <= 0 || desc->last_tick > host_last_tick))
        desc->last_tick = host_last_tick;
    if (desc->last_tick > 0 && confirmed >= desc->last_tick)
        return rtk_fail(offence, RTK_ERROR_DATA, "is already past tick %" PRId64, desc->last_tick);

    if (!load_host_state(session, in, offence)) return false;
    desc->seats = seats;
    desc->prediction = prediction;
    start_link_after(link, confirmed);

    /* The guest is not ready until a new status says where the host is now. */
    link->ping.has_stamp = false;

    /* If this fails, the session has failed, and the host is not to blame. */
    rtk_match_timeline_begin(session, base_tick, confirmed);
    return true;
}

/* The host's hello, which also shows that the host has the key */

static void put_host_hello(const rtk_session *session, rtk_packer *out) {
    rtk_put_fixed(out, session->desc.seed, 8);
    rtk_put_fixed(out, session->constants_hash, 8);
}

static void receive_host_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    session->stats.seed = rtk_get_fixed(in, 8);
    session->stats.constants_differ = rtk_get_fixed(in, 8) != session->constants_hash;
    rtk_link_set_state(session, link, RTK_LINK_OPEN);
}

/* The guest's hello */

typedef struct {
    const char *program;
    const char *rules;
    uint64_t tick_rate;
    uint64_t tables_hash;
    uint64_t constants_hash;
    bool is_spectator;
} guest_hello;

static void put_guest_hello(const rtk_session *session, rtk_packer *out) {
    rtk_put_text(out, session->desc.program);
    rtk_put_text(out, session->desc.rules);
    rtk_put(out, session->desc.tick_rate);
    rtk_put_fixed(out, session->tables_hash, 8);
    rtk_put_fixed(out, session->constants_hash, 8);
    rtk_put(out, session->desc.is_spectator);
}

static bool get_guest_hello(rtk_unpacker *in, guest_hello *hello, rtk_error *refusal) {
    hello->program = rtk_get_text(in, RTK_MAX_TEXT);
    hello->rules = rtk_get_text(in, RTK_MAX_TEXT);
    hello->tick_rate = rtk_get_number(in, UINT32_MAX);
    hello->tables_hash = rtk_get_fixed(in, 8);
    hello->constants_hash = rtk_get_fixed(in, 8);
    hello->is_spectator = rtk_get_number(in, 1);
    return rtk_unpacked_all(in) || rtk_fail(refusal, RTK_ERROR_DATA, "its hello is malformed");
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
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's build has other tick rate");
    if (hello->tables_hash != session->tables_hash)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's build has other field tables");
    if (hello->constants_hash != session->constants_hash)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the host's build has other constant data");
    return true;
}

static uint32_t count_guests(const rtk_session *session) {
    uint32_t count = 0;
    for (size_t i = 0; i < RTK_MAX_PEERS; i++) count += session->links[i].state == RTK_LINK_OPEN;
    return count;
}

static bool check_room(const rtk_session *session, const guest_hello *hello, rtk_error *refusal) {
    if (rtk_session_is_finished(session)) return rtk_fail(refusal, RTK_ERROR_DATA, "the match is over");

    /* The last connection stays free, or a newcomer could not be told why it is refused. */
    if (count_guests(session) == RTK_MAX_PEERS - 1)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the session is full, with %d guests", RTK_MAX_PEERS - 1);
    if (!hello->is_spectator && rtk_seats_find_free(session) == RTK_NO_SEAT)
        return rtk_fail(refusal, RTK_ERROR_DATA, "the session is full, with %" PRIu32 " players",
                        session->desc.seats);
    return true;
}

static void receive_guest_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    guest_hello hello;
    rtk_error refusal = {0};
    const bool is_admitted = get_guest_hello(in, &hello, &refusal) &&
                             check_same_game(session, &hello, &refusal) &&
                             check_room(session, &hello, &refusal) && send_welcome(session, link, &refusal);
    if (!is_admitted) {
        rtk_tell(rtk_session_reporter(session), RTK_ERROR_DATA, "a newcomer was refused: %s",
                 refusal.message);
        rtk_host_drop(session, link, refusal.message);
        return;
    }

    link->seat = hello.is_spectator ? RTK_NO_SEAT : rtk_seats_find_free(session);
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

void rtk_admission_receive_hello(rtk_session *session, rtk_link *link, rtk_unpacker *in) {
    assert(link->state == RTK_LINK_INTRODUCING);
    if (session->desc.is_host)
        receive_guest_hello(session, link, in);
    else
        receive_host_hello(session, link, in);
}
