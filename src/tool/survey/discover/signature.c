#include "survey/discover/parse.h"

#include <ctype.h>
#include <string.h>

static const struct {
    enum CXTypeKind kind;
    const char *name;
} builtin_types[] = {
    {CXType_Void, "void"},     {CXType_Bool, "bool"},
    {CXType_Char_S, "char"},   {CXType_SChar, "schar"},
    {CXType_UChar, "uchar"},   {CXType_Short, "short"},
    {CXType_UShort, "ushort"}, {CXType_Int, "int"},
    {CXType_UInt, "uint"},     {CXType_Long, "long"},
    {CXType_ULong, "ulong"},   {CXType_LongLong, "longlong"},
    {CXType_Float, "float"},   {CXType_ULongLong, "ulonglong"},
    {CXType_Double, "double"},
};

bool is_template_parameter(CXType type) {
    if (type.kind == CXType_Invalid) return false;
    CXString spelling = clang_getTypeSpelling(clang_getUnqualifiedType(clang_getCanonicalType(type)));
    bool is_parameter = equal(clang_getCString(spelling), "type-parameter-0-0");
    clang_disposeString(spelling);
    return is_parameter;
}

static const char *declared_name(Arena *arena, CXType type) {
    return take_string(arena, clang_getCursorSpelling(clang_getTypeDeclaration(type)));
}

bool read_type(Arena *arena, CXType type, Type element, Type *result) {
    if (is_template_parameter(type)) {
        *result = element;
        return element.scalar;
    }
    CXType canonical = clang_getCanonicalType(type);
    if (canonical.kind == CXType_Pointer) {
        CXType pointee = clang_getPointeeType(canonical);
        if (!read_type(arena, pointee, element, result) || result->is_pointer) return false;
        result->is_pointer = true;
        result->points_to_const = clang_isConstQualifiedType(pointee);
        result->points_to_volatile = clang_isVolatileQualifiedType(pointee);
        return true;
    }
    if (canonical.kind == CXType_Record) {
        *result = (Type){.scalar = scalar_of_class(declared_name(arena, canonical))};
        return result->scalar || (type_parse(declared_name(arena, canonical), result) && result->lanes);
    }
    if (canonical.kind == CXType_ULongLong) {
        const char *alias = declared_name(arena, type);
        if (equal(alias, "cudaTextureObject_t")) return type_parse("texture", result);
        if (equal(alias, "cudaSurfaceObject_t")) return type_parse("surface", result);
    }
    for (size_t i = 0; i < COUNT(builtin_types); i++)
        if (builtin_types[i].kind == canonical.kind) return type_parse(builtin_types[i].name, result);
    return false;
}

/* Each output spells an enum's values in its own way, and all in one scope. */
static bool is_spelled_alike(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, "_"), b += strspn(b, "_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b)) return *a == *b;
    }
}

static bool has_same_values(const Enumeration *a, const Enumeration *b) {
    bool same = a->values.count == b->values.count;
    for (size_t i = 0; same && i < a->values.count; i++)
        same = equal(a->values.items[i].name, b->values.items[i].name) &&
               a->values.items[i].value == b->values.items[i].value;
    return same;
}

/* Returns why the enum cannot stand beside the catalog's others; or NULL. */
static const char *add_enumeration(Arena *arena, Catalog *catalog, Enumeration enumeration) {
    const Enumeration *namesake = catalog_enumeration(catalog, enumeration.name);
    if (namesake && has_same_values(namesake, &enumeration)) return NULL;
    if (namesake) return format(arena, "another enum is named %s. Rename one", enumeration.name);
    list_add(arena, &catalog->enumerations, enumeration);
    FOR_EACH(new, enumeration.values) {
        FOR_EACH(known, catalog->enumerations) {
            FOR_EACH(old, known->values) {
                if (old == new) break;
                if (!is_spelled_alike(old->name, new->name)) continue;
                catalog->enumerations.count--;
                return format(arena, "the enum value %s would share the name of %s. Rename one", new->name,
                              old->name);
            }
        }
    }
    return NULL;
}

