/* The rules of a simulation that is put together at run time, as a world is. Its tick function is the same
 * whatever it was given, so this is what tells two such simulations in one program apart. */
#ifndef RETICK_SRC_RULES_H
#define RETICK_SRC_RULES_H

#include "base/support.h"

typedef struct rtk_rules_ {
    RTK_ARRAY(uintptr_t) functions; /* their addresses, in the order in which they were added */
    uint64_t settings;              /* a hash of all else that decides results and is not in the state */
} rtk_rules;

#endif
