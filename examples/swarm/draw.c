/* The picture of swarm, from back to front: the grid, the enemies, the ships, and the text. Things move in
 * straight lines within a tick, so each is drawn a little back along its velocity, with no need of the
 * previous state. */
#include "show.h"

#include <inttypes.h>

static const rtk_color seat_colors[SEATS] = {0x7dffb0ff, 0xffe066ff, 0x7fd4ffff, 0xffffffff};
static const rtk_color ink = 0xe8ecffff, faint = 0xe8ecff90, time_color = 0x6fe3ffff;
static const rtk_color breed_colors[BREED_COUNT] = {0x8a6cffe0, 0xff4f7bf0, 0xffa23eff};
static const rtk_box arena = {{0, 0}, {ARENA_WIDTH, ARENA_HEIGHT}};
static const float center = ARENA_WIDTH / 2.0f;

static rtk_color color_of(int32_t seat) { return seat_colors[(uint32_t)seat % SEATS]; }

rtk_box shaken_view(rtk_app *app) {
    rtk_rng rng = rtk_rng_split(0, (uint64_t)rtk_timeline_tick(rtk_app_timeline(app)));
    const float strength = (float)rtk_world_global(rtk_app_world(app), Game)->shake / 14;
    const rtk_vec2 jolt = rtk_rng_point(&rng, (rtk_box){{-strength, -strength}, {strength, strength}});
    return (rtk_box){jolt, rtk_vec2_add(arena.high, jolt)};
}

static void draw_dart(rtk_canvas *canvas, rtk_vec2 at, rtk_vec2 heading, float length, float width,
                      rtk_color color) {
    const rtk_vec2 wing = {-heading.y * width / 2, heading.x * width / 2};
    const rtk_vec2 tail = rtk_vec2_step(at, heading, -0.4f * length);
    rtk_canvas_triangle(canvas, rtk_vec2_step(at, heading, 0.6f * length), rtk_vec2_add(tail, wing),
                        rtk_vec2_sub(tail, wing), color);
}

static void draw_ring(rtk_canvas *canvas, rtk_vec2 at, float radius, float width, rtk_color color) {
    enum { SIDES = 48 };
    for (int i = 0; i < SIDES; i++)
        rtk_canvas_line(canvas, rtk_vec2_step(at, rtk_vec2_from_angle(2 * RTK_PI * (float)i / SIDES), radius),
                        rtk_vec2_step(at, rtk_vec2_from_angle(2 * RTK_PI * (float)(i + 1) / SIDES), radius),
                        width, color);
}

/* `lag` is how many seconds the picture is behind the state. */
static void draw_swarm(rtk_world *world, rtk_canvas *canvas, float lag) {
    RTK_WORLD_EACH (world, Enemy, enemy) {
        const rtk_vec2 at = rtk_vec2_step(enemy->position, enemy->velocity, -lag);
        const rtk_vec2 heading = rtk_vec2_unit(enemy->velocity);
        if (enemy->breed == BREED_DRIFTER)
            draw_dart(canvas, at, heading, 1.9f, 0.9f,
                      rtk_color_mix(breed_colors[BREED_DRIFTER], 0x3c8cffe0, 0.5f + heading.x / 2));
        if (enemy->breed == BREED_HUNTER) draw_dart(canvas, at, heading, 2.6f, 1, breed_colors[BREED_HUNTER]);
    }

    /* Brutes are on top of the crowd. */
    RTK_WORLD_EACH (world, Enemy, enemy) {
        if (enemy->breed != BREED_BRUTE) continue;
        const rtk_vec2 at = rtk_vec2_step(enemy->position, enemy->velocity, -lag);
        rtk_canvas_glow(canvas, at, 5, 0xffa23e60);
        draw_dart(canvas, at, rtk_vec2_unit(enemy->velocity), 4.6f, 4,
                  rtk_color_mix(ink, breed_colors[BREED_BRUTE], (float)enemy->health / 14));
    }

    RTK_WORLD_EACH (world, Spark, spark) {
        const float life = (float)spark->life / SPARK_LIFE;
        draw_dart(canvas, spark->position, rtk_vec2_unit(spark->velocity), 3.5f * life, 0.9f,
                  rtk_color_mix(breed_colors[spark->breed % BREED_COUNT], 0xfff4d6ff, life));
    }
}

