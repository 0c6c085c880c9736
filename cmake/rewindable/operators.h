/* How the shim of a C++ library tells operators.cpp of it. */
#ifndef RETICK_REWINDABLE_OPERATORS_H
#define RETICK_REWINDABLE_OPERATORS_H

#include <retick/heap.h>

RTK_BEGIN_

typedef struct rtk_library {
    const rtk_globals *globals;
    const char *code, *code_end;
    void *(*allocate)(size_t size, size_t alignment);
    struct rtk_library *next;
} rtk_library;

/* Weak, since a C library does without operators.cpp. */
__attribute__((weak)) void rtk_operators_add(rtk_library *library);
__attribute__((weak)) void rtk_operators_remove(const rtk_library *library);
/* What the program does that keeps the operators from their work, or NULL. */
__attribute__((weak)) const char *rtk_operators_find_obstacle(void);
/* The program's delete. */
__attribute__((weak)) void rtk_operators_delete(void *block);

RTK_END_
#endif
