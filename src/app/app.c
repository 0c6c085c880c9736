/* The runner's start, main loop and end, and the calls that a game makes to it. */
#include "app/overlay.h"

#include "base/file.h"
#include "base/float_mode.h"
#include "base/support.h"

static size_t inputs_size(const rtk_app *app) {
    return (app->desc.local_players + 2) * app->desc.held_input->size;
}

static bool check_desc(const rtk_app_desc *desc, const rtk_options *options, rtk_error *error) {
    if (!desc->setup == !desc->sim.tick)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "the game needs either a setup function or a simulation");
    if (desc->local_players > RTK_MAX_PLAYERS || desc->max_players > RTK_MAX_PLAYERS)
        return rtk_fail(error, RTK_ERROR_LIMIT, "a game cannot have more than %d players", RTK_MAX_PLAYERS);
    if ((desc->input || desc->autoplay) && (!desc->held_input || !desc->held_input->size))
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "a game with held input needs a held_input");
    if (options->autoplay && !desc->autoplay)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "this game has no bot for --autoplay");
    if (!desc->platform && (!options->headless || options->screenshot))
        return rtk_fail(error, RTK_ERROR_ARGUMENT,
                        "this build cannot draw; use --headless, with no --screenshot");
    return true;
}

static bool make_simulation(rtk_app *app) {
    rtk_app_desc *desc = &app->desc;
    rtk_run *run = &app->run;
    if (!desc->setup) {
        const rtk_float_mode callers = rtk_float_mode_enter();
        if (desc->seed) desc->seed(desc->sim.state, run->seed);
        rtk_float_mode_restore(callers);
        return true;
    }
    const rtk_world_desc world_desc = {.seed = run->seed,
                                       .tick_rate = desc->tick_rate,
                                       .bounds = desc->bounds,
                                       .threads = (uint32_t)run->options.threads,
                                       .allocator = desc->allocator,
                                       .reporter = run->reporter};
    if (!rtk_world_create(&world_desc, &app->world, &run->error)) return false;
    const rtk_float_mode callers = rtk_float_mode_enter();
    desc->setup(app->world, desc->user);
    rtk_float_mode_restore(callers);
    if (!rtk_world_start(app->world, &run->error)) return false;
    desc->sim = rtk_world_sim(app->world);
    return true;
}

static bool prepare_input(rtk_app *app) {
    const rtk_app_desc *desc = &app->desc;
    if (!desc->input && !desc->autoplay) return true;
    app->input_event = rtk_sim_event_(&desc->sim, desc->held_input, 0, NULL).type;
    if (app->input_event >= desc->sim.event_type_count)
        return rtk_fail(&app->run.error, RTK_ERROR_MISUSE,
                        "the held_input %s is not one of the simulation's events", desc->held_input->name);
    app->inputs = rtk_allocate_zeroed(&desc->allocator, inputs_size(app));
    return app->inputs || rtk_fail_memory(&app->run.error, "the players' input");
}

/* So that a game has one way to learn of its players, in a match or not. */
static bool seat_players(rtk_app *app) {
    rtk_event event = rtk_sim_event(&app->desc.sim, rtk_presence, 0, &(rtk_presence){true});
    if (app->run.session || app->run.replay || event.type >= RTK_MAX_EVENT_TYPES) return true;
    while (event.source < app->desc.local_players && rtk_run_record(&app->run, event)) event.source++;
    return !rtk_run_failed(&app->run);
}

/* A guest learns the seed only from the host, and a level that was made from another one will not do. */
static bool begin_match(rtk_app *app) {
    if (rtk_match_begin(app)) return true;
    if (!rtk_match_adopt_seed(&app->run)) return false;
    rtk_world_destroy(app->world);
    app->world = NULL;
    return make_simulation(app) && rtk_match_begin(app);
}

