// The new and delete of a program that has a rewindable C++ library, and the memory of its exceptions.
//
// Blocks pass between such a library, the C++ library and the rest of the program. So delete goes by the
// address, whoever calls it. And in set-up, ticks and events, new looks up the stack: what the C++ library
// allocates for a rewindable library comes from that one's heap. All else is the system's.
#include "operators.h"

#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <dlfcn.h>
#include <link.h>
#include <new>
#include <unwind.h>

#pragma GCC diagnostic ignored "-Wmissing-declarations"

// A program's own operators take the place of these, but ASan's must not.
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define REPLACEABLE
#endif
#endif
#ifndef REPLACEABLE
#define REPLACEABLE __attribute__((weak))
#endif

extern "C" {
rtk_library *rtk_operators_libraries;
}

namespace {

enum { ALIGNMENT = 16, MAX_FRAMES = 24, EXCEPTION_HEADER_ROOM = 256 };

// A module that is reloaded shares the list of the program, whose operators the C++ library calls.
rtk_library **libraries = &rtk_operators_libraries;
uintptr_t runtime_code, runtime_size; // of the shared C++ library

int find_runtime(dl_phdr_info *object, size_t, void *function) {
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const auto &segment = object->dlpi_phdr[i];
        const uintptr_t start = object->dlpi_addr + segment.p_vaddr;
        if (segment.p_type != PT_LOAD || uintptr_t(function) - start >= segment.p_memsz) continue;
        runtime_code = start;
        runtime_size = segment.p_memsz;
    }
    return runtime_size != 0;
}

__attribute__((constructor(101))) void start() {
    dl_iterate_phdr(find_runtime, dlsym(RTLD_NEXT, "_ZSt9terminatev"));
}

// Who is asking.

struct search {
    uintptr_t caller; // the frames before this one are those of the operator
    int frames;
    uintptr_t callee;  // the frame before
    uintptr_t visitor; // the last frame of the program's own
    rtk_library *found;
};

bool is_in_runtime(uintptr_t code) { return code - runtime_code < runtime_size; }

// The C++ library calls the program's copy of a template of its own, if there is one.
bool is_standard_template(uintptr_t code) {
    Dl_info info;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives an integer
    if (!dladdr(reinterpret_cast<void *>(code), &info) || !info.dli_sname) return false;
    return info.dli_sname[strspn(info.dli_sname, "_ZNK")] == 'S';
}

_Unwind_Reason_Code visit(_Unwind_Context *context, void *argument) {
    search &state = *static_cast<search *>(argument);
    const uintptr_t code = _Unwind_GetIP(context);
    if (!state.frames && code != state.caller) return _URC_NO_REASON;

    for (rtk_library *library = *libraries; library; library = library->next) {
        if (code <= uintptr_t(library->code) || code > uintptr_t(library->code_end)) continue;
        if (!state.visitor || (is_in_runtime(state.callee) && is_standard_template(state.visitor)))
            state.found = library;
        return _URC_END_OF_STACK;
    }
    state.callee = code;
    if (!is_in_runtime(code)) state.visitor = code;
    return ++state.frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

bool may_change(const rtk_library *library) {
    return library->globals->owner_ && !rtk_heap_is_closed_(library->globals->owner_);
}

// NULL unless the block is for a rewindable library.
void *allocate_for_library(void *caller, size_t size, size_t alignment) {
    const rtk_library *open = *libraries;
    while (open && !may_change(open)) open = open->next;
    if (!open) return nullptr;

    search state = {uintptr_t(caller), 0, 0, 0, nullptr};
    _Unwind_Backtrace(visit, &state);
    return state.found && may_change(state.found) ? state.found->allocate(size, alignment) : nullptr;
}

void *allocate(void *caller, size_t size, size_t alignment) {
    if (void *block = allocate_for_library(caller, size, alignment)) return block;
    for (;;) {
        void *block = nullptr;
        if (alignment <= ALIGNMENT ? (block = malloc(size ? size : 1)) != nullptr
                                   : !posix_memalign(&block, alignment, size ? size : 1))
            return block;
        const std::new_handler handler = std::get_new_handler();
        if (!handler) throw std::bad_alloc();
        handler();
    }
}

// False unless the block is a heap's.
bool release_to_heap(void *block) {
    for (const rtk_library *library = *libraries; library; library = library->next) {
        rtk_heap *heap = library->globals->owner_;
        if (!heap || !rtk_heap_holds_(heap, block)) continue;
        rtk_heap_free(heap, block);
        return true;
    }
    return false;
}

} // namespace

