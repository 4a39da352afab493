#include "jobs/inspect/survival.h"

#include "toolchain/llvm/demangle.h"
#include "util/json.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <stdlib.h>
#include <string.h>

#define MARK "// texprobe fetch "

void add_warning(json_t *warnings, const char *kind, const Fetch *fetch, const char *message) {
    Place place = fetch ? fetch->use.place : (Place){0};
    json_array_append_new(warnings, json_pack("{ss so so so so}", "kind", kind, "function",
                                              text_to_json(fetch ? fetch->function : NULL), "file",
                                              text_to_json(place.file), "line",
                                              place.line ? json_integer(place.line) : json_null(), "message",
                                              text_to_json(message)));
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
void warn_of_optimised_away(Arena *arena, Fetches written, LLVMModuleRef module, json_t *warnings) {
    json_t *left = json_object();
    Fetches fetches = find_fetches(arena, module);
    FOR_EACH(fetch, fetches) {
        Places places = inlined_places(arena, fetch->use.call);
        bool is_placed = places.count;
        FOR_EACH(place, places) {
            json_object_set_new_nocheck(left, place_key(arena, *place), json_true());
            is_placed &= place->line && place->column;
        }
        /* One that was moved out of two branches has lost its place, and may be any of its name. */
        if (!is_placed) json_object_set_new_nocheck(left, fetch->use.name, json_true());
    }
    FOR_EACH(fetch, written) {
        if (json_object_get(left, fetch->use.name))
            json_object_set_new_nocheck(left, place_key(arena, fetch->use.place), json_true());
    }
    FOR_EACH(fetch, written) {
        const char *key = place_key(arena, fetch->use.place);
        if (json_object_get(left, key)) continue;
        json_object_set_new_nocheck(left, key, json_true());
        add_warning(warnings, "lost_fetch", fetch,
                    format(arena,
                           "the fetch %s in %s does not survive into the PTX, so timing it measures nothing. "
                           "It is never reached, repeats another fetch, or has a result that nothing uses.",
                           fetch->use.name, fetch->function));
    }
    json_decref(left);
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

/* An intrinsic has no text, so its last argument passes through a comment that lives only as long as it does.
 */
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

static void warn_of_site(Arena *arena, const Site *site, json_t *warnings) {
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
    add_warning(warnings, "lost_fetch", fetch, message);
}

static void warn_of_sites(Arena *arena, Fetches fetches, const bool *survives, json_t *warnings) {
    Site *sites = arena_new(arena, Site, fetches.count); /* each at the index of its first fetch */
    json_t *known = json_object();
    for (size_t i = 0; i < fetches.count; i++) {
        const Fetch *fetch = &fetches.items[i];
        const char *key =
            format(arena, "%s %s %s", place_key(arena, fetch->use.place), fetch->use.name, fetch->function);
        if (!json_object_get(known, key))
            json_object_set_new_nocheck(known, key, json_integer((json_int_t)i));
        sites[i].first = fetch;
        Site *site = &sites[json_integer_value(json_object_get(known, key))];
        site->copies++;
        site->dropped += !survives[i];
    }
    json_decref(known);
    for (size_t i = 0; i < fetches.count; i++)
        if (sites[i].dropped) warn_of_site(arena, &sites[i], warnings);
}

bool warn_of_dropped(Arena *arena, LLVMModuleRef module, const char *arch, json_t *warnings, Error *error) {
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
