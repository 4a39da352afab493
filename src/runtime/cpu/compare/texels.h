/* Random texels for a trial's texture. */
#ifndef TEXPROBE_COMPARE_TEXELS_H
#define TEXPROBE_COMPARE_TEXELS_H

#include "layout.h"
#include "random.h"

typedef struct Texels {
    unsigned char *data; /* every level, packed */
    size_t bytes;
    double largest; /* a bound on the finite ones, to measure errors against */
} Texels;

/* The caller frees `data`. */
Texels draw_texels(Random *random, const tp_texture_desc *desc);

#endif
