/* Five shuffled cards, to drag into order. Esc switches between playing and travelling. A TML
 * program that takes its media controls from Retick. */
#include "tml.h"

#include <retick/tml_controls.h>

#include <stdio.h>
#include <time.h>

enum { FPS = 60, WIDTH = 960, HEIGHT = 600, CARDS = 5, CARD_WIDTH = 130, CARD_HEIGHT = 184, NOTHING = -1 };
enum { DECK_Y = 56, SLOT_Y = 306, FIRST_X = 75, SPACING = 170, SNAP = 70 };
enum { EVT_GRAB = TML_EVT_NEXT, EVT_DRAG, EVT_DROP };

typedef struct {
    int number;
    SDL_Point at, goal;
} Card;

/* The whole state, which tml_loop() rewinds. */
static struct {
    Uint32 seed;
    Card cards[CARDS]; /* from the bottom of the pile up */
    int held;
    SDL_Point grip;
} game;

static SDL_Renderer *renderer;

/* The rules. */

static void deal(void) {
    game.seed = (Uint32)time(NULL);
    game.held = NOTHING;
    for (int i = 0; i < CARDS; i++) {
        game.seed = game.seed * 1664525 + 1013904223;
        const Uint32 other = (game.seed >> 16) % (Uint32)(i + 1);
        game.cards[i] = (Card){
            game.cards[other].number, {WIDTH / 2, -CARD_HEIGHT * (i + 1)}, {FIRST_X + SPACING * i, DECK_Y}};
        game.cards[other].number = i + 1;
    }
}

/* The top card under the point, or NOTHING. */
static int card_at(SDL_Point point) {
    int i = CARDS - 1;
    while (i >= 0 && !SDL_PointInRect(&point, &(SDL_Rect){game.cards[i].at.x, game.cards[i].at.y, CARD_WIDTH,
                                                          CARD_HEIGHT}))
        i--;
    return i;
}

/* Moves the card to the top of the pile, and holds it. */
static void grab(SDL_Point point) {
    const int index = card_at(point);
    if (index == NOTHING) return;
    const Card card = game.cards[index];
    for (int i = index; i < CARDS - 1; i++) game.cards[i] = game.cards[i + 1];
    game.held = CARDS - 1;
    game.cards[game.held] = (Card){card.number, card.at, card.at};
    game.grip = (SDL_Point){point.x - card.at.x, point.y - card.at.y};
}

/* It stays on the table, and snaps to a slot that is near. */
static void drop(Card *card) {
    card->goal =
        (SDL_Point){SDL_clamp(card->at.x, 0, WIDTH - CARD_WIDTH), SDL_clamp(card->at.y, 0, SLOT_Y + 50)};
    for (int x = FIRST_X; x < FIRST_X + CARDS * SPACING; x += SPACING)
        if (SDL_abs(card->at.x - x) < SNAP && SDL_abs(card->at.y - SLOT_Y) < SNAP)
            card->goal = (SDL_Point){x, SLOT_Y};
    game.held = NOTHING;
}

static int ease(int from, int to) { return from + (to - from) / 6 + (to > from) - (to < from); }

static void cb_sim(tml_evt evt) {
    const SDL_Point point = {evt.pay.i2._1, evt.pay.i2._2};
    if (evt.id == TML_EVT_INIT) deal();
    if (evt.id == EVT_GRAB) grab(point);
    if (evt.id == EVT_DRAG && game.held != NOTHING)
        game.cards[game.held].at = game.cards[game.held].goal =
            (SDL_Point){point.x - game.grip.x, point.y - game.grip.y};
    if (evt.id == EVT_DROP && game.held != NOTHING) drop(&game.cards[game.held]);

    for (Card *card = game.cards; evt.id == TML_EVT_TICK && card < game.cards + CARDS; card++)
        card->at = (SDL_Point){ease(card->at.x, card->goal.x), ease(card->at.y, card->goal.y)};
}

/* Drawing. */

static void fill_rounded(int x, int y, int width, int height, int radius, Uint32 color) {
    for (int row = 0; row < height; row++) {
        const double rise = MAX(0, radius - 0.5 - MIN(row, height - 1 - row));
        const double inset = radius - SDL_sqrt(radius * radius - rise * rise);
        const int solid = (int)SDL_ceil(inset);
        const Uint8 red = (Uint8)(color >> 24), green = (Uint8)(color >> 16), blue = (Uint8)(color >> 8);
        SDL_SetRenderDrawColor(renderer, red, green, blue, (Uint8)color);
        SDL_RenderFillRect(renderer, &(SDL_Rect){x + solid, y + row, width - 2 * solid, 1});
        SDL_SetRenderDrawColor(renderer, red, green, blue, (Uint8)((color & 255) * (solid - inset)));
        SDL_RenderDrawPoint(renderer, x + solid - 1, y + row);
        SDL_RenderDrawPoint(renderer, x + width - solid, y + row);
    }
}

