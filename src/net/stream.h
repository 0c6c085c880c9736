/* One seat's events, in order. Whoever holds the seat adds to it, and the host does while it is empty. A
 * packet carries all of a stream that the other end has not acknowledged, so a lost one costs no round trip.
 */
#ifndef RETICK_SRC_STREAM_H
#define RETICK_SRC_STREAM_H

#include <retick/session.h>

#include "base/wire.h"

/* An event's type on the wire: one of these, or the simulation's plus RTK_WIRE_GAME. */
enum { RTK_WIRE_JOIN, RTK_WIRE_LEAVE, RTK_WIRE_GAME };
enum { RTK_EVENT_OVERHEAD = 8 };

typedef struct {
    int64_t tick;
    uint32_t type, size;
    size_t offset;
} rtk_stream_event;

typedef struct {
    int64_t through;    /* no more events will come at or before this tick */
    int64_t kept_after; /* those at or before this tick are forgotten */
    RTK_ARRAY(rtk_stream_event) events;
    rtk_bytes payloads;
    size_t fed; /* how many of the events the timeline has */
} rtk_stream;

/* Ticks on the wire are one more, since `through` starts at -1. */
static inline void rtk_put_tick(rtk_packer *out, int64_t tick) { rtk_put(out, (uint64_t)(tick + 1)); }
static inline int64_t rtk_get_tick(rtk_unpacker *in) {
    return (int64_t)rtk_get_number(in, INT64_MAX / 4) - 1;
}

void rtk_stream_free(rtk_stream *stream, const rtk_allocator *allocator);
/* The first tick from `tick` on at which an event can be added. */
int64_t rtk_stream_tick_with_room(const rtk_stream *stream, int64_t tick, size_t size);
/* `type` describes the payload, and may be NULL. Fails past RTK_MAX_TICK_BYTES, or if memory runs out. */
bool rtk_stream_add(rtk_stream *stream, const rtk_allocator *allocator, int64_t tick, const rtk_event *event,
                    const rtk_type *type, rtk_error *error);
/* Only events that were fed. */
void rtk_stream_forget(rtk_stream *stream, int64_t tick);

/* Packs the whole ticks after `after` that keep the packet within `most` bytes. Gives the last of them. */
int64_t rtk_stream_pack(const rtk_stream *stream, int64_t after, rtk_packer *out, size_t most);

typedef struct {
    const rtk_sim *sim;
    const rtk_allocator *allocator;
    bool from_host; /* only it may say who joins and leaves */
    int64_t
        limit; /* a part that goes beyond this is too early: a guest's is refused, and the host's ignored */
} rtk_stream_rules;

/* Fails with RTK_ERROR_DATA, saying what the sender did, if it breaks the rules. */
bool rtk_stream_unpack(rtk_stream *stream, rtk_unpacker *in, const rtk_stream_rules *rules, rtk_error *error);

#endif
