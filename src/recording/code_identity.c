/* The identity is a hash of the loaded modules, of where the rules lie in them, and of their settings. */
#include "recording/code_identity.h"

#include "base/support.h"
#include "recording/modules.h"
#include "state/rules.h"

#include <stdlib.h>

/* One program may hold several sets of rules, so it also counts which functions these are, and what a world
 * was told besides. */
uint64_t rtk_code_identity(const rtk_sim *sim) {
    const rtk_rules rules = sim->rules_ ? *sim->rules_ : (rtk_rules){0};
    const uintptr_t own[] = {(uintptr_t)sim->tick, (uintptr_t)sim->apply};
    const size_t count = RTK_COUNT(own) + rules.functions.count;
    uintptr_t *entries = malloc(count * sizeof *entries);
    if (!entries) return 0;

    memcpy(entries, own, sizeof own);
    rtk_copy(entries + RTK_COUNT(own), rules.functions.items, rules.functions.count * sizeof *entries);
    const uint64_t code = rtk_modules_hash(entries, count);
    free(entries);
    return code ? code + rules.settings : 0;
}
