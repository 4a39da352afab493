/* Counts, for each kind of call and shape, how often the two sides differ and by how much. */
#ifndef TEXPROBE_COMPARE_TALLY_H
#define TEXPROBE_COMPARE_TALLY_H

#include "trial.h"

enum { KIND_COUNT = 10, SHAPE_GROUPS = 4 };

typedef struct Count {
    uint64_t calls, differences;
    double largest_error; /* as a share of the trial's largest texel */
} Count;

typedef struct Tally {
    Count counts[KIND_COUNT][SHAPE_GROUPS];
    uint64_t left_to_show; /* differences that are still to be printed in full */
} Tally;

void tally_add(Tally *tally, const Trial *trial, uint64_t number, const Answer *gpu, const Answer *cpu);

/* Prints the table, and returns its total. */
Count tally_print(const Tally *tally);

/* One line on the trial's operation and texture. */
void print_trial(const Trial *trial, uint64_t number);

#endif
