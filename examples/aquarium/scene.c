/* Every shape is made afresh in each frame from a few sines. None of this is part of the rules, so it may use
 * libm and cglm freely. */
#include "scene.h"

#include "renderer.h"

static const float half_width = TANK_HALF_WIDTH, half_depth = TANK_HALF_DEPTH, water_height = WATER_HEIGHT;
static const rtk_box planted_area = {{-7.2f, -3.3f}, {7.2f, 3.2f}};

/* Shapes. */

static vertex unlit(float x, float y, float z, rtk_color color) {
    return (vertex){{x, y, z}, {0, 0, 0}, color};
}

static void draw_quad(vertex a, vertex b, vertex c, vertex d) {
    renderer_triangle(a, b, c);
    renderer_triangle(a, c, d);
}

/* Joins two rings of `count` vertices. */
static void draw_band(const vertex *first, const vertex *second, int count) {
    for (int i = 0; i < count; i++)
        draw_quad(first[i], first[(i + 1) % count], second[(i + 1) % count], second[i]);
}

static void draw_ball(rtk_vec3 center, float radius, float height, int sides, rtk_color color) {
    enum { MOST_SIDES = 12 };
    const int bands = sides / 2;
    vertex rings[2][MOST_SIDES];
    for (int ring = 0; ring <= bands; ring++) {
        const float latitude = RTK_PI * (float)ring / (float)bands;
        for (int side = 0; side < sides; side++) {
            const float longitude = 2 * RTK_PI * (float)side / (float)sides;
            const float x = sinf(latitude) * cosf(longitude), y = cosf(latitude),
                        z = sinf(latitude) * sinf(longitude);
            rings[ring % 2][side] = (vertex){
                {center.x + radius * x, center.y + height * y, center.z + radius * z}, {x, y, z}, color};
        }
        if (ring > 0) draw_band(rings[0], rings[1], sides);
    }
}

/* Fish. */

typedef struct {
    float length, height;
    rtk_color back, belly, fins;
} species_look;

static const species_look looks[SPECIES_COUNT] = {{0.72f, 0.11f, 0x3fa9e8ff, 0xf2fbffff, 0xd6f2ffff},
                                                  {0.62f, 0.19f, 0x3446e8ff, 0x5f9bffff, 0xffe23fff},
                                                  {0.66f, 0.15f, 0xff5a14ff, 0xffa040ff, 0xffe9d0ff}};

typedef struct {
    const species_look *look;
    vec3 center, forward, up, side;
    float stroke;
    float size; /* from 0 at a wall to 1, so that a fish does not pop from one side to the other */
} fish_pose;

static fish_pose pose_of(const rtk_world *world, const Fish *fish, const Fish *before, float fraction) {
    const rtk_vec3 move = rtk_world_offset(world, before->position, fish->position);
    const rtk_vec3 center = rtk_vec3_step(before->position, move, fraction);
    const float to_wall = rtk_minf(half_width - fabsf(center.x), half_depth - fabsf(center.z));
    fish_pose pose = {.look = &looks[fish->species % SPECIES_COUNT],
                      .center = {center.x, center.y, center.z},
                      .size = rtk_clamp(to_wall / 0.4f, 0, 1),
                      .forward = {fish->velocity.x, fish->velocity.y, fish->velocity.z},
                      .stroke = fish->stroke};
    glm_vec3_normalize(pose.forward);
    glm_vec3_crossn(pose.forward, GLM_YUP, pose.side);
    glm_vec3_cross(pose.side, pose.forward, pose.up);
    return pose;
}

/* `along` runs from 0 at the nose to 1 at the tip of the tail, and the other two are in heights of the body.
 * A wave travels down the spine. */
static vertex on_fish(fish_pose *pose, float along, float up, float side, rtk_color color) {
    const float length = pose->size * pose->look->length, height = pose->size * pose->look->height;
    const float bend = 0.13f * along * along * sinf(pose->stroke - 4 * along) * length;
    vertex point = {.color = color};
    glm_vec3_copy(pose->center, point.position);
    glm_vec3_muladds(pose->forward, (0.4f - along) * length, point.position);
    glm_vec3_muladds(pose->up, up * height, point.position);
    glm_vec3_muladds(pose->side, side * height + bend, point.position);

    glm_vec3_scale(pose->up, up + 0.01f, point.normal);
    glm_vec3_muladds(pose->side, 2 * side, point.normal);
    return point;
}