static bool start(rtk_app *app) {
    rtk_run *run = &app->run;
    if (!check_desc(&app->desc, &run->options, &run->error) || !rtk_run_prepare(run) ||
        !make_simulation(app) || !prepare_input(app) ||
        !(run->options.host || run->options.join ? begin_match(app) : rtk_run_begin(run, &app->desc.sim)))
        return false;
    rtk_controls_init(&app->controls, run->timeline, run->tick_rate);
    rtk_controls_configure(&app->controls, &app->desc.controls);
    if (app->desc.platform && !run->options.headless)
        app->controls.key_character = app->desc.platform->key_character;
    if (run->replay)
        rtk_controls_open_replay(&app->controls, run->opening_tick, run->replay_end,
                                 run->last_tick == RTK_UNSET);
    app->pacer = (rtk_pacer){.rate = run->tick_rate, .evens_out_jitter = true};
    app->controls.is_inspecting = run->options.inspect;
    app->controls.is_locked = run->session != NULL;
    app->match.player = run->session ? -1 : 0;
    return ((run->options.headless && !run->options.screenshot && !run->options.check) ||
            rtk_app_open_window(app)) &&
           rtk_run_start_recording(run) && seat_players(app);
}

static bool goes_on(const rtk_app *app) {
    return !app->quitting && !rtk_run_failed(&app->run) && !rtk_run_is_over(&app->run);
}

static void use_spare_time(rtk_app *app, int64_t frame_end) {
    const rtk_controls *controls = &app->controls;
    if (controls->target != RTK_NO_TARGET || (app->overlay && app->overlay->search)) return;
    const int64_t spare = frame_end - rtk_clock_now(&app->desc.clock);
    /* With vsync no time seems spare, but a still picture does not mind a late frame. */
    const bool is_paused = rtk_controls_motion(controls) == RTK_STILL && controls->hold == RTK_HOLD_NONE;
    if (is_paused || rtk_controls_motion(controls) == RTK_BACKWARD)
        rtk_timeline_idle(app->run.timeline,
                          is_paused ? RTK_MAX(spare, controls->surface.frame_ns / 2) : spare,
                          &app->run.error);
    const int64_t rest = frame_end - rtk_clock_now(&app->desc.clock);
    if (rest > 0) app->desc.platform->sleep(app->window, rest);
}

static void hear(void *user, const rtk_effect *effect) {
    rtk_app *app = user;
    if (effect->cancelled) rtk_loops_cancel(&app->loops, effect->id);
    app->hearing = effect;
    app->desc.effect(app, effect);
    app->hearing = NULL;
}

static void tend_overlay(rtk_app *app) {
    rtk_run *run = &app->run;
    /* A replay has a past to search at once. */
    const bool searches =
        run->replay && run->last_tick == RTK_UNSET && (run->is_watching || run->options.find_last);
    if (run->has_found) rtk_controls_play(&app->controls, RTK_STILL);
    app->controls.is_inspecting |= run->has_found || searches;
    (app->controls.is_inspecting ? rtk_overlay_open : rtk_overlay_close)(app);
    if (run->has_found && app->overlay) rtk_overlay_select_text(app->overlay, run->found);
    run->has_found = false;
    if (!searches) return;
    rtk_overlay_find(app->overlay, run->is_watching ? run->options.find : run->options.find_last,
                     !run->is_watching);
    run->is_watching = false;
    run->options.find_last = NULL;
}

static void play(rtk_app *app) {
    const rtk_app_desc *desc = &app->desc;
    const bool headless = app->run.options.headless;
    while (!app->quitting && !rtk_run_failed(&app->run)) {
        const int64_t began = headless ? 0 : rtk_clock_now(&desc->clock);
        app->is_between_ticks = true;
        if (!headless) rtk_app_poll(app);
        if (!headless) tend_overlay(app);
        if (desc->frame) desc->frame(app);
        app->is_between_ticks = false;
        if (!goes_on(app)) break;
        (app->run.session ? rtk_match_advance : rtk_app_advance)(app);
        rtk_run_heed_checker(&app->run);
        if (headless && app->run.checker) rtk_app_draw_unseen(app);
        const bool is_drawn = !headless && rtk_app_draw(app, NULL);
        rtk_run_heed_checker(&app->run);
        if (!is_drawn) continue;
        rtk_app_feed_sound(app);
        rtk_overlay_catch_up(app->overlay);
        use_spare_time(app, began + app->controls.surface.frame_ns);
    }
}

