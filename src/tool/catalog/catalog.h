/* The model: what each wrapper is called, what it takes, and the instructions that it comes to. It is all
 * that the emitters, `list` and `diff` see. Everything in it lives in the arena that built or read it.
 *
 * A wrapper is a straight line of steps, each one inline asm. Every operand, result field and store is a
 * Value: a field of a parameter, an output of an earlier step or a constant, after some conversions. One
 * parameter may be a selector (a gather's component, a boundary mode). Its value picks a case, and the cases
 * of a wrapper differ in their instructions alone. docs/catalog.md describes the same thing as JSON. */
#ifndef TEXPROBE_CATALOG_CATALOG_H
#define TEXPROBE_CATALOG_CATALOG_H

#include "catalog/type.h"
#include "util/error.h"

#include <stdint.h>

enum { CATALOG_FORMAT = 1, MOST_CONVERSIONS = 6 };

/* All but CONVERT_NONZERO, which compares an integer with 0 and gives an i1, are LLVM's casts. */
typedef enum {
    CONVERT_TRUNC,
    CONVERT_ZEXT,
    CONVERT_SEXT,
    CONVERT_BITCAST,
    CONVERT_FPTRUNC,
    CONVERT_FPEXT,
    CONVERT_FPTOUI,
    CONVERT_FPTOSI,
    CONVERT_UITOFP,
    CONVERT_SITOFP,
    CONVERT_NONZERO,
    CONVERT_COUNT,
} ConversionKind;

typedef struct {
    ConversionKind kind;
    Machine to;
} Conversion;

typedef enum { SOURCE_PARAMETER, SOURCE_OUTPUT, SOURCE_CONSTANT } Source;

typedef struct {
    Source source;
    unsigned index;  /* of the parameter, or of the output, counting through all the wrapper's steps */
    unsigned field;  /* of the parameter */
    uint64_t bits;   /* of the constant */
    Machine machine; /* before the conversions; a pointer is MACHINE_I64 */
    unsigned conversion_count;
    Conversion conversions[MOST_CONVERSIONS];
} Value;

typedef LIST(Value) Values;

/* One inline asm. Wrappers share these. */
typedef struct {
    /* The opcode, then ".offset", ".compare" or ".sparse" for each such operand. Asm that is not one texture
     * or surface instruction is named after the first wrapper that uses it. */
    const char *id;
    const char *opcode;   /* see template_opcode */
    const char *template; /* see ptx/template.h. Outputs are numbered first, then inputs. */
    const char *outputs;  /* a constraint letter for each: h, r, l, f or d */
    const char *inputs;   /* the same, or n for an immediate, or the digit of the output that it starts off */
    bool is_volatile, clobbers_memory;
    /* The nvvm intrinsic that does the same with the same operands and results, and its LLVM declaration.
     * Both are NULL if there is none. */
    const char *intrinsic, *declaration;
} Instruction;

typedef LIST(Instruction *) Instructions;

typedef struct {
    Instructions instructions; /* one for each of the wrapper's cases; all have the same constraints */
    Values inputs;             /* each has the type of its register */
} Step;

typedef struct {
    const char *name;
    int64_t value;
} Enumerator;

typedef struct {
    const char *name;
    LIST(Enumerator) values;
} Enumeration;

typedef struct {
    const char *name;
    Type type;
    const char *enumeration; /* the enum that the C++ call takes where the wrapper takes an int; or NULL */
    bool has_default;        /* in the C++ call */
    int64_t default_value;
    Values stores; /* for a pointer that the wrapper writes through: each field of what it points to */
} Parameter;

typedef enum {
    ORIGIN_TOOLKIT, /* a call that the toolkit declares */
    ORIGIN_PTX,     /* a probe that ships with texprobe, for an instruction that no such call reaches */
    ORIGIN_USER,    /* a function in a --probe file */
    ORIGIN_COUNT,
} Origin;

typedef struct {
    const char *name;     /* "tp_tex2D_sparse_float4" */
    const char *function; /* "tex2D" */
    const char *family;   /* an identifier that groups wrappers into files: "fetch", "surface" */
    Origin origin;
    Type element;          /* element.scalar is NULL if the name ends in no type */
    bool is_sparse;        /* reports residency */
    bool has_pointer_form; /* the toolkit also declares it with the result as a first, pointer argument */
    int min_arch;          /* 60 for sm_60; 0 if every GPU has it */
    const char *shim;      /* the file in probes/shims that clang needed; or NULL */

    Type result;
    LIST(Parameter) parameters;

    int selector;        /* the index of that parameter; or -1 */
    LIST(int64_t) cases; /* its values; any other acts as the last. Empty without a selector. */
    LIST(Step) steps;
    Values results; /* each field of the result */
} Wrapper;

/* A call that the toolkit declares and clang could not lower. */
typedef struct {
    const char *call, *reason;
} Unlowered;

typedef struct {
    const char *toolkit, *clang;
} Provenance;

typedef struct {
    Provenance provenance;
    LIST(Enumeration) enumerations;
    Instructions instructions;
    LIST(Wrapper) wrappers; /* sorted, so that those of one family, and of one function, stand together */
    LIST(Unlowered) unlowered;
} Catalog;

extern const char *const origin_names[ORIGIN_COUNT];

/* Each returns NULL if there is none. */
const Wrapper *catalog_wrapper(const Catalog *catalog, const char *name);
Instruction *catalog_instruction(const Catalog *catalog, const char *id);
const Enumeration *catalog_enumeration(const Catalog *catalog, const char *name);
/* The families, in the order of the wrappers. */
Strings catalog_families(Arena *arena, const Catalog *catalog);
/* How many wrappers, from `first` on, differ from it in their element type alone. */
size_t catalog_group_size(const Catalog *catalog, const Wrapper *first);
void catalog_sort(Catalog *catalog);

/* The name that the parameter's enum has for a value; NULL if it has no enum, or that has no such value. */
const char *parameter_enumerator(const Catalog *catalog, const Parameter *parameter, int64_t value);
/* That name, or else the number. */
const char *parameter_argument(Arena *arena, const Catalog *catalog, const Parameter *parameter,
                               int64_t value);

/* A copy whose parameters can be changed. It shares all else with `wrapper`. */
Wrapper wrapper_copy(Arena *arena, const Wrapper *wrapper);
/* Whether an operand, a result or a store comes from the parameter. */
bool wrapper_reads(const Wrapper *wrapper, const Parameter *parameter);
/* At least 1. */
size_t wrapper_case_count(const Wrapper *wrapper);
/* The call as C++ spells it: "tex2D<unsigned char>". Without an element type, the function's name. */
const char *wrapper_call(Arena *arena, const Wrapper *wrapper);
/* The type of an output, counting through all steps; MACHINE_COUNT past the last. */
Machine wrapper_output_machine(const Wrapper *wrapper, unsigned output);
/* The instruction that a wrapper goes by: that of its first step, for its first case. */
const Instruction *wrapper_instruction(const Wrapper *wrapper);
/* The step's instruction for the first case. Those for the others have the same constraints. */
const Instruction *step_instruction(const Step *step);

/* The type of the register of an input; MACHINE_COUNT for an immediate. */
Machine instruction_input_machine(const Instruction *instruction, size_t input);
/* In LLVM's spelling: "=f,=f,l,r,~{memory}". */
const char *instruction_constraints(Arena *arena, const Instruction *instruction);

#endif
