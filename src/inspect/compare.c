/* Comparing two moments of a timeline, and changing one number of the present. */
#include <retick/inspect.h>

#include "base/float_mode.h"
#include "state/place.h"
#include "state/regions.h"
#include "timeline/operations.h"

#include <stdio.h>

static bool capture_at(rtk_detour *detour, rtk_time time, rtk_snapshot *state, rtk_error *error) {
    return rtk_detour_visit(detour, time.branch, time.tick, "compare", error) &&
           rtk_snapshot_capture(state, rtk_timeline_sim(detour->timeline), error);
}

bool rtk_timeline_diff(rtk_timeline *timeline, rtk_time first, rtk_time second, rtk_difference_visitor *visit,
                       void *user, rtk_error *error) {
    rtk_snapshot a = {.allocator = rtk_timeline_get_desc(timeline)->allocator}, b = a;
    rtk_detour detour;
    if (!rtk_detour_begin(&detour, timeline, error)) return false;
    bool fine = capture_at(&detour, first, &a, error) && capture_at(&detour, second, &b, error);
    fine = rtk_detour_end(&detour, fine, error) && rtk_snapshot_diff(&a, &b, visit, user, error);
    rtk_snapshot_free(&a);
    rtk_snapshot_free(&b);
    return fine;
}

static bool parse_value(const char *text, rtk_scalar scalar, rtk_value *value, rtk_error *error) {
    const char *rest = text + strspn(text, " ");
    rtk_number typed;
    if (!rtk_number_read(&rest, &typed) || rest[strspn(rest, " ")])
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "\"%s\" is not a number", text);

    /* A real may round to zero, but not to infinity. */
    const rtk_fit fit = rtk_number_fit(&typed, scalar);
    *value = fit.value;
    return fit.order == RTK_EQUAL || (rtk_scalar_is_real(scalar) && value->real == 0) ||
           rtk_fail(error, RTK_ERROR_ARGUMENT, "that field cannot hold %s", text);
}

bool rtk_timeline_set(rtk_timeline *timeline, const char *place, const char *value, rtk_error *error) {
    const rtk_sim *sim = rtk_timeline_sim(timeline);
    rtk_place parsed;
    rtk_value number = {0};
    if (!rtk_timeline_enter(timeline, error) || !rtk_sim_before_capture(sim, error) ||
        !rtk_place_parse_one(sim, place, &parsed, error))
        return false;
    if (!rtk_place_row(sim, &parsed))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "there is no %s at this tick", place);
    if (parsed.scalar == RTK_ENTITY || rtk_sim_region(sim, parsed.region).constant ||
        strlen(place) >= RTK_PLACE_TEXT)
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "a handle, a constant or a name of over %d bytes cannot be set", RTK_PLACE_TEXT - 1);

    const rtk_float_mode callers = rtk_float_mode_enter();
    const bool is_number = parse_value(value, parsed.scalar, &number, error);
    rtk_float_mode_restore(callers);
    if (!is_number) return false;

    rtk_setting setting = {.scalar = (uint8_t)number.scalar};
    memcpy(setting.value, &number.integer, sizeof setting.value);
    memcpy(setting.place, place, strlen(place) + 1);
    return rtk_timeline_record(timeline,
                               (rtk_event){.type = RTK_EVENT_SET,
                                           .data = &setting,
                                           .size = offsetof(rtk_setting, place) + strlen(place) + 1},
                               error);
}
