/* Fire passes from a cell to its neighbours, faster downwind and through dense forest. Cinders carry it over
 * lakes and rock.
 *
 * Only cells at a front draw random numbers, read the wind or make requests. All the others sleep, so a tick
 * costs as much as the fire is long, however large the land is. */
#include "rules.h"

/* A cinder's message to the cell that it lands on. */
typedef struct {
    uint8_t heat;
} Ember;

RTK_ENUM(Cover, WATER, SAND, ROCK, PLANTS, FLAMES, ASH, SOIL);
RTK_TYPE(Cell, RTK_NAMED(cover, Cover), fuel, heat, light);
RTK_TYPE(Cinder, position, velocity, life);
RTK_TYPE(Land, width, height, plants);
RTK_TYPE(Wind, angle, turn, velocity);
RTK_TYPE(Tally, burning);
RTK_TYPE(Toll, burnt, lit_by_cinders);
RTK_TYPE(Torch, place, is_lit);
RTK_TYPE(Ember, heat);

enum { FIRST_HEAT = 120, HEATING = 24, BURN_RATE = 8, DENSE_FUEL = 150, TORCH_REACH = 3 };
static const float cinder_speed = 75; /* in cells a second, in the strongest wind */

static void ignite(Cell *cell, uint8_t heat) {
    cell->cover = FLAMES;
    cell->heat = heat;
}

/* Cells. */

static bool catches_fire(rtk_ctx *ctx, const Cell *self) {
    int32_t flames = 0;
    rtk_vec2 spread = {0, 0}; /* the way in which they would pass to this cell */
    for (int32_t y = -1; y <= 1; y++) {
        for (int32_t x = -1; x <= 1; x++) {
            if (rtk_neighbour(ctx, Cell, x, y)->cover != FLAMES) continue;
            flames++;
            spread = rtk_vec2_sub(spread, (rtk_vec2){(float)x, (float)y});
        }
    }
    if (!flames) return false; /* before the wind is read, so that the cell can sleep */

    const float exposure = (float)flames + 1.2f * rtk_vec2_dot(spread, rtk_global(ctx, Wind)->velocity);
    return rtk_chance(ctx, exposure * (0.02f + 0.00023f * (float)self->fuel));
}

static void blaze(rtk_ctx *ctx, const Cell *self, Cell *next) {
    next->heat = self->heat > UINT8_MAX - HEATING ? UINT8_MAX : (uint8_t)(self->heat + HEATING);
    next->fuel = self->fuel > BURN_RATE ? (uint8_t)(self->fuel - BURN_RATE) : 0;
    rtk_total_add(ctx, Tally, burning, 1);
    if (!self->fuel) {
        next->cover = ASH;
        rtk_total_add(ctx, Toll, burnt, 1);
    }

    if (self->fuel < DENSE_FUEL || !rtk_chance(ctx, 0.006f)) return;
    const rtk_coordinates here = rtk_here(ctx);
    Cinder *cinder = rtk_spawn(ctx, Cinder);
    cinder->position = (rtk_vec2){(float)here.x + 0.5f, (float)here.y + 0.5f};
    cinder->velocity = rtk_vec2_scale(rtk_random_direction(ctx), cinder_speed / 2);
    cinder->life = rtk_random_int(ctx, CINDER_LIFE / 4, CINDER_LIFE);
}

static void burn(rtk_ctx *ctx, const Cell *self, Cell *next) {
    if (self->cover == PLANTS && catches_fire(ctx, self))
        ignite(next, FIRST_HEAT);
    else if (self->cover == FLAMES)
        blaze(ctx, self, next);
    else if (self->heat) /* ash cools quickly at first, and then glows for a while */
        next->heat = (uint8_t)(self->heat - 1 - self->heat / 40);
}
RTK_SYSTEM(burn, Cell);

/* Most embers go out. Several may land on a cell in one tick. */
static void kindle(rtk_ctx *ctx, Cell *self, const Ember *ember) {
    if (self->cover != PLANTS || !rtk_chance(ctx, 0.04f)) return;
    ignite(self, ember->heat);
    rtk_total_add(ctx, Toll, lit_by_cinders, 1);
}
RTK_HANDLER(kindle, Cell, Ember);

/* The air. */

static bool is_on_land(const Land *land, rtk_vec2 position) {
    return position.x >= 0 && position.x < (float)land->width && position.y >= 0 &&
           position.y < (float)land->height;
}

static void drift(rtk_ctx *ctx, const Cinder *self, Cinder *next) {
    const rtk_vec2 air = rtk_vec2_step(rtk_global(ctx, Wind)->velocity, rtk_random_direction(ctx), 1.5f);
    next->velocity = rtk_vec2_lerp(self->velocity, rtk_vec2_scale(air, cinder_speed), 0.08f);
    next->position = rtk_vec2_step(self->position, next->velocity, rtk_dt(ctx));
    next->life--;

    const bool is_lost = !is_on_land(rtk_global(ctx, Land), self->position);
    if (self->life > 0 && !is_lost) return;
    rtk_destroy(ctx, rtk_self(ctx));

    const int32_t x = rtk_to_int(self->position.x), y = rtk_to_int(self->position.y);
    if (!is_lost && rtk_cell(ctx, Cell, x, y)->cover == PLANTS)
        rtk_send(ctx, Ember, rtk_cell_entity(ctx, Cell, x, y))->heat = FIRST_HEAT;
}
RTK_SYSTEM(drift, Cinder);

