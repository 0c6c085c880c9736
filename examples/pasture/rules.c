/* Sheep eat grass and wolves eat sheep. Eating is a claim: many may bite, the nearest wins, and the
 * one who is eaten sends the winner its meal. */
#include "rules.h"

typedef struct {
    rtk_entity by;
} Bite;
typedef struct {
    int32_t energy;
} Meal;
typedef struct {
    Hand hands[RTK_MAX_PLAYERS];
} Farm;

RTK_TYPE(Grass, growth);
RTK_TYPE(Sheep, position, heading, energy);
RTK_TYPE(Wolf, position, heading, energy);
RTK_TYPE(Census, grass, sheep, wolves, fattest);
RTK_TYPE(Ledger, born, starved, eaten, bites, meals);
RTK_TYPE(Chart, RTK_NESTED(samples, Census), count);
RTK_TYPE(Hand, position, sheep, wolves);
RTK_TYPE(Farm, RTK_NESTED(hands, Hand));
RTK_TYPE(Bite, by);
RTK_TYPE(Meal, energy);

enum { FIRST_SHEEP = 900, FIRST_WOLVES = 60, BIRTH_ENERGY = 400, GRASS_ENERGY = 150, SHEEP_ENERGY = 130 };
static const rtk_box field = {{0, 0}, {FIELD_WIDTH - 0.01f, FIELD_HEIGHT - 0.01f}};

/* Sheep and Wolf are one C type under two names, so these serve both. */
static Sheep newborn(rtk_ctx *ctx, rtk_vec2 position) {
    return (Sheep){position, rtk_random_direction(ctx), BIRTH_ENERGY};
}

static void walk(rtk_ctx *ctx, const Sheep *self, Sheep *next, rtk_vec2 urge, float speed) {
    const rtk_vec2 wandering = rtk_vec2_rotate(self->heading, rtk_random(ctx, -0.25f, 0.25f));
    next->heading = rtk_vec2_unit(rtk_vec2_add(wandering, urge));
    next->position = rtk_vec2_step(self->position, next->heading, speed * rtk_dt(ctx));
    if (!rtk_box_contains(field, next->position)) next->heading = rtk_vec2_scale(next->heading, -1);
    next->position = rtk_box_clamp(field, next->position);
    next->energy--;
}

/* Living. */

static void grow(rtk_ctx *ctx, const Grass *self, Grass *next) {
    if (self->growth < REGROWTH)
        next->growth++;
    else
        rtk_total_add(ctx, Census, grass, 1);
}
RTK_SYSTEM(grow, Grass);

static void graze(rtk_ctx *ctx, const Sheep *self, Sheep *next) {
    const Wolf *threat = rtk_nearest(ctx, Wolf, self->position, 2);
    const rtk_vec2 away = threat ? rtk_vec2_toward(threat->position, self->position) : rtk_vec2_make(0, 0);
    walk(ctx, self, next, rtk_vec2_scale(away, 0.1f), 3);

    const int32_t square = rtk_to_int(self->position.y) * FIELD_WIDTH + rtk_to_int(self->position.x);
    const rtk_entity tuft = rtk_entity_at(ctx, Grass, (uint32_t)square);
    const Grass *grass = rtk_get(ctx, Grass, tuft);
    if (grass && grass->growth == REGROWTH) rtk_claim(ctx, Bite, tuft, 0)->by = rtk_self(ctx);

    if (self->energy > 2 * BIRTH_ENERGY && rtk_chance(ctx, 0.004f)) {
        *rtk_spawn(ctx, Sheep) = newborn(ctx, self->position);
        next->energy /= 2;
        rtk_total_add(ctx, Ledger, born, 1);
    }
    if (self->energy <= 0) {
        rtk_destroy(ctx, rtk_self(ctx));
        rtk_total_add(ctx, Ledger, starved, 1);
    }

    rtk_total_add(ctx, Census, sheep, 1);
    rtk_total_max(ctx, Census, fattest, self->energy);
}
RTK_SYSTEM(graze, Sheep);

static void hunt(rtk_ctx *ctx, const Wolf *self, Wolf *next) {
    const bool is_hungry = self->energy < 2 * BIRTH_ENERGY;
    const Sheep *prey = is_hungry ? rtk_nearest(ctx, Sheep, self->position, 1.6f) : NULL;
    const rtk_vec2 toward = prey ? rtk_vec2_toward(self->position, prey->position) : rtk_vec2_make(0, 0);
    walk(ctx, self, next, rtk_vec2_scale(toward, 0.3f), 3.8f);

    const float distance = prey ? rtk_vec2_distance(self->position, prey->position) : INFINITY;
    if (prey && distance < 0.4f && prey->energy > 0) {
        rtk_claim(ctx, Bite, rtk_entity_of(ctx, prey), -distance)->by = rtk_self(ctx);
        rtk_total_add(ctx, Ledger, bites, 1);
    }

    if (self->energy > 3 * BIRTH_ENERGY / 2 && rtk_chance(ctx, 0.003f)) {
        *rtk_spawn(ctx, Wolf) = newborn(ctx, self->position);
        next->energy -= BIRTH_ENERGY;
    }
    if (self->energy <= 0) rtk_destroy(ctx, rtk_self(ctx));
    rtk_total_add(ctx, Census, wolves, 1);
}
RTK_SYSTEM(hunt, Wolf);

/* Eating. */

static void grass_bitten(rtk_ctx *ctx, Grass *self, const Bite *bite) {
    self->growth = 0;
    rtk_send(ctx, Meal, bite->by)->energy = GRASS_ENERGY;
}
RTK_HANDLER(grass_bitten, Grass, Bite);

