/* The loaded modules on Linux.
 *
 * The system's modules are those in or below the folder of the dynamic loader, such as /usr/lib64. One of
 * them counts only if it holds an entry or is needed by a module that counts. All other modules count.
 *
 * A module of the system is known by its build ID, which is quick. Any other is known by the parts of its
 * file that were loaded. Memory would not do for that: relocation, the program and a debugger all change it.
 * The kernel names the file that is really mapped, so a file that was rebuilt since is never taken for it. */
#include "recording/modules.h"

#ifdef __linux__
#include "base/file.h"
#include "base/support.h"
#include "state/hash.h"
#include "state/regions.h"

#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>

typedef ElfW(Phdr) elf_segment;
typedef ElfW(Dyn) elf_dynamic;
typedef ElfW(Nhdr) elf_note;

typedef struct {
    uintptr_t bias; /* added to the addresses that its file gives */
    const elf_segment *segments;
    size_t segment_count;
    const char *name; /* by which other modules need it */
    char *path;       /* owned; NULL if no file is mapped there */
    bool is_counted;
} module;

typedef struct {
    const uintptr_t *entries;
    size_t entry_count;
    module modules[RTK_MAX_MODULES]; /* the executable comes first */
    size_t count;
    char system_folder[256]; /* with its last slash; empty if there is none */
    uint64_t hash;
} survey;

