/* One to four ships against the swarm. All of it is one phase. The Game global directs the waves, each other
 * kind has one system that moves it, and hits and gifts are messages. */
#include "rules.h"

typedef struct {
    int32_t seat, damage;
} Hit;
typedef struct {
    rtk_entity by;
} Grab;
typedef struct {
    gift_kind kind;
} Gift;

RTK_TYPE(Command, move, aim, start);
RTK_TYPE(Rewound, spent);
RTK_TYPE(Seat, RTK_NESTED(command, Command), playing, kills);
RTK_TYPE(Game, screen, age, wave, first_wave, quota, earned, spent, shake, popped, began, score, best,
         RTK_NESTED(seats, Seat));
RTK_TYPE(Ship, position, velocity, facing, seat, health, barrels, shield);
RTK_TYPE(Enemy, position, velocity, breed, health);
RTK_TYPE(Bullet, position, velocity, seat, pierce);
RTK_TYPE(Blast, position, radius, reach, seat);
RTK_TYPE(Pickup, position, gift, life);
RTK_TYPE(Spark, position, velocity, breed, life);
RTK_TYPE(Noise, kind, x);
RTK_TYPE(Hit, seat, damage);
RTK_TYPE(Grab, by);
RTK_TYPE(Gift, kind);

enum {
    SHIP_SPEED = 58,
    BULLET_SPEED = 170,
    RELOAD = 5,
    PIERCE = 4,
    LONGEST_WAVE = 35 * 60,
    TITLE_FLOCK = 8000,
    DEADLY = 100,
    GIFT_OF_TIME = FULL_METER / 2
};
static const float elbow_room = 2.2f;
static const rtk_box arena = {{0, 0}, {ARENA_WIDTH, ARENA_HEIGHT}};
static const rtk_box inland = {{4, 4}, {ARENA_WIDTH - 4, ARENA_HEIGHT - 4}};
static const rtk_vec2 middle = {ARENA_WIDTH / 2.0f, ARENA_HEIGHT / 2.0f};

static const struct breed {
    float speed, sight;
    int8_t health;
    int32_t score;
} breeds[BREED_COUNT] = {
    [BREED_DRIFTER] = {19, 42, 1, 1}, [BREED_HUNTER] = {33, 130, 1, 3}, [BREED_BRUTE] = {13, 400, 14, 50}};

/* Keyed by its kind, so that it is one sound whoever makes it after a rollback. */
static void emit_noise(rtk_ctx *ctx, noise_kind kind, rtk_vec2 at) {
    *rtk_emit_keyed(ctx, Noise, kind) = (Noise){kind, at.x};
}

static void shake_screen(rtk_ctx *ctx, int32_t ticks) { rtk_total_max(ctx, Game, shake, ticks); }

static rtk_vec2 tilt_of(const int8_t axes[2]) {
    return rtk_vec2_limit(rtk_vec2_make((float)axes[0] / TILT, (float)axes[1] / TILT), 0, 1);
}

/* In the first tick of a game, all that is left of the last one goes. */
static bool is_clearing(const Game *game) { return game->screen == SCREEN_PLAYING && !game->wave; }

/* Directing the game. */

static int32_t quota_of(int32_t wave) {
    return wave >= 8 ? MOST_ENEMIES : 300 * wave * (wave + 1) - 100 * wave + 600;
}

static void spawn_enemy(rtk_ctx *ctx, const Game *game) {
    /* Three gates, which drift round the arena. */
    const float gate =
        (float)rtk_random_int(ctx, 0, 2) * 2 * RTK_PI / 3 + (float)game->wave + (float)game->age / 200;
    const float spread = 0.15f + (float)game->quota / 40000;
    const rtk_vec2 outward = rtk_vec2_from_angle(gate + rtk_random(ctx, -1, 1) * spread);

    const float dice = rtk_random(ctx, 0, 1);
    const enemy_breed breed = dice < 0.004f                      ? BREED_BRUTE
                              : dice < 0.02f * (float)game->wave ? BREED_HUNTER
                                                                 : BREED_DRIFTER;

    const float depth = rtk_random(ctx, 2, 14);
    const rtk_vec2 edge = rtk_box_clamp(arena, rtk_vec2_step(middle, outward, 190));
    *rtk_spawn(ctx, Enemy) = (Enemy){rtk_vec2_step(edge, outward, depth), rtk_vec2_scale(outward, -15),
                                     (uint8_t)breed, breeds[breed].health};
}

