/* The receiver's side of messages and claims: running handlers. */
#ifndef RETICK_SRC_WORLD_DELIVER_H
#define RETICK_SRC_WORLD_DELIVER_H

#include "world/world.h"

/* Delivers what the active tasks sent, and what that causes. The delivering tasks become active too. */
bool rtk_messages_deliver(rtk_world *world, const rtk_phase *phase, rtk_error *error);

#endif
