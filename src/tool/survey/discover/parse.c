#include "survey/discover/parse.h"

#include "util/limits.h"

#include <string.h>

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

bool search_run(const Search *search, const Unit *unit, int pretended, Calls *calls, Error *error) {
    Arena *arena = search->arena;
    Toolchain toolchain = *search->toolchain;
    toolchain.arch = unit->arch;
    Strings flags = clang_flags(arena, &toolchain, search->headers);
    FOR_EACH(flag, unit->flags) list_add(arena, &flags, *flag);
    strings_add(arena, &flags, "-w", "-resource-dir", toolchain.clang_resources, NULL);
    if (pretended)
        strings_add(arena, &flags, "-U__CUDA_ARCH__", format(arena, "-D__CUDA_ARCH__=%d0", pretended), NULL);

    struct CXUnsavedFile file = {"/dev/fd/declarations.cu", search->source, strlen(search->source)};
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit parsed = clang_parseTranslationUnit(index, file.Filename, flags.items, (int)flags.count,
                                                          &file, 1, CXTranslationUnit_SkipFunctionBodies);
    bool ok = parsed ? check_diagnostics(arena, parsed, error)
                     : fail(error, "libclang cannot read CUDA code for %s. Check --arch.", unit->arch);
    if (ok) search->collect(search, clang_getTranslationUnitCursor(parsed), calls);
    clang_disposeTranslationUnit(parsed);
    clang_disposeIndex(index);
    return ok && (calls->count <= LIMIT_WRAPPERS ||
                  fail(error, "%s declares %zu functions, and the limit is %d. Split it.",
                       search->paths.items[0], calls->count, LIMIT_WRAPPERS));
}
