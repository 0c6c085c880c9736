/* The controls' state in words, for the bar and for a window's title. */
#include "app/controls.h"

#include "base/support.h"

#include <stdio.h>

const char *rtk_controls_mode_name(const rtk_controls *controls) {
    const rtk_direction motion = rtk_controls_motion(controls);
    if (controls->hold == RTK_HOLD_DRAG ||
        rtk_controls_destination(controls) != rtk_timeline_tick(controls->timeline))
        return "Seeking";
    if (rtk_controls_are_live(controls)) return "Live";
    return motion == RTK_FORWARD ? "Replay" : motion == RTK_BACKWARD ? "Rewind" : "Paused";
}

static void clock_text(int64_t tick, uint32_t rate, char text[static 48]) {
    const int64_t seconds = tick / rate, hundredths = tick % rate * 100 / rate;
    if (seconds >= 3600)
        snprintf(text, 48, "%" PRId64 ":%02d:%02d.%02d", seconds / 3600, (int)(seconds / 60 % 60),
                 (int)(seconds % 60), (int)hundredths);
    else
        snprintf(text, 48, "%d:%02d.%02d", (int)(seconds / 60), (int)(seconds % 60), (int)hundredths);
}

void rtk_controls_position_text(const rtk_controls *controls, bool brief, char *text, size_t size) {
    const int64_t tick = rtk_controls_destination(controls);
    char now[48], end[48];
    clock_text(tick, controls->tick_rate, now);
    clock_text(rtk_timeline_end(controls->timeline), controls->tick_rate, end);
    char branch[32] = "";
    if (!brief && rtk_timeline_branch_count(controls->timeline) > 1)
        snprintf(branch, sizeof branch, "branch %" PRIu32 "  ",
                 rtk_timeline_active_branch(controls->timeline));
    snprintf(text, size, "%s%s%s%s  tick %" PRId64, branch, now, brief ? "" : " / ", brief ? "" : end, tick);
}

void rtk_controls_speed_text(const rtk_controls *controls, char *text, size_t size) {
    if (controls->speed < RTK_NORMAL_SPEED && RTK_NORMAL_SPEED % controls->speed == 0)
        snprintf(text, size, "1/%dx", RTK_NORMAL_SPEED / controls->speed);
    else
        snprintf(text, size, "%.2gx", (double)controls->speed / RTK_NORMAL_SPEED);
}

const char *rtk_key_name(const rtk_controls *controls, rtk_key key, char buffer[static 8]) {
    static const char *const names[RTK_KEY_COUNT] = {
        [RTK_KEY_ENTER] = "Enter",    [RTK_KEY_ESCAPE] = "Esc",     [RTK_KEY_BACKSPACE] = "Backspace",
        [RTK_KEY_TAB] = "Tab",        [RTK_KEY_SPACE] = "Space",    [RTK_KEY_MINUS] = "-",
        [RTK_KEY_EQUALS] = "=",       [RTK_KEY_LEFT_BRACKET] = "[", [RTK_KEY_RIGHT_BRACKET] = "]",
        [RTK_KEY_COMMA] = ",",        [RTK_KEY_PERIOD] = ".",       [RTK_KEY_SLASH] = "/",
        [RTK_KEY_PAUSE] = "Pause",    [RTK_KEY_INSERT] = "Insert",  [RTK_KEY_HOME] = "Home",
        [RTK_KEY_PAGE_UP] = "PgUp",   [RTK_KEY_DELETE] = "Delete",  [RTK_KEY_END] = "End",
        [RTK_KEY_PAGE_DOWN] = "PgDn", [RTK_KEY_RIGHT] = "Right",    [RTK_KEY_LEFT] = "Left",
        [RTK_KEY_DOWN] = "Down",      [RTK_KEY_UP] = "Up"};
    const uint32_t typed = controls->key_character ? controls->key_character(key) : 0;
    if (typed > ' ' && typed <= '~') {
        snprintf(buffer, 8, "%c", (int)(typed >= 'a' && typed <= 'z' ? typed - 'a' + 'A' : typed));
        return buffer;
    }
    buffer[0] = 0;
    if (key >= RTK_KEY_A && key <= RTK_KEY_0)
        snprintf(buffer, 8, "%c", "ABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890"[key - RTK_KEY_A]);
    if (key >= RTK_KEY_F1 && key <= RTK_KEY_F12) snprintf(buffer, 8, "F%d", (int)(key - RTK_KEY_F1) + 1);
    return key < RTK_KEY_COUNT && names[key] ? names[key] : buffer;
}
