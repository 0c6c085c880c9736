/* Links, fills, trims and frees segments. */
#include "timeline/segments.h"

/* Moving this many children along their array counts as one step of effort. */
enum { CHILDREN_PER_EFFORT = 16 };

/* Room must have been reserved. */
static void add_child(rtk_event_log *log, rtk_segment *parent, rtk_segment *child) {
    size_t index;
    RTK_BISECT(index, parent->children.count,
               !rtk_position_before(child->start, parent->children.items[index]->start));
    rtk_array_insert(&parent->children, index, child);
    log->effort += (parent->children.count - index) / CHILDREN_PER_EFFORT;
}

static void remove_child(rtk_event_log *log, rtk_segment *parent, const rtk_segment *child) {
    size_t index;
    RTK_BISECT(index, parent->children.count,
               rtk_position_before(parent->children.items[index]->start, child->start));
    while (parent->children.items[index] != child) index++; /* several may start at one place */

    rtk_array_remove(&parent->children, index);
    log->effort += parent->children.count / CHILDREN_PER_EFFORT;
}

rtk_segment *rtk_segment_add(rtk_event_log *log, rtk_segment *parent, rtk_position start) {
    assert(!parent || rtk_log_on_path(log, parent));
    const size_t depth = parent ? parent->depth + 1 : 0;
    if (!rtk_array_reserve(&log->allocator, &log->path, depth + 1)) return NULL;
    if (parent && !rtk_array_reserve(&log->allocator, &parent->children, parent->children.count + 1))
        return NULL;
    rtk_segment *segment = rtk_allocate_zeroed(&log->allocator, sizeof *segment);
    if (!segment) return NULL;

    *segment = (rtk_segment){
        .parent = parent, .next = log->segments, .start = start, .depth = depth, .is_tip = true};
    if (log->segments) log->segments->previous = segment;
    log->segments = segment;
    if (parent) add_child(log, parent, segment);

    log->path.items[depth] = segment;
    log->path.count = depth + 1;
    return segment;
}

void rtk_segment_free(rtk_event_log *log, rtk_segment *segment) {
    if (log->forget) log->forget(log->user, segment, -1);

    if (segment->next) segment->next->previous = segment->previous;
    if (segment == log->segments)
        log->segments = segment->next;
    else
        segment->previous->next = segment->next;

    rtk_array_free(&log->allocator, &segment->entries);
    rtk_array_free(&log->allocator, &segment->payloads);
    rtk_array_free(&log->allocator, &segment->children);
    rtk_free(&log->allocator, segment, sizeof *segment);
}

void rtk_segment_truncate(rtk_segment *segment, size_t count) {
    assert(count <= segment->entries.count);
    segment->entries.count = count;
    segment->payloads.count = count ? segment->entries.items[count - 1].end : 0;
}

/* Frees the events and checkpoints that lie past `end`. */
static void trim(rtk_event_log *log, rtk_segment *segment, rtk_position end) {
    if (log->forget) log->forget(log->user, segment, end.tick);
    rtk_segment_truncate(segment, end.events - segment->start.events);
    rtk_array_shrink(&log->allocator, &segment->entries);
    rtk_array_shrink(&log->allocator, &segment->payloads);
}

void rtk_segment_release_tip(rtk_event_log *log, rtk_segment *segment) {
    assert(segment->is_tip);
    segment->is_tip = false;

    while (!segment->is_tip && !segment->children.count) {
        rtk_segment *parent = segment->parent;
        remove_child(log, parent, segment);
        rtk_segment_free(log, segment);
        segment = parent;
    }
    if (!segment->is_tip) trim(log, segment, segment->children.items[segment->children.count - 1]->start);
}

void rtk_segment_merge_active_tip(rtk_event_log *log) {
    rtk_segment *tip = rtk_log_active(log)->tip;
    rtk_segment *parent = tip->parent;
    if (parent->is_tip || parent->children.count > 1) return;

    const size_t old_count = parent->entries.count;
    for (size_t i = 0; i < tip->entries.count; i++) {
        rtk_event event;
        const int64_t tick = rtk_segment_read(tip, i, &event);
        if (!rtk_segment_append(log, parent, tick, &event, NULL, NULL)) {
            rtk_segment_truncate(parent, old_count);
            return;
        }
    }
    if (log->hand_over) log->hand_over(log->user, tip);
    rtk_segment_free(log, tip);

    parent->children.count = 0;
    parent->is_tip = true;
    parent->branch = log->active;
    rtk_log_active(log)->tip = parent;
    log->path.count--;
}
