/* In CUDA mode clang swaps some of NVIDIA's headers for its own, and so would hide just the functions that it
 * lacks. The headers are therefore read as plain C++, with the macros that nvcc defines, and with __device__
 * turned into an annotation. They are not quite C++ to clang, so errors are passed over: the compilers have
 * the last word on each function anyway. */
#include "survey/device/declarations.h"

#include "survey/discover/parse.h"
#include "toolchain/cache.h"
#include "util/archive.h"
#include "util/file.h"
#include "util/name_set.h"
#include "util/progress.h"

#include <stdlib.h>
#include <string.h>

#define SOURCE_PATH "/dev/fd/declarations.cpp"

/* The headers that a program must include by itself, each after those that it builds on. The libraries, such
 * as cuRAND and CUB, are written on top of these functions, and are not among them. */
static const char *const optional_headers[] = {
    "cuda_fp16.h",
    "cuda_bf16.h",
    "cuda_fp[0-9].h",
    "cuda_*_primitives.h",
    "mma.h",
    "cuComplex.h",
    "crt/device_fp128_functions.h",
};

typedef struct {
    Arena *arena;
    const char *include; /* with a slash at its end */
    Strings headers;     /* the source includes header i on line FIRST_HEADER_LINE + i */
    NameSet header_of;   /* of each file that came through one of them */
    NameSet seen;
    Declarations *declarations;
} Reader;

static const char prelude[] = "#include <crt/host_defines.h>\n"
                              "#undef __location__\n"
                              "#define __location__(place) __attribute__((annotate(#place)))\n"
                              "#include <cuda_runtime.h>\n";
enum { FIRST_HEADER_LINE = 5 };

static Strings find_optional_headers(Arena *arena, const Toolkit *toolkit) {
    Strings headers = {0};
    for (size_t i = 0; i < COUNT(optional_headers); i++) {
        Strings paths = find_paths(arena, toolkit->include, optional_headers[i]);
        /* Backwards, since cuda_fp4.h builds on cuda_fp6.h, and that on cuda_fp8.h. */
        for (size_t j = paths.count; j-- > 0;)
            list_add(arena, &headers, paths.items[j] + strlen(toolkit->include) + 1);
    }
    return headers;
}

static void note_file(CXFile file, CXSourceLocation *stack, unsigned depth, CXClientData data) {
    Reader *reader = data;
    if (!depth) return;
    const char *path = take_string(reader->arena, clang_getFileName(file));
    list_add(reader->arena, &reader->declarations->files, path);
    unsigned line;
    clang_getFileLocation(stack[depth - 1], NULL, &line, NULL, NULL);
    name_set_claim(reader->arena, &reader->header_of, path,
                   line >= FIRST_HEADER_LINE ? reader->headers.items[line - FIRST_HEADER_LINE] : "");
}

static enum CXVisitorResult take_first_field(CXCursor field, CXClientData data) {
    *(CXType *)data = clang_getCursorType(field);
    return CXVisit_Break;
}

static ElementKind element_kind(CXType type) {
    switch (type.kind) {
    case CXType_Void: return ELEMENT_VOID;
    case CXType_Bool: return ELEMENT_BOOL;
    case CXType_Enum: return ELEMENT_ENUM;
    case CXType_Float:
    case CXType_Double:
    case CXType_LongDouble: return ELEMENT_FLOAT;
    default:
        return type.kind >= CXType_Char_S && type.kind <= CXType_Int128 ? ELEMENT_SIGNED : ELEMENT_UNSIGNED;
    }
}

static unsigned size_of(CXType type) {
    long long size = clang_Type_getSizeOf(type);
    return size > 0 ? (unsigned)size : 0;
}

static unsigned count_enumerators(Arena *arena, CXType type) {
    Cursors children = cursor_children(arena, clang_getTypeDeclaration(type));
    unsigned count = 0;
    FOR_EACH(child, children)
    count += child->kind == CXCursor_EnumConstantDecl && clang_getEnumConstantDeclValue(*child) == count;
    return count;
}

/* A struct goes by its first field, since CUDA's are all vectors. Its 16-bit floats are structs of an
 * integer, so only their names tell. */
