/* What an operand is for, and what it counts.
 *
 * Nobody types these in. The PTX ISA fixes the place of each operand in a texture or surface instruction, so
 * an operand's role follows from the asm. A parameter then has the role of the operands that it reaches, if
 * they agree. That holds for a user's probe too. Any other asm gives its operands no role. Results live in
 * the arena. */
#ifndef TEXPROBE_CATALOG_ROLE_H
#define TEXPROBE_CATALOG_ROLE_H

#include "catalog/catalog.h"
#include "ptx/instruction.h"

typedef enum {
    ROLE_NONE,
    ROLE_RESULT,
    ROLE_RESIDENT,
    ROLE_HANDLE,
    ROLE_SAMPLER,
    ROLE_COORDINATE,
    ROLE_LAYER,
    ROLE_SAMPLE, /* of a multisample texture */
    ROLE_LEVEL,
    ROLE_GRADIENT_X,
    ROLE_GRADIENT_Y,
    ROLE_OFFSET,
    ROLE_COMPARE,
    ROLE_VALUE,
    ROLE_PADDING,
    /* The rest are a selector's. */
    ROLE_BOUNDARY_MODE,
    ROLE_CHANNEL,
    ROLE_SELECTOR, /* between any other instructions */
    ROLE_COUNT,
} Role;

typedef enum {
    UNIT_NONE,
    UNIT_BYTES,
    UNIT_TEXELS,
    UNIT_POSITION,  /* texels, or fractions of the size, as the texture says */
    UNIT_DIRECTION, /* from the centre of a cube, of any length */
    UNIT_LAYERS,
    UNIT_LEVELS,
    UNIT_COUNT,
} Unit;

typedef struct {
    Role role;
    Unit unit;
    unsigned place;            /* in its vector, not counting a layer: 1 for y, or for the second channel */
    const Instruction *source; /* one that has the operand */
} Purpose;

/* As catalog.json spells them. The first of each is NULL. */
extern const char *const role_names[ROLE_COUNT];
extern const char *const unit_names[UNIT_COUNT];

/* Of item number `place` of one of the instruction's operands. It has no source. */
Purpose purpose_at(const PtxInstruction *ptx, PtxRole operand, size_t place);
/* One for each output, then one for each input. */
Purpose *operand_purposes(Arena *arena, const Instruction *instruction);

typedef struct {
    Purpose whole;   /* what its fields agree on */
    Purpose *fields; /* one for each of type_field_count */
} ParameterPurpose;

typedef struct {
    ParameterPurpose *parameters;
    Purpose *results; /* one for each of the wrapper's */
} WrapperPurposes;

WrapperPurposes wrapper_purposes(Arena *arena, const Wrapper *wrapper);

#endif
