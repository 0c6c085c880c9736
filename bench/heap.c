/* The rows for foreign code on a heap: Chipmunk, where a tick touches most of the heap, and Lua, where most
 * of a large heap is cold. The baseline is the same library, with the same scene, on the C library's malloc.
 */
#include "bench.h"

#include <chipmunk/chipmunk.h>
#include <lauxlib.h>
#include <lualib.h>

#include <stdio.h>
#include <stdlib.h>

enum { MIB = 1 << 20, DEPTH = 8 };
static const char path[] = "bench-scratch.rtk";

typedef struct {
    const char *name;
    void *(*create)(size_t mib);
    double (*tick)(void *scene); /* gives the digest */
    void (*poke)(void *scene);   /* the event */
    void (*destroy)(void *scene);
    int ticks[3],
        turns[3]; /* how many ticks to record, and turns of nine frames to roll back, at each size */
} library;

/* Where the library that is running allocates. NULL is the C library. */
static rtk_heap *heap_in_use;

/* Chipmunk. CMakeLists.txt renames its calls to these, so that one copy of its code serves both sides. */

void *bench_calloc(size_t count, size_t size);
void *bench_realloc(void *block, size_t size);
void bench_free(void *block);

/* It would announce itself on stdout. */
int bench_print(void);
int bench_printf(void);
int bench_print(void) { return 0; }
int bench_printf(void) { return 0; }

void *bench_calloc(size_t count, size_t size) {
    return heap_in_use ? rtk_heap_calloc(heap_in_use, count, size) : calloc(count, size);
}
void *bench_realloc(void *block, size_t size) {
    return heap_in_use ? rtk_heap_realloc(heap_in_use, block, size) : realloc(block, size);
}
void bench_free(void *block) {
    if (heap_in_use)
        rtk_heap_free(heap_in_use, block);
    else
        free(block);
}

typedef struct {
    cpSpace *space;
    cpShape *floor;
    size_t count;
    cpShape *discs[];
} pile;

/* A long bank of discs, ten deep, packed so that each touches its neighbours from the start. */
static void *create_pile(size_t mib) {
    enum { DISCS_PER_MIB = 370, ROWS = 10 };
    const size_t count = DISCS_PER_MIB * mib;
    pile *self = bench_calloc(1, sizeof *self + count * sizeof(cpShape *));
    if (!self) abort();
    self->space = cpSpaceNew();
    self->count = count;
    cpSpaceUseSpatialHash(self->space, 4, (int)count); /* its tree is far slower for so many */
    cpSpaceSetGravity(self->space, cpv(0, -10));
    self->floor = cpBoxShapeNew2(cpSpaceGetStaticBody(self->space),
                                 cpBBNew(-100, -9, 2.0 * (double)count / ROWS + 100, -1), 0);
    cpShapeSetFriction(cpSpaceAddShape(self->space, self->floor), 1);

    for (size_t i = 0; i < count; i++) {
        const size_t column = i / ROWS, row = i % ROWS;
        cpBody *body = cpSpaceAddBody(self->space, cpBodyNew(1, 0.5));
        cpBodySetPosition(body, cpv(1.98 * (double)column + (double)(row % 2), 1.71 * (double)row));
        self->discs[i] = cpSpaceAddShape(self->space, cpCircleShapeNew(body, 1, cpvzero));
        cpShapeSetFriction(self->discs[i], 1);
    }
    return self;
}

static double tick_pile(void *scene) {
    const pile *self = scene;
    cpSpaceStep(self->space, 1.0 / 60);
    double heights = 0;
    for (size_t i = 0; i < self->count; i++) heights += cpBodyGetPosition(cpShapeGetBody(self->discs[i])).y;
    return heights;
}

static void poke_pile(void *scene) {
    cpBodyApplyImpulseAtLocalPoint(cpShapeGetBody(((pile *)scene)->discs[1]), cpv(0, 0.1), cpvzero);
}

static void destroy_pile(void *scene) {
    pile *self = scene;
    cpSpaceFree(self->space);
    cpShapeFree(self->floor);
    for (size_t i = 0; i < self->count; i++) {
        cpBodyFree(cpShapeGetBody(self->discs[i]));
        cpShapeFree(self->discs[i]);
    }
    free(self);
}

/* Lua. At every size, a tick moves 1,500 actors, makes some garbage, and changes 20 rooms anywhere in the
 * world. The rooms are the rest of the heap. */

