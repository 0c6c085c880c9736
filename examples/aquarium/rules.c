/* Each fish schools with those of its species among its nearest neighbours, keeps clear of all others, and
 * goes for the nearest flake when it is hungry. The tank wraps at its walls, so a school holds together as it
 * passes through one. */
#include "rules.h"

typedef struct {
    Feeder feeders[RTK_MAX_PLAYERS];
} Keepers;

/* A fish claims a flake with a Nibble, and the flake answers the winner with a Morsel. */
typedef struct {
    rtk_entity fish;
} Nibble;

typedef struct {
    int32_t ticks_to_digest;
} Morsel;

RTK_TYPE(Fish, meals, digesting, position, velocity, stroke, species);
RTK_TYPE(Flake, position);
RTK_TYPE(Feeder, footprint, is_feeding);
RTK_TYPE(Keepers, RTK_NESTED(feeders, Feeder));
RTK_TYPE(Nibble, fish);
RTK_TYPE(Morsel, ticks_to_digest);

enum { NEIGHBOURS = 16, MOST_FLAKES = 200, TICKS_PER_FLAKE = 5, TICKS_TO_DIGEST = 150 };
static const float sight = 1.6f, smell = 7, personal_space = 0.95f, bite_reach = 0.35f;
static const float slowest = 1.1f, fastest = 2.4f, fastest_when_chasing = 4.5f, sinking_speed = 0.7f;
static const rtk_box floor_plan = {{-TANK_HALF_WIDTH, -TANK_HALF_DEPTH}, {TANK_HALF_WIDTH, TANK_HALF_DEPTH}};

/* It has no height, so y does not wrap. */
static const rtk_box3 walls = {{-TANK_HALF_WIDTH, 0, -TANK_HALF_DEPTH},
                               {TANK_HALF_WIDTH, 0, TANK_HALF_DEPTH}};

/* The nearest height that is `margin` away from the sand and the surface. */
static float in_water(float height, float margin) { return rtk_clamp(height, margin, WATER_HEIGHT - margin); }

/* Swimming. */

static rtk_vec3 schooling(rtk_ctx *ctx, const Fish *self) {
    rtk_vec3 away = {0}, toward_school = {0}, with_school = {0};
    float school_size = 0;

    RTK_EACH_NEAREST (ctx, Fish, other, self->position, sight, NEIGHBOURS) {
        const rtk_vec3 offset = rtk_offset(ctx, self->position, other->position);
        const float distance = rtk_vec3_length(offset);
        const bool is_kin = other->species == self->species;
        const float space = is_kin ? personal_space : 1.4f * personal_space;
        if (distance < space) away = rtk_vec3_step(away, offset, (distance - space) / (distance + 0.01f));
        if (!is_kin) continue;

        toward_school = rtk_vec3_add(toward_school, offset);
        with_school = rtk_vec3_add(with_school, rtk_vec3_sub(other->velocity, self->velocity));
        school_size++;
    }

    const rtk_vec3 pull = rtk_vec3_step(rtk_vec3_scale(toward_school, 1.6f), with_school, 2.4f);
    return rtk_vec3_step(rtk_vec3_scale(away, 9), pull, 1 / rtk_maxf(1, school_size));
}

/* Bites the flake if it is in reach, and gives the force toward it. Of several fish, the nearest gets it. */
static rtk_vec3 chase(rtk_ctx *ctx, const Fish *self, const Flake *flake) {
    const rtk_vec3 offset = rtk_offset(ctx, self->position, flake->position);
    const float distance = rtk_vec3_length(offset);
    if (distance < bite_reach)
        rtk_claim(ctx, Nibble, rtk_entity_of(ctx, flake), -distance)->fish = rtk_self(ctx);
    return rtk_vec3_step(rtk_vec3_limit(offset, 14, 14), self->velocity, -3);
}

static rtk_vec3 cruise(rtk_ctx *ctx, const Fish *self) {
    const rtk_vec2 whim = rtk_random_point(ctx, (rtk_box){{-5, -5}, {5, 5}});
    const float favourite_height = 5.6f - 1.5f * (float)self->species;
    const float levelling = 0.35f * (favourite_height - self->position.y) - 0.9f * self->velocity.y;
    const float into_open_water = 5 * (in_water(self->position.y, 1.6f) - self->position.y);
    return rtk_vec3_step((rtk_vec3){whim.x, levelling + into_open_water, whim.y}, self->velocity, 0.35f);
}

static void swim(rtk_ctx *ctx, const Fish *self, Fish *next) {
    const Flake *flake = self->digesting ? NULL : rtk_nearest(ctx, Flake, self->position, smell);
    const rtk_vec3 wish = flake ? chase(ctx, self, flake) : cruise(ctx, self);
    const rtk_vec3 force = rtk_vec3_add(wish, schooling(ctx, self));

    const rtk_vec3 velocity = rtk_vec3_step(self->velocity, force, rtk_dt(ctx));
    next->velocity = rtk_vec3_limit(velocity, slowest, flake ? fastest_when_chasing : fastest);
    next->position = rtk_wrap(ctx, rtk_vec3_step(self->position, next->velocity, rtk_dt(ctx)));
    next->position.y = in_water(next->position.y, 0.3f);

    next->stroke = fmodf(self->stroke + 6 * rtk_vec3_length(next->velocity) * rtk_dt(ctx), 2 * RTK_PI);
    if (self->digesting > 0) next->digesting--;
}
RTK_SYSTEM(swim, Fish);