static const char *read_enumeration(const Search *search, CXType type, bool is_unsigned, Call *call) {
    Arena *arena = search->arena;
    Enumeration enumeration = {.name = declared_name(arena, type)};
    if (!is_identifier(enumeration.name)) return NULL;
    CXCursor declaration = clang_getTypeDeclaration(type);
    const char *scope = clang_EnumDecl_isScoped(declaration) ? format(arena, "%s_", enumeration.name) : "";
    Cursors members = cursor_children(arena, declaration);
    FOR_EACH(member, members) {
        const char *name = format(arena, "%s%s", scope, take_string(arena, clang_getCursorSpelling(*member)));
        if (member->kind == CXCursor_EnumConstantDecl && is_identifier(name))
            list_add(arena, &enumeration.values,
                     (Enumerator){name, is_unsigned ? (int64_t)clang_getEnumConstantDeclUnsignedValue(*member)
                                                    : clang_getEnumConstantDeclValue(*member)});
    }
    const char *clash = add_enumeration(arena, search->catalog, enumeration);
    if (clash) call->failure = clash;
    return enumeration.name;
}

static void read_default(CXCursor cursor, Parameter *parameter) {
    CXEvalResult result = clang_Cursor_Evaluate(clang_Cursor_getVarDeclInitializer(cursor));
    if (!result) return;
    parameter->has_default = clang_EvalResult_getKind(result) == CXEval_Int;
    if (parameter->has_default) parameter->default_value = clang_EvalResult_getAsLongLong(result);
    clang_EvalResult_dispose(result);
}

/* Wrappers call their own variables `result`, `r0`, `r1` and so on. */
static bool is_taken(const Wrapper *wrapper, const char *name) {
    FOR_EACH(other, wrapper->parameters) {
        if (equal(other->name, name)) return true;
    }
    bool is_register = name[0] == 'r' && name[1] && !name[1 + strspn(name + 1, "0123456789")];
    return is_register || equal(name, "result") || equal(name, "restrict");
}

static const char *parameter_name(Arena *arena, const Wrapper *wrapper, CXCursor cursor, Type type) {
    /* The toolkit has several names for a handle. */
    const char *name = type.scalar->kind == SCALAR_HANDLE && wrapper->origin == ORIGIN_TOOLKIT
                           ? type.scalar->name
                           : take_string(arena, clang_getCursorSpelling(cursor));
    if (!is_identifier(name)) name = format(arena, "argument%zu", wrapper->parameters.count + 1);
    while (is_taken(wrapper, name)) name = format(arena, "%s_", name);
    return name;
}

/* A wrapper has an integer of the same size for an enum, and an int for one of that size. */
static bool read_enum_type(Arena *arena, CXType type, Type *result) {
    if (type.kind != CXType_Enum) return false;
    if (clang_Type_getSizeOf(type) == sizeof(int)) return type_parse("int", result);
    return read_type(arena, clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)), (Type){0}, result);
}

static bool is_own_struct(Arena *arena, CXType type) {
    return type.kind == CXType_Record && !read_type(arena, type, (Type){0}, &(Type){0});
}

/* A wrapper takes a value for a constant reference to one, unless the scan finds that it would matter. */
static CXType passed_type(Arena *arena, CXType type) {
    CXType canonical = clang_getCanonicalType(type), referred = clang_getPointeeType(canonical);
    bool is_value = canonical.kind == CXType_LValueReference && referred.kind != CXType_ConstantArray &&
                    clang_isConstQualifiedType(referred) && !clang_isVolatileQualifiedType(referred) &&
                    !is_own_struct(arena, referred);
    return is_value ? referred : type;
}

