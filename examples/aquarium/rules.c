/* Each fish schools with its own species, keeps clear of all others and of the glass, and goes for the
 * nearest flake when it is hungry. Only arithmetic and sqrtf are used, which give the same bits everywhere.
 */
#include "rules.h"

typedef struct {
    Hand hands[RTK_MAX_PLAYERS];
} Keepers;

/* A fish claims a flake with a Bite, and the flake answers the winner with a Meal. */
typedef struct {
    rtk_entity fish;
} Bite;

typedef struct {
    int32_t ticks_to_digest;
} Meal;

RTK_TYPE(Fish, meals, digesting, position, velocity, footprint, stroke, species);
RTK_TYPE(Flake, position);
RTK_TYPE(Hand, footprint, is_feeding);
RTK_TYPE(Keepers, RTK_NESTED(hands, Hand));
RTK_TYPE(Bite, fish);
RTK_TYPE(Meal, ticks_to_digest);

enum { MOST_NEIGHBOURS = 48, MOST_FLAKES = 200, TICKS_PER_FLAKE = 5, TICKS_TO_DIGEST = 150 };
static const float sight = 1.6f, personal_space = 0.95f, bite_reach = 0.35f;
static const float slowest = 1.1f, fastest = 2.4f, fastest_when_chasing = 4.5f, sinking_speed = 0.7f;
static const rtk_box floor_plan = {{-TANK_HALF_WIDTH, -TANK_HALF_DEPTH}, {TANK_HALF_WIDTH, TANK_HALF_DEPTH}};

/* Vectors. */

