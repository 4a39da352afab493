/* The C types that a wrapper can take and return, and the machine types that they are made of. */
#ifndef TEXPROBE_CATALOG_TYPE_H
#define TEXPROBE_CATALOG_TYPE_H

#include "util/text.h"

typedef enum {
    MACHINE_I1,
    MACHINE_I8,
    MACHINE_I16,
    MACHINE_I32,
    MACHINE_I64,
    MACHINE_F32,
    MACHINE_F64,
    MACHINE_COUNT,
} Machine;

typedef struct {
    const char *name;        /* "f32" */
    const char *llvm;        /* "float" */
    const char *c_name;      /* the unsigned or floating C type */
    const char *signed_name; /* the signed C type */
    unsigned bits;
    bool is_float;
    char constraint; /* of the narrowest register that holds it */
} MachineInfo;

extern const MachineInfo machines[MACHINE_COUNT];

/* The type of the register that an asm constraint letter asks for; MACHINE_COUNT if it asks for none. */
Machine machine_of_constraint(char letter);

typedef enum {
    SCALAR_VOID,
    SCALAR_BOOL,
    SCALAR_SIGNED,
    SCALAR_UNSIGNED,
    SCALAR_FLOAT,
    SCALAR_HANDLE,
    SCALAR_BITS, /* a class of the toolkit's, such as __half, which wrappers only move about */
} ScalarKind;

typedef struct {
    const char *name;   /* as in wrapper names: "uchar". The handles are "texture" and "surface". */
    const char *c_name; /* "unsigned char" */
    ScalarKind kind;    /* plain char counts as signed */
    Machine machine;    /* in memory, so a bool is MACHINE_I8 */
} Scalar;

typedef struct {
    const Scalar *scalar;
    unsigned lanes; /* 1 to 4 for CUDA's vectors; 0 for a plain scalar */
    bool is_pointer, points_to_const, points_to_volatile;
} Type;

/* Reads "uchar", "float4", "bool*" or "const volatile float*". */
bool type_parse(const char *name, Type *type);
/* The scalar of kind SCALAR_BITS that C++ calls so; or NULL. */
const Scalar *scalar_of_class(const char *c_name);
/* The reverse of type_parse. */
const char *type_name(Arena *arena, Type type);
/* As device.h spells it: "unsigned char", "float4", "tp_handle", "bool *". */
const char *type_c_name(Arena *arena, Type type);
/* Whether `name` is what type_c_name gives for a scalar. */
bool is_type_name(const char *name);
bool type_equal(Type a, Type b);
/* Orders types as the manual lists them. */
int type_compare(Type a, Type b);
bool type_is_void(Type type);
/* Whether a function whose wrapper has this type may have an enum there. */
bool type_may_be_enum(Type type);
Type type_pointee(Type type);

/* How many machine values make up a value of the type: 0 for void, 1 for a scalar or a pointer. */
unsigned type_field_count(Type type);
Machine type_field_machine(Type type);
/* The C type of one field. */
const char *type_field_c_name(Arena *arena, Type type);
/* "dPdx.y" for field 1 of a vector called dPdx; the name alone for a scalar or a pointer. */
const char *type_field_of(Arena *arena, Type type, const char *name, unsigned field);

#endif
