/* A session's timeline: starting it, hashing each tick as it is left, and fetching a past state to send. A
 * failure here is the session's. */
#ifndef RETICK_SRC_NET_MATCH_TIMELINE_H
#define RETICK_SRC_NET_MATCH_TIMELINE_H

#include <retick/snapshot.h>

#include "net/session_data.h"

/* Makes the timeline from the state in hand. All events are known through `confirmed`, which is `base_tick`
 * or the tick before it. */
bool rtk_match_timeline_begin(rtk_session *session, int64_t base_tick, int64_t confirmed);

/* Notes the hash of the present tick. The timeline does so itself for each tick that it leaves. */
void rtk_match_timeline_hash_tick(rtk_session *session);

/* Captures the state after `tick` and its events. For the tick before the base, that is the base's state
 * before its events. */
bool rtk_match_timeline_capture(rtk_session *session, int64_t tick, rtk_snapshot *state);
/* The same, with what a guest needs to make its heap. If only that fails, the session does not. */
bool rtk_match_timeline_pack(rtk_session *session, int64_t tick, rtk_snapshot *state, rtk_error *refusal);

#endif
