#include "survey/survey.h"

#include "catalog/json.h"
#include "ptx/template.h"
#include "survey/probe.h"
#include "survey/scan/scan.h"
#include "toolchain/cache.h"
#include "toolchain/llvm/intrinsic.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/progress.h"

/* Goes by the instruction, so that a call stays in its file whatever the toolkit names it. */
static const char *family_of(Arena *arena, const Wrapper *wrapper) {
    PtxInstruction parsed;
    if (!template_parse(arena, wrapper_instruction(wrapper)->template, &parsed) || !parsed.geometry)
        return "other";
    if (parsed.operation->on_surface) return "surface";
    if (parsed.operands[PTX_RESIDENT].count) return "sparse";
    if (equal(parsed.operation->name, "tld4")) return "gather";
    if (parsed.geometry->cube) return "cubemap";
    if (parsed.geometry->layered) return "layered";
    return parsed.operands[PTX_LEVEL].count || parsed.operands[PTX_GRADIENT_X].count ? "mipmap" : "fetch";
}

static bool is_same_asm(const Instruction *a, const Instruction *b) {
    return equal(a->template, b->template) && equal(a->outputs, b->outputs) && equal(a->inputs, b->inputs) &&
           a->is_volatile == b->is_volatile && a->clobbers_memory == b->clobbers_memory;
}

/* Returns the catalog's copy of the instruction, which it adds if there is none. */
static Instruction *share(Arena *arena, Catalog *catalog, const Wrapper *wrapper, Instruction *instruction) {
    FOR_EACH(known, catalog->instructions) {
        if (is_same_asm(*known, instruction)) return *known;
    }
    if (!instruction->id || catalog_instruction(catalog, instruction->id)) instruction->id = wrapper->name;
    for (int number = 2; catalog_instruction(catalog, instruction->id); number++)
        instruction->id = format(arena, "%s.%d", wrapper->name, number);
    list_add(arena, &catalog->instructions, instruction);
    return instruction;
}

static bool add_call(Arena *arena, Call *call, LLVMValueRef probe, Catalog *catalog, Error *error) {
    Wrapper *wrapper = &call->wrapper;
    if (!call->failure && catalog_wrapper(catalog, wrapper->name))
        call->failure = format(arena, "there is a wrapper named %s already. Give each function its own name",
                               wrapper->name);
    if (!call->failure && !probe) call->failure = "clang left its probe out";
    if (!call->failure && !scan_probe(arena, probe, wrapper, &call->place, error))
        call->failure = format(arena, "%s", error->message);
    if (call->failure && wrapper->origin != ORIGIN_TOOLKIT)
        return fail_at(error, call->place, "cannot wrap %s: %s.", call->callee + 2, call->failure);
    if (call->failure) {
        const char *name = format(arena, "%s%s", call->callee, wrapper->is_sparse ? " (sparse)" : "");
        list_add(arena, &catalog->unlowered, (Unlowered){name, call->failure});
        return true;
    }
    if (!wrapper->family) wrapper->family = family_of(arena, wrapper);
    FOR_EACH(step, wrapper->steps) {
        FOR_EACH(instruction, step->instructions) *instruction = share(arena, catalog, wrapper, *instruction);
    }
    list_add(arena, &catalog->wrappers, *wrapper);
    return true;
}

static bool scan_batch(Arena *arena, const Batch *batch, Catalog *catalog, Error *error) {
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = NULL;
    bool ok = module_parse(context, "clang's output", &batch->bitcode, &module, error) ||
              fail(error, "clang wrote no readable IR. `texprobe doctor` checks the toolchain.\n%.500s",
                   error->message);
    for (size_t i = 0; ok && i < batch->count; i++) {
        if (i % 100 == 0) progress_show("tracing %s", batch->calls[i].callee);
        ok = add_call(arena, &batch->calls[i], LLVMGetNamedFunction(module, probe_symbol(arena, i)), catalog,
                      error);
    }
    LLVMContextDispose(context);
    return ok;
}

/* Adds the calls of each probe file, which is the user's; or, with no such file, the toolkit's and texprobe's
 * own. */
