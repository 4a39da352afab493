/* Random texels for a trial's texture. */
#ifndef TEXPROBE_COMPARE_TEXELS_H
#define TEXPROBE_COMPARE_TEXELS_H

#include "trial.h"

/* Sets `texels`, `texel_bytes` and `largest_texel`, from the description. */
void draw_texels(Random *random, Trial *trial);

#endif
