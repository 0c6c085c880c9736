/* A fault leaves Lua by longjmp(), past any pcall of the script's. That would wreck an ordinary Lua state,
 * but this one is on a heap, which goes back to the last good tick. */
#include "script.h"

#include "repeatable.h"

#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A script can read its chunk's name in an error, so that is the same for every file. */
#define CHUNK "script"

enum {
    HEAP_RESERVE = 128 << 20,
    MOST_MIB = 32,                /* of Lua's data: well short of the reserve, so that a line can be named */
    MOST_INSTRUCTIONS = 10000000, /* in one call */
    MOST_SECONDS = 3, /* of processor time in one call, for an endless loop of slow instructions */
    INSTRUCTIONS_PER_CHECK = 1000,
    DEEP_RECURSION = 50000
};

/* The call in hand. */
typedef struct {
    const Script *script;
    rtk_error *error;
    bool may_print;
    int instructions;
    clock_t began;
    jmp_buf way_out;
} Call;

/* The heap's root. Each coroutine has a pointer to it too. */
typedef struct {
    lua_State *lua;
    uint64_t seed;
    const luaL_Reg *functions;
    void *user;
    rtk_error start_failure;
    Call *call;
} Root;

static Root *root_of(lua_State *lua) { return *(Root **)lua_getextraspace(lua); }

void *script_user(lua_State *lua) { return root_of(lua)->user; }

/* The text. */

bool script_create(Script *script, const char *name, const char *text, size_t size, rtk_error *error) {
    *script = (Script){.name = name};
    if (size > SCRIPT_MAX_SIZE)
        return rtk_fail(error, RTK_ERROR_LIMIT, "%s is over the limit of %d bytes", name, SCRIPT_MAX_SIZE);
    if (memchr(text, 0, size)) return rtk_fail(error, RTK_ERROR_DATA, "%s is not Lua source in UTF-8", name);
    script->text = malloc(size + 1);
    if (!script->text) return rtk_fail(error, RTK_ERROR_MEMORY, "there is no memory for %s", name);

    /* As in the `lua` command, a first line such as "#!/usr/bin/lua" is skipped. */
    size_t at = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    if (at < size && text[at] == '#')
        while (at < size && text[at] != '\n') at++;
    for (; at < size; at++)
        if (text[at] != '\r' || at + 1 == size || text[at + 1] != '\n')
            script->text[script->size++] = text[at];

    return rtk_heap_create(&(rtk_heap_desc){.reserve = HEAP_RESERVE}, &script->heap, error);
}

bool script_read(Script *script, const char *path, rtk_error *error) {
    *script = (Script){0};
    char *text = malloc(SCRIPT_MAX_SIZE + 1);
    FILE *file = text ? fopen(path, "rb") : NULL;
    const size_t size = file ? fread(text, 1, SCRIPT_MAX_SIZE + 1, file) : 0;
    const bool is_made = file && !ferror(file)
                             ? script_create(script, path, text, size, error)
                             : rtk_fail(error, RTK_ERROR_SYSTEM, "cannot read %s: %s", path, strerror(errno));
    if (file) fclose(file);
    free(text);
    return is_made;
}

void script_destroy(Script *script) {
    rtk_heap_destroy(script->heap); /* and Lua with it, so there is no lua_close() */
    free(script->text);
    *script = (Script){0};
}

/* Faults. */

/* The innermost line of the script that this coroutine is running, or 0. */
static int current_line(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "l", &frame) && frame.currentline > 0) return frame.currentline;
    return 0;
}

/* Fails the call. A message may begin with lines, one for each coroutine.wrap; the last is the cause. */
static _Noreturn void fail_call(lua_State *lua, const char *message) {
    long line = current_line(lua);
    while (!strncmp(message, CHUNK ":", strlen(CHUNK ":"))) {
        char *end;
        const long named = strtol(message + strlen(CHUNK ":"), &end, 10);
        if (strncmp(end, ": ", 2) != 0) break;
        line = named;
        message = end + 2;
    }

    Call *call = root_of(lua)->call;
    if (line)
        rtk_fail(call->error, RTK_ERROR_GAME, "%s:%ld: %s", call->script->name, line, message);
    else
        rtk_fail(call->error, RTK_ERROR_GAME, "%s: %s", call->script->name, message);
    longjmp(call->way_out, 1);
}

static int fail_with_error(lua_State *lua) { fail_call(lua, repeatable_to_string(lua, lua_gettop(lua))); }

