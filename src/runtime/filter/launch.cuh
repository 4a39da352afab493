// What the files that launch the sampling kernels share.
#ifndef TEXPROBE_RUNTIME_FILTER_LAUNCH_CUH
#define TEXPROBE_RUNTIME_FILTER_LAUNCH_CUH

#include "kernels.h"
#include "types.h"

extern "C" {
cudaError_t tp_launch_dense(WarpJob *job, bool backward, tp_stream stream);
cudaError_t tp_launch_features(WarpJob *job, bool backward, tp_stream stream);
}

namespace {

using Kernel = void (*)(WarpJob);

unsigned blocks_for(long long length, unsigned per_block) {
    return unsigned((length + per_block - 1) / per_block);
}

Walk walk_of(const tp_array &array, int axes, unsigned block_width) {
    const ptrdiff_t *stride = array.stride, bytes = TYPE_BYTES(array.type);
    bool odd =
        (stride[X] | stride[Y] | stride[Z] | stride[ITEM]) & 1 || uintptr_t(array.data) % sizeof(float2);
    auto along = [&](int axis) { return unsigned(stride[axis] * bytes); };
    return {static_cast<char *>(array.data),
            stride[CHANNEL] * bytes,
            stride[ITEM] * bytes,
            along(X),
            along(Y),
            along(Z),
            along(X) * block_width,
            array.type,
            array.data && array.type == TP_TYPE_F32 && stride[CHANNEL] == 1 &&
                (axes == 2 ? !odd : stride[X] == 3)};
}

void plan_walks(WarpJob *job, unsigned block_width) {
    auto walk = [&](const tp_array &array) { return walk_of(array, job->axes, block_width); };
    job->walk = {walk(job->image), walk(job->coords), walk(job->out), walk(job->by_texel),
                 walk(job->by_coords)};
}

} // namespace

#endif
