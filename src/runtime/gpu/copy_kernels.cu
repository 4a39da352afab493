// Copies between device memory and an array, through its surface. A surface is addressed in bytes, so one
// access may move several texels, and the kernels need not know the format.
#include "launch.cuh"

#include <texprobe/device.h>

namespace {

// The calls for one size of access. A cubemap's surface is that of its faces as layers.
template <class Access> struct Surface;

#define SURFACE(Access, name)                                                                                \
    template <> struct Surface<Access> {                                                                     \
        static __device__ Access read(tp_handle surface, tp_shape shape, int x, int y, int z) {              \
            if (shape == TP_SHAPE_2D) return tp_surf2Dread_##name(surface, x, y, TP_BOUNDARY_ZERO);          \
            if (shape == TP_SHAPE_3D) return tp_surf3Dread_##name(surface, x, y, z, TP_BOUNDARY_ZERO);       \
            return tp_surf2DLayeredread_##name(surface, x, y, z, TP_BOUNDARY_ZERO);                          \
        }                                                                                                    \
        static __device__ void write(Access value, tp_handle surface, tp_shape shape, int x, int y, int z) { \
            if (shape == TP_SHAPE_2D) return tp_surf2Dwrite_##name(value, surface, x, y, TP_BOUNDARY_ZERO);  \
            if (shape == TP_SHAPE_3D)                                                                        \
                return tp_surf3Dwrite_##name(value, surface, x, y, z, TP_BOUNDARY_ZERO);                     \
            tp_surf2DLayeredwrite_##name(value, surface, x, y, z, TP_BOUNDARY_ZERO);                         \
        }                                                                                                    \
    };
SURFACE(unsigned char, uchar)
SURFACE(unsigned short, ushort)
SURFACE(unsigned, uint)
SURFACE(uint2, uint2)
SURFACE(uint4, uint4)
#undef SURFACE

// An array is stored in tiles 64 bytes wide and 8 rows high. Copies are fastest when a block covers whole
// tiles, and each thread has about 16 bytes in flight.
template <class Access> struct Tiling {
    static constexpr bool widest = sizeof(Access) == MAX_ACCESS_BYTES;
    static constexpr unsigned width = widest ? 8 : 64, height = 256 / width;
    static constexpr unsigned rows_per_thread = sizeof(Access) > 1 ? MAX_ACCESS_BYTES / sizeof(Access) : 8;
};

template <class Access> __global__ void copy(tp_handle surface, tp_shape shape, CopyJob job) {
    constexpr unsigned rows = Tiling<Access>::rows_per_thread;
    unsigned x_bytes = (blockIdx.x * blockDim.x + threadIdx.x) * sizeof(Access),
             top = (blockIdx.y * blockDim.y + threadIdx.y) * rows;
    if (x_bytes >= job.row_bytes) return;
    char *column = static_cast<char *>(job.data) + blockIdx.z * job.slice_pitch_bytes + x_bytes;
    auto memory = [&](unsigned i) {
        return reinterpret_cast<Access *>(column + (top + i) * job.pitch_bytes);
    };
    int x = int(job.x_bytes + x_bytes), y = int(job.row + top), z = int(job.slice + blockIdx.z);

    Access values[rows];
    for (unsigned i = 0; i < rows; i++)
        if (top + i < job.rows)
            values[i] =
                job.upload ? __ldg(memory(i)) : Surface<Access>::read(surface, shape, x, y + int(i), z);
    for (unsigned i = 0; i < rows; i++) {
        if (top + i >= job.rows) break;
        if (job.upload)
            Surface<Access>::write(values[i], surface, shape, x, y + int(i), z);
        else
            *memory(i) = values[i];
    }
}

template <class Access>
cudaError_t launch_copy(tp_handle surface, tp_shape shape, CopyJob job, tp_stream stream) {
    using Tile = Tiling<Access>;
    dim3 grid(blocks_for(job.row_bytes / sizeof(Access), Tile::width),
              blocks_for(job.rows, Tile::height * Tile::rows_per_thread), unsigned(job.slices));
    return launch(copy<Access>, grid, dim3(Tile::width, Tile::height), stream, surface, shape, job);
}

} // namespace

cudaError_t tp_launch_copy(unsigned long long surface, tp_shape shape, size_t access_bytes,
                           const CopyJob *job, tp_stream stream) {
    switch (access_bytes) {
    case 1: return launch_copy<unsigned char>(surface, shape, *job, stream);
    case 2: return launch_copy<unsigned short>(surface, shape, *job, stream);
    case 4: return launch_copy<unsigned>(surface, shape, *job, stream);
    case 8: return launch_copy<uint2>(surface, shape, *job, stream);
    default: return launch_copy<uint4>(surface, shape, *job, stream);
    }
}
