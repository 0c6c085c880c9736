/* The paddles read the ball and the ball reads the paddles, in one phase. Each sees the other as it
 * was before the phase, so it does not matter which runs first. */
#include "rules.h"

RTK_TYPE(Stick, move);
RTK_TYPE(Blip, kind);
RTK_TYPE(Paddle, position, move, attention);
RTK_TYPE(Ball, position, velocity, trail, waiting, scores);

enum {
    PADDLE_INSET = 6,
    PADDLE_SPEED = 80,
    IDLE_SPEED = 44,
    ATTENTION = 600,
    SERVE_WAIT = 50,
    SERVE_SPEED = 70,
    TOP_SPEED = 170
};
static const rtk_vec2 center = {COURT_WIDTH / 2.0f, COURT_HEIGHT / 2.0f};

static void move_paddle(rtk_ctx *ctx, const Paddle *self, Paddle *next) {
    const Ball *ball = rtk_global(ctx, Ball);
    const bool is_coming = (self->position.x - ball->position.x) * ball->velocity.x > 0;
    const float goal_y = is_coming ? ball->position.y : center.y;
    const float chase = rtk_clamp(8 * (goal_y - self->position.y), -IDLE_SPEED, IDLE_SPEED);

    next->attention = self->move ? ATTENTION : self->attention - (self->attention > 0);
    const float speed = next->attention ? (float)(self->move * PADDLE_SPEED) : chase;
    next->position.y =
        rtk_clamp(self->position.y + speed * rtk_dt(ctx), PADDLE_REACH, COURT_HEIGHT - PADDLE_REACH);
}
RTK_SYSTEM(move_paddle, Paddle);

/* Keyed by its kind, so that after an edit a goal is never taken for a hit that has moved. */
static void blip(rtk_ctx *ctx, blip_kind kind) { rtk_emit_keyed(ctx, Blip, kind)->kind = kind; }

/* If the ball has crossed the paddle's face, it leaves faster, and the more steeply the nearer it was to an
 * end. */
static void rebound(rtk_ctx *ctx, const Paddle *paddle, const Ball *self, Ball *next) {
    const float side = paddle->position.x < center.x ? 1.0f : -1.0f;
    const float face = paddle->position.x + side * 2 * BALL_RADIUS;
    const float miss = (next->position.y - paddle->position.y) / (PADDLE_REACH + BALL_RADIUS);
    const bool was_behind = (self->position.x - face) * side < 0;
    const bool is_in_front = (next->position.x - face) * side >= 0;
    if (was_behind || is_in_front || fabsf(miss) > 1) return;

    const float speed = rtk_minf(rtk_vec2_length(self->velocity) * 1.07f, TOP_SPEED);
    next->velocity = rtk_vec2_scale(rtk_vec2_unit(rtk_vec2_make(side, miss)), speed);
    next->position.x = face;
    blip(ctx, BLIP_PADDLE);
}

static void serve(rtk_ctx *ctx, Ball *next) {
    const float side = rtk_chance(ctx, 0.5f) ? 1.0f : -1.0f;
    const float slope = rtk_random(ctx, -0.7f, 0.7f);
    next->velocity = rtk_vec2_scale(rtk_vec2_unit(rtk_vec2_make(side, slope)), SERVE_SPEED);
}

static void move_ball(rtk_ctx *ctx, const Ball *self, Ball *next) {
    next->trail[rtk_tick(ctx) % TRAIL_LENGTH] = self->position;
    if (self->waiting > 0) {
        if (--next->waiting == 0) serve(ctx, next);
        return;
    }

    next->position = rtk_vec2_step(self->position, self->velocity, rtk_dt(ctx));
    if (next->position.y < BALL_RADIUS || next->position.y > COURT_HEIGHT - BALL_RADIUS) {
        next->position.y = rtk_clamp(next->position.y, BALL_RADIUS, COURT_HEIGHT - BALL_RADIUS);
        next->velocity.y = -self->velocity.y;
        blip(ctx, BLIP_WALL);
    }
    for (uint32_t i = 0; i < rtk_count(ctx, Paddle); i++) rebound(ctx, &rtk_rows(ctx, Paddle)[i], self, next);

    if (next->position.x < 0 || next->position.x > COURT_WIDTH) {
        next->scores[next->position.x < 0]++;
        next->position = center;
        next->velocity = rtk_vec2_make(0, 0);
        next->waiting = SERVE_WAIT;
        blip(ctx, BLIP_GOAL);
    }
}
RTK_SYSTEM(move_ball, Ball);

static void steer(rtk_world *world, uint32_t source, const Stick *stick) {
    if (source >= rtk_world_count(world, Paddle)) return;
    rtk_world_edit(world, Paddle, rtk_world_entities(world, Paddle)[source])->move =
        (stick->move > 0) - (stick->move < 0);
}
RTK_EVENT(steer, Stick);

static void setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_global(world, Ball);
    rtk_world_add_kind(world, Paddle);
    rtk_world_add_effect(world, Blip);
    rtk_world_keep_previous(world, Ball);
    rtk_world_keep_previous(world, Paddle);
    rtk_world_add_system(world, "play", move_paddle);
    rtk_world_add_system(world, "play", move_ball);
    rtk_world_add_event(world, steer);

    *rtk_world_edit_global(world, Ball) = (Ball){.position = center, .waiting = SERVE_WAIT};
    rtk_world_spawn(world, Paddle, NULL)->position = rtk_vec2_make(PADDLE_INSET, center.y);
    rtk_world_spawn(world, Paddle, NULL)->position = rtk_vec2_make(COURT_WIDTH - PADDLE_INSET, center.y);
}

/* Changes its mind a few times a second. */
static void autoplay(uint64_t seed, uint32_t player, int64_t tick, void *input) {
    rtk_rng rng = rtk_rng_split(rtk_rng_split(seed, player), (uint64_t)(tick + 7 * (int64_t)player) / 16);
    ((Stick *)input)->move = (int8_t)rtk_rng_int(&rng, -1, 1);
}

rtk_app_desc pong_game(void) {
    return (rtk_app_desc){.name = "pong",
                          .bounds = {{0, 0}, {COURT_WIDTH, COURT_HEIGHT}},
                          .setup = setup,
                          .held_input = &Stick_type,
                          .local_players = 2,
                          .max_players = 2,
                          .autoplay = autoplay};
}
