#include "jobs/inspect/survival.h"

#include "ptx/instruction.h"
#include "toolchain/llvm/demangle.h"
#include "util/name_set.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define MARK "// texprobe fetch "

static void warn(Arena *arena, Warnings *warnings, const Fetch *fetch, const char *message) {
    list_add(arena, warnings, (Warning){WARNING_LOST_FETCH, fetch->function, fetch->use.place, message});
}

Fetches find_fetches(Arena *arena, LLVMModuleRef module) {
    Fetches fetches = {0};
    FOR_EACH_DEFINITION(function, module) {
        const char *name = demangle(arena, name_of(function));
        Uses uses = find_uses(arena, function);
        FOR_EACH(use, uses) {
            if (use->is_fetch) list_add(arena, &fetches, (Fetch){function, name, *use});
        }
    }
    return fetches;
}

static const char *place_key(Arena *arena, Place place) {
    return format(arena, "%u:%u:%s", place.line, place.column, place.file ? place.file : "");
}

/* A call whose boundary mode is a constant is written as three fetches and keeps one, so what counts is
 * whether anything is left of a place. */
void warn_of_optimised_away(Arena *arena, Fetches written, LLVMModuleRef module, Warnings *warnings) {
    NameSet left = {0};
    Fetches fetches = find_fetches(arena, module);
    FOR_EACH(fetch, fetches) {
        Places places = inlined_places(arena, fetch->use.call);
        bool is_placed = places.count;
        FOR_EACH(place, places) {
            name_set_add(arena, &left, place_key(arena, *place));
            is_placed &= place->line && place->column;
        }
        /* One that was moved out of two branches has lost its place, and may be any of its name. */
        if (!is_placed) name_set_add(arena, &left, fetch->use.name);
    }
    FOR_EACH(fetch, written) {
        if (name_set_find(&left, fetch->use.name))
            name_set_add(arena, &left, place_key(arena, fetch->use.place));
    }
    FOR_EACH(fetch, written) {
        if (!name_set_add(arena, &left, place_key(arena, fetch->use.place))) continue;
        warn(arena, warnings, fetch,
             format(arena,
                    "the fetch %s in %s does not survive into the PTX, so timing it measures nothing. "
                    "It is never reached, repeats another fetch, or has a result that nothing uses.",
                    fetch->use.name, fetch->function));
    }
}

static void mark_asm(Arena *arena, LLVMValueRef call, size_t number) {
    LLVMValueRef old = LLVMGetCalledValue(call);
    size_t size, constraints_size;
    const char *bytes = LLVMGetInlineAsmAsmString(old, &size);
    const char *text = format(arena, "%.*s\n" MARK "%zu", (int)size, bytes, number);
    const char *constraints = LLVMGetInlineAsmConstraintString(old, &constraints_size);
    LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1,
                   LLVMGetInlineAsm(LLVMGetInlineAsmFunctionType(old), text, strlen(text), constraints,
                                    constraints_size, LLVMGetInlineAsmHasSideEffects(old),
                                    LLVMGetInlineAsmNeedsAlignedStack(old), LLVMGetInlineAsmDialect(old),
                                    LLVMGetInlineAsmCanUnwind(old)));
}

/* A fetch is followed through the back end by a comment with its number. An intrinsic has no text to put that
 * in, so its last argument passes through an asm of only the comment, which goes if the intrinsic goes. */
static bool mark_intrinsic(Arena *arena, LLVMValueRef call, size_t number) {
    unsigned count = LLVMGetNumArgOperands(call);
    if (!count) return false;
    LLVMValueRef argument = LLVMGetOperand(call, count - 1);
    LLVMTypeRef type = LLVMTypeOf(argument), signature = LLVMFunctionType(type, &type, 1, false);
    if (machine_of(type) == MACHINE_COUNT) return false;
    const char *text = format(arena, MARK "%zu", number);
    const char *constraints = format(arena, "=%c,0", machines[machine_of(type)].constraint);
    LLVMBuilderRef builder = LLVMCreateBuilderInContext(LLVMGetValueContext(call));
    LLVMPositionBuilderBefore(builder, call);
    LLVMValueRef comment = LLVMGetInlineAsm(signature, text, strlen(text), constraints, strlen(constraints),
                                            false, false, LLVMInlineAsmDialectATT, false);
    LLVMSetOperand(call, count - 1, LLVMBuildCall2(builder, signature, comment, &argument, 1, ""));
    LLVMDisposeBuilder(builder);
    return true;
}

static void remove_fences(LLVMValueRef function) {
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        for (LLVMValueRef at = LLVMGetFirstInstruction(block), next; at; at = next) {
            next = LLVMGetNextInstruction(at);
            if (LLVMIsAFenceInst(at)) LLVMInstructionEraseFromParent(at);
        }
    }
}

static void rename_plainly(Arena *arena, LLVMValueRef global, size_t number) {
    const char *name = format(arena, "texprobe_%zu", number);
    if (!starts_with(name_of(global), "llvm.")) LLVMSetValueName2(global, name, strlen(name));
}

