#include "player/match.h"

#include "base/file.h"
#include "base/os.h"
#include "base/support.h"
#include "net/session.h"

#include <errno.h>

#define HELD_UP_NS (RTK_SECOND / 2)

enum { LONGEST_KEY = 1024 };

/* The file's one line, with no byte order mark or white space around it. */
static const char *read_key(const char *path, char text[LONGEST_KEY], rtk_error *error) {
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

static bool open_socket(rtk_match *match, const rtk_player_desc *game, rtk_error *error) {
    const rtk_options *options = &game->options;
    const rtk_udp_desc desc = {.host = options->host,
                               .join = options->join,
                               .lag_ns = options->lag * RTK_MILLISECOND,
                               .loss_percent = options->loss,
                               .allocator = game->allocator};
    if (!rtk_udp_create(&desc, &match->udp, error)) return false;
    if (options->host)
        rtk_tell(&game->reporter, RTK_OK, "hosting on port %d%s", rtk_udp_port(match->udp),
                 rtk_udp_is_loopback(match->udp) ? ", for this machine only" : "");
    return true;
}

static void take_input(void *user, uint32_t seat, int64_t tick) {
    rtk_match *match = user;
    match->stats = rtk_session_get_stats(match->session);
    match->input(match->user, seat, tick);
}

static void note_desync(void *user) { ((rtk_match *)user)->has_desynced = true; }

static bool wait_for_a_state(rtk_match *match, rtk_error *error) {
    match->stats = rtk_session_get_stats(match->session);
    while (!rtk_session_timeline(match->session)) {
        if (!rtk_match_advance(match, error)) return false;
        rtk_thread_sleep(RTK_MILLISECOND);
    }
    return true;
}

bool rtk_match_open(rtk_match *match, const rtk_player_desc *game, const rtk_timeline_desc *timeline,
                    uint64_t seed, rtk_error *error) {
    const rtk_options *options = &game->options;
    if (options->players > game->max_players)
        return rtk_fail(error, RTK_ERROR_ARGUMENT, "%s is for at most %" PRIu32 " players", game->name,
                        game->max_players);

    char key_text[LONGEST_KEY];
    const char *key = options->key_file ? read_key(options->key_file, key_text, error) : options->key;
    if ((options->key_file && !key) || !open_socket(match, game, error)) return false;

    const rtk_session_desc desc = {.transport = rtk_udp_transport(match->udp),
                                   .is_host = options->host != NULL,
                                   .is_spectator = options->spectate,
                                   .key = key,
                                   .program = game->name,
                                   .rules = game->rules,
                                   .tick_rate = game->tick_rate,
                                   .timeline = *timeline,
                                   .input = take_input,
                                   .desynced = note_desync,
                                   .user = match,
                                   .input_delay = options->delay,
                                   .last_tick = options->has_ticks ? options->ticks : 0,
                                   .seats = options->players ? options->players : game->max_players,
                                   .wait_for = options->wait_for,
                                   .seed = seed,
                                   .held_input = game->held_input};
    match->clock = game->clock;
    match->moved_at = rtk_clock_now(&match->clock);
    return rtk_session_create(&desc, &match->session, error) && wait_for_a_state(match, error);
}

bool rtk_match_constants_differ(const rtk_match *match) {
    return match->session && match->session->constants_differ;
}

void rtk_match_close(rtk_match *match) {
    rtk_session_destroy(match->session);
    rtk_udp_destroy(match->udp);
    match->session = NULL;
    match->udp = NULL;
}

bool rtk_match_advance(rtk_match *match, rtk_error *error) {
    const bool goes_on = rtk_session_advance(match->session, error);
    match->stats = rtk_session_get_stats(match->session);

    const int64_t now = rtk_clock_now(&match->clock);
    if (!match->stats.stalled) match->moved_at = now;
    match->is_held_up = now - match->moved_at > HELD_UP_NS;
    return goes_on;
}

bool rtk_match_record(rtk_match *match, rtk_event event, rtk_error *error) {
    return match->stats.player < 0 || match->stats.phase != RTK_SESSION_PLAYING ||
           rtk_session_record(match->session, event, error);
}
