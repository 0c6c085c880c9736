#include "app/controls.h"

#include "app/bar.h"
#include "base/support.h"

#include <stdio.h>

void rtk_controls_init(rtk_controls *controls, const rtk_timeline *timeline, uint32_t tick_rate) {
    *controls = (rtk_controls){.timeline = timeline,
                               .tick_rate = tick_rate,
                               .direction = RTK_FORWARD,
                               .speed = RTK_NORMAL_SPEED,
                               .target = RTK_NO_TARGET,
                               .pointer = {-1, -1}};
    rtk_controls_configure(controls, &(rtk_controls_desc){0});
}

void rtk_controls_configure(rtk_controls *controls, const rtk_controls_desc *desc) {
    static const rtk_key defaults[RTK_CONTROL_COUNT] = {[RTK_CONTROL_PLAY] = RTK_KEY_SPACE,
                                                        [RTK_CONTROL_RESUME] = RTK_KEY_ENTER,
                                                        [RTK_CONTROL_REWIND] = RTK_KEY_LEFT,
                                                        [RTK_CONTROL_FORWARD] = RTK_KEY_RIGHT,
                                                        [RTK_CONTROL_REVERSE] = RTK_KEY_R,
                                                        [RTK_CONTROL_STEP_BACK] = RTK_KEY_COMMA,
                                                        [RTK_CONTROL_STEP_FORWARD] = RTK_KEY_PERIOD,
                                                        [RTK_CONTROL_SLOWER] = RTK_KEY_MINUS,
                                                        [RTK_CONTROL_FASTER] = RTK_KEY_EQUALS,
                                                        [RTK_CONTROL_START] = RTK_KEY_HOME,
                                                        [RTK_CONTROL_END] = RTK_KEY_END,
                                                        [RTK_CONTROL_HIDE] = RTK_KEY_F2};
    controls->hidden = desc->hidden;
    controls->has_default_keys = !desc->no_default_keys;
    for (int i = 0; i < RTK_CONTROL_COUNT; i++) {
        bool is_free = !desc->no_default_keys;
        for (int other = 0; other < RTK_CONTROL_COUNT; other++) is_free &= desc->keys[other] != defaults[i];
        controls->keys[i] = desc->keys[i] != RTK_KEY_DEFAULT ? desc->keys[i]
                            : is_free                        ? defaults[i]
                                                             : RTK_KEY_NONE;
    }
}

int64_t rtk_controls_destination(const rtk_controls *controls) {
    return controls->target != RTK_NO_TARGET ? controls->target : rtk_timeline_tick(controls->timeline);
}

int64_t rtk_controls_affordable(const rtk_controls *controls, rtk_direction motion, int64_t due) {
    enum { TICKS_PER_STEP_BACK = 5 };
    const int64_t step_ns = (motion == RTK_BACKWARD ? TICKS_PER_STEP_BACK : 1) *
                                rtk_timeline_get_stats(controls->timeline).tick_ns +
                            1;
    return RTK_MIN(due, RTK_MAX(RTK_FRAME_WORK_NS / step_ns, 1));
}

rtk_direction rtk_controls_motion(const rtk_controls *controls) {
    switch (controls->hold) {
    case RTK_HOLD_REWIND: return RTK_BACKWARD;
    case RTK_HOLD_FORWARD:
        return rtk_controls_destination(controls) < rtk_timeline_end(controls->timeline) ? RTK_FORWARD
                                                                                         : RTK_STILL;
    case RTK_HOLD_DRAG: return RTK_STILL;
    default: return controls->direction;
    }
}

bool rtk_controls_are_live(const rtk_controls *controls) {
    return controls->hold == RTK_HOLD_NONE && controls->direction == RTK_FORWARD &&
           (controls->wants_resume ||
            rtk_controls_destination(controls) == rtk_timeline_end(controls->timeline));
}

void rtk_controls_play(rtk_controls *controls, rtk_direction direction) {
    controls->direction = direction;
    controls->resume_after_hold = controls->wants_resume = false;
}