static const void *memory_at(uintptr_t address) {
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static bool contains(const module *loaded, uintptr_t address) {
    for (size_t i = 0; i < loaded->segment_count; i++) {
        const elf_segment *segment = &loaded->segments[i];
        if (segment->p_type == PT_LOAD && address - (loaded->bias + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

static module *module_at(survey *all, uintptr_t address) {
    for (size_t i = 0; i < all->count; i++)
        if (contains(&all->modules[i], address)) return &all->modules[i];
    return NULL;
}

/* A list that ends with DT_NULL. */
static const elf_dynamic *dynamic_section(const module *loaded) {
    static const elf_dynamic none = {.d_tag = DT_NULL};
    for (size_t i = 0; i < loaded->segment_count; i++)
        if (loaded->segments[i].p_type == PT_DYNAMIC)
            return memory_at(loaded->bias + loaded->segments[i].p_vaddr);
    return &none;
}

/* 0 if there is no such tag. */
static uintptr_t dynamic_value(const module *loaded, int64_t tag) {
    for (const elf_dynamic *item = dynamic_section(loaded); item->d_tag != DT_NULL; item++)
        if (item->d_tag == tag) return item->d_un.d_val;
    return 0;
}

/* From the table that names the module's symbols and the libraries that it needs. */
static const char *dynamic_string(const module *loaded, uintptr_t offset) {
    /* glibc relocates this address in place, and musl does not. */
    const uintptr_t table = dynamic_value(loaded, DT_STRTAB);
    return memory_at((contains(loaded, table) ? table : loaded->bias + table) + offset);
}

static const char *last_component(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static int list_module(struct dl_phdr_info *info, size_t size, void *user) {
    (void)size;
    survey *all = user;
    if (all->count == RTK_MAX_MODULES) return 1;

    module loaded = {.bias = info->dlpi_addr, .segments = info->dlpi_phdr, .segment_count = info->dlpi_phnum};
    const uintptr_t soname = dynamic_value(&loaded, DT_SONAME);
    loaded.name = last_component(soname ? dynamic_string(&loaded, soname) : info->dlpi_name);
    if (!contains(&loaded, getauxval(AT_SYSINFO_EHDR))) /* the kernel's own has no file */
        all->modules[all->count++] = loaded;
    return 0;
}

/* A line of the map begins with an address and ends with a path. The kernel appends " (deleted)" to the path
 * of a file that was replaced, so opening it fails. */
static bool find_paths(survey *all) {
    FILE *map = rtk_file_open("/proc/self/maps");
    if (!map) return false;

    char line[RTK_PATH_SIZE + 128];
    while (fgets(line, sizeof line, map)) {
        const char *path = strchr(line, '/');
        module *loaded = path ? module_at(all, (uintptr_t)strtoull(line, NULL, 16)) : NULL;
        if (loaded && !loaded->path) loaded->path = strndup(path, strcspn(path, "\n"));
    }
    fclose(map);
    return true;
}

static bool is_of_the_system(const survey *all, const module *loaded) {
    const size_t length = strlen(all->system_folder);
    return length && loaded->path && strncmp(loaded->path, all->system_folder, length) == 0;
}

static void find_system_folder(survey *all) {
    const module *loader = module_at(all, getauxval(AT_BASE));
    if (!loader || !loader->path) return;
    const size_t length = (size_t)(last_component(loader->path) - loader->path);
    if (length < sizeof all->system_folder) memcpy(all->system_folder, loader->path, length);

    /* Where the game itself lies among them, the system's modules cannot be told from its own. */
    if (is_of_the_system(all, &all->modules[0])) all->system_folder[0] = 0;
}

static void count_with_needs(survey *all, module *loaded) {
    if (loaded->is_counted) return;
    loaded->is_counted = true;

    for (const elf_dynamic *item = dynamic_section(loaded); item->d_tag != DT_NULL; item++) {
        if (item->d_tag != DT_NEEDED) continue;
        const char *needed = last_component(dynamic_string(loaded, item->d_un.d_val));
        for (size_t i = 0; i < all->count; i++)
            if (strcmp(all->modules[i].name, needed) == 0) count_with_needs(all, &all->modules[i]);
    }
}

static void choose_modules(survey *all) {
    for (size_t i = 0; i < all->count; i++) {
        module *loaded = &all->modules[i];
        bool has_entry = false;
        for (size_t entry = 0; entry < all->entry_count; entry++)
            has_entry |= contains(loaded, all->entries[entry]);
        if (has_entry || !is_of_the_system(all, loaded)) count_with_needs(all, loaded);
    }
}

static bool hash_build_id(const module *loaded, uint64_t *hash) {
    for (size_t i = 0; i < loaded->segment_count; i++) {
        const elf_segment *segment = &loaded->segments[i];
        if (segment->p_type != PT_NOTE) continue;

        const uint8_t *notes = memory_at(loaded->bias + segment->p_vaddr);
        const size_t alignment = segment->p_align == 8 ? 8 : 4;
        for (size_t at = 0; at + sizeof(elf_note) <= segment->p_filesz;) {
            const elf_note *note = (const void *)(notes + at);
            const size_t contents = rtk_round_up(at + sizeof *note + note->n_namesz, alignment);
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && memcmp(note + 1, "GNU", 4) == 0) {
                *hash = rtk_hash_bytes(notes + contents, note->n_descsz, 0);
                return true;
            }
            at = rtk_round_up(contents + note->n_descsz, alignment);
        }
    }
    return false;
}

static bool hash_loaded_file(const module *loaded, uint64_t *hash) {
    FILE *file = loaded->path ? rtk_file_open(loaded->path) : NULL;
    if (!file) return false;

    bool is_read = true;
    for (size_t i = 0; is_read && i < loaded->segment_count; i++) {
        const elf_segment *segment = &loaded->segments[i];
        if (segment->p_type == PT_LOAD)
            is_read = rtk_hash_file_range(file, segment->p_offset, segment->p_filesz, hash);
    }
    fclose(file);
    return is_read;
}

static uint64_t hash_chosen_modules(const survey *all) {
    uint64_t sum = 0;
    size_t entries_left = 0;
    for (size_t entry = 0; entry < all->entry_count; entry++) entries_left += all->entries[entry] != 0;

    for (const module *loaded = all->modules; loaded < all->modules + all->count; loaded++) {
        if (!loaded->is_counted) continue;
        uint64_t hash = 0;
        const bool is_known_by_id = is_of_the_system(all, loaded) && hash_build_id(loaded, &hash);
        if (!is_known_by_id && !hash_loaded_file(loaded, &hash)) return 0;
        sum += hash;

        for (size_t entry = 0; entry < all->entry_count; entry++) {
            if (!contains(loaded, all->entries[entry])) continue;
            sum += rtk_hash_entry(hash, entry, all->entries[entry] - loaded->bias);
            entries_left--;
        }
    }
    return entries_left ? 0 : sum; /* an entry in no module is code that was made at run time */
}

/* Runs as a callback of the loader, whose lock keeps other threads from unloading a module meanwhile. */
static int take_survey(struct dl_phdr_info *first, size_t size, void *user) {
    (void)first;
    (void)size;
    survey *all = user;
    if (dl_iterate_phdr(list_module, all) == 0 && find_paths(all)) {
        find_system_folder(all);
        choose_modules(all);
        all->hash = hash_chosen_modules(all);
    }
    for (size_t i = 0; i < all->count; i++) free(all->modules[i].path);
    return 1;
}

uint64_t rtk_modules_hash(const uintptr_t *entries, size_t entry_count) {
    survey all = {.entries = entries, .entry_count = entry_count};
    dl_iterate_phdr(take_survey, &all);
    return all.hash;
}

#endif
