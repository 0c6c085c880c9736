/* The options `host` and `join`: a socket, and a session on it. */
#ifndef RETICK_SRC_MATCH_H
#define RETICK_SRC_MATCH_H

#include <retick/player.h>

typedef struct {
    /* Set these first. `input` is as in rtk_session_desc. */
    void (*input)(void *user, uint32_t seat, int64_t tick);
    void *user;

    rtk_udp *udp;
    rtk_session *session; /* owns the timeline; NULL if there is no match */
    rtk_session_stats stats;
    rtk_clock clock;
    int64_t moved_at;  /* the last time that it was not stalled */
    bool is_held_up;   /* it has been stalled for long enough to say so */
    bool has_desynced; /* since this was last cleared */
} rtk_match;

/* Hosts or joins. A guest waits here until it has the host's state. Close it even if this fails. */
bool rtk_match_open(rtk_match *match, const rtk_player_desc *game, const rtk_timeline_desc *timeline,
                    uint64_t seed, rtk_error *error);
/* After opening has failed: true if the host's constants differ, which its seed, in `stats`, may cure. */
bool rtk_match_constants_differ(const rtk_match *match);
/* Leaves, and frees the session's timeline. It is fine with no match. */
void rtk_match_close(rtk_match *match);

/* As rtk_session_advance(). */
bool rtk_match_advance(rtk_match *match, rtk_error *error);
/* Does nothing until play has begun and this machine has a seat. */
bool rtk_match_record(rtk_match *match, rtk_event event, rtk_error *error);

#endif
