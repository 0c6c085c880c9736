/* The runner's --host and --join. */
#include "app/app.h"

#include "base/os.h"
#include "base/support.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

#if RTK_HAS_NET
#include "net/session.h"

/* With no window to close, this is how a peer is asked to leave. */
static volatile sig_atomic_t is_interrupted;
static void note_signal(int number) { is_interrupted = number; }
static const int signals[] = {SIGINT, SIGTERM};

static void sample(void *user, uint32_t player, int64_t tick) {
    rtk_app *app = user;
    app->match = rtk_session_get_stats(app->run.session);
    rtk_app_sample_seat(app, player, tick);
}

static void keep_evidence(void *user) { ((rtk_app *)user)->run.wants_evidence = true; }

enum { LONGEST_KEY = 1024 };

/* The file's one line, with no byte order mark or white space around it. */
static const char *read_key(const char *path, char text[static LONGEST_KEY], rtk_error *error) {
    FILE *file = rtk_file_open(path);
    size_t length = file ? fread(text, 1, LONGEST_KEY, file) : 0;
    const bool is_read = file && !ferror(file);
    if (!is_read) rtk_fail(error, RTK_ERROR_SYSTEM, "cannot read the key in %s: %s", path, strerror(errno));
    if (file) fclose(file);
    if (!is_read) return NULL;

    if (length < LONGEST_KEY && !memchr(text, 0, length)) {
        while (length && strchr(" \t\r\n", text[length - 1])) length--;
        text[length] = 0;
        const char *key = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        key += strspn(key, " \t\r\n");
        if (*key && !strpbrk(key, "\r\n")) return key;
    }
    rtk_fail(error, RTK_ERROR_DATA, "%s must hold a key: one line of UTF-8, of under %d bytes", path,
             LONGEST_KEY);
    return NULL;
}

static bool open_socket(rtk_run *run) {
    const rtk_options *options = &run->options;
    const rtk_udp_desc desc = {options->host, options->join, options->lag * RTK_MILLISECOND,
                               (uint32_t)options->loss, run->allocator};
    if (!rtk_udp_create(&desc, &run->udp, &run->error)) return false;
    if (options->host)
        rtk_tell(&run->reporter, RTK_OK, "hosting on port %d%s", rtk_udp_port(run->udp),
                 rtk_udp_is_loopback(run->udp) ? ", for this machine only" : "");
    return true;
}

bool rtk_match_begin(rtk_app *app) {
    rtk_run *run = &app->run;
    const rtk_options *options = &run->options;
    const uint32_t most = app->desc.max_players ? app->desc.max_players : RTK_MAX_PLAYERS;
    if (options->players > most)
        return rtk_fail(&run->error, RTK_ERROR_ARGUMENT, "%s is for at most %" PRIu32 " players", run->name,
                        most);
    char key_text[LONGEST_KEY];
    const char *key = options->key_file ? read_key(options->key_file, key_text, &run->error) : options->key;
    if (rtk_run_failed(run) || !open_socket(run)) return false;
    const rtk_session_desc desc = {.transport = rtk_udp_transport(run->udp),
                                   .is_host = options->host != NULL,
                                   .is_spectator = options->spectate,
                                   .key = key,
                                   .program = run->name,
                                   .rules = app->desc.rules,
                                   .tick_rate = run->tick_rate,
                                   .timeline = rtk_run_timeline_desc(run, &app->desc.sim),
                                   .input = sample,
                                   .desynced = keep_evidence,
                                   .user = app,
                                   .input_delay = (uint32_t)options->delay,
                                   .last_tick = options->ticks,
                                   .seats = options->players ? (uint32_t)options->players : most,
                                   .wait_for = (uint32_t)options->wait_for,
                                   .seed = run->seed,
                                   .held_input = app->desc.held_input};
    const bool created = rtk_session_create(&desc, &run->session, &run->error);
    while (created && !rtk_session_timeline(run->session) && rtk_session_advance(run->session, &run->error))
        rtk_thread_sleep(RTK_MILLISECOND);
    if (rtk_run_failed(run)) return false;
    run->timeline = rtk_session_timeline(run->session);
    run->seed = rtk_session_get_stats(run->session).seed;
    run->last_tick = RTK_UNSET;
    is_interrupted = 0;
    for (size_t i = 0; options->headless && i < RTK_COUNT(signals); i++)
        run->old_handlers[i] = signal(signals[i], note_signal);
    return rtk_run_begin_hunt(run);
}

