/* Compressed blocks of one colour, written bit by bit from the formats' specifications. */
#ifndef TEXPROBE_TESTS_RUNTIME_BLOCKS_H
#define TEXPROBE_TESTS_RUNTIME_BLOCKS_H

#include "harness.h"

/* Writes a block of a random colour, and what a fetch from it returns. */
void make_block(tp_format format, uint64_t *seed, void *block, double colour[4]);

double half_value(uint16_t bits);

#endif
