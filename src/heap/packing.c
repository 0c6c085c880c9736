/* Unpacking starts from the origin, which is the state as set-up left it. From there either the game's `load`
 * rebuilds the heap, or the past runs again. A past is checked in full before its first step. */
#include "heap/packing.h"

#include "base/float_mode.h"
#include "heap/past.h"
#include "state/convert.h"
#include "state/convert_state.h"
#include "state/diff.h"

/* The game's serialiser. */

typedef struct {
    rtk_heap *heap;
    const rtk_bytes *saved; /* NULL to save */
    bool succeeded;
    rtk_error error;
} serialiser_call;

static void call_serialiser(void *argument) {
    serialiser_call *call = argument;
    const rtk_heap_desc *desc = &call->heap->desc;
    if (call->saved)
        call->succeeded =
            desc->load(desc->user, call->heap, call->saved->items, call->saved->count, &call->error);
    else
        call->succeeded = desc->save(desc->user, call->heap, &call->error);
}

static bool run_serialiser(rtk_heap *heap, const rtk_bytes *saved, rtk_error *error) {
    serialiser_call call = {.heap = heap, .saved = saved};
    const rtk_float_mode callers = rtk_float_mode_enter();
    const bool has_run = heap->local.call(heap, call_serialiser, &call, error);
    rtk_float_mode_restore(callers);
    if (!has_run || call.succeeded) return has_run;

    const bool has_cause = call.error.status != RTK_OK;
    return rtk_fail(error, has_cause ? call.error.status : RTK_ERROR_GAME, "the heap's `%s` failed%s%s",
                    saved ? "load" : "save", has_cause ? ": " : "", call.error.message);
}

void rtk_heap_write(rtk_heap *heap, const void *data, size_t size) {
    if (heap->saving)
        rtk_put_bytes(heap->saving, data, size);
    else
        rtk_fail(rtk_heap_mistake(heap), RTK_ERROR_MISUSE, "rtk_heap_write was called outside `save`");
}

/* Packing. */

static bool write_save(rtk_packer *out, rtk_heap *heap, rtk_error *error) {
    /* The next tick must still fail for it, since that is what puts the state right. */
    rtk_error mistake;
    if (!heap->local.check_untouched(heap, &mistake)) {
        heap->mistake = mistake;
        return rtk_fail_with(error, &mistake);
    }

    const rtk_sim local_regions = {.heap = heap};
    rtk_snapshot before = {.allocator = heap->desc.allocator};
    bool is_saved = rtk_snapshot_capture(&before, &local_regions, error);
    if (is_saved) {
        heap->saving = out;
        is_saved = run_serialiser(heap, NULL, error);
        heap->saving = NULL;
        is_saved = rtk_snapshot_put_back(&before, &local_regions, error) && is_saved;
    }
    rtk_snapshot_free(&before);
    return is_saved;
}

bool rtk_heap_pack(const rtk_sim *sim, int64_t tick, rtk_snapshot *state, rtk_error *error) {
    rtk_heap *heap = sim->heap;
    if (heap->stage == RTK_HEAP_OPEN)
        return rtk_fail(error, RTK_ERROR_MISUSE, "a heap cannot be saved from inside a tick or an event");
    if (!rtk_sim_end_set_up(sim, error)) return false;

    rtk_packer out = {.allocator = &state->allocator, .bytes = state->packed};
    rtk_packer_clear(&out);
    const bool keeps_past = heap->local.keeps_past;
    const bool is_written =
        keeps_past ? rtk_past_write(&out, sim, tick, error) : write_save(&out, heap, error);
    state->packed = out.bytes;
    if (!is_written) return false;
    if (out.failed) return rtk_fail_memory(error, "a heap's state");

    state->packed_form = keeps_past ? RTK_PACKED_PAST : RTK_PACKED_SAVE;
    return true;
}

/* Unpacking a past. */

static rtk_past_cursor start_of_past(const rtk_loading *loading) {
    return (rtk_past_cursor){
        .rest = {.at = loading->from->packed.items, .left = loading->from->packed.count}};
}

/* Gives the event this build's type, and a payload of its own that is aligned for any struct of its size. */
static bool fit_event(rtk_loading *loading, rtk_event *event, rtk_error *error) {
    const rtk_loading_desc *desc = &loading->desc;
    if (desc->convert && !desc->convert(desc->user, event, error)) return false;
    if (event->type == RTK_EVENT_DROPPED) return true;

    const size_t alignment = RTK_CLAMP(event->size & (~event->size + 1), (size_t)1, (size_t)4096);
    if (!rtk_array_reserve(&loading->before.allocator, &loading->payload, event->size + alignment))
        return rtk_fail_memory(error, "a heap's past");
    uint8_t *room = loading->payload.items;
    uint8_t *payload = room + (rtk_round_up((uintptr_t)room, alignment) - (uintptr_t)room);
    rtk_copy(payload, event->data, event->size);
    event->data = payload;

    rtk_error cause;
    if (!rtk_sim_check_event(desc->sim, event, &cause))
        return rtk_fail(error, RTK_ERROR_DATA, "in the heap's past, %s", cause.message);
    rtk_mend_bools(rtk_sim_event_type(desc->sim, event->type), payload, event->size);
    return true;
}

