#include "timeline/log.h"

#include "state/layout.h"

void rtk_log_observe(rtk_event_log *log, rtk_observer *observer) {
    observer->next = log->observers;
    log->observers = observer;
}

void rtk_log_forget_observer(rtk_event_log *log, const rtk_observer *observer) {
    rtk_observer **link = &log->observers;
    while (*link && *link != observer) link = &(*link)->next;
    if (*link) *link = observer->next;
}

void rtk_log_tell(const rtk_event_log *log, rtk_operation operation, int64_t reached) {
    if (!log->observers) return;
    rtk_operation_shift(&operation, log->base);
    for (const rtk_observer *observer = log->observers; observer; observer = observer->next)
        if (observer->changed) observer->changed(observer->user, &operation, log->base + reached);
}

static void tell(const rtk_event_log *log, rtk_operation operation) {
    rtk_log_tell(log, operation, rtk_log_active(log)->end);
}

static rtk_segment *add_segment(rtk_event_log *log, rtk_segment *parent, rtk_position start) {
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
    if (parent) {
        size_t at;
        RTK_BISECT(at, parent->children.count,
                   !rtk_position_before(start, parent->children.items[at]->start));
        rtk_array_insert(&parent->children, at, segment);
        log->effort += (parent->children.count - at) / 16;
    }
    log->path.items[depth] = segment;
    log->path.count = depth + 1;
    return segment;
}

