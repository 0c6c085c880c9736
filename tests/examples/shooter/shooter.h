/* What the rules share with drawing and input code. */
#ifndef SHOOTER_H
#define SHOOTER_H
#include <retick/retick.h>

enum { MAX_PLAYERS = 4 };
enum { ITEM_GEM, ITEM_MEDKIT, ITEM_COUNT };

typedef struct {
    rtk_vec2 move, aim;
    bool fire, heal;
} Input; /* event */
typedef struct {
    rtk_vec2 position;
    Input input;
    int32_t health, reload;
} Player; /* kinds */
typedef struct {
    rtk_vec2 position;
    int32_t health;
} Enemy;
typedef struct {
    rtk_vec2 position, velocity;
    rtk_entity owner;
    int32_t life;
} Bullet;
typedef struct {
    rtk_vec2 position;
    int32_t item;
} Pickup;
typedef struct {
    int32_t items[ITEM_COUNT], kills;
} Inventory; /* cold part */
typedef struct {
    rtk_entity players[MAX_PLAYERS];
    int32_t wave;
} Game; /* global */
typedef struct {
    int32_t points;
} Score; /* global */
typedef struct {
    rtk_vec2 position;
    int32_t id;
} Sound; /* effect */
enum { SOUND_SHOT, SOUND_DEATH, SOUND_PICKUP };

RTK_DECLARE(Input);
RTK_DECLARE(Player);
RTK_DECLARE(Enemy);
RTK_DECLARE(Bullet);
RTK_DECLARE(Pickup);
RTK_DECLARE(Inventory);
RTK_DECLARE(Game);
RTK_DECLARE(Score);
RTK_DECLARE(Sound);

bool shooter_add_rules(rtk_world *world, rtk_error *error);
#endif
