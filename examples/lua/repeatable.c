/* Lua lays out a table by the hashes of its keys. It hashes a string with a seed, and an object by the low 32
 * bits of its address, which a heap keeps the same in every process. So once the seed is fixed and every
 * function is an object, the whole interpreter repeats: the order of `pairs` and `next`, the length of a
 * table with holes, and the collector's timing, with weak tables and collectgarbage("count").
 *
 * That leaves the library functions that read a clock, an address or a file. Each is replaced or refused. */
#include "repeatable.h"

#include <lualib.h>

#include <string.h>

/* The seed of string hashes. Lua 5.4 makes it from the time and some addresses, and has no call to set it. It
 * is in the first block that lua_newstate() allocates, and still unused when that asks for the second. */

typedef struct {
    union {
        lua_Integer integer;
        lua_Number number;
        void *pointer;
    } value;
    unsigned char tag;
} TaggedValue;

/* How Lua's private global_State begins. */
typedef struct {
    lua_Alloc allocate;
    void *user;
    ptrdiff_t total_bytes, debt;
    size_t estimate, last_atomic;
    void *strings;
    int string_count, string_capacity;
    TaggedValue registry, nil;
    unsigned int seed;
} GlobalState;

typedef struct {
    rtk_allocator allocator;
    char *first_block;
    size_t first_size;
    bool is_seed_fixed;
} Birth;

/* Writes only where the fields around the seed hold what a new state has in them. */
static bool fix_seed(const Birth *birth) {
    for (size_t at = 0; at + sizeof(GlobalState) <= birth->first_size; at += sizeof(void *)) {
        GlobalState found;
        memcpy(&found, birth->first_block + at, sizeof found);
        if (found.user != birth || found.total_bytes != (ptrdiff_t)birth->first_size ||
            found.registry.tag != LUA_TNIL || found.nil.tag != LUA_TNUMBER)
            continue;
        memset(birth->first_block + at + offsetof(GlobalState, seed), 0, sizeof found.seed);
        return true;
    }
    return false;
}

static void *allocate_at_birth(void *user, void *block, size_t old_size, size_t size) {
    Birth *birth = user;
    if (birth->first_block && size && !birth->is_seed_fixed) {
        birth->is_seed_fixed = fix_seed(birth);
        if (!birth->is_seed_fixed) return NULL;
    }

    void *result = birth->allocator.resize(birth->allocator.user, block, old_size, size);
    if (!birth->first_block) {
        birth->first_block = result;
        birth->first_size = size;
    }
    return result;
}

lua_State *repeatable_new_state(rtk_heap *heap) {
    Birth birth = {.allocator = rtk_heap_allocator(heap)};
    lua_State *lua = lua_newstate(allocate_at_birth, &birth);
    if (lua) lua_setallocf(lua, birth.allocator.resize, birth.allocator.user);
    return lua;
}

/* Addresses. A C function with no upvalue is a bare address outside the heap, so each is given one. */

static bool is_bare_function(lua_State *lua, int index) {
    if (!lua_iscfunction(lua, index)) return false;
    if (!lua_getupvalue(lua, index, 1)) return true;
    lua_pop(lua, 1);
    return false;
}

static void push_as_object(lua_State *lua, lua_CFunction function) {
    lua_pushnil(lua);
    lua_pushcclosure(lua, function, 1);
}

/* Does so for each function in the table on top of the stack, and pops the table. */
static void make_functions_objects(lua_State *lua) {
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (!is_bare_function(lua, -1)) continue;
        lua_pushvalue(lua, -2);
        push_as_object(lua, lua_tocfunction(lua, -2));
        lua_rawset(lua, -5);
    }
    lua_pop(lua, 1);
}

static bool has_address(lua_State *lua, int index) {
    return lua_type(lua, index) != LUA_TSTRING && lua_topointer(lua, index);
}