static void free_segment(rtk_event_log *log, rtk_segment *segment) {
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

static void keep_entries(rtk_segment *segment, size_t count) {
    segment->entries.count = count;
    segment->payloads.count = count ? segment->entries.items[count - 1].end : 0;
}

static void trim(rtk_event_log *log, rtk_segment *segment, rtk_position end) {
    if (log->forget) log->forget(log->user, segment, end.tick);
    keep_entries(segment, end.events - segment->start.events);
    rtk_array_shrink(&log->allocator, &segment->entries);
    rtk_array_shrink(&log->allocator, &segment->payloads);
}

/* Frees what only the branch that ended in `segment` needed. Another branch holds the root. */
static void release_tip(rtk_event_log *log, rtk_segment *segment) {
    segment->is_tip = false;
    while (!segment->is_tip && !segment->children.count) {
        rtk_segment *parent = segment->parent;
        size_t at;
        RTK_BISECT(at, parent->children.count,
                   rtk_position_before(parent->children.items[at]->start, segment->start));
        while (parent->children.items[at] != segment) at++;
        rtk_array_remove(&parent->children, at);
        log->effort += parent->children.count / 16;
        free_segment(log, segment);
        segment = parent;
    }
    if (!segment->is_tip) trim(log, segment, segment->children.items[segment->children.count - 1]->start);
}

bool rtk_log_init(rtk_event_log *log) {
    rtk_segment *root = add_segment(log, NULL, (rtk_position){0, 0});
    return root &&
           rtk_array_push(&log->allocator, &log->branches, ((rtk_log_branch){.tip = root, .final = -1}));
}

void rtk_log_free(rtk_event_log *log) {
    while (log->segments) free_segment(log, log->segments);
    rtk_array_free(&log->allocator, &log->branches);
    rtk_array_free(&log->allocator, &log->path);
    rtk_bookmarks_free(&log->bookmarks, &log->allocator);
}

static const rtk_segment *segment_of_event(const rtk_event_log *log, size_t index) {
    size_t after;
    RTK_BISECT(after, log->path.count, log->path.items[after]->start.events <= index);
    return log->path.items[after - 1];
}

static int64_t read_entry(const rtk_segment *segment, size_t index, rtk_event *event) {
    const rtk_entry *entry = &segment->entries.items[index];
    const size_t start = (index ? entry[-1].end : 0) + (size_t)entry->padding;
    *event = (rtk_event){.type = entry->type, .source = entry->source, .size = entry->end - start};
    if (event->size && segment->payloads.items) event->data = segment->payloads.items + start;
    return entry->tick;
}

int64_t rtk_log_read(const rtk_event_log *log, size_t index, rtk_event *event) {
    const rtk_segment *segment = segment_of_event(log, index);
    return read_entry(segment, index - segment->start.events, event);
}

int64_t rtk_log_shared_tick(const rtk_event_log *log, uint32_t first, uint32_t second) {
    const rtk_segment *a = log->branches.items[first].tip, *b = log->branches.items[second].tip;
    int64_t shared = RTK_MIN(log->branches.items[first].end, log->branches.items[second].end);
    while (a != b) {
        /* Along the active path there is no need to climb a step at a time. */
        if (a->depth > b->depth + 1 && rtk_log_on_path(log, a)) a = log->path.items[b->depth + 1];
        const rtk_segment **deeper = a->depth > b->depth ? &a : &b;
        shared = RTK_MIN(shared, (*deeper)->start.tick);
        *deeper = (*deeper)->parent;
    }
    return shared;
}

bool rtk_log_shares(const rtk_event_log *log, uint32_t branch, rtk_position through) {
    const rtk_segment *ours = rtk_log_active(log)->tip, *theirs = log->branches.items[branch].tip;
    while (ours != theirs) {
        const rtk_segment **deeper = ours->depth > theirs->depth ? &ours : &theirs;
        if (rtk_position_before((*deeper)->start, through)) return false;
        *deeper = (*deeper)->parent;
    }
    return true;
}

bool rtk_log_describe_event(const rtk_event_log *log, size_t index, rtk_event *event, int64_t *tick) {
    if (index >= rtk_log_count(log)) return false;
    *tick = log->base + rtk_log_read(log, index, event);
    return true;
}

bool rtk_log_describe_branch(const rtk_event_log *log, uint32_t number, rtk_branch *result) {
    if (!rtk_log_has_branch(log, number)) return false;
    const rtk_log_branch *branch = &log->branches.items[number];
    *result = (rtk_branch){
        .parent = branch->parent, .fork = log->base + branch->fork, .end = log->base + branch->end};
    memcpy(result->name, branch->name, RTK_NAME_SIZE);
    return true;
}

/* The child that leaves last, other than `except`. NULL if there is none. */
static const rtk_segment *last_child(const rtk_segment *segment, const rtk_segment *except) {
    size_t count = segment->children.count;
    count -= count && segment->children.items[count - 1] == except;
    return count ? segment->children.items[count - 1] : NULL;
}

/* Climbs to the first place where another branch parts from this one. There must be another. */
static rtk_heir find_heir(rtk_event_log *log, uint32_t branch) {
    const rtk_segment *at = log->branches.items[branch].tip, *other = last_child(at, NULL);
    int64_t shared = INT64_MAX;
    for (; !other; at = at->parent) {
        shared = at->start.tick;
        other = at->parent->is_tip ? at->parent : last_child(at->parent, at);
    }
    if (other != at) shared = RTK_MIN(shared, other->start.tick);

    for (; !other->is_tip; log->effort++) other = other->children.items[0];
    return (rtk_heir){other->branch, shared};
}

int64_t rtk_log_tick_of(const rtk_event_log *log, size_t index) {
    rtk_event event;
    return index < rtk_log_count(log) ? rtk_log_read(log, index, &event) : INT64_MAX;
}

/* The first segment of the path that reaches `at`. */
static size_t depth_reaching(const rtk_event_log *log, rtk_position at) {
    size_t after;
    RTK_BISECT(after, log->path.count, rtk_position_before(log->path.items[after]->start, at));
    return after ? after - 1 : 0;
}

size_t rtk_log_depth_at(const rtk_event_log *log, int64_t tick) {
    return depth_reaching(log, (rtk_position){tick, 0});
}

size_t rtk_log_count_before(const rtk_event_log *log, int64_t tick) {
    /* Earlier segments have only earlier events, and later ones have none. */
    const rtk_segment *segment = log->path.items[rtk_log_depth_at(log, tick)];
    size_t count;
    RTK_BISECT(count, segment->entries.count, segment->entries.items[count].tick < tick);
    return segment->start.events + count;
}

/* Enough for any struct of this size, with or without a flexible tail. */
static size_t payload_alignment(size_t size) {
    return size < 2 ? 1 : size < 4 ? 2 : size < 8 ? 4 : size % 16 ? 8 : 16;
}

static bool append(rtk_event_log *log, rtk_segment *tip, int64_t tick, const rtk_event *event,
                   const rtk_type *type, rtk_error *error) {
    rtk_bytes *payloads = &tip->payloads;
    const size_t start = rtk_round_up(payloads->count, payload_alignment(event->size));
    if ((uint64_t)start + event->size > UINT32_MAX)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a branch cannot add more than 4 GiB of event payloads");
    /* The payload may be one of our own, which growing would move. */
    const size_t own = (uintptr_t)event->data - (uintptr_t)payloads->items;
    if (!rtk_array_reserve(&log->allocator, &tip->entries, tip->entries.count + 1) ||
        (!log->is_outline && !rtk_array_reserve(&log->allocator, payloads, start + event->size)))
        return rtk_fail_memory(error, "an event");
    if (event->size && !log->is_outline)
        rtk_copy_canonical(type, payloads->items + start,
                           own < payloads->count ? payloads->items + own : event->data, event->size);
    tip->entries.items[tip->entries.count++] = (rtk_entry){.tick = (uint32_t)tick,
                                                           .end = (uint32_t)(start + event->size),
                                                           .type = (uint16_t)event->type,
                                                           .source = (uint8_t)event->source,
                                                           .padding = (uint8_t)(start - payloads->count)};
    payloads->count = start + event->size;
    return true;
}

bool rtk_log_append(rtk_event_log *log, int64_t tick, const rtk_event *event, const rtk_type *type,
                    rtk_error *error) {
    rtk_segment *tip = rtk_log_active(log)->tip;
    if (!append(log, tip, tick, event, type, error)) return false;
    rtk_operation operation = {.type = RTK_OP_EVENT, .tick = tick};
    read_entry(tip, tip->entries.count - 1, &operation.event);
    tell(log, operation);
    return true;
}

void rtk_log_pop(rtk_event_log *log) {
    rtk_segment *tip = rtk_log_active(log)->tip;
    keep_entries(tip, tip->entries.count - 1);
    tell(log, (rtk_operation){.type = RTK_OP_POP});
}

bool rtk_log_fork(rtk_event_log *log, rtk_position at, int64_t end, rtk_error *error) {
    const int64_t reached = rtk_log_active(log)->end;
    if (log->branches.count == RTK_MAX_BRANCHES)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a timeline cannot make more than %d branches",
                        RTK_MAX_BRANCHES);
    rtk_segment *tip = rtk_array_reserve(&log->allocator, &log->branches, log->branches.count + 1)
                           ? add_segment(log, log->path.items[depth_reaching(log, at)], at)
                           : NULL;
    if (!tip) return rtk_fail_memory(error, "a branch");
    log->branches.items[log->branches.count] =
        (rtk_log_branch){.tip = tip,
                         .parent = log->active,
                         .fork = at.tick,
                         .end = end,
                         .final = RTK_MIN(rtk_log_active(log)->final, at.tick - 1)};
    log->active = tip->branch = (uint32_t)log->branches.count++;
    rtk_log_tell(log, (rtk_operation){RTK_OP_FORK, at.tick, end, .number = at.events}, reached);
    return true;
}

