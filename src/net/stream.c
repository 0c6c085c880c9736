#include "net/stream.h"

#include "state/convert.h"
#include "state/layout.h"
#include "state/regions.h"

enum { PART_OVERHEAD = 24, ALIGNMENT = 16 };

void rtk_stream_free(rtk_stream *stream, const rtk_allocator *allocator) {
    rtk_array_free(allocator, &stream->events);
    rtk_array_free(allocator, &stream->payloads);
}

static size_t count_through(const rtk_stream *stream, int64_t tick) {
    size_t count;
    RTK_BISECT(count, stream->events.count, stream->events.items[count].tick <= tick);
    return count;
}

static bool has_room(const rtk_stream *stream, int64_t tick, size_t size) {
    size_t bytes = size + RTK_EVENT_OVERHEAD;
    for (size_t i = stream->events.count; i-- && stream->events.items[i].tick == tick;)
        bytes += stream->events.items[i].size + RTK_EVENT_OVERHEAD;
    return bytes <= RTK_MAX_TICK_BYTES;
}

int64_t rtk_stream_tick_with_room(const rtk_stream *stream, int64_t tick, size_t size) {
    if (stream->events.count) tick = RTK_MAX(tick, stream->events.items[stream->events.count - 1].tick);
    return tick + !has_room(stream, tick, size);
}

bool rtk_stream_add(rtk_stream *stream, const rtk_allocator *allocator, int64_t tick, const rtk_event *event,
                    const rtk_type *type, rtk_error *error) {
    if (!has_room(stream, tick, event->size))
        return rtk_fail(error, RTK_ERROR_LIMIT, "a player's events may take %d bytes a tick in a match",
                        RTK_MAX_TICK_BYTES);
    const size_t offset = stream->payloads.count, end = offset + rtk_round_up(event->size, ALIGNMENT);
    if (!rtk_array_reserve(allocator, &stream->payloads, end + 1) ||
        !rtk_array_push(allocator, &stream->events,
                        ((rtk_stream_event){tick, event->type, (uint32_t)event->size, offset})))
        return rtk_fail_memory(error, "a player's events");
    rtk_copy_canonical(type, stream->payloads.items + offset, event->data, event->size);
    rtk_mend_bools(type, stream->payloads.items + offset, event->size);
    stream->payloads.count = end;
    return true;
}

void rtk_stream_forget(rtk_stream *stream, int64_t tick) {
    const size_t count = count_through(stream, tick), kept = stream->events.count - count;
    if (count <= kept || count > stream->fed) return;
    rtk_stream_event *events = stream->events.items;
    const size_t bytes = kept ? events[count].offset : stream->payloads.count;
    memmove(stream->payloads.items, stream->payloads.items + bytes, stream->payloads.count -= bytes);
    for (size_t i = 0; i < kept; i++) {
        events[i] = events[count + i];
        events[i].offset -= bytes;
    }
    stream->events.count = kept;
    stream->fed -= count;
    stream->kept_after = tick;
}

int64_t rtk_stream_pack(const rtk_stream *stream, int64_t after, rtk_packer *out, size_t most) {
    const rtk_stream_event *events = stream->events.items;
    const size_t first = count_through(stream, after);
    int64_t through = stream->through;
    for (size_t i = first, bytes = out->bytes.count + PART_OVERHEAD;
         i < stream->events.count && events[i].tick <= through; i++)
        if ((bytes += events[i].size + RTK_EVENT_OVERHEAD) > most) through = events[i].tick - 1;
    const size_t end = count_through(stream, through);
    rtk_put_tick(out, after);
    rtk_put(out, (uint64_t)(through - after));
    rtk_put(out, end - first);
    for (size_t i = first; i < end; after = events[i++].tick) {
        rtk_put(out, (uint64_t)(events[i].tick - after));
        rtk_put(out, events[i].type);
        rtk_put(out, events[i].size);
        rtk_put_bytes(out, stream->payloads.items + events[i].offset, events[i].size);
    }
    return through;
}

static bool broke(const char *rule, rtk_error *error) { return rtk_fail(error, RTK_ERROR_DATA, "%s", rule); }

static bool is_allowed(const rtk_event *event, const rtk_stream_rules *rules) {
    if (event->type < RTK_WIRE_GAME) return rules->from_host && !event->size;
    const rtk_event own = {event->type - RTK_WIRE_GAME, 0, event->data, event->size};
    return rtk_sim_check_event(rules->sim, &own, NULL) &&
           (rules->from_host || rtk_sim_event_type(rules->sim, own.type) != &rtk_presence_type);
}

static bool is_same(const rtk_stream *stream, size_t index, int64_t tick, const rtk_event *event) {
    const rtk_stream_event *kept = index < stream->events.count ? &stream->events.items[index] : NULL;
    return kept && kept->tick == tick && kept->type == event->type && kept->size == event->size &&
           memcmp(stream->payloads.items + kept->offset, event->data, event->size) == 0;
}

static bool unpack_events(rtk_stream *stream, rtk_unpacker *in, int64_t after, int64_t through,
                          const rtk_stream_rules *rules, rtk_error *error) {
    static const char rewrote[] = "tried to change its past events";
    const bool is_usable = after <= stream->through && through <= rules->limit;
    const int64_t compared_after = RTK_MAX(after, stream->kept_after),
                  compared_through = RTK_MIN(through, stream->through);
    size_t next = count_through(stream, compared_after);
    int64_t tick = after;
    for (uint64_t count = rtk_get_number(in, RTK_MAX_PACKET); count--;) {
        tick += (int64_t)rtk_get_number(in, (uint64_t)(through - tick));
        rtk_event event = {.type = (uint32_t)rtk_get_number(in, RTK_MAX_EVENT_TYPES - 1 + RTK_WIRE_GAME)};
        event.size = (size_t)rtk_get_number(in, RTK_MAX_TICK_BYTES);
        event.data = rtk_get_bytes(in, event.size);
        if (in->failed || tick == after || !is_allowed(&event, rules))
            return broke("sent an event that is not valid", error);
        if (tick > compared_after && tick <= compared_through && !is_same(stream, next++, tick, &event))
            return broke(rewrote, error);
        const rtk_type *type =
            event.type >= RTK_WIRE_GAME ? rtk_sim_event_type(rules->sim, event.type - RTK_WIRE_GAME) : NULL;
        rtk_error cause;
        if (is_usable && tick > stream->through &&
            !rtk_stream_add(stream, rules->allocator, tick, &event, type, &cause))
            return cause.status == RTK_ERROR_LIMIT ? broke("sent too much for one tick", error)
                                                   : rtk_fail_with(error, &cause);
    }
    if (in->failed) return broke("sent a malformed packet", error);
    if (next < count_through(stream, compared_through)) return broke(rewrote, error);
    if (is_usable) stream->through = RTK_MAX(stream->through, through);
    return true;
}

bool rtk_stream_unpack(rtk_stream *stream, rtk_unpacker *in, const rtk_stream_rules *rules,
                       rtk_error *error) {
    const int64_t after = rtk_get_tick(in), through = after + (int64_t)rtk_get_number(in, UINT32_MAX);
    if (through > rules->limit && !rules->from_host) return broke("ran too far ahead", error);
    if (unpack_events(stream, in, after, through, rules, error)) return true;
    /* None of a bad part counts. */
    stream->events.count = count_through(stream, stream->through);
    return false;
}
