/* Checking, reading and applying a setting. */
#include "state/setting.h"

#include "state/enums.h"
#include "state/regions.h"
#include "state/text.h"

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

bool rtk_setting_read_spelled(const rtk_event *event, const char **place, const char **spelling) {
    const char *payload = event->data;
    if (event->type != RTK_EVENT_SET || event->size <= offsetof(rtk_setting, place)) return false;
    if ((uint8_t)payload[offsetof(rtk_setting, scalar)] != RTK_SETTING_SPELLED || payload[event->size - 1])
        return false;

    *place = payload + offsetof(rtk_setting, place);
    *spelling = *place + strlen(*place) + 1;
    return *spelling < payload + event->size;
}

bool rtk_setting_parse(const rtk_place *place, const char *spelling, uint8_t *bytes, rtk_error *error) {
    uint8_t text[RTK_LONGEST_TEXT];
    rtk_value value = {0};
    const bool is_read = place->text_size ? rtk_text_read(&spelling, text, place->text_size, error)
                         : place->names
                             ? rtk_enum_read(place->names, place->scalar, &spelling, &value, error)
                             : rtk_fail(error, RTK_ERROR_ARGUMENT, "\"%s\" is not a number", spelling);
    if (!is_read) return false;
    if (spelling[strspn(spelling, " ")])
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "did not expect \"%s\"", spelling);

    if (place->text_size)
        memcpy(bytes, text, place->text_size);
    else
        rtk_value_store(value, bytes);
    return true;
}

bool rtk_sim_apply_setting(const rtk_sim *sim, const rtk_event *event, rtk_error *error) {
    if (!rtk_sim_before_capture(sim, error)) return false;

    const char *text, *spelling = NULL;
    rtk_value value = {0};
    rtk_place place;
    const bool is_settable =
        (rtk_setting_read(event, &text, &value) || rtk_setting_read_spelled(event, &text, &spelling)) &&
        rtk_place_parse_one(sim, text, &place, NULL) && rtk_setting_check_place(sim, &place, text, NULL);
    uint8_t *row = is_settable ? rtk_place_row(sim, &place) : NULL;
    if (!row) return true;

    if (spelling)
        rtk_setting_parse(&place, spelling, row + place.offset, NULL);
    else if (!place.text_size)
        rtk_value_store(rtk_value_as(value, place.scalar), row + place.offset);
    return rtk_sim_after_restore(sim, error);
}