void rtk_log_unfork(rtk_event_log *log) {
    const rtk_log_branch forked = *rtk_log_active(log);
    rtk_log_follow(log, forked.parent);
    release_tip(log, forked.tip);
    log->branches.count--;
    rtk_log_tell(log, (rtk_operation){.type = RTK_OP_UNFORK}, forked.end);
}

/* Keeps a branch that is edited again and again from becoming a long chain. Skipped if memory is short. */
static void merge_tip_into_parent(rtk_event_log *log) {
    rtk_segment *tip = rtk_log_active(log)->tip, *parent = tip->parent;
    if (parent->is_tip || parent->children.count > 1) return;
    const size_t count = parent->entries.count;
    for (size_t i = 0; i < tip->entries.count; i++) {
        rtk_event event;
        const int64_t tick = read_entry(tip, i, &event);
        if (append(log, parent, tick, &event, NULL, NULL)) continue;
        keep_entries(parent, count);
        return;
    }
    if (log->hand_over) log->hand_over(log->user, tip);
    free_segment(log, tip);
    parent->children.count = 0;
    parent->is_tip = true;
    parent->branch = log->active;
    rtk_log_active(log)->tip = parent;
    log->path.count--;
}

void rtk_log_replace(rtk_event_log *log) {
    const uint32_t original = rtk_log_active(log)->parent;
    rtk_log_branch *branch = &log->branches.items[original];
    rtk_segment *old_tip = branch->tip;
    branch->tip = log->branches.items[--log->branches.count].tip;
    log->active = branch->tip->branch = original;
    release_tip(log, old_tip);
    merge_tip_into_parent(log);
    tell(log, (rtk_operation){.type = RTK_OP_REPLACE});
}

