#include "recording/code_identity.h"

#include "base/file.h"
#include "base/support.h"
#include "recording/modules.h"
#include "state/regions.h"
#include "state/rules.h"

#include <stdlib.h>

bool rtk_hash_file_range(FILE *file, uint64_t offset, uint64_t size, uint64_t *hash) {
    if (!rtk_file_seek(file, offset)) return false;
    uint8_t piece[16384];
    while (size) {
        const size_t wanted = (size_t)RTK_MIN(size, sizeof piece);
        if (fread(piece, 1, wanted, file) != wanted) return false;
        *hash = rtk_hash_bytes(piece, wanted, *hash);
        size -= wanted;
    }
    return true;
}

uint64_t rtk_hash_entry(uint64_t module_hash, size_t index, uint64_t offset) {
    const uint64_t place[] = {index, offset};
    return rtk_hash_bytes(place, sizeof place, module_hash);
}

#if !defined(__linux__) && !defined(_WIN32)
uint64_t rtk_modules_hash(const uintptr_t *entries, size_t entry_count) {
    (void)entries;
    (void)entry_count;
    return 0;
}
#endif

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
