// The loops of tp_sample and tp_resample. sample_kernels.cu instantiates them for each wrapper,
// with a struct that derives from FetchOf and calls the wrapper in its `fetch`.
#ifndef TEXPROBE_RUNTIME_GPU_SAMPLE_LOOPS_CUH
#define TEXPROBE_RUNTIME_GPU_SAMPLE_LOOPS_CUH

#include "kernels.h"

namespace {

template <class ValueType, class CoordinateType, int axis_count, bool takes_layer, bool takes_lod>
struct FetchOf {
    using Value = ValueType;
    using Coordinate = CoordinateType;
    static constexpr int axes = axis_count;
    static constexpr bool layered = takes_layer, has_lod = takes_lod;

    struct Point {
        Coordinate coords[axes];
        int layer;
        float lod;
    };
};

// A block works on a tile of 64 x 16 results, so that it uses all of each cache line that it brings in. Each
// thread starts the fetches of four rows before it waits for one: one fetch at a time leaves the memory idle.
constexpr unsigned tile_width = 64, block_height = 4, rows_per_thread = 4;
constexpr unsigned tile_height = block_height * rows_per_thread;

template <class Fetch, bool paired>
__device__ typename Fetch::Point load_point(const SampleJob &job, size_t at) {
    using Coordinate = typename Fetch::Coordinate;
    typename Fetch::Point point{{}, job.layer, job.lod};
    if constexpr (paired) {
        float2 pair = __ldg(static_cast<const float2 *>(job.coords) + at);
        point.coords[0] = pair.x, point.coords[1] = pair.y;
    } else {
        for (int axis = 0; axis < Fetch::axes; axis++)
            point.coords[axis] = __ldg(static_cast<const Coordinate *>(job.coords) + at * Fetch::axes + axis);
    }
    if (Fetch::layered && job.layers) point.layer = __ldg(job.layers + at);
    if (Fetch::has_lod && job.lods) point.lod = __ldg(job.lods + at);
    return point;
}

template <class Fetch> __global__ void sample(SampleJob job) {
    size_t column = size_t(blockIdx.x) * tile_width + threadIdx.x;
    size_t top = size_t(blockIdx.z * gridDim.y + blockIdx.y) * tile_height + threadIdx.y;
    size_t first = top * job.row_points + column, step = job.row_points * block_height, last = job.count - 1;
    if (column >= job.row_points || first > last) return;

    typename Fetch::Point points[rows_per_thread];
    constexpr bool pairs = Fetch::axes == 2;
    if (pairs && uintptr_t(job.coords) % sizeof(float2) == 0) {
        for (unsigned i = 0; i < rows_per_thread; i++)
            points[i] = load_point<Fetch, pairs>(job, min(first + i * step, last));
    } else {
        for (unsigned i = 0; i < rows_per_thread; i++)
            points[i] = load_point<Fetch, false>(job, min(first + i * step, last));
    }
    typename Fetch::Value values[rows_per_thread];
    for (unsigned i = 0; i < rows_per_thread; i++) values[i] = Fetch::fetch(job.texture, points[i]);
    for (unsigned i = 0; i < rows_per_thread; i++)
        if (first + i * step <= last)
            static_cast<typename Fetch::Value *>(job.out)[first + i * step] = values[i];
}

template <class Fetch> __global__ void resample(ResampleJob job) {
    unsigned x = blockIdx.x * tile_width + threadIdx.x, top = blockIdx.y * tile_height + threadIdx.y,
             z = blockIdx.z;
    if (x >= job.width) return;
    typename Fetch::Value values[rows_per_thread];
    for (unsigned i = 0; i < rows_per_thread; i++) {
        typename Fetch::Point point{{}, job.layer, job.lod};
        for (int axis = 0; axis < Fetch::axes; axis++) {
            const float *row = job.transform[axis];
            float start = fmaf(row[2], float(z), fmaf(row[0], float(x), row[3])); // in the same order on_cpu
            point.coords[axis] = fmaf(row[1], float(top + i * block_height), start);
        }
        values[i] = Fetch::fetch(job.texture, point);
    }
    for (unsigned i = 0; i < rows_per_thread; i++) {
        unsigned y = top + i * block_height;
        void *row = static_cast<char *>(job.out) + (size_t(z) * job.height + y) * job.pitch_bytes;
        if (y < job.height) static_cast<typename Fetch::Value *>(row)[x] = values[i];
    }
}

} // namespace

#endif