void rtk_log_follow(rtk_event_log *log, uint32_t branch) {
    rtk_segment *tip = log->branches.items[branch].tip;
    for (rtk_segment *segment = tip; !rtk_log_on_path(log, segment); segment = segment->parent, log->effort++)
        log->path.items[segment->depth] = segment;
    log->path.count = tip->depth + 1;
    log->active = branch;
}

void rtk_log_switch(rtk_event_log *log, uint32_t branch) {
    const int64_t reached = rtk_log_active(log)->end;
    rtk_log_follow(log, branch);
    rtk_log_tell(log, (rtk_operation){.type = RTK_OP_SWITCH, .number = branch}, reached);
}

void rtk_log_delete(rtk_event_log *log, uint32_t branch, const rtk_heir *heir) {
    rtk_log_branch *deleted = &log->branches.items[branch];
    rtk_operation operation = {.type = RTK_OP_DELETE, .number = branch};
    if (deleted->bookmark_group) {
        /* Observers are told the choice, since a log that was exported may have another shape. */
        const rtk_heir chosen = heir ? *heir : find_heir(log, branch);
        rtk_bookmarks_bequeath(&log->bookmarks, deleted->bookmark_group, chosen.last_tick, chosen.branch,
                               &log->branches.items[chosen.branch].bookmark_group);
        operation.tick = chosen.last_tick;
        operation.end = (int64_t)chosen.branch + 1;
    }

    release_tip(log, deleted->tip);
    deleted->tip = NULL;
    tell(log, operation);
}

static bool copy_name(char to[static RTK_NAME_SIZE], const char *name, rtk_error *error) {
    const size_t length = name ? strlen(name) : 0;
    if (length >= RTK_NAME_SIZE)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a name of %zu bytes is over the limit of %d", length,
                        RTK_NAME_SIZE - 1);
    memset(to, 0, RTK_NAME_SIZE);
    rtk_copy(to, name, length);
    return true;
}

bool rtk_log_name(rtk_event_log *log, uint32_t branch, const char *name, rtk_error *error) {
    if (!copy_name(log->branches.items[branch].name, name, error)) return false;
    tell(log, (rtk_operation){.type = RTK_OP_NAME, .number = branch, .name = name});
    return true;
}

bool rtk_log_mark(rtk_event_log *log, uint32_t branch, int64_t tick, const char *name, rtk_error *error) {
    rtk_bookmark bookmark = {.branch = branch, .tick = tick};
    if (!copy_name(bookmark.name, name, error)) return false;
    if (!rtk_bookmarks_add(&log->bookmarks, &log->allocator, &log->branches.items[branch].bookmark_group,
                           &bookmark))
        return rtk_fail_memory(error, "a bookmark");
    tell(log, (rtk_operation){RTK_OP_MARK, tick, .number = branch, .name = name});
    return true;
}

void rtk_log_unmark(rtk_event_log *log, size_t index) {
    rtk_bookmarks_remove(&log->bookmarks, index);
    tell(log, (rtk_operation){.type = RTK_OP_UNMARK, .number = index});
}

rtk_bookmark rtk_log_bookmark(const rtk_event_log *log, size_t index) {
    return rtk_bookmarks_at(&log->bookmarks, index);
}
