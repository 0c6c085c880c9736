/* The operations on a world's own data: finding kinds, keeping to maxima, and remembering mistakes. */
#include "world/world.h"

#include "state/hash.h"

static const char *first_name(const rtk_type *type) {
    return type->former_name ? type->former_name : type->name;
}

int rtk_compare_kinds(const rtk_kind *a, const rtk_kind *b) {
    return strcmp(first_name(a->type), first_name(b->type));
}

rtk_kind *rtk_world_kind_of(const rtk_world *world, rtk_entity entity) {
    return rtk_table_get(&world->kinds_by_tag, rtk_tag_of(entity)).pointer;
}

float rtk_world_dt(const rtk_world *world) { return 1.0f / (float)world->desc.tick_rate; }

void rtk_world_note_all_changed(rtk_world *world) {
    for (size_t i = 0; i < world->kinds.count; i++) rtk_world_note_change(world, world->kinds.items[i]);
}

size_t rtk_world_admit(const rtk_world *world, rtk_kind *kind, size_t count) {
    const size_t room = kind->maximum - RTK_MIN((size_t)kind->maximum, kind->rows.count);
    if (!kind->has_maximum || count <= room) return count;

    kind->overflow += count - room;
    if (!kind->overflow_reported)
        rtk_tell(&world->desc.reporter, RTK_ERROR_LIMIT,
                 "tick %" PRId64 ": %s is at its maximum of %" PRIu32 ", so spawns are being dropped",
                 world->header.tick, kind->type->name, kind->maximum);
    kind->overflow_reported = true;
    return room;
}

bool rtk_world_report_mistake(rtk_world *world, rtk_error *error) {
    if (world->mistake.status == RTK_OK) return true;

    rtk_fail_with(error, &world->mistake);
    world->mistake.status = RTK_OK;
    world->spawn_was_refused = false;
    return false;
}

bool rtk_world_outside_update(rtk_world *world) {
    if (world->updating) atomic_store(&world->changed_in_update, true);
    return !world->updating;
}

void rtk_world_fail(rtk_world *world, const char *format, ...) {
    if (!rtk_world_outside_update(world)) return;

    va_list arguments;
    va_start(arguments, format);
    const rtk_error mistake = rtk_make_error(RTK_ERROR_DATA, format, arguments);
    va_end(arguments);
    rtk_fail_with(rtk_world_mistake(world), &mistake);
}

void rtk_world_note_setting(rtk_world *world, const char *owner, const void *value, size_t size) {
    const uint64_t with_owner = rtk_hash_bytes(owner, strlen(owner), world->rules.settings);
    world->rules.settings = rtk_hash_bytes(value, size, with_owner);
}
