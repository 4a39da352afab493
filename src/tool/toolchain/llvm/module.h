/* Reading LLVM modules, and compiling them to PTX. Strings live in the arena. */
#ifndef TEXPROBE_TOOLCHAIN_LLVM_MODULE_H
#define TEXPROBE_TOOLCHAIN_LLVM_MODULE_H

#include "catalog/type.h"
#include "util/error.h"

#include <llvm-c/Core.h>

/* For the back end, where nothing asks for another: they let it lower the most intrinsics. */
#define BACK_END_ARCH "sm_90"
#define BACK_END_FEATURES "+ptx90"

#define WHOLE_FUNCTION ((LLVMAttributeIndex)LLVMAttributeFunctionIndex)

/* Reads bitcode or text. The module belongs to `context`; `name` is for messages. */
bool module_parse(LLVMContextRef context, const char *name, const Text *bytes, LLVMModuleRef *module,
                  Error *error);
/* Runs the NVPTX back end. `features` is like "+ptx80". LLVM cannot return from an instruction that it has no
 * pattern for, so that ends the program, with a message and status 2. */
bool module_to_ptx(Arena *arena, LLVMModuleRef module, const char *arch, const char *features,
                   const char **ptx, Error *error);
/* Runs a pipeline, spelled as for `opt -passes`, with what the NVPTX target adds to it. */
bool module_run_passes(Arena *arena, LLVMModuleRef module, const char *arch, const char *passes,
                       Error *error);

/* Copies a string that LLVM allocated, and frees it. */
const char *take_message(Arena *arena, char *message);
/* A function's or a global's name. It belongs to the module. */
const char *name_of(LLVMValueRef value);
/* The kind of an attribute such as "byval". */
unsigned attribute_kind(const char *name);
/* The value of a function's attribute such as "target-cpu"; "" if it has none. */
const char *string_attribute(Arena *arena, LLVMValueRef function, const char *name);
/* MACHINE_COUNT for a type that is none. A pointer is MACHINE_I64. */
Machine machine_of(LLVMTypeRef type);

#endif
