/* What a rewindable library calls in place of malloc and the like, and the rtk_globals of its variables. It
 * is compiled once for each library, as C or as C++, with GLOBALS and LIBRARY defined as their names, and
 * ACCEPTS_OPERATORS as 0 or 1.
 * convert.cmake joins it to the library, and then hides every name that begins with rtk_shim_. */
#include "operators.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUOTE(name) #name
#define NAME_OF(macro) QUOTE(macro)
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
#if !defined __cplusplus || defined __clang__
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Variables and constructors. gather.ld defines their bounds. */

typedef void (*constructor)(void);
extern const char rtk_shim_is_cxx[] __attribute__((weak)); /* convert.cmake defines it, or not */
extern char rtk_shim_data[], rtk_shim_data_end[];
extern const constructor rtk_shim_constructors[], rtk_shim_constructors_end[];

static size_t distance(const void *start, const void *end) { return (uintptr_t)end - (uintptr_t)start; }

static void check_operators(void) {
    const char *obstacle = !ACCEPTS_OPERATORS && rtk_shim_is_cxx ? rtk_operators_find_obstacle() : NULL;
    if (!obstacle) return;
    fprintf(stderr,
            "retick: this program %s, so blocks cannot pass between " LIBRARY
            " and other C++ code. If " LIBRARY
            " uses no streams, keeps no exceptions and returns no containers, say retick_rewindable(" LIBRARY
            " ACCEPT operators).\n",
            obstacle);
    abort();
}

static void construct(void) {
    check_operators();
    const size_t count = distance(rtk_shim_constructors, rtk_shim_constructors_end) / sizeof(constructor);
    for (size_t i = 0; i < count; i++) rtk_shim_constructors[i]();
}

rtk_globals GLOBALS = {LIBRARY, rtk_shim_data, 0, construct, NULL, NULL};

/* C cannot subtract addresses in an initialiser. This runs before the program's own constructors. */
__attribute__((constructor(101))) static void measure(void) {
    GLOBALS.size = distance(rtk_shim_data, rtk_shim_data_end);
}

int rtk_shim_do_nothing(void) { return 0; }

/* The C library's allocator. */

static rtk_heap *owner(void) {
    if (GLOBALS.owner_) return GLOBALS.owner_;
    fputs("retick: " LIBRARY
          " is rewindable, and allocates or frees while it has no heap. Use it only between "
          "rtk_heap_adopt(heap, &" NAME_OF(GLOBALS) ") and the end of that heap.\n",
          stderr);
    abort();
}

/* Few libraries survive a NULL, so a tick ends here instead. Set-up has no way out, and may crash next. */
static void *checked(void *block) {
    if (block) return block;
    rtk_heap_abandon(owner());
    fputs("retick: the heap has refused " LIBRARY " a block outside a tick. Is its reserve large enough?\n",
          stderr);
    errno = ENOMEM;
    return NULL;
}

void *rtk_shim_malloc(size_t size) { return checked(rtk_heap_malloc(owner(), size)); }

void *rtk_shim_calloc(size_t count, size_t size) { return checked(rtk_heap_calloc(owner(), count, size)); }

void rtk_shim_free(void *block) {
    if (block) rtk_heap_free(owner(), block);
}

void *rtk_shim_realloc(void *block, size_t size) {
    if (!block) return rtk_shim_malloc(size);
    void *result = rtk_heap_realloc(owner(), block, size);
    return size ? checked(result) : NULL;
}

void *rtk_shim_reallocarray(void *block, size_t count, size_t size) {
    return rtk_shim_realloc(block, size && count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

void *rtk_shim_aligned_alloc(size_t alignment, size_t size) {
    return checked(rtk_heap_aligned_alloc(owner(), alignment, size));
}

int rtk_shim_posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
    void *block = rtk_shim_aligned_alloc(alignment, size);
    if (!block) return ENOMEM;
    *result = block;
    return 0;
}

/* Strings. New blocks are zero, so each has its terminator already. */

char *rtk_shim_strndup(const char *text, size_t limit) {
    size_t length = 0;
    while (length < limit && text[length]) length++;
    char *copy = (char *)rtk_shim_malloc(length + 1);
    if (copy) memcpy(copy, text, length);
    return copy;
}

char *rtk_shim_strdup(const char *text) { return rtk_shim_strndup(text, SIZE_MAX); }

int rtk_shim_vasprintf(char **result, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(NULL, 0, format, again);
    va_end(again);

    *result = length < 0 ? NULL : (char *)rtk_shim_malloc((size_t)length + 1);
    return *result ? vsnprintf(*result, (size_t)length + 1, format, arguments) : -1;
}

int rtk_shim_asprintf(char **result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = rtk_shim_vasprintf(result, format, arguments);
    va_end(arguments);
    return length;
}

/* The same two, as _FORTIFY_SOURCE calls them. */

int rtk_shim_vasprintf_chk(char **result, int level, const char *format, va_list arguments) {
    (void)level;
    return rtk_shim_vasprintf(result, format, arguments);
}

int rtk_shim_asprintf_chk(char **result, int level, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const int length = rtk_shim_vasprintf_chk(result, level, format, arguments);
    va_end(arguments);
    return length;
}

/* C++'s new, whose callers do not look for NULL. */

static void *required(void *block) {
    if (!block) abort();
    return block;
}

void *rtk_shim_new(size_t size) { return required(rtk_shim_malloc(size)); }

void *rtk_shim_aligned_new(size_t size, size_t alignment) {
    return required(rtk_shim_aligned_alloc(alignment, size));
}

/* Outside ticks, what the C++ library allocates for this one is the system's. */
void rtk_shim_delete(void *block) {
    if (block && rtk_operators_delete && rtk_heap_is_closed_(owner()) && !rtk_heap_holds_(owner(), block))
        rtk_operators_delete(block);
    else
        rtk_shim_free(block);
}

extern const char rtk_shim_code[], rtk_shim_code_end[];
static rtk_library library = {&GLOBALS, rtk_shim_code, rtk_shim_code_end, rtk_shim_aligned_new, NULL};

__attribute__((constructor(101))) static void add_library(void) {
    if (rtk_operators_add) rtk_operators_add(&library);
}

__attribute__((destructor(101))) static void remove_library(void) {
    if (rtk_operators_remove) rtk_operators_remove(&library);
}

#ifdef __cplusplus
}
#endif
