/* Runs PTX on the CPU, as one thread, to show whether two pieces of it do the same.
 *
 * That needs no model of the GPU. Branches, loads, stores and the operators of operators.h are really carried
 * out. Any other instruction gives a digest of its opcode, its inputs and the memory that it could see, so
 * two runs agree only if they gave the same instruction the same things. Everything lives in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_RUN_EXECUTE_H
#define TEXPROBE_JOBS_VERIFY_RUN_EXECUTE_H

#include "jobs/verify/run/memory.h"
#include "jobs/verify/run/program.h"

enum { MOST_RESULTS = 4 };

/* An instruction that was not computed, an ordered load or store, or a load in an asm. */
typedef struct {
    const Code *code;
    uint64_t digest;
    uint64_t memory; /* a digest of the caller's, just after it */
} Event;

typedef LIST(Event) Events;

typedef struct {
    Ram ram;               /* set it before the run */
    uint64_t watched;      /* an address, which may be set too */
    size_t watched_stores; /* how many went there */
    Events events;
    uint64_t results[MOST_RESULTS];
    bool has_stopped;  /* at a trap or an exit */
    bool is_undefined; /* it converted a value for which C has no result */
    bool is_endless;   /* it was given up */
} Run;

/* `arguments` has one for each parameter. If the routine returns a struct, its fields have `field_size`
 * bytes. */
void execute(Program *program, const Routine *routine, const uint64_t *arguments, unsigned field_size,
             Run *run);
/* Bits for a register of that type, which as a float is a number that every integer type can hold. */
uint64_t tame_bits(uint64_t bits, PtxType type);

#endif
