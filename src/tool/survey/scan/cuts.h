/* LLVM keeps a float and its bits in one register, and stores the low bytes straight from it. ptxas then
 * converts the number (docs/compiler-faults.md). A move between the two prevents that. */
#ifndef TEXPROBE_SURVEY_SCAN_CUTS_H
#define TEXPROBE_SURVEY_SCAN_CUTS_H

#include "catalog/catalog.h"

/* Adds such a move, as a last step, for each result or store that comes from a float's bits. */
void cuts_protect(Arena *arena, Wrapper *wrapper);

#endif
