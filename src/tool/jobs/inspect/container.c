#include "jobs/inspect/container.h"

#include <elf.h>
#include <string.h>

/* The sizes that an ELF file or a fatbin gives for itself; 0 for an archive. */
static size_t promised_size(Text contents) {
    struct {
        uint32_t magic;
        uint16_t version, header_size;
        uint64_t size;
    } fatbin;
    Elf64_Ehdr elf;
    if (starts_with(contents.bytes, "!<")) return 0;
    if (contents.size < sizeof elf) return sizeof elf;
    memcpy(&elf, contents.bytes, sizeof elf);
    memcpy(&fatbin, contents.bytes, sizeof fatbin);
    if (!starts_with(contents.bytes, ELFMAG)) return fatbin.header_size + fatbin.size;
    if (elf.e_ident[EI_CLASS] != ELFCLASS64) return 0;
    size_t sections = elf.e_shoff + (size_t)elf.e_shnum * elf.e_shentsize,
           segments = elf.e_phoff + (size_t)elf.e_phnum * elf.e_phentsize;
    return sections > segments ? sections : segments;
}

static bool is_cubin(Text contents) {
    Elf64_Half machine;
    memcpy(&machine, contents.bytes + offsetof(Elf64_Ehdr, e_machine), sizeof machine);
    return starts_with(contents.bytes, ELFMAG) && machine == EM_CUDA;
}

bool refuse_host_only(const char *path, Error *error) {
    return fail(error,
                "%s has no device code. If it loads its kernels from a library or a file, inspect that.",
                path);
}

/* Both faults can be told without cuobjdump, which says little about either. A host's file keeps its device
 * code in a section named .nv_fatbin or __nv_relfatbin. */
bool check_binary(const char *path, Text contents, Error *error) {
    if (promised_size(contents) > contents.size)
        return fail(error, "%s is truncated: it has %zu of at least %zu bytes. Build or copy it again.", path,
                    contents.size, promised_size(contents));
    bool is_for_host = starts_with(contents.bytes, "!<arch>") ||
                       (starts_with(contents.bytes, ELFMAG) && !is_cubin(contents));
    return !is_for_host || memmem(contents.bytes, contents.size, ".nv_fatbin", strlen(".nv_fatbin")) ||
           memmem(contents.bytes, contents.size, "__nv_relfatbin", strlen("__nv_relfatbin")) ||
           refuse_host_only(path, error);
}
