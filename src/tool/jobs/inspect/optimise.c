#include "jobs/inspect/optimise.h"

#include "jobs/inspect/survival.h"
#include "util/file.h"
#include "util/name_set.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

typedef struct {
    const char *symbol;
    bool is_users; /* else a library's kernel */
    bool is_always_inlined;
    FunctionReport as_written;
    Tallies libdevice; /* what it calls there, of which inlining leaves no trace */
} Own;

typedef LIST(Own) Owns;

static void always_inline(LLVMValueRef function) {
    LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, attribute_kind("optnone"));
    LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, attribute_kind("noinline"));
    LLVMAddAttributeAtIndex(
        function, WHOLE_FUNCTION,
        LLVMCreateEnumAttribute(LLVMGetValueContext(function), attribute_kind("alwaysinline"), 0));
}

/* clang would read libdevice for every file. Few need it, and those need few of its functions. */
static bool link_libdevice(Arena *arena, LLVMModuleRef module, const char *path, Error *error) {
    bool is_needed = false;
    for (LLVMValueRef at = LLVMGetFirstFunction(module); at; at = LLVMGetNextFunction(at))
        is_needed |= LLVMIsDeclaration(at) && starts_with(name_of(at), "__nv_");
    if (!is_needed || !path) return true;
    LLVMMemoryBufferRef buffer;
    LLVMModuleRef library;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &buffer, &message))
        return fail(error, "cannot read %s: %s", path, take_message(arena, message));
    if (LLVMGetBitcodeModuleInContext2(LLVMGetModuleContext(module), buffer, &library))
        return fail(error, "%s is damaged", path);
    LLVMSetTarget(library, LLVMGetTarget(module));
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(module));
    FOR_EACH_DEFINITION(function, library) {
        LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
        always_inline(function);
    }
    return !LLVMLinkModules2(module, library) || fail(error, "cannot link %s", path);
}

/* The IR may spell a path otherwise than the list of the user's files does, so both are resolved, each once.
 */
typedef struct {
    NameSet resolved, seen, users;
} KnownFiles;

/* A file that does not exist was named by a #line, which only users write. */
static bool is_users(Arena *arena, LLVMValueRef function, KnownFiles *files) {
    const char *file = function_place(arena, function).file;
    if (!file) return false;
    if (name_set_add(arena, &files->seen, file)) {
        const char *resolved = path_resolve(arena, file);
        if (!resolved || name_set_find(&files->resolved, resolved)) name_set_add(arena, &files->users, file);
    }
    return name_set_find(&files->users, file);
}

/* Leaves the libraries' functions, and only those, marked to be always inlined. */
static Owns set_apart(Arena *arena, LLVMModuleRef module, Strings own_files) {
    size_t size;
    const char *main_file = LLVMGetSourceFileName(module, &size);
    KnownFiles files = {0};
    name_set_add(arena, &files.users, copy_bytes(arena, main_file, size));
    FOR_EACH(file, own_files) {
        const char *resolved = path_resolve(arena, *file);
        if (resolved) name_set_add(arena, &files.resolved, resolved);
    }
    Owns owns = {0};
    FOR_EACH_DEFINITION(function, module) {
        bool is_own = is_users(arena, function, &files);
        if (is_own || is_kernel(function)) {
            list_add(arena, &owns,
                     (Own){.symbol = format(arena, "%s", name_of(function)),
                           .is_users = is_own,
                           .is_always_inlined = LLVMGetEnumAttributeAtIndex(function, WHOLE_FUNCTION,
                                                                            attribute_kind("alwaysinline"))});
            LLVMRemoveEnumAttributeAtIndex(function, WHOLE_FUNCTION, attribute_kind("alwaysinline"));
        } else {
            always_inline(function);
        }
    }
    return owns;
}

/* Leaves out those of a library function that was not removed after its inlining. */
static Fetches own_fetches(Arena *arena, LLVMModuleRef module) {
    Fetches all = find_fetches(arena, module), own = {0};
    FOR_EACH(fetch, all) {
        if (!LLVMGetEnumAttributeAtIndex(fetch->owner, WHOLE_FUNCTION, attribute_kind("alwaysinline")))
            list_add(arena, &own, *fetch);
    }
    return own;
}

static void describe_all(Arena *arena, LLVMModuleRef module, Owns owns, FunctionReports *functions) {
    NameSet listed = {0};
    FOR_EACH(own, owns) {
        LLVMValueRef function = LLVMGetNamedFunction(module, own->symbol);
        bool is_gone = !function || LLVMIsDeclaration(function);
        FunctionReport entry = is_gone ? own->as_written : describe_function(arena, function);
        entry.is_inlined = is_gone;
        FOR_EACH(tally, own->libdevice) list_add(arena, &entry.other_uses, *tally);
        if (own->is_users || entry.uses.count) list_add(arena, functions, entry);
        name_set_add(arena, &listed, own->symbol);
    }
    /* A library's function is still called if it is recursive, or if its address is taken. */
    FOR_EACH_DEFINITION(function, module) {
        if (LLVMGetFirstUse(function) && !name_set_find(&listed, name_of(function)))
            list_add(arena, functions, describe_function(arena, function));
    }
}

bool optimise_and_describe(Arena *arena, LLVMModuleRef module, const Optimisation *optimisation,
                           FileReport *report, Error *error) {
    const char *arch = optimisation->arch;
    Owns owns = set_apart(arena, module, optimisation->own_files);
    if (!module_run_passes(arena, module, arch, "always-inline", error)) return false;
    FOR_EACH(own, owns) {
        own->libdevice =
            tally_uses(arena, find_libdevice_uses(arena, LLVMGetNamedFunction(module, own->symbol)));
    }
    if (!link_libdevice(arena, module, optimisation->libdevice, error)) return false;
    if (!module_run_passes(arena, module, arch, "nvvm-reflect,always-inline", error)) return false;
    Fetches written = own_fetches(arena, module);
    /* A function that inlining will remove is described now, as it is written. A surface call is then still a
     * switch over three instructions, and these passes are the fewest that fold a constant mode to one. */
    if (!module_run_passes(arena, module, arch, "function(sroa,instsimplify,simplifycfg)", error))
        return false;
    FOR_EACH(own, owns) {
        LLVMValueRef function = LLVMGetNamedFunction(module, own->symbol);
        own->as_written = describe_function(arena, function);
        if (own->is_always_inlined) always_inline(function);
    }
    if (!module_run_passes(arena, module, arch, format(arena, "default<%s>", optimisation->level + 1), error))
        return false;
    describe_all(arena, module, owns, &report->functions);
    warn_of_optimised_away(arena, written, module, &report->warnings);
    return true;
}
