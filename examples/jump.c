/* A square runs right. Up jumps; the lake drowns it. Hold Left to run time backwards, and let go to
 * try again. This is a plain TML program: it uses nothing of Retick but tml.h. */
#include "tml.h"

#include <stdio.h>

enum { FPS = 60, WIDTH = 960, HEIGHT = 540, GROUND = 400, SIZE = 36, LAKE_LEFT = 500, LAKE_RIGHT = 660 };
enum { RUN_SPEED = 5, JUMP_SPEED = 20, TRAIL = 12 };
enum { EVT_JUMP = TML_EVT_NEXT };

/* The whole state, which tml_loop() rewinds. */
static struct {
    int tick, x, y, rise, laps, drowning;
    SDL_Point trail[TRAIL];
} game;

static SDL_Renderer *renderer;

/* The rules. */

static void run(void) {
    game.x += RUN_SPEED;
    game.y -= game.rise--;
    if (game.x > WIDTH) {
        game.x = -SIZE;
        game.laps++;
    }

    if (game.y < GROUND) return;
    game.y = GROUND;
    game.rise = 0;
    game.drowning = game.x >= LAKE_LEFT && game.x + SIZE <= LAKE_RIGHT;
}

static void cb_sim(tml_evt evt) {
    if (evt.id == TML_EVT_INIT) game.y = GROUND;
    if (evt.id == EVT_JUMP && game.y == GROUND && !game.drowning) game.rise = JUMP_SPEED;

    if (evt.id != TML_EVT_TICK) return;
    game.tick = evt.pay.tick;
    if (game.tick % 3 == 0)
        game.trail[game.tick / 3 % TRAIL] = (SDL_Point){game.x + SIZE / 2, game.y - SIZE / 2};
    if (game.drowning)
        game.y = MIN(game.y + 1, GROUND + 90);
    else
        run();
}

/* Drawing. */

static void fill(int x, int y, int width, int height, Uint32 color) {
    SDL_SetRenderDrawColor(renderer, (Uint8)(color >> 24), (Uint8)(color >> 16), (Uint8)(color >> 8),
                           (Uint8)color);
    SDL_RenderFillRect(renderer, &(SDL_Rect){x, y, width, height});
}

static void fill_disc(int x, int y, int radius, Uint32 color) {
    for (int row = -radius; row < radius; row++) {
        const int half = (int)SDL_sqrt(radius * radius - (row + 0.5) * (row + 0.5));
        fill(x - half, y + row, 2 * half, 1, color);
    }
}

static void draw_sky(void) {
    for (Uint32 y = 0; y < GROUND; y += 2)
        fill(0, (int)y, WIDTH, 2,
             (70 + y * 170 / GROUND) << 24 | (130 + y * 80 / GROUND) << 16 | (215 - y * 25 / GROUND) << 8 |
                 255);
    fill_disc(790, 110, 58, 0xfff3c440);
    fill_disc(790, 110, 42, 0xfff3c4ff);

    for (int i = 0; i < 4; i++) {
        const int x = (i * 290 + game.tick * (2 + i % 2) / 6) % (WIDTH + 200) - 100, y = 70 + i * 83 % 130;
        fill_disc(x, y, 24, 0xf4f7ffff);
        fill_disc(x - 28, y + 8, 16, 0xf4f7ffff);
        fill_disc(x + 28, y + 6, 18, 0xf4f7ffff);
    }
}

static void draw_land(void) {
    for (int x = 0; x < WIDTH; x += 2) {
        const int far = 95 + (int)(38 * SDL_sin(x / 130.0) + 14 * SDL_sin(x / 47.0));
        const int near = 42 + (int)(24 * SDL_sin(x / 90.0 + 2));
        fill(x, GROUND - far, 2, far, 0x8fa9b8ff);
        fill(x, GROUND - near, 2, near, 0x6c9a84ff);
    }

    fill(0, GROUND, WIDTH, HEIGHT - GROUND, 0x5b4636ff);
    fill(0, GROUND, WIDTH, 14, 0x5fae5aff);
    fill(LAKE_LEFT, GROUND, LAKE_RIGHT - LAKE_LEFT, 96, 0x27496dff);
}

static void draw_runner(void) {
    for (int i = 0; i < TRAIL; i++)
        if (game.trail[i].y) fill_disc(game.trail[i].x, game.trail[i].y, 3, 0xffffff70);
    fill(game.x, game.y - SIZE, SIZE, SIZE, 0xf0564aff);
    for (int eye = 14; eye <= 25; eye += 11) {
        fill(game.x + eye, game.y - 27, 8, game.drowning ? 2 : 10, 0xffffffff);
        if (!game.drowning) fill(game.x + eye + 4, game.y - 24, 4, 5, 0x20202cff);
    }
}

/* Over the runner, who may be under water. */
static void draw_water(void) {
    for (int x = LAKE_LEFT; x < LAKE_RIGHT; x += 2) {
        const int surface = GROUND + 7 + (int)(3 * SDL_sin(x / 12.0 + game.tick / 9.0));
        fill(x, surface, 2, GROUND + 96 - surface, 0x3f9be0b0);
    }
    for (int i = 0; game.drowning && i < 3; i++)
        fill_disc(game.x + 8 + 10 * i, game.y - SIZE - (game.tick + 17 * i) % 44, 3, 0xffffff90);
}

static void draw_laps(void) {
    for (int lap = 0; lap < MIN(game.laps, 30); lap++) fill_disc(28 + 26 * lap, 28, 9, 0xffd75eff);
}

/* A tint, and two arrowheads. */
static void draw_rewind_sign(void) {
    fill(0, 0, WIDTH, HEIGHT, 0x2a1a5e60);
    for (int row = -20; row < 20; row++)
        for (int x = 480; x <= 512; x += 32) {
            const int length = 32 - SDL_abs(row) * 32 / 20;
            fill(x - length, 60 + row, length, 1, 0xffffffe0);
        }
}

static void cb_eff(int trv) {
    draw_sky();
    draw_land();
    draw_runner();
    draw_water();
    draw_laps();
    if (trv) draw_rewind_sign();
    SDL_RenderPresent(renderer);
}

/* Input: cb_rec() has it during play, and cb_trv() while travelling, with a NULL event once for each tick. */

static int cb_rec(SDL_Event *sdl, tml_evt *evt) {
    if (sdl->type == SDL_QUIT) return TML_RET_QUIT;
    if (sdl->type != SDL_KEYDOWN) return TML_RET_NONE;
    if (sdl->key.keysym.sym == SDLK_LEFT) return TML_RET_TRV;
    evt->id = EVT_JUMP;
    return sdl->key.keysym.sym == SDLK_UP ? TML_RET_REC : TML_RET_NONE;
}

static int cb_trv(SDL_Event *sdl, int max, int cur, int *ret) {
    (void)max;
    if (!sdl) {
        *ret = MAX(cur - 1, 0);
        return TML_RET_TRV;
    }
    if (sdl->type == SDL_QUIT) return TML_RET_QUIT;
    return sdl->type == SDL_KEYUP && sdl->key.keysym.sym == SDLK_LEFT ? TML_RET_REC : TML_RET_NONE;
}

int main(int argc, char **argv) {
    (void)argc, (void)argv;
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &renderer) != 0) {
        fprintf(stderr, "jump: cannot open a window: %s\n", SDL_GetError());
        return 2;
    }
    SDL_SetWindowTitle(window, "jump: Up jumps, Left rewinds");
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);

    tml_loop(FPS, sizeof game, &game, cb_sim, cb_eff, cb_rec, cb_trv);

    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}
