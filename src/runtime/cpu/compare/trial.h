/* A trial is a random texture, one operation, and many calls of it with random arguments. */
#ifndef TEXPROBE_COMPARE_TRIAL_H
#define TEXPROBE_COMPARE_TRIAL_H

#include "deck.h"
#include "texels.h"

/* All that a run's trials follow from. */
typedef struct Plan {
    uint64_t seed, trials, calls; /* the last in each trial */
} Plan;

typedef struct Trial {
    Operation operation;
    tp_shape wrapper_shape; /* nearly always the texture's */
    tp_texture_desc desc;   /* with every size, and no pointer */
    size_t surface_level;
    Texels texels;
    size_t count;
    Call *calls;
} Trial;

/* The caller frees it with trial_free. */
Trial trial_draw(const Plan *plan, const Deck *deck, uint64_t number);
void trial_free(Trial *trial);

#endif
