/* The parts of a `call` statement: "call.uni (result), callee, (first, second)". */
#ifndef TEXPROBE_PTX_CALL_H
#define TEXPROBE_PTX_CALL_H

#include "ptx/reader.h"

/* A function's name, or a register for a call through a pointer. NULL if the statement is no call. */
const char *ptx_callee(const PtxStatement *statement);

#endif
