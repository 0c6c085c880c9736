#include "sdl/tml_loop.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_ARGUMENTS = 64, MAX_OPTIONS_BYTES = 8192, TICKS_PER_QUIT_CHECK = 256 };

/* Input gets at least this long in each frame, even when ticks are overdue. */
#define INPUT_NS (2 * RTK_MILLISECOND)

static _Thread_local rtk_tml *current;

rtk_tml *rtk_tml_current(void) { return current; }

static int64_t now(const rtk_tml *loop) { return rtk_clock_now(&loop->program.clock); }
static bool goes_on(const rtk_tml *loop) { return !loop->quitting && !rtk_run_failed(&loop->run); }

static void tick(void *block, const rtk_step *step) {
    (void)block;
    if (step->tick > INT_MAX)
        rtk_fail(step->error, RTK_ERROR_LIMIT, "a TML program cannot count more than %d ticks", INT_MAX);
    else
        current->program.simulate((tml_evt){.id = TML_EVT_TICK, .pay.i4._1 = (int)step->tick});
}

static void apply(void *block, const rtk_event *event, const rtk_step *step) {
    (void)block, (void)step;
    tml_evt recorded = {.id = (uint8_t)event->type, .pay.i4._1 = 0};
    rtk_copy(&recorded.pay, event->data, RTK_MIN(event->size, sizeof recorded.pay));
    current->program.simulate(recorded);
}

static void draw(rtk_tml *loop) {
    loop->undrawn = false;
    rtk_run_heed_checker(&loop->run);
    if (goes_on(loop)) loop->program.draw(loop->traveller != NULL);
    rtk_run_heed_checker(&loop->run);
}

static void pause_for(rtk_tml *loop, rtk_tml_traveller *traveller) {
    loop->traveller = traveller;
    rtk_pacer_reset(&loop->playback, now(loop));
    draw(loop);
}

static void serve_recording(rtk_tml *loop, SDL_Event *event) {
    tml_evt recorded;
    memset(&recorded, 0, sizeof recorded);
    const int answer = loop->program.record(event, &recorded);
    if (answer == TML_RET_QUIT) {
        loop->quitting = true;
    } else if (answer == TML_RET_REC) {
        rtk_run_record(&loop->run,
                       (rtk_event){.type = recorded.id, .data = &recorded.pay, .size = sizeof recorded.pay});
        loop->undrawn = true;
    } else if (answer == TML_RET_TRV) {
        rtk_controls_play(&loop->controls, RTK_STILL);
        pause_for(loop, loop->program.travel ? loop->program.travel : rtk_tml_travel);
    } else if (rtk_tml_offer(loop, event)) {
        pause_for(loop, rtk_tml_travel);
    }
}

static void resume(rtk_tml *loop) {
    rtk_run_resume(&loop->run);
    rtk_tml_restore_title(loop);
    rtk_controls_go_live(&loop->controls);
    /* With no bar, nothing would show or change the speed of live play. */
    if (!loop->painter.renderer) loop->controls.speed = RTK_NORMAL_SPEED;
    loop->traveller = NULL;
    rtk_pacer_reset(&loop->frames, now(loop));
}

static void serve_travel(rtk_tml *loop, SDL_Event *event) {
    const int max = (int)rtk_timeline_end(loop->run.timeline);
    int target = -1;
    const int answer = loop->traveller(event, max, (int)rtk_timeline_tick(loop->run.timeline), &target);
    if (answer == TML_RET_QUIT) loop->quitting = true;
    if (answer == TML_RET_REC) resume(loop);
    if (answer == TML_RET_TRV && target != -1) rtk_run_seek(&loop->run, RTK_CLAMP(target, 0, max));
    if (answer == TML_RET_TRV) draw(loop);
    if (!event && loop->controls.wanted_steps > 0 && goes_on(loop) &&
        loop->controls.target == RTK_NO_TARGET) {
        loop->controls.wanted_steps--;
        if (rtk_run_step(&loop->run)) draw(loop);
    }
}

static int speed(const rtk_tml *loop) { return loop->traveller ? RTK_NORMAL_SPEED : loop->controls.speed; }

static void serve_input(rtk_tml *loop) {
    const int64_t least = now(loop) + INPUT_NS;
    for (SDL_Event event; goes_on(loop) && SDL_PollEvent(&event);) {
        if (loop->traveller)
            serve_travel(loop, &event);
        else
            serve_recording(loop, &event);
        loop->undrawn |= rtk_sdl_translate(&event, &loop->painter).type == RTK_INPUT_EXPOSE;
        if (now(loop) >= RTK_MAX(least, rtk_pacer_deadline(&loop->frames, speed(loop)))) break;
    }
}

