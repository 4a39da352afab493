/* Gives each compiled case its verdict. Results live in the arena. */
#ifndef TEXPROBE_JOBS_VERIFY_JUDGE_H
#define TEXPROBE_JOBS_VERIFY_JUDGE_H

#include "jobs/verify/report.h"

/* Each of these takes the cases of one wrapper, and adds to the report's counts and findings. A finding is
 * not counted, because the evidence may yet change its verdict. */
void judge_shipped_wrapper(Arena *arena, const Catalog *catalog, Cases cases, Report *report);
void judge_user_wrapper(Arena *arena, const Catalog *catalog, Cases cases, Functions *functions,
                        Report *report);

/* Finds which of the findings are nvcc's fault. `cases` is all of them. */
bool weigh_evidence(Arena *arena, Toolchain *toolchain, const Catalog *catalog, Cases cases, Report *report,
                    Error *error);

#endif
