/* The game's own rules are ordinary systems, which know nothing of Chipmunk. They spawn, push and destroy
 * Body entities, and the step in engine.c then makes the twins follow. */
#include "engine.h"

RTK_ENUM(Material, STONE, WOOD, IRON, CRATE, PEBBLE, BALL);
RTK_TYPE(Hand, pointer, is_pointing, throws, pulls);
RTK_TYPE(Thrower, position, RTK_NESTED(hand, Hand), seat, reloading);
RTK_TYPE(Body, RTK_NAMED(material, Material), half, radius, tint, position, velocity, angle, has_twin, push,
         age);
RTK_TYPE(Nail, position);
RTK_TYPE(Plan, bodies);

enum { THROW_SPEED = 110, RELOAD_TICKS = 15, PULL = 5 * GRAVITY, DRAG = 4 };
static const rtk_box yard = {{0, 0}, {YARD_WIDTH, YARD_HEIGHT}};

/* The ball's arc goes through the pointer. */
static void throw_ball(rtk_ctx *ctx, const Thrower *self, Thrower *next) {
    next->reloading -= self->reloading > 0;
    if (!self->hand.throws || self->reloading) return;
    next->reloading = RELOAD_TICKS;

    const float flight = rtk_vec2_distance(self->position, self->hand.pointer) / THROW_SPEED;
    rtk_vec2 velocity = rtk_vec2_scale(rtk_vec2_toward(self->position, self->hand.pointer), THROW_SPEED);
    velocity.y -= GRAVITY * flight / 2;
    *rtk_spawn(ctx, Body) = (Body){.material = BALL,
                                   .radius = 1.9f,
                                   .tint = (float)self->seat,
                                   .position = self->position,
                                   .velocity = velocity};
}
RTK_SYSTEM(throw_ball, Thrower);

/* A hand draws in what is near, and slows it, so that it can be carried. */
static void feel_hands(rtk_ctx *ctx, const Body *self, Body *next) {
    next->push = rtk_vec2_make(0, 0);
    for (uint32_t i = 0; i < rtk_count(ctx, Thrower); i++) {
        const Hand *hand = &rtk_rows(ctx, Thrower)[i].hand;
        if (!hand->pulls || rtk_vec2_distance(self->position, hand->pointer) > PULL_REACH) continue;
        next->push = rtk_vec2_step(next->push, rtk_vec2_toward(self->position, hand->pointer), PULL);
        next->push = rtk_vec2_step(next->push, self->velocity, -DRAG);
    }
}
RTK_SYSTEM(feel_hands, Body);

static void wear_out(rtk_ctx *ctx, const Body *self, Body *next) {
    if (self->material == BALL && ++next->age == BALL_LIFE) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(wear_out, Body);

/* A peer could send any pointer, and Chipmunk must not get a NaN. */
static void move_hand(rtk_world *world, uint32_t source, const Hand *hand) {
    if (source >= rtk_world_count(world, Thrower)) return;
    rtk_world_edit(world, Thrower, rtk_world_entities(world, Thrower)[source])->hand =
        rtk_box_contains(yard, hand->pointer) ? *hand : (Hand){0};
}
RTK_EVENT(move_hand, Hand);

static void come_or_go(rtk_world *world, uint32_t source, const rtk_presence *presence) {
    (void)presence;
    move_hand(world, source, &(Hand){0});
}
RTK_EVENT(come_or_go, rtk_presence);

static void setup(rtk_world *world, void *user) {
    const Plan *plan = user;
    rtk_world_add_constant(world, Plan, plan, 1);
    rtk_world_add_kind(world, Thrower);
    rtk_world_add_kind(world, Body);
    rtk_world_add_kind(world, Nail);
    rtk_world_keep_previous(world, Body);
    rtk_world_add_event(world, move_hand);
    rtk_world_add_event(world, come_or_go);

    rtk_world_add_system(world, "play", throw_ball);
    rtk_world_add_system(world, "play", feel_hands);
    rtk_world_add_system(world, "age", wear_out);
    if (!add_engine(world)) return;

    /* Players face one another from the two walls. */
    for (int32_t seat = 0; seat < RTK_MAX_PLAYERS; seat++) {
        const int32_t storey = seat / 2;
        const rtk_vec2 position = {seat % 2 ? YARD_WIDTH - 4 : 4, (float)(38 - 9 * storey)};
        *rtk_world_spawn(world, Thrower, NULL) = (Thrower){.position = position, .seat = seat};
    }
    build_yard(world, (uint32_t)plan->bodies);
}

/* Picks a new spot every second, and mostly throws at it. */
static void autoplay(uint64_t seed, uint32_t player, int64_t tick, void *input) {
    rtk_rng rng = rtk_rng_split(rtk_rng_split(seed, player), (uint64_t)tick / 60);
    const rtk_vec2 pointer = rtk_rng_point(&rng, (rtk_box){{40, 35}, {140, 75}});
    const bool pulls = tick / 60 % 4 == 3;
    *(Hand *)input = (Hand){pointer, .is_pointing = true, .throws = !pulls, .pulls = pulls};
}

rtk_app_desc physics_game(Plan *plan) {
    return (rtk_app_desc){.name = "physics",
                          .bounds = yard,
                          .setup = setup,
                          .user = plan,
                          .held_input = &Hand_type,
                          .autoplay = autoplay};
}
