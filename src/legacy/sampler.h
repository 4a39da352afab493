/* From a reference's fields to the driver's sampler settings: at a bind, and when a field is assigned. */
#ifndef TEXPROBE_LEGACY_SAMPLER_H
#define TEXPROBE_LEGACY_SAMPLER_H

#include "instance.h"

/* Checks the reference's fields against the instance's format, and gives the driver those that changed. */
cudaError_t tp_sampler_apply(const Reference *reference, Instance *instance);

#endif
