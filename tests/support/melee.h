/* A world that uses every request at once: two kinds that breed, die, edit parts, add up floats,
 * and message and claim one another and one global. */
#ifndef RETICK_TESTS_MELEE_H
#define RETICK_TESTS_MELEE_H

#include <retick/retick.h>

typedef struct {
    rtk_vec2 position;
    rtk_entity child;
    float spin;
    uint32_t memory;
} Red, Blue;
typedef struct {
    uint32_t scars[8];
} Hide;
typedef struct {
    uint64_t heard;
    float energy;
} Judge;
typedef struct {
    uint32_t word;
} Shout, Lunge, Clang;

RTK_TYPE(Red, position, child, spin, memory);
RTK_TYPE(Blue, position, child, spin, memory);
RTK_TYPE(Hide, scars);
RTK_TYPE(Judge, heard, energy);
RTK_TYPE(Shout, word);
RTK_TYPE(Lunge, word);
RTK_TYPE(Clang, word);

static const rtk_box melee_box = {{0, 0}, {40, 40}};

static void melee_move(rtk_ctx *ctx, const Red *self, Red *next) {
    const float angle = rtk_vec2_angle(self->position) + self->spin;
    next->position =
        rtk_box_clamp(melee_box, rtk_vec2_step(self->position, rtk_vec2_from_angle(angle), 0.3f));
    next->spin +=
        rtk_pow(1.5f, rtk_sin(angle)) * rtk_log(2 + self->position.x) * rtk_exp(rtk_random(ctx, -4, -2));
    rtk_total_add(ctx, Judge, energy, rtk_sin(self->spin));
    if (rtk_chance(ctx, 0.1f)) rtk_send(ctx, Shout, rtk_global_entity(ctx, Judge))->word = self->memory;
}

static void red_acts(rtk_ctx *ctx, const Red *self, Red *next) {
    melee_move(ctx, self, next);
    RTK_EACH_NEAR_UP_TO (ctx, Blue, blue, self->position, 1, 3)
        rtk_claim(ctx, Lunge, rtk_entity_of(ctx, blue), blue->spin)->word = rtk_self(ctx).index;
    if (rtk_count(ctx, Blue) < rtk_count(ctx, Red) && rtk_chance(ctx, 0.2f))
        rtk_spawn_linked(ctx, Blue, &next->child)->position = rtk_random_point(ctx, melee_box);
}
RTK_SYSTEM(red_acts, Red);

static void blue_acts(rtk_ctx *ctx, const Blue *self, Blue *next) {
    melee_move(ctx, self, next);
    const Red *red = rtk_nearest(ctx, Red, self->position, 3);
    rtk_send(ctx, Shout, rtk_entity_of(ctx, red))->word = self->memory + 1;
}
RTK_SYSTEM(blue_acts, Blue);

static void red_hears(rtk_ctx *ctx, Red *self, const Shout *shout) {
    self->memory = self->memory * 31 + shout->word;
    rtk_edit(ctx, Hide)->scars[self->memory % 8]++;
    if (!rtk_chance(ctx, 0.03f)) return;
    rtk_destroy(ctx, rtk_self(ctx));
    rtk_destroy(ctx, self->child);
    rtk_spawn(ctx, Red)->position = rtk_random_point(ctx, melee_box);
}
RTK_HANDLER(red_hears, Red, Shout);

static void blue_is_hit(rtk_ctx *ctx, Blue *self, const Lunge *lunge) {
    self->memory ^= lunge->word;
    if (!rtk_chance(ctx, 0.05f)) return;
    rtk_destroy(ctx, rtk_self(ctx));
    rtk_send(ctx, Shout, rtk_global_entity(ctx, Judge))->word = self->memory;
    rtk_emit(ctx, Clang)->word = self->memory;
}
RTK_HANDLER(blue_is_hit, Blue, Lunge);

static void judge_hears(rtk_ctx *ctx, Judge *self, const Shout *shout) {
    (void)ctx;
    self->heard = rtk_rng_split(self->heard, shout->word);
}
RTK_HANDLER(judge_hears, Judge, Shout);

/* `user` points to the number of reds, an int64_t. The world's bounds should be melee_box. */
static void melee_setup(rtk_world *world, void *user) {
    rtk_world_add_global(world, Judge);
    rtk_world_add_kind(world, Red);
    rtk_world_add_kind(world, Blue);
    rtk_world_add_part(world, Red, Hide);
    rtk_world_add_effect(world, Clang);
    rtk_world_add_grid(world, Red, position, 2);
    rtk_world_add_grid(world, Blue, position, 1);
    rtk_world_keep_previous(world, Blue);
    rtk_world_add_system(world, "fight", red_acts);
    rtk_world_add_system(world, "fight", blue_acts);
    rtk_world_add_handler(world, red_hears);
    rtk_world_add_handler(world, blue_is_hit);
    rtk_world_add_handler(world, judge_hears);
    rtk_rng rng = rtk_world_rng(world, 0);
    for (int64_t i = 0; i < *(const int64_t *)user; i++)
        rtk_world_spawn(world, Red, NULL)->position = rtk_rng_point(&rng, melee_box);
}

#endif
