/* One small game, compiled once for each EDITION that it goes through:
 * 1 is the first; 2 adds and reorders fields, events and kinds; 3 also removes some, and widens one. */
#include "edition.h"

#define PASTE(a, b) a##b
#define NUMBERED(name, number) PASTE(name, number)
#define Ship_type NUMBERED(ship_type, EDITION)
#define Gun_type NUMBERED(gun_type, EDITION)
#define Push_type NUMBERED(push_type, EDITION)
#define Honk_type NUMBERED(honk_type, EDITION)
#define Paint_type NUMBERED(paint_type, EDITION)
#define Rock_type NUMBERED(rock_type, EDITION)

#if EDITION == 1
typedef struct {
    int16_t heat;
    bool jammed;
} Gun;
typedef struct {
    float x;
    int32_t speed, honks;
    Gun guns[2];
} Ship;
typedef struct {
    uint8_t ship;
    int32_t force;
} Push;
RTK_TYPE(Gun, heat, jammed);
RTK_TYPE(Ship, x, speed, honks, RTK_NESTED(guns, Gun));
RTK_TYPE(Push, ship, force);
#elif EDITION == 2
typedef struct {
    bool jammed;
    double charge;
    int16_t heat;
} Gun;
typedef struct {
    Gun guns[3];
    int32_t honks, speed;
    float drag, x;
} Ship;
typedef struct {
    int32_t force, spin;
    uint8_t ship;
} Push;
RTK_TYPE(Gun, jammed, charge, heat);
RTK_TYPE(Ship, RTK_NESTED(guns, Gun), honks, speed, drag, x);
RTK_TYPE(Push, force, spin, ship);
#else
typedef struct {
    int64_t heat;
} Gun;
typedef struct {
    Gun guns[2];
    int32_t speed;
    float x;
} Ship;
typedef struct {
    int64_t force;
    uint8_t ship;
} Push;
RTK_TYPE(Gun, heat);
RTK_TYPE(Ship, RTK_NESTED(guns, Gun), speed, x);
RTK_TYPE(Push, force, ship);
#endif

typedef struct {
    uint8_t times;
} Honk, Paint, Rock;
RTK_TYPE(Honk, times);
RTK_TYPE(Paint, times);
RTK_TYPE(Rock, times);

static void sail(rtk_ctx *ctx, const Ship *self, Ship *next) {
    next->x += (float)self->speed * rtk_random(ctx, 0, 1) +
               (float)(rtk_tick(ctx) >= rule_changes_at && rtk_row(ctx) == 2);
    next->guns[1].heat = (int16_t)(self->guns[1].heat + self->speed) % 1000;
    if (rtk_tick(ctx) % 200 == 0 && !rtk_row(ctx)) rtk_spawn(ctx, Ship)->speed = 2;
}
RTK_SYSTEM(sail, Ship);

static void push(rtk_world *world, uint32_t source, const Push *event) {
    (void)source;
    rtk_world_edit(world, Ship, rtk_world_entities(world, Ship)[event->ship])->speed += (int32_t)event->force;
}
RTK_EVENT(push, Push);

#if EDITION < 3
static void honk(rtk_world *world, uint32_t source, const Honk *event) {
    rtk_world_edit(world, Ship, rtk_world_entities(world, Ship)[source])->honks += event->times;
}
RTK_EVENT(honk, Honk);
#endif

rtk_world *NUMBERED(edition, EDITION)(void) {
    rtk_world *world = new_world((rtk_world_desc){.threads = 1});
    rtk_world_add_kind(world, Ship);
    rtk_world_add_system(world, "sail", sail);
#if EDITION == 2
    rtk_world_add_kind(world, Rock);
    rtk_world_add_part(world, Ship, Paint);
    rtk_world_spawn(world, Rock, NULL)->times = 1;
#else
    rtk_world_add_event(world, push);
#endif
#if EDITION < 3
    rtk_world_add_event(world, honk);
#endif
#if EDITION == 2
    rtk_world_add_event(world, push);
#endif
    for (int i = 0; i < (EDITION == 1 ? 3 : 5); i++) rtk_world_spawn(world, Ship, NULL)->speed = EDITION + i;
    run_ticks(world, 0);
    return world;
}

#if EDITION == 1
void play_first_edition(rtk_timeline *timeline) {
    const rtk_sim *sim = rtk_timeline_sim(timeline);
    for (int tick = 0; tick < 1500; tick++) {
        const Push event = {(uint8_t)(tick % 3), tick % 5 - 2};
        if (tick % 31 == 0) OK(rtk_timeline_record(timeline, rtk_sim_event(sim, Push, 0, &event), &error));
        if (tick % 50 == 0)
            OK(rtk_timeline_record(timeline, rtk_sim_event(sim, Honk, 1, &(Honk){2}), &error));
        OK(rtk_timeline_step(timeline, &error));
    }
}
#endif
