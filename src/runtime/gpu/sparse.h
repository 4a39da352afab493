/* A sparse array with no memory reads as zeros and drops what is written to it, and CUDA reports neither. */
#ifndef TEXPROBE_RUNTIME_GPU_SPARSE_H
#define TEXPROBE_RUNTIME_GPU_SPARSE_H

#include "../texture.h"

/* Refuses a borrowed sparse array of which no tile is mapped. Waits for the device. Its context is current.
 */
tp_status tp_gpu_check_mapped(const tp_texture *borrower);

#endif