/* Leaves only the functions that fetch, which saves time. IR for a host has names, aliases and fences that
 * the back end refuses, and none makes a difference to whether a result is used. */
static bool pare_down(Arena *arena, LLVMModuleRef module, Fetches fetches, const char *arch, Error *error) {
    LLVMStripModuleDebugInfo(module);
    for (LLVMValueRef alias = LLVMGetFirstGlobalAlias(module); alias; alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMPrivateLinkage);
    }
    size_t named = 0, next = 0;
    for (LLVMValueRef at = LLVMGetFirstGlobal(module); at; at = LLVMGetNextGlobal(at))
        rename_plainly(arena, at, named++);
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        rename_plainly(arena, at, named++);
    FOR_EACH_DEFINITION(function, module) {
        size_t first = next;
        while (next < fetches.count && fetches.items[next].owner == function) next++;
        if (next > first) remove_fences(function);
        LLVMSetComdat(function, NULL);
        LLVMSetLinkage(function, next > first ? LLVMExternalLinkage : LLVMAvailableExternallyLinkage);
    }
    return module_run_passes(arena, module, arch, "elim-avail-extern,globaldce", error);
}

typedef struct {
    const Fetch *first;
    size_t copies, dropped;
} Site;

static void warn_of_site(Arena *arena, const Site *site, Warnings *warnings) {
    const Fetch *fetch = site->first;
    const char *message =
        site->dropped == site->copies
            ? format(
                  arena,
                  "the fetch %s in %s does not survive into the PTX, so timing it measures nothing. Nothing "
                  "uses its result: store it.",
                  fetch->use.name, fetch->function)
            : format(
                  arena,
                  "the fetch %s in %s does not survive into the PTX in %zu of its %zu copies, whose results "
                  "nothing uses. To time them all, store them or their sum.",
                  fetch->use.name, fetch->function, site->dropped, site->copies);
    warn(arena, warnings, fetch, message);
}

static void warn_of_sites(Arena *arena, Fetches fetches, const bool *survives, Warnings *warnings) {
    Site *sites = arena_new(arena, Site, fetches.count); /* each at the index of its first fetch */
    NameSet known = {0};
    for (size_t i = 0; i < fetches.count; i++) {
        const Fetch *fetch = &fetches.items[i];
        const char *key =
            format(arena, "%s %s %s", place_key(arena, fetch->use.place), fetch->use.name, fetch->function);
        name_set_claim(arena, &known, key, &sites[i]);
        sites[i].first = fetch;
        Site *site = (Site *)name_set_find(&known, key);
        site->copies++;
        site->dropped += !survives[i];
    }
    for (size_t i = 0; i < fetches.count; i++)
        if (sites[i].dropped) warn_of_site(arena, &sites[i], warnings);
}

bool warn_of_dropped(Arena *arena, LLVMModuleRef module, const char *arch, Warnings *warnings, Error *error) {
    Fetches fetches = find_fetches(arena, module);
    if (!fetches.count) return true;
    bool *survives = arena_new(arena, bool, fetches.count);
    for (size_t i = 0; i < fetches.count; i++) {
        const Use *use = &fetches.items[i].use;
        if (use->kind == USE_ASM)
            mark_asm(arena, use->call, i);
        else if (!mark_intrinsic(arena, use->call, i))
            survives[i] = true; /* for all that can be told */
    }
    const char *ptx;
    if (!pare_down(arena, module, fetches, arch, error) ||
        !module_to_ptx(arena, module, arch, BACK_END_FEATURES, &ptx, error))
        return false;
    for (const char *at = strstr(ptx, MARK); at; at = strstr(at + 1, MARK)) {
        size_t number = strtoul(at + strlen(MARK), NULL, 10);
        if (number < fetches.count) survives[number] = true;
    }
    warn_of_sites(arena, fetches, survives, warnings);
    return true;
}

static size_t count_of(Tallies tallies, const char *name) {
    size_t count = 0;
    FOR_EACH(tally, tallies) count += equal(tally->name, name) ? tally->count : 0;
    return count;
}

static bool has_warning(Warnings warnings, const char *function) {
    FOR_EACH(warning, warnings) {
        if (equal(warning->function, function)) return true;
    }
    return false;
}

/* A function that has lost a fetch already has a warning, which explains its counts. */
void count_merged_fetches(Arena *arena, FunctionReport *function, Warnings *warnings) {
    FOR_EACH(tally, function->uses) {
        size_t written = count_of(function->uses, tally->name), left = count_of(function->ptx, tally->name);
        if (tally->kind != USE_ASM || !ptx_is_fetch(tally->name) || !left || left >= written ||
            written != tally->count || has_warning(*warnings, function->name))
            continue;
        tally->count = left;
        Place place = {function->place.file, tally->lines.count ? tally->lines.items[0] : 0, 0};
        const char *message =
            format(arena,
                   "the fetch %s in %s does not survive into the PTX in %zu of its %zu copies, which repeat "
                   "another. To time them all, give each its own coordinates.",
                   tally->name, function->name, written - left, written);
        list_add(arena, warnings, (Warning){WARNING_LOST_FETCH, function->name, place, message});
    }
}
