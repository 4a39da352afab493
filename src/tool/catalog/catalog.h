/* The model: what each wrapper is called, what it takes, and the instructions that it comes to. It is all
 * that the emitters, `list` and `diff` see. Everything in it lives in the arena that built or read it.
 *
 * A wrapper is a straight line of steps, each one inline asm. Every operand, result field and store is a
 * Value: a field of a parameter, an output of an earlier step or a constant, after some conversions. One
 * parameter may be a selector (a gather's component, a boundary mode). Its value picks a case, and the cases
 * of a wrapper differ in their instructions alone. Plain stores come after the last step; any other access
 * to memory is a step. docs/catalog.md describes the same thing as JSON. */
#ifndef TEXPROBE_CATALOG_CATALOG_H
#define TEXPROBE_CATALOG_CATALOG_H

#include "catalog/type.h"
#include "ptx/instruction.h"
#include "util/error.h"

#include <stdint.h>

enum { CATALOG_FORMAT = 2, MOST_CONVERSIONS = 6 };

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
typedef LIST(unsigned) Indexes;

/* One inline asm. Wrappers share these. */
typedef struct {
    /* The opcode, then ".offset", ".compare" or ".sparse" for each such operand. Asm that is not one texture
     * or surface instruction is named after the first wrapper that uses it. */
    const char *id;
    const char *opcode;     /* see template_opcode */
    const char *template;   /* see ptx/template.h. Outputs are numbered first, then inputs. */
    const char *outputs;    /* a constraint letter for each: h, r, l, f or d */
    const char *inputs;     /* the same; n for an immediate; or a tie, for which see instruction_tie */
    Indexes later_ties;     /* the output that each "+" among the inputs starts off */
    Indexes early_clobbers; /* the outputs that it writes before it has read all its inputs */
    bool is_volatile, clobbers_memory;
    int min_arch;    /* the oldest GPU for which ptxas takes it; 0 if every GPU has it, or none was asked */
    int ptx_version; /* the oldest PTX in which ptxas takes it: 81 for 8.1; 0 if none was asked */
    /* The nvvm intrinsic that does the same with the same operands and results, and its LLVM declaration.
     * Both are NULL if there is none. */
    const char *intrinsic, *declaration;
    const PtxInstruction *parsed; /* kept by catalog_finish for instruction_parse; may be NULL */
} Instruction;

/* As template_parse. Every output asks this for every wrapper, and many wrappers share an instruction. */
bool instruction_parse(Arena *arena, const Instruction *instruction, PtxInstruction *parsed);

typedef LIST(Instruction *) Instructions;

typedef struct {
    Instructions instructions; /* one for each of the wrapper's cases; all have the same operands */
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
    const char *source_type; /* a user's enum, reference or pointer to a struct, in C++; or NULL */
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

typedef struct Wrapper {
    const char *name;     /* "tp_tex2D_sparse_float4" */
    const char *function; /* "tex2D" */
    const char *family;   /* an identifier that groups wrappers into files: "fetch", "surface" */
    Origin origin;
    Type element;            /* element.scalar is NULL if the name ends in no type */
    bool is_sparse;          /* reports residency */
    bool has_pointer_form;   /* the toolkit also declares it with the result as a first, pointer argument */
    int min_arch;            /* 60 for sm_60; 0 if every GPU has it */
    Strings only_on;         /* if some GPUs from min_arch on lack it, all that have it: "sm_90a" */
    const char *source_name; /* of a user's function, with its namespaces: "::image::blend"; or NULL */
    const char *tag;  /* by which the toolkit names the call to the compiler: "__isurfCubemapread"; or NULL */
    const char *shim; /* the file in probes/shims that clang needed; or NULL */

    Type result;
    LIST(Parameter) parameters;

    int selector;        /* the index of that parameter; or -1 */
    LIST(int64_t) cases; /* its values; any other acts as the last. Empty without a selector. */
    bool has_no_default; /* what the source does for any other value is undefined */
    LIST(Step) steps;
    Indexes store_order; /* the parameters that have stores, unless it writes them in their own order */
    Values results;      /* each field of the result */

    /* If the source differs between GPUs: the wrapper, with this signature, for those below `older_below`. */
    const struct Wrapper *older;
    int older_below;
} Wrapper;

typedef LIST(const Parameter *) Parameters;

/* A call that the toolkit declares and clang could not lower. */
typedef struct {
    const char *call, *reason;
} Unlowered;

typedef struct {
    const char *toolkit, *clang;
    Strings probe_files; /* the user's, from the folder that holds the catalog */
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
/* Every toolkit that texprobe reads writes this PTX or a later one. */
enum { USUAL_PTX_VERSION = 80 };
/* The oldest PTX that has all its instructions. */
int wrapper_ptx_version(const Wrapper *wrapper);
/* Sorts it. No asm may change afterwards. */
void catalog_finish(Arena *arena, Catalog *catalog);

/* The name that the parameter's enum has for a value; NULL if it has no enum, or that has no such value. */
const char *parameter_enumerator(const Catalog *catalog, const Parameter *parameter, int64_t value);
/* That name, or else the number. */
const char *parameter_argument(Arena *arena, const Catalog *catalog, const Parameter *parameter,
                               int64_t value);
/* The C++ that passes a wrapper's argument to the function that it was made from. */
const char *parameter_to_source(Arena *arena, const Parameter *parameter, const char *argument);

/* A copy whose parameters can be changed. It shares all else with `wrapper`. */
Wrapper wrapper_copy(Arena *arena, const Wrapper *wrapper);
/* Whether an operand, a result or a store comes from the parameter. */
bool wrapper_reads(const Wrapper *wrapper, const Parameter *parameter);
/* Whether it stores through the parameter, and has no other use for it. */
bool wrapper_only_writes(const Wrapper *wrapper, const Parameter *parameter);
/* The parameters that it stores through, in the order in which it does: two of them may point to one place.
 */
Parameters wrapper_stores(Arena *arena, const Wrapper *wrapper);
/* Whether every output language calls the two in the same way. */
bool wrapper_has_same_signature(const Wrapper *a, const Wrapper *b);
/* At least 1. */
size_t wrapper_case_count(const Wrapper *wrapper);
/* The call as C++ spells it: "tex2D<unsigned char>". Without an element type, the function's name. */
const char *wrapper_call(Arena *arena, const Wrapper *wrapper);
/* The type of an output, counting through all steps; MACHINE_COUNT past the last. */
Machine wrapper_output_machine(const Wrapper *wrapper, unsigned output);
/* The instruction that a wrapper goes by: that of its first step, for its first case. */
const Instruction *wrapper_instruction(const Wrapper *wrapper);
/* The step's instruction for the first case. Those for the others have the same operands. */
const Instruction *step_instruction(const Step *step);

/* The output that an input starts off, and whose register it is; or -1. Among `inputs` a tie is that
 * output's digit, or past the tenth output a "+". */
int instruction_tie(const Instruction *instruction, size_t input);
bool instruction_clobbers_early(const Instruction *instruction, unsigned output);
/* Whether the two have the same registers and ties. */
bool instruction_has_same_operands(const Instruction *a, const Instruction *b);
/* Whether they are the same asm, whatever their ids. */
bool instruction_equal(const Instruction *a, const Instruction *b);
/* The type of the register of an input; MACHINE_COUNT for an immediate. */
Machine instruction_input_machine(const Instruction *instruction, size_t input);
/* In LLVM's spelling: "=&f,=f,l,1,~{memory}". */
const char *instruction_constraints(Arena *arena, const Instruction *instruction);

#endif
