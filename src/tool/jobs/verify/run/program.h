/* A function of a PTX module, made ready to run: every name is resolved, in the scope where it stands, to a
 * register's number, an address or a place in the code. Everything lives in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_RUN_PROGRAM_H
#define TEXPROBE_JOBS_VERIFY_RUN_PROGRAM_H

#include "jobs/verify/run/operators.h"
#include "ptx/reader.h"

typedef struct {
    enum { TERM_CONSTANT, TERM_REGISTER, TERM_VARIABLE, TERM_SPECIAL } kind; /* special: such as %clock */
    uint64_t bits; /* the constant, the register's number, the variable's address, or a digest of the name */
    PtxType type;  /* of a register */
    size_t size;   /* of a variable, in bytes */
} Term;

/* "%r1" has one term, and "{%r1, %r2}" or "[%rd1+4]" two. */
typedef struct {
    LIST(Term) terms;
    bool is_address, is_sum, is_pair, is_negated; /* it has brackets, a "+", a "|" or a "!" */
    uint64_t
        modifiers; /* a digest of what a video instruction puts round a register, as in "-%r1.b2"; or 0 */
} Operand;

typedef LIST(Operand) Operands;

typedef enum { DO_COMPUTE, DO_LOAD, DO_STORE, DO_BRANCH, DO_CALL, DO_RETURN, DO_OTHER } Action;

typedef struct {
    const PtxStatement *statement;
    Action action;
    Term guard; /* a constant if there is none */
    Operands operands;
    Operator operator;      /* for DO_COMPUTE; its type is also that of a load or a store */
    LIST(size_t) targets;   /* for DO_BRANCH: one, or the table that the first operand indexes */
    const char *callee;     /* for DO_CALL, whose operands are then the results and the arguments */
    bool has_result;        /* the first operand is written */
    bool is_effect;         /* it may change something, or its place among other effects matters */
    bool is_access;         /* it may fault or hang if it runs where the source does not run it */
    uint64_t opcode_digest; /* the same for spellings that mean the same */
} Code;

typedef struct {
    const char *name;
    Operands results, parameters;
    LIST(Code) code;
    size_t register_count;
} Routine;

typedef struct {
    Arena *arena;
    PtxModule module;
    LIST(Routine *) routines; /* those that have been asked for */
    size_t variable_count;
} Program;

/* NULL if the module does not define it. */
const Routine *program_routine(Program *program, const char *name);

#endif
