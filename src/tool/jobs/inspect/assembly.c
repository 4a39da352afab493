#include "jobs/inspect/assembly.h"

#include "jobs/inspect/tally.h"
#include "ptx/call.h"
#include "toolchain/llvm/demangle.h"
#include "util/name_set.h"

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

/* The reader takes anything, so a file that was cut short shows only in a last function that does not end. */
static bool is_whole_ptx(const PtxModule *module, const char *text) {
    if (!module->functions.count) return true;
    const PtxFunction *last = &module->functions.items[module->functions.count - 1];
    if (!last->is_defined) return strchr(text + last->start, ';');
    int depth = 0;
    for (const char *at = text + last->start; at < text + last->end; at++) {
        if (starts_with(at, "//"))
            at += strcspn(at, "\n") - 1;
        else
            depth += (*at == '{') - (*at == '}');
    }
    return depth <= 0;
}

bool read_ptx_file(Arena *arena, const char *path, const char *text, FileReport *report, Error *error) {
    PtxModule module = ptx_read_module(arena, text);
    if (!module.version || !module.target)
        return fail(error, "%s is not a whole module of PTX: it has no %s. It may be truncated.", path,
                    module.version ? ".target" : ".version");
    if (!is_whole_ptx(&module, text))
        return fail(error, "%s is truncated: its last function does not end. Write it again.", path);
    report->arch = module.target;
    add_ptx_functions(arena, &module, report);
    return true;
}
