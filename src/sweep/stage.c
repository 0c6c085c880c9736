/* Each play puts a checkpoint back, and records the rest of the script on a new timeline. */
#include "sweep/stage.h"

#include "player/player.h"
#include "recording/record_live.h"
#include "recording/record_past.h"
#include "state/regions.h"

enum { LEAST_SPACING = 16 };

/* A place in a script, on a timeline. */
typedef struct {
    const rtk_script *script;
    rtk_timeline *timeline;
    rtk_worker *worker; /* NULL outside a worker */
    int64_t tick;
    size_t events;
} script_cursor;

static bool make_timeline(const rtk_stage *stage, int64_t tick, rtk_timeline **timeline, rtk_error *error) {
    const rtk_timeline_desc desc = {.sim = stage->sim,
                                    .base_tick = stage->file.base + tick,
                                    .allocator = stage->game->allocator,
                                    .reporter = rtk_deaf_reporter()};
    return rtk_timeline_create_at_base(&desc, timeline, error);
}

/* Destroy the cursor's timeline even if this fails. */
static bool begin(script_cursor *cursor, const rtk_stage *stage, int64_t tick, rtk_error *error) {
    const rtk_stage_checkpoint *checkpoint = &stage->checkpoints[stage->checkpoint_count - 1];
    while (checkpoint->tick > tick) checkpoint--;
    cursor->tick = checkpoint->tick;
    cursor->events = rtk_script_events_before(cursor->script, cursor->tick);
    return rtk_snapshot_put_back(&checkpoint->state, &stage->sim, error) &&
           make_timeline(stage, cursor->tick, &cursor->timeline, error);
}

static int64_t step_of(const script_cursor *cursor) { return cursor->tick + (int64_t)cursor->events; }

static bool has_event_next(const script_cursor *cursor) {
    const rtk_script *script = cursor->script;
    return cursor->events < script->cues.count && script->cues.items[cursor->events].tick == cursor->tick;
}

static bool take_step(script_cursor *cursor, rtk_error *error) {
    if (cursor->worker) rtk_job_reach(cursor->worker, step_of(cursor) + 1);
    if (has_event_next(cursor))
        return rtk_timeline_record(cursor->timeline, rtk_script_event(cursor->script, cursor->events++),
                                   error);
    cursor->tick++;
    return rtk_timeline_step(cursor->timeline, error);
}

/* Opening. */

static bool read_script(const rtk_stage *stage, const rtk_timeline *timeline, rtk_script *script) {
    const uint32_t presence_type = rtk_sim_event_(&stage->sim, &rtk_presence_type, 0, NULL).type;
    rtk_sources joined = 0;
    rtk_event event;
    int64_t tick;
    for (size_t i = 0; rtk_timeline_event(timeline, i, &event, &tick); i++) {
        if (event.type == RTK_EVENT_DROPPED) continue;
        const rtk_sources source = event.type == RTK_EVENT_SET ? 0 : rtk_source_bit((int32_t)event.source);
        const rtk_cue cue = {.tick = tick - stage->file.base,
                             .type = event.type,
                             .source = event.source,
                             .size = event.size,
                             .follows_join = (joined & source) != 0};
        rtk_script_add(script, cue, event.data);
        if (event.type == presence_type)
            joined = ((const rtk_presence *)event.data)->joined ? joined | source : joined & ~source;
    }

    /* A tick that fails is not in the file, even if that is complete. */
    const bool may_end_later = !stage->file.complete || !stage->has_condition;
    script->end = stage->file.end - stage->file.base +
                  (may_end_later ? RTK_SECONDS_PAST_A_CRASH * (int64_t)stage->file.program.tick_rate : 0);
    return !script->is_out_of_memory;
}

static bool take_checkpoint(rtk_stage *stage, int64_t tick, rtk_error *error) {
    rtk_stage_checkpoint *checkpoint = &stage->checkpoints[stage->checkpoint_count];
    checkpoint->state.allocator = stage->game->allocator;
    checkpoint->tick = tick;
    if (!rtk_snapshot_capture(&checkpoint->state, &stage->sim, error)) return false;
    stage->checkpoint_count++;
    return true;
}

