/* A guest's way from its own game to the host's. Its timeline lives until the session has made another, so
 * whatever fails before then, the game can go on as it was. */
#ifndef RETICK_SRC_JOINING_H
#define RETICK_SRC_JOINING_H

#include "player/player.h"

/* Makes a simulation from the host's seed, for a second try. Call rtk_joining_restore() soon after. */
bool rtk_joining_remake(rtk_player *player, uint64_t seed, rtk_error *error);
/* Gives the player's own game its constants and its state again, so that it can be drawn. */
void rtk_joining_restore(rtk_player *player);

/* Around each frame of the session. A heap's past is replayed on what the host's seed makes, and between
 * frames the player's own game is whole. */
bool rtk_joining_before_frame(rtk_player *player, rtk_error *error);
void rtk_joining_after_frame(rtk_player *player);

/* As rtk_session_desc.state_arrives. */
void rtk_joining_make_room(void *user);
/* The session has made its timeline, which takes the place of the player's. */
void rtk_joining_complete(rtk_player *player);
/* The session is gone, with no timeline made. */
void rtk_joining_abandon(rtk_player *player);

#endif
