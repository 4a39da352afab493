/* Runs one thread of a PTX function on the CPU, and records all that the world outside could see of it.
 *
 * Two compilers spell the same function in ways that no comparison of opcodes can match, but running both on
 * the same input settles it. Arithmetic, memory and control are emulated. Any other instruction, such as a
 * shuffle, is recorded with its operands and gives a number made from them, so two programs agree if they ask
 * the same of it. */
#ifndef TEXPROBE_JOBS_AUDIT_EMULATOR_MACHINE_H
#define TEXPROBE_JOBS_AUDIT_EMULATOR_MACHINE_H

#include "jobs/audit/emulator/floating.h"
#include "jobs/audit/emulator/program.h"

enum {
    MEMORY_ADDRESS = 0x10000, /* of what pointer arguments point to */
    MEMORY_BYTES = 2048,
    VALUE_BYTES = 32,
    MOST_ARGUMENTS = 16,
    MOST_EVENTS = 32,
};

typedef struct {
    uint8_t arguments[MOST_ARGUMENTS][VALUE_BYTES];
    uint8_t memory[MEMORY_BYTES];
    size_t argument_count;
    bool is_struct[MOST_ARGUMENTS];
} Inputs;

typedef enum {
    EVENT_UNKNOWN, /* an instruction that is not emulated, or a call of a function that is not there */
    EVENT_ACCESS,  /* a load or store with a hint, such as .volatile or .nc */
    EVENT_ATOMIC,
    EVENT_FENCE,
} EventKind;

typedef struct {
    EventKind kind;
    const char *name;
    /* Of an unknown one, a hash of its operands. Of an access, its bytes. Of an atomic or a fence, how far it
     * reaches: 1 for the block to 4 for the system. */
    uint64_t amount;
} Event;

typedef struct {
    bool is_finished; /* else it ran too long, or jumped to nowhere */
    uint8_t result[VALUE_BYTES], memory[MEMORY_BYTES];
    Event events[MOST_EVENTS];
    size_t event_count;
    size_t work; /* instructions run, without moves and the passing of arguments */
} Outcome;

void machine_run(Program *program, const Routine *routine, const Inputs *inputs, Arithmetic arithmetic,
                 Outcome *outcome);
/* Scrambles a number. */
uint64_t scramble(uint64_t value);

#endif
