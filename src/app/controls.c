#include "app/controls.h"

#include "app/bar.h"
#include "base/support.h"

#include <stdlib.h>

void rtk_controls_init(rtk_controls *controls, rtk_timeline *timeline, uint32_t tick_rate) {
    *controls = (rtk_controls){.timeline = timeline,
                               .tick_rate = tick_rate,
                               .direction = RTK_FORWARD,
                               .speed = RTK_NORMAL_SPEED,
                               .replay_end = RTK_NO_TARGET,
                               .wanted_branch = RTK_NO_TARGET,
                               .target = RTK_NO_TARGET,
                               .seek_began = RTK_NO_TARGET,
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
                                                        [RTK_CONTROL_BOOKMARK] = RTK_KEY_B,
                                                        [RTK_CONTROL_PREVIOUS_BOOKMARK] = RTK_KEY_PAGE_UP,
                                                        [RTK_CONTROL_NEXT_BOOKMARK] = RTK_KEY_PAGE_DOWN,
                                                        [RTK_CONTROL_PREVIOUS_BRANCH] = RTK_KEY_LEFT_BRACKET,
                                                        [RTK_CONTROL_NEXT_BRANCH] = RTK_KEY_RIGHT_BRACKET,
                                                        [RTK_CONTROL_HIDE] = RTK_KEY_F2,
                                                        [RTK_CONTROL_INSPECT] = RTK_KEY_F1};
    controls->hidden = desc->hidden;
    controls->has_default_keys = !desc->no_default_keys;
    for (int i = 0; i < RTK_CONTROL_COUNT; i++) {
        controls->gives_way[i] = desc->hidden && desc->keys[i] == RTK_KEY_DEFAULT && i < RTK_CONTROL_HIDE;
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
            rtk_controls_destination(controls) >=
                RTK_MAX(rtk_timeline_end(controls->timeline), controls->replay_end));
}

void rtk_controls_play(rtk_controls *controls, rtk_direction direction) {
    if (controls->is_locked) return;
    controls->direction = direction;
    controls->resume_after_hold = controls->wants_resume = false;
}

static void aim(rtk_controls *controls, int64_t tick) {
    if (controls->is_locked) return;
    const int64_t base = rtk_timeline_base(controls->timeline), end = rtk_timeline_end(controls->timeline);
    if (controls->target != RTK_CLAMP(tick, base, end)) controls->seek_began = RTK_NO_TARGET;
    controls->target = RTK_CLAMP(tick, base, end);
    controls->wanted_steps = 0;
}

void rtk_controls_seek(rtk_controls *controls, int64_t tick) {
    rtk_controls_play(controls, RTK_STILL);
    aim(controls, tick);
}

void rtk_controls_open_replay(rtk_controls *controls, int64_t tick, int64_t end, bool stops_at_end) {
    controls->hidden = false;
    controls->replay_end = end;
    controls->stops_at_end = stops_at_end;
    if (tick != RTK_NO_TARGET) rtk_controls_seek(controls, tick);
}

void rtk_controls_take_over(rtk_controls *controls) {
    controls->replay_end = RTK_NO_TARGET;
    controls->stops_at_end = false;
}

void rtk_controls_note_arrival(rtk_controls *controls) {
    if (!controls->stops_at_end || rtk_timeline_tick(controls->timeline) < controls->replay_end) return;
    rtk_controls_take_over(controls);
    rtk_controls_play(controls, RTK_STILL);
}

