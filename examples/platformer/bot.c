/* The bot, which plays under --autoplay and behind the title. It runs right while that is safe. Otherwise it
 * tries out jumps on a copy of its hero, and takes the one that lands furthest on. If none does, it waits. */
#include "rules.h"

enum { MAX_FOES = 8, LONGEST_FLIGHT = 110, GLANCE = 8 };

typedef struct {
    Scene scene;
    int foe_count;
    Foe foes[MAX_FOES];
} Outlook;

/* It guesses that each foe keeps its course. */
static bool meets_a_foe(const Outlook *outlook, const Body *body, int32_t ticks) {
    for (int i = 0; i < outlook->foe_count; i++) {
        Foe foe = outlook->foes[i];
        foe.body.position.x += foe.body.velocity.x * (float)ticks;
        const rtk_vec2 gap = rtk_vec2_sub(foe.body.position, body->position);
        if (fabsf(gap.x) < 16 && fabsf(gap.y) < 16 && !is_stomping(body, &foe)) return true;
    }
    return false;
}

static Command follow_plan(Hero *hero, bool jumps) {
    const bool runs = hero->bot_runs_for > 0;
    hero->bot_runs_for -= runs;
    return (Command){.run = (int8_t)runs, .jump = jumps || hero->is_jumping};
}

/* Where the hero comes to rest after running for so long, or -INFINITY if that ends badly. */
static float try_out(const Outlook *outlook, Hero hero, bool jumps, int32_t runs_for) {
    Scene scene = outlook->scene;
    hero.bot_runs_for = runs_for;
    for (int32_t tick = 1; tick < LONGEST_FLIGHT; tick++, scene.clock++) {
        steer_hero(&hero, follow_plan(&hero, jumps && tick == 1));
        move_body(&hero.body, scene);
        if (is_in_danger(&hero.body, scene) || meets_a_foe(outlook, &hero.body, tick)) break;
        if (tick > 2 * GLANCE && hero.body.is_grounded && !hero.bot_runs_for && hero.body.velocity.x == 0)
            return hero.body.position.x;
    }
    return -INFINITY;
}

Command bot_command(rtk_ctx *ctx, Hero *hero, Scene scene) {
    if (!hero->body.is_grounded) return follow_plan(hero, false);

    Outlook outlook = {.scene = scene};
    RTK_EACH_NEAR_UP_TO (ctx, Foe, foe, hero->body.position, 160, MAX_FOES)
        outlook.foes[outlook.foe_count++] = *foe;

    const float here = hero->body.position.x;
    hero->bot_runs_for = GLANCE;
    if (try_out(&outlook, *hero, false, GLANCE) > here + GLANCE) return follow_plan(hero, false);

    /* A move must gain ground, unless standing still is deadly. */
    float best = try_out(&outlook, *hero, false, 0) + 2 * TILE;
    bool best_jumps = false;
    int32_t best_run = 0;
    for (int jumps = 0; jumps < 2; jumps++)
        for (int32_t run = 0; run <= 72; run += 6) {
            const float reach = try_out(&outlook, *hero, jumps, run);
            if (reach <= best) continue;
            best = reach;
            best_jumps = jumps;
            best_run = run;
        }
    hero->bot_runs_for = best_run;
    return follow_plan(hero, best_jumps);
}
