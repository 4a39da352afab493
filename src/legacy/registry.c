#include "registry.h"

#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((used)) Registry tp_registry = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A pointer to a reference may travel to another library, whose copy of this code must then find our
 * registry. An ELF note says where it is. An exported symbol would not do: programs export none to their
 * plugins, and version scripts and RTLD_LOCAL hide the rest. Raise the number when Registry, Reference or
 * Instance changes. */
#define NOTE_NAME "texprobe.01"
__asm__(".pushsection .note.texprobe, \"a\", %note\n"
        ".balign 4\n"
        ".long 12, 4, 1\n"
        ".asciz \"" NOTE_NAME "\"\n"
        ".long tp_registry - .\n"
        ".popsection");

typedef struct {
    ElfW(Nhdr) header;
    char name[sizeof NOTE_NAME];
    int32_t distance;
} Note;

static size_t round_up(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

static Registry *registry_in_notes(char *notes, size_t size, size_t alignment) {
    for (size_t at = 0; at + sizeof(Note) <= size;) {
        Note *note = (Note *)(notes + at);
        if (note->header.n_namesz == sizeof NOTE_NAME && memcmp(note->name, NOTE_NAME, sizeof NOTE_NAME) == 0)
            return (Registry *)((char *)&note->distance + note->distance);
        at = round_up(at + sizeof note->header + note->header.n_namesz, alignment);
        at = round_up(at + note->header.n_descsz, alignment);
    }
    return NULL;
}

/* The index of the first reference that ends after `address`. */
static size_t position(const Registry *registry, const void *address) {
    size_t low = 0, high = registry->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const Reference *reference = &registry->references[middle];
        if ((uintptr_t)reference->host + reference->host_bytes <= (uintptr_t)address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool acquire_in(Registry *registry, const void *address, Variable *variable) {
    pthread_mutex_lock(&registry->lock);
    size_t first = position(registry, address), end = first;
    while (end < registry->count && (uintptr_t)registry->references[end].host <= (uintptr_t)address) end++;
    if (end == first) {
        pthread_mutex_unlock(&registry->lock);
        return false;
    }
    *variable = (Variable){registry, registry->references + first, registry->references + end};
    return true;
}

typedef struct {
    uintptr_t address;
    Registry *registry;
} Search;

static int search_library(struct dl_phdr_info *library, size_t size, void *data) {
    (void)size;
    Search *search = data;
    const ElfW(Phdr) *segments = library->dlpi_phdr, *end = segments + library->dlpi_phnum;
    bool inside = false;
    for (const ElfW(Phdr) *segment = segments; segment < end; segment++)
        inside |= segment->p_type == PT_LOAD &&
                  search->address - (library->dlpi_addr + segment->p_vaddr) < segment->p_memsz;
    for (const ElfW(Phdr) *segment = segments; inside && !search->registry && segment < end; segment++) {
        if (segment->p_type != PT_NOTE) continue;
        char *notes = (char *)(library->dlpi_addr + segment->p_vaddr); // NOLINT(performance-no-int-to-ptr)
        search->registry = registry_in_notes(notes, segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    }
    return inside;
}

bool tp_registry_acquire(const void *address, Variable *variable) {
    if (acquire_in(&tp_registry, address, variable)) return true;
    Search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(search_library, &search);
    return search.registry && acquire_in(search.registry, address, variable);
}

void tp_registry_release(const Variable *variable) {
    pthread_mutex_unlock(&variable->registry->lock);
}

cudaError_t tp_registry_acquire_argument(const void *reference, bool is_surface, Variable *variable) {
    if (tp_registry.incomplete)
        return FAIL(cudaErrorMemoryAllocation, "the host ran out of memory while the program started.");
    if (tp_registry_acquire(reference, variable)) {
        if (variable->first->host == reference && variable->first->is_surface == is_surface)
            return cudaSuccess;
        tp_registry_release(variable);
    }
    const char *kind = is_surface ? "surface" : "texture";
    return FAIL(is_surface ? cudaErrorInvalidSurface : cudaErrorInvalidTexture,
                "%p is not the address of a %s. Pass the %s<> variable itself, declared outside any function "
                "in a file that nvcc compiles; a copy or a name will not do.",
                reference, kind, kind);
}

static void add(Reference reference) {
    reference.find_kernel = cudaGetFuncBySymbol;
    if (strncmp(reference.name, "::", 2) == 0) reference.name += 2;

    pthread_mutex_lock(&tp_registry.lock);
    Reference *references = realloc(tp_registry.references, (tp_registry.count + 1) * sizeof *references);
    if (references) {
        tp_registry.references = references;
        size_t at = position(&tp_registry, reference.host);
        memmove(references + at + 1, references + at, (tp_registry.count++ - at) * sizeof *references);
        references[at] = reference;
    } else {
        tp_registry.incomplete = true;
    }
    pthread_mutex_unlock(&tp_registry.lock);
}

void tp_legacy_register_texture(const struct textureReference *reference, const void *anchor,
                                const char *symbol, const char *name, int type, int normalized_read) {
    add((Reference){.host = reference,
                    .host_bytes = sizeof *reference,
                    .normalized_read = normalized_read,
                    .type = type,
                    .name = name,
                    .symbol = symbol,
                    .anchor = anchor});
}

void tp_legacy_register_surface(const struct surfaceReference *reference, const void *anchor,
                                const char *symbol, const char *name, int type) {
    add((Reference){.host = reference,
                    .host_bytes = sizeof *reference,
                    .is_surface = true,
                    .type = type,
                    .name = name,
                    .symbol = symbol,
                    .anchor = anchor});
}

/* 101 runs last, after the destructors of old code, which may unbind. */
__attribute__((destructor(101))) static void forget_all(void) {
    pthread_mutex_lock(&tp_registry.lock);
    for (size_t index = 0; index < tp_registry.count; index++)
        tp_instance_free_all(&tp_registry.references[index]);
    free(tp_registry.references);
    tp_registry.references = NULL;
    tp_registry.count = 0;
    pthread_mutex_unlock(&tp_registry.lock);
}
