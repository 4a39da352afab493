// Finds the generated kernel for a texture, and launches it.
#include "sample_loops.cuh"

#include <sample.cuh>

#include <cstring>

namespace {

Kernels find_kernels(const FetchKey *wanted) {
    for (const Kernels &entry : kernels) {
        const FetchKey &key = entry.key;
        if (key.indexed == wanted->indexed && key.has_lod == wanted->has_lod && key.kind == wanted->kind &&
            key.channels == wanted->channels && strcmp(key.geometry, wanted->geometry) == 0)
            return entry;
    }
    return {};
}

constexpr unsigned max_grid_height = 65535;

unsigned blocks_for(size_t count, size_t per_block) {
    return unsigned((count + per_block - 1) / per_block);
}

// cudaLaunchKernel reports this launch alone. cudaGetLastError could return an older error of the caller's.
template <class Job> cudaError_t launch(void (*kernel)(Job), dim3 grid, Job job, tp_stream stream) {
    void *arguments[] = {&job};
    if (!kernel) return cudaErrorNotSupported;
    return cudaLaunchKernel(reinterpret_cast<const void *>(kernel), grid, dim3(tile_width, block_height),
                            arguments, 0, stream);
}

} // namespace

cudaError_t tp_launch_sample(const FetchKey *key, const SampleJob *job, tp_stream stream) {
    // Short or few rows would leave much of each tile empty. Rows as wide as a tile make it one run of
    // points.
    SampleJob tiled = *job;
    if (job->row_points < size_t(4) * tile_width || job->count / job->row_points < tile_height)
        tiled.row_points = tile_width;
    unsigned bands = blocks_for(job->count, tiled.row_points * tile_height),
             depth = blocks_for(bands, max_grid_height);
    dim3 grid(blocks_for(tiled.row_points, tile_width), blocks_for(bands, depth), depth);
    return launch(find_kernels(key).sample, grid, tiled, stream);
}

cudaError_t tp_launch_resample(const FetchKey *key, const ResampleJob *job, tp_stream stream) {
    dim3 grid(blocks_for(job->width, tile_width), blocks_for(job->height, tile_height), job->depth);
    return launch(find_kernels(key).resample, grid, *job, stream);
}
