/* A square runs right. Up jumps; the lake drowns it. Hold Left to run time backwards, and let go to
 * try again. This is a plain TML program: it uses nothing of Retick but tml.h. */
#include "tml.h"

#include <stdio.h>

enum { FPS = 60, WIDTH = 960, HEIGHT = 540, GROUND = 400, SIZE = 36, LAKE_LEFT = 500, LAKE_RIGHT = 660 };
enum { RUN_SPEED = 5, JUMP_SPEED = 20, TRAIL = 12 };
enum { EVT_JUMP = TML_EVT_NEXT };

static struct {
    int tick, x, y, rise, laps, drowning;
    SDL_Point trail[TRAIL];
} G;

static SDL_Renderer *renderer;

static void run(void) {
    G.x += RUN_SPEED;
    G.y -= G.rise--;
    if (G.x > WIDTH) {
        G.x = -SIZE;
        G.laps++;
    }
    if (G.y < GROUND) return;
    G.y = GROUND;
    G.rise = 0;
    G.drowning = G.x >= LAKE_LEFT && G.x + SIZE <= LAKE_RIGHT;
}

static void cb_sim(tml_evt evt) {
    if (evt.id == TML_EVT_INIT) G.y = GROUND;
    if (evt.id == EVT_JUMP && G.y == GROUND && !G.drowning) G.rise = JUMP_SPEED;
    if (evt.id != TML_EVT_TICK) return;
    G.tick = evt.pay.tick;
    if (G.tick % 3 == 0) G.trail[G.tick / 3 % TRAIL] = (SDL_Point){G.x + SIZE / 2, G.y - SIZE / 2};
    if (G.drowning)
        G.y = MIN(G.y + 1, GROUND + 90);
    else
        run();
}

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

static void draw_scenery(void) {
    for (Uint32 y = 0; y < GROUND; y += 2)
        fill(0, (int)y, WIDTH, 2,
             (70 + y * 170 / GROUND) << 24 | (130 + y * 80 / GROUND) << 16 | (215 - y * 25 / GROUND) << 8 |
                 255);
    fill_disc(790, 110, 58, 0xfff3c440);
    fill_disc(790, 110, 42, 0xfff3c4ff);
    for (int i = 0; i < 4; i++) {
        const int x = (i * 290 + G.tick * (2 + i % 2) / 6) % (WIDTH + 200) - 100, y = 70 + i * 83 % 130;
        fill_disc(x, y, 24, 0xf4f7ffff);
        fill_disc(x - 28, y + 8, 16, 0xf4f7ffff);
        fill_disc(x + 28, y + 6, 18, 0xf4f7ffff);
    }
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
        if (G.trail[i].y) fill_disc(G.trail[i].x, G.trail[i].y, 3, 0xffffff70);
    fill(G.x, G.y - SIZE, SIZE, SIZE, 0xf0564aff);
    for (int eye = 14; eye <= 25; eye += 11) {
        fill(G.x + eye, G.y - 27, 8, G.drowning ? 2 : 10, 0xffffffff);
        if (!G.drowning) fill(G.x + eye + 4, G.y - 24, 4, 5, 0x20202cff);
    }
    for (int x = LAKE_LEFT; x < LAKE_RIGHT; x += 2) {
        const int surface = GROUND + 7 + (int)(3 * SDL_sin(x / 12.0 + G.tick / 9.0));
        fill(x, surface, 2, GROUND + 96 - surface, 0x3f9be0b0);
    }
    for (int i = 0; G.drowning && i < 3; i++)
        fill_disc(G.x + 8 + 10 * i, G.y - SIZE - (G.tick + 17 * i) % 44, 3, 0xffffff90);
    for (int lap = 0; lap < MIN(G.laps, 30); lap++) fill_disc(28 + 26 * lap, 28, 9, 0xffd75eff);
}

static void cb_eff(int trv) {
    draw_scenery();
    draw_runner();
    if (trv) fill(0, 0, WIDTH, HEIGHT, 0x2a1a5e60);
    for (int row = -20; trv && row < 20; row++)
        for (int x = 480; x <= 512; x += 32) {
            const int length = 32 - SDL_abs(row) * 32 / 20;
            fill(x - length, 60 + row, length, 1, 0xffffffe0);
        }
    SDL_RenderPresent(renderer);
}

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
    tml_loop(FPS, sizeof G, &G, cb_sim, cb_eff, cb_rec, cb_trv);
    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}