void rtk_operators_add(rtk_library *library) {
    if (void *shared = dlsym(dlopen(nullptr, RTLD_LAZY), "rtk_operators_libraries"))
        libraries = static_cast<rtk_library **>(shared);
    library->next = *libraries;
    *libraries = library;
}

void rtk_operators_remove(const rtk_library *library) {
    rtk_library **link = libraries;
    while (*link != library) link = &(*link)->next;
    *link = library->next;
}

static void own_delete(void *) noexcept __attribute__((alias("_ZdlPv")));

const char *rtk_operators_find_obstacle() {
    void (*volatile const chosen)(void *) = operator delete;
    if (chosen != own_delete) return "has its own operator delete";
    return runtime_size ? nullptr : "links the C++ library statically";
}

void rtk_operators_delete(void *block) { operator delete(block); }

// The C++ library's other forms of new and delete call these.

REPLACEABLE void *operator new(size_t size) { return allocate(__builtin_return_address(0), size, ALIGNMENT); }

REPLACEABLE void *operator new(size_t size, std::align_val_t alignment) {
    return allocate(__builtin_return_address(0), size, size_t(alignment));
}

REPLACEABLE void operator delete(void *block) noexcept {
    if (!release_to_heap(block)) free(block);
}

REPLACEABLE void operator delete(void *block, std::align_val_t) noexcept {
    if (!release_to_heap(block)) free(block);
}

// But those of a sanitizer or another allocator do not.

template <class... Alignment> static void *try_new(size_t size, Alignment... alignment) noexcept {
    try {
        return operator new(size, alignment...);
    } catch (const std::bad_alloc &) {
        return nullptr;
    }
}

#define FORWARD(NEW, DELETE) \
    REPLACEABLE void *NEW(size_t size, const std::nothrow_t &) noexcept { return try_new(size); } \
    REPLACEABLE void *NEW(size_t size, std::align_val_t alignment, const std::nothrow_t &) noexcept { \
        return try_new(size, alignment); \
    } \
    REPLACEABLE void DELETE(void *block, size_t) noexcept { DELETE(block); } \
    REPLACEABLE void DELETE(void *block, const std::nothrow_t &) noexcept { DELETE(block); } \
    REPLACEABLE void DELETE(void *block, size_t, std::align_val_t alignment) noexcept { \
        DELETE(block, alignment); \
    } \
    REPLACEABLE void DELETE(void *block, std::align_val_t alignment, const std::nothrow_t &) noexcept { \
        DELETE(block, alignment); \
    }
FORWARD(operator new, operator delete)
FORWARD(operator new[], operator delete[])

REPLACEABLE void *operator new[](size_t size) {
    if (rtk_operators_find_obstacle()) return operator new(size);
    return allocate(__builtin_return_address(0), size, ALIGNMENT);
}

REPLACEABLE void *operator new[](size_t size, std::align_val_t alignment) {
    return operator new(size, alignment);
}
REPLACEABLE void operator delete[](void *block) noexcept { operator delete(block); }
REPLACEABLE void operator delete[](void *block, std::align_val_t alignment) noexcept {
    operator delete(block, alignment);
}

// An exception has a header before it, which starts as zeros.

// Where the C++ library is static, this brings in its own two functions, in place of those below.
void neighbour() __asm__("__cxa_allocate_dependent_exception");
__attribute__((used)) static void (*const needed)() = neighbour;

namespace __cxxabiv1 {

extern "C" __attribute__((weak)) void *__cxa_allocate_exception(size_t size) noexcept {
    static const auto next =
        reinterpret_cast<void *(*)(size_t)>(dlsym(RTLD_NEXT, "__cxa_allocate_exception"));
    void *block = allocate_for_library(__builtin_return_address(0), EXCEPTION_HEADER_ROOM + size, ALIGNMENT);
    return block ? static_cast<char *>(block) + EXCEPTION_HEADER_ROOM : next(size);
}

extern "C" __attribute__((weak)) void __cxa_free_exception(void *exception) noexcept {
    static const auto next = reinterpret_cast<void (*)(void *)>(dlsym(RTLD_NEXT, "__cxa_free_exception"));
    if (!release_to_heap(static_cast<char *>(exception) - EXCEPTION_HEADER_ROOM)) next(exception);
}

} // namespace __cxxabiv1
