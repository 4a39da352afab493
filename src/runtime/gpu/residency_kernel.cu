// Looks for a tile of a sparse array that has memory. CUDA has no call that tells, but a fetch does.
#include "launch.cuh"

#include <texprobe/device.h>

#include <algorithm>

namespace {

constexpr size_t tile_side = 16; // no tile is smaller along any axis
constexpr unsigned block_threads = 256, max_blocks = 1U << 12;

struct Search {
    tp_handle texture;
    tp_shape shape;
    Extent points;
    float level;
    int *found;
};

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
// Such a GPU cannot tell, and the array passes.
__device__ bool is_resident(const Search &, float, float, float, int) {
    return true;
}
#else
__device__ bool is_resident(const Search &search, float x, float y, float z, int layer) {
    tp_bool resident = false;
    if (search.shape == TP_SHAPE_2D)
        tp_tex2DLod_sparse_float(search.texture, x, y, search.level, &resident);
    else if (search.shape == TP_SHAPE_3D)
        tp_tex3DLod_sparse_float(search.texture, x, y, z, search.level, &resident);
    else
        tp_tex2DLayeredLod_sparse_float(search.texture, x, y, layer, search.level, &resident);
    return resident;
}
#endif

__global__ void find_resident(Search search) {
    const Extent points = search.points;
    const size_t threads = size_t(gridDim.x) * block_threads,
                 count = points.width * points.height * points.slices;
    for (size_t at = size_t(blockIdx.x) * block_threads + threadIdx.x; at < count; at += threads) {
        size_t row = at / points.width, slice = row / points.height;
        float x = (float(at % points.width) + 0.5F) / float(points.width),
              y = (float(row % points.height) + 0.5F) / float(points.height),
              z = (float(slice) + 0.5F) / float(points.slices);
        if (is_resident(search, x, y, z, int(slice))) *search.found = 1;
    }
}

} // namespace

cudaError_t tp_launch_find_resident(unsigned long long texture, tp_shape shape, size_t level, Extent extent,
                                    int *found, tp_stream stream) {
    Extent points = {blocks_for(extent.width, tile_side), blocks_for(extent.height, tile_side),
                     shape == TP_SHAPE_3D ? blocks_for(extent.slices, tile_side) : extent.slices};
    unsigned blocks =
        std::min(blocks_for(points.width * points.height * points.slices, block_threads), max_blocks);
    return launch(find_resident, blocks, block_threads, stream,
                  Search{texture, shape, points, float(level), found});
}