static Layout layout_of(Arena *arena, CXType type) {
    CXType pointee = clang_getPointeeType(type);
    Layout layout = {.is_address = pointee.kind != CXType_Invalid};
    if (layout.is_address) type = pointee;
    layout.bytes = size_of(type);
    layout.is_struct = type.kind == CXType_Record;
    while (type.kind == CXType_Record) {
        const char *name = take_string(arena, clang_getCursorSpelling(clang_getTypeDeclaration(type)));
        if (strstr(name, "half") || strstr(name, "bfloat"))
            return (Layout){strstr(name, "half") ? ELEMENT_FLOAT : ELEMENT_BFLOAT, 2, layout.bytes,
                            .is_struct = true, .is_address = layout.is_address};
        CXType field = {0};
        clang_Type_visitFields(type, take_first_field, &field);
        type = clang_getCanonicalType(field);
    }
    layout.kind = element_kind(type);
    layout.element_bytes = size_of(type);
    if (layout.kind == ELEMENT_BOOL) layout.values = 2;
    if (layout.kind == ELEMENT_ENUM) layout.values = count_enumerators(arena, type);
    return layout;
}

static DeviceType read_device_type(Arena *arena, CXType type, CXPrintingPolicy policy) {
    CXType canonical = clang_getCanonicalType(type);
    if (canonical.kind == CXType_ConstantArray || canonical.kind == CXType_IncompleteArray) {
        DeviceType element = read_device_type(arena, clang_getArrayElementType(canonical), policy);
        const char *pointer = format(arena, "%s *", element.canonical);
        element.layout.is_address = true;
        return (DeviceType){pointer, pointer, element.layout};
    }
    canonical = clang_getUnqualifiedType(canonical);
    return (DeviceType){take_string(arena, clang_getTypeSpelling(clang_getUnqualifiedType(type))),
                        take_string(arena, clang_getFullyQualifiedName(canonical, policy, false)),
                        layout_of(arena, canonical)};
}

static void read_types(Arena *arena, CXCursor cursor, DeviceFunction *function) {
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    function->result = read_device_type(arena, clang_getCursorResultType(cursor), policy);
    Cursors parameters = cursor_parameters(arena, cursor);
    FOR_EACH(parameter, parameters) {
        const char *name = take_string(arena, clang_getCursorSpelling(*parameter));
        name += strspn(name, "_");
        list_add(arena, &function->parameters,
                 (DeviceParameter){
                     is_identifier(name) ? name : format(arena, "argument%zu", function->parameters.count),
                     read_device_type(arena, clang_getCursorType(*parameter), policy),
                     !clang_Cursor_isNull(clang_Cursor_getVarDeclInitializer(*parameter))});
    }
    if (function->form != FORM_FUNCTION) {
        DeviceType class =
            read_device_type(arena, clang_getCursorType(clang_getCursorSemanticParent(cursor)), policy);
        if (function->form == FORM_CONSTRUCTOR)
            function->result = class;
        else
            list_add(arena, &function->parameters, (DeviceParameter){"object", .type = class});
    }
    clang_PrintingPolicy_dispose(policy);
}

static bool is_for_device(Arena *arena, CXCursor cursor) {
    Cursors children = cursor_children(arena, cursor);
    FOR_EACH(child, children) {
        if (child->kind == CXCursor_AnnotateAttr &&
            equal(take_string(arena, clang_getCursorSpelling(*child)), "device"))
            return true;
    }
    return false;
}

static const char *qualified_name(Arena *arena, CXCursor cursor) {
    const char *name = take_string(arena, clang_getCursorSpelling(cursor));
    for (CXCursor scope = clang_getCursorSemanticParent(cursor); clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope)) {
        if (scope.kind != CXCursor_LinkageSpec && !clang_Cursor_isAnonymous(scope))
            name = format(arena, "%s::%s", take_string(arena, clang_getCursorSpelling(scope)), name);
    }
    return name;
}

static CallForm form_of(CXCursor cursor) {
    if (cursor.kind == CXCursor_ConversionFunction) return FORM_CONVERSION;
    bool converts = cursor.kind == CXCursor_Constructor && clang_Cursor_getNumArguments(cursor) > 0;
    return converts ? FORM_CONSTRUCTOR : FORM_FUNCTION;
}

static const char *name_of_call(Arena *arena, CXCursor cursor) {
    switch (form_of(cursor)) {
    case FORM_CONSTRUCTOR: return qualified_name(arena, clang_getCursorSemanticParent(cursor));
    case FORM_CONVERSION: return take_string(arena, clang_getCursorSpelling(cursor));
    default: return qualified_name(arena, cursor);
    }
}