static bool extend(Arena *arena, Toolchain *toolchain, Strings probe_files, Catalog *catalog,
                   Strings *dependencies, Error *error) {
    if (!clang_check(arena, toolchain, error)) return false;
    Unit *units = arena_new(arena, Unit, 2 + probe_files.count), *next = units;
    progress_show("reading declarations");
    if (!probe_files.count) {
        *catalog = (Catalog){.provenance = {toolchain->toolkit.version, toolchain->clang_version}};
        Strings own = find_paths(arena, toolchain->probes, "ptx/*.cu");
        list_add(arena, dependencies, format(arena, "%s/ptx", toolchain->probes));
        FOR_EACH(path, own) list_add(arena, dependencies, *path);
        if (!discover_toolkit(arena, toolchain, catalog, next++, error)) return false;
        if (own.count && !discover_probes(arena, toolchain, ORIGIN_PTX, own, catalog, next++, error))
            return false;
    }
    FOR_EACH(path, probe_files) {
        list_add(arena, dependencies, *path);
        if (!discover_probes(arena, toolchain, ORIGIN_USER, (Strings){.items = path, .count = 1}, catalog,
                             next++, error))
            return false;
    }

    size_t total = catalog->wrappers.count;
    for (const Unit *unit = units; unit < next; unit++) total += unit->calls.count;
    if (total > LIMIT_WRAPPERS)
        return fail(error, "there would be %zu wrappers, and the limit is %d. Pass fewer probes.", total,
                    LIMIT_WRAPPERS);

    Batches batches;
    if (!probe_compile(arena, toolchain, units, (size_t)(next - units), &batches, dependencies, error))
        return false;
    FOR_EACH(batch, batches) {
        if (!scan_batch(arena, batch, catalog, error)) return false;
    }
    if (!probe_files.count && catalog->unlowered.count && catalog->unlowered.count == units[0].calls.count)
        return fail(error, "clang %s can lower no texture call of CUDA %s. Try a newer clang.\n%s: %s",
                    toolchain->clang_version, toolchain->toolkit.version, catalog->unlowered.items[0].call,
                    catalog->unlowered.items[0].reason);
    catalog_sort(catalog);
    progress_show("matching LLVM's intrinsics");
    return intrinsics_match(arena, catalog, error);
}

/* `base` is the JSON of the catalog that the probes are added to, and `json` is set to the result's. */
static bool extend_cached(Arena *arena, Toolchain *toolchain, const char *base, Strings probe_files,
                          Catalog *catalog, Text *json, Error *error) {
    Strings key = {0};
    strings_add(arena, &key, "catalog", base, probe_files.count ? path_resolve(arena, ".") : "", NULL);
    FOR_EACH(path, probe_files) list_add(arena, &key, *path);
    CacheEntry entry = cache_open(arena, toolchain, key);
    Catalog cached;
    if (cache_read(arena, &entry, json) &&
        catalog_parse(arena, entry.path, json->bytes, json->size, &cached, error)) {
        *catalog = cached;
        return true;
    }
    if (!extend(arena, toolchain, probe_files, catalog, &entry.files, error)) return false;
    *json = catalog_write(arena, catalog);
    cache_write(arena, &entry, json);
    return true;
}

bool survey(Arena *arena, Toolchain *toolchain, Strings probe_files, Catalog *catalog, Error *error) {
    if (probe_files.count > LIMIT_PROBE_FILES)
        return fail(error,
                    "there are %zu probe files, and the limit is %d. Put several functions in one file.",
                    probe_files.count, LIMIT_PROBE_FILES);
    /* In two rounds, so that editing a probe does not compile the toolkit's calls again. */
    Text json;
    return extend_cached(arena, toolchain, "", (Strings){0}, catalog, &json, error) &&
           (!probe_files.count ||
            extend_cached(arena, toolchain, json.bytes, probe_files, catalog, &json, error));
}

bool survey_or_read(Arena *arena, const char *path, Settings settings, Strings probe_files, Catalog *catalog,
                    Error *error) {
    if (!is_directory(path) || is_file(format(arena, "%s/" CATALOG_FILE, path)))
        return catalog_read(arena, path, catalog, error);
    Toolchain toolchain;
    settings.cuda_path = path;
    if (!toolkit_find(arena, path, &toolchain.toolkit, error))
        return fail(error,
                    "%s has no " CATALOG_FILE " and is not a whole CUDA toolkit. Give a catalog file, "
                    "or the directory that holds bin/nvcc.",
                    path);
    return toolchain_find(arena, &settings, &toolchain, error) &&
           survey(arena, &toolchain, probe_files, catalog, error);
}