bool rtk_stage_open(rtk_stage *stage, const rtk_game *game, const rtk_options *options, rtk_script *script,
                    rtk_error *error) {
    stage->game = game;
    stage->checks = options->check;
    stage->has_condition = options->find != NULL;
    stage->budget = options->history_mib ? (size_t)options->history_mib << 20 : RTK_DEFAULT_BUDGET;

    /* Threads would not survive a fork. */
    const rtk_options replay = {
        .headless = true, .threads = 1, .replay = options->replay, .find = options->find};
    if (!game->create(game, &replay, game->reporter, &stage->instance, error)) {
        stage->instance.player = NULL;
        return false;
    }
    rtk_player *player = stage->instance.player;
    stage->sim = *rtk_timeline_sim(player->timeline);
    stage->file = rtk_recording_get_info(player->replay);
    stage->condition = player->finder.condition;
    if (!read_script(stage, player->timeline, script)) return rtk_fail_memory(error, "the events to shrink");
    if (!rtk_timeline_restore_base(player->timeline, error) || !take_checkpoint(stage, 0, error))
        return false;

    rtk_player_stop_watching(player);
    rtk_timeline_destroy(player->timeline);
    player->timeline = NULL;
    rtk_recording_close(player->replay);
    player->replay = NULL;
    stage->file.program.name = game->name;
    stage->file.program.build = game->build;
    return true;
}

/* The game may look at its player while it is destroyed, so that gets a timeline again. */
void rtk_stage_close(rtk_stage *stage) {
    rtk_player *player = stage->instance.player;
    if (player && !player->timeline &&
        rtk_snapshot_put_back(&stage->checkpoints[0].state, &stage->sim, NULL) &&
        make_timeline(stage, 0, &player->timeline, NULL))
        rtk_player_start_afresh(player);

    for (size_t i = 0; i < RTK_STAGE_CHECKPOINTS; i++) rtk_snapshot_free(&stage->checkpoints[i].state);
    if (player && player->timeline) stage->game->destroy(&stage->instance);
}

/* Checkpoints. */

void rtk_stage_forget_after(rtk_stage *stage, int64_t tick) {
    while (stage->checkpoint_count > 1 && stage->checkpoints[stage->checkpoint_count - 1].tick > tick)
        stage->checkpoint_count--;
}

static bool has_room(const rtk_stage *stage) {
    size_t bytes = 0;
    for (size_t i = 0; i < stage->checkpoint_count; i++) bytes += stage->checkpoints[i].state.bytes.count;
    return stage->checkpoint_count < RTK_STAGE_CHECKPOINTS && bytes < stage->budget;
}

/* Spreads them over the script, and starts again once it has become much shorter. */
static void choose_spacing(rtk_stage *stage, const rtk_script *script) {
    const size_t affordable = stage->budget / 2 / (stage->checkpoints[0].state.bytes.count + 1),
                 count = RTK_CLAMP(affordable, 1, (size_t)RTK_STAGE_CHECKPOINTS / 2);
    const int64_t spacing = RTK_MAX(script->end / (int64_t)count + 1, LEAST_SPACING);
    if (stage->spacing && 2 * spacing > stage->spacing) return;
    stage->spacing = spacing;
    rtk_stage_forget_after(stage, 0);
}

static int64_t next_checkpoint(const rtk_stage *stage) {
    return stage->checkpoints[stage->checkpoint_count - 1].tick + stage->spacing;
}

bool rtk_stage_rehearse(rtk_stage *stage, const rtk_script *script, rtk_error *error) {
    choose_spacing(stage, script);
    if (stage->checks_to_the_finish || next_checkpoint(stage) >= script->end || !has_room(stage)) return true;

    script_cursor cursor = {.script = script};
    bool is_fine = begin(&cursor, stage, script->end, error);
    while (is_fine && next_checkpoint(stage) < script->end && has_room(stage)) {
        while (is_fine && cursor.tick < next_checkpoint(stage)) is_fine = take_step(&cursor, error);
        is_fine = is_fine && take_checkpoint(stage, cursor.tick, error);
    }
    rtk_timeline_destroy(cursor.timeline);
    return is_fine;
}

/* Playing. */

