/* tp_sample and tp_resample with an interpolation, whose arguments sample.c has checked. A texture is sampled
 * by the same code as an array: it only gives the texels, and its address modes are applied as edges. */
#ifndef TEXPROBE_RUNTIME_FILTER_TEXTURES_H
#define TEXPROBE_RUNTIME_FILTER_TEXTURES_H

#include <texprobe/warp.h>

/* `gradients` is NULL for the forward pass. */
tp_status tp_filter_points(const tp_texture *texture, const tp_sample_desc *points,
                           const tp_gradients *gradients);

/* `grid` has all its sizes and its pitch, and a matrix that is not all zeros. */
tp_status tp_filter_grid(const tp_texture *texture, const tp_resample_desc *grid);

#endif
