/* The port: what the script is given, what it gives back, and how that makes a simulation. */
#include "rules.h"

#include <stdio.h>
#include <string.h>

RTK_TYPE(Stick, x, y);
RTK_TYPE(Seat, is_present, RTK_NESTED(stick, Stick));
RTK_TYPE(Thing, RTK_NAMED(shape, Shape), position, radius, angle, color);
RTK_TYPE(Status, score, wave, health, banner);

/* What the script calls, to fill in the digest. */

static float check_float(lua_State *lua, int argument) {
    const lua_Number number = luaL_checknumber(lua, argument);
    luaL_argcheck(lua, fabs(number) <= 1e6, argument, "not a number within a million of 0");
    return (float)number;
}

/* show(shape, x, y, radius, angle, color) */
static int show(lua_State *lua) {
    static const char *const shapes[] = {"moon", "ship",  "shot", "rock", "dart",
                                         "hive", "spark", "ring", NULL};
    Game *game = script_user(lua);
    if (game->thing_count == MAX_THINGS) return luaL_error(lua, "a tick can show only %d things", MAX_THINGS);

    Thing thing = {.shape = (Shape)luaL_checkoption(lua, 1, NULL, shapes)};
    thing.position.x = check_float(lua, 2);
    thing.position.y = check_float(lua, 3);
    thing.radius = check_float(lua, 4);
    thing.angle = check_float(lua, 5);
    thing.color = (rtk_color)luaL_checkinteger(lua, 6);
    game->things[game->thing_count++] = thing;
    return 0;
}

/* status(score, wave, health, banner) */
static int set_status(lua_State *lua) {
    Status status = {.score = (int32_t)luaL_checkinteger(lua, 1)};
    status.wave = (int32_t)luaL_checkinteger(lua, 2);
    status.health = check_float(lua, 3);
    snprintf(status.banner, sizeof status.banner, "%s", luaL_optstring(lua, 4, ""));
    ((Game *)script_user(lua))->status = status;
    return 0;
}

/* The simulation. */

static void start(void *state, uint64_t seed) {
    static const luaL_Reg functions[] = {{"show", show}, {"status", set_status}, {0}};
    Game *game = state;
    *game = (Game){.script = game->script};
    script_start(&game->script, seed, functions, game);
}

/* Calls tick(sticks), with an {x, y} for each seat, or false if it is empty. */
static int call_tick(lua_State *lua) {
    const Game *game = script_user(lua);
    if (lua_getglobal(lua, "tick") != LUA_TFUNCTION) return luaL_error(lua, "there is no function tick");

    lua_createtable(lua, PLAYERS, 0);
    for (int i = 0; i < PLAYERS; i++) {
        if (game->seats[i].is_present) {
            lua_createtable(lua, 0, 2);
            lua_pushinteger(lua, game->seats[i].stick.x);
            lua_setfield(lua, -2, "x");
            lua_pushinteger(lua, game->seats[i].stick.y);
            lua_setfield(lua, -2, "y");
        } else {
            lua_pushboolean(lua, false);
        }
        lua_rawseti(lua, -2, i + 1);
    }
    lua_call(lua, 1, 0);
    return 0;
}

static void tick(void *state, const rtk_step *step) {
    Game *game = state;
    game->thing_count = 0;
    script_call(&game->script, call_tick, step);
}

enum { STICK_EVENT, PRESENCE_EVENT, EVENT_COUNT };

static int8_t sign(int8_t value) { return (int8_t)((value > 0) - (value < 0)); }

static void apply(void *state, const rtk_event *event, const rtk_step *step) {
    (void)step;
    if (event->source >= PLAYERS) return;
    Seat *seat = &((Game *)state)->seats[event->source];
    if (event->type == PRESENCE_EVENT) {
        *seat = (Seat){.is_present = ((const rtk_presence *)event->data)->joined};
    } else {
        const Stick *stick = event->data;
        seat->stick = (Stick){sign(stick->x), sign(stick->y)};
    }
}

enum { STATUS_REGION, THINGS_REGION, SEATS_REGION, SCRIPT_REGION, REGION_COUNT };

/* The script is a constant, so a recording or a peer that has another is told apart. */
static rtk_region region(void *state, uint32_t index) {
    Game *game = state;
    const rtk_region regions[REGION_COUNT] = {
        [STATUS_REGION] = {"Status", &game->status, sizeof game->status, .type = &Status_type},
        [THINGS_REGION] = {"Thing", game->things, game->thing_count * sizeof(Thing), .type = &Thing_type},
        [SEATS_REGION] = {"Seat", game->seats, sizeof game->seats, .type = &Seat_type},
        [SCRIPT_REGION] = {"script", game->script.text, game->script.size, .constant = true}};
    return regions[index];
}

static bool resize(void *state, uint32_t index, size_t size, rtk_error *error) {
    Game *game = state;
    if (index == THINGS_REGION && size <= sizeof game->things) game->thing_count = size / sizeof(Thing);
    const rtk_region resized = region(game, index);
    return resized.size == size ||
           rtk_fail(error, RTK_ERROR_DATA, "%s cannot have %zu bytes", resized.name, size);
}

/* Each ship circles the moon, and now and then rests. */
static void autoplay(uint64_t seed, uint32_t player, int64_t tick, void *input) {
    static const Stick courses[8] = {{0, -1}, {1, -1}, {1, 0}, {1, 1}, {0, 1}, {-1, 1}, {-1, 0}, {-1, -1}};
    const uint64_t leg = (uint64_t)(tick + 10) / 20 + 4 * (uint64_t)player;
    const bool rests = rtk_rng_split(rtk_rng_split(seed, player), (uint64_t)tick / 5) % 8 == 0;
    *(Stick *)input = rests ? (Stick){0} : courses[leg % 8];
}

rtk_app_desc scripted_game(Game *game) {
    static const rtk_type *const events[EVENT_COUNT] = {&Stick_type, &rtk_presence_type};
    return (rtk_app_desc){.name = "lua",
                          .user = game,
                          .bounds = {{0, 0}, {FIELD_WIDTH, FIELD_HEIGHT}},
                          .sim = {.state = game,
                                  .heap = game->script.heap,
                                  .tick = tick,
                                  .apply = apply,
                                  .event_types = events,
                                  .event_type_count = EVENT_COUNT,
                                  .region_count = REGION_COUNT,
                                  .region = region,
                                  .resize = resize},
                          .seed = start,
                          .held_input = &Stick_type,
                          .local_players = PLAYERS,
                          .max_players = PLAYERS,
                          .autoplay = autoplay};
}
