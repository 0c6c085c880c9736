/* A Lua script on a heap: reading it, starting it, and calling it so that any fault becomes an rtk_error with
 * a file and a line. It knows nothing of the game, so copy this pair of files as it is. */
#ifndef LUA_SCRIPT_H
#define LUA_SCRIPT_H

#include <retick/heap.h>

#include <lauxlib.h>

enum { SCRIPT_MAX_SIZE = 1 << 20 };

typedef struct {
    const char *name; /* for messages only, so a script may move without becoming another */
    char *text;
    size_t size;
    rtk_heap *heap;
} Script;

/* Copies the text, without a byte-order mark or the CR of a CRLF, and makes the heap. */
bool script_create(Script *script, const char *name, const char *text, size_t size, rtk_error *error);
/* The same from a file. */
bool script_read(Script *script, const char *path, rtk_error *error);
void script_destroy(Script *script);

/* In set-up: makes a Lua state with these global functions, and runs the text. If that fails, so does every
 * later call. */
void script_start(const Script *script, uint64_t seed, const luaL_Reg *functions, void *user);
/* Fails as script_start() did. */
bool script_has_started(const Script *script, rtk_error *error);

/* In a tick or an event: runs `function`, which may call the script and raise errors. A fault fails the step,
 * and the timeline then puts the heap back. */
void script_call(const Script *script, lua_CFunction function, const rtk_step *step);

/* In any of those functions: the `user` of script_start(). */
void *script_user(lua_State *lua);

#endif
