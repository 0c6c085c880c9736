#include "sweep/traces.h"

#include "base/support.h"

#ifdef __GLIBC__

#include <link.h>
#include <stdlib.h>

enum { MOST_BYTES = 1 << 20 };

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef struct {
    uint64_t hash;
    uint64_t size; /* nothing more is read once it is over MOST_BYTES */
} digester;

typedef rtk_address_span span;

typedef uint64_t __attribute__((may_alias)) any_word;

/* It reads the gaps between variables too, and whole words at both ends. Each step is a bijection, so a
 * change of one word always shows. */
__attribute__((no_sanitize("address", "thread"))) static void add_span(digester *sum, span memory) {
    if (memory.end <= memory.begin) return;
    sum->size += memory.end - memory.begin;
    if (sum->size > MOST_BYTES) return;

    uint64_t hash = sum->hash;
    for (uintptr_t at = memory.begin - memory.begin % sizeof hash; at < memory.end; at += sizeof hash) {
        hash ^= *(const any_word *)at; /* NOLINT(performance-no-int-to-ptr) */
        hash = (hash << 29 | hash >> 35) * UINT64_C(0x9e3779b97f4a7c15);
    }
    sum->hash = hash;
}

static void add_bytes(digester *sum, const void *bytes, size_t size) {
    add_span(sum, (span){(uintptr_t)bytes, (uintptr_t)bytes + size});
}

/* The table that the dynamic linker fills in as functions are first called. */
static span linkers_table(const struct dl_phdr_info *object) {
    enum { RESERVED_ENTRIES = 3 };
    uintptr_t begin = 0, relocation_bytes = 0, relocation_size = sizeof(ElfW(Rela));
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        if (part->p_type != PT_DYNAMIC) continue;
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        for (const ElfW(Dyn) *entry = (const void *)(object->dlpi_addr + part->p_vaddr); entry->d_tag;
             entry++) {
            if (entry->d_tag == DT_PLTGOT) begin = entry->d_un.d_ptr;
            if (entry->d_tag == DT_PLTRELSZ) relocation_bytes = entry->d_un.d_val;
            if (entry->d_tag == DT_PLTREL && entry->d_un.d_val == DT_REL) relocation_size = sizeof(ElfW(Rel));
        }
    }
    return (span){begin, begin + (RESERVED_ENTRIES + relocation_bytes / relocation_size) * sizeof(void *)};
}

/* The system's libraries change with every malloc(). */
static bool is_systems(const char *path) {
    return strncmp(path, "/lib", strlen("/lib")) == 0 || strncmp(path, "/usr/lib", strlen("/usr/lib")) == 0;
}

static int add_object(struct dl_phdr_info *object, size_t size, void *sum) {
    (void)size;
    if (is_systems(object->dlpi_name)) return 0;

    const span table = linkers_table(object);
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
        if (part->p_type == PT_TLS && object->dlpi_tls_data)
            add_bytes(sum, object->dlpi_tls_data, part->p_memsz);
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_W)) continue;

        const uintptr_t begin = object->dlpi_addr + part->p_vaddr, end = begin + part->p_memsz;
        add_span(sum, (span){begin, RTK_MIN(end, table.begin)});
        add_span(sum, (span){RTK_MAX(begin, table.end), end});
    }
    return 0;
}

/* Each of these gives its state when it is given another. rand() is random() here, whose first word has the
 * size of its state. */
static void add_generators(digester *sum) {
    static const size_t sizes[] = {8, 32, 64, 128, 256};
    int32_t stand_in[2];
    char *state = initstate(1, (char *)stand_in, sizeof stand_in);
    uint32_t first_word;
    memcpy(&first_word, state, sizeof first_word);
    add_bytes(sum, state, sizes[first_word % RTK_COUNT(sizes)]);
    setstate(state);

    _Alignas(uint64_t) unsigned short words[4] = {0};
    memcpy(words, seed48(words), 3 * sizeof *words);
    seed48(words);
    add_bytes(sum, words, sizeof words);
}

bool rtk_traces_digest(const rtk_program_memory *memory, uint64_t *digest) {
    if (!memory->blocks.is_known) return false;

    const span stack = {(uintptr_t)memory->callers_frame, (uintptr_t)__libc_stack_end};
    digester sum = {0};
    add_span(&sum, stack);
    for (size_t i = 0; i < memory->blocks.count; i++) add_span(&sum, memory->blocks.spans[i]);
    dl_iterate_phdr(add_object, &sum);
    add_generators(&sum);
    *digest = sum.hash;
    return stack.begin < stack.end && sum.size <= MOST_BYTES;
}

#else

bool rtk_traces_digest(const rtk_program_memory *memory, uint64_t *digest) {
    (void)memory;
    *digest = 0;
    return false;
}

#endif