static const char *why_left_out(CXCursor cursor) {
    if (cursor.kind == CXCursor_FunctionTemplate || clang_Cursor_getNumTemplateArguments(cursor) > 0)
        return "it is a template";
    if (cursor.kind != CXCursor_FunctionDecl && form_of(cursor) == FORM_FUNCTION)
        return "it is a member of a class, and no conversion";
    return clang_Cursor_isVariadic(cursor) ? "it takes any number of arguments" : NULL;
}

static void add_function(Reader *reader, CXCursor cursor, const char *path) {
    Arena *arena = reader->arena;
    const char *header = name_set_find(&reader->header_of, path);
    DeviceFunction function = {.name = name_of_call(arena, cursor),
                               .form = form_of(cursor),
                               .file = path + strlen(reader->include),
                               .header = header && *header ? header : NULL,
                               .left_out = why_left_out(cursor)};
    read_types(arena, cursor, &function);
    if (name_set_add(arena, &reader->seen, device_call(arena, &function)))
        list_add(arena, &reader->declarations->functions, function);
}

/* A variable that the hardware fills is a constant that nothing defines. A struct gives one for each field.
 */
static void add_variable(Reader *reader, CXCursor cursor, const char *path) {
    Arena *arena = reader->arena;
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    if (clang_Cursor_getStorageClass(cursor) != CX_SC_Extern || !clang_isConstQualifiedType(type)) return;
    Cursors parts = {0};
    if (type.kind == CXType_Record)
        parts = cursor_children(arena, clang_getTypeDeclaration(type));
    else
        list_add(arena, &parts, cursor);
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(cursor);
    FOR_EACH(part, parts) {
        if (part->kind != CXCursor_FieldDecl && part->kind != CXCursor_VarDecl) continue;
        DeviceFunction variable = {qualified_name(arena, cursor), FORM_VARIABLE,
                                   read_device_type(arena, clang_getCursorType(*part), policy),
                                   .file = path + strlen(reader->include)};
        if (part->kind == CXCursor_FieldDecl)
            variable.name =
                format(arena, "%s.%s", variable.name, take_string(arena, clang_getCursorSpelling(*part)));
        if (name_set_add(arena, &reader->seen, variable.name))
            list_add(arena, &reader->declarations->functions, variable);
    }
    clang_PrintingPolicy_dispose(policy);
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    (void)parent;
    Reader *reader = data;
    switch (cursor.kind) {
    case CXCursor_Namespace:
    case CXCursor_LinkageSpec:
    case CXCursor_StructDecl:
    case CXCursor_ClassDecl: return CXChildVisit_Recurse;
    case CXCursor_VarDecl:
    case CXCursor_FunctionDecl:
    case CXCursor_FunctionTemplate:
    case CXCursor_CXXMethod:
    case CXCursor_Constructor:
    case CXCursor_ConversionFunction: break;
    default: return CXChildVisit_Continue;
    }
    CXFile file;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &file, NULL, NULL, NULL);
    const char *path = take_string(reader->arena, clang_getFileName(file));
    if (!starts_with(path, reader->include) || clang_isInvalidDeclaration(cursor))
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_VarDecl)
        add_variable(reader, cursor, path);
    else if (is_for_device(reader->arena, cursor))
        add_function(reader, cursor, path);
    return CXChildVisit_Continue;
}

static Strings parser_flags(Arena *arena, const Toolchain *toolchain) {
    const Toolkit *toolkit = &toolchain->toolkit;
    char *minor;
    long major = strtol(toolkit->version, &minor, 10);
    Strings flags = {0};
    /* No GPU is newer than that architecture, so the headers hide nothing. The C++ library would be most of
     * the time, and the host's <math.h> an eighth of the rest. The declarations need neither. */
    strings_add(arena, &flags, toolchain->clang_itself, "-x", "c++", "-std=c++17", "-w", "-ferror-limit=0",
                "-fno-spell-checking", "-nostdinc++", "-D_MATH_H", "-fno-builtin", "-fsigned-char",
                "-D__CUDACC__", "-D__CUDACC_RDC__", "-D__NVCC__", "-D__NV_NO_HOST_COMPILER_CHECK",
                "-D__CUDA_ARCH__=9990", format(arena, "-D__CUDACC_VER_MAJOR__=%ld", major),
                format(arena, "-D__CUDACC_VER_MINOR__=%s", minor + 1), "-resource-dir",
                toolchain->clang_resources, "-I", toolkit->include, "-I",
                format(arena, "%s/include", toolkit->clang_root), NULL);
    FOR_EACH(folder, toolkit->more_includes) strings_add(arena, &flags, "-I", *folder, NULL);
    return flags;
}