/* Unless the seat has one. It arrives with a blast that clears some room. */
static void launch_ship(rtk_ctx *ctx, int32_t seat) {
    for (uint32_t i = 0; i < rtk_count(ctx, Ship); i++)
        if (rtk_rows(ctx, Ship)[i].seat == seat) return;

    const rtk_vec2 facing = rtk_vec2_from_angle(RTK_PI / 2 * (float)(seat - 1));
    const rtk_vec2 at = rtk_vec2_step(middle, facing, 6);
    const Game *game = rtk_global(ctx, Game);
    const int32_t wave = game->wave ? game->wave : game->first_wave;
    *rtk_spawn(ctx, Ship) = (Ship){.position = at,
                                   .facing = facing,
                                   .seat = seat,
                                   .health = FULL_HEALTH,
                                   .barrels = wave < 6 ? 1 + wave : 7,
                                   .shield = 150};
    *rtk_spawn(ctx, Blast) = (Blast){at, 0, 30, seat};
}

static void run_waves(rtk_ctx *ctx, const Game *self, Game *next) {
    const int32_t alive = self->wave ? (int32_t)rtk_count(ctx, Enemy) : 0;
    const bool is_spent = alive < quota_of(self->wave) / 12 || self->age > LONGEST_WAVE;
    const bool starts_wave = !self->wave || (!self->quota && is_spent);

    /* A newcomer gets a ship at once, and one who has lost theirs with the next wave. */
    bool has_ships = rtk_count(ctx, Ship) > 0;
    for (int32_t i = 0; i < SEATS; i++) {
        next->seats[i].playing |= self->seats[i].command.start;
        if (!next->seats[i].playing || (self->seats[i].playing && !starts_wave)) continue;
        launch_ship(ctx, i);
        has_ships = true;
    }

    if (!has_ships) {
        next->screen = SCREEN_OVER;
        next->age = next->quota = 0;
        next->best = self->score > self->best ? self->score : self->best;
        emit_noise(ctx, NOISE_OVER, middle);
    } else if (starts_wave) {
        next->wave = self->wave ? self->wave + 1 : self->first_wave;
        next->age = 0;
        next->quota = quota_of(next->wave);
        next->earned += FULL_METER / 3;
        emit_noise(ctx, NOISE_WAVE, middle);
    }
    if (self->age % 30 == 29) emit_noise(ctx, NOISE_BEAT, middle);
}

/* On the title screen and after a game. All is reset but the best score and who is playing. */
static void start_on_request(rtk_ctx *ctx, const Game *self, Game *next) {
    bool is_requested = false;
    for (int32_t i = 0; i < SEATS; i++) is_requested |= self->seats[i].command.start;
    const bool is_too_soon = self->screen == SCREEN_OVER && self->age < MOURNING;
    if (!is_requested || is_too_soon) return;

    *next = (Game){.screen = SCREEN_PLAYING,
                   .first_wave = self->first_wave,
                   .earned = FULL_METER,
                   .began = rtk_tick(ctx) + 1,
                   .best = self->best};
    for (int32_t i = 0; i < SEATS; i++) {
        const Seat *seat = &self->seats[i];
        next->seats[i] = (Seat){.command = seat->command, .playing = seat->playing || seat->command.start};
    }
}

static void fill_quota(rtk_ctx *ctx, const Game *self, Game *next) {
    const int32_t wanted = self->quota - (int32_t)rtk_count(ctx, Enemy);
    const int32_t most_per_tick = 8 + self->quota / 90;
    for (int32_t i = 0; i < wanted && i < most_per_tick; i++) spawn_enemy(ctx, self);
    if (wanted <= most_per_tick) next->quota = 0;
}

static void direct(rtk_ctx *ctx, const Game *self, Game *next) {
    next->age++;
    next->shake -= self->shake > 0;
    if (self->earned > self->spent + FULL_METER) next->earned = self->spent + FULL_METER;
    if (self->popped && rtk_tick(ctx) % 4 == 0) {
        next->popped = 0;
        emit_noise(ctx, NOISE_POP, middle);
    }

    fill_quota(ctx, self, next);
    if (self->screen == SCREEN_PLAYING)
        run_waves(ctx, self, next);
    else
        start_on_request(ctx, self, next);
}
RTK_SYSTEM(direct, Game);