static void aim(rtk_controls *controls, int64_t tick) {
    const int64_t base = rtk_timeline_base(controls->timeline), end = rtk_timeline_end(controls->timeline);
    controls->target = RTK_CLAMP(tick, base, end);
    controls->wanted_steps = 0;
}

void rtk_controls_seek(rtk_controls *controls, int64_t tick) {
    rtk_controls_play(controls, RTK_STILL);
    aim(controls, tick);
}

static void begin_hold(rtk_controls *controls, rtk_hold hold) {
    if (controls->hold == RTK_HOLD_NONE) controls->resume_after_hold = rtk_controls_are_live(controls);
    controls->wants_resume = false;
    controls->hold = hold;
    controls->held[hold] = true;
}

static void end_hold(rtk_controls *controls, rtk_hold hold) {
    controls->held[hold] = false;
    if (controls->hold != hold) return;
    controls->hold = RTK_HOLD_DRAG;
    while (controls->hold != RTK_HOLD_NONE && !controls->held[controls->hold]) controls->hold--;
    controls->wants_resume = controls->resume_after_hold && controls->hold == RTK_HOLD_NONE;
}

static void drop_holds(rtk_controls *controls) {
    rtk_controls_play(controls, RTK_FORWARD);
    controls->hold = RTK_HOLD_NONE;
    memset(controls->held, 0, sizeof controls->held);
}

void rtk_controls_go_live(rtk_controls *controls) {
    drop_holds(controls);
    controls->target = RTK_NO_TARGET;
    controls->wanted_steps = 0;
}

static void step(rtk_controls *controls, rtk_direction direction) {
    const int64_t tick = rtk_controls_destination(controls) + direction;
    const int64_t beyond = tick > rtk_timeline_end(controls->timeline) ? controls->wanted_steps + 1 : 0;
    rtk_controls_seek(controls, tick);
    controls->wanted_steps = beyond;
}

void rtk_controls_press(rtk_controls *controls, rtk_control control) {
    switch (control) {
    case RTK_CONTROL_PLAY:
        rtk_controls_play(controls, controls->direction == RTK_STILL ? RTK_FORWARD : RTK_STILL);
        break;
    case RTK_CONTROL_REVERSE:
        rtk_controls_play(controls, controls->direction == RTK_BACKWARD ? RTK_STILL : RTK_BACKWARD);
        break;
    case RTK_CONTROL_RESUME:
        drop_holds(controls);
        controls->speed = RTK_NORMAL_SPEED;
        controls->wants_resume = true;
        break;
    case RTK_CONTROL_REWIND: begin_hold(controls, RTK_HOLD_REWIND); break;
    case RTK_CONTROL_FORWARD:
        if (!rtk_controls_are_live(controls)) begin_hold(controls, RTK_HOLD_FORWARD);
        break;
    case RTK_CONTROL_STEP_BACK: step(controls, RTK_BACKWARD); break;
    case RTK_CONTROL_STEP_FORWARD: step(controls, RTK_FORWARD); break;
    case RTK_CONTROL_SLOWER: controls->speed = RTK_MAX(controls->speed / 2, RTK_SLOWEST); break;
    case RTK_CONTROL_FASTER: controls->speed = RTK_MIN(controls->speed * 2, RTK_FASTEST); break;
    case RTK_CONTROL_START: rtk_controls_seek(controls, 0); break;
    case RTK_CONTROL_END: rtk_controls_seek(controls, INT64_MAX); break;
    case RTK_CONTROL_HIDE: controls->hidden = !controls->hidden; break;
    case RTK_CONTROL_COUNT: break;
    }
}

static bool handle_key(rtk_controls *controls, const rtk_input *input) {
    rtk_control control = 0;
    while (control < RTK_CONTROL_COUNT && controls->keys[control] != input->key) control++;
    if (control == RTK_CONTROL_COUNT || input->key == RTK_KEY_NONE) return false;
    const bool repeats = control == RTK_CONTROL_STEP_BACK || control == RTK_CONTROL_STEP_FORWARD;
    if (input->down && (!input->repeat || repeats)) rtk_controls_press(controls, control);
    if (!input->down && control == RTK_CONTROL_REWIND) end_hold(controls, RTK_HOLD_REWIND);
    if (!input->down && control == RTK_CONTROL_FORWARD) end_hold(controls, RTK_HOLD_FORWARD);
    return true;
}

