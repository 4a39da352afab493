/* Integer arithmetic on constants, which a loop counter or an array index needs. */
#ifndef TEXPROBE_SURVEY_SCAN_FOLD_H
#define TEXPROBE_SURVEY_SCAN_FOLD_H

#include "catalog/catalog.h"

#include <llvm-c/Core.h>

/* Applies a binary operator or an icmp. Returns false if it is neither, or if the result is no Value. */
bool fold(LLVMValueRef instruction, Value left, Value right, Value *result);

#endif
