/* Compares what a launch left behind with the formula, and with another launch. Strings live in the arena. */
#ifndef TEXPROBE_CONFORMANCE_JUDGE_H
#define TEXPROBE_CONFORMANCE_JUDGE_H

#include "points.h"

/* One wrapper, on one texture, with one value of its selector. */
typedef struct {
    Arena *arena;
    const Function *function;
    Meaning meaning;
    Setup setup;
    Point points[POINTS];
    const unsigned char *first_texels; /* the surface that stores start from */
} Trial;

typedef struct {
    Call calls[POINTS];
    unsigned char *texels; /* the whole surface after a store */
} Outcome;

typedef enum { VERDICT_PASSED, VERDICT_BUILTIN_WRONG, VERDICT_FAILED } Verdict;

void trial_set_up(Trial *trial, const Setup *setup);
/* A copy of first_texels; NULL unless the wrapper stores. */
unsigned char *trial_first_texels(const Trial *trial);

/* `other` is the builtin's outcome, or that of another route to the wrapper; or NULL. Bits that differ from
 * it are the builtin's fault only if the formula holds for the wrapper and not for the builtin. Sets `reason`
 * for any verdict but VERDICT_PASSED. */
Verdict judge(const Trial *trial, const Outcome *wrapper, const Outcome *other, bool is_builtin,
              const char **reason);

#endif
