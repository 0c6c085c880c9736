/* The Lua example in one process: travel, faults of scripts, and the library functions that it replaces. */
#include "lua/rules.h"
#include "support.h"

#include <stdio.h>
#include <string.h>

static Game game;
static rtk_sim sim;

static rtk_timeline *begin(const char *text) {
    OK(script_create(&game.script, "my game.lua", text, strlen(text), &error));
    const rtk_app_desc desc = scripted_game(&game);
    desc.seed(&game, 5);
    sim = desc.sim;

    rtk_timeline *timeline;
    OK(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &timeline, &error));
    return timeline;
}

static void end(rtk_timeline *timeline) {
    rtk_timeline_destroy(timeline);
    script_destroy(&game.script);
}

static uint64_t hash(void) {
    uint64_t result;
    OK(rtk_sim_hash(&sim, &result, &error));
    return result;
}

/* One new tick, and then the input that follows it. */
static void play(rtk_timeline *timeline) {
    OK(rtk_timeline_step(timeline, &error));
    const int64_t tick = rtk_timeline_tick(timeline);
    for (uint32_t player = 0; player < PLAYERS && tick % 10 == 1; player++) {
        Stick stick;
        scripted_game(&game).autoplay(5, player, tick, &stick);
        const rtk_presence presence = {true};
        if (tick == 1)
            OK(rtk_timeline_record(timeline, rtk_sim_event(&sim, rtk_presence, player, &presence), &error));
        OK(rtk_timeline_record(timeline, rtk_sim_event(&sim, Stick, player, &stick), &error));
    }
}

TEST(a_seek_to_any_tick_and_playing_on_equals_straight_play) {
    enum { TICKS = 400, ONWARD = 4 };
    rtk_timeline *timeline = begin(built_in_script);
    uint64_t hashes[TICKS + 1] = {hash()};
    size_t used[TICKS + 1] = {rtk_heap_get_stats(sim.heap).used};
    int collections = 0;
    for (int tick = 1; tick <= TICKS; tick++) {
        play(timeline);
        hashes[tick] = hash();
        used[tick] = rtk_heap_get_stats(sim.heap).used;
        collections += used[tick] + 10000 < used[tick - 1];
    }
    assert_true(collections >= 3);
    assert_true(game.status.score > 0);

    /* The stride shares no factor with the count, so each tick is sought once. */
    for (int i = 0; i <= TICKS; i++) {
        const int sought = i * 149 % (TICKS + 1);
        for (int tick = sought; tick <= TICKS && tick <= sought + ONWARD; tick++) {
            OK(rtk_timeline_seek(timeline, tick, &error));
            assert_int_equal(hash(), hashes[tick]);
            assert_int_equal(rtk_heap_get_stats(sim.heap).used, used[tick]);
        }
    }
    assert_false(rtk_timeline_get_stats(timeline).diverged);
    end(timeline);
}

/* The statement is on line 4, and runs in tick 3 unless someone has taken a seat. */
static void check_fault(const char *statement, rtk_status status, const char *message) {
    char text[400];
    snprintf(text, sizeof text,
             "local ticks = 0\nfunction tick(sticks)\n ticks = ticks + 1 status(ticks, 0, 1)\n"
             " if ticks == 3 and not sticks[1] then %s end\nend",
             statement);
    rtk_timeline *timeline = begin(text);
    OK(rtk_timeline_step(timeline, &error));
    OK(rtk_timeline_step(timeline, &error));
    const uint64_t last_good = hash();

    FAILS(rtk_timeline_step(timeline, &error), status, message);
    assert_int_equal(rtk_timeline_tick(timeline), 2);
    assert_int_equal(hash(), last_good);

    OK(rtk_timeline_seek(timeline, 1, &error));
    OK(rtk_timeline_record(timeline, rtk_sim_event(&sim, rtk_presence, 0, &(rtk_presence){true}), &error));
    for (int i = 0; i < 3; i++) OK(rtk_timeline_step(timeline, &error));
    assert_int_equal(game.status.score, 4);
    end(timeline);
}

