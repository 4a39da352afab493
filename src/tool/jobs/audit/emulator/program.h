/* The functions of a module of PTX, decoded for running. Everything lives in the arena. */
#ifndef TEXPROBE_JOBS_AUDIT_EMULATOR_PROGRAM_H
#define TEXPROBE_JOBS_AUDIT_EMULATOR_PROGRAM_H

#include "jobs/audit/emulator/step.h"
#include "ptx/reader.h"
#include "util/name_set.h"

typedef struct {
    unsigned bits;
    size_t bytes; /* of the memory whose address it holds; 0 for a true register */
    bool is_array;
} Register;

typedef struct {
    LIST(Decoded) steps;
    LIST(Register)
    registers; /* after register 0: the result if there is one, the parameters, then the rest */
    size_t result_count, parameter_count;
} Routine;

enum { CONSTANTS_ADDRESS = 0x1000000, MOST_REGISTERS = 32768 };

/* Start with the first three fields. */
typedef struct {
    Arena *arena;
    const PtxModule *module;
    const char *text;
    Text constants; /* the module's variables that the routines name, from CONSTANTS_ADDRESS on */
    NameSet routines, addresses;
} Program;

/* Decodes it the first time. NULL if the module does not define it. */
const Routine *decode_routine(Program *program, const char *name);

#endif
