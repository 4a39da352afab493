#include "survey/survey.h"

#include "catalog/json.h"
#include "ptx/template.h"
#include "survey/collect.h"
#include "survey/discover/archs.h"
#include "survey/probe_files.h"
#include "survey/requirements.h"
#include "survey/scan/scan.h"
#include "toolchain/cache.h"
#include "toolchain/llvm/intrinsic.h"
#include "util/file.h"
#include "util/progress.h"

#include <stdlib.h>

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

static void add_call(Collector *collector, Call *call, Strings archs) {
    Arena *arena = collector->arena;
    Wrapper *wrapper = &call->wrapper;
    if (call->failure) {
        const char *name = format(arena, "%s%s", call->callee, wrapper->is_sparse ? " (sparse)" : "");
        list_add(arena, &collector->catalog->unlowered, (Unlowered){name, call->failure});
        return;
    }
    if (!wrapper->family) wrapper->family = family_of(arena, wrapper);
    wrapper_set_archs(wrapper, call->archs, archs);
    collector_add(collector, wrapper);
}

static CallPointers calls_of(Arena *arena, Batches batches, Strings archs) {
    CallPointers calls = {0};
    NameSet names = {0};
    FOR_EACH(batch, batches) {
        for (Call *call = batch->calls; call < batch->calls + batch->count; call++) {
            if (!call->failure && !name_set_add(arena, &names, call->wrapper.name))
                call->failure = format(arena, "there is a wrapper named %s already", call->wrapper.name);
            FOR_EACH(arch, archs) {
                if (arch_number(*arch) >= call->wrapper.min_arch) list_add(arena, &call->archs, *arch);
            }
            list_add(arena, &calls, call);
        }
    }
    return calls;
}

static bool compile_units(Arena *arena, Toolchain *toolchain, Catalog *catalog, Batches *batches,
                          Strings *dependencies, Error *error) {
    Unit *units = arena_new(arena, Unit, 2);
    Strings own = find_paths(arena, toolchain->probes, "ptx/*.cu");
    FOR_EACH(path, own) list_add(arena, dependencies, *path);
    progress_show("reading declarations");
    return discover_toolkit(arena, toolchain, catalog, &units[0], error) &&
           (!own.count || discover_probes(arena, toolchain, ORIGIN_PTX, own, catalog, &units[1], error)) &&
           probe_compile(arena, toolchain, units, own.count ? 2 : 1, batches, dependencies, error);
}

static bool has_toolkit_wrapper(const Catalog *catalog) {
    return catalog->wrappers.count && catalog->wrappers.items[0].origin == ORIGIN_TOOLKIT;
}

static bool survey_toolkit(Arena *arena, Toolchain *toolchain, Catalog *catalog, Strings *dependencies,
                           Error *error) {
    Strings archs;
    Batches batches;
    if (!clang_check(arena, toolchain, error) || !archs_list(arena, toolchain, &archs, error)) return false;
    *catalog =
        (Catalog){.provenance = {.toolkit = toolchain->toolkit.version, .clang = toolchain->clang_version}};
    if (!compile_units(arena, toolchain, catalog, &batches, dependencies, error)) return false;
    FOR_EACH(batch, batches) {
        if (!scan_batch(arena, batch, error)) return false;
    }
    CallPointers calls = calls_of(arena, batches, archs);
    if (!requirements_ask(arena, toolchain, archs, calls, error)) return false;
    Collector collector = collector_open(arena, catalog);
    FOR_EACH(call, calls) add_call(&collector, *call, archs);
    catalog_finish(arena, catalog);
    if (!has_toolkit_wrapper(catalog))
        return fail(error, "clang %s can lower no texture call of CUDA %s. Try a newer clang.\n%s: %s",
                    toolchain->clang_version, toolchain->toolkit.version, catalog->unlowered.items[0].call,
                    catalog->unlowered.items[0].reason);
    progress_show("matching LLVM's intrinsics");
    return intrinsics_match(arena, catalog, error);
}

/* A header that appears may be one that __has_include asked for, or hide one that was read. It changes the
 * folder that it appears in. */
static void add_folders(Arena *arena, Strings *files) {
    Strings folders = {0};
    const char *variables[] = {getenv("CPATH"), getenv("CPLUS_INCLUDE_PATH")};
    for (size_t i = 0; i < COUNT(variables); i++) {
        Strings listed = split(arena, variables[i] ? variables[i] : "", ":");
        FOR_EACH(folder, listed) list_add(arena, &folders, *folder);
    }
    FOR_EACH(file, *files) {
        const char *folder = path_parent(arena, *file);
        if (is_file(*file) && !strings_contain(folders, folder)) list_add(arena, &folders, folder);
    }
    FOR_EACH(folder, folders) list_add(arena, files, *folder);
}

bool survey(Arena *arena, Toolchain *toolchain, Catalog *catalog, Error *error) {
    Strings key = {0};
    strings_add(arena, &key, "catalog", toolchain->toolkit.ptxas, NULL);
    CacheEntry entry = cache_open(arena, toolchain, key);
    Text json;
    if (cache_read(arena, &entry, &json) &&
        catalog_parse(arena, entry.path, json.bytes, json.size, catalog, error))
        return true;
    if (!survey_toolkit(arena, toolchain, catalog, &entry.files, error)) return false;
    add_folders(arena, &entry.files);
    json = catalog_write(arena, catalog);
    cache_write(arena, &entry, &json);
    return true;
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
    return toolchain_find(arena, &settings, &toolchain, error) && survey(arena, &toolchain, catalog, error) &&
           probe_files_add(arena, &toolchain, (ProbeFiles){probe_files, .keeps_going = true}, catalog, error);
}
