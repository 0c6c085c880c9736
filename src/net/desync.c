/* Noticing that a guest's confirmed ticks differ from the host's, and finding where.
 *
 * Each status has the sum of the guest's hashes so far. If that is wrong, the host sends its hashes since the
 * last sum that was right. The guest picks the first tick that differs and sends its state there, and the
 * host answers with its own. */
#include "net/session.h"

#include "state/image.h"
#include "state/regions.h"

enum { MOST_EVIDENCE = 8 }; /* or guests could fill the disk */

void rtk_desync_check(rtk_session *session, rtk_link *link, int64_t tick, uint64_t sum) {
    if (tick <= link->checked || tick > rtk_session_hashed(session)) return;
    if (rtk_session_hash_of(session, tick)->sum - link->sum_before == sum) {
        link->checked = tick;
        return;
    }
    rtk_packer *out = rtk_message_begin(session, RTK_MESSAGE_HASHES);
    rtk_put_tick(out, link->checked);
    for (int64_t at = link->checked + 1; at <= tick; at++)
        rtk_put_fixed(out, rtk_session_hash_of(session, at)->hash, 8);
    rtk_message_send(session, link);
    rtk_link_set_state(session, link, RTK_LINK_DESYNCED);
    link->culprit = link->seat;
    rtk_host_vacate(session, link);
}

static bool send_state(rtk_session *session, rtk_link *link, int64_t tick, rtk_snapshot *state) {
    rtk_put_tick(&link->parcel, tick);
    return rtk_session_capture(session, tick, state) &&
           rtk_image_write(&link->parcel, state, RTK_MAX_STATE, rtk_session_error(session));
}

bool rtk_desync_hear_hashes(rtk_session *session, rtk_link *link, rtk_unpacker *in, rtk_error *offence) {
    int64_t tick = rtk_get_tick(in) + 1;
    if (session->desc.is_host || !session->timeline || link->state != RTK_LINK_OPEN || tick <= link->checked)
        return rtk_fail_malformed(offence);
    while (tick <= rtk_session_hashed(session) &&
           rtk_get_fixed(in, 8) == rtk_session_hash_of(session, tick)->hash && !in->failed)
        tick++;
    if (in->failed || tick > rtk_session_hashed(session)) return rtk_fail_malformed(offence);
    rtk_snapshot state = {.allocator = *session->allocator};
    rtk_link_set_state(session, link, RTK_LINK_DESYNCED);
    /* Its own check of the same thing would only say less. */
    rtk_timeline_note_divergence(session->timeline);
    send_state(session, link, tick, &state);
    rtk_snapshot_free(&state);
    return true;
}

static void conclude(rtk_session *session, const rtk_link *link, int64_t tick,
                     const rtk_difference_summary *summary) {
    const bool is_host = session->desc.is_host;
    rtk_error other, finding;
    rtk_fail(&other, RTK_OK,
             !is_host                       ? "the host"
             : link->culprit == RTK_NO_SEAT ? "a spectator"
                                            : "player %" PRId32,
             link->culprit);
    if (summary->count)
        rtk_fail(&finding, RTK_ERROR_DIVERGENCE, "desync at tick %" PRId64 ": %s is %s here and %s at %s%s",
                 tick, summary->first.place, summary->first.first, summary->first.second, other.message,
                 summary->others);
    else
        rtk_fail(&finding, RTK_ERROR_DIVERGENCE,
                 "desync at tick %" PRId64
                 " with %s, though both states agree when simulated again; try --check",
                 tick, other.message);
    if (is_host)
        rtk_report(&session->desc.timeline.reporter, &finding);
    else
        rtk_fail_with(rtk_session_error(session), &finding);
    if (++session->desyncs <= MOST_EVIDENCE && session->desc.desynced)
        session->desc.desynced(session->desc.user);
    session->stats.desynced = true;
}

bool rtk_desync_hear_state(rtk_session *session, rtk_link *link, rtk_unpacker in, rtk_error *offence) {
    const int64_t tick = rtk_get_tick(&in);
    if (link->has_answered || tick <= link->checked ||
        tick > RTK_MIN(rtk_session_hashed(session), link->checked + RTK_MOST_COMPARED))
        return rtk_fail_malformed(offence);
    rtk_snapshot ours = {.allocator = *session->allocator}, theirs = ours;
    rtk_difference_summary summary;
    rtk_error cause = {0};
    link->has_answered = true;
    const bool compared =
        (session->desc.is_host ? send_state(session, link, tick, &ours)
                               : rtk_session_capture(session, tick, &ours)) &&
        rtk_image_read(&theirs, &ours, in, 2 * ours.bytes.count + RTK_SPARE_STATE, &cause) &&
        rtk_snapshot_summarize(&ours, &theirs, &summary, &cause);
    rtk_snapshot_free(&ours);
    rtk_snapshot_free(&theirs);
    if (compared) conclude(session, link, tick, &summary);
    return compared || rtk_fail(offence, RTK_ERROR_DATA,
                                "is out of step at tick %" PRId64 ", and its state cannot be compared: %s",
                                tick, cause.message);
}
