/* Changing one number of the present. The change is recorded as an event that names the place, so every
 * replay makes it too. */
#include <retick/inspect.h>

#include "base/float_mode.h"
#include "state/place.h"
#include "state/regions.h"
#include "state/setting.h"
#include "timeline/operations.h"

static bool parse_value(const char *text, rtk_scalar scalar, rtk_value *value, rtk_error *error) {
    const char *rest = text + strspn(text, " ");
    rtk_number number;
    if (!rtk_number_read(&rest, &number) || rest[strspn(rest, " ")])
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "\"%s\" is not a number", text);

    /* A real may round to zero, but not to infinity. */
    const rtk_fit fit = rtk_number_fit(&number, scalar);
    const bool rounds_to_zero = rtk_scalar_is_real(scalar) && fit.value.real == 0;
    if (fit.order != RTK_EQUAL && !rounds_to_zero)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "that field cannot hold %s", text);
    *value = fit.value;
    return true;
}

static bool parse_settable_place(const rtk_sim *sim, const char *text, rtk_place *place, rtk_error *error) {
    if (!rtk_place_parse_one(sim, text, place, error)) return false;
    if (!rtk_place_row(sim, place))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "there is no %s at this tick", text);
    return rtk_setting_check_place(sim, place, text, error);
}

static bool record_setting(rtk_timeline *timeline, const char *place, rtk_value value, rtk_error *error) {
    const size_t place_size = strlen(place) + 1;
    rtk_setting setting = {.scalar = (uint8_t)value.scalar};
    assert(place_size <= sizeof setting.place);
    memcpy(setting.value, &value.integer, sizeof setting.value);
    memcpy(setting.place, place, place_size);

    const rtk_event event = {
        .type = RTK_EVENT_SET, .data = &setting, .size = offsetof(rtk_setting, place) + place_size};
    return rtk_timeline_record(timeline, event, error);
}

bool rtk_timeline_set(rtk_timeline *timeline, const char *place, const char *value, rtk_error *error) {
    const rtk_sim *sim = rtk_timeline_sim(timeline);
    if (!rtk_timeline_enter(timeline, error) || !rtk_sim_before_capture(sim, error)) return false;
    rtk_place parsed_place;
    if (!parse_settable_place(sim, place, &parsed_place, error)) return false;

    rtk_value parsed_value = {0};
    const rtk_float_mode callers_mode = rtk_float_mode_enter();
    const bool is_valid = parse_value(value, parsed_place.scalar, &parsed_value, error);
    rtk_float_mode_restore(callers_mode);
    return is_valid && record_setting(timeline, place, parsed_value, error);
}
