#include "net/arrival.h"

#include "net/ending.h"
#include "net/link.h"
#include "net/match_timeline.h"
#include "net/parcel.h"
#include "state/image.h"

#define SLICE_NS (25 * RTK_MILLISECOND)
enum { MAX_STEPS_PER_FRAME = 4096 };

typedef struct rtk_arrival {
    rtk_snapshot host_state;
    int64_t base_tick, confirmed;
    int64_t began_at;     /* by the clock */
    int64_t download_lag; /* the ticks that the welcome took to come */

    rtk_loading loading;
    bool has_begun;
    rtk_snapshot replayed; /* as far as the last slice got */
    rtk_snapshot own;      /* for the length of a slice */
} rtk_arrival;

void rtk_arrival_discard(rtk_session *session) {
    rtk_arrival *arrival = session->arrival;
    if (!arrival) return;
    arrival->loading.has_before = false; /* each slice has put the guest's own state back already */
    rtk_loading_end(&arrival->loading, false);
    rtk_snapshot_free(&arrival->host_state);
    rtk_snapshot_free(&arrival->replayed);
    rtk_snapshot_free(&arrival->own);
    rtk_free(session->allocator, arrival, sizeof *arrival);
    session->arrival = NULL;
    session->stats.is_replaying = false;
}

static bool begin_loading(const rtk_session *session, rtk_arrival *arrival, rtk_error *error) {
    const rtk_loading_desc desc = {.sim = session->sim, .tick = arrival->base_tick};
    arrival->has_begun = true;
    return rtk_loading_begin(&arrival->loading, &arrival->host_state, &desc, error);
}

static void announce_state(const rtk_session *session) {
    if (session->desc.state_arrives) session->desc.state_arrives(session->desc.user);
}

/* If this fails, the session has failed, and the host is not to blame. */
static void begin_timeline(rtk_session *session) {
    const int64_t base_tick = session->arrival->base_tick, confirmed = session->arrival->confirmed;
    rtk_arrival_discard(session);
    session->stats.progress = 1;
    rtk_match_timeline_begin(session, base_tick, confirmed);
}

/* As the welcome comes */

static bool read_host_state(const rtk_session *session, rtk_unpacker image, rtk_error *error) {
    rtk_snapshot shape = {.allocator = *session->allocator};
    const bool is_read =
        rtk_snapshot_view(&shape, session->sim, error) &&
        rtk_image_read(&session->arrival->host_state, &shape, image, RTK_MAX_SHARED_STATE, error);
    rtk_snapshot_free(&shape);
    return is_read;
}

/* Any state but a past. */
static bool load_at_once(rtk_session *session, rtk_error *error) {
    rtk_arrival *arrival = session->arrival;
    announce_state(session);
    const bool is_loaded = begin_loading(session, arrival, error);
    assert(!is_loaded || arrival->loading.is_whole);
    rtk_loading_end(&arrival->loading, is_loaded);
    arrival->loading = (rtk_loading){0};
    if (is_loaded) begin_timeline(session);
    return is_loaded;
}

bool rtk_arrival_begin(rtk_session *session, rtk_unpacker image, int64_t base_tick, int64_t confirmed,
                       rtk_error *offence) {
    assert(!session->arrival && !session->timeline);
    const rtk_snapshot empty = {.allocator = *session->allocator};
    session->arrival = rtk_allocate_zeroed(session->allocator, sizeof *session->arrival);
    if (!session->arrival) return rtk_fail_memory(offence, "the host's state");
    *session->arrival = (rtk_arrival){.host_state = empty,
                                      .base_tick = base_tick,
                                      .confirmed = confirmed,
                                      .began_at = session->now,
                                      .download_lag = session->links[0].spare_lag,
                                      .replayed = empty,
                                      .own = empty};

    rtk_error cause = {0};
    const bool is_read = read_host_state(session, image, &cause);
    session->stats.is_replaying =
        is_read && session->sim->heap && session->arrival->host_state.packed_form == RTK_PACKED_PAST;
    if (session->stats.is_replaying || (is_read && load_at_once(session, &cause))) return true;

    if (cause.status == RTK_ERROR_MEMORY) return rtk_fail_with(offence, &cause);
    return rtk_fail(offence, RTK_ERROR_DATA, "sent a state that is not valid: %s", cause.message);
}

