/* A world that rewinds, in the common subset of C11 and C++17. */
#include <retick/retick.h>

#include <stdio.h>

typedef struct {
    int32_t counts[2];
} Tally;
typedef struct {
    rtk_vec2 position;
    Tally tally;
} Mover;
RTK_TYPE(Tally, counts);
RTK_TYPE(Mover, position, RTK_NESTED(tally, Tally));

static void move(rtk_ctx *ctx, const Mover *self, Mover *next) {
    next->position.x = self->position.x + 1;
    RTK_EACH_NEAR (ctx, Mover, other, self->position, 1) next->tally.counts[1]++;
}
RTK_SYSTEM(move, Mover);

int main(void) {
    static rtk_world_desc world_desc;
    static rtk_timeline_desc timeline_desc;
    rtk_world *world;
    rtk_timeline *timeline = NULL;
    rtk_error error;
    world_desc.bounds.high = rtk_vec2_make(100, 100);
    bool fine = rtk_world_create(&world_desc, &world, &error);
    if (fine) {
        rtk_world_add_kind(world, Mover);
        rtk_world_add_grid(world, Mover, position, 1);
        rtk_world_add_system(world, "move", move);
        for (int i = 0; i < 3; i++) rtk_world_spawn(world, Mover, NULL);
        fine = rtk_world_start(world, &error);
        timeline_desc.sim = rtk_world_sim(world);
    }
    fine = fine && rtk_timeline_create(&timeline_desc, &timeline, &error);
    for (int i = 0; fine && i < 100; i++) fine = rtk_timeline_step(timeline, &error);
    fine = fine && rtk_timeline_seek(timeline, 40, &error);
    if (!fine) fprintf(stderr, "%s\n", error.message);
    fine = fine && rtk_world_rows(world, Mover)->position.x == 40 &&
           rtk_world_rows(world, Mover)->tally.counts[1] == 80;
    rtk_timeline_destroy(timeline);
    rtk_world_destroy(world);
    return !fine;
}