TEST(a_fault_names_its_line_and_loses_nothing) {
    static const char *const faults[][2] = {
        {"local x = nil + 1", "4: attempt to perform arithmetic"},
        {"error('bare', 0)", "4: bare"},
        {"error({})", "4: table: "},
        {"coroutine.wrap(function()\n error('inside') end)()", "5: inside"},
        {"coroutine.resume(coroutine.create(function()\n error('inside') end))", "5: inside"},
        {"coroutine.yield()", "4: attempt to yield from outside a coroutine"},
        {"local function f() return 1 + f() end f()", "4: stack overflow"},
        {"while true do pcall(coroutine.wrap(function() while true do end end)) end",
         "4: the script has run too long"},
        {"local t = {} while true do t[#t + 1] = ('x'):rep(999):rep(99) end", "4: the script has filled"},
        {"show('cube', 0, 0, 1, 0, 0)", "4: bad argument #1 to 'show'"},
        {"show('rock', 0 / 0, 0, 1, 0, 0)", "4: bad argument #2 to 'show'"},
        {"while true do show('rock', 0, 0, 1, 0, 0) end", "4: a tick can show only"},
        {"os.time()", "4: os is not available"},
        {"io.read()", "4: io is not available"},
        {"require 'x'", "4: require is not available"},
        {"math.randomseed()", "4: bad argument #1 to 'randomseed' (a seed is needed"},
        {"string.format('%%%d %-20p', 1, {})", "4: %p is not available"},
        {"setmetatable({}, {__gc = print})", "4: __gc is not available"}};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        char message[100];
        snprintf(message, sizeof message, "my game.lua:%s", faults[i][1]);
        check_fault(faults[i][0], RTK_ERROR_GAME, message);
    }
    check_fault("pcall(string.rep, 'x', 1 << 30)", RTK_ERROR_MEMORY, "the heap has no room");
}

TEST(a_script_that_does_not_load_fails_its_first_tick) {
    static const char *const scripts[][2] = {
        {"\xef\xbb\xbf#!lua\r\n\r\nx = = 1\r\n", "my game.lua:3: unexpected symbol"},
        {"\nerror('early')", "my game.lua:2: early"},
        {"", "my game.lua: there is no function tick"}};
    for (size_t i = 0; i < sizeof scripts / sizeof *scripts; i++) {
        rtk_timeline *timeline = begin(scripts[i][0]);
        FAILS(rtk_timeline_step(timeline, &error), RTK_ERROR_GAME, scripts[i][1]);
        end(timeline);
    }
}

TEST(the_replaced_functions_still_do_their_jobs) {
    rtk_timeline *timeline = begin(
        "function tick()\n"
        "  for count = 0, 70 do\n"
        "    local items, numbers, model = {}, {}, {}\n"
        "    for i = 1, count do numbers[i] = math.random(9) items[i] = {numbers[i]} end\n"
        "    for rank = 1, 9 do for _, item in ipairs(items) do\n"
        "      if item[1] == rank then model[#model + 1] = item end end end\n"
        "    table.sort(items, function(a, b) return a[1] < b[1] end) table.sort(numbers)\n"
        "    for i = 1, count + 1 do assert(items[i] == model[i] and numbers[i] == (model[i] or {})[1]) end\n"
        "  end\n"
        "  math.randomseed(3) local first = math.random(0) math.randomseed(3) assert(math.random(0) == "
        "first)\n"
        "  local t, named = {}, setmetatable({}, {__tostring = function() return 'Ann' end})\n"
        "  assert(pairs(t) == next and tostring(t) ~= tostring({}) and tostring(1.5) == '1.5')\n"
        "  assert(('%d%% %s %5s'):format(1, t, named) == '1% ' .. tostring(t) .. '   Ann')\n"
        "  assert(not pcall(string.format, '%'))\n"
        "  local once = coroutine.create(function(x) return x + 1 end)\n"
        "  assert(select(2, coroutine.resume(once, 1)) == 2 and not coroutine.resume(once))\n"
        "  assert(not pcall(coroutine.resume, coroutine.create(error)))\n"
        "  status(1, 0, 1)\n"
        "end");
    OK(rtk_timeline_step(timeline, &error));
    assert_int_equal(game.status.score, 1);
    end(timeline);
}

RUN_TESTS(CASE(a_seek_to_any_tick_and_playing_on_equals_straight_play),
          CASE(a_fault_names_its_line_and_loses_nothing),
          CASE(a_script_that_does_not_load_fails_its_first_tick),
          CASE(the_replaced_functions_still_do_their_jobs))