static void conclude(rtk_app *app) {
    rtk_run *run = &app->run;
    /* The last tick gets its input as any other did, so its hash is the same in a longer run. */
    const int64_t tick = rtk_timeline_tick(run->timeline);
    if (!run->session && rtk_run_is_over(run) && tick == rtk_timeline_end(run->timeline) &&
        tick > run->replay_end)
        rtk_app_sample(app);
    if (!rtk_run_conclude(run) || !run->options.screenshot || !rtk_run_may_take_screenshot(run)) return;
    app->paced = RTK_STILL;
    if (run->options.seek != RTK_UNSET) rtk_controls_seek(&app->controls, run->options.seek);
    if (run->options.inspect) tend_overlay(app);
    rtk_app_draw(app, run->options.screenshot);
}

int rtk_app_run(const rtk_app_desc *desc, int argc, char **argv) {
    rtk_app app = {.desc = *desc, .left_at = RTK_UNSET, .loops.allocator = desc->allocator};
    if (!desc->name) app.desc.name = "game";
    if (!desc->tick_rate) app.desc.tick_rate = RTK_DEFAULT_TICK_RATE;
    if (!desc->local_players) app.desc.local_players = 1;
    app.run = (rtk_run){.name = app.desc.name,
                        .build = desc->build,
                        .tick_rate = app.desc.tick_rate,
                        .effects = {desc->effect ? hear : NULL, &app},
                        .allow_nan = desc->allow_nan,
                        .final_effects = desc->final_effects,
                        .final_effect_count = desc->final_effect_count,
                        .allocator = desc->allocator,
                        .clock = desc->clock,
                        .reporter = desc->reporter};
    const rtk_usage usage = {app.desc.name, desc->about, desc->flags, desc->flag_count};
    if (rtk_options_parse(&app.run.options, &usage, argc, rtk_utf8_arguments(argc, argv), &app.run.error) &&
        !app.run.options.help && start(&app)) {
        play(&app);
        conclude(&app);
    }
    rtk_overlay_close(&app);
    rtk_app_close_window(&app);
    rtk_loops_clear(&app.loops);
    const int status = rtk_run_end(&app.run);
    if (app.inputs) rtk_free(&desc->allocator, app.inputs, inputs_size(&app));
    rtk_world_destroy(app.world);
    return status;
}

void *rtk_app_user(const rtk_app *app) { return app->desc.user; }
rtk_world *rtk_app_world(const rtk_app *app) { return app->world; }
rtk_timeline *rtk_app_timeline(const rtk_app *app) { return app->run.timeline; }
void *rtk_app_window(const rtk_app *app) { return app->has_window ? app->window : NULL; }
bool rtk_app_is_live(const rtk_app *app) {
    return app->run.session ? app->match.phase == RTK_SESSION_PLAYING : rtk_controls_are_live(&app->controls);
}
void rtk_app_seek(rtk_app *app, int64_t tick) { rtk_controls_seek(&app->controls, tick); }
void rtk_app_resume(rtk_app *app) { rtk_controls_press(&app->controls, RTK_CONTROL_RESUME); }
void rtk_app_record(rtk_app *app, rtk_event event) {
    rtk_controls_take_over(&app->controls);
    rtk_app_arrive(app);
    if (app->run.session)
        rtk_match_record(app, event);
    else
        rtk_run_record(&app->run, event);
}
void rtk_app_quit(rtk_app *app) { app->quitting = true; }

bool rtk_app_key(const rtk_app *app, rtk_key key) {
    return (uint32_t)key < RTK_KEY_COUNT && (app->sampling ? app->keys.seen : app->keys.down)[key];
}

int32_t rtk_app_player(const rtk_app *app) { return app->match.player; }
const rtk_session_stats *rtk_app_match(const rtk_app *app) { return app->run.session ? &app->match : NULL; }

float rtk_app_fraction(const rtk_app *app) {
    if (app->run.session) return app->match.fraction;
    return app->paced == RTK_FORWARD ? rtk_pacer_fraction(&app->pacer) : 1;
}

void rtk_app_play(rtk_app *app, float speed) {
    const rtk_direction direction = speed > 0 ? RTK_FORWARD : speed < 0 ? RTK_BACKWARD : RTK_STILL;
    rtk_controls_play(&app->controls, direction);
    if (direction != RTK_STILL && !app->controls.is_locked)
        app->controls.speed =
            (int)rtk_clamp(fabsf(speed) * RTK_NORMAL_SPEED + 0.5f, RTK_SLOWEST, RTK_FASTEST);
}
