#include "survey/discover/parse.h"

#include "util/file.h"
#include "util/limits.h"
#include "util/name_set.h"

#include <ctype.h>
#include <string.h>

static bool has_attribute(Arena *arena, CXCursor function, enum CXCursorKind attribute) {
    Cursors children = cursor_children(arena, function);
    FOR_EACH(child, children) {
        if (child->kind == attribute) return true;
    }
    return false;
}

const char *family_of_file(Arena *arena, const char *path) {
    const char *name = path_name(path);
    char *family = copy_bytes(arena, name, strcspn(name, "."));
    for (char *at = family; *at; at++)
        if (!isalnum((unsigned char)*at)) *at = '_';
    return is_identifier(family) ? family : format(arena, "probe_%s", family);
}

/* Takes "tex2DOffset_sparse_float4" apart as the toolkit's wrappers are put together. */
static void split_name(Arena *arena, const char *name, Wrapper *wrapper) {
    if (starts_with(name, "tp_") && is_identifier(name + 3)) name += 3;
    wrapper->name = format(arena, "tp_%s", name);
    wrapper->function = name;
    const char *last = strrchr(name, '_');
    Type element;
    if (!last || last == name || !type_parse(last + 1, &element)) return;
    if (element.scalar->kind < SCALAR_SIGNED || element.scalar->kind > SCALAR_FLOAT) return;
    char *function = copy_bytes(arena, name, (size_t)(last - name));
    wrapper->is_sparse = ends_with(function + 1, "_sparse");
    if (wrapper->is_sparse) *strrchr(function, '_') = '\0';
    wrapper->element = element;
    wrapper->function = function;
}

/* The calls of one GPU stand together, so overloads are neighbours. */
static bool is_overloaded(CallPointers namesakes) {
    for (size_t i = 1; i < namesakes.count; i++)
        if (equal(namesakes.items[i - 1]->arch, namesakes.items[i]->arch)) return true;
    return false;
}

static bool have_same_type_at(CallPointers calls, size_t index, Type type) {
    FOR_EACH(call, calls) {
        const Wrapper *wrapper = &(*call)->wrapper;
        if (index >= wrapper->parameters.count || !type_equal(wrapper->parameters.items[index].type, type))
            return false;
    }
    return true;
}

/* "_uint" for pick(unsigned, unsigned, int) beside pick(float, float, int). */
static const char *short_suffix(Arena *arena, const Wrapper *wrapper, CallPointers namesakes) {
    Strings parts = {0};
    for (size_t i = 0; i < wrapper->parameters.count; i++) {
        Type type = wrapper->parameters.items[i].type;
        const char *part = format(arena, "_%s", type_name(arena, type_pointee(type)));
        if (!have_same_type_at(namesakes, i, type) && !strings_contain(parts, part))
            list_add(arena, &parts, part);
    }
    return join(arena, parts, "");
}

/* "_float_ptr_int" for pick(const float *, int). */
static const char *full_suffix(Arena *arena, const Wrapper *wrapper) {
    Text suffix = {.arena = arena};
    FOR_EACH(parameter, wrapper->parameters)
    text_add(&suffix, "_%s%s", type_name(arena, type_pointee(parameter->type)),
             parameter->type.is_pointer ? "_ptr" : "");
    return text_string(&suffix);
}

static const char *overload_suffix(Arena *arena, const Wrapper *wrapper, CallPointers namesakes) {
    const char *suffix = short_suffix(arena, wrapper, namesakes), *full = full_suffix(arena, wrapper);
    FOR_EACH(call, namesakes) {
        const Wrapper *other = &(*call)->wrapper;
        if (equal(suffix, short_suffix(arena, other, namesakes)) && !equal(full, full_suffix(arena, other)))
            return full;
    }
    return suffix;
}

void name_overloads(Arena *arena, CallPointers calls) {
    NameSet by_callee = {0};
    FOR_EACH(call, calls) {
        name_set_claim(arena, &by_callee, (*call)->callee, arena_new(arena, CallPointers, 1));
        list_add(arena, (CallPointers *)name_set_find(&by_callee, (*call)->callee), *call);
    }
    FOR_EACH(call, calls) {
        const CallPointers *namesakes = name_set_find(&by_callee, (*call)->callee);
        Wrapper *wrapper = &(*call)->wrapper;
        if (!is_overloaded(*namesakes)) continue;
        wrapper->element = (Type){0};
        wrapper->is_sparse = false;
        split_name(arena, format(arena, "%s%s", wrapper->name, overload_suffix(arena, wrapper, *namesakes)),
                   wrapper);
    }
}

