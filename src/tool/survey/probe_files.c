/* A probe file is compiled once for each way in which it reads (discover/archs.h), so a function is a list of
 * calls, one for each reading that declares it. The scan lowers each call, ptxas says which GPUs have its
 * asm, the calls are joined into a wrapper, and the reviewer holds that against the source. A call that fails
 * in one of clang's headers, at the scan or at the review, gets a second chance from nvcc. */
#include "survey/probe_files.h"

#include "catalog/json.h"
#include "survey/bodies.h"
#include "survey/collect.h"
#include "survey/discover/archs.h"
#include "survey/nvcc_lower.h"
#include "survey/requirements.h"
#include "survey/scan/scan.h"
#include "toolchain/cache.h"
#include "toolchain/llvm/intrinsic.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/progress.h"

#define NOT_COMPILED "clang cannot compile its file"

typedef struct {
    const char *path;
    Reading reading;
    Unit unit;
} ProbeSource;

typedef struct {
    CallPointers calls; /* the one for the toolchain's GPU first */
    Wrapper wrapper;
    bool is_wrapped;
    bool is_pending; /* it is yet to be joined and reviewed */
} Function;

typedef struct {
    Arena *arena;
    Toolchain *toolchain;
    Strings paths, archs;
    Catalog *catalog;
    Reviewer *reviewer;
    bool keeps_going;
    LIST(ProbeSource) sources;
    LIST(Function *) functions;
    NameSet by_name;
    Strings dependencies;
    bool is_partly_reviewed;
} Survey;

static bool read_files(Survey *survey, Error *error) {
    FOR_EACH(path, survey->paths) {
        Readings readings;
        if (!archs_read(survey->arena, survey->toolchain, survey->archs, *path, &readings, error))
            return false;
        FOR_EACH(reading, readings)
        list_add(survey->arena, &survey->sources, (ProbeSource){.path = *path, .reading = *reading});
    }
    return true;
}

/* A file may stop with #error for some GPUs, and then declares nothing for them. It is an error only if no
 * reading of the file is left. */
static bool discover_sources(Survey *survey, Error *error) {
    Toolchain toolchain = *survey->toolchain;
    size_t total = survey->catalog->wrappers.count;
    FOR_EACH(path, survey->paths) {
        size_t most = 0;
        CallPointers calls = {0};
        Error later, *failure = error;
        FOR_EACH(source, survey->sources) {
            if (source->path != *path) continue;
            toolchain.arch = source->reading.arch;
            if (!discover_probes(survey->arena, &toolchain, ORIGIN_USER, (Strings){.items = path, .count = 1},
                                 survey->catalog, &source->unit, failure))
                source->unit.calls.count = 0;
            if (source->unit.calls.count > most) most = source->unit.calls.count;
            FOR_EACH(call, source->unit.calls) {
                call->arch = source->reading.arch;
                list_add(survey->arena, &calls, call);
            }
            failure = &later;
        }
        if (!most) return false;
        name_overloads(survey->arena, calls);
        total += most;
    }
    return total <= LIMIT_WRAPPERS ||
           fail(error, "there would be %zu wrappers, and the limit is %d. Pass fewer probes.", total,
                LIMIT_WRAPPERS);
}

/* Two calls of one name are one function only if they come from two readings of one file. */
static void add_call(Survey *survey, const ProbeSource *source, Call *call) {
    Arena *arena = survey->arena;
    Function *function = (Function *)name_set_find(&survey->by_name, call->wrapper.name);
    const Call *last = function ? function->calls.items[function->calls.count - 1] : NULL;
    call->archs = source->reading.archs;
    bool is_taken = last ? !equal(last->place.file, call->place.file) || equal(last->arch, call->arch)
                         : catalog_wrapper(survey->catalog, call->wrapper.name) != NULL;
    if (is_taken && !call->failure)
        call->failure = format(arena, "%s %s already. Give each function its own name",
                               last ? "another function claims the name" : "there is a wrapper named",
                               call->wrapper.name);
    /* So that it is refused once, and not for each reading. */
    const char *key = is_taken
                          ? format(arena, "%s:%u:%u", call->place.file, call->place.line, call->place.column)
                          : call->wrapper.name;
    function = (Function *)name_set_find(&survey->by_name, key);
    if (!function) {
        function = arena_new(arena, Function, 1);
        function->is_pending = true;
        name_set_claim(arena, &survey->by_name, key, function);
        list_add(arena, &survey->functions, function);
    }
    list_add(arena, &function->calls, call);
}

