#include "jobs/verify/languages.h"

#include "emit/emit.h"
#include "toolchain/llvm/module.h"
#include "toolchain/ptxas.h"

#include <string.h>

const char *const language_names[LANGUAGE_COUNT] = {"C", "PTX", "LLVM"};

/* As one family, so that each output is one module. For PTX the choice of a body is made here, and for LLVM
 * it is left to the back end. */
static Catalog users_for(Arena *arena, const Catalog *catalog, const char *arch, Language language) {
    Catalog chosen = {0};
    FOR_EACH(wrapper, catalog->wrappers) {
        if (wrapper->origin != ORIGIN_USER || !wrapper_is_available(wrapper, arch)) continue;
        Wrapper copy = language == LANGUAGE_PTX ? *wrapper_for_arch(wrapper, arch_number(arch)) : *wrapper;
        copy.family = "all";
        copy.only_on = (Strings){0};
        if (language == LANGUAGE_PTX) copy.older = NULL;
        list_add(arena, &copy.only_on, arch);
        list_add(arena, &chosen.wrappers, copy);
    }
    return chosen;
}

static bool compile_llvm(Arena *arena, const char *arch, const Text *ir, const char **ptx, Error *error) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module;
    bool ok = module_parse(context, "the LLVM output", ir, &module, error) &&
              module_run_passes(arena, module, arch, "always-inline", error) &&
              module_to_ptx(arena, module, arch, "", ptx, error);
    LLVMContextDispose(context);
    return ok;
}

static size_t offset_of_line(const char *text, size_t line) {
    const char *at = text;
    while (--line && strchr(at, '\n')) at = strchr(at, '\n') + 1;
    return (size_t)(at - text);
}

/* An asm that is right by itself may be wrong beside a copy of it, as when both have one label. */
static bool assemble(Arena *arena, const Toolchain *toolchain, const char *ptx, Functions *functions,
                     Error *error) {
    Job job = {.input = {.arena = arena}};
    int version;
    if (!ptxas_version(arena, toolchain->toolkit.ptxas, &version, error)) return false;
    /* The output asks for OLDEST_PTX whatever it needs. Any asm that needs more than this ptxas is gone. */
    const char *asked = format(arena, ".version %d.%d", OLDEST_PTX / 10, OLDEST_PTX % 10);
    const char *known = format(arena, ".version %d.%d", version / 10, version % 10);
    text_add(&job.input, "%s", version < OLDEST_PTX ? replace_all(arena, ptx, asked, known) : ptx);
    strings_add(arena, &job.argv, toolchain->toolkit.ptxas,
                format(arena, "-arch=compute_%s", toolchain->arch + strlen("sm_")), JOB_INPUT_PATH, "-o",
                "/dev/null", NULL);
    if (!run_jobs(arena, &job, 1, 1, NULL, error)) return false;
    PtxasErrors errors = ptxas_errors(arena, &job);
    FOR_EACH(found, errors) {
        size_t offset = offset_of_line(ptx, found->line);
        FOR_EACH(function, functions->programs[LANGUAGE_PTX].module.functions) {
            if (function->start <= offset && offset < function->end)
                name_set_claim(arena, &functions->rejections, function->name,
                               format(arena, "ptxas, in the PTX output: %s", found->words));
        }
    }
    return true;
}

bool functions_build(Arena *arena, const Toolchain *toolchain, const Catalog *catalog, Functions *functions,
                     Error *error) {
    *functions = (Functions){0};
    for (Language language = LANGUAGE_PTX; language < LANGUAGE_COUNT; language++) {
        Catalog users = users_for(arena, catalog, toolchain->arch, language);
        Outputs outputs = {.arena = arena};
        if (!users.wrappers.count) return true;
        if (!(language == LANGUAGE_PTX ? &output_ptx : &output_llvm)->emit(&users, &outputs, error))
            return false;
        const char *ptx = outputs.files.items[0].text->bytes;
        if (language == LANGUAGE_LLVM &&
            !compile_llvm(arena, toolchain->arch, outputs.files.items[0].text, &ptx, error))
            return false;
        functions->programs[language] = (Program){.arena = arena, .module = ptx_read_module(arena, ptx)};
        if (language == LANGUAGE_PTX && !assemble(arena, toolchain, ptx, functions, error)) return false;
    }
    return true;
}