bool rtk_match_adopt_seed(rtk_run *run) {
    if (!run->session || !run->session->constants_differ || run->session->stats.seed == run->seed)
        return false;
    run->seed = run->session->stats.seed;
    run->error = (rtk_error){0};
    rtk_match_end(run);
    return true;
}

static void describe(rtk_app *app) {
    const rtk_session_stats *stats = &app->match;
    char *text = app->controls.notice, role[24] = "watching";
    const size_t size = sizeof app->controls.notice;
    const int64_t now = rtk_clock_now(&app->desc.clock);
    if (!stats->stalled) app->moved_at = now;
    app->controls.is_urgent = stats->phase == RTK_SESSION_WAITING || now - app->moved_at > RTK_SECOND / 2;
    if (stats->player >= 0) snprintf(role, sizeof role, "player %" PRId32, stats->player);
    if (stats->phase == RTK_SESSION_WAITING)
        snprintf(text, size, "waiting for players");
    else
        snprintf(text, size, "%s, ping %d ms%s", role, (int)(stats->ping_ns / RTK_MILLISECOND),
                 stats->stalled ? ", waiting for input" : "");
}

void rtk_match_advance(rtk_app *app) {
    rtk_run *run = &app->run;
    rtk_error outcome = {0};
    rtk_session_advance(run->session, &outcome);
    app->match = rtk_session_get_stats(run->session);
    describe(app);
    if (outcome.status == RTK_ERROR_DIVERGENCE)
        rtk_report(&run->reporter, &outcome);
    else if (outcome.status != RTK_OK)
        rtk_fail_with(rtk_run_error(run), &outcome);
    run->has_diverged = app->match.desynced;
    if (run->wants_evidence) rtk_run_save_evidence(run, RTK_EVIDENCE_DESYNC);
    run->wants_evidence = false;
    if (app->match.phase == RTK_SESSION_ENDED || is_interrupted) app->quitting = true;
    if (run->options.headless) rtk_thread_sleep(RTK_MILLISECOND);
}

bool rtk_match_record(rtk_app *app, rtk_event event) {
    return app->match.player < 0 || app->match.phase != RTK_SESSION_PLAYING ||
           rtk_session_record(app->run.session, event, rtk_run_error(&app->run));
}

void rtk_match_leave(rtk_run *run) {
    if (run->session) rtk_session_leave(run->session, rtk_run_error(run));
}

void rtk_match_end(rtk_run *run) {
    for (size_t i = 0; run->session && run->timeline && run->options.headless && i < RTK_COUNT(signals); i++)
        signal(signals[i], run->old_handlers[i]);
    if (run->session) run->timeline = NULL;
    rtk_session_destroy(run->session);
    rtk_udp_destroy(run->udp);
    run->session = NULL;
    run->udp = NULL;
}

#else

bool rtk_match_begin(rtk_app *app) {
    return rtk_fail(&app->run.error, RTK_ERROR_ARGUMENT, "this Retick was built without netplay");
}
void rtk_match_advance(rtk_app *app) { rtk_match_begin(app); }
bool rtk_match_record(rtk_app *app, rtk_event event) { return (void)event, rtk_match_begin(app); }
bool rtk_match_adopt_seed(rtk_run *run) { return (void)run, false; }
void rtk_match_leave(rtk_run *run) { (void)run; }
void rtk_match_end(rtk_run *run) { (void)run; }

#endif