static bool parse(Arena *arena, const Toolchain *toolchain, Declarations *declarations, Error *error) {
    const Toolkit *toolkit = &toolchain->toolkit;
    Reader reader = {arena, format(arena, "%s/", toolkit->include), find_optional_headers(arena, toolkit),
                     .declarations = declarations};
    Text source = {.arena = arena};
    text_add(&source, "%s", prelude);
    FOR_EACH(header, reader.headers) text_add(&source, "#include <%s>\n", *header);

    Strings flags = parser_flags(arena, toolchain);
    struct CXUnsavedFile file = {SOURCE_PATH, source.bytes, source.size};
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit parsed = NULL;
    clang_parseTranslationUnit2FullArgv(index, SOURCE_PATH, flags.items, (int)flags.count, &file, 1,
                                        CXTranslationUnit_SkipFunctionBodies | CXTranslationUnit_KeepGoing,
                                        &parsed);
    if (parsed) {
        clang_getInclusions(parsed, note_file, &reader);
        clang_visitChildren(clang_getTranslationUnitCursor(parsed), visit, &reader);
    }
    clang_disposeTranslationUnit(parsed);
    clang_disposeIndex(index);
    return declarations->functions.count ||
           fail(error, "found no device function in the headers of %s. `texprobe doctor` checks the toolkit.",
                toolkit->root);
}

static void archive_type(Archive *archive, DeviceType *type) {
    archive_string(archive, &type->written);
    archive_string(archive, &type->canonical);
    archive_plain(archive, &type->layout);
}

static void archive_declarations(Archive *archive, Declarations *declarations) {
    archive_strings(archive, &declarations->files);
    archive_length(archive, &declarations->functions);
    FOR_EACH(function, declarations->functions) {
        archive_string(archive, &function->name);
        archive_plain(archive, &function->form);
        archive_type(archive, &function->result);
        archive_length(archive, &function->parameters);
        FOR_EACH(parameter, function->parameters) {
            archive_string(archive, &parameter->name);
            archive_type(archive, &parameter->type);
            archive_plain(archive, &parameter->has_default);
        }
        archive_string(archive, &function->file);
        archive_string(archive, &function->header);
        archive_string(archive, &function->left_out);
    }
}

bool declarations_read(Arena *arena, Toolchain *toolchain, Declarations *declarations, Error *error) {
    *declarations = (Declarations){0};
    Strings key = {0};
    list_add(arena, &key, "declarations");
    CacheEntry entry = cache_open(arena, toolchain, key);
    Archive archive = {.bytes = {.arena = arena}};
    if (cache_read(arena, &entry, &archive.bytes)) {
        archive.unread = archive.bytes.bytes;
        archive_declarations(&archive, declarations);
        return true;
    }
    progress_show("reading the toolkit's declarations");
    if (!clang_check(arena, toolchain, error) || !parse(arena, toolchain, declarations, error)) return false;
    FOR_EACH(path, declarations->files) list_add(arena, &entry.files, *path);
    archive_declarations(&archive, declarations);
    cache_write(arena, &entry, &archive.bytes);
    return true;
}

static const char *declared(Arena *arena, const char *type, const char *name) {
    return format(arena, "%s%s%s", type, ends_with(type, "*") || ends_with(type, "&") ? "" : " ", name);
}

const char *device_signature(Arena *arena, const DeviceFunction *function) {
    if (function->form == FORM_VARIABLE) return declared(arena, function->result.written, function->name);
    Strings parameters = {0};
    FOR_EACH(at, function->parameters) {
        const char *text = declared(arena, at->type.written, at->name);
        list_add(arena, &parameters, at->has_default ? format(arena, "[%s]", text) : text);
    }
    return format(arena, "%s(%s)", declared(arena, function->result.written, function->name),
                  join(arena, parameters, ", "));
}

const char *device_call(Arena *arena, const DeviceFunction *function) {
    if (function->form == FORM_VARIABLE) return function->name;
    Strings types = {0};
    FOR_EACH(at, function->parameters) list_add(arena, &types, at->type.canonical);
    return format(arena, "%s(%s)", function->name, join(arena, types, ", "));
}

const char *unqualified_name(const char *name) {
    const char *colon = strrchr(name, ':');
    return colon ? colon + 1 : name;
}