/* False if the play is over, which `words` then explains unless the condition holds. */
static bool play_step(rtk_stage *stage, script_cursor *cursor, rtk_checker **checker, rtk_play *play) {
    const bool tick_is_whole = !has_event_next(cursor);

    /* A replay has applied the events of its base before it makes a checker. */
    if (stage->checks && !*checker && (cursor->tick > 0 || tick_is_whole)) {
        const rtk_checker_desc desc = {.allow_nan = stage->instance.player->desc.allow_nan};
        if (!rtk_checker_create(cursor->timeline, &desc, checker, &play->words)) return false;
    }

    if (tick_is_whole && stage->has_condition) {
        if (!rtk_sim_before_capture(&stage->sim, &play->words)) return false;
        if (rtk_condition_holds(&stage->condition, &stage->sim)) {
            play->symptom.sort = RTK_SYMPTOM_FOUND;
            return false;
        }
    }
    if (tick_is_whole && cursor->tick >= cursor->script->end) {
        if (stage->checks_to_the_finish) rtk_checker_finish(*checker, &play->words);
        return false;
    }
    return take_step(cursor, &play->words) && (!*checker || rtk_checker_passed(*checker, &play->words));
}

void rtk_stage_play(rtk_stage *stage, const rtk_script *script, int64_t shared_tick, rtk_worker *worker) {
    script_cursor cursor = {.script = script, .worker = worker};
    rtk_checker *checker = NULL;
    rtk_play play = {0};
    if (begin(&cursor, stage, shared_tick, &play.words))
        while (play_step(stage, &cursor, &checker, &play)) continue;
    rtk_checker_destroy(checker);
    rtk_timeline_destroy(cursor.timeline);

    play.step = step_of(&cursor);
    if (play.words.status != RTK_OK) play.symptom = rtk_symptom_of_error(&play.words);
    if (play.symptom.sort != RTK_SYMPTOM_NONE) rtk_job_write(worker, &play, sizeof play);

    /* What diverges has left something outside the state. */
    if (play.symptom.sort == RTK_SYMPTOM_DIVERGENCE) rtk_job_retire_worker(worker);
}

rtk_play rtk_play_of(const rtk_job_result *result) {
    rtk_play play = {.step = result->tick};
    if (result->ending == RTK_JOB_DONE) {
        if (result->size == sizeof play) memcpy(&play, result->output, sizeof play);
        return play;
    }
    play.symptom = rtk_symptom_of_job(result);
    rtk_fail(&play.words, RTK_ERROR_GAME, "%s", result->cause);
    return play;
}

/* Writing. */

/* With the cursor before the last step. */
static bool write_cut_short(const script_cursor *cursor, const rtk_file_desc *file, rtk_error *error) {
    rtk_timeline *timeline = cursor->timeline;
    rtk_recorder *recorder = rtk_recorder_create(timeline, rtk_timeline_base(timeline), false);
    if (!recorder) return rtk_fail_memory(error, "a recorder");
    if (!rtk_recorder_write_past(recorder, file, error)) {
        rtk_recorder_destroy(recorder, NULL);
        return false;
    }

    rtk_writer *writer = &recorder->writer;
    const int64_t tick = rtk_timeline_tick(timeline);
    if (!has_event_next(cursor)) rtk_recorder_note_present(recorder, RTK_NOTE_HASH);
    rtk_writer_extend(writer, tick);
    rtk_writer_flush(writer);
    if (has_event_next(cursor)) {
        const rtk_event event = rtk_script_event(cursor->script, cursor->events);
        rtk_writer_operation(writer, &(rtk_operation){.type = RTK_OP_EVENT, .tick = tick, .event = event});
    }
    rtk_records_publish(&writer->records);
    return rtk_recorder_destroy(recorder, error);
}

bool rtk_stage_write(rtk_stage *stage, const rtk_script *script, bool is_fatal, const char *path,
                     rtk_error *error) {
    const rtk_file_desc file = {.path = path, .program = stage->file.program, .replace = true};
    const int64_t last_step = script->end + (int64_t)script->cues.count - is_fatal;
    script_cursor cursor = {.script = script};
    bool is_fine = begin(&cursor, stage, 0, error);
    while (is_fine && step_of(&cursor) < last_step) is_fine = take_step(&cursor, error);

    if (is_fine)
        is_fine = is_fatal ? write_cut_short(&cursor, &file, error)
                           : rtk_timeline_save(cursor.timeline, &file, error);
    rtk_timeline_destroy(cursor.timeline);
    return is_fine;
}