/* Replaying */

/* A large heap takes long to swap in and out, so it gets a longer slice. */
static bool run_slice(const rtk_session *session, rtk_loading *loading, rtk_error *error) {
    const rtk_clock *clock = &session->desc.timeline.clock;
    const int64_t began = rtk_clock_now(clock);
    const int64_t deadline = began + RTK_MAX(SLICE_NS, 2 * (began - session->now));
    for (int count = 0; count < MAX_STEPS_PER_FRAME && !loading->is_whole; count++) {
        if (!rtk_loading_step(loading, error)) return false;
        if (rtk_clock_now(clock) >= deadline) break;
    }
    return loading->difference.status == RTK_OK || rtk_fail_with(error, &loading->difference);
}

static bool replay_some(const rtk_session *session, rtk_arrival *arrival, rtk_error *error) {
    const rtk_sim *sim = session->sim;
    if (!rtk_snapshot_capture(&arrival->own, sim, error)) return false;

    const bool has_run = (arrival->has_begun ? rtk_snapshot_put_back(&arrival->replayed, sim, error)
                                             : begin_loading(session, arrival, error)) &&
                         run_slice(session, &arrival->loading, error) &&
                         rtk_snapshot_capture(&arrival->replayed, sim, error);
    return rtk_snapshot_put_back(&arrival->own, sim, has_run ? error : NULL) && has_run;
}

static void note_progress(rtk_session *session, const rtk_loading *loading) {
    rtk_link *link = &session->links[0];
    link->replayed = (uint32_t)((double)loading->done / (double)(loading->total + 1) * RTK_WHOLE_PAST);
    session->stats.progress = rtk_session_join_progress(session, link, 1);

    /* The host gets further ahead by the clock, however long the frames are here. */
    const int64_t replay_ms = (session->now - session->arrival->began_at) / RTK_MILLISECOND;
    link->spare_lag = session->arrival->download_lag + replay_ms * session->desc.tick_rate / 1000;
}

void rtk_arrival_advance(rtk_session *session) {
    rtk_arrival *arrival = session->arrival;
    if (!arrival || session->links[0].parcels.is_abandoned) return;

    rtk_error cause;
    if (!replay_some(session, arrival, &cause)) {
        rtk_ending_fail(session, cause.status == RTK_ERROR_MEMORY ? RTK_ENDING_FAILED : RTK_ENDING_REFUSED,
                        "the host's past cannot be replayed here: %s", cause.message);
        return;
    }
    note_progress(session, &arrival->loading);
    if (!arrival->loading.is_whole) return;

    announce_state(session);
    if (rtk_snapshot_put_back(&arrival->replayed, session->sim, rtk_session_error(session)))
        begin_timeline(session);
}

/* Telling the host */

void rtk_arrival_send_progress(rtk_session *session, rtk_link *link) {
    rtk_put(rtk_message_begin(session, RTK_MESSAGE_REPLAYED), link->replayed);
    rtk_message_send(session, link);
}

bool rtk_arrival_receive_progress(rtk_session *session, rtk_link *link, rtk_unpacker *in,
                                  rtk_error *offence) {
    const uint32_t replayed = (uint32_t)rtk_get_number(in, RTK_WHOLE_PAST);
    if (!rtk_unpacked_all(in) || !session->desc.is_host || !rtk_sim_replays_its_past(session->sim))
        return rtk_fail_malformed(offence);
    if (replayed <= link->replayed) return true;

    link->replayed = replayed;
    rtk_parcel_give_more_time(session, link);
    return true;
}
