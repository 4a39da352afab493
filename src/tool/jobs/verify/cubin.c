#include "jobs/verify/cubin.h"

#include <elf.h>
#include <string.h>

static bool holds(const Text *cubin, size_t offset, size_t size) {
    return offset <= cubin->size && size <= cubin->size - offset;
}

static Elf64_Shdr section_at(const Text *cubin, const Elf64_Ehdr *header, size_t index) {
    Elf64_Shdr section;
    memcpy(&section, cubin->bytes + header->e_shoff + index * sizeof section, sizeof section);
    return section;
}

Kernels cubin_kernels(Arena *arena, const Text *cubin) {
    Kernels kernels = {0};
    Elf64_Ehdr header;
    if (!holds(cubin, 0, sizeof header)) return kernels;
    memcpy(&header, cubin->bytes, sizeof header);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !holds(cubin, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr)) ||
        header.e_shstrndx >= header.e_shnum)
        return kernels;
    Elf64_Shdr names = section_at(cubin, &header, header.e_shstrndx);
    if (!holds(cubin, names.sh_offset, names.sh_size)) return kernels;
    for (size_t i = 0; i < header.e_shnum; i++) {
        Elf64_Shdr section = section_at(cubin, &header, i);
        if (section.sh_name >= names.sh_size || !holds(cubin, section.sh_offset, section.sh_size)) continue;
        const char *name = cubin->bytes + names.sh_offset + section.sh_name; /* a Text ends in a zero */
        if (starts_with(name, ".text."))
            list_add(arena, &kernels,
                     (Kernel){name + strlen(".text."),
                              {.bytes = cubin->bytes + section.sh_offset, .size = section.sh_size}});
    }
    return kernels;
}
