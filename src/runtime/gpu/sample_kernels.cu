// The kernels of tp_sample and tp_resample: each loop, around each wrapper in the generated list of fetches.
#include "launch.cuh"
#include "sample_loops.cuh"

#include <texprobe/device.h>

#include <cstring>
#include <type_traits>

namespace {

#define FETCH(wrapper, Value, Channel, channels, geometry, Coordinate, axes, cube, layered, has_lod,         \
              arguments)                                                                                     \
    struct fetch_##wrapper : FetchOf<Value, Coordinate, axes, layered, has_lod> {                            \
        static __device__ Value fetch(tp_handle handle, const Point &point) {                                \
            [[maybe_unused]] const auto &[coordinates, layer, level] = point;                                \
            return wrapper arguments;                                                                        \
        }                                                                                                    \
    };
#include <sample.cuh>
#undef FETCH

struct Kernels {
    FetchKey key;
    void (*sample)(SampleJob);
    void (*resample)(ResampleJob); // null for a geometry that is not an image or a volume
};

template <class Fetch, bool cube> constexpr Kernels kernels_of(FetchKey key) {
    if constexpr (Fetch::axes > 1 && !cube)
        return {key, sample<Fetch>, resample<Fetch>};
    else
        return {key, sample<Fetch>, nullptr};
}

template <class Channel>
constexpr tp_kind kind_of = std::is_floating_point_v<Channel> ? TP_KIND_FLOAT
                            : std::is_signed_v<Channel>       ? TP_KIND_SIGNED
                                                              : TP_KIND_UNSIGNED;

constexpr Kernels kernels[] = {
#define FETCH(wrapper, Value, Channel, channels, geometry, Coordinate, axes, cube, layered, has_lod,         \
              arguments)                                                                                     \
    kernels_of<fetch_##wrapper, cube>(                                                                       \
        {geometry, std::is_integral_v<Coordinate>, has_lod, kind_of<Channel>, channels}),
#include <sample.cuh> // NOLINT(readability-duplicate-include): the same list, read for another purpose
#undef FETCH
};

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
constexpr dim3 block(tile_width, block_height);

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
    return launch(find_kernels(key).sample, grid, block, stream, tiled);
}

cudaError_t tp_launch_resample(const FetchKey *key, const ResampleJob *job, tp_stream stream) {
    dim3 grid(blocks_for(job->width, tile_width), blocks_for(job->height, tile_height), job->depth);
    return launch(find_kernels(key).resample, grid, block, stream, *job);
}
