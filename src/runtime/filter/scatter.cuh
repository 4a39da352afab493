// The gradient by texel of a tile's inner points.
//
// Each tap adds to a texel, and an atomic add to device memory costs by the 32-byte sector that it touches.
// The points of a tile mostly share their taps, so the block finds the box around them, sums in shared
// memory, and adds the box to the gradient row by row: one add for each texel, whichever way the image is
// turned. Points that lie too far apart for a box add straight to device memory.
#ifndef TEXPROBE_RUNTIME_FILTER_SCATTER_CUH
#define TEXPROBE_RUNTIME_FILTER_SCATTER_CUH

#include "tile.cuh"

namespace {

constexpr int box_capacity = 4096;

template <int axes, int taps> class Scatter {
    using Tile = Points<axes, taps>;
    static constexpr int count = Tile::count, reach = taps == 4;

    const Tile &points;
    float *box;
    int low[3] = {}, length[3] = {1, 1, 1}, volume = 0; // of the box; no volume if it does not fit

    __device__ void find_box() {
        __shared__ int least[3], most[3];
        if (thread_number() < 3) least[thread_number()] = INT32_MAX, most[thread_number()] = -1;
        __syncthreads();
        FOR(a, axes) {
            int own_least = INT32_MAX, own_most = -1;
            FOR(i, count)
                if (points.inner >> i & 1) {
                    own_least = min(own_least, points.cell[i][a]);
                    own_most = max(own_most, points.cell[i][a]);
                }
            atomicMin(&least[a], own_least); // ptxas makes each of these one for the warp
            atomicMax(&most[a], own_most);
        }
        __syncthreads();
        if (most[X] < 0) return;
        FOR(a, axes) {
            low[a] = least[a] - reach;
            length[a] = most[a] - least[a] + taps;
        }
        length[X] |= 1; // so that a column lies in different banks
        if (float(length[X]) * float(length[Y]) * float(length[Z]) <= box_capacity)
            volume = length[X] * length[Y] * length[Z];
    }

    // Calls add(x, y, z, amount) for each tap.
    template <class Add> __device__ void for_taps(const float (&amounts)[count], Add add) const {
        auto weight = [&](int i, int axis, int tap) {
            tp_pair pair = points.weights(i, axis, tap);
            return tap % 2 ? pair.second : pair.first;
        };
        FOR(i, count)
            if (points.inner >> i & 1) {
                const int *cell = points.cell[i];
                constexpr int rows = axes == 3 ? taps * taps : taps;
#pragma unroll(taps == 2 ? rows : 1)
                for (int row = 0; row < rows; row++) {
                    float in_row = amounts[i] * weight(i, Y, row % taps);
                    if constexpr (axes == 3) in_row *= weight(i, Z, row / taps);
                    int y = cell[Y] - reach + row % taps,
                        z = axes == 3 ? cell[axes - 1] - reach + row / taps : 0;
                    FOR(tap, taps) add(cell[X] - reach + tap, y, z, in_row * weight(i, X, tap));
                }
            }
    }

    // For the small numbers of a box, a product of floats divides exactly.
    __device__ static int divide(int number, float inverse) {
        return int((float(number) + 0.5F) * inverse);
    }

  public:
    __device__ explicit Scatter(const Tile &points) : points(points) {
        extern __shared__ float memory[]; // box_capacity of them, if there is a gradient by texel
        box = memory;
        if (!points.job.by_texel.data) return;
        find_box();
        for (int at = thread_number(); at < volume; at += block_threads) box[at] = 0;
    }

    // All the block's threads must come here.
    __device__ void add(int channel, const float (&amounts)[count]) const {
        const Walk &target = points.job.walk.by_texel;
        char *start = start_of(target, channel, points.first.item);
        auto add_to_memory = [&](int x, int y, int z, float amount) {
            atomicAdd(texel_at<float, 3>(start, target, {x, y, z}), amount);
        };
        if (!volume) return for_taps(amounts, add_to_memory);
        __syncthreads();
        for_taps(amounts, [&](int x, int y, int z, float amount) {
            atomicAdd(&box[((z - low[Z]) * length[Y] + y - low[Y]) * length[X] + x - low[X]], amount);
        });
        __syncthreads();
        float per_row = __fdividef(1, float(length[X])), per_plane = __fdividef(1, float(length[Y]));
        ROLLED for (int at = thread_number(); at < volume; at += block_threads) {
            float sum = box[at];
            if (sum == 0) continue;
            box[at] = 0;
            int row = divide(at, per_row), z = axes == 3 ? divide(row, per_plane) : 0;
            add_to_memory(low[X] + at - row * length[X], low[Y] + row - z * length[Y], low[Z] + z, sum);
        }
    }
};

} // namespace

#endif