const char *repeatable_to_string(lua_State *lua, int index) {
    if (!has_address(lua, index)) return luaL_tolstring(lua, index, NULL);
    if (luaL_getmetafield(lua, index, "__tostring") != LUA_TNIL) {
        lua_pop(lua, 1);
        return luaL_tolstring(lua, index, NULL);
    }

    lua_rawgeti(lua, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
    const intptr_t offset = (intptr_t)lua_topointer(lua, index) - (intptr_t)lua_topointer(lua, -1);
    lua_pop(lua, 1);
    return lua_pushfstring(lua, "%s: %I", luaL_typename(lua, index), (lua_Integer)offset);
}

/* Replacements. The first upvalue of each is the function that it replaces. */

static int call_original(lua_State *lua) { return lua_tocfunction(lua, lua_upvalueindex(1))(lua); }

/* For pairs, ipairs and utf8.codes, which give a bare function. The second upvalue keeps it as an object. */
static int begin_loop(lua_State *lua) {
    const int results = call_original(lua);
    const int iterator = lua_absindex(lua, -results), kept = lua_upvalueindex(2);
    if (!is_bare_function(lua, iterator)) return results;

    if (lua_tocfunction(lua, iterator) != lua_tocfunction(lua, kept)) {
        push_as_object(lua, lua_tocfunction(lua, iterator));
        lua_replace(lua, kept);
    }
    lua_copy(lua, kept, iterator);
    return results;
}

static int to_string(lua_State *lua) {
    luaL_checkany(lua, 1);
    repeatable_to_string(lua, 1);
    return 1;
}

static int format(lua_State *lua) {
    int argument = 1;
    for (const char *at = luaL_checkstring(lua, 1), *end = at + lua_rawlen(lua, 1); at < end; at++) {
        if (*at != '%' || *++at == '%') continue;
        at += strspn(at, "-+ #.0123456789");
        argument++;
        if (*at == 'p') return luaL_error(lua, "%%p is not available, since addresses differ between runs");
        if (*at == 's' && argument <= lua_gettop(lua) && has_address(lua, argument)) {
            repeatable_to_string(lua, argument);
            lua_replace(lua, argument);
        }
    }
    return call_original(lua);
}

static int seed_random(lua_State *lua) {
    luaL_argcheck(lua, !lua_isnone(lua, 1), 1, "a seed is needed, since the clock differs between runs");

    /* The original has an upvalue, so it needs a call of its own. */
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    lua_call(lua, lua_gettop(lua) - 1, LUA_MULTRET);
    return lua_gettop(lua);
}

/* Lua runs a finalizer with hooks off and drops its errors, so a fault in one could not be reported. */
static int set_metatable(lua_State *lua) {
    if (lua_istable(lua, 2)) {
        lua_pushliteral(lua, "__gc");
        if (lua_rawget(lua, 2) != LUA_TNIL)
            return luaL_error(lua, "__gc is not available, since its errors would be lost; use __close");
        lua_pop(lua, 1);
    }
    return call_original(lua);
}

/* Lua's own sort picks some pivots by the clock, which shuffles equal items. This is a stable merge sort. */

enum { LIST = 1, ORDER, SPARE }; /* on the stack */

static bool is_top_before_next(lua_State *lua) {
    if (lua_isnil(lua, ORDER)) return lua_compare(lua, -1, -2, LUA_OPLT);
    lua_pushvalue(lua, ORDER);
    lua_pushvalue(lua, -2);
    lua_pushvalue(lua, -4);
    lua_call(lua, 2, 1);
    const bool is_before = lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return is_before;
}

static void sort_range(lua_State *lua, lua_Integer first, lua_Integer last) {
    if (first >= last) return;
    const lua_Integer left_count = (last - first) / 2 + 1;
    sort_range(lua, first, first + left_count - 1);
    sort_range(lua, first + left_count, last);

    for (lua_Integer i = 0; i < left_count; i++) {
        lua_geti(lua, LIST, first + i);
        lua_rawseti(lua, SPARE, i + 1);
    }
    for (lua_Integer left = 1, right = first + left_count, to = first; left <= left_count; to++) {
        lua_rawgeti(lua, SPARE, left);
        if (right <= last) lua_geti(lua, LIST, right);
        if (right <= last && is_top_before_next(lua)) {
            right++;
        } else {
            lua_settop(lua, SPARE + 1);
            left++;
        }
        lua_seti(lua, LIST, to);
        lua_settop(lua, SPARE);
    }
}

static int sort(lua_State *lua) {
    luaL_checktype(lua, LIST, LUA_TTABLE);
    if (!lua_isnoneornil(lua, ORDER)) luaL_checktype(lua, ORDER, LUA_TFUNCTION);
    lua_settop(lua, ORDER);
    lua_newtable(lua);
    sort_range(lua, 1, luaL_len(lua, LIST));
    return 0;
}

static void replace(lua_State *lua, const char *library, const char *name, lua_CFunction function) {
    lua_getglobal(lua, library);
    lua_getfield(lua, -1, name);
    lua_getglobal(lua, "next");
    lua_pushcclosure(lua, function, 2);
    lua_setfield(lua, -2, name);
    lua_pop(lua, 1);
}

/* Refusals. */

static int refuse(lua_State *lua) {
    return luaL_error(lua, "%s is not available, since the rules may use only their script and their input",
                      lua_tostring(lua, lua_upvalueindex(1)));
}

/* Makes the global a table that refuses to be called or indexed. */
static void withhold(lua_State *lua, const char *name) {
    lua_newtable(lua);
    lua_newtable(lua);
    lua_pushstring(lua, name);
    luaL_setfuncs(lua, (const luaL_Reg[]){{"__index", refuse}, {"__call", refuse}, {0}}, 1);
    lua_setmetatable(lua, -2);
    lua_setglobal(lua, name);
}

void repeatable_open_libraries(lua_State *lua, uint64_t seed) {
    static const luaL_Reg libraries[] = {{"_G", luaopen_base},     {"coroutine", luaopen_coroutine},
                                         {"math", luaopen_math},   {"string", luaopen_string},
                                         {"table", luaopen_table}, {"utf8", luaopen_utf8}};
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        make_functions_objects(lua);
    }
    lua_pushliteral(lua, "");
    lua_getmetatable(lua, -1);
    make_functions_objects(lua);
    lua_pop(lua, 1);

    replace(lua, "_G", "pairs", begin_loop);
    replace(lua, "_G", "ipairs", begin_loop);
    replace(lua, "utf8", "codes", begin_loop);
    replace(lua, "_G", "tostring", to_string);
    replace(lua, "_G", "setmetatable", set_metatable);
    replace(lua, "string", "format", format);
    replace(lua, "math", "randomseed", seed_random);
    replace(lua, "table", "sort", sort);

    static const char *const withheld[] = {"debug",    "dofile", "io",      "load",
                                           "loadfile", "os",     "package", "require"};
    for (size_t i = 0; i < sizeof withheld / sizeof *withheld; i++) withhold(lua, withheld[i]);

    lua_getglobal(lua, "math");
    lua_getfield(lua, -1, "randomseed");
    lua_pushinteger(lua, (lua_Integer)seed);
    lua_call(lua, 1, 0);
    lua_pop(lua, 1);
}
