#include "recording/code_identity.h"

#include "base/file.h"
#include "state/regions.h"

uint64_t rtk_code_identity(const rtk_sim *sim) {
    (void)sim;
    FILE *file = rtk_file_open_self();
    uint8_t piece[16384];
    uint64_t hash = 0;
    for (size_t size; file && (size = fread(piece, 1, sizeof piece, file)) > 0;)
        hash = rtk_hash_bytes(piece, size, hash);
    if (file) fclose(file);
    return hash;
}