static void begin_hold(rtk_controls *controls, rtk_hold hold) {
    if (controls->is_locked) return;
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

/* The index of the active branch's first bookmark at or after `tick`, or going backwards its last before it.
 */
static bool find_bookmark(const rtk_timeline *timeline, int64_t tick, rtk_direction direction, size_t *index,
                          rtk_bookmark *mark) {
    *index = rtk_timeline_bookmarks_before(timeline, tick) - (direction == RTK_BACKWARD);
    for (; rtk_timeline_bookmark(timeline, *index, mark); *index += (size_t)direction)
        if (mark->branch == rtk_timeline_active_branch(timeline)) return true;
    return false;
}

static void go_to_bookmark(rtk_controls *controls, rtk_direction direction) {
    const int64_t from = rtk_controls_destination(controls) + (direction == RTK_FORWARD);
    size_t index;
    rtk_bookmark mark;
    if (find_bookmark(controls->timeline, from, direction, &index, &mark))
        rtk_controls_seek(controls, mark.tick);
}

static bool toggle_bookmark(const rtk_controls *controls, rtk_error *error) {
    const int64_t here = rtk_controls_destination(controls);
    size_t index;
    rtk_bookmark mark;
    return find_bookmark(controls->timeline, here, RTK_FORWARD, &index, &mark) && mark.tick == here
               ? rtk_timeline_remove_bookmark(controls->timeline, index, error)
               : rtk_timeline_add_bookmark(controls->timeline, here, "", error);
}

bool rtk_controls_meet_requests(rtk_controls *controls, const rtk_reporter *reporter) {
    rtk_timeline *timeline = controls->timeline;
    rtk_error problem;
    if (controls->wants_bookmark && !toggle_bookmark(controls, &problem)) rtk_report(reporter, &problem);
    controls->wants_bookmark = false;
    const uint32_t active = rtk_timeline_active_branch(timeline),
                   direction = controls->branch_steps < 0 ? UINT32_MAX : 1;
    uint32_t chosen = active;
    rtk_branch branch;
    for (uint32_t i = active + direction, left = (uint32_t)abs(controls->branch_steps);
         left && i < rtk_timeline_branch_count(timeline); i += direction)
        if (rtk_timeline_branch(timeline, i, &branch)) {
            chosen = i;
            left--;
        }
    controls->branch_steps = 0;
    /* The base is reached at once, and the rest of the way is an ordinary seek. */
    const int64_t tick =
        controls->wanted_branch != RTK_NO_TARGET ? controls->wanted_tick : rtk_controls_destination(controls);
    if (controls->wanted_branch != RTK_NO_TARGET && !controls->is_locked)
        chosen = (uint32_t)controls->wanted_branch;
    controls->wanted_branch = RTK_NO_TARGET;
    if (chosen == active) return false;
    if (!rtk_timeline_switch(timeline, chosen, rtk_timeline_base(timeline), &problem)) {
        rtk_report(reporter, &problem);
        return false;
    }
    if (controls->replay_end != RTK_NO_TARGET) controls->replay_end = rtk_timeline_end(timeline);
    rtk_controls_seek(controls, tick);
    return true;
}

void rtk_controls_press(rtk_controls *controls, rtk_control control) {
    if (controls->is_locked && control < RTK_CONTROL_HIDE) return;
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
        rtk_controls_take_over(controls);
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
    case RTK_CONTROL_BOOKMARK: controls->wants_bookmark = true; break;
    case RTK_CONTROL_PREVIOUS_BOOKMARK: go_to_bookmark(controls, RTK_BACKWARD); break;
    case RTK_CONTROL_NEXT_BOOKMARK: go_to_bookmark(controls, RTK_FORWARD); break;
    case RTK_CONTROL_PREVIOUS_BRANCH:
    case RTK_CONTROL_NEXT_BRANCH:
        rtk_controls_play(controls, RTK_STILL);
        controls->branch_steps += control == RTK_CONTROL_NEXT_BRANCH ? 1 : -1;
        break;
    case RTK_CONTROL_HIDE: controls->hidden = !controls->hidden; break;
    case RTK_CONTROL_INSPECT: controls->is_inspecting = !controls->is_inspecting; break;
    case RTK_CONTROL_COUNT: break;
    }
}

static bool handle_key(rtk_controls *controls, const rtk_input *input) {
    rtk_control control = 0;
    while (control < RTK_CONTROL_COUNT && controls->keys[control] != input->key) control++;
    if (control == RTK_CONTROL_COUNT || input->key == RTK_KEY_NONE ||
        (controls->is_locked && control < RTK_CONTROL_HIDE) ||
        (input->down && controls->gives_way[control] && rtk_controls_are_hidden(controls)))
        return false;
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
