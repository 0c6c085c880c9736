/* What there is to knock down: a pyramid, a seesaw, three chains, and a bridge under a shower of pebbles. */
#include "engine.h"

static cpBody *add_box(rtk_world *world, Material material, float x, float y, float width, float height) {
    return add_body(world, (Body){.material = material, .half = {width / 2, height / 2}, .position = {x, y}});
}

/* With no `other`, the body is nailed to the background. */
static void hinge(rtk_world *world, cpBody *body, cpBody *other, float x, float y) {
    cpSpace *space = cpBodyGetSpace(body);
    if (!other) rtk_world_spawn(world, Nail, NULL)->position = rtk_vec2_make(x, y);
    cpConstraint *joint = cpPivotJointNew(body, other ? other : cpSpaceGetStaticBody(space), cpv(x, y));
    cpConstraintSetCollideBodies(cpSpaceAddConstraint(space, joint), false);
}

/* A row of hinged pieces that goes right from a nail, or left if `length` is negative. Gives the last. */
static cpBody *add_links(rtk_world *world, Material material, rtk_vec2 nail, int count, float length) {
    cpBody *last = NULL;
    for (int i = 0; i < count; i++) {
        const float x = nail.x + (float)i * length;
        cpBody *link =
            add_box(world, material, x + length / 2, nail.y, fabsf(length), material == WOOD ? 1.4f : 0.7f);
        hinge(world, link, last, x, nail.y);
        last = link;
    }
    return last;
}

/* It begins level, and so swings. */
static void add_chain(rtk_world *world, rtk_vec2 nail, int count, float length) {
    const rtk_vec2 end = {nail.x + (float)count * length, nail.y};
    cpBody *last = add_links(world, IRON, nail, count, length);
    hinge(world, add_body(world, (Body){.material = IRON, .radius = 1.8f, .position = end}), last, end.x,
          end.y);
}

static void add_machines(rtk_world *world) {
    add_box(world, STONE, YARD_WIDTH / 2.0f, GROUND + 20, YARD_WIDTH + 80, 40);
    add_box(world, STONE, -19, -100, 40, 400);
    add_box(world, STONE, YARD_WIDTH + 19, -100, 40, 400);

    hinge(world, add_box(world, WOOD, 19, 76, 30, 1.2f), NULL, 19, 76);
    add_box(world, STONE, 19, 80.5f, 1.6f, 5);

    add_chain(world, rtk_vec2_make(40, 3), 12, -2.4f);
    add_chain(world, rtk_vec2_make(64, 7), 7, -2.4f);
    add_chain(world, rtk_vec2_make(92, 3), 10, -2.4f);

    hinge(world, add_links(world, WOOD, rtk_vec2_make(100, 52), 16, 3), NULL, 148, 52);
    add_box(world, STONE, 97.8f, 52.8f, 4, 3);
    add_box(world, STONE, 150.2f, 52.8f, 4, 3);
}

/* The highest that has at most so many crates, and fits. */
static void add_pyramid(rtk_world *world, uint32_t most) {
    const float side = 2.1f, pitch = 2.25f;
    uint32_t rows = 0;
    while (rows < 23 && (rows + 1) * (rows + 2) / 2 <= most) rows++;

    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t i = 0; i < rows - row; i++) {
            const float x = 66 + pitch * ((float)i - (float)(rows - row - 1) / 2);
            add_body(world, (Body){.material = CRATE,
                                   .half = {side / 2, side / 2},
                                   .tint = (float)row / (float)rows,
                                   .position = {x, GROUND - side * ((float)row + 0.5f)}});
        }
}

/* Most fall on the bridge, and some on one end of the seesaw. */
static void add_pebbles(rtk_world *world, uint32_t count) {
    enum { ROW = 25, OVER_SEESAW = 3 };
    rtk_rng rng = rtk_world_rng(world, 0);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t column = i % ROW, row = i / ROW;
        const float x =
            (column < OVER_SEESAW ? 6.0f : 96.0f) + 2.1f * (float)column + rtk_rng_float(&rng, -0.1f, 0.1f);
        add_body(world, (Body){.material = PEBBLE,
                               .radius = rtk_rng_float(&rng, 0.55f, 0.9f),
                               .tint = (float)i / (float)count,
                               .position = {x, 48 - 1.9f * (float)row}});
    }
}

void build_yard(rtk_world *world, uint32_t bodies) {
    add_machines(world);
    add_pyramid(world, (bodies - rtk_world_count(world, Body)) / 3);
    add_pebbles(world, bodies - rtk_world_count(world, Body));
}
