/* The code that is loaded in this process. Each system has its own modules_*.c. */
#ifndef RETICK_SRC_MODULES_H
#define RETICK_SRC_MODULES_H

#include <retick/base.h>

#include <stdio.h>

/* With more than this many, the code counts as unknown. */
enum { RTK_MAX_MODULES = 512 };

/* A hash of the modules that may hold rules, and of where in them the functions at `entries` lie. It does not
 * depend on the modules' paths, addresses or order. An entry may be 0. Gives 0 if any of it is unknown. */
uint64_t rtk_modules_hash(const uintptr_t *entries, size_t entry_count);

/* For those files: mixes `size` bytes of a module's file into `*hash`. False if they cannot be read. */
bool rtk_hash_file_range(FILE *file, uint64_t offset, uint64_t size, uint64_t *hash);
/* For those files: stands for the entry `index`, which lies `offset` bytes into a module. */
uint64_t rtk_hash_entry(uint64_t module_hash, size_t index, uint64_t offset);

#endif