/* Ships. */

static void fire(rtk_ctx *ctx, const Ship *self, Ship *next, rtk_vec2 aim) {
    const Enemy *target = rtk_vec2_length(aim) > 0 ? NULL : rtk_nearest(ctx, Enemy, self->position, 70);
    if (!target && rtk_vec2_length(aim) == 0) return;
    next->facing = target ? rtk_vec2_toward(self->position, target->position) : rtk_vec2_unit(aim);
    if (rtk_tick(ctx) % RELOAD) return;

    const float sway = rtk_random(ctx, -0.05f, 0.05f);
    for (int32_t i = 0; i < self->barrels && i < MOST_BARRELS; i++) {
        const rtk_vec2 heading =
            rtk_vec2_rotate(next->facing, sway + 0.055f * (float)(2 * i + 1 - self->barrels));
        *rtk_spawn(ctx, Bullet) = (Bullet){rtk_vec2_step(self->position, heading, 2),
                                           rtk_vec2_scale(heading, BULLET_SPEED), self->seat, PIERCE};
    }
    emit_noise(ctx, NOISE_SHOT, self->position);
}

static void pilot(rtk_ctx *ctx, const Ship *self, Ship *next) {
    const Seat *seat = &rtk_global(ctx, Game)->seats[(uint32_t)self->seat % SEATS];
    next->velocity =
        rtk_vec2_lerp(self->velocity, rtk_vec2_scale(tilt_of(seat->command.move), SHIP_SPEED), 0.22f);
    next->position = rtk_box_clamp(inland, rtk_vec2_step(self->position, next->velocity, rtk_dt(ctx)));
    next->shield -= self->shield > 0;
    fire(ctx, self, next, tilt_of(seat->command.aim));

    RTK_EACH_NEAR (ctx, Pickup, pickup, self->position, 7)
        rtk_claim(ctx, Grab, rtk_entity_of(ctx, pickup), -rtk_vec2_distance(self->position, pickup->position))
            ->by = rtk_self(ctx);

    if (!self->shield && rtk_nearest(ctx, Enemy, self->position, 1.9f)) {
        next->health--;
        next->shield = 100;
        *rtk_spawn(ctx, Blast) = (Blast){self->position, 0, next->health > 0 ? 22 : 50, self->seat};
        shake_screen(ctx, 22);
        emit_noise(ctx, NOISE_HURT, self->position);
    }
    if (next->health <= 0 || !seat->playing) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(pilot, Ship);

/* Enemies. */

static rtk_vec2 flocking(rtk_ctx *ctx, const Enemy *self) {
    rtk_vec2 together = {0, 0}, away = {0, 0};
    float count = 0;
    RTK_EACH_NEAR_UP_TO (ctx, Enemy, other, self->position, elbow_room, 8) {
        const rtk_vec2 offset = rtk_vec2_sub(other->position, self->position);
        together =
            rtk_vec2_add(together, rtk_vec2_step(rtk_vec2_sub(other->velocity, self->velocity), offset, 3));
        away = rtk_vec2_step(away, offset, -1 / (rtk_vec2_dot(offset, offset) + 0.1f));
        count++;
    }
    return rtk_vec2_step(rtk_vec2_scale(away, 22), together, 7 / rtk_maxf(count, 1));
}

static void swarm(rtk_ctx *ctx, const Enemy *self, Enemy *next) {
    const Game *game = rtk_global(ctx, Game);
    const struct breed *breed = &breeds[self->breed % BREED_COUNT];
    if (is_clearing(game)) {
        *rtk_spawn(ctx, Spark) = (Spark){self->position, self->velocity, self->breed, SPARK_LIFE};
        rtk_destroy(ctx, rtk_self(ctx));
    }

    /* Half of them think in each tick. */
    if ((rtk_row(ctx) + rtk_tick(ctx)) % 2) {
        const rtk_vec2 to_inland = rtk_vec2_sub(rtk_box_clamp(inland, self->position), self->position);
        rtk_vec2 force = rtk_vec2_step(flocking(ctx, self), to_inland, 9);
        force = rtk_vec2_add(force, rtk_random_point(ctx, (rtk_box){{-25, -25}, {25, 25}}));

        /* They see further as the wave goes on, so that no straggler holds it up. */
        const Ship *prey = rtk_nearest(ctx, Ship, self->position, breed->sight + (float)game->age / 25);
        if (prey)
            force =
                rtk_vec2_step(force, rtk_vec2_toward(self->position, prey->position), 1.5f * breed->speed);
        next->velocity = rtk_vec2_limit(rtk_vec2_step(self->velocity, force, 2 * rtk_dt(ctx)),
                                        breed->speed / 2, breed->speed);
    }
    next->position = rtk_vec2_step(self->position, next->velocity, rtk_dt(ctx));
}
RTK_SYSTEM(swarm, Enemy);

/* Bullets, blasts, pickups and sparks. */

static void fly(rtk_ctx *ctx, const Bullet *self, Bullet *next) {
    next->position = rtk_vec2_step(self->position, self->velocity, rtk_dt(ctx));
    RTK_EACH_NEAR (ctx, Enemy, enemy, self->position, 1.7f) {
        *rtk_send(ctx, Hit, rtk_entity_of(ctx, enemy)) = (Hit){self->seat, 1};
        if (--next->pierce <= 0) break;
    }
    if (next->pierce <= 0 || !rtk_box_contains(arena, self->position)) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(fly, Bullet);

static void expand(rtk_ctx *ctx, const Blast *self, Blast *next) {
    next->radius += 0.4f + 0.09f * (self->reach - self->radius);
    RTK_EACH_NEAR (ctx, Enemy, enemy, self->position, next->radius)
        *rtk_send(ctx, Hit, rtk_entity_of(ctx, enemy)) = (Hit){self->seat, DEADLY};
    if (next->radius >= self->reach) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(expand, Blast);

static void wait_for_a_taker(rtk_ctx *ctx, const Pickup *self, Pickup *next) {
    const Ship *ship = rtk_nearest(ctx, Ship, self->position, 22);
    if (ship)
        next->position =
            rtk_vec2_step(self->position, rtk_vec2_toward(self->position, ship->position), 30 * rtk_dt(ctx));
    if (--next->life <= 0 || is_clearing(rtk_global(ctx, Game))) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(wait_for_a_taker, Pickup);

static void fade(rtk_ctx *ctx, const Spark *self, Spark *next) {
    next->position = rtk_vec2_step(self->position, self->velocity, rtk_dt(ctx));
    next->velocity = rtk_vec2_scale(self->velocity, 0.9f);
    if (!--next->life) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(fade, Spark);

/* Messages. */

/* An enemy that has destroyed itself gets no more hits, so one kill scores once. */
static void take_hit(rtk_ctx *ctx, Enemy *self, const Hit *hit) {
    self->health = (int8_t)(self->health - hit->damage);
    if (self->health > 0 || is_clearing(rtk_global(ctx, Game))) return;

    const bool is_brute = self->breed == BREED_BRUTE;
    rtk_destroy(ctx, rtk_self(ctx));
    rtk_total_add(ctx, Game, popped, 1);
    if (rtk_global(ctx, Game)->screen == SCREEN_PLAYING) {
        rtk_total_add(ctx, Game, score, breeds[self->breed % BREED_COUNT].score);
        rtk_total_add(ctx, Game, seats[(uint32_t)hit->seat % SEATS].kills, 1);
    }

    for (int i = 0; i < (is_brute ? 14 : 1); i++) {
        const rtk_vec2 heading = rtk_random_direction(ctx);
        *rtk_spawn(ctx, Spark) = (Spark){self->position, rtk_vec2_scale(heading, rtk_random(ctx, 20, 70)),
                                         self->breed, SPARK_LIFE};
    }
    if (is_brute && rtk_chance(ctx, 1.6f / (float)(1 + rtk_global(ctx, Game)->wave)))
        *rtk_spawn(ctx, Pickup) = (Pickup){rtk_box_clamp(inland, self->position),
                                           (gift_kind)rtk_random_int(ctx, 0, GIFT_COUNT - 1), PICKUP_LIFE};
}
RTK_HANDLER(take_hit, Enemy, Hit);

/* Only the nearest ship's claim arrives. */
static void be_taken(rtk_ctx *ctx, Pickup *self, const Grab *grab) {
    rtk_send(ctx, Gift, grab->by)->kind = self->gift;
    rtk_destroy(ctx, rtk_self(ctx));
}
RTK_HANDLER(be_taken, Pickup, Grab);

static void take_gift(rtk_ctx *ctx, Ship *self, const Gift *gift) {
    self->barrels += gift->kind == GIFT_BARREL && self->barrels < MOST_BARRELS;
    self->health += gift->kind == GIFT_HEALTH && self->health < FULL_HEALTH;
    if (gift->kind == GIFT_TIME) rtk_total_add(ctx, Game, earned, GIFT_OF_TIME);
    if (gift->kind == GIFT_NOVA) {
        *rtk_spawn(ctx, Blast) = (Blast){self->position, 0, 75, self->seat};
        shake_screen(ctx, 14);
    }
    rtk_total_add(ctx, Game, score, 100);
    emit_noise(ctx, gift->kind == GIFT_NOVA ? NOISE_NOVA : NOISE_GIFT, self->position);
}
RTK_HANDLER(take_gift, Ship, Gift);

/* Events. */

static void command(rtk_world *world, uint32_t source, const Command *event) {
    if (source < SEATS) rtk_world_edit_global(world, Game)->seats[source].command = *event;
}
RTK_EVENT(command, Command);

static void come_or_go(rtk_world *world, uint32_t source, const rtk_presence *presence) {
    if (source < SEATS && !presence->joined)
        rtk_world_edit_global(world, Game)->seats[source].playing = false;
}
RTK_EVENT(come_or_go, rtk_presence);

static void charge(rtk_world *world, uint32_t source, const Rewound *rewound) {
    (void)source;
    rtk_world_edit_global(world, Game)->spent = rtk_to_int(rtk_clamp((float)rewound->spent, 0, 1e7f));
}
RTK_EVENT(charge, Rewound);

/* The game. */

static void setup(rtk_world *world, void *first_wave) {
    rtk_world_add_global(world, Game);
    rtk_world_add_kind(world, Ship);
    rtk_world_add_kind(world, Enemy);
    rtk_world_add_kind(world, Bullet);
    rtk_world_add_kind(world, Blast);
    rtk_world_add_kind(world, Pickup);
    rtk_world_add_kind(world, Spark);

    rtk_world_add_grid(world, Enemy, position, elbow_room);
    rtk_world_add_position(world, Ship, position);
    rtk_world_add_position(world, Pickup, position);
    rtk_world_add_effect(world, Noise);

    rtk_world_add_system(world, "play", direct);
    rtk_world_add_system(world, "play", pilot);
    rtk_world_add_system(world, "play", swarm);
    rtk_world_add_system(world, "play", fly);
    rtk_world_add_system(world, "play", expand);
    rtk_world_add_system(world, "play", wait_for_a_taker);
    rtk_world_add_system(world, "play", fade);

    rtk_world_add_handler(world, take_hit);
    rtk_world_add_handler(world, be_taken);
    rtk_world_add_handler(world, take_gift);
    rtk_world_add_event(world, command);
    rtk_world_add_event(world, come_or_go);
    rtk_world_add_event(world, charge);

    *rtk_world_edit_global(world, Game) =
        (Game){.first_wave = (int32_t) * (const int64_t *)first_wave, .quota = TITLE_FLOCK};
}

/* Circles, turning a little every few ticks. */
static void autoplay(uint64_t seed, uint32_t player, int64_t tick, void *input) {
    rtk_rng rng = rtk_rng_split(rtk_rng_split(seed, player), (uint64_t)(tick / 600));
    const float turn = rtk_rng_float(&rng, 0.011f, 0.022f) * (player % 2 ? -1.0f : 1.0f);
    const rtk_vec2 heading =
        rtk_vec2_from_angle(rtk_rng_float(&rng, 0, 2 * RTK_PI) + turn * (float)(tick % 600 - tick % 8));
    *(Command *)input =
        (Command){.move = {(int8_t)(TILT * heading.x), (int8_t)(TILT * heading.y)}, .start = tick % 120 < 8};
}

rtk_app_desc swarm_game(int64_t *first_wave) {
    return (rtk_app_desc){.name = "swarm",
                          .rules = "1",
                          .user = first_wave,
                          .bounds = arena,
                          .setup = setup,
                          .held_input = &Command_type,
                          .local_players = SEATS,
                          .max_players = SEATS,
                          .autoplay = autoplay};
}