static void draw_body(fish_pose *pose) {
    enum { RINGS = 6, SIDES = 4 };
    static const float along[RINGS] = {0, 0.08f, 0.24f, 0.42f, 0.62f, 0.8f};
    static const float girth[RINGS] = {0.05f, 0.55f, 0.97f, 1, 0.62f, 0.18f};
    static const rtk_vec2 outline[SIDES] = {{0, 1}, {0.5f, 0}, {0, -1}, {-0.5f, 0}};

    vertex rings[RINGS][SIDES];
    for (int ring = 0; ring < RINGS; ring++) {
        for (int side = 0; side < SIDES; side++) {
            const rtk_vec2 offset = rtk_vec2_scale(outline[side], girth[ring]);
            const rtk_color color =
                rtk_color_mix(pose->look->back, pose->look->belly, 0.4f - 0.6f * outline[side].y);
            rings[ring][side] = on_fish(pose, along[ring], offset.y, offset.x, color);
        }
        if (ring > 0) draw_band(rings[ring - 1], rings[ring], SIDES);
    }
}

static void draw_fish(fish_pose pose) {
    const rtk_color back = pose.look->back, fins = pose.look->fins, black = 0x05080cff;
    draw_body(&pose);
    draw_quad(on_fish(&pose, 0.74f, 0, 0, back), on_fish(&pose, 1.04f, 1, 0, fins),
              on_fish(&pose, 0.93f, 0, 0, fins), on_fish(&pose, 1.04f, -1, 0, fins));
    renderer_triangle(on_fish(&pose, 0.24f, 0.9f, 0, back), on_fish(&pose, 0.54f, 1.5f, 0, fins),
                      on_fish(&pose, 0.64f, 0.5f, 0, back));

    for (int eye = 0; eye < 2; eye++) {
        const float side = eye ? 0.34f : -0.34f;
        renderer_triangle(on_fish(&pose, 0.08f, 0.12f, side, black),
                          on_fish(&pose, 0.13f, 0.38f, side, black),
                          on_fish(&pose, 0.15f, 0.08f, 1.15f * side, black));
    }
}

/* The bottom of the tank. */

static float sand_height(float x, float z) {
    return 0.12f * sinf(0.8f * x + 0.5f * z) + 0.08f * sinf(1.3f * z - 0.4f * x);
}

static vertex on_sand(int x, int z) {
    const float height = sand_height((float)x, (float)z);
    const rtk_color color = rtk_color_mix(0x9c8f68ff, 0xe0cf9cff, 0.5f + 2.5f * height);
    return (vertex){{(float)x, height, (float)z}, {0, 1, 0}, color};
}

static void draw_sand(void) {
    for (int x = -TANK_HALF_WIDTH; x < TANK_HALF_WIDTH; x++)
        for (int z = -TANK_HALF_DEPTH; z < TANK_HALF_DEPTH; z++)
            draw_quad(on_sand(x, z), on_sand(x + 1, z), on_sand(x + 1, z + 1), on_sand(x, z + 1));
}

static void draw_rocks(void) {
    rtk_rng rng = 11;
    for (int i = 0; i < 26; i++) {
        const rtk_vec2 spot = rtk_rng_point(&rng, planted_area);
        const float radius = i < 7 ? rtk_rng_float(&rng, 0.45f, 0.8f) : rtk_rng_float(&rng, 0.12f, 0.3f);
        const rtk_color color = rtk_color_mix(0x4d5866ff, 0x93897fff, rtk_rng_float(&rng, 0, 1));
        draw_ball((rtk_vec3){spot.x, 0.25f * radius, spot.y}, radius, 0.7f * radius, 10, color);
    }
}

static void draw_blade(rtk_vec2 root, float height, float phase, rtk_color tip_color) {
    enum { JOINTS = 9 };
    vertex edges[JOINTS][2];
    for (int joint = 0; joint < JOINTS; joint++) {
        const float along = (float)joint / (JOINTS - 1);
        const float x = root.x + 0.12f * height * along * sinf(phase - 3 * along), y = height * along - 0.2f;
        const float width = 0.15f * sinf(RTK_PI * (0.15f + 0.85f * along));
        const rtk_vec2 across = rtk_vec2_scale(rtk_vec2_from_angle(7 * root.x + 2 * along), width);
        const rtk_color color = rtk_color_mix(0x0f4a30ff, tip_color, along);

        edges[joint][0] = (vertex){{x - across.x, y, root.y - across.y}, {0, 0.2f, 1}, color};
        edges[joint][1] = (vertex){{x + across.x, y, root.y + across.y}, {0, 0.2f, 1}, color};
        if (joint > 0) draw_quad(edges[joint - 1][0], edges[joint - 1][1], edges[joint][1], edges[joint][0]);
    }
}

