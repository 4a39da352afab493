/* The arguments on which the two compilers' code is run, and values as people read them. */
#ifndef TEXPROBE_JOBS_AUDIT_INPUTS_H
#define TEXPROBE_JOBS_AUDIT_INPUTS_H

#include "jobs/audit/emulator/machine.h"
#include "survey/device/probes.h"

/* Each pointer argument has a slot of the memory to itself. The last is for a sequence's results. */
enum { SLOT_BYTES = 256, SLOT_COUNT = MEMORY_BYTES / SLOT_BYTES };

/* The same `trial` gives the same inputs. The first trials have plain numbers, which make better examples;
 * later ones add the edges of each type, and random bits. */
void make_inputs(const DeviceFunction *function, ProbeKind kind, unsigned trial, Inputs *inputs);
/* Where in the memory the parameter with that index points. */
size_t slot_offset(const DeviceFunction *function, size_t parameter);

/* The emulator's type for one element of a value. */
LaneType element_type(Layout layout);
uint64_t element_at(const uint8_t *bytes, Layout layout, size_t index);
size_t element_count(Layout layout);

/* "0x80000000", "{1.5, nan}". Strings live in the arena. */
const char *value_to_text(Arena *arena, const uint8_t *bytes, Layout layout);
/* "atomicMin(&5, 7)", where &5 is the address of a 5. */
const char *call_to_text(Arena *arena, const DeviceFunction *function, const Inputs *inputs);

#endif
