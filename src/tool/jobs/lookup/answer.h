/* What a look-up finds: entries of the catalog with the words that explain them, or device functions. The
 * command line prints an Answer as text, or as the JSON that docs/inspect.md describes. It lives in the
 * arena. */
#ifndef TEXPROBE_JOBS_LOOKUP_ANSWER_H
#define TEXPROBE_JOBS_LOOKUP_ANSWER_H

#include "catalog/catalog.h"
#include "jobs/lookup/meaning.h"
#include "survey/device/lowering.h"

#include <jansson.h>

typedef struct {
    size_t number;
    const char *constraint;
    const char *value; /* NULL for an output, or without a wrapper */
    Meaning meaning;
} OperandAnswer;

typedef struct {
    Instruction instruction;
    const char *constraints;
    const char *no_intrinsic; /* why it has none; NULL if it has one */
    const char *llvm_call;    /* of the intrinsic, or NULL */
    const char *llvm_asm;
    LIST(OperandAnswer) operands;
    Strings wrappers; /* those that use it; filled in only for ANSWER_INSTRUCTIONS */
} InstructionAnswer;

typedef LIST(InstructionAnswer) InstructionAnswers;

/* One case of a wrapper. Each list has an item for each step, and an intrinsic may be NULL. */
typedef struct {
    Strings opcodes, intrinsics;
} CaseSummary;

/* A row of a table. */
typedef struct {
    const Wrapper *wrapper;
    const char *call;
    const char *element; /* NULL if it has no element type */
    CaseSummary usual;   /* the case of a call that leaves the selector out */
} WrapperSummary;

typedef LIST(WrapperSummary) WrapperSummaries;

typedef struct {
    const char *target, *value;
    const char *conversion; /* in words, or NULL */
} ResultAnswer;

typedef struct {
    int64_t value;
    const char *name;
    bool is_shown;
    CaseSummary summary;
} CaseAnswer;

typedef struct {
    WrapperSummary summary;
    const char *signature, *c_signature;
    InstructionAnswers instructions;
    LIST(ResultAnswer) results;
    const char *selector; /* the parameter's name, or NULL */
    LIST(CaseAnswer) cases;
} CallAnswer;

typedef struct {
    const char *name;
    Strings signatures;
    WrapperSummaries wrappers;
} FunctionAnswer;

typedef enum {
    ANSWER_CALL,
    ANSWER_FUNCTION,
    ANSWER_INSTRUCTIONS,
    ANSWER_DEVICE_CALL,
    ANSWER_DEVICE_FUNCTION
} AnswerKind;

/* The kind says which part is filled in. */
typedef struct {
    AnswerKind kind;
    CallAnswer call;
    FunctionAnswer function;
    InstructionAnswers instructions;
    Lowerings device_calls; /* the one call, the overloads, or the calls that come to the instructions */
} Answer;

typedef enum {
    LOOKUP_FOUND,
    LOOKUP_UNKNOWN_NAME, /* another source may know it */
    LOOKUP_UNKNOWN_TYPE, /* the call exists, but not for that element type */
    LOOKUP_FAILED,
} LookupStatus;

/* The caller owns each reference. */
json_t *answer_to_json(Arena *arena, const Answer *answer);
json_t *summaries_to_json(WrapperSummaries summaries);

#endif