static void draw_pickup(rtk_canvas *canvas, rtk_vec2 at, gift_kind gift) {
    static const rtk_color colors[GIFT_COUNT] = {0xffe066ff, 0x7dffb0ff, 0xffffffff, 0x6fe3ffff};
    const uint32_t kind = gift % GIFT_COUNT;
    rtk_canvas_glow(canvas, at, 9, rtk_color_fade(colors[kind], 0.55f));
    rtk_canvas_disc(canvas, at, 2.8f, colors[kind]);
    rtk_canvas_text(canvas, at, 5, RTK_ALIGN_CENTER, 0x0a0c1aff, "%c", "W+*<"[kind]);
}

static void draw_pickups_and_shots(rtk_world *world, rtk_canvas *canvas, float lag) {
    RTK_WORLD_EACH (world, Pickup, pickup)
        if (pickup->life > 150 || pickup->life % 16 < 10) draw_pickup(canvas, pickup->position, pickup->gift);
    RTK_WORLD_EACH (world, Bullet, bullet)
        rtk_canvas_line(canvas, rtk_vec2_step(bullet->position, bullet->velocity, -lag),
                        rtk_vec2_step(bullet->position, bullet->velocity, 0.018f - lag), 0.55f,
                        color_of(bullet->seat));

    RTK_WORLD_EACH (world, Blast, blast) {
        const float left = 1 - blast->radius / blast->reach;
        rtk_canvas_glow(canvas, blast->position, 1.3f * blast->radius,
                        rtk_color_fade(color_of(blast->seat), 0.7f * left));
        draw_ring(canvas, blast->position, blast->radius, 0.4f + 2 * left,
                  rtk_color_fade(color_of(blast->seat), 0.3f + left));
    }
}

static void draw_ships(rtk_world *world, rtk_canvas *canvas, float lag) {
    RTK_WORLD_EACH (world, Ship, ship) {
        const rtk_vec2 at = rtk_vec2_step(ship->position, ship->velocity, -lag);
        const rtk_color color = color_of(ship->seat);
        rtk_canvas_glow(canvas, at, 13, rtk_color_fade(color, 0.45f));
        draw_dart(canvas, rtk_vec2_step(at, ship->velocity, -0.05f),
                  rtk_vec2_scale(ship->velocity, -1.0f / 58), 6, 1.8f, rtk_color_fade(color, 0.45f));
        draw_dart(canvas, at, ship->facing, 6, 4.4f, color);
        draw_dart(canvas, at, ship->facing, 2.6f, 1.7f, 0x0a0c1aff);
        if (ship->shield) draw_ring(canvas, at, 5, 0.4f, rtk_color_fade(color, (float)ship->shield / 40));
    }
}

static void draw_status(rtk_app *app, rtk_canvas *canvas, const Game *game) {
    rtk_world *world = rtk_app_world(app);

    rtk_canvas_text(canvas, (rtk_vec2){center, 6}, 8, RTK_ALIGN_CENTER, ink, "%" PRId64, game->score);
    rtk_canvas_text(canvas, (rtk_vec2){ARENA_WIDTH - 5, 6}, 4.5f, RTK_ALIGN_RIGHT, faint,
                    "wave %" PRId32 "   %5" PRIu32 " enemies", game->wave, rtk_world_count(world, Enemy));
    RTK_WORLD_EACH (world, Ship, ship)
        for (int32_t i = 0; i < FULL_HEALTH; i++)
            rtk_canvas_disc(canvas, (rtk_vec2){(float)(7 + 28 * ship->seat) + 4.4f * (float)i, 6}, 1.6f,
                            rtk_color_fade(color_of(ship->seat), i < ship->health ? 1 : 0.2f));
    if (game->age < 100 && game->wave && game->screen == SCREEN_PLAYING)
        rtk_canvas_text(canvas, (rtk_vec2){center, 42}, 16, RTK_ALIGN_CENTER,
                        rtk_color_fade(ink, (float)(100 - game->age) / 40), "WAVE %" PRId32, game->wave);
}

static void draw_meter(const rtk_app *app, rtk_canvas *canvas, const rewind_power *power) {
    const float left = center - 30, y = ARENA_HEIGHT - 6;
    rtk_canvas_box(canvas, (rtk_box){{left - 23, y - 3}, {left + 63, y + 3}}, 3, 0x05060ec0);
    rtk_canvas_text(canvas, (rtk_vec2){left - 3, y}, 4.5f, RTK_ALIGN_RIGHT, time_color, "rewind");
    rtk_canvas_box(canvas, (rtk_box){{left, y - 1}, {left + 60, y + 1}}, 1, 0xffffff28);
    rtk_canvas_box(canvas, (rtk_box){{left, y - 1}, {left + 60 * meter_left(app, power), y + 1}}, 1,
                   time_color);
}