static void sheep_bitten(rtk_ctx *ctx, Sheep *self, const Bite *bite) {
    (void)self;
    rtk_destroy(ctx, rtk_self(ctx));
    rtk_send(ctx, Meal, bite->by)->energy = SHEEP_ENERGY;
    rtk_total_add(ctx, Ledger, eaten, 1);
}
RTK_HANDLER(sheep_bitten, Sheep, Bite);

static void sheep_eats(rtk_ctx *ctx, Sheep *self, const Meal *meal) {
    (void)ctx;
    self->energy += meal->energy;
}
RTK_HANDLER(sheep_eats, Sheep, Meal);

static void wolf_eats(rtk_ctx *ctx, Wolf *self, const Meal *meal) {
    self->energy += meal->energy;
    rtk_total_add(ctx, Ledger, meals, 1);
}
RTK_HANDLER(wolf_eats, Wolf, Meal);

/* The farm. */

static void release_sheep(rtk_ctx *ctx, rtk_vec2 position) {
    *rtk_spawn(ctx, Sheep) = newborn(ctx, position);
    rtk_total_add(ctx, Ledger, born, 1);
}

/* Players release animals, and a few stray in, so that neither sort dies out for good. */
static void restock(rtk_ctx *ctx, const Farm *self) {
    for (const Hand *hand = self->hands; hand < self->hands + RTK_MAX_PLAYERS; hand++) {
        if (hand->sheep) release_sheep(ctx, rtk_box_clamp(field, hand->position));
        if (hand->wolves && rtk_tick(ctx) % 4 == 0)
            *rtk_spawn(ctx, Wolf) = newborn(ctx, rtk_box_clamp(field, hand->position));
    }

    if (rtk_tick(ctx) % 60) return;
    const rtk_vec2 gate = rtk_random_point(ctx, field);
    if (rtk_count(ctx, Sheep) < 20) release_sheep(ctx, gate);
    if (rtk_count(ctx, Wolf) < 5) *rtk_spawn(ctx, Wolf) = newborn(ctx, gate);
}
RTK_READER(restock, Farm);

static void plot(rtk_ctx *ctx, const Chart *self, Chart *next) {
    if (rtk_tick(ctx) % TICKS_PER_SAMPLE) return;
    next->samples[self->count % SAMPLES] = *rtk_global(ctx, Census);
    next->count++;
}
RTK_SYSTEM(plot, Chart);

static void move_hand(rtk_world *world, uint32_t source, const Hand *hand) {
    if (source < RTK_MAX_PLAYERS) rtk_world_edit_global(world, Farm)->hands[source] = *hand;
}
RTK_EVENT(move_hand, Hand);

static void populate(rtk_world *world) {
    rtk_rng rng = rtk_world_rng(world, 0);
    for (int i = 0; i < FIELD_WIDTH * FIELD_HEIGHT; i++)
        rtk_world_spawn(world, Grass, NULL)->growth = rtk_rng_int(&rng, 0, REGROWTH);

    for (int i = 0; i < FIRST_SHEEP + FIRST_WOLVES; i++) {
        Sheep *animal =
            i < FIRST_SHEEP ? rtk_world_spawn(world, Sheep, NULL) : rtk_world_spawn(world, Wolf, NULL);
        animal->position = rtk_rng_point(&rng, field);
        animal->heading = rtk_vec2_from_angle(rtk_rng_float(&rng, -RTK_PI, RTK_PI));
        animal->energy = rtk_rng_int(&rng, BIRTH_ENERGY / 2, 2 * BIRTH_ENERGY);
    }
    rtk_world_edit_global(world, Ledger)->born = FIRST_SHEEP;
}

static void setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_global(world, Farm);
    rtk_world_add_global(world, Chart);
    rtk_world_add_global(world, Ledger);
    rtk_world_add_total(world, "live", Census);
    rtk_world_add_kind(world, Grass);
    rtk_world_add_kind(world, Sheep);
    rtk_world_add_kind(world, Wolf);
    rtk_world_add_grid(world, Sheep, position, 2);
    rtk_world_add_grid(world, Wolf, position, 4);
    rtk_world_keep_previous(world, Sheep);
    rtk_world_keep_previous(world, Wolf);

    rtk_world_add_system(world, "live", grow);
    rtk_world_add_system(world, "live", graze);
    rtk_world_add_system(world, "live", hunt);
    rtk_world_add_system(world, "live", restock);
    rtk_world_add_system(world, "live", plot);
    rtk_world_add_handler(world, grass_bitten);
    rtk_world_add_handler(world, sheep_bitten);
    rtk_world_add_handler(world, sheep_eats);
    rtk_world_add_handler(world, wolf_eats);
    rtk_world_add_event(world, move_hand);
    populate(world);
}

/* Now and then releases a few animals somewhere. */
static void autoplay(uint64_t seed, uint32_t player, int64_t tick, void *input) {
    rtk_rng rng = rtk_rng_split(rtk_rng_split(seed, player), (uint64_t)tick / 20);
    const int32_t whim = rtk_rng_int(&rng, 0, 9);
    if (whim < 2) *(Hand *)input = (Hand){rtk_rng_point(&rng, field), whim == 0, whim == 1};
}

rtk_app_desc pasture_game(void) {
    return (rtk_app_desc){.name = "pasture",
                          .bounds = {{0, 0}, {FIELD_WIDTH, FIELD_HEIGHT + CHART_HEIGHT}},
                          .setup = setup,
                          .held_input = &Hand_type,
                          .autoplay = autoplay};
}
