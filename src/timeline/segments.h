/* The tree of a log's segments: adding to it, and freeing what no branch needs any more.
 *
 * Every segment is a branch's tip or has a child. So when a tip is released, the segments above it go too, up
 * to the first that another branch uses. Nothing here tells an observer. */
#ifndef RETICK_SRC_TIMELINE_SEGMENTS_H
#define RETICK_SRC_TIMELINE_SEGMENTS_H

#include "state/canonical.h"
#include "state/layout.h"
#include "timeline/log.h"

/* Adds a tip, and makes the active path end there. `parent` is on that path, or NULL for the root. Gives NULL
 * if memory runs out. */
rtk_segment *rtk_segment_add(rtk_event_log *log, rtk_segment *parent, rtk_position start);
/* Does not take it out of its parent's children. */
void rtk_segment_free(rtk_event_log *log, rtk_segment *segment);

/* Keeps its first `count` events. */
void rtk_segment_truncate(rtk_segment *segment, size_t count);

/* Frees what only the branch that ended in `segment` needed. Another branch holds the root. */
void rtk_segment_release_tip(rtk_event_log *log, rtk_segment *segment);
/* Merges the active tip into its parent, if no other branch uses that. This keeps a branch that is edited
 * again and again from becoming a long chain. It is skipped if memory is short. */
void rtk_segment_merge_active_tip(rtk_event_log *log);

/* Enough for any struct of this size, with or without a flexible tail. */
static inline size_t rtk_payload_alignment(size_t size) {
    if (size < 2) return 1;
    if (size < 4) return 2;
    if (size < 8) return 4;
    return size % 16 ? 8 : 16;
}

/* Stores the payload with its padding zeroed, if `type` describes it. Inline, since an edit calls it twice
 * for each event that follows the change. */
RTK_INLINE bool rtk_segment_append(rtk_event_log *log, rtk_segment *segment, int64_t tick,
                                   const rtk_event *event, const rtk_type *type, rtk_error *error) {
    rtk_bytes *payloads = &segment->payloads;
    const size_t start = rtk_round_up(payloads->count, rtk_payload_alignment(event->size));
    if ((uint64_t)start + event->size > UINT32_MAX)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a branch cannot add more than 4 GiB of event payloads");
    const size_t end = start + event->size;

    /* The payload may be one of our own, which growing would move. */
    const size_t own_offset = (uintptr_t)event->data - (uintptr_t)payloads->items;
    const bool has_room = rtk_array_reserve(&log->allocator, &segment->entries, segment->entries.count + 1) &&
                          (log->is_outline || rtk_array_reserve(&log->allocator, payloads, end));
    if (!has_room) return rtk_fail_memory(error, "an event");

    if (event->size && !log->is_outline) {
        const void *payload = own_offset < payloads->count ? payloads->items + own_offset : event->data;
        rtk_copy_canonical(type, payloads->items + start, payload, event->size);
    }
    segment->entries.items[segment->entries.count++] =
        (rtk_entry){.tick = (uint32_t)tick,
                    .end = (uint32_t)end,
                    .type = (uint16_t)event->type,
                    .source = (uint8_t)event->source,
                    .padding = (uint8_t)(start - payloads->count)};
    payloads->count = end;
    return true;
}

#endif
