#include <retick/sim.h>

static const rtk_field joined = {.name = "joined", .scalar = RTK_BOOL, .size = sizeof(bool)};
const rtk_type rtk_presence_type = {.name = "rtk_presence",
                                    .size = sizeof(rtk_presence),
                                    .alignment = 1,
                                    .fields = &joined,
                                    .field_count = 1};