static bool handle_pointer(rtk_controls *controls, const rtk_input *input) {
    const bool pressed = input->type == RTK_INPUT_KEY && input->down;
    const rtk_bar bar = rtk_bar_layout(controls);
    controls->pointer = input->pointer;
    if (pressed && rtk_box_contains(bar.track_area, input->pointer)) begin_hold(controls, RTK_HOLD_DRAG);
    const bool is_dragging = controls->hold == RTK_HOLD_DRAG;
    if (is_dragging) aim(controls, rtk_bar_tick_at(&bar, controls->timeline, input->pointer.x));
    if (input->type == RTK_INPUT_KEY && !input->down) end_hold(controls, RTK_HOLD_DRAG);
    if (is_dragging) return true;
    if (pressed) rtk_controls_press(controls, rtk_bar_button_at(&bar, input->pointer));
    return pressed && rtk_box_contains(bar.area, input->pointer);
}

bool rtk_controls_handle(rtk_controls *controls, const rtk_input *input) {
    if (input->type == RTK_INPUT_LEAVE) controls->pointer = (rtk_vec2){-1, -1};
    if (input->type == RTK_INPUT_MOTION || (input->type == RTK_INPUT_KEY && input->key == RTK_KEY_MOUSE_LEFT))
        return handle_pointer(controls, input);
    return input->type == RTK_INPUT_KEY && handle_key(controls, input);
}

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
    snprintf(text, size, "%s%s%s  tick %" PRId64, now, brief ? "" : " / ", brief ? "" : end, tick);
}

void rtk_controls_speed_text(const rtk_controls *controls, char *text, size_t size) {
    if (controls->speed < RTK_NORMAL_SPEED && RTK_NORMAL_SPEED % controls->speed == 0)
        snprintf(text, size, "1/%dx", RTK_NORMAL_SPEED / controls->speed);
    else
        snprintf(text, size, "%.2gx", (double)controls->speed / RTK_NORMAL_SPEED);
}

const char *rtk_key_name(rtk_key key, char buffer[static 8]) {
    static const char *const names[RTK_KEY_COUNT] = {
        [RTK_KEY_ENTER] = "Enter",    [RTK_KEY_ESCAPE] = "Esc",     [RTK_KEY_BACKSPACE] = "Backspace",
        [RTK_KEY_TAB] = "Tab",        [RTK_KEY_SPACE] = "Space",    [RTK_KEY_MINUS] = "-",
        [RTK_KEY_EQUALS] = "=",       [RTK_KEY_LEFT_BRACKET] = "[", [RTK_KEY_RIGHT_BRACKET] = "]",
        [RTK_KEY_COMMA] = ",",        [RTK_KEY_PERIOD] = ".",       [RTK_KEY_SLASH] = "/",
        [RTK_KEY_PAUSE] = "Pause",    [RTK_KEY_INSERT] = "Insert",  [RTK_KEY_HOME] = "Home",
        [RTK_KEY_PAGE_UP] = "PgUp",   [RTK_KEY_DELETE] = "Delete",  [RTK_KEY_END] = "End",
        [RTK_KEY_PAGE_DOWN] = "PgDn", [RTK_KEY_RIGHT] = "Right",    [RTK_KEY_LEFT] = "Left",
        [RTK_KEY_DOWN] = "Down",      [RTK_KEY_UP] = "Up"};
    buffer[0] = 0;
    if (key >= RTK_KEY_A && key <= RTK_KEY_0)
        snprintf(buffer, 8, "%c", "ABCDEFGHIJKLMNOPQRSTUVWXYZ1234567890"[key - RTK_KEY_A]);
    if (key >= RTK_KEY_F1 && key <= RTK_KEY_F12) snprintf(buffer, 8, "F%d", (int)(key - RTK_KEY_F1) + 1);
    return key < RTK_KEY_COUNT && names[key] ? names[key] : buffer;
}
