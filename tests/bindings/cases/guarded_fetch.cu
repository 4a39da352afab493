// With every textured[i] zero, the handle may be anything: no fetch may run.
#include <texprobe/device/fetch.h>

extern "C" __global__ void guarded(tp_handle texture, const int *textured, float *out, int count) {
    float sum = 0;
    for (int i = 0; i < count; i++) sum += textured[i] ? tp_tex1Dfetch_float(texture, (int)threadIdx.x) : 1.F;
    *out = sum;
}
