/* The texels behind one or more textures: arrays and their surfaces, shared by counting references. */
#ifndef TEXPROBE_RUNTIME_STORAGE_H
#define TEXPROBE_RUNTIME_STORAGE_H

#include "layout.h"

#include <cuda_runtime_api.h>
#include <stdatomic.h>

/* Only `references` changes once it has been made, so threads share it without a lock. */
typedef struct Storage {
    atomic_size_t references;
    int device;
    bool owns_arrays;
    cudaMipmappedArray_t mipmapped;
    cudaArray_t arrays[MAX_LEVELS];
    cudaSurfaceObject_t surfaces[MAX_LEVELS];
} Storage;

/* With one reference and no arrays. After a later failure, releasing it frees whatever was made. */
tp_status tp_storage_new(int device, Storage **storage);

/* The rest need the storage's device to be current. */

tp_status tp_storage_allocate(Storage *storage, const tp_texture_desc *filled);

/* Borrows whichever of the two is not NULL, up to `levels` of it (0 is all), and says what it holds. */
tp_status tp_storage_borrow(Storage *storage, cudaArray_t array, cudaMipmappedArray_t mipmapped,
                            size_t levels, tp_texture_desc *found);

void tp_storage_release(Storage *storage);

#endif
