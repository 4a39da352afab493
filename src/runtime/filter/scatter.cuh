// The gradient by texel of a tile's inner points.
//
// Each tap adds to a texel, and an atomic add to device memory costs by the 32-byte sector that it touches.
// The points of a tile mostly share their taps, so the block finds the box around them, sums in shared
// memory, and adds the box to the gradient row by row: one add for each texel, whichever way the image is
// turned. Points that lie too far apart for a box add straight to device memory.
#ifndef TEXPROBE_RUNTIME_FILTER_SCATTER_CUH
#define TEXPROBE_RUNTIME_FILTER_SCATTER_CUH

#include "quads.cuh"

namespace {

constexpr int box_capacity = 5120;

// `Tile` is Points or Dense.
template <int axes, int taps, class Tile> class Scatter {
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
        FOR(i, count)
            if (points.inner >> i & 1) {
                float2 picked[axes];
                if (taps == 2)
                    FOR(a, axes) picked[a] = points.picked_weights(i, a);
                auto weight = [&](int axis, int tap) {
                    if (taps == 2) return tap ? picked[axis].y : picked[axis].x;
                    tp_pair pair = points.weights(i, axis, tap);
                    return tap % 2 ? pair.second : pair.first;
                };
                const int *cell = points.cell[i];
                constexpr int rows = axes == 3 ? taps * taps : taps, at_once = taps == 2 ? rows : 1;
#pragma unroll at_once
                for (int row = 0; row < rows; row++) {
                    float in_row = amounts[i] * weight(Y, row % taps);
                    if constexpr (axes == 3) in_row *= weight(Z, row / taps);
                    int y = cell[Y] - reach + row % taps,
                        z = axes == 3 ? cell[axes - 1] - reach + row / taps : 0;
                    FOR(tap, taps) add(cell[X] - reach + tap, y, z, in_row * weight(X, tap));
                }
            }
    }

    // Shared memory has no add for floats, and atomicAdd is a loop that waits for each step. So each amount
    // takes its texel's sum out, and puts the new sum in. What it finds there then came in between, and is
    // added the slow way. That lets a thread's points wait together.
    __device__ void exchange(const int (&places)[count], int step, float (&amounts)[count]) const {
        bool is_left = false;
        FOR(i, count) amounts[i] += atomicExch(&box[places[i] + step], 0);
        FOR(i, count) amounts[i] = atomicExch(&box[places[i] + step], amounts[i]);
        FOR(i, count) is_left |= amounts[i] != 0;
        if (is_left)
            FOR(i, count)
                if (amounts[i] != 0) atomicAdd(&box[places[i] + step], amounts[i]);
    }

    __device__ int place_of(int x, int y, int z) const {
        return ((z - low[Z]) * length[Y] + y - low[Y]) * length[X] + x - low[X];
    }

    __device__ void add_linear_to_box(const float (&amounts)[count]) const {
        int places[count];
        FOR(i, count) {
            const int *cell = points.cell[i];
            places[i] = points.inner >> i & 1 ? place_of(cell[X], cell[Y], axes == 3 ? cell[axes - 1] : 0)
                                              : int(threadIdx.x % 32);
        }
        FOR(tap, 1 << axes) {
            float shares[count];
            FOR(i, count) {
                shares[i] = amounts[i];
                FOR(k, axes) {
                    int a = axes - 1 - k;
                    float2 weights = points.picked_weights(i, a);
                    shares[i] *= tap >> a & 1 ? weights.y : weights.x;
                }
                if (!(points.inner >> i & 1)) shares[i] = 0;
            }
            exchange(places, ((tap >> 2) * length[Y] + (tap >> 1 & 1)) * length[X] + (tap & 1), shares);
        }
    }

    // For the small numbers of a box, a product of floats divides exactly.
    __device__ static int divide(int number, float inverse) {
        return int((float(number) + 0.5F) * inverse);
    }

  public:
    __device__ Scatter(const Tile &points, bool is_needed) : points(points) {
        extern __shared__ float memory[]; // box_capacity of them, if there is a gradient by texel
        box = memory;
        if (!is_needed) return;
        find_box();
        ROLLED for (int at = thread_number(); at < volume; at += block_threads) box[at] = 0;
    }

    // All the block's threads must come here.
    __device__ void add(int channel, const float (&amounts)[count]) const {
        const Walk &target = points.job.walk.by_texel;
        char *start = advance(start_of(target, channel, points.item()), points.job.layer, target.z);
        auto add_to_memory = [&](int x, int y, int z, float amount) {
            atomicAdd(texel_at<float, axes>(start, target, {x, y, z}), amount);
        };
        if (!volume) return for_taps(amounts, add_to_memory);
        __syncthreads();
        if constexpr (taps == 2 && Tile::is_dense)
            add_linear_to_box(amounts);
        else
            for_taps(amounts,
                     [&](int x, int y, int z, float amount) { atomicAdd(&box[place_of(x, y, z)], amount); });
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
