/* Finds out what the caller's own CUDA array holds. */
#ifndef TEXPROBE_RUNTIME_GPU_BORROW_H
#define TEXPROBE_RUNTIME_GPU_BORROW_H

#include "../texture.h"

/* Gives the zeroed `borrower` a description, a context and a storage, so that views can be made of it. It
 * takes whichever of the two arrays is not NULL, up to the levels that `asked` has. */
tp_status tp_gpu_borrow(tp_texture *borrower, struct cudaArray *array, struct cudaMipmappedArray *mipmapped,
                        const tp_texture_desc *asked);

/* Also after a failure. */
void tp_gpu_end_borrowing(tp_texture *borrower);

#endif
