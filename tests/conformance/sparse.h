/* The tiles of a sparse array. Mapping them takes the driver API, which is looked up at run time so that the
 * program starts on a machine with no driver. */
#ifndef TEXPROBE_CONFORMANCE_SPARSE_H
#define TEXPROBE_CONFORMANCE_SPARSE_H

#include "gpu.h"

/* Sizes the allocation's image by the tiles of its array. */
void sparse_fit_image(Allocation *allocation);
/* Gives memory and texels to the tiles that the image calls resident. */
void sparse_map_and_fill(Allocation *allocation);
void sparse_release(Allocation *allocation);

#endif
