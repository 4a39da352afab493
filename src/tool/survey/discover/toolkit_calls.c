/* The toolkit declares a call as a template over its element type, often twice: once returning the value and
 * once storing it through a first, pointer argument. Some overload returns `typename trait<T>::type`, and the
 * specializations of that trait are the element types. */
#include "survey/discover/archs.h"
#include "survey/discover/parse.h"

#include "util/file.h"
#include "util/limits.h"
#include "util/name_set.h"

#include <string.h>

typedef struct {
    CXCursor cursor;
    const char *name;
    const char *tag;
    const char *trait;  /* NULL if this overload names none */
    Strings parameters; /* their types, without the pointer form's first */
    bool is_pointer_form, is_sparse;
} Overload;

typedef struct {
    const char *trait, *spelling;
    Type type; /* without a scalar if no wrapper can have it */
} Element;

typedef struct {
    LIST(Overload) overloads;
    LIST(Element) elements;
} Declarations;

/* The string that the function hands to the handler; NULL if it only calls its other form. The parse skips
 * bodies, so this reads from the function's name to the brace that starts a line. */
static const char *read_tag(Arena *arena, CXCursor function) {
    CXFile file;
    unsigned offset;
    clang_getExpansionLocation(clang_getCursorLocation(function), &file, NULL, NULL, &offset);
    const char *start = clang_getFileContents(clang_Cursor_getTranslationUnit(function), file, NULL);
    const char *end = start ? strstr(start + offset, "\n}") : NULL;
    const char *call = end ? memmem(start + offset, (size_t)(end - start - offset), TEXTURE_HANDLER "(\"",
                                    strlen(TEXTURE_HANDLER "(\""))
                           : NULL;
    if (!call) return NULL;
    call += strlen(TEXTURE_HANDLER "(\"");
    return copy_bytes(arena, call, strcspn(call, "\""));
}

static Overload read_overload(Arena *arena, CXCursor cursor) {
    Overload overload = {.cursor = cursor, .name = take_string(arena, clang_getCursorSpelling(cursor))};
    overload.tag = read_tag(arena, cursor);
    Cursors children = cursor_children(arena, cursor), parameters = cursor_parameters(arena, cursor);
    FOR_EACH(child, children) {
        if (child->kind == CXCursor_TemplateRef)
            overload.trait = take_string(arena, clang_getCursorSpelling(*child));
    }
    FOR_EACH(parameter, parameters) {
        CXType type = clang_getCanonicalType(clang_getCursorType(*parameter));
        overload.is_sparse |= clang_getPointeeType(type).kind == CXType_Bool;
        if (parameter == parameters.items && is_template_parameter(clang_getPointeeType(type)))
            overload.is_pointer_form = true;
        else
            list_add(arena, &overload.parameters, take_string(arena, clang_getTypeSpelling(type)));
    }
    return overload;
}

static void read_element(Arena *arena, CXCursor specialization, Declarations *declarations) {
    Cursors members = cursor_children(arena, specialization);
    bool admits = false;
    FOR_EACH(member, members)
    admits |= member->kind == CXCursor_TypedefDecl || member->kind == CXCursor_TypeAliasDecl;
    CXType type = clang_Type_getTemplateArgumentAsType(clang_getCursorType(specialization), 0);
    if (!admits || type.kind == CXType_Invalid) return;
    Element element = {.trait = take_string(arena, clang_getCursorSpelling(specialization)),
                       .spelling = take_string(arena, clang_getTypeSpelling(type))};
    if (!read_type(arena, type, (Type){0}, &element.type)) element.type = (Type){0};
    list_add(arena, &declarations->elements, element);
}

static Declarations read_declarations(const Search *search, CXCursor root) {
    Arena *arena = search->arena;
    Declarations declarations = {0};
    Cursors cursors = cursor_children(arena, root);
    FOR_EACH(cursor, cursors) {
        if (cursor->kind == CXCursor_StructDecl) read_element(arena, *cursor, &declarations);
        if (cursor->kind != CXCursor_FunctionTemplate && cursor->kind != CXCursor_FunctionDecl) continue;
        if (!strings_contain(search->paths, cursor_place(arena, *cursor).file)) continue;
        Overload overload = read_overload(arena, *cursor);
        if (!starts_with(overload.name, "__")) list_add(arena, &declarations.overloads, overload);
    }
    return declarations;
}

static const Overload *other_form(const Declarations *declarations, const Overload *overload) {
    FOR_EACH(other, declarations->overloads) {
        if (equal(other->name, overload->name) && other->is_pointer_form != overload->is_pointer_form &&
            other->is_sparse == overload->is_sparse && other->parameters.count == overload->parameters.count)
            return other;
    }
    return NULL;
}

/* `element` is NULL for a function that is no template. */
static Call make_call(const Search *search, const Overload *overload, const Element *element) {
    Arena *arena = search->arena;
    Call call = {.callee = overload->name};
    call.wrapper =
        (Wrapper){.name = format(arena, "tp_%s%s", overload->name, overload->is_sparse ? "_sparse" : ""),
                  .function = overload->name,
                  .origin = ORIGIN_TOOLKIT,
                  .is_sparse = overload->is_sparse};
    if (element) {
        const char *suffix = element->type.scalar ? type_name(arena, element->type) : element->spelling;
        call.callee = format(arena, "%s<%s>", overload->name, element->spelling);
        call.wrapper.name = format(arena, "%s_%s", call.wrapper.name, suffix);
        call.wrapper.element = element->type;
    }
    read_signature(search, overload->cursor, &call);
    return call;
}

