/* The rules of an arena shooter. Compiles as C11 and as C++17. */
#include "shooter.h"

typedef struct {
    rtk_entity from;
    int32_t amount;
} Damage;
typedef struct {
    rtk_entity by;
} Grab;
typedef struct {
    int32_t item;
} Loot;
typedef struct {
    int32_t count;
} Kill;

RTK_TYPE(Input, move, aim, fire, heal);
RTK_TYPE(Player, position, input.move, input.aim, input.fire, input.heal, health, reload);
RTK_TYPE(Enemy, position, health);
RTK_TYPE(Bullet, position, velocity, owner, life);
RTK_TYPE(Pickup, position, item);
RTK_TYPE(Inventory, items, kills);
RTK_TYPE(Game, players, wave);
RTK_TYPE(Score, points);
RTK_TYPE(Sound, position, id);
RTK_TYPE(Damage, from, amount);
RTK_TYPE(Grab, by);
RTK_TYPE(Loot, item);
RTK_TYPE(Kill, count);

static void play(rtk_ctx *ctx, int id, rtk_vec2 position) {
    Sound *sound = rtk_emit(ctx, Sound);
    sound->id = id;
    sound->position = position;
}

static void hurt(rtk_ctx *ctx, rtk_entity victim, rtk_entity from, int amount) {
    Damage *damage = rtk_send(ctx, Damage, victim);
    damage->from = from;
    damage->amount = amount;
}

/* ---- Players ---- */

static void player_input(rtk_world *world, uint32_t source, const Input *input) {
    if (source >= MAX_PLAYERS) return;
    rtk_entity *seat = &rtk_world_edit_global(world, Game)->players[source];
    Player *player = rtk_world_edit(world, Player, *seat);
    if (!player) { /* joins, or comes back from the dead */
        player = rtk_world_spawn(world, Player, seat);
        player->position = rtk_vec2_make(50, 50);
        player->health = 100;
    }
    player->input = *input;
}
RTK_EVENT(player_input, Input);

static void player_act(rtk_ctx *ctx, const Player *self, Player *next) {
    next->position = rtk_vec2_step(self->position, self->input.move, 8 * rtk_dt(ctx));
    if (self->reload > 0) {
        next->reload--;
    } else if (self->input.fire) {
        Bullet *bullet = rtk_spawn(ctx, Bullet);
        bullet->position = self->position;
        bullet->velocity = rtk_vec2_scale(self->input.aim, 30);
        bullet->owner = rtk_self(ctx);
        bullet->life = 90;
        next->reload = 6;
        play(ctx, SOUND_SHOT, self->position);
    }
    if (self->input.heal && self->health < 100 && rtk_get(ctx, Inventory, rtk_self(ctx))->items[ITEM_MEDKIT] > 0) {
        rtk_edit(ctx, Inventory)->items[ITEM_MEDKIT]--;
        next->health = 100;
    }
    RTK_EACH_NEAR (ctx, Pickup, pickup, self->position, 1) {
        float closeness = -rtk_vec2_distance(self->position, pickup->position);
        rtk_claim(ctx, Grab, rtk_entity_of(ctx, pickup), closeness)->by = rtk_self(ctx);
    }
}
RTK_SYSTEM(player_act, Player);