static void check_limits(lua_State *lua, lua_Debug *frame) {
    Call *call = root_of(lua)->call;
    call->instructions += INSTRUCTIONS_PER_CHECK;
    if (call->instructions > MOST_INSTRUCTIONS || clock() - call->began > MOST_SECONDS * CLOCKS_PER_SEC)
        fail_call(lua, "the script has run too long without returning; is this an endless loop?");
    if (lua_gc(lua, LUA_GCCOUNT) <= MOST_MIB * 1024) return;
    if (lua_getstack(lua, DEEP_RECURSION, frame)) fail_call(lua, "stack overflow");
    fail_call(lua, lua_pushfstring(lua, "the script has filled its %d MiB of the heap", MOST_MIB));
}

/* Lua's coroutine.resume only returns a coroutine's error, where it is easily missed. This one raises it, as
 * coroutine.wrap does. */
static int resume(lua_State *lua) {
    lua_State *coroutine = lua_tothread(lua, 1);
    const bool was_sound = coroutine && lua_status(coroutine) <= LUA_YIELD;
    const int results = lua_tocfunction(lua, lua_upvalueindex(1))(lua);
    return was_sound && lua_status(coroutine) > LUA_YIELD ? lua_error(lua) : results;
}

/* To stderr, and not again when a seek runs the tick. It allocates the same either way. */
static int print(lua_State *lua) {
    const bool may_print = root_of(lua)->call->may_print;
    for (int i = 1, count = lua_gettop(lua); i <= count; i++) {
        const char *text = repeatable_to_string(lua, i);
        if (may_print) fprintf(stderr, "%s%s", i > 1 ? "\t" : "", text);
        lua_pop(lua, 1);
    }
    if (may_print) fputc('\n', stderr);
    return 0;
}

/* Calls. */

static void run(const Script *script, lua_CFunction function, bool may_print, rtk_error *error) {
    Root *root = rtk_heap_root(script->heap);
    Call call = {.script = script, .error = error, .may_print = may_print, .began = clock()};
    root->call = &call;
    if (!setjmp(call.way_out)) {
        lua_pushcfunction(root->lua, fail_with_error);
        lua_pushcfunction(root->lua, function);
        /* Only a lack of memory gets past the handler. */
        if (lua_pcall(root->lua, 0, 0, 1) != LUA_OK) fail_call(root->lua, lua_tostring(root->lua, -1));
        lua_settop(root->lua, 0);
    }
    root->call = NULL;
}

static int open_and_run(lua_State *lua) {
    const Root *root = root_of(lua);
    repeatable_open_libraries(lua, root->seed);

    lua_getglobal(lua, "coroutine");
    lua_getfield(lua, -1, "resume");
    luaL_setfuncs(lua, (const luaL_Reg[]){{"resume", resume}, {0}}, 1);

    /* Each gets an upvalue, for the reason that repeatable.c gives. */
    lua_pushglobaltable(lua);
    lua_pushnil(lua);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"print", print}, {0}}, 1);
    lua_pushnil(lua);
    luaL_setfuncs(lua, root->functions, 1);

    const Script *script = root->call->script;
    if (luaL_loadbufferx(lua, script->text, script->size, "=" CHUNK, "t") != LUA_OK) return lua_error(lua);
    lua_call(lua, 0, 0);
    return 0;
}

void script_start(const Script *script, uint64_t seed, const luaL_Reg *functions, void *user) {
    Root *root = rtk_heap_malloc(script->heap, sizeof *root);
    if (!root) return; /* which fails the set-up */
    *root = (Root){repeatable_new_state(script->heap), seed, functions, .user = user};
    rtk_heap_set_root(script->heap, root);
    if (!root->lua) {
        rtk_fail(&root->start_failure, RTK_ERROR_GAME, "cannot fix the seed of this Lua's string hashes");
        return;
    }

    *(Root **)lua_getextraspace(root->lua) = root;
    lua_sethook(root->lua, check_limits, LUA_MASKCOUNT, INSTRUCTIONS_PER_CHECK);
    run(script, open_and_run, true, &root->start_failure);
}

bool script_has_started(const Script *script, rtk_error *error) {
    const rtk_error *failure = &((const Root *)rtk_heap_root(script->heap))->start_failure;
    return failure->status == RTK_OK || rtk_fail(error, failure->status, "%s", failure->message);
}

void script_call(const Script *script, lua_CFunction function, const rtk_step *step) {
    if (script_has_started(script, step->error)) run(script, function, step->shown, step->error);
}