static const char script[] =
    "collectgarbage('generational')\n"
    "local rooms, actors, dice, wind = {}, {}, 1, 0\n"
    "for i = 1, (...) do rooms[i] = {gold = i % 7, visits = 0, exits = {i - 1, i + 1}} end\n"
    "for i = 1, 1500 do actors[i] = {x = i, y = 0.0, speed = i % 5, goal = {0, 0}} end\n"
    "collectgarbage()\n"
    "function poke() wind = wind + 0.001 end\n"
    "function tick()\n"
    "  local sum = 0\n"
    "  for i, actor in ipairs(actors) do\n"
    "    for step = 1, 8 do\n"
    "      local dx, dy = actor.goal[1] - actor.x, actor.goal[2] - actor.y\n"
    "      local pace = actor.speed / math.sqrt(dx * dx + dy * dy + 1)\n"
    "      actor.x, actor.y = actor.x + dx * pace + wind, actor.y + dy * pace\n"
    "    end\n"
    "    sum = sum + actor.x\n"
    "  end\n"
    "  for i = 1, 20 do\n"
    "    dice = dice * 48271 % 2147483647\n"
    "    local room = rooms[dice % #rooms + 1]\n"
    "    room.visits = room.visits + 1\n"
    "    actors[dice % #actors + 1].goal = {room.gold * 100, room.visits}\n"
    "  end\n"
    "  return sum\n"
    "end\n";

static void check_lua(lua_State *lua, int status) {
    bench_check(status == LUA_OK || rtk_fail(&bench_error, RTK_ERROR_DATA, "%s", lua_tostring(lua, -1)));
}

static void *create_lua(size_t mib) {
    enum { ROOMS_PER_MIB = 3300, ROOMS_FOR_THE_REST = 2900 };
    const rtk_allocator allocator = heap_in_use ? rtk_heap_allocator(heap_in_use) : (rtk_allocator){0};
    lua_State *lua = heap_in_use ? lua_newstate(allocator.resize, allocator.user) : luaL_newstate();
    if (!lua) abort();
    luaL_openlibs(lua);
    check_lua(lua, luaL_loadstring(lua, script));
    lua_pushinteger(lua, (lua_Integer)(ROOMS_PER_MIB * mib - ROOMS_FOR_THE_REST));
    check_lua(lua, lua_pcall(lua, 1, 0, 0));
    return lua;
}

static double call_lua(lua_State *lua, const char *function) {
    lua_getglobal(lua, function);
    check_lua(lua, lua_pcall(lua, 0, 1, 0));
    const double result = lua_tonumber(lua, -1);
    lua_pop(lua, 1);
    return result;
}

static double tick_lua(void *scene) { return call_lua(scene, "tick"); }
static void poke_lua(void *scene) { call_lua(scene, "poke"); }
static void destroy_lua(void *scene) { lua_close(scene); }

/* The two sides. */

typedef struct {
    double digest; /* the simulation's state */
    const library *library;
    rtk_heap *heap;
    rtk_timeline *timeline;

    void *bare;
    double bare_digest;
} contest;

static void tick_on_heap(void *state, const rtk_step *step) {
    (void)step;
    contest *self = state;
    heap_in_use = self->heap;
    self->digest = self->library->tick(rtk_heap_root(self->heap));
    heap_in_use = NULL;
}

static void poke_on_heap(void *state, const rtk_event *event, const rtk_step *step) {
    (void)event, (void)step;
    const contest *self = state;
    heap_in_use = self->heap;
    self->library->poke(rtk_heap_root(self->heap));
    heap_in_use = NULL;
}

static void begin_timeline(contest *self) {
    const rtk_sim sim = {.state = self,
                         .size = sizeof self->digest,
                         .tick = tick_on_heap,
                         .apply = poke_on_heap,
                         .heap = self->heap};
    bench_check(rtk_timeline_create(&(rtk_timeline_desc){.sim = sim}, &self->timeline, &bench_error));
}

static void begin_contest(contest *self, const library *library, size_t mib) {
    *self = (contest){.library = library, .bare = library->create(mib)};
    bench_check(rtk_heap_create(&(rtk_heap_desc){0}, &self->heap, &bench_error));
    heap_in_use = self->heap;
    rtk_heap_set_root(self->heap, library->create(mib));
    heap_in_use = NULL;

    bench_reclaim_pages();
    begin_timeline(self);
}

/* Also checks that the sides agree, and that the heap has about the size in the row's name. */
static void end_contest(contest *self, size_t mib) {
    bench_agree_within(rtk_heap_get_stats(self->heap).extent, mib * MIB, 0.25);
    bench_agree(self->digest == self->bare_digest, true);
    rtk_timeline_destroy(self->timeline);
    rtk_heap_destroy(self->heap);
    self->library->destroy(self->bare);
}

static double ms_since(int64_t start) { return (double)(rtk_clock_now(NULL) - start) / 1e6; }

/* These two give milliseconds. */
static double step_timeline(const contest *self, int ticks) {
    const int64_t start = rtk_clock_now(NULL);
    for (int i = 0; i < ticks; i++) bench_check(rtk_timeline_step(self->timeline, &bench_error));
    return ms_since(start);
}