/* Counts the steps too. It takes a row of ticks at once, so its time follows the past's bytes. */
static bool check_past(rtk_loading *loading, rtk_error *error) {
    const int64_t tick = loading->desc.tick;
    uint64_t ticks_allowed = rtk_past_most_ticks(tick);
    rtk_past_cursor cursor = start_of_past(loading);
    bool is_event;
    rtk_event event;
    while (rtk_past_next(&cursor, &is_event, &event)) {
        loading->total++;
        if (is_event) {
            if (!fit_event(loading, &event, error)) return false;
            continue;
        }

        if (cursor.ticks_left >= ticks_allowed)
            return rtk_fail(error, RTK_ERROR_DATA,
                            "the heap's past has more ticks than a state of tick %" PRId64 " can have", tick);
        ticks_allowed -= cursor.ticks_left + 1;
        loading->total += (int64_t)cursor.ticks_left;
        cursor.tick += (int64_t)cursor.ticks_left;
        cursor.ticks_left = 0;
    }

    if (cursor.rest.failed) return rtk_fail(error, RTK_ERROR_DATA, "the heap's past is malformed");
    return cursor.tick == tick ||
           rtk_fail(error, RTK_ERROR_DATA, "the heap's past ends at tick %" PRId64 ", not at %" PRId64,
                    cursor.tick, tick);
}

/* Compares what the past has led to with the state that came with it. */
static bool finish_past(rtk_loading *loading, rtk_error *error) {
    const rtk_sim *sim = loading->desc.sim;
    rtk_snapshot view = {.allocator = loading->before.allocator};
    rtk_difference_summary summary = {0};
    loading->is_whole =
        rtk_snapshot_view(&view, sim, error) && rtk_snapshot_summarize(loading->from, &view, &summary, error);
    rtk_snapshot_free(&view);
    rtk_past_seal(sim->heap, sim);

    if (summary.count)
        rtk_fail(
            &loading->difference, RTK_ERROR_DATA,
            "with this build's set-up and rules, the heap's past leads to another state: %s is %s and was "
            "saved as %s%s",
            summary.first.place, summary.first.second, summary.first.first, summary.others);
    return loading->is_whole;
}

bool rtk_heap_unpack_step(rtk_loading *loading, rtk_error *error) {
    bool is_event;
    rtk_event event;
    if (!rtk_past_next(&loading->cursor, &is_event, &event)) return finish_past(loading, error);
    if (is_event && !fit_event(loading, &event, error)) return false;

    rtk_error outcome; /* not zeroed, since its message is large */
    outcome.status = RTK_OK;
    const rtk_step step = {.tick = loading->cursor.tick, .error = &outcome};
    rtk_sim_step(loading->desc.sim, is_event ? &event : NULL, &step);
    if (outcome.status != RTK_OK)
        return rtk_fail(error, outcome.status, "the heap's past fails at tick %" PRId64 ": %s", step.tick,
                        outcome.message);

    return ++loading->done < loading->total || finish_past(loading, error);
}

/* Unpacking either form. */

static bool load_save(rtk_loading *loading, rtk_error *error) {
    const rtk_loading_desc *desc = &loading->desc;
    rtk_heap *heap = desc->sim->heap;
    if (!heap->desc.load)
        return rtk_fail(error, RTK_ERROR_DATA,
                        "the heap was written by a `save`, and this build has no `load`");

    loading->is_whole = rtk_snapshot_put_back(&heap->origin, desc->sim, error) &&
                        rtk_sim_load(desc->sim, loading->from, desc->same_entities, desc->losses, error) &&
                        run_serialiser(heap, &loading->from->packed, error);
    return loading->is_whole;
}

bool rtk_heap_begin_unpacking(rtk_loading *loading, rtk_error *error) {
    if (loading->from->packed_form == RTK_PACKED_SAVE) return load_save(loading, error);

    const rtk_sim *sim = loading->desc.sim;
    if (!check_past(loading, error) || !rtk_snapshot_put_back(&sim->heap->origin, sim, error)) return false;
    loading->cursor = start_of_past(loading);
    return loading->total > 0 || finish_past(loading, error);
}
