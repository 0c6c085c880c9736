/* Checking, reading and applying a setting. */
#include "state/setting.h"

#include "state/regions.h"

bool rtk_setting_check_place(const rtk_sim *sim, const rtk_place *place, const char *text, rtk_error *error) {
    if (rtk_sim_region(sim, place->region).constant)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is a constant, so it cannot be set", text);
    if (place->scalar == RTK_ENTITY)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is a handle, so it cannot be set", text);
    if (strlen(text) >= RTK_PLACE_TEXT)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is a name of over %d bytes, so it cannot be set", text,
                        RTK_PLACE_TEXT - 1);
    return true;
}

bool rtk_setting_read(const rtk_event *event, const char **place, rtk_value *value) {
    const rtk_setting *setting = event->data;
    const bool has_size = event->size > offsetof(rtk_setting, place) && event->size <= sizeof *setting;
    if (event->type != RTK_EVENT_SET || !has_size) return false;
    const bool is_terminated = ((const char *)event->data)[event->size - 1] == 0;
    if (!is_terminated || setting->scalar > RTK_F64) return false;

    *place = setting->place;
    value->scalar = setting->scalar;
    memcpy(&value->integer, setting->value, sizeof setting->value);
    return true;
}

bool rtk_sim_apply_setting(const rtk_sim *sim, const rtk_event *event, rtk_error *error) {
    if (!rtk_sim_before_capture(sim, error)) return false;

    const char *text;
    rtk_value value;
    rtk_place place;
    const bool is_settable = rtk_setting_read(event, &text, &value) &&
                             rtk_place_parse_one(sim, text, &place, NULL) &&
                             rtk_setting_check_place(sim, &place, text, NULL);
    uint8_t *row = is_settable ? rtk_place_row(sim, &place) : NULL;
    if (!row) return true;

    rtk_value_store(rtk_value_as(value, place.scalar), row + place.offset);
    return rtk_sim_after_restore(sim, error);
}