/* Bookmarks and branches. They wait for this point, since a switch must not happen inside a callback. */
static void meet_requests(rtk_tml *loop) {
    rtk_controls *controls = &loop->controls;
    loop->undrawn |= controls->wants_bookmark;
    if (!rtk_controls_meet_requests(controls, &loop->run.reporter)) return;
    rtk_run_seek(&loop->run, controls->target);
    controls->target = RTK_NO_TARGET;
    draw(loop);
}

static void run_frame(rtk_tml *loop) {
    meet_requests(loop);
    if (!goes_on(loop)) return;
    const int64_t began = now(loop);
    int64_t due = rtk_pacer_due(&loop->frames, began, speed(loop));
    if (due && loop->traveller) {
        rtk_pacer_take(&loop->frames, due);
        serve_travel(loop, NULL);
        return;
    }
    while (due-- > 0 && !rtk_run_is_over(&loop->run) && rtk_run_step(&loop->run)) {
        rtk_pacer_take(&loop->frames, 1);
        loop->undrawn = true;
        if (now(loop) - began >= RTK_FRAME_WORK_NS) break;
    }
}

static void wait_for_sdl(void *user, int64_t ns) {
    (void)user;
    const int milliseconds = (int)((ns + RTK_MILLISECOND - 1) / RTK_MILLISECOND);
    if (SDL_WasInit(SDL_INIT_EVENTS))
        SDL_WaitEventTimeout(NULL, milliseconds);
    else
        SDL_Delay((Uint32)milliseconds);
}

static void play(rtk_tml *loop) {
    draw(loop);
    if (loop->run.options.screenshot && !loop->painter.renderer)
        rtk_fail(rtk_run_error(&loop->run), RTK_ERROR_ARGUMENT,
                 "--screenshot needs a program that draws Retick's controls");
    rtk_pacer_reset(&loop->frames, now(loop));
    while (goes_on(loop) && !rtk_run_is_over(&loop->run)) {
        serve_input(loop);
        if (goes_on(loop)) run_frame(loop);
        if (loop->run.has_found && !rtk_run_is_over(&loop->run)) {
            rtk_controls_play(&loop->controls, RTK_STILL);
            pause_for(loop, rtk_tml_travel);
        }
        loop->run.has_found = false;
        if (loop->undrawn) draw(loop);
        const int64_t spare = rtk_pacer_deadline(&loop->frames, speed(loop)) - now(loop);
        if (spare > 0 && goes_on(loop)) loop->program.wait(loop->program.clock.user, spare);
    }
}

static void play_headless(rtk_tml *loop) {
    /* SDL turns Ctrl-C into an event. */
    for (uint32_t i = 1; !rtk_run_is_over(&loop->run) && rtk_run_step(&loop->run); i++)
        if (i % TICKS_PER_QUIT_CHECK == 0 && SDL_QuitRequested()) break;
}

static bool check_program(const rtk_tml_program *program, rtk_error *error) {
    if (program->fps < 1)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "fps is %d, and must be at least 1", program->fps);
    if (program->size < 1 || !program->block)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the state needs an address and a size; its size is %d",
                        program->size);
    const char *missing = !program->simulate ? "cb_sim"
                          : !program->draw   ? "cb_eff"
                          : !program->record ? "cb_rec"
                                             : NULL;
    return !missing || rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is NULL", missing);
}

static bool read_options(rtk_tml *loop, char text[static MAX_OPTIONS_BYTES]) {
    const rtk_usage usage = {.name = "RETICK_OPTIONS",
                             .flags =
                                 &(rtk_flag){"name", "the program's name in recordings; default: its file's",
                                             .text = &loop->run.name},
                             .flag_count = 1,
                             .about = "This TML program reads its flags from that variable. It has no "
                                      "--autoplay,\nand --seed and --threads do nothing."};
    const rtk_options *options = &loop->run.options;
    rtk_error *error = &loop->run.error;
    char *argv[MAX_ARGUMENTS + 1] = {text};
    int argc;
    if (snprintf(text, MAX_OPTIONS_BYTES, "%s", loop->program.options ? loop->program.options : "") >=
        MAX_OPTIONS_BYTES)
        rtk_fail(error, RTK_ERROR_LIMIT, "it has more than %d bytes", MAX_OPTIONS_BYTES - 1);
    else if (rtk_split_arguments(text, &argc, argv, MAX_ARGUMENTS, error) &&
             rtk_options_parse(&loop->run.options, &usage, argc, argv, error)) {
        if (options->inspect || options->host || options->join)
            rtk_fail(error, RTK_ERROR_ARGUMENT, "a TML program has no --inspect, --host or --join");
        if (options->autoplay) rtk_fail(error, RTK_ERROR_ARGUMENT, "a TML program has no bot for --autoplay");
        if (options->headless && options->screenshot)
            rtk_fail(error, RTK_ERROR_ARGUMENT, "a TML program draws nothing for --screenshot when headless");
    }
    return !rtk_run_failed(&loop->run) ||
           rtk_fail(error, error->status, "RETICK_OPTIONS: %s", error->message);
}

