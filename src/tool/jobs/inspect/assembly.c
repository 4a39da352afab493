#include "jobs/inspect/assembly.h"

#include "jobs/inspect/tally.h"
#include "ptx/call.h"
#include "toolchain/llvm/demangle.h"
#include "util/name_set.h"

#include <ctype.h>
#include <string.h>

static Place outermost(const PtxPlace *place) {
    while (place && place->inlined_at) place = place->inlined_at;
    return place ? place->place : (Place){0};
}

/* Compilers put a .loc for the function itself before its first instruction. */
static Place definition_place(const PtxFunction *function) {
    FOR_EACH(statement, function->statements) {
        if (outermost(statement->place).line) return outermost(statement->place);
    }
    return (Place){0};
}

/* With a module, a call also counts as a use of what it calls. */
static Uses find_ptx_uses(Arena *arena, const PtxModule *module, const PtxFunction *function) {
    Uses uses = {0};
    const char *file = definition_place(function).file;
    FOR_EACH(statement, function->statements) {
        if (statement->kind != PTX_INSTRUCTION) continue;
        Place place =
            equal(outermost(statement->place).file, file) ? outermost(statement->place) : (Place){0};
        list_add(arena, &uses, plain_use(USE_PTX, statement->opcode, place));
        const char *callee = module ? ptx_callee(statement) : NULL;
        if (!callee) continue;
        UseKind kind = *callee == '%' ? USE_INDIRECT : ptx_function(module, callee) ? USE_CALL : USE_EXTERNAL;
        list_add(arena, &uses, plain_use(kind, kind == USE_INDIRECT ? "" : demangle(arena, callee), place));
    }
    return uses;
}

Tallies tally_opcodes(Arena *arena, const PtxFunction *function) {
    return tally_uses(arena, find_ptx_uses(arena, NULL, function));
}

void add_ptx_functions(Arena *arena, const PtxModule *module, FileReport *report) {
    FOR_EACH(function, module->functions) {
        if (!function->is_defined) continue;
        list_add(arena, &report->functions,
                 (FunctionReport){.name = demangle(arena, function->name),
                                  .symbol = function->name,
                                  .is_kernel = function->is_kernel,
                                  .arch = module->target,
                                  .place = definition_place(function),
                                  .uses = tally_uses(arena, find_ptx_uses(arena, module, function))});
    }
}

/* In the order of `placed`, with those that it lacks last. */
static Tallies with_lines_of(Arena *arena, Tallies tallies, Tallies placed) {
    Tallies sorted = {0};
    bool *is_taken = arena_new(arena, bool, tallies.count);
    FOR_EACH(other, placed) {
        FOR_EACH(tally, tallies) {
            if (tally->kind != other->kind || !equal(tally->name, other->name)) continue;
            other->count = tally->count;
            list_add(arena, &sorted, *other);
            is_taken[tally - tallies.items] = true;
        }
    }
    for (size_t i = 0; i < tallies.count; i++)
        if (!is_taken[i]) list_add(arena, &sorted, tallies.items[i]);
    return sorted;
}

void borrow_lines(Arena *arena, const PtxModule *module, FileReport *report) {
    FileReport placed = {0};
    add_ptx_functions(arena, module, &placed);
    NameSet by_symbol = {0};
    FOR_EACH(function, placed.functions) name_set_claim(arena, &by_symbol, function->symbol, function);
    FOR_EACH(function, report->functions) {
        const FunctionReport *other = name_set_find(&by_symbol, function->symbol);
        if (!other) continue;
        function->place = other->place;
        function->uses = with_lines_of(arena, function->uses, other->uses);
    }
}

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

void add_sass_functions(Arena *arena, const char *listing, FileReport *report) {
    Strings lines = split(arena, listing, "\r\n");
    NameSet kernels = {0};
    FOR_EACH(line, lines) {
        if (strstr(*line, " STO_ENTRY ")) name_set_add(arena, &kernels, strrchr(*line, ' ') + 1);
    }
    const char *arch = NULL;
    for (size_t i = 0; i < lines.count; i++) {
        if (after(lines.items[i], "code for ")) arch = after(lines.items[i], "code for ");
        const char *symbol = after(lines.items[i], "Function : ");
        if (!symbol) continue;
        Uses uses = {0};
        for (; i + 1 < lines.count && !after(lines.items[i + 1], "....") &&
               !after(lines.items[i + 1], "Function : ");
             i++) {
            const char *opcode = sass_opcode(arena, lines.items[i + 1]);
            if (opcode) list_add(arena, &uses, plain_use(USE_SASS, opcode, (Place){0}));
        }
        list_add(arena, &report->functions,
                 (FunctionReport){.name = demangle(arena, symbol),
                                  .symbol = symbol,
                                  .is_kernel = name_set_find(&kernels, symbol),
                                  .arch = arch,
                                  .uses = tally_uses(arena, uses)});
    }
}