static double step_bare(contest *self, int ticks, bool pokes) {
    const int64_t start = rtk_clock_now(NULL);
    for (int i = 0; i < ticks; i++) {
        if (pokes) self->library->poke(self->bare);
        self->bare_digest = self->library->tick(self->bare);
    }
    return ms_since(start);
}

static void report_tick(const library *library, size_t mib, int ticks) {
    enum { TURN = 16 };
    contest sides;
    begin_contest(&sides, library, mib);
    rtk_recorder *recorder;
    const rtk_file_desc file = {.path = path, .program.name = "bench", .replace = true};
    bench_check(rtk_recorder_start(sides.timeline, &file, &recorder, &bench_error));

    double ms[2] = {0, 0};
    for (int turn = 0; turn < ticks / TURN; turn++) {
        ms[0] += step_timeline(&sides, TURN);
        ms[1] += step_bare(&sides, TURN, false);
    }
    bench_check(rtk_recorder_finish(recorder, &bench_error));
    remove(path);
    end_contest(&sides, mib);
    bench_report(ms[0] / ticks, ms[1] / ticks, "ms/tick");
}

/* What a session does when an event comes DEPTH ticks late. Gives milliseconds. */
static double roll_back_and_step(const contest *self) {
    const rtk_change late = {.type = RTK_CHANGE_INSERT, .tick = rtk_timeline_tick(self->timeline) - DEPTH};
    const int64_t start = rtk_clock_now(NULL);
    bench_check(rtk_timeline_edit(self->timeline, &late, 1, RTK_EDIT_IN_PLACE, &bench_error));
    bench_check(rtk_timeline_step(self->timeline, &bench_error));
    return ms_since(start);
}

/* Nine frames take the game nine ticks on, which the baseline then runs once. Of several such turns, the
 * first is not timed. */
static void report_rollback(const library *library, size_t mib, int turns) {
    enum { TURN = DEPTH + 1 };
    contest sides;
    begin_contest(&sides, library, mib);
    step_timeline(&sides, DEPTH);

    double ms[2] = {0, 0};
    for (int turn = turns > 1 ? -1 : 0; turn < turns; turn++) {
        if (turn == 0) ms[0] = ms[1] = 0;
        for (int frame = 0; frame < TURN; frame++) ms[0] += roll_back_and_step(&sides) / TURN;
        ms[1] += step_bare(&sides, TURN, true);
    }
    bench_check(rtk_timeline_seek(sides.timeline, rtk_timeline_tick(sides.timeline) - DEPTH, &bench_error));
    end_contest(&sides, mib);
    bench_report(ms[0] / turns, ms[1] / turns, "ms/frame");
}

/* What the first checkpoint after the base takes, once the scene has settled, beside the size of the heap. */
static void report_memory(const library *library, size_t mib) {
    enum { SETTLING_TICKS = 16 };
    contest sides;
    begin_contest(&sides, library, mib);
    step_timeline(&sides, SETTLING_TICKS);
    rtk_timeline_destroy(sides.timeline);
    begin_timeline(&sides);

    const size_t base_bytes = rtk_timeline_get_stats(sides.timeline).cache_bytes;
    while (rtk_timeline_get_stats(sides.timeline).checkpoints < 2) step_timeline(&sides, 1);
    const size_t bytes = rtk_timeline_get_stats(sides.timeline).cache_bytes - base_bytes;
    const size_t extent = rtk_heap_get_stats(sides.heap).extent;

    step_bare(&sides, SETTLING_TICKS + (int)rtk_timeline_tick(sides.timeline), false);
    end_contest(&sides, mib);
    bench_report((double)bytes / MIB, (double)extent / MIB, "MiB of a checkpoint, and of the heap");
}

void bench_heaps(void) {
    static const size_t sizes[3] = {1, 16, 160};
    static const library libraries[] = {
        {"chipmunk", create_pile, tick_pile, poke_pile, destroy_pile, {2048, 512, 48}, {30, 4, 1}},
        {"lua", create_lua, tick_lua, poke_lua, destroy_lua, {1024, 1024, 1024}, {16, 16, 16}}};

    for (const library *each = libraries; each < libraries + 2; each++)
        for (int i = 0; i < 3; i++) {
            if (bench_wants("heap.tick.%s.mib%03zu", each->name, sizes[i]))
                report_tick(each, sizes[i], each->ticks[i]);
            if (bench_wants("heap.rollback.%s.mib%03zu", each->name, sizes[i]))
                report_rollback(each, sizes[i], each->turns[i]);
            if (i > 0 && bench_wants("heap.memory.%s.mib%03zu", each->name, sizes[i]))
                report_memory(each, sizes[i]);
        }
}