/* For any other reference it takes a pointer: to the first element, if that is to an array. */
static bool read_reference(Arena *arena, CXType canonical, Parameter *parameter) {
    if (canonical.kind != CXType_LValueReference) return false;
    CXType referred = clang_getPointeeType(canonical), element = referred;
    while (element.kind == CXType_ConstantArray) element = clang_getArrayElementType(element);
    Type *type = &parameter->type;
    if (!read_type(arena, element, (Type){0}, type) || type->is_pointer) return false;
    type->is_pointer = true;
    type->points_to_const = clang_isConstQualifiedType(referred);
    type->points_to_volatile = clang_isVolatileQualifiedType(referred);
    parameter->source_type = take_string(arena, clang_getTypeSpelling(canonical));
    return true;
}

/* A pointer or a reference to a struct of the user's, such as a barrier or a matrix's fragment, becomes a
 * pointer to void. */
static bool read_opaque_pointer(Arena *arena, CXType canonical, Parameter *parameter) {
    CXType pointee = clang_getPointeeType(canonical);
    bool is_address = canonical.kind == CXType_Pointer || canonical.kind == CXType_LValueReference;
    if (!is_address || pointee.kind != CXType_Record) return false;
    type_parse("void*", &parameter->type);
    parameter->type.points_to_const = clang_isConstQualifiedType(pointee);
    parameter->type.points_to_volatile = clang_isVolatileQualifiedType(pointee);
    parameter->source_type = take_string(arena, clang_getTypeSpelling(clang_getUnqualifiedType(canonical)));
    return true;
}

static void refuse_type(Arena *arena, Call *call, CXType type) {
    call->failure = format(arena,
                           "its signature has the type %s. Use numbers, halves, CUDA's vectors and pointers "
                           "or references to them",
                           take_string(arena, clang_getTypeSpelling(type)));
}

void read_signature(const Search *search, CXCursor function, Call *call) {
    Arena *arena = search->arena;
    Wrapper *wrapper = &call->wrapper;
    call->place = cursor_place(arena, function);
    wrapper->selector = -1;

    CXType result = clang_getCursorResultType(function);
    /* The toolkit writes `typename trait<T>::type` for void, to admit only the types that the trait lists. */
    if (clang_getCanonicalType(result).kind == CXType_Unexposed && !is_template_parameter(result))
        type_parse("void", &wrapper->result);
    else if (!read_enum_type(arena, clang_getCanonicalType(result), &wrapper->result) &&
             !read_type(arena, result, wrapper->element, &wrapper->result))
        refuse_type(arena, call, result);

    Cursors cursors = cursor_parameters(arena, function);
    FOR_EACH(cursor, cursors) {
        CXType declared = clang_getCursorType(*cursor);
        CXType type = passed_type(arena, declared), canonical = clang_getCanonicalType(type);
        Parameter parameter = {0};
        const char *spelling;
        if (read_enum_type(arena, canonical, &parameter.type)) {
            parameter.enumeration =
                read_enumeration(search, canonical, parameter.type.scalar->kind != SCALAR_SIGNED, call);
            spelling = take_string(arena, clang_getTypeSpelling(clang_getUnqualifiedType(canonical)));
            if (wrapper->origin == ORIGIN_USER) parameter.source_type = spelling;
        } else if (read_reference(arena, canonical, &parameter) ||
                   read_type(arena, type, wrapper->element, &parameter.type) ||
                   (wrapper->origin == ORIGIN_USER && read_opaque_pointer(arena, canonical, &parameter))) {
            spelling = type_c_name(arena, parameter.type);
        } else {
            refuse_type(arena, call, type);
            continue;
        }
        parameter.name = parameter_name(arena, wrapper, *cursor, parameter.type);
        read_default(*cursor, &parameter);
        list_add(arena, &wrapper->parameters, parameter);
        list_add(arena, &call->argument_types, spelling);
        list_add(arena, &call->references,
                 clang_equalTypes(type, declared) || parameter.type.is_pointer
                     ? NULL
                     : take_string(arena, clang_getTypeSpelling(clang_getCanonicalType(declared))));
    }
}

void call_point_to(Call *call, size_t index) {
    Parameter *parameter = &call->wrapper.parameters.items[index];
    *parameter = (Parameter){
        .name = parameter->name, .type = parameter->type, .source_type = call->references.items[index]};
    parameter->type.is_pointer = parameter->type.points_to_const = true;
}
