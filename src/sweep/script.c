#include "sweep/script.h"

void rtk_script_free(rtk_script *script) {
    rtk_array_free(&script->allocator, &script->cues);
    rtk_array_free(&script->allocator, &script->payloads);
}

void rtk_script_clear(rtk_script *script) {
    script->cues.count = script->payloads.count = 0;
    script->end = 0;
    script->is_out_of_memory = false;
}

uint8_t *rtk_script_add(rtk_script *script, rtk_cue cue, const void *payload) {
    assert(!script->cues.count || script->cues.items[script->cues.count - 1].tick <= cue.tick);
    cue.offset = script->payloads.count;
    const bool has_room = rtk_array_reserve(&script->allocator, &script->payloads, cue.offset + cue.size) &&
                          rtk_array_push(&script->allocator, &script->cues, cue);
    script->is_out_of_memory |= !has_room;
    if (!has_room || !cue.size) return NULL;

    script->payloads.count += cue.size;
    uint8_t *copy = script->payloads.items + cue.offset;
    return payload ? memcpy(copy, payload, cue.size) : memset(copy, 0, cue.size);
}

rtk_event rtk_script_event(const rtk_script *script, size_t index) {
    const rtk_cue *cue = &script->cues.items[index];
    return (rtk_event){cue->type, cue->source, rtk_script_payload(script, cue), cue->size};
}

size_t rtk_script_events_before(const rtk_script *script, int64_t tick) {
    size_t index;
    RTK_BISECT(index, script->cues.count, script->cues.items[index].tick < tick);
    return index;
}

bool rtk_script_ends_with_event(const rtk_script *script) {
    return script->cues.count && script->cues.items[script->cues.count - 1].tick == script->end;
}

void rtk_script_end_at_step(rtk_script *script, int64_t step) {
    size_t count;
    RTK_BISECT(count, script->cues.count, script->cues.items[count].tick + (int64_t)count < step);
    if (count < script->cues.count) script->payloads.count = script->cues.items[count].offset;
    script->cues.count = count;
    script->end = step - (int64_t)count;
}

static size_t count_set_bytes(const rtk_script *script) {
    size_t count = 0;
    for (size_t i = 0; i < script->payloads.count; i++) count += script->payloads.items[i] != 0;
    return count;
}

bool rtk_script_is_smaller(const rtk_script *script, const rtk_script *than) {
    if (script->cues.count != than->cues.count) return script->cues.count < than->cues.count;
    if (script->end != than->end) return script->end < than->end;
    return count_set_bytes(script) < count_set_bytes(than);
}

static bool have_same_event(const rtk_script *first, const rtk_script *second, size_t index) {
    const rtk_event one = rtk_script_event(first, index), other = rtk_script_event(second, index);
    return first->cues.items[index].tick == second->cues.items[index].tick && one.type == other.type &&
           one.source == other.source && one.size == other.size &&
           (!one.data || !other.data || memcmp(one.data, other.data, one.size) == 0);
}

int64_t rtk_script_shared_tick(const rtk_script *first, const rtk_script *second) {
    size_t index = 0;
    while (index < first->cues.count && index < second->cues.count && have_same_event(first, second, index))
        index++;

    int64_t tick = RTK_MIN(first->end, second->end);
    if (index < first->cues.count) tick = RTK_MIN(tick, first->cues.items[index].tick);
    if (index < second->cues.count) tick = RTK_MIN(tick, second->cues.items[index].tick);
    return tick;
}