/* If clang refuses a file, the cause may be something that only nvcc has. */
static bool scan_source(Survey *survey, ProbeSource *source, Error *error) {
    Arena *arena = survey->arena;
    Batches batches;
    if (!source->unit.calls.count) return true;
    if (probe_compile(arena, survey->toolchain, &source->unit, 1, &batches, &survey->dependencies, error))
        return scan_batch(arena, batches.items, error);
    if (!source->unit.diagnostics) return false;
    FOR_EACH(call, source->unit.calls) {
        call->uses_header = !call->failure;
        if (!call->failure) call->failure = NOT_COMPILED;
    }
    return true;
}

/* Returns those that nvcc has lowered in `lowered`. */
static bool ask_nvcc(Survey *survey, CallPointers *lowered, Error *error) {
    Arena *arena = survey->arena;
    FOR_EACH(source, survey->sources) {
        CallPointers calls = {0};
        FOR_EACH(call, source->unit.calls) {
            if (call->failure && call->uses_header) list_add(arena, &calls, call);
        }
        if (!nvcc_lower(arena, survey->toolchain, source->path, calls, error)) return false;
        FOR_EACH(call, calls) {
            (*call)->uses_header = false;
            if (!(*call)->failure) list_add(arena, lowered, *call);
        }
    }
    return true;
}

static void note_objection(Survey *survey, const Objection *objection) {
    Function *function = (Function *)name_set_find(&survey->by_name, objection->wrapper);
    FOR_EACH(call, function->calls) {
        if (!(*call)->failure && strings_contain((*call)->archs, objection->arch))
            (*call)->failure = objection->reason;
    }
    function->is_wrapped = false;
}

static bool review_pending(Survey *survey, Error *error) {
    Catalog pending = {.enumerations = survey->catalog->enumerations};
    Collector collector = collector_open(survey->arena, &pending);
    FOR_EACH(at, survey->functions) {
        Function *function = *at;
        if (!function->is_pending) continue;
        function->is_pending = false;
        function->is_wrapped = bodies_join(survey->arena, function->calls, survey->archs, &function->wrapper);
        if (function->is_wrapped) collector_add(&collector, &function->wrapper);
    }
    catalog_finish(survey->arena, &pending);
    Review review = {0};
    if (survey->reviewer && pending.wrappers.count &&
        !survey->reviewer(survey->arena, survey->toolchain, &pending, survey->paths, &review, error))
        return false;
    FOR_EACH(objection, review.objections) note_objection(survey, objection);
    survey->is_partly_reviewed |= review.is_partial;
    return true;
}

static bool lower_functions(Survey *survey, Error *error) {
    Arena *arena = survey->arena;
    CallPointers calls = {0};
    FOR_EACH(source, survey->sources) {
        FOR_EACH(call, source->unit.calls) add_call(survey, source, call);
        if (!scan_source(survey, source, error)) return false;
        FOR_EACH(call, source->unit.calls) {
            if (!call->failure) list_add(arena, &calls, call);
        }
    }
    if (!ask_nvcc(survey, &calls, error)) return false;
    /* nvcc is asked about a call only once, so this ends. */
    do {
        FOR_EACH(call, calls)
        ((Function *)name_set_find(&survey->by_name, (*call)->wrapper.name))->is_pending = true;
        if (!requirements_ask(arena, survey->toolchain, survey->archs, calls, error) ||
            !review_pending(survey, error))
            return false;
        calls = (CallPointers){0};
        if (!ask_nvcc(survey, &calls, error)) return false;
    } while (calls.count);
    return true;
}

static const Call *first_failure(const Function *function) {
    FOR_EACH(call, function->calls) {
        if ((*call)->failure) return *call;
    }
    return function->calls.items[0];
}

static bool report_refusals(const Survey *survey, Error *error) {
    size_t count = 0;
    FOR_EACH(source, survey->sources) {
        FOR_EACH(call, source->unit.calls) {
            const Function *function = name_set_find(&survey->by_name, call->wrapper.name);
            if (equal(call->failure, NOT_COMPILED) && !function->is_wrapped &&
                call == first_failure(function))
                return fail(error, "clang cannot compile the probe file:\n%s", source->unit.diagnostics);
        }
    }
    FOR_EACH(function, survey->functions) {
        if ((*function)->is_wrapped || survey->keeps_going) continue;
        const Call *call = first_failure(*function);
        error_set(error, "cannot wrap %s: %s.", call->callee + 2, call->failure);
        error_point_at(error, call->place);
        complain("%s", error->message);
        count++;
    }
    return !count || fail(error,
                          "%zu of %zu functions cannot be wrapped, so nothing was written. Mend them, or "
                          "pass --keep-going to leave them out.",
                          count, survey->functions.count);
}

