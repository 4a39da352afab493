// The kernels of tp_spline_filter. The first reads the image once, and filters tiles of each plane along x
// and y in shared memory. The second filters the result along z in place. So there is no buffer but the
// output.
#include "kernels.h"
#include "spline.h"

namespace {

constexpr int inner = 64, side = inner + 2 * HALO, warps = 8, lanes = 32;
constexpr int pitch = side + 1; // odd, so that a column lies in different banks

// A 1D line is cut into pieces, which are the rows of its tiles.
struct Tile {
    int x, y, z, channel, item;
    bool flat;

    __device__ int x_of(int column, int row) const {
        return x + column - HALO + (flat ? (row - HALO) * inner : 0);
    }
    __device__ int y_of(int row) const {
        return flat ? 0 : y + row - HALO;
    }
};

__host__ __device__ unsigned tiles_along(const SplineJob &job, int axis) {
    unsigned length = job.axes == 1 && axis == X ? inner * inner : inner;
    return (unsigned(job.extent[axis]) + length - 1) / length;
}

__device__ Tile own_tile(const SplineJob &job) {
    unsigned rest = blockIdx.x;
    auto take = [&](unsigned count) {
        unsigned index = rest % count;
        rest /= count;
        return int(index);
    };
    bool flat = job.axes == 1;
    return {take(tiles_along(job, X)) * (flat ? inner * inner : inner),
            take(tiles_along(job, Y)) * inner,
            take(unsigned(job.extent[Z])),
            take(unsigned(job.extent[CHANNEL])),
            int(rest),
            flat};
}

// The common case: float32, and a plane that is not all fill. A thread reads all its texels before it stores
// any, because a store to shared memory would make the next read wait.
__device__ void load_floats(const SplineJob &job, const Tile &tile, float *texels) {
    constexpr int rows = side / warps, columns = side / lanes;
    __shared__ int indices[2][side];
    if (int i = int(threadIdx.y * lanes + threadIdx.x); i < 2 * side) {
        int axis = i / side, index = (axis == X ? tile.x : tile.y) + i % side - HALO;
        // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): the analyser does not know threadIdx's range
        indices[axis][i % side] = source_index(&job, axis, min(index, job.extent[axis] + HALO));
    }
    __syncthreads();
    const float *plane =
        static_cast<const float *>(job.image.data) +
        offset_of(&job.image, {0, 0, source_index(&job, Z, tile.z), tile.item}, tile.channel);
    const int *own_x = indices[X] + threadIdx.x, *own_y = indices[Y] + threadIdx.y;
    float values[rows][columns];
    TP_UNROLL for (int j = 0; j < rows; j++) {
        const float *row = plane + max(own_y[j * warps], 0) * job.image.stride[Y];
        TP_UNROLL for (int i = 0; i < columns; i++) {
            values[j][i] = __ldg(row + max(own_x[i * lanes], 0) * job.image.stride[X]);
        }
    }
    float *own = texels + threadIdx.y * pitch + threadIdx.x;
    TP_UNROLL for (int j = 0; j < rows; j++) {
        TP_UNROLL for (int i = 0; i < columns; i++) {
            bool is_fill = (own_x[i * lanes] | own_y[j * warps]) < 0;
            own[j * warps * pitch + i * lanes] = is_fill ? job.fill : values[j][i];
        }
    }
}

__device__ void load_any(const SplineJob &job, const Tile &tile, float *texels) {
    int skipped = tile.flat ? HALO : 0, z = source_index(&job, Z, tile.z);
    ROLLED for (int row = skipped + int(threadIdx.y); row < side - skipped; row += warps) {
        int y = source_index(&job, Y, min(tile.y_of(row), job.extent[Y] + HALO));
        TP_UNROLL for (int i = 0; i < side / lanes; i++) {
            int column = i * lanes + int(threadIdx.x);
            int x = source_index(&job, X, min(tile.x_of(column, row), job.extent[X] + HALO));
            texels[row * pitch + column] = source_value(&job, {x, y, z, tile.item}, tile.channel);
        }
    }
}

__global__ __launch_bounds__(lanes *warps, 4) void filter_planes(const __grid_constant__ SplineJob job) {
    __shared__ float texels[side * pitch];
    Tile tile = own_tile(job);
    if (job.image.type == TP_TYPE_F32 && !tile.flat && source_index(&job, Z, tile.z) >= 0)
        load_floats(job, tile, texels);
    else
        load_any(job, tile, texels);
    __syncthreads();
    int thread = int(threadIdx.y * lanes + threadIdx.x);
    if (thread < side && !tile.flat) filter_between(texels + thread, pitch, side, 0, 0);
    __syncthreads();
    if (thread < inner) filter_between(texels + (HALO + thread) * pitch, 1, side, 0, 0);
    __syncthreads();
    float *plane =
        static_cast<float *>(job.out.data) + offset_of(&job.out, {0, 0, tile.z, tile.item}, tile.channel);
    TP_UNROLL for (int j = 0; j < inner / warps; j++) {
        TP_UNROLL for (int i = 0; i < inner / lanes; i++) {
            int row = HALO + j * warps + int(threadIdx.y), column = HALO + i * lanes + int(threadIdx.x);
            int x = tile.x_of(column, row), y = tile.y_of(row);
            if (x < job.extent[X] && y < job.extent[Y])
                plane[x * job.out.stride[X] + y * job.out.stride[Y]] = texels[row * pitch + column];
        }
    }
}

__global__ void filter_depth(const __grid_constant__ SplineJob job) {
    long long rest = static_cast<long long>(blockIdx.x) * blockDim.x + threadIdx.x;
    auto take = [&](int index) {
        int taken = int(rest % job.extent[index]);
        rest /= job.extent[index];
        return taken;
    };
    int x = take(X), y = take(Y), channel = take(CHANNEL), item = take(ITEM);
    float *line = static_cast<float *>(job.out.data) + offset_of(&job.out, {x, y, 0, item}, channel);
    if (rest == 0) filter_line(line, job.out.stride[Z], job.extent[Z], job.edge);
}

} // namespace

cudaError_t tp_launch_spline(const SplineJob *job, tp_stream stream) {
    constexpr unsigned threads = 128;
    const int *extent = job->extent;
    size_t images = size_t(extent[CHANNEL]) * size_t(extent[ITEM]);
    size_t tiles = size_t(tiles_along(*job, X)) * tiles_along(*job, Y) * size_t(extent[Z]) * images;
    size_t lines = size_t(extent[X]) * size_t(extent[Y]) * images;
    if (tiles > INT32_MAX) return cudaErrorInvalidConfiguration;
    void *arguments[] = {const_cast<SplineJob *>(job)};
    cudaError_t error = cudaLaunchKernel(reinterpret_cast<const void *>(filter_planes), unsigned(tiles),
                                         {lanes, warps}, arguments, 0, stream);
    if (error != cudaSuccess || extent[Z] == 1) return error;
    return cudaLaunchKernel(reinterpret_cast<const void *>(filter_depth),
                            unsigned((lines + threads - 1) / threads), threads, arguments, 0, stream);
}
