/* Keeps its state in each sort of variable, and in blocks from each of the C library's allocators. */
#undef _GNU_SOURCE
#define _GNU_SOURCE
#include "ledger.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 23, ROW_SIZE = 64 };

uint64_t ledger_total; /* a common symbol, under -fcommon */
static uint64_t rate = 31;
static char *rows[ROWS];
static char **cursor = rows; /* needs a relocation */
static char *title;
static char *volatile reserved;

__attribute__((constructor)) static void finish_title(void) { title[1] = 'b'; }
__attribute__((constructor(200))) static void begin_title(void) { title = strdup("a?"); }
__attribute__((destructor)) static void free_title(void) { title[0] = 0; }

const char *ledger_title(void) { return title; }

static char *write_row(void *row, const char *text) { return memcpy(row, text, strlen(text) + 1); }

static char *replace_row(char *old, const char *text, uint64_t way) {
    if (way == 0) return write_row(realloc(old, ROW_SIZE), text);
    if (way == 1) return write_row(reallocarray(old, ROW_SIZE, 3), text);
    free(old);

    void *block = NULL;
    char *printed = NULL;
    switch (way) {
    case 2: return write_row(malloc(ROW_SIZE), text);
    case 3: return write_row(calloc(ROW_SIZE, 2), text);
    case 4: return write_row(aligned_alloc(ROW_SIZE, ROW_SIZE), text);
    case 5: return write_row(memalign(256, ROW_SIZE), text);
    case 6: return posix_memalign(&block, 128, ROW_SIZE) ? NULL : write_row(block, text);
    case 7: return asprintf(&printed, "<%s>", text) < 0 ? NULL : printed;
    case 8: return strndup(text, 5);
    default: return strdup(text);
    }
}

uint64_t ledger_add(uint64_t value) {
    static uint64_t calls;
    char text[ROW_SIZE];
    snprintf(text, sizeof text, "%" PRIu64, value * ++calls);
    *cursor = replace_row(*cursor, text, value % 10);
    cursor = rows + (cursor - rows + 1) % ROWS;

    rate += 2;
    for (size_t row = 0; row < ROWS; row++)
        for (const char *letter = rows[row]; letter && *letter; letter++)
            ledger_total = ledger_total * rate + (uint64_t)*letter;
    return ledger_total;
}

void ledger_reserve(size_t size) {
    reserved = malloc(size);
    reserved[0] = 1;
}
