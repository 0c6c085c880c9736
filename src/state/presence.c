#include <retick/sim.h>

static const rtk_field joined = {.name = "joined", .scalar = RTK_BOOL, .size = sizeof(bool)};
const rtk_type rtk_presence_type = {"rtk_presence", sizeof(rtk_presence), 1, &joined, 1, NULL};
