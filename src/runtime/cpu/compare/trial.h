/* A trial is a random texture, one operation, and many calls of it with random arguments. */
#ifndef TEXPROBE_COMPARE_TRIAL_H
#define TEXPROBE_COMPARE_TRIAL_H

#include "calls.h"
#include "layout.h"
#include "random.h"

/* All that a run's trials follow from. */
typedef struct Plan {
    uint64_t seed, trials, calls; /* the last in each trial */
} Plan;

typedef struct Trial {
    Operation operation;
    tp_texture_desc desc;  /* with every size, and no pointer */
    unsigned char *texels; /* every level, packed */
    double largest_texel;  /* a bound on the finite ones, to measure errors against */
    size_t count;
    Call *calls;
} Trial;

/* The caller frees it with trial_free. */
Trial trial_draw(const Plan *plan, uint64_t number);
void trial_free(Trial *trial);

/* Zeroed. Ends the program if there is no memory. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
