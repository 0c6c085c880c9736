/* A Lua that does the same in every process, whatever the script. Copy this pair of files as it is. */
#ifndef LUA_REPEATABLE_H
#define LUA_REPEATABLE_H

#include <retick/heap.h>

#include <lauxlib.h>

/* As lua_newstate(), on the heap. NULL if this Lua is not laid out as 5.4 is, or the heap is full. */
lua_State *repeatable_new_state(rtk_heap *heap);

/* As luaL_openlibs(), with `seed` for math.random. It may raise an error. */
void repeatable_open_libraries(lua_State *lua, uint64_t seed);

/* As luaL_tolstring(), with no address in the text. */
const char *repeatable_to_string(lua_State *lua, int index);

#endif
