#include "player/match.h"

#include "base/file.h"
#include "base/os.h"
#include "base/support.h"

#include <errno.h>

/* A shorter stall is not worth telling the player about. */
#define HELD_UP_NS (RTK_SECOND / 2)

#define WHITE_SPACE " \t\r\n"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { KEY_FILE_SIZE = 1024 };

/* Gives the text's one line, with no byte order mark or white space around it, or NULL if there is no such
 * line. */
static const char *find_key(char text[KEY_FILE_SIZE], size_t length) {
    if (length >= KEY_FILE_SIZE || memchr(text, 0, length)) return NULL;
    while (length && strchr(WHITE_SPACE, text[length - 1])) length--;
    text[length] = 0;

    const char *key = text;
    if (strncmp(key, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) key += strlen(BYTE_ORDER_MARK);
    key += strspn(key, WHITE_SPACE);

    const bool is_one_line = *key && !strpbrk(key, "\r\n");
    return is_one_line ? key : NULL;
}

/* The result points into `text`. */
static const char *read_key(const char *path, char text[KEY_FILE_SIZE], rtk_error *error) {
    FILE *file = rtk_file_open(path);
    const size_t length = file ? fread(text, 1, KEY_FILE_SIZE, file) : 0;
    const bool is_read = file && !ferror(file);
    if (!is_read) rtk_fail(error, RTK_ERROR_SYSTEM, "cannot read the key in %s: %s", path, strerror(errno));
    if (file) fclose(file);
    if (!is_read) return NULL;

    const char *key = find_key(text, length);
    if (!key)
        rtk_fail(error, RTK_ERROR_DATA, "%s must hold a key: one line of UTF-8, of under %d bytes", path,
                 KEY_FILE_SIZE);
    return key;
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

/* A guest has no timeline until the host's state has come. */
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

    char key_text[KEY_FILE_SIZE];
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
    return match->session && match->stats.constants_differ;
}

void rtk_match_close(rtk_match *match) {
    rtk_session_destroy(match->session);
    rtk_udp_destroy(match->udp);
    match->session = NULL;
    match->udp = NULL;
}

bool rtk_match_advance(rtk_match *match, rtk_error *error) {
    const bool is_advanced = rtk_session_advance(match->session, error);
    match->stats = rtk_session_get_stats(match->session);

    const int64_t now = rtk_clock_now(&match->clock);
    if (!match->stats.stalled) match->moved_at = now;
    match->is_held_up = now - match->moved_at > HELD_UP_NS;
    return is_advanced;
}

bool rtk_match_record(rtk_match *match, rtk_event event, rtk_error *error) {
    return match->stats.player < 0 || match->stats.phase != RTK_SESSION_PLAYING ||
           rtk_session_record(match->session, event, error);
}