/* On a grid of 3 by 5, a bit a cell. */
static void draw_digit(int number, int x, int y, int cell, Uint32 color) {
    static const int shapes[CARDS] = {026227, 071747, 071317, 055711, 074717};
    for (int i = 0; i < 15; i++)
        if (shapes[number - 1] >> (14 - i) & 1)
            fill_rounded(x + i % 3 * cell, y + i / 3 * cell, cell, cell, 0, color);
}

static void draw_card(const Card *card, int lift) {
    static const Uint32 inks[CARDS] = {0xd94a4aff, 0xe08a2eff, 0x3f9d63ff, 0x3b7dd8ff, 0x8a55c9ff};
    static const int pips[CARDS] = {0020, 0104, 0124, 0505, 0525};
    const Uint32 ink = inks[card->number - 1];
    const int x = card->at.x, y = card->at.y - lift;
    const bool is_in_its_slot = x == FIRST_X + SPACING * (card->number - 1) && y == SLOT_Y;

    if (is_in_its_slot)
        fill_rounded(x - 6, y - 6, CARD_WIDTH + 12, CARD_HEIGHT + 12, 18, 0xffd75eff);
    else
        fill_rounded(x + 2 + lift, y + 4 + 2 * lift, CARD_WIDTH, CARD_HEIGHT, 12, 0x00000050);

    fill_rounded(x, y, CARD_WIDTH, CARD_HEIGHT, 12, 0xfaf6ecff);
    draw_digit(card->number, x + 12, y + 12, 4, ink);
    draw_digit(card->number, x + CARD_WIDTH - 24, y + CARD_HEIGHT - 32, 4, ink);
    for (int i = 0; i < 9; i++)
        if (pips[card->number - 1] >> i & 1)
            fill_rounded(x + 26 + i % 3 * 26, y + 45 + i / 3 * 34, 26, 26, 13, ink);
}

static void cb_eff(int trv) {
    fill_rounded(0, 0, WIDTH, HEIGHT, 0, trv ? 0x24445aff : 0x1f5c46ff);
    for (int i = 0; i < CARDS; i++) {
        fill_rounded(FIRST_X + SPACING * i, SLOT_Y, CARD_WIDTH, CARD_HEIGHT, 12, 0x00000038);
        draw_digit(i + 1, FIRST_X + SPACING * i + 47, SLOT_Y + 62, 12, 0xffffff28);
    }
    for (int i = 0; i < CARDS; i++) draw_card(&game.cards[i], i == game.held ? 4 : 0);
    rtk_tml_draw_controls(renderer, NULL);
    SDL_RenderPresent(renderer);
}

/* Input. */

static int cb_rec(SDL_Event *sdl, tml_evt *evt) {
    if (sdl->type == SDL_QUIT) return TML_RET_QUIT;
    if (sdl->type == SDL_KEYDOWN && sdl->key.keysym.sym == SDLK_ESCAPE && !sdl->key.repeat)
        return TML_RET_TRV;

    if (sdl->type == SDL_MOUSEBUTTONDOWN && card_at((SDL_Point){sdl->button.x, sdl->button.y}) != NOTHING)
        *evt = (tml_evt){EVT_GRAB, {.i2 = {sdl->button.x, sdl->button.y}}};
    else if (sdl->type == SDL_MOUSEMOTION && game.held != NOTHING)
        /* After a resume the card may be held while the button is not. */
        *evt = (tml_evt){sdl->motion.state ? EVT_DRAG : EVT_DROP, {.i2 = {sdl->motion.x, sdl->motion.y}}};
    else if (sdl->type == SDL_MOUSEBUTTONUP && game.held != NOTHING)
        evt->id = EVT_DROP;
    else
        return TML_RET_NONE;
    return TML_RET_REC;
}

int main(int argc, char **argv) {
    (void)argc, (void)argv;
    SDL_Window *window = NULL;
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(WIDTH, HEIGHT, 0, &window, &renderer) != 0) {
        fprintf(stderr, "cards: cannot open a window: %s\n", SDL_GetError());
        return 2;
    }
    SDL_SetWindowTitle(window, "cards: drag them into order; Esc travels");
    SDL_SetRenderDrawBlendMode(renderer, SDL_BLENDMODE_BLEND);

    tml_loop(FPS, sizeof game, &game, cb_sim, cb_eff, cb_rec, rtk_tml_travel);

    SDL_DestroyRenderer(renderer);
    SDL_DestroyWindow(window);
    SDL_Quit();
    return 0;
}