static bool start(rtk_tml *loop) {
    const rtk_tml_program *program = &loop->program;
    if (!rtk_run_prepare(&loop->run) ||
        (!loop->run.options.headless && !rtk_sdl_check_display(&loop->run.error)))
        return false;
    program->simulate((tml_evt){.id = TML_EVT_INIT, .pay.i4._1 = 0});
    if (!rtk_run_begin(
            &loop->run,
            &(rtk_sim){.state = program->block, .size = (size_t)program->size, .tick = tick, .apply = apply}))
        return false;
    rtk_controls_init(&loop->controls, loop->run.timeline, loop->run.tick_rate);
    loop->controls.key_character = rtk_sdl_key_character;
    loop->frames.rate = loop->playback.rate = loop->run.tick_rate;
    if (loop->run.replay) {
        rtk_controls_open_replay(
            &loop->controls, loop->run.opening_tick, rtk_timeline_end(loop->run.timeline),
            loop->run.replay_end == rtk_timeline_end(loop->run.timeline) && loop->run.last_tick == RTK_UNSET);
        rtk_pacer_reset(&loop->playback, now(loop));
        loop->traveller = rtk_tml_travel;
    }
    return rtk_run_start_recording(&loop->run);
}

static void conclude(rtk_tml *loop) {
    const rtk_options *options = &loop->run.options;
    if (!rtk_run_conclude(&loop->run) || !options->screenshot || !rtk_run_may_take_screenshot(&loop->run))
        return;
    if (options->seek != RTK_UNSET) rtk_controls_seek(&loop->controls, options->seek);
    loop->screenshot = options->screenshot;
    loop->program.draw(loop->traveller || options->seek != RTK_UNSET);
}

int rtk_tml_run(const rtk_tml_program *program) {
    /* Release 0.1 recorded every TML program under this one name. */
    static const char common_name[] = "tml_loop";
    char options[MAX_OPTIONS_BYTES], name[128];
    rtk_program_name(name, sizeof name);
    rtk_tml loop = {.program = *program,
                    .run = {.name = *name ? name : common_name,
                            .former_name = common_name,
                            .tick_rate = (uint32_t)program->fps,
                            .clock = program->clock}};
    if (!program->wait) loop.program.wait = wait_for_sdl;
    rtk_tml *outer = current;
    current = &loop;
    if (check_program(program, &loop.run.error) && read_options(&loop, options) && !loop.run.options.help &&
        start(&loop)) {
        (loop.run.options.headless ? play_headless : play)(&loop);
        conclude(&loop);
    }
    rtk_tml_restore_title(&loop);
    rtk_painter_free(&loop.painter);
    rtk_canvas_destroy(loop.canvas);
    const int status = rtk_run_end(&loop.run);
    current = outer;
    return status;
}

RTK_API void tml_loop(int fps, int mem_n, void *mem_buf, void (*cb_sim)(tml_evt), void (*cb_eff)(int),
                      int (*cb_rec)(SDL_Event *, tml_evt *), int (*cb_trv)(SDL_Event *, int, int, int *)) {
    const char *options = getenv("RETICK_OPTIONS");
    const int status = rtk_tml_run(&(rtk_tml_program){.fps = fps,
                                                      .size = mem_n,
                                                      .block = mem_buf,
                                                      .simulate = cb_sim,
                                                      .draw = cb_eff,
                                                      .record = cb_rec,
                                                      .travel = cb_trv,
                                                      .options = options});
    /* Whoever set the flags needs the status, and tml_loop has no way to return it. */
    if (status != RTK_EXIT_OK && options && *options) exit(status);
}