/* Feeding. */

static void move_feeder(rtk_world *world, uint32_t source, const Feeder *feeder) {
    if (source < RTK_MAX_PLAYERS) rtk_world_edit_global(world, Keepers)->feeders[source] = *feeder;
}
RTK_EVENT(move_feeder, Feeder);

static void sprinkle(rtk_ctx *ctx, const Keepers *self) {
    if (rtk_tick(ctx) % TICKS_PER_FLAKE != 0) return;
    for (const Feeder *feeder = self->feeders; feeder < self->feeders + RTK_MAX_PLAYERS; feeder++) {
        if (!feeder->is_feeding) continue;
        const rtk_vec2 scatter = rtk_random_point(ctx, (rtk_box){{-0.6f, -0.6f}, {0.6f, 0.6f}});
        const rtk_vec2 spot = rtk_vec2_add(rtk_box_clamp(floor_plan, feeder->footprint), scatter);
        rtk_spawn(ctx, Flake)->position = rtk_wrap(ctx, rtk_vec3_make(spot.x, WATER_HEIGHT - 0.3f, spot.y));
    }
}
RTK_READER(sprinkle, Keepers);

static void sink(rtk_ctx *ctx, const Flake *self, Flake *next) {
    next->position.y -= sinking_speed * rtk_dt(ctx);
    if (self->position.y < 0) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(sink, Flake);

static void flake_bitten(rtk_ctx *ctx, Flake *self, const Nibble *nibble) {
    (void)self;
    rtk_send(ctx, Morsel, nibble->fish)->ticks_to_digest = TICKS_TO_DIGEST;
    rtk_destroy(ctx, rtk_self(ctx));
}
RTK_HANDLER(flake_bitten, Flake, Nibble);

static void fish_fed(rtk_ctx *ctx, Fish *self, const Morsel *morsel) {
    (void)ctx;
    self->meals++;
    self->digesting = morsel->ticks_to_digest;
}
RTK_HANDLER(fish_fed, Fish, Morsel);

/* The game. */

/* Each species starts in a third of the tank. */
static void spawn_fish(rtk_world *world, uint32_t species, rtk_rng *rng) {
    const float middle = 4.5f * ((float)species - 1);
    Fish *fish = rtk_world_spawn(world, Fish, NULL);
    fish->species = species;
    const rtk_vec2 spot = rtk_rng_point(rng, (rtk_box){{middle - 2, -2.5f}, {middle + 2, 2.5f}});
    fish->position = (rtk_vec3){spot.x, rtk_rng_float(rng, 2, 6), spot.y};
    fish->velocity = (rtk_vec3){slowest, 0, rtk_rng_float(rng, -1, 1)};
    fish->stroke = rtk_rng_float(rng, 0, 2 * RTK_PI);
}

static void setup(rtk_world *world, void *user) {
    const aquarium_settings *settings = user;
    rtk_world_set_wrap(world, walls);
    rtk_world_add_kind(world, Fish);
    rtk_world_add_grid(world, Fish, position, sight);
    rtk_world_keep_previous(world, Fish);
    rtk_world_add_kind(world, Flake);
    rtk_world_add_position(world, Flake, position);
    rtk_world_set_maximum(world, Flake, MOST_FLAKES);
    rtk_world_add_global(world, Keepers);

    rtk_world_add_system(world, "live", swim);
    rtk_world_add_system(world, "live", sink);
    rtk_world_add_system(world, "live", sprinkle);
    rtk_world_add_handler(world, flake_bitten);
    rtk_world_add_handler(world, fish_fed);
    rtk_world_add_event(world, move_feeder);

    rtk_rng rng = rtk_world_rng(world, 0);
    for (int64_t i = 0; i < settings->fish_count; i++) spawn_fish(world, (uint32_t)(i % SPECIES_COUNT), &rng);
}

/* Every five seconds, feeds at a new spot for one. */
static void autoplay(uint64_t seed, uint32_t source, int64_t tick, void *input) {
    enum { PERIOD = 300, FEEDING_TICKS = 60 };
    rtk_rng rng = rtk_rng_split(rtk_rng_split(seed, source), (uint64_t)(tick / PERIOD));
    if (tick % PERIOD < FEEDING_TICKS) *(Feeder *)input = (Feeder){rtk_rng_point(&rng, floor_plan), true};
}

rtk_player_desc aquarium_game(aquarium_settings *settings) {
    return (rtk_player_desc){.name = "aquarium",
                             .user = settings,
                             .setup = setup,
                             .held_input = &Feeder_type,
                             .autoplay = autoplay};
}
