/* What several files share. other_unit.cu is linked in directly, with and without -rdc, and as a library. */
#ifndef TEXPROBE_TESTS_LEGACY_UNITS_H
#define TEXPROBE_TESTS_LEGACY_UNITS_H

#include "harness.h"

// code.
/* Each file has its own. */
static texture<float> per_file;

/* All files have one on the host; without -rdc each has its own on the device. */
template <class T> struct Shared {
    static texture<T> samples;
};
template <class T> texture<T> Shared<T>::samples;

#ifdef __CUDACC_RDC__
extern texture<float> declared_extern;
#endif

struct Unit {
    textureReference *image;
    void (*read_image)(float *out);
    cudaError_t (*bind_per_file)(const float *buffer);
    void (*read_per_file)(float *out);
    void (*read_shared)(float *out);
    cudaError_t (*bind_smoothly)(textureReference *reference, cudaArray_t plane);
};

extern "C" __attribute__((visibility("default"))) const Unit *other_unit();

#endif