static void collect(const Search *search, CXCursor root, Calls *calls) {
    Arena *arena = search->arena;
    Declarations declarations = read_declarations(search, root);
    FOR_EACH(overload, declarations.overloads) {
        const Overload *other = other_form(&declarations, overload);
        if (other && overload->is_pointer_form) continue;
        const char *trait = other && other->trait ? other->trait : overload->trait;
        bool forms_agree =
            other && equal(join(arena, other->parameters, ","), join(arena, overload->parameters, ","));
        size_t before = calls->count;
        FOR_EACH(element, declarations.elements) {
            if (!equal(element->trait, trait)) continue;
            Call call = make_call(search, overload, element);
            call.wrapper.has_pointer_form = forms_agree;
            call.wrapper.tag = other && !overload->tag ? other->tag : overload->tag;
            list_add(arena, calls, call);
        }
        if (calls->count > before) continue;
        Call call = make_call(search, overload, NULL);
        if (overload->cursor.kind == CXCursor_FunctionTemplate)
            call.failure = "no trait lists its element types";
        list_add(arena, calls, call);
    }
}

/* The toolkit's calls as they are declared for one GPU. */
typedef struct {
    size_t position; /* among the GPUs */
    Parse *parse;
    Calls calls;
    NameSet names;
} Declared;

static Declared begin(const Search *search, const Unit *unit, Strings archs, size_t position) {
    return (Declared){.position = position,
                      .parse = parse_start(search, unit, arch_number(archs.items[position]))};
}

static bool declare(const Search *search, Declared *declared, Error *error) {
    bool ok = parse_finish(search, declared->parse, &declared->calls, error);
    FOR_EACH(call, declared->calls) name_set_claim(search->arena, &declared->names, call->wrapper.name, call);
    return ok;
}

static bool has_all_of(const Declared *declared, const Declared *other) {
    FOR_EACH(call, other->calls) {
        if (!name_set_find(&declared->names, call->wrapper.name)) return false;
    }
    return true;
}

/* A toolkit adds a call, or drops one, from some GPU on. So where two GPUs have the same calls, those between
 * them are not parsed, and elsewhere the range is cut in three, by two parses side by side, until it shows
 * the GPU at which they change. */
static void find_changes(const Search *search, Unit *unit, Strings archs, const Declared *older,
                         const Declared *newer) {
    if (has_all_of(older, newer) && has_all_of(newer, older)) return;
    size_t distance = newer->position - older->position;
    if (distance > 1) {
        Declared cuts[4] = {*older};
        size_t parts = distance > 2 ? 3 : 2;
        Error refusal; /* a header that stops with #error for a GPU declares nothing for it */
        cuts[parts] = *newer;
        for (size_t i = 1; i < parts; i++)
            cuts[i] = begin(search, unit, archs, older->position + distance * i / parts);
        for (size_t i = 1; i < parts; i++) declare(search, &cuts[i], &refusal);
        for (size_t i = 0; i < parts; i++) find_changes(search, unit, archs, &cuts[i], &cuts[i + 1]);
        return;
    }
    int arch = arch_number(archs.items[newer->position]);
    FOR_EACH(call, unit->calls) {
        if (name_set_find(&older->names, call->wrapper.name) ||
            !name_set_find(&newer->names, call->wrapper.name))
            continue;
        call->wrapper.min_arch = arch;
        if (arch > arch_number(unit->arch)) unit->arch = format(search->arena, "sm_%d", arch);
    }
    FOR_EACH(call, older->calls) {
        if (name_set_find(&newer->names, call->wrapper.name)) continue;
        call->failure = format(search->arena, "it is declared only for GPUs older than sm_%d", arch);
        list_add(search->arena, &unit->calls, *call);
    }
}

static bool declare_for_all(const Search *search, Unit *unit, Error *error) {
    Strings archs;
    Error refusal;
    if (!archs_list(search->arena, search->toolchain, &archs, error)) return false;
    Declared newest = begin(search, unit, archs, archs.count - 1), oldest = begin(search, unit, archs, 0);
    bool is_read = declare(search, &newest, error);
    declare(search, &oldest, &refusal);
    if (!is_read) return false;
    FOR_EACH(call, newest.calls) list_add(search->arena, &unit->calls, *call);
    find_changes(search, unit, archs, &oldest, &newest);
    return true;
}

bool discover_toolkit(Arena *arena, const Toolchain *toolchain, Catalog *catalog, Unit *unit, Error *error) {
    Search search = {arena, toolchain, catalog, .headers = HEADERS_LEAN, .collect = collect};
    Text source = {.arena = arena};
    Strings headers = find_paths(arena, toolchain->toolkit.include, "*.h");
    FOR_EACH(path, headers) {
        Arena scratch = {0};
        Text text;
        Error unread; /* a dangling link or a huge table, which declares no texture call */
        if (file_read(&scratch, *path, LIMIT_SOURCE_BYTES, &text, &unread) &&
            strstr(text.bytes, TEXTURE_HANDLER)) {
            list_add(arena, &search.paths, *path);
            text_add(&source, "#include <%s>\n", path_name(*path));
        }
        arena_free(&scratch);
    }
    search.source = text_string(&source);
    *unit = (Unit){.origin = ORIGIN_TOOLKIT, .headers = HEADERS_FULL, .arch = toolchain->arch};
    if (search.paths.count && !declare_for_all(&search, unit, error))
        return fail(error, "clang %s cannot read CUDA %s. `texprobe doctor` checks the toolchain.\n%s",
                    toolchain->clang_version, toolchain->toolkit.version, error->message);
    return unit->calls.count ||
           fail(error,
                "no header in %s declares a texture call. Install the whole toolkit, or pass --cuda-path.",
                toolchain->toolkit.include);
}