/* a + b * scale */
static rtk_vec3 step(rtk_vec3 a, rtk_vec3 b, float scale) {
    return (rtk_vec3){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}
static rtk_vec3 scaled(rtk_vec3 a, float scale) { return (rtk_vec3){a.x * scale, a.y * scale, a.z * scale}; }
static rtk_vec3 between(rtk_vec3 from, rtk_vec3 to) { return step(to, from, -1); }
static float length_of(rtk_vec3 a) { return sqrtf(a.x * a.x + a.y * a.y + a.z * a.z); }

static rtk_vec3 with_length_within(rtk_vec3 a, float low, float high) {
    const float length = length_of(a);
    return length > 0 ? scaled(a, rtk_clamp(length, low, high) / length) : a;
}

/* The nearest point that is `margin` away from the glass, the sand and the surface. */
static rtk_vec3 inside_tank(rtk_vec3 point, float margin) {
    return (rtk_vec3){rtk_clamp(point.x, margin - TANK_HALF_WIDTH, TANK_HALF_WIDTH - margin),
                      rtk_clamp(point.y, margin, WATER_HEIGHT - margin),
                      rtk_clamp(point.z, margin - TANK_HALF_DEPTH, TANK_HALF_DEPTH - margin)};
}

/* Swimming. */

static rtk_vec3 schooling(rtk_ctx *ctx, const Fish *self) {
    rtk_vec3 away = {0}, toward_school = {0}, with_school = {0};
    float school_size = 0;

    /* The grid finds those in a column of water, and the distance leaves out those far above and below. */
    RTK_EACH_NEAR_UP_TO (ctx, Fish, other, self->footprint, sight, MOST_NEIGHBOURS) {
        const rtk_vec3 offset = between(self->position, other->position);
        const float distance = length_of(offset);
        const bool is_kin = other->species == self->species;
        const float space = is_kin ? personal_space : 1.4f * personal_space;
        if (distance < space) away = step(away, offset, (distance - space) / (distance + 0.01f));
        if (distance > sight || !is_kin) continue;

        toward_school = step(toward_school, offset, 1);
        with_school = step(with_school, between(self->velocity, other->velocity), 1);
        school_size++;
    }

    const rtk_vec3 pull = step(scaled(toward_school, 1.6f), with_school, 2.4f);
    return step(scaled(away, 9), pull, 1 / rtk_maxf(1, school_size));
}

static const Flake *nearest_flake(rtk_ctx *ctx, rtk_vec3 position) {
    const Flake *flakes = rtk_rows(ctx, Flake), *nearest = NULL;
    float least = 7; /* as far as a fish can smell */
    for (uint32_t i = 0; i < rtk_count(ctx, Flake); i++) {
        const float distance = length_of(between(position, flakes[i].position));
        if (distance >= least) continue;
        least = distance;
        nearest = &flakes[i];
    }
    return nearest;
}

/* Bites the flake if it is in reach, and gives the force toward it. Of several fish, the nearest gets it. */
static rtk_vec3 chase(rtk_ctx *ctx, const Fish *self, const Flake *flake) {
    const rtk_vec3 offset = between(self->position, flake->position);
    const float distance = length_of(offset);
    if (distance < bite_reach)
        rtk_claim(ctx, Bite, rtk_entity_of(ctx, flake), -distance)->fish = rtk_self(ctx);
    return step(with_length_within(offset, 14, 14), self->velocity, -3);
}

static rtk_vec3 cruise(rtk_ctx *ctx, const Fish *self) {
    const rtk_vec2 whim = rtk_random_point(ctx, (rtk_box){{-5, -5}, {5, 5}});
    const float favourite_height = 5.6f - 1.5f * (float)self->species;
    const float levelling = 0.35f * (favourite_height - self->position.y) - 0.9f * self->velocity.y;
    const rtk_vec3 off_the_glass = between(self->position, inside_tank(self->position, 1.6f));

    const rtk_vec3 force = step((rtk_vec3){whim.x, levelling, whim.y}, off_the_glass, 5);
    return step(force, self->velocity, 0.35f);
}

static void swim(rtk_ctx *ctx, const Fish *self, Fish *next) {
    const Flake *flake = self->digesting ? NULL : nearest_flake(ctx, self->position);
    const rtk_vec3 wish = flake ? chase(ctx, self, flake) : cruise(ctx, self);
    const rtk_vec3 force = step(wish, schooling(ctx, self), 1);

    const rtk_vec3 velocity = step(self->velocity, force, rtk_dt(ctx));
    next->velocity = with_length_within(velocity, slowest, flake ? fastest_when_chasing : fastest);
    next->position = inside_tank(step(self->position, next->velocity, rtk_dt(ctx)), 0.3f);
    next->footprint = (rtk_vec2){next->position.x, next->position.z};

    next->stroke = fmodf(self->stroke + 6 * length_of(next->velocity) * rtk_dt(ctx), 2 * RTK_PI);
    if (self->digesting > 0) next->digesting--;
}
RTK_SYSTEM(swim, Fish);

/* Feeding. */

static void move_hand(rtk_world *world, uint32_t source, const Hand *hand) {
    if (source < RTK_MAX_PLAYERS) rtk_world_edit_global(world, Keepers)->hands[source] = *hand;
}
RTK_EVENT(move_hand, Hand);

static void sprinkle(rtk_ctx *ctx, const Keepers *self) {
    if (rtk_tick(ctx) % TICKS_PER_FLAKE != 0) return;
    for (const Hand *hand = self->hands; hand < self->hands + RTK_MAX_PLAYERS; hand++) {
        if (!hand->is_feeding) continue;
        const rtk_vec2 scatter = rtk_random_point(ctx, (rtk_box){{-0.6f, -0.6f}, {0.6f, 0.6f}});
        const rtk_vec2 spot = rtk_vec2_add(hand->footprint, scatter);
        rtk_spawn(ctx, Flake)->position = inside_tank((rtk_vec3){spot.x, WATER_HEIGHT, spot.y}, 0.3f);
    }
}
RTK_READER(sprinkle, Keepers);

static void sink(rtk_ctx *ctx, const Flake *self, Flake *next) {
    next->position.y -= sinking_speed * rtk_dt(ctx);
    if (self->position.y < 0) rtk_destroy(ctx, rtk_self(ctx));
}
RTK_SYSTEM(sink, Flake);

static void flake_bitten(rtk_ctx *ctx, Flake *self, const Bite *bite) {
    (void)self;
    rtk_send(ctx, Meal, bite->fish)->ticks_to_digest = TICKS_TO_DIGEST;
    rtk_destroy(ctx, rtk_self(ctx));
}
RTK_HANDLER(flake_bitten, Flake, Bite);

static void fish_fed(rtk_ctx *ctx, Fish *self, const Meal *meal) {
    (void)ctx;
    self->meals++;
    self->digesting = meal->ticks_to_digest;
}
RTK_HANDLER(fish_fed, Fish, Meal);

/* The game. */

/* Each species starts in a third of the tank. */
static void spawn_fish(rtk_world *world, uint32_t species, rtk_rng *rng) {
    const float middle = 4.5f * ((float)species - 1);
    Fish *fish = rtk_world_spawn(world, Fish, NULL);
    fish->species = species;
    fish->footprint = rtk_rng_point(rng, (rtk_box){{middle - 2, -2.5f}, {middle + 2, 2.5f}});
    fish->position = (rtk_vec3){fish->footprint.x, rtk_rng_float(rng, 2, 6), fish->footprint.y};
    fish->velocity = (rtk_vec3){slowest, 0, rtk_rng_float(rng, -1, 1)};
    fish->stroke = rtk_rng_float(rng, 0, 2 * RTK_PI);
}

static void setup(rtk_world *world, void *user) {
    const aquarium_settings *settings = user;
    rtk_world_add_kind(world, Fish);
    rtk_world_add_grid(world, Fish, footprint, sight);
    rtk_world_keep_previous(world, Fish);
    rtk_world_add_kind(world, Flake);
    rtk_world_set_maximum(world, Flake, MOST_FLAKES);
    rtk_world_add_global(world, Keepers);

    rtk_world_add_system(world, "live", swim);
    rtk_world_add_system(world, "live", sink);
    rtk_world_add_system(world, "live", sprinkle);
    rtk_world_add_handler(world, flake_bitten);
    rtk_world_add_handler(world, fish_fed);
    rtk_world_add_event(world, move_hand);

    rtk_rng rng = rtk_world_rng(world, 0);
    for (int64_t i = 0; i < settings->fish_count; i++) spawn_fish(world, (uint32_t)(i % SPECIES_COUNT), &rng);
}

/* Every five seconds, feeds at a new spot for one. */
static void autoplay(uint64_t seed, uint32_t source, int64_t tick, void *input) {
    enum { PERIOD = 300, FEEDING_TICKS = 60 };
    rtk_rng rng = rtk_rng_split(rtk_rng_split(seed, source), (uint64_t)(tick / PERIOD));
    if (tick % PERIOD < FEEDING_TICKS) *(Hand *)input = (Hand){rtk_rng_point(&rng, floor_plan), true};
}

rtk_player_desc aquarium_game(aquarium_settings *settings) {
    return (rtk_player_desc){.name = "aquarium",
                             .user = settings,
                             .setup = setup,
                             .bounds = floor_plan,
                             .held_input = &Hand_type,
                             .autoplay = autoplay};
}