static void draw_headline(rtk_canvas *canvas, const char *text) {
    rtk_canvas_box(canvas, (rtk_box){{center - 84, 36}, {center + 84, 144}}, 5, 0x05060ed8);
    rtk_canvas_text(canvas, (rtk_vec2){center, 58}, 26, RTK_ALIGN_CENTER, ink, "%s", text);
}

static void draw_caption(rtk_canvas *canvas, float y, rtk_color color, const char *text) {
    rtk_canvas_text(canvas, (rtk_vec2){center, y}, 4.5f, RTK_ALIGN_CENTER, color, "%s", text);
}

static void draw_title(const rtk_app *app, rtk_canvas *canvas) {
    static const char *const gifts[GIFT_COUNT] = {"wider fire", "repair", "nova", "rewind"};
    draw_headline(canvas, "SWARM");
    draw_caption(canvas, 81, faint, "move     W A S D           left stick ");
    draw_caption(canvas, 88, faint, "aim      arrows, or click  right stick");
    if (!rtk_app_match(app)) draw_caption(canvas, 95, faint, "rewind   hold Shift        left bumper");
    draw_caption(canvas, 102, faint, "Your guns aim themselves if you do not. P pauses, Esc quits.");
    for (gift_kind gift = 0; gift < GIFT_COUNT; gift++) {
        const float x = center + 36 * ((float)gift - 1.5f);
        draw_pickup(canvas, (rtk_vec2){x, 114}, gift);
        rtk_canvas_text(canvas, (rtk_vec2){x, 122}, 4, RTK_ALIGN_CENTER, faint, "%s", gifts[gift]);
    }
    draw_caption(canvas, 135, seat_colors[0], "Space or Start to play. Up to four can join at any time.");
}

static void draw_over(const rtk_app *app, rtk_canvas *canvas, const Game *game) {
    draw_headline(canvas, "GAME OVER");
    rtk_canvas_text(canvas, (rtk_vec2){center, 82}, 7, RTK_ALIGN_CENTER, ink,
                    "%" PRId64 " points, wave %" PRId32, game->score, game->wave);
    rtk_canvas_text(canvas, (rtk_vec2){center, 91}, 4.5f, RTK_ALIGN_CENTER, faint, "best %" PRId64,
                    game->best);
    for (int32_t i = 0, y = 101; i < SEATS; i++) {
        if (!game->seats[i].playing) continue;
        rtk_canvas_text(canvas, (rtk_vec2){center, (float)y}, 4.5f, RTK_ALIGN_CENTER, color_of(i),
                        "player %" PRId32 "  %6" PRId32 " kills", i + 1, game->seats[i].kills);
        y += 6;
    }
    if (game->earned - game->spent > game->age && !rtk_app_match(app))
        draw_caption(canvas, 128, time_color, "Quick, rewind!");
    if (game->age >= MOURNING) draw_caption(canvas, 135, seat_colors[0], "Space or Start to play again");
}

static void draw_grid(rtk_canvas *canvas, rtk_color color) {
    for (int x = 20; x < ARENA_WIDTH; x += 20)
        rtk_canvas_box(canvas, (rtk_box){{(float)x, 0}, {(float)x + 0.3f, ARENA_HEIGHT}}, 0, color);
    for (int y = 10; y < ARENA_HEIGHT; y += 20)
        rtk_canvas_box(canvas, (rtk_box){{0, (float)y}, {ARENA_WIDTH, (float)y + 0.3f}}, 0, color);
}

void draw_game(rtk_app *app, rtk_canvas *canvas, const rewind_power *power) {
    rtk_world *world = rtk_app_world(app);
    const Game *game = rtk_world_global(world, Game);
    const float lag = (1 - rtk_app_fraction(app)) / 60;

    draw_grid(canvas, power->is_active ? 0x14485cff : 0x141831ff);
    draw_swarm(world, canvas, lag);
    rtk_canvas_gradient(canvas, (rtk_box){{-4, -4}, {ARENA_WIDTH + 4, 18}}, 0x05060ef0, 0x05060e00);
    draw_pickups_and_shots(world, canvas, lag);
    draw_ships(world, canvas, lag);
    if (power->is_active) rtk_canvas_box(canvas, arena, 0, 0x30c0ff28);

    if (game->screen == SCREEN_TITLE)
        draw_title(app, canvas);
    else
        draw_status(app, canvas, game);
    if (game->screen != SCREEN_TITLE && !rtk_app_match(app)) draw_meter(app, canvas, power);
    if (game->screen == SCREEN_OVER) draw_over(app, canvas, game);
    if (!rtk_app_is_live(app) && !power->is_active && !rtk_app_match(app))
        draw_caption(canvas, 16, ink, "Not live. P pauses and plays.");
}
