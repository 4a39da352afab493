#include "survey/discover/parse.h"

#include "util/file.h"
#include "util/limits.h"

#include <stdlib.h>
#include <string.h>

typedef LIST(int) Thresholds;

const char *take_string(Arena *arena, CXString string) {
    const char *bytes = clang_getCString(string);
    const char *copy = format(arena, "%s", bytes ? bytes : "");
    clang_disposeString(string);
    return copy;
}

typedef struct {
    Arena *arena;
    Cursors cursors;
} Children;

static enum CXChildVisitResult add_child(CXCursor child, CXCursor parent, CXClientData data) {
    (void)parent;
    Children *children = data;
    list_add(children->arena, &children->cursors, child);
    return CXChildVisit_Continue;
}

Cursors cursor_children(Arena *arena, CXCursor cursor) {
    Children children = {.arena = arena};
    clang_visitChildren(cursor, add_child, &children);
    return children.cursors;
}

Cursors cursor_parameters(Arena *arena, CXCursor function) {
    Cursors children = cursor_children(arena, function), parameters = {0};
    FOR_EACH(child, children) {
        if (child->kind == CXCursor_ParmDecl) list_add(arena, &parameters, *child);
    }
    return parameters;
}

static Place place_of(Arena *arena, CXSourceLocation location) {
    Place place;
    CXString file;
    clang_getPresumedLocation(location, &file, &place.line, &place.column);
    place.file = take_string(arena, file);
    if (!*place.file) place.file = NULL;
    return place;
}

Place cursor_place(Arena *arena, CXCursor cursor) {
    return place_of(arena, clang_getCursorLocation(cursor));
}

static bool check_diagnostics(Arena *arena, CXTranslationUnit parsed, Error *error) {
    bool ok = true;
    for (unsigned i = 0; ok && i < clang_getNumDiagnostics(parsed); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parsed, i);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error)
            ok = fail_at(error, place_of(arena, clang_getDiagnosticLocation(diagnostic)), "error: %s",
                         take_string(arena, clang_getDiagnosticSpelling(diagnostic)));
        clang_disposeDiagnostic(diagnostic);
    }
    return ok;
}

/* With `pretended` other than 0, __CUDA_ARCH__ is that number, which need not be a real GPU's. */
static bool parse(const Search *search, const Unit *unit, int pretended, Calls *calls, Error *error) {
    Arena *arena = search->arena;
    Toolchain toolchain = *search->toolchain;
    toolchain.arch = unit->arch;
    Strings flags = clang_flags(arena, &toolchain, search->headers);
    FOR_EACH(flag, unit->flags) list_add(arena, &flags, *flag);
    strings_add(arena, &flags, "-w", "-resource-dir", toolchain.clang_resources, NULL);
    if (pretended)
        strings_add(arena, &flags, "-U__CUDA_ARCH__", format(arena, "-D__CUDA_ARCH__=%d", pretended), NULL);

    struct CXUnsavedFile file = {"/dev/fd/declarations.cu", search->source, strlen(search->source)};
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit parsed = clang_parseTranslationUnit(index, file.Filename, flags.items, (int)flags.count,
                                                          &file, 1, CXTranslationUnit_SkipFunctionBodies);
    bool ok = parsed ? check_diagnostics(arena, parsed, error)
                     : fail(error, "libclang cannot read CUDA code for %s. Check --arch.", unit->arch);
    if (ok) search->collect(search, clang_getTranslationUnitCursor(parsed), calls);
    clang_disposeTranslationUnit(parsed);
    clang_disposeIndex(index);
    return ok;
}

/* Adds each architecture at which a comparison such as `__CUDA_ARCH__ >= 600` changes its answer. */
static void add_thresholds(Arena *arena, const char *text, Thresholds *thresholds) {
    static const char macro[] = "__CUDA_ARCH__";
    for (const char *at = strstr(text, macro); at; at = strstr(at, macro)) {
        at += strlen(macro);
        at += strspn(at, " \t)");
        size_t size = strspn(at, "<>=");
        long arch = strtol(at + size, NULL, 10) / 10;
        if (size == 1 ? *at == '>' : *at == '<') arch++;
        bool is_new = size && arch >= 20 && arch < 1000;
        FOR_EACH(known, *thresholds) is_new &= *known != arch;
        if (is_new) list_add(arena, thresholds, (int)arch);
    }
}

static bool has_call(Calls calls, const char *name) {
    FOR_EACH(call, calls) {
        if (equal(call->wrapper.name, name)) return true;
    }
    return false;
}

bool search_run(const Search *search, Unit *unit, Error *error) {
    Arena *arena = search->arena;
    Thresholds thresholds = {0};
    FOR_EACH(path, search->paths) {
        Text text = unit->source;
        if (!text.size && !file_read(arena, *path, LIMIT_SOURCE_BYTES, &text, error)) return false;
        add_thresholds(arena, text_string(&text), &thresholds);
    }
    unit->arch = search->toolchain->arch;
    FOR_EACH(threshold, thresholds) {
        if (*threshold > arch_number(unit->arch)) unit->arch = format(arena, "sm_%d", *threshold);
    }
    if (!parse(search, unit, 0, &unit->calls, error)) return false;
    if (unit->calls.count > LIMIT_WRAPPERS)
        return fail(error, "%s declares %zu functions, and the limit is %d. Split it.",
                    search->paths.items[0], unit->calls.count, LIMIT_WRAPPERS);

    FOR_EACH(threshold, thresholds) {
        Calls older = {0};
        Error refusal; /* a file that stops with #error for older GPUs declares nothing for them */
        parse(search, unit, (*threshold - 1) * 10, &older, &refusal);
        FOR_EACH(call, unit->calls) {
            if (call->wrapper.min_arch < *threshold && !has_call(older, call->wrapper.name))
                call->wrapper.min_arch = *threshold;
        }
        FOR_EACH(call, older) {
            if (has_call(unit->calls, call->wrapper.name)) continue;
            call->failure = format(arena, "it is declared only for GPUs older than sm_%d", *threshold);
            list_add(arena, &unit->calls, *call);
        }
    }
    return true;
}
