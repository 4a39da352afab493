#include "jobs/inspect/optimise.h"

#include "jobs/inspect/library.h"
#include "jobs/inspect/survival.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

typedef struct {
    const char *symbol;
    bool is_users; /* else a library's kernel */
    bool is_always_inlined;
    json_t *as_written;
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
    FOR_EACH_DEFINITION(function, library) LLVMSetLinkage(function, LLVMLinkOnceODRLinkage);
    return !LLVMLinkModules2(module, library) || fail(error, "cannot link %s", path);
}

static bool is_users(Arena *arena, LLVMValueRef function, json_t *known_files) {
    const char *file = function_place(arena, function).file;
    if (!file) return false;
    if (!json_object_get(known_files, file))
        json_object_set_new_nocheck(known_files, file, json_boolean(!is_in_library(arena, file)));
    return json_is_true(json_object_get(known_files, file));
}

/* Leaves the libraries' functions, and only those, marked to be always inlined. */
static Owns set_apart(Arena *arena, LLVMModuleRef module) {
    size_t size;
    const char *main_file = LLVMGetSourceFileName(module, &size);
    json_t *known_files = json_object();
    json_object_setn_new_nocheck(known_files, main_file, size, json_true());
    Owns owns = {0};
    FOR_EACH_DEFINITION(function, module) {
        bool is_own = is_users(arena, function, known_files);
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
    json_decref(known_files);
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

static void describe_all(Arena *arena, LLVMModuleRef module, Owns owns, json_t *functions) {
    json_t *listed = json_object();
    FOR_EACH(own, owns) {
        LLVMValueRef function = LLVMGetNamedFunction(module, own->symbol);
        bool is_gone = !function || LLVMIsDeclaration(function);
        if (is_gone) json_object_set_new(own->as_written, "inlined", json_true());
        json_t *entry = is_gone ? own->as_written : describe_function(arena, function);
        if (own->is_users || json_array_size(json_object_get(entry, "uses")))
            json_array_append(functions, entry);
        json_object_set_new_nocheck(listed, own->symbol, json_true());
    }
    /* A library's function is still called if it is recursive, or if its address is taken. */
    FOR_EACH_DEFINITION(function, module) {
        if (LLVMGetFirstUse(function) && !json_object_get(listed, name_of(function)))
            json_array_append_new(functions, describe_function(arena, function));
    }
    json_decref(listed);
}

bool optimise_and_describe(Arena *arena, LLVMModuleRef module, const Optimisation *optimisation,
                           json_t *functions, json_t *warnings, Error *error) {
    const char *arch = optimisation->arch;
    if (!link_libdevice(arena, module, optimisation->libdevice, error)) return false;
    Owns owns = set_apart(arena, module);
    if (!module_run_passes(arena, module, arch, "nvvm-reflect,always-inline", error)) return false;
    Fetches written = own_fetches(arena, module);
    /* Just enough to pick the case of a constant boundary mode, for the functions that inlining will remove.
     */
    if (!module_run_passes(arena, module, arch, "function(sroa,instsimplify,simplifycfg)", error))
        return false;
    FOR_EACH(own, owns) {
        LLVMValueRef function = LLVMGetNamedFunction(module, own->symbol);
        own->as_written = describe_function(arena, function);
        if (own->is_always_inlined) always_inline(function);
    }
    if (!module_run_passes(arena, module, arch, format(arena, "default<%s>", optimisation->level + 1), error))
        return false;
    describe_all(arena, module, owns, functions);
    warn_of_optimised_away(arena, written, module, warnings);
    return true;
}
