/* Prints a hash for each example's world, for one with every request, and for rotating bodies.
 * run.sh builds it for many targets, and all must print the same. */
#include "../support/melee.h"
#include "boids/rules.h"
#include "pasture/rules.h"
#include "pong/rules.h"
#include "swarm/rules.h"

#include <stdio.h>

typedef struct {
    rtk_vec2 position, velocity;
    float angle;
} Spinner;
RTK_TYPE(Spinner, position, velocity, angle);

/* Chaotic, so that one wrong bit grows. */
static void spin(rtk_ctx *ctx, const Spinner *self, Spinner *next) {
    next->angle =
        self->angle + rtk_vec2_angle(self->velocity) * 3 + rtk_log(1 + rtk_vec2_length(self->position));
    const float pull =
        rtk_pow(1 + rtk_vec2_dot(self->position, self->position), -0.3f) * rtk_exp(rtk_cos(self->angle));
    next->velocity = rtk_vec2_step(rtk_vec2_rotate(self->velocity, rtk_sin(self->angle)), self->position,
                                   -pull * rtk_dt(ctx));
    next->position = rtk_vec2_step(self->position, next->velocity, rtk_dt(ctx));
}
RTK_SYSTEM(spin, Spinner);

static void spinner_setup(rtk_world *world, void *user) {
    (void)user;
    rtk_world_add_kind(world, Spinner);
    rtk_world_add_system(world, "spin", spin);
    for (int i = 1; i <= 40; i++)
        *rtk_world_spawn(world, Spinner, NULL) = (Spinner){{(float)i, 1}, {0, 2}, (float)(i * i * i)};
}

static int run(rtk_app_desc game, char *ticks, char *seek) {
    char *argv[] = {"hashes", "--headless", "--ticks", ticks, "--seek", seek, "--autoplay", NULL};
    printf("%s ", game.name);
    return rtk_app_run(&game, game.autoplay ? 7 : 6, argv);
}

int main(void) {
    int64_t boids = 12000, reds = 1500, wave = 3;
    int status = run(boids_game(&boids), "100", "97");
    status |= run(pong_game(), "10000", "9997");
    status |= run(pasture_game(), "600", "597");
    status |= run(swarm_game(&wave), "400", "397");
    status |= run((rtk_app_desc){.name = "melee", .user = &reds, .bounds = melee_box, .setup = melee_setup},
                  "100", "97");
    status |= run((rtk_app_desc){.name = "spinners", .setup = spinner_setup}, "10000", "10000");
    return status;
}
