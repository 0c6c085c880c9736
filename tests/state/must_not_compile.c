/* Each value of MISTAKE adds one misuse that must be a compile error. With none, it compiles. */
#include <retick/retick.h>

typedef struct {
    rtk_vec2 position;
    int32_t counts[2];
    const char *name;
} Thing;
typedef struct {
    int32_t value;
} Other, Untabled;
RTK_TYPE(Other, value);

#if MISTAKE == 1 /* a pointer in the state */
RTK_TYPE(Thing, position, counts, name);
#elif MISTAKE == 2 /* the wrong nested type */
RTK_TYPE(Thing, RTK_NESTED(position, Other));
#else
RTK_TYPE(Thing, position, counts);
#endif

static void update(rtk_ctx *ctx, const Thing *self, Thing *next) {
    next->position = self->position;
    rtk_total_add(ctx, Thing, counts[1], 1);
#if MISTAKE == 3 /* a write to the frozen world */
    self->position.x = 0;
#elif MISTAKE == 4
    rtk_get(ctx, Other, rtk_self(ctx))->value = 0;
#elif MISTAKE == 5
    RTK_EACH_NEAR (ctx, Thing, other, self->position, 1) other->position.x = 0;
#elif MISTAKE == 6 /* a type with no table */
    rtk_spawn(ctx, Untabled);
#elif MISTAKE == 7 /* a total of what is not a number */
    rtk_total_add(ctx, Thing, position, 1);
#elif MISTAKE == 8
    rtk_total_add(ctx, Thing, counts, 1);
#elif MISTAKE == 9 /* a link that is not a handle */
    rtk_spawn_linked(ctx, Other, &next->counts[0]);
#endif
}

#if MISTAKE == 10 /* a function that does not fit its macro */
RTK_SYSTEM(update, Other);
#elif MISTAKE == 11
RTK_HANDLER(update, Thing, Other);
#elif MISTAKE == 12
RTK_READER(update, Thing);
#else
RTK_SYSTEM(update, Thing);
#endif

void add_rules(rtk_world *world) {
#if MISTAKE == 13 /* a position that is not a vector */
    rtk_world_add_grid(world, Thing, counts, 1);
#elif MISTAKE == 14 /* a system added as a handler */
    rtk_world_add_handler(world, update);
#elif MISTAKE < 10
    rtk_world_add_system(world, "act", update);
#endif
}
