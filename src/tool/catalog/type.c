#include "catalog/type.h"

#include <string.h>

const MachineInfo machines[MACHINE_COUNT] = {
    [MACHINE_I1] = {"i1", "i1", "tp_bool", "tp_bool", 1, false, 'h'},
    [MACHINE_I8] = {"i8", "i8", "unsigned char", "signed char", 8, false, 'h'},
    [MACHINE_I16] = {"i16", "i16", "unsigned short", "short", 16, false, 'h'},
    [MACHINE_I32] = {"i32", "i32", "unsigned", "int", 32, false, 'r'},
    [MACHINE_I64] = {"i64", "i64", "unsigned long long", "long long", 64, false, 'l'},
    [MACHINE_F32] = {"f32", "float", "float", "float", 32, true, 'f'},
    [MACHINE_F64] = {"f64", "double", "double", "double", 64, true, 'd'},
};

static const Scalar scalars[] = {
    {"void", "void", SCALAR_VOID, MACHINE_I8},
    {"bool", "tp_bool", SCALAR_BOOL, MACHINE_I8},
    {"char", "char", SCALAR_SIGNED, MACHINE_I8},
    {"schar", "signed char", SCALAR_SIGNED, MACHINE_I8},
    {"uchar", "unsigned char", SCALAR_UNSIGNED, MACHINE_I8},
    {"short", "short", SCALAR_SIGNED, MACHINE_I16},
    {"ushort", "unsigned short", SCALAR_UNSIGNED, MACHINE_I16},
    {"int", "int", SCALAR_SIGNED, MACHINE_I32},
    {"uint", "unsigned", SCALAR_UNSIGNED, MACHINE_I32},
    {"long", "long", SCALAR_SIGNED, MACHINE_I64},
    {"ulong", "unsigned long", SCALAR_UNSIGNED, MACHINE_I64},
    {"longlong", "long long", SCALAR_SIGNED, MACHINE_I64},
    {"ulonglong", "unsigned long long", SCALAR_UNSIGNED, MACHINE_I64},
    {"float", "float", SCALAR_FLOAT, MACHINE_F32},
    {"double", "double", SCALAR_FLOAT, MACHINE_F64},
    {"texture", "tp_handle", SCALAR_HANDLE, MACHINE_I64},
    {"surface", "tp_handle", SCALAR_HANDLE, MACHINE_I64},
    {"half", "__half", SCALAR_BITS, MACHINE_I16},
    {"half2", "__half2", SCALAR_BITS, MACHINE_I32},
    {"bfloat16", "__nv_bfloat16", SCALAR_BITS, MACHINE_I16},
    {"bfloat162", "__nv_bfloat162", SCALAR_BITS, MACHINE_I32},
};

Machine machine_of_constraint(char letter) {
    Machine machine = MACHINE_I16;
    while (machine < MACHINE_COUNT && machines[machine].constraint != letter) machine++;
    return machine;
}

static bool has_vectors(const Scalar *scalar) {
    return scalar->kind >= SCALAR_SIGNED && scalar->kind <= SCALAR_FLOAT && !equal(scalar->name, "schar");
}

static bool accept(const char **at, const char *word) {
    bool is_next = starts_with(*at, word);
    if (is_next) *at += strlen(word);
    return is_next;
}

bool type_parse(const char *name, Type *type) {
    *type = (Type){.points_to_const = accept(&name, "const ")};
    type->points_to_volatile = accept(&name, "volatile ");
    /* The longest name that it starts with: "longlong" before "long", and "half2" before "half". */
    for (const Scalar *at = scalars; at < scalars + COUNT(scalars); at++)
        if (starts_with(name, at->name) && (!type->scalar || strlen(at->name) > strlen(type->scalar->name)))
            type->scalar = at;
    if (!type->scalar) return false;
    name += strlen(type->scalar->name);
    if (*name >= '1' && *name <= '4' && has_vectors(type->scalar)) type->lanes = (unsigned)(*name++ - '0');
    type->is_pointer = equal(name, "*");
    return type->is_pointer || (!*name && !type->points_to_const && !type->points_to_volatile);
}

const Scalar *scalar_of_class(const char *c_name) {
    for (const Scalar *at = scalars; at < scalars + COUNT(scalars); at++)
        if (at->kind == SCALAR_BITS && equal(at->c_name, c_name)) return at;
    return NULL;
}

static const char *qualifiers(Type type) {
    if (type.points_to_volatile) return type.points_to_const ? "const volatile " : "volatile ";
    return type.points_to_const ? "const " : "";
}

const char *type_name(Arena *arena, Type type) {
    return format(arena, "%s%s%.0u%s", qualifiers(type), type.scalar->name, type.lanes,
                  type.is_pointer ? "*" : "");
}

const char *type_c_name(Arena *arena, Type type) {
    return format(arena, "%s%s%.0u%s", qualifiers(type), type.lanes ? type.scalar->name : type.scalar->c_name,
                  type.lanes, type.is_pointer ? " *" : "");
}

int type_compare(Type a, Type b) {
    return a.scalar != b.scalar ? (int)(a.scalar - b.scalar) : (int)a.lanes - (int)b.lanes;
}

bool is_type_name(const char *name) {
    for (size_t i = 0; i < COUNT(scalars); i++)
        if (equal(scalars[i].c_name, name)) return true;
    return false;
}

bool type_equal(Type a, Type b) {
    return a.scalar == b.scalar && a.lanes == b.lanes && a.is_pointer == b.is_pointer &&
           a.points_to_const == b.points_to_const && a.points_to_volatile == b.points_to_volatile;
}

bool type_is_void(Type type) {
    return type.scalar->kind == SCALAR_VOID && !type.is_pointer;
}

bool type_may_be_enum(Type type) {
    return !type.lanes && !type.is_pointer && type.scalar->kind >= SCALAR_BOOL &&
           type.scalar->kind <= SCALAR_UNSIGNED;
}

Type type_pointee(Type type) {
    return (Type){.scalar = type.scalar, .lanes = type.lanes};
}

unsigned type_field_count(Type type) {
    if (type_is_void(type)) return 0;
    return type.lanes && !type.is_pointer ? type.lanes : 1;
}

Machine type_field_machine(Type type) {
    return type.is_pointer ? MACHINE_I64 : type.scalar->machine;
}

const char *type_field_c_name(Arena *arena, Type type) {
    if (type.is_pointer) return type_c_name(arena, type);
    /* The fields of char2 are signed char, wherever plain char is unsigned. */
    return type.lanes && equal(type.scalar->name, "char") ? "signed char" : type.scalar->c_name;
}

const char *type_field_of(Arena *arena, Type type, const char *name, unsigned field) {
    return type.lanes && !type.is_pointer ? format(arena, "%s.%c", name, "xyzw"[field]) : name;
}