static void collect_scope(const Search *search, CXCursor scope, const char *prefix, Calls *calls) {
    Arena *arena = search->arena;
    Cursors cursors = cursor_children(arena, scope);
    FOR_EACH(cursor, cursors) {
        if (clang_Location_isInSystemHeader(clang_getCursorLocation(*cursor))) continue;
        const char *file = cursor_place(arena, *cursor).file;
        if (!strings_contain(search->paths, file)) continue;
        const char *name =
            format(arena, "%s%s", prefix, take_string(arena, clang_getCursorSpelling(*cursor)));
        if (cursor->kind == CXCursor_LinkageSpec) collect_scope(search, *cursor, prefix, calls);
        if (cursor->kind == CXCursor_Namespace)
            collect_scope(search, *cursor, format(arena, "%s::", name), calls);
        if (cursor->kind != CXCursor_FunctionDecl || clang_getCursorLinkage(*cursor) != CXLinkage_External ||
            !has_attribute(arena, *cursor, CXCursor_CUDADeviceAttr) ||
            !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(*cursor)))
            continue;
        CXCursor first = clang_getCanonicalCursor(*cursor);
        if (!clang_equalCursors(first, *cursor) &&
            strings_contain(search->paths, cursor_place(arena, first).file))
            continue;

        Call call = {.callee = format(arena, "::%s", name),
                     .wrapper = {.family = family_of_file(arena, file), .origin = search->origin}};
        if (search->origin == ORIGIN_USER) call.wrapper.source_name = call.callee;
        split_name(arena, replace_all(arena, name, "::", "_"), &call.wrapper);
        read_signature(search, *cursor, &call);
        if (!is_identifier(call.wrapper.name))
            call.failure =
                "its name is not one that every language can spell. Use ASCII letters, digits and _";
        if (is_type_name(call.wrapper.name))
            call.failure = format(arena, "%s is the name of a type. Give it another name", call.wrapper.name);
        list_add(arena, calls, call);
    }
}

static void collect(const Search *search, CXCursor root, Calls *calls) {
    collect_scope(search, root, "", calls);
}

bool probe_file_add(Text *source, const char *path, Error *error) {
    Text text;
    if (!file_read(source->arena, path, LIMIT_SOURCE_BYTES, &text, error)) return false;
    if (strlen(text.bytes) != text.size)
        return fail(error, "%s is binary or UTF-16. A probe file is CUDA source: save it as UTF-8.", path);
    text_add(source, "#line 1 ");
    text_add_literal(source, path);
    text_add(source, "\n%s\n\n", skip_bom(text.bytes));
    return true;
}

bool unit_open(Arena *arena, const Toolchain *toolchain, Origin origin, Strings paths, Unit *unit,
               Error *error) {
    *unit = (Unit){.origin = origin,
                   .source = {.arena = arena},
                   .headers = origin == ORIGIN_USER ? HEADERS_FULL : HEADERS_LEAN,
                   .arch = toolchain->arch};
    FOR_EACH(path, paths) {
        if (!probe_file_add(&unit->source, *path, error)) return false;
        strings_add(arena, &unit->flags, "-iquote", path_parent(arena, *path), NULL);
    }
    /* nvcc defines all these, and clang does not. Code asks them before it uses a new instruction. */
    Strings version = split(arena, toolchain->toolkit.version, ".");
    if (origin == ORIGIN_USER && version.count == 2)
        strings_add(arena, &unit->flags, format(arena, "-D__CUDACC_VER_MAJOR__=%s", version.items[0]),
                    format(arena, "-D__CUDACC_VER_MINOR__=%s", version.items[1]), NULL);
    if (arch_is_specific(unit->arch))
        strings_add(arena, &unit->flags,
                    format(arena, "-D__CUDA_ARCH_SPECIFIC__=%d0", arch_number(unit->arch)),
                    format(arena, "-D__CUDA_ARCH_FAMILY_SPECIFIC__=%d0", arch_number(unit->arch)), NULL);
    return true;
}

bool discover_probes(Arena *arena, const Toolchain *toolchain, Origin origin, Strings paths, Catalog *catalog,
                     Unit *unit, Error *error) {
    if (!unit_open(arena, toolchain, origin, paths, unit, error)) return false;
    Search search = {arena,         toolchain, catalog, text_string(&unit->source),
                     unit->headers, paths,     collect, origin};
    if (!parse_finish(&search, parse_start(&search, unit, 0), &unit->calls, error)) return false;
    return unit->calls.count ||
           fail(error,
                "%s defines no function to wrap. Write one that is __device__, and not static or a template.",
                paths.items[0]);
}
