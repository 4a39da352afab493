/* A fatbin is printed in sections, one for each module and GPU, which start "Fatbin ptx code:" or "Fatbin elf
 * code:". In an archive a line "member NAME:" comes before those of each object. A cubin is printed as one
 * section, with no heading. */
#include "jobs/inspect/listing.h"

#include "jobs/inspect/assembly.h"
#include "jobs/inspect/tally.h"
#include "toolchain/llvm/demangle.h"
#include "util/name_set.h"

#include <ctype.h>
#include <string.h>

/* An instruction's line is its address in a comment, any guard, and the opcode. NULL for any other line. */
static const char *sass_opcode(Arena *arena, const char *line) {
    line += strspn(line, " \t");
    if (!starts_with(line, "/*") || !isxdigit((unsigned char)line[2]) || !strstr(line, "*/")) return NULL;
    Strings words = split(arena, strstr(line, "*/") + 2, " \t;{");
    FOR_EACH(word, words) {
        if (**word != '@') return isupper((unsigned char)**word) ? *word : NULL;
    }
    return NULL;
}

static const char *after(const char *line, const char *label) {
    line += strspn(line, " \t");
    return starts_with(line, label) ? line + strlen(label) : NULL;
}

static FunctionReport named_function(Arena *arena, const char *symbol, const char *arch) {
    return (FunctionReport){.name = demangle(arena, symbol), .symbol = symbol, .arch = arch};
}

/* A symbol's line is its type, its binding, its flags and its name. cuobjdump 12 writes STT_FUNC and
 * STO_ENTRY where later ones write FUNC and ENTRY. A name with a $ is a part of a kernel, and U marks what is
 * not defined here. */
static void read_symbol(Arena *arena, const char *line, const char *arch, FunctionReports *symbols) {
    if (!starts_with(line, "FUNC ") && !starts_with(line, "STT_FUNC ")) return;
    Strings words = split(arena, line, " \t");
    const char *symbol = words.items[--words.count];
    if (*symbol == '$' || strings_contain(words, "U")) return;
    FunctionReport function = named_function(arena, symbol, arch);
    function.is_kernel = strings_contain(words, "ENTRY") || strings_contain(words, "STO_ENTRY");
    list_add(arena, symbols, function);
}

/* Of the function whose heading is line `*at`, which moves to its last line. */
static Tallies read_instructions(Arena *arena, Strings lines, size_t *at) {
    Uses uses = {0};
    for (; *at + 1 < lines.count; ++*at) {
        const char *line = lines.items[*at + 1], *opcode = sass_opcode(arena, line);
        if (after(line, "....") || after(line, "Function : ")) break;
        if (opcode) list_add(arena, &uses, plain_use(USE_SASS, opcode, (Place){0}));
    }
    return tally_uses(arena, uses);
}

static void read_machine_code(Arena *arena, const char *section, BinaryListing *listing) {
    Strings lines = split(arena, section, "\r\n");
    const char *arch = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *symbol = after(line, "Function : ");
        if (after(line, "arch = ")) arch = after(line, "arch = ");
        if (after(line, "code for ")) arch = after(line, "code for ");
        read_symbol(arena, line, arch, &listing->symbols);
        if (!symbol) continue;
        FunctionReport function = named_function(arena, symbol, arch);
        function.uses = read_instructions(arena, lines, &i);
        list_add(arena, &listing->sass, function);
    }
}

static void read_ptx(Arena *arena, char *section, BinaryListing *listing) {
    char *start = strstr(section, "\n.version "), *member = start ? strstr(start, "\nmember ") : NULL;
    if (member) *member = '\0';
    PtxModule module = ptx_read_module(arena, start ? start : "");
    FileReport report = {.functions = listing->ptx};
    add_ptx_functions(arena, &module, &report);
    listing->ptx = report.functions;
}

BinaryListing listing_read(Arena *arena, const char *text) {
    BinaryListing listing = {0};
    for (const char *start = text, *end; *start; start = end) {
        end = strstr(start + 1, "\nFatbin ");
        if (!end) end = start + strlen(start);
        char *section = copy_bytes(arena, start, (size_t)(end - start));
        listing.has_link_time_ir |= starts_with(section, "\nFatbin nvvm ");
        if (starts_with(section, "\nFatbin ptx "))
            read_ptx(arena, section, &listing);
        else
            read_machine_code(arena, section, &listing);
    }
    NameSet kernels = {0};
    FOR_EACH(function, listing.symbols) {
        if (function->is_kernel) name_set_add(arena, &kernels, function->symbol);
    }
    FOR_EACH(function, listing.sass) function->is_kernel = name_set_find(&kernels, function->symbol);
    return listing;
}
