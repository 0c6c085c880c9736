/* A C library that knows nothing of Retick. */
#ifndef LEDGER_H
#define LEDGER_H

#include <stddef.h>
#include <stdint.h>

/* Changes the ledger through one of the C library's allocators, and gives a sum of all that it holds. */
uint64_t ledger_add(uint64_t value);
/* Allocates and writes, with no look for NULL. */
void ledger_reserve(size_t size);
/* What its constructors have written, in their order. */
const char *ledger_title(void);

#endif