/* The wind veers at random, and gusts every few seconds. */
static void blow(rtk_ctx *ctx, const Wind *self, Wind *next) {
    next->turn = 0.995f * self->turn + rtk_random(ctx, -0.012f, 0.012f);
    next->angle = self->angle + next->turn * rtk_dt(ctx);
    const float strength = 0.7f + 0.2f * rtk_sin((float)rtk_tick(ctx) / 70);
    next->velocity = rtk_vec2_scale(rtk_vec2_from_angle(next->angle), strength);
}
RTK_SYSTEM(blow, Wind);

/* Players. */

static void set_alight(rtk_world *world, int32_t x, int32_t y) {
    for (int32_t down = -TORCH_REACH; down <= TORCH_REACH; down++) {
        for (int32_t across = -TORCH_REACH; across <= TORCH_REACH; across++) {
            Cell *cell = rtk_world_edit_cell(world, Cell, x + across, y + down);
            if (cell->cover == PLANTS && across * across + down * down <= TORCH_REACH * TORCH_REACH)
                ignite(cell, FIRST_HEAT);
        }
    }
}

static void light_fire(rtk_world *world, uint32_t source, const Torch *torch) {
    (void)source;
    const Land *land = rtk_world_global(world, Land);
    const rtk_vec2 at = {torch->place.x * (float)land->width, torch->place.y * (float)land->height};
    if (torch->is_lit && is_on_land(land, at)) set_alight(world, rtk_to_int(at.x), rtk_to_int(at.y));
}
RTK_EVENT(light_fire, Torch);

/* Makes the terrain, and lets lightning strike the dense forest that is nearest to a point upwind. */
static void populate(rtk_world *world, Land land) {
    rtk_rng rng = rtk_world_rng(world, 0);
    const float angle = rtk_rng_float(&rng, -0.5f, 0.5f);
    const rtk_vec2 aim = {(float)land.width / 4, (float)land.height / 2};
    rtk_vec2 strike = {0, 0};
    for (int32_t y = 0; y < land.height; y++) {
        for (int32_t x = 0; x < land.width; x++) {
            const Cell cell = terrain_at(rng, land.width, x, y);
            *rtk_world_edit_cell(world, Cell, x, y) = cell;
            land.plants += cell.cover == PLANTS;

            const rtk_vec2 at = {(float)x, (float)y};
            if (cell.fuel == UINT8_MAX && rtk_vec2_distance(at, aim) < rtk_vec2_distance(strike, aim))
                strike = at;
        }
    }

    *rtk_world_edit_global(world, Land) = land;
    rtk_world_edit_global(world, Wind)->angle = angle;
    set_alight(world, rtk_to_int(strike.x), rtk_to_int(strike.y));
}

static void set_up_landscape(rtk_world *world, int32_t width) {
    const Land land = {.width = width, .height = width * 9 / 16};
    rtk_world_add_lattice(
        world, Cell, &(rtk_lattice_desc){.width = (uint32_t)land.width, .height = (uint32_t)land.height});
    rtk_world_add_kind(world, Cinder);
    rtk_world_keep_previous(world, Cinder);
    rtk_world_add_global(world, Land);
    rtk_world_add_global(world, Wind);
    rtk_world_add_global(world, Toll);
    rtk_world_add_total(world, "burn", Tally);

    rtk_world_add_system(world, "burn", burn);
    rtk_world_add_system(world, "burn", drift);
    rtk_world_add_system(world, "burn", blow);
    rtk_world_add_handler(world, kindle);
    populate(world, land);
}

static void setup(rtk_world *world, void *user) {
    const FireSettings *settings = user;
    const int32_t width = (int32_t)settings->width;
    if (settings->density >= 0)
        set_up_classic(world, width ? width : CLASSIC_WIDTH, settings->density);
    else
        set_up_landscape(world, width ? width : DEFAULT_WIDTH);
    rtk_world_add_event(world, light_fire);
}

/* Every two seconds, puts the torch to a random place. */
static void autoplay(uint64_t seed, uint32_t player, int64_t tick, void *input) {
    enum { PAUSE = 120, TOUCH = 10 };
    if (tick % PAUSE != TOUCH) return;
    rtk_rng rng = rtk_rng_split(rtk_rng_split(seed, player), (uint64_t)tick);
    *(Torch *)input = (Torch){rtk_rng_point(&rng, (rtk_box){{0, 0}, {1, 1}}), true};
}

rtk_app_desc fire_game(FireSettings *settings) {
    return (rtk_app_desc){
        .name = "fire", .user = settings, .setup = setup, .held_input = &Torch_type, .autoplay = autoplay};
}
