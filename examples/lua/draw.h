/* Drawing, from the digest alone. It never calls Lua. */
#ifndef LUA_DRAW_H
#define LUA_DRAW_H

#include "rules.h"

void draw_game(const Game *game, int64_t tick, rtk_canvas *canvas);
/* A panel with the message, over the game. */
void draw_failure(const char *message, rtk_canvas *canvas);

#endif