/* "sm_50 to sm_75", if it is all between those. */
static const char *archs_text(const Survey *survey, Strings archs) {
    size_t first = 0;
    while (!equal(survey->archs.items[first], archs.items[0])) first++;
    const char *last = archs.items[archs.count - 1];
    if (archs.count > 2 && equal(survey->archs.items[first + archs.count - 1], last))
        return format(survey->arena, "%s to %s", archs.items[0], last);
    return join(survey->arena, archs, ", ");
}

/* One entry for each reason why the function lacks a wrapper on some of its GPUs. */
static void add_unlowered(Survey *survey, const Function *function) {
    Arena *arena = survey->arena;
    Strings reasons = {0};
    FOR_EACH(call, function->calls) {
        if (!(*call)->failure || strings_contain(reasons, (*call)->failure)) continue;
        list_add(arena, &reasons, (*call)->failure);
        Strings archs = {0};
        FOR_EACH(other, function->calls) {
            if (!equal((*other)->failure, (*call)->failure)) continue;
            FOR_EACH(arch, (*other)->archs) list_add(arena, &archs, *arch);
        }
        if (!archs.count) continue;
        archs_sort(&archs);
        const char *name = format(arena, "%s on %s", (*call)->callee + 2, archs_text(survey, archs));
        list_add(arena, &survey->catalog->unlowered, (Unlowered){name, (*call)->failure});
    }
}

static void collect(Survey *survey) {
    Collector collector = collector_open(survey->arena, survey->catalog);
    FOR_EACH(function, survey->functions) {
        const Call *call = first_failure(*function);
        if ((*function)->is_wrapped) {
            collector_add(&collector, &(*function)->wrapper);
            add_unlowered(survey, *function);
        } else {
            const char *reason = format(survey->arena, "%s (line %u)", call->failure, call->place.line);
            list_add(survey->arena, &survey->catalog->unlowered, (Unlowered){call->callee + 2, reason});
        }
    }
    catalog_finish(survey->arena, survey->catalog);
}

/* The key has the files as the preprocessor reads them now, so a header that has appeared since is noticed.
 */
static CacheEntry open_cache(const Survey *survey) {
    Arena *arena = survey->arena;
    const Toolkit *toolkit = &survey->toolchain->toolkit;
    Strings key = {0};
    strings_add(arena, &key, "probe files", catalog_write(arena, survey->catalog).bytes,
                survey->reviewer ? "reviewed" : "", survey->keeps_going ? "partial" : "",
                path_resolve(arena, "."), NULL);
    FOR_EACH(source, survey->sources)
    strings_add(arena, &key, source->path, join(arena, source->reading.archs, ""), source->reading.text,
                NULL);
    CacheEntry entry = cache_open(arena, survey->toolchain, key);
    FOR_EACH(path, survey->paths) list_add(arena, &entry.files, *path);
    if (toolkit->nvcc) list_add(arena, &entry.files, toolkit->nvcc);
    return entry;
}

bool probe_files_add(Arena *arena, Toolchain *toolchain, ProbeFiles files, Catalog *catalog, Error *error) {
    Strings paths = files.paths;
    if (!paths.count) return true;
    if (paths.count > LIMIT_PROBE_FILES)
        return fail(error,
                    "there are %zu probe files, and the limit is %d. Put several functions in one file.",
                    paths.count, LIMIT_PROBE_FILES);
    Survey survey = {arena,
                     toolchain,
                     paths,
                     .catalog = catalog,
                     .reviewer = files.reviewer,
                     .keeps_going = files.keeps_going};
    CacheEntry started = cache_open(arena, toolchain, paths);
    if (!clang_check(arena, toolchain, error) || !archs_list(arena, toolchain, &survey.archs, error) ||
        !read_files(&survey, error))
        return false;
    CacheEntry entry = open_cache(&survey);
    entry.opened = started.opened;
    Text json;
    Catalog cached;
    if (cache_read(arena, &entry, &json) &&
        catalog_parse(arena, entry.path, json.bytes, json.size, &cached, error)) {
        *catalog = cached;
        return true;
    }
    survey.dependencies = entry.files;
    if (!discover_sources(&survey, error) || !lower_functions(&survey, error) ||
        !report_refusals(&survey, error))
        return false;
    collect(&survey);
    if (!intrinsics_match(arena, catalog, error)) return false;
    json = catalog_write(arena, catalog);
    entry.files = survey.dependencies;
    /* So that every run says what it has not checked. */
    if (!survey.is_partly_reviewed) cache_write(arena, &entry, &json);
    return true;
}
