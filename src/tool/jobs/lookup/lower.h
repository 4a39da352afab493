/* Shows an nvvm intrinsic that no wrapper uses, by sending it through LLVM's back end. */
#ifndef TEXPROBE_JOBS_LOOKUP_LOWER_H
#define TEXPROBE_JOBS_LOOKUP_LOWER_H

#include "jobs/lookup/answer.h"

bool llvm_has_intrinsic(const char *name);
/* Whether it has one with a form for each of many types, as llvm.fma has. */
bool llvm_has_overloaded(const char *name);
/* `arch` may be NULL. The answer is of the kind ANSWER_INSTRUCTIONS, and lives in the arena. */
bool lower_intrinsic(Arena *arena, const char *name, const char *arch, Answer *answer, Error *error);

#endif
