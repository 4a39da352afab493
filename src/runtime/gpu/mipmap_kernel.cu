// The box filter on the GPU, with a thread for each texel of the smaller level.
#include "../box_filter.h"
#include "launch.cuh"

#include <algorithm>

namespace {

constexpr unsigned block_threads = 256, max_blocks = 1U << 14;

__global__ void reduce(ReduceJob job, size_t count) {
    const size_t threads = size_t(gridDim.x) * block_threads;
    for (size_t texel = size_t(blockIdx.x) * block_threads + threadIdx.x; texel < count; texel += threads)
        reduce_texel(&job, texel);
}

} // namespace

cudaError_t tp_launch_reduce(const ReduceJob *job, tp_stream stream) {
    size_t count = job->to_extent.width * job->to_extent.height * job->to_extent.slices;
    return launch(reduce, std::min(blocks_for(count, block_threads), max_blocks), block_threads, stream, *job,
                  count);
}
