/* The CUDA arrays and surfaces of a Storage. Their context is current. */
#ifndef TEXPROBE_RUNTIME_GPU_ARRAYS_H
#define TEXPROBE_RUNTIME_GPU_ARRAYS_H

#include "../texture.h"

/* For the texture's empty storage. After a failure, releasing the storage frees whatever was made. */
tp_status tp_gpu_allocate(const tp_texture *texture);

tp_status tp_gpu_create_surfaces(Storage *storage, size_t levels);

/* Whether the arrays of `owner` would do for a new texture. */
bool tp_gpu_arrays_suit(const tp_texture *owner, const tp_texture_desc *wanted);

/* Frees the arrays that it owns, and says whether that waited for the device, as freeing an array does. */
bool tp_gpu_free_arrays(Storage *storage);

/* Gives up a reference, and with the last one frees everything. NULL is allowed. */
void tp_gpu_release(Storage *storage);

#endif