/* It grows in clumps, which are taller at the back. */
static void draw_weed(float seconds) {
    rtk_rng rng = 5;
    for (int clump = 0; clump < 14; clump++) {
        const rtk_vec2 center = rtk_rng_point(&rng, planted_area);
        const rtk_color color =
            clump % 5 == 4 ? 0xb65a9cff : rtk_color_mix(0x3fc46aff, 0xa8dc58ff, (float)(clump % 3) / 2);
        for (int blade = 0; blade < 7; blade++) {
            const rtk_vec2 root =
                rtk_vec2_add(center, rtk_rng_point(&rng, (rtk_box){{-0.4f, -0.4f}, {0.4f, 0.4f}}));
            const float height = rtk_rng_float(&rng, 0.55f, 1) * (3.6f - 0.7f * center.y);
            draw_blade(root, height, 0.9f * seconds + 2 * root.x, color);
        }
    }
}

/* The glass and the water. */

/* The far walls give the water its colour, and the near ones are clear. The sand stands on a dark base. */
static void draw_walls(const float eye[3]) {
    const rtk_vec2 corners[] = {{-half_width, -half_depth},
                                {half_width, -half_depth},
                                {half_width, half_depth},
                                {-half_width, half_depth}};
    for (int i = 0; i < 4; i++) {
        const rtk_vec2 from = corners[i], to = corners[(i + 1) % 4], middle = rtk_vec2_lerp(from, to, 0.5f);
        draw_quad(unlit(from.x, -0.9f, from.y, 0x0a0f18ff), unlit(to.x, -0.9f, to.y, 0x0a0f18ff),
                  unlit(to.x, 0.2f, to.y, 0x1c2836ff), unlit(from.x, 0.2f, from.y, 0x1c2836ff));

        const bool is_near = rtk_vec2_dot(middle, rtk_vec2_sub((rtk_vec2){eye[0], eye[2]}, middle)) > 0;
        if (is_near) continue;
        const rtk_color deep = i % 2 ? 0x052b44ff : 0x06324eff, shallow = i % 2 ? 0x12769aff : 0x1684a8ff;
        draw_quad(unlit(from.x, 0.2f, from.y, deep), unlit(to.x, 0.2f, to.y, deep),
                  unlit(to.x, water_height, to.y, shallow), unlit(from.x, water_height, from.y, shallow));
    }
}

static void draw_light_shafts(float seconds) {
    const rtk_color clear = 0xc8f4ff00;
    for (int i = 0; i < 6; i++) {
        const float x = 2.3f * (float)i - 4.8f + 0.4f * sinf(0.3f * seconds + (float)i),
                    z = 2.5f * sinf(2.4f * (float)i);
        const rtk_color bright =
            rtk_color_fade(clear | 0xff, 0.15f + 0.07f * sinf(0.7f * seconds + 2 * (float)i));
        const vertex top = unlit(x, water_height, z, bright), bottom = unlit(x - 2, 0.5f, z, clear);
        renderer_triangle(unlit(x - 0.8f, water_height, z, clear), top, bottom);
        renderer_triangle(unlit(x + 0.8f, water_height, z, clear), top, bottom);
    }
}

static void draw_bubbles(float seconds) {
    rtk_rng rng = 3;
    for (int i = 0; i < 36; i++) {
        const float y = fmodf(rtk_rng_float(&rng, 0, water_height) + 1.7f * seconds, water_height);
        const float radius = rtk_rng_float(&rng, 0.03f, 0.08f);
        const rtk_vec2 drift = rtk_vec2_scale(rtk_vec2_from_angle(2 * y + (float)i), 0.05f * y);
        draw_ball((rtk_vec3){6.3f + drift.x, y, drift.y - 2.4f}, radius, radius, 6, 0xffffff70);
    }
}

/* From below it is a mirror, and from above it is nearly clear. */
static void draw_surface(const float eye[3]) {
    const bool is_seen_from_below = eye[1] < water_height;
    const rtk_color back = is_seen_from_below ? 0x2a9fc4ff : 0x9fe8ff50;
    const rtk_color front = is_seen_from_below ? 0x7fdcf0ff : 0x9fe8ff28;
    draw_quad(unlit(-half_width, water_height, -half_depth, back),
              unlit(half_width, water_height, -half_depth, back),
              unlit(half_width, water_height, half_depth, front),
              unlit(-half_width, water_height, half_depth, front));
}

void draw_scene(rtk_world *world, float fraction, float seconds, const float eye[3]) {
    const Fish *fish = rtk_world_rows(world, Fish), *before = rtk_world_previous(world, Fish);
    for (uint32_t i = 0; i < rtk_world_count(world, Fish); i++)
        draw_fish(pose_of(world, &fish[i], &before[i], fraction));
    RTK_WORLD_EACH (world, Flake, flake) draw_ball(flake->position, 0.09f, 0.05f, 4, 0xfff3b0ff);
    draw_weed(seconds);
    draw_rocks();
    draw_sand();
    draw_walls(eye);

    renderer_begin_translucent();
    draw_surface(eye);
    draw_bubbles(seconds);
    draw_light_shafts(seconds);
}
