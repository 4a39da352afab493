/* Reports on PTX. Results live in the arena. */
#ifndef TEXPROBE_JOBS_INSPECT_ASSEMBLY_H
#define TEXPROBE_JOBS_INSPECT_ASSEMBLY_H

#include "jobs/inspect/report.h"
#include "ptx/reader.h"
#include "util/error.h"

/* Fails, with the cause, if the text is not a whole module. */
bool read_ptx_file(Arena *arena, const char *path, const char *text, FileReport *report, Error *error);
/* Adds each function that the module defines. */
void add_ptx_functions(Arena *arena, const PtxModule *module, FileReport *report);
/* Gives the functions the places that they have in `module`, the same source with line information. The
 * counts stay, so an opcode that only the report has gets no lines. */
void borrow_lines(Arena *arena, const PtxModule *module, FileReport *report);
/* The opcodes of one function, without its calls. */
Tallies tally_opcodes(Arena *arena, const PtxFunction *function);

#endif
