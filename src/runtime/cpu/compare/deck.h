/* Every combination of operation, shape, format, filter and address mode that the software unit supports, in
 * a random order. Trials go through them in turn, so that a long run is sure to meet each. */
#ifndef TEXPROBE_COMPARE_DECK_H
#define TEXPROBE_COMPARE_DECK_H

#include "calls.h"
#include "random.h"

typedef struct Combination {
    Operation operation;
    tp_shape shape;
    tp_format format;
    bool normalized_values, srgb, seamless;
    tp_filter filter;
    tp_address address; /* along x */
} Combination;

typedef struct Deck {
    size_t count;
    Combination *combinations;
} Deck;

/* The caller frees the combinations. */
Deck deck_shuffle(uint64_t seed);

/* That of a trial. Floats have the most ways to go wrong, so every fourth trial is one more on those. */
Combination deck_deal(const Deck *deck, uint64_t trial, Random *random);

/* How many combinations the first trials are sure to have met. */
size_t deck_dealt(const Deck *deck, uint64_t trials);

bool has_wrapper(Operation operation, tp_shape shape);

/* False if filters and address modes make no difference to it. */
bool uses_sampler(Operation operation, tp_shape shape);

#endif
