#include "survey/discover/parse.h"

#include "util/limits.h"

#include <pthread.h>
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

struct Parse {
    const char *source, *arch;
    Strings flags;
    CXIndex index;
    CXTranslationUnit parsed;
    pthread_t thread;
    bool has_thread;
};

/* Touches no arena, so that it can run in a thread. */
static void *run_parse(void *argument) {
    Parse *parse = argument;
    struct CXUnsavedFile file = {"/dev/fd/declarations.cu", parse->source, strlen(parse->source)};
    clang_parseTranslationUnit2FullArgv(parse->index, file.Filename, parse->flags.items,
                                        (int)parse->flags.count, &file, 1,
                                        CXTranslationUnit_SkipFunctionBodies, &parse->parsed);
    return NULL;
}

Parse *parse_start(const Search *search, const Unit *unit, int pretended) {
    Arena *arena = search->arena;
    Toolchain toolchain = *search->toolchain;
    toolchain.arch = unit->arch;
    toolchain.clang = toolchain.clang_itself;
    Strings flags = clang_argv(arena, &toolchain, search->headers);
    FOR_EACH(flag, unit->flags) list_add(arena, &flags, *flag);
    strings_add(arena, &flags, "-w", "-resource-dir", toolchain.clang_resources, NULL);
    if (pretended)
        strings_add(arena, &flags, "-U__CUDA_ARCH__", format(arena, "-D__CUDA_ARCH__=%d0", pretended), NULL);

    Parse *parse = arena_new(arena, Parse, 1);
    *parse = (Parse){
        .source = search->source, .arch = unit->arch, .flags = flags, .index = clang_createIndex(0, 0)};
    parse->has_thread = toolchain.jobs > 1 && pthread_create(&parse->thread, NULL, run_parse, parse) == 0;
    return parse;
}

bool parse_finish(const Search *search, Parse *parse, Calls *calls, Error *error) {
    if (parse->has_thread)
        pthread_join(parse->thread, NULL);
    else
        run_parse(parse);
    bool ok = parse->parsed
                  ? check_diagnostics(search->arena, parse->parsed, error)
                  : fail(error, "libclang cannot read CUDA code for %s. Check --arch.", parse->arch);
    if (ok) search->collect(search, clang_getTranslationUnitCursor(parse->parsed), calls);
    clang_disposeTranslationUnit(parse->parsed);
    clang_disposeIndex(parse->index);
    return ok && (calls->count <= LIMIT_WRAPPERS ||
                  fail(error, "%s declares %zu functions, and the limit is %d. Split it.",
                       search->paths.items[0], calls->count, LIMIT_WRAPPERS));
}