static void player_hurt(rtk_ctx *ctx, Player *self, const Damage *damage) {
    self->health -= damage->amount;
    if (self->health <= 0) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_HANDLER(player_hurt, Player, Damage);

static void player_loot(rtk_ctx *ctx, Player *self, const Loot *loot) {
    rtk_edit(ctx, Inventory)->items[loot->item]++;
    play(ctx, SOUND_PICKUP, self->position);
}
RTK_HANDLER(player_loot, Player, Loot);

static void player_credit(rtk_ctx *ctx, Player *self, const Kill *kill) {
    (void)self;
    rtk_edit(ctx, Inventory)->kills += kill->count;
}
RTK_HANDLER(player_credit, Player, Kill);

/* ---- Enemies ---- */

static void enemy_chase(rtk_ctx *ctx, const Enemy *self, Enemy *next) {
    rtk_vec2 heading = {0, 0};
    const Player *prey = rtk_nearest(ctx, Player, self->position, 60);
    if (prey) {
        heading = rtk_vec2_toward(self->position, prey->position);
        if (rtk_vec2_distance(self->position, prey->position) < 0.6f) hurt(ctx, rtk_entity_of(ctx, prey), rtk_self(ctx), 1);
    }
    RTK_EACH_NEAR (ctx, Enemy, other, self->position, 1) {
        heading = rtk_vec2_step(heading, rtk_vec2_toward(other->position, self->position), 0.3f);
    }
    next->position = rtk_vec2_step(self->position, heading, 4 * rtk_dt(ctx));
}
RTK_SYSTEM(enemy_chase, Enemy);

static void enemy_hurt(rtk_ctx *ctx, Enemy *self, const Damage *damage) {
    self->health -= damage->amount;
    if (self->health > 0) return;
    rtk_destroy(ctx, rtk_self(ctx)); /* later messages are dropped, so two bullets score once */
    rtk_total_add(ctx, Score, points, 10);
    rtk_send(ctx, Kill, damage->from)->count = 1;
    play(ctx, SOUND_DEATH, self->position);
    if (rtk_chance(ctx, 0.1f)) {
        Pickup *drop = rtk_spawn(ctx, Pickup);
        drop->position = self->position;
        drop->item = rtk_chance(ctx, 0.2f) ? ITEM_MEDKIT : ITEM_GEM;
    }
}
RTK_HANDLER(enemy_hurt, Enemy, Damage);

/* ---- Bullets, pick-ups and waves ---- */

static void bullet_fly(rtk_ctx *ctx, const Bullet *self, Bullet *next) {
    next->position = rtk_vec2_step(self->position, self->velocity, rtk_dt(ctx));
    const Enemy *hit = rtk_nearest(ctx, Enemy, next->position, 0.5f);
    if (hit) hurt(ctx, rtk_entity_of(ctx, hit), self->owner, 1);
    if (hit || --next->life == 0) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(bullet_fly, Bullet);

static void pickup_taken(rtk_ctx *ctx, Pickup *self, const Grab *winner) {
    rtk_send(ctx, Loot, winner->by)->item = self->item;
    rtk_destroy(ctx, rtk_self(ctx));
}
RTK_HANDLER(pickup_taken, Pickup, Grab);

static void game_waves(rtk_ctx *ctx, const Game *self, Game *next) {
    if (rtk_count(ctx, Enemy) > 0) return;
    next->wave = self->wave + 1;
    for (int i = 0; i < 200 * next->wave; i++) {
        Enemy *enemy = rtk_spawn(ctx, Enemy);
        enemy->position.x = rtk_random(ctx, 0, 100); /* one draw per statement: C leaves argument order open */
        enemy->position.y = rtk_chance(ctx, 0.5f) ? 0.0f : 100.0f;
        enemy->health = 3;
    }
}
RTK_SYSTEM(game_waves, Game);

/* ---- Set-up ---- */

bool shooter_add_rules(rtk_world *world, rtk_error *error) {
    rtk_world_add_global(world, Game);
    rtk_world_add_global(world, Score);
    rtk_world_add_effect(world, Sound);
    rtk_world_add_kind(world, Player);
    rtk_world_add_kind(world, Enemy);
    rtk_world_add_kind(world, Bullet);
    rtk_world_add_kind(world, Pickup);
    rtk_world_add_part(world, Player, Inventory);
    rtk_world_add_position(world, Player, position);
    rtk_world_add_grid(world, Enemy, position, 1);
    rtk_world_add_grid(world, Pickup, position, 2);

    rtk_world_add_event(world, player_input);
    rtk_world_add_system(world, "act", game_waves);
    rtk_world_add_system(world, "act", player_act);
    rtk_world_add_system(world, "act", enemy_chase);
    rtk_world_add_system(world, "act", bullet_fly);
    rtk_world_add_handler(world, player_hurt);
    rtk_world_add_handler(world, player_loot);
    rtk_world_add_handler(world, player_credit);
    rtk_world_add_handler(world, enemy_hurt);
    rtk_world_add_handler(world, pickup_taken);
    return rtk_world_start(world, error);
}
