#include "stage.h"

#include "app/app.h"
#include "base/arguments.h"
#include "canvas/canvas.h"

RTK_TYPE(Pad, right);
RTK_TYPE(Walker, tick, x, speed, marks);
static const rtk_type mark_type = {.name = "Mark"};
static const rtk_type *const event_types[] = {[EVENT_PAD] = &Pad_type, [EVENT_MARK] = &mark_type};

static void tick(void *state, const rtk_step *step) {
    stage *s = state;
    s->now += s->tick_ns;
    s->walker.tick = step->tick;
    s->walker.x += s->walker.speed;
    if (s->walker.speed) rtk_step_emit(step, Walker, 0, &s->walker);
}

static bool before_capture(void *state, rtk_error *failure) {
    (void)failure;
    stage *s = state;
    s->now += s->capture_ns;
    return true;
}

static void footstep(rtk_app *app, const rtk_effect *effect) {
    static const float samples[STEP_SAMPLES];
    rtk_app_sound(app, effect, (rtk_sound){samples, STEP_SAMPLES});
}

static bool sound(void *window, const float *samples, size_t count, size_t *waiting, rtk_error *failure) {
    (void)samples, (void)failure;
    stage *s = window;
    s->samples_played += count;
    s->sound_ends =
        (s->sound_ends > s->now ? s->sound_ends : s->now) + (int64_t)count * RTK_SECOND / RTK_SAMPLE_RATE;
    *waiting = (size_t)((s->sound_ends - s->now) * RTK_SAMPLE_RATE / RTK_SECOND);
    return true;
}

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    Walker *walker = state;
    if (event->type == EVENT_PAD) walker->speed = ((const Pad *)event->data)->right;
    if (event->type == EVENT_MARK) walker->marks++;
}

static void input(rtk_app *app, uint32_t player, void *pad) {
    (void)player;
    ((Pad *)pad)->right = rtk_app_key(app, RTK_KEY_D);
}

static bool is_due(const stage *s) { return s->script && s->script->ms * RTK_MILLISECOND <= s->now; }

static void frame(rtk_app *app) {
    stage *s = rtk_app_user(app);
    s->app = app;
    assert_true(s->frame_count < MAX_FRAMES);
    s->frames[s->frame_count].began = s->now;
    while (is_due(s) && s->script->action) (s->script++)->action(s);
}

static void resumed(rtk_app *app, int64_t from) {
    ((stage *)rtk_app_user(app))->resumed_from = from;
    rtk_app_record(app, (rtk_event){.type = EVENT_MARK});
}

static bool open_window(void **window, const rtk_window_desc *desc, rtk_error *failure) {
    (void)window, (void)desc, (void)failure;
    return true;
}

static void nothing(void *window) { (void)window; }
static void pass_time(void *window, int64_t ns) { ((stage *)window)->now += ns; }

static bool poll_script(void *window, rtk_input *next) {
    stage *s = window;
    if (!is_due(s) || s->script->action) return false;
    *next = s->script->input;
    s->script = next->type == RTK_INPUT_QUIT ? NULL : s->script + 1;
    return true;
}

static rtk_surface begin(void *window, rtk_color background) {
    (void)background;
    return ((stage *)window)->surface;
}

static bool draw(void *window, const rtk_mesh *mesh, rtk_error *failure) {
    (void)failure;
    stage *s = window;
    const rtk_timeline *timeline = rtk_app_timeline(s->app);
    frame_record *record = &s->frames[s->frame_count++];
    *record = (frame_record){record->began, s->walker.tick,           rtk_timeline_end(timeline),
                             s->walker.x,   rtk_app_fraction(s->app), rtk_app_is_live(s->app)};
    s->events = rtk_timeline_events_before(timeline, INT64_MAX);
    const rtk_bytes *glyphs = &s->app->window.canvas->texts;
    size_t length = 0;
    for (; length < glyphs->count && length + 1 < sizeof s->text; length++)
        s->text[length] = (char)(glyphs->items[length] ? glyphs->items[length] : '|');
    s->text[length] = 0;
    s->ink = (rtk_box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (const rtk_batch *batch = mesh->batches; batch && batch < mesh->batches + mesh->batch_count; batch++)
        for (const rtk_vertex *v = batch->vertices; v < batch->vertices + batch->count; v++)
            s->ink =
                (rtk_box){{rtk_minf(s->ink.low.x, v->position.x), rtk_minf(s->ink.low.y, v->position.y)},
                          {rtk_maxf(s->ink.high.x, v->position.x), rtk_maxf(s->ink.high.y, v->position.y)}};
    return true;
}

stage *new_stage(void) {
    static stage s;
    static const rtk_platform platform = {.open = open_window,
                                          .close = nothing,
                                          .poll = poll_script,
                                          .sleep = pass_time,
                                          .begin = begin,
                                          .draw = draw,
                                          .present = nothing,
                                          .sound = sound,
                                          .user = &s};
    memset(&s, 0, sizeof s);
    s.surface = (rtk_surface){{1000, 600}, 1, 10 * RTK_MILLISECOND};
    s.desc = (rtk_app_desc){.name = "walker",
                            .user = &s,
                            .tick_rate = 100,
                            .sim = {.state = &s,
                                    .size = sizeof s.walker,
                                    .type = &Walker_type,
                                    .tick = tick,
                                    .apply = apply,
                                    .before_capture = before_capture,
                                    .event_types = event_types,
                                    .event_type_count = COUNT(event_types)},
                            .held_input = &Pad_type,
                            .input = input,
                            .frame = frame,
                            .resumed = resumed,
                            .effect = footstep,
                            .platform = &platform,
                            .allocator = heap_allocator(&s.heap),
                            .clock = clock_at(&s.now),
                            .reporter = reporter_into(&s.reports)};
    return &s;
}

int perform(stage *s, const cue *script, const char *flags) {
    char text[512], *argv[32] = {text};
    int argc;
    snprintf(text, sizeof text, "%s", flags);
    OK(rtk_split_arguments(text, &argc, argv, 31, &error));
    s->script = script;
    const int status = rtk_app_run(&s->desc, argc, argv);
    assert_int_equal(s->heap.live, 0);
    return status;
}

const frame_record *frame_at(const stage *s, int64_t ms) {
    size_t i = 0;
    while (i + 1 < s->frame_count && s->frames[i + 1].began < ms * RTK_MILLISECOND) i++;
    return &s->frames[i];
}
