// The way for large float32 warps, which is tile.cuh with nothing left to choose at run time.
//
// A GPU can issue about a hundred instructions for a point in the time that its memory takes to move it, and
// choosing types, readers and shapes uses them all up. Here a warp has 32 points along x, and each lane a few
// along y, all with 32-bit offsets. Only points whose taps lie inside the image are taken together. The warp
// packs the others into its lanes afterwards, and takes each as features.cuh does.
#ifndef TEXPROBE_RUNTIME_FILTER_DENSE_CUH
#define TEXPROBE_RUNTIME_FILTER_DENSE_CUH

#include "features.cuh"
#include "scatter.cuh"

// Launch bounds would do, but ptxas refuses those that ask for more threads than the oldest GPU holds.
#if defined(__NVCC__) && defined(__maxnreg__)
#define REGISTERS(count) __maxnreg__(count)
#else
#define REGISTERS(count) __launch_bounds__(block_threads, 4)
#endif

namespace {

__host__ __device__ constexpr int dense_points(int taps) {
    return taps == 2 ? 4 : 2;
}

template <int axes, int taps> struct Dense {
    static constexpr int count = dense_points(taps), reach = taps == 4;
    static constexpr bool is_dense = true;
    static constexpr int side = taps / 2, planes = axes - 1, quad_count = planes * side * side;

    const WarpJob &job;
    Point first;
    int cell[count][axes];
    float t[count][axes];
    int lowest_row = 0;
    unsigned wanted = 0, inner = 0; // a bit for each point: it is part of the output; it is blended here

    __device__ explicit Dense(const WarpJob &job) : job(job) {
        unsigned item = axes == 3 ? quotient(blockIdx.z, job.by_extent[Z]) : blockIdx.z;
        first = {int(blockIdx.x * blockDim.x + threadIdx.x),
                 int(blockIdx.y * blockDim.y + threadIdx.y) * count,
                 axes == 3 ? int((blockIdx.z - item * job.planes) * blockDim.z + threadIdx.z) : 0, int(item)};
        if (first.x < job.extent[X] && first.z < job.extent[Z])
            wanted = (1U << max(min(job.extent[Y] - first.y, count), 0)) - 1;
    }

    // A volume's quads leave no registers for what a loop over channels must keep.
    __device__ int channels() const {
        return axes == 3 ? 1 : job.extent[CHANNEL];
    }

    __device__ int item() const {
        return first.item;
    }

    // In an array that has the output's sizes. A point outside that gets the offset of one inside.
    __device__ unsigned offset(const Walk &walk, int i) const {
        return short_offset<axes>(walk, {min(first.x, job.extent[X] - 1), min(first.y + i, job.extent[Y] - 1),
                                         min(first.z, job.extent[Z] - 1)});
    }

    template <class Element>
    __device__ void load(const Walk &walk, int channel, Element (&values)[count]) const {
        char *start = start_of(walk, channel, first.item);
        FOR(i, count) values[i] = __ldg(reinterpret_cast<Element *>(start + offset(walk, i)));
    }

    template <class Element>
    __device__ void store(const Walk &walk, int channel, const Element (&values)[count]) const {
        char *start = start_of(walk, channel, first.item);
        FOR(i, count)
            if (inner >> i & 1) store_global(reinterpret_cast<Element *>(start + offset(walk, i)), values[i]);
    }

    // As in tile.cuh, the lanes trade values first. What this writes for other points is replaced later.
    __device__ void store_triples(const Walk &walk, const float (&values)[3][count]) const {
        __shared__ float traded[3 * block_threads];
        int lane = int(threadIdx.x % 32), remaining = 3 * (job.extent[X] - first.x + lane) - lane;
        float *own = traded + 3 * (thread_number() - lane);
        char *start = start_of(walk, 0, first.item) + lane * sizeof(float);
        FOR(i, count) {
            if (first.y + i >= job.extent[Y] || first.z >= job.extent[Z]) break;
            auto row = reinterpret_cast<float *>(
                start + short_offset<3>(walk, {first.x - lane, first.y + i, first.z}));
            FOR(a, 3) own[3 * lane + a] = values[a][i];
            __syncwarp();
            FOR(k, 3)
                if (32 * k < remaining) store_global(row + 32 * k, own[32 * k + lane]);
            __syncwarp();
        }
    }

    __device__ void locate() {
        float coordinates[axes][count];
        if (axes == 2 && job.walk.coords.packed) {
            float2 pairs[count];
            load(job.walk.coords, 0, pairs);
            FOR(i, count) coordinates[X][i] = pairs[i].x, coordinates[Y][i] = pairs[i].y;
        } else if (axes == 3 && job.walk.coords.packed) {
            char *start = start_of(job.walk.coords, 0, first.item);
            FOR(i, count) {
                auto triple = reinterpret_cast<float *>(start + offset(job.walk.coords, i));
                FOR(a, axes) coordinates[a][i] = __ldg(triple + a);
            }
        } else {
            FOR(a, axes) load(job.walk.coords, a, coordinates[a]);
        }
        FOR(i, count) {
            bool is_inner = true;
            FOR(a, axes) {
                Spot spot = spot_of(job.axis[a], coordinates[a][i]);
                cell[i][a] = spot.cell(), t[i][a] = spot.t;
                is_inner &= is_inner_cell(job.axis[a], spot.cell());
            }
            inner |= unsigned(is_inner) << i;
        }
        inner &= wanted;
        if (job.slab_count > 1) keep_to_one_slab();
    }

    __device__ int row_of(int i) const {
        return int(unsigned(cell[i][Y]) +
                   (axes == 3 ? unsigned(cell[i][axes - 1]) * unsigned(job.rows[Z]) : 0));
    }

    // The warp's rows are taken to be those around the first point of a lane, the middle one if it has one.
    __device__ void keep_to_one_slab() {
        unsigned lanes = __ballot_sync(~0U, int(inner & 1));
        int middle = __shfl_sync(~0U, inner & 1 ? row_of(0) : 0,
                                 31 - __clz(int(lanes & 0x1FFFF ? lanes & 0x1FFFF : lanes)));
        int allowed = max(most_apart - taps / 2 * (1 + (axes == 3 ? job.rows[Z] : 0)), 0);
        FOR(i, count)
            if (unsigned(row_of(i)) + unsigned(allowed - middle) >= 2 * unsigned(allowed))
                inner &= ~(1U << i);
        lowest_row = max(middle - most_apart, 0);
    }

    __device__ tp_pair weights(int i, int axis, int tap) const {
        return tp_pair_of(t[i][axis], taps, tp_cubic(job.cubic), tap);
    }

    __device__ float2 picked_weights(int i, int axis) const {
        return {weights(i, axis, 0).first, weights(i, axis, 0).second};
    }

    // From the cell to the lowest texel of quad number `n`.
    __device__ static Corner step_to(int n) {
        return {n % side * 2 - reach, n / side % side * 2 - reach, n / (side * side)};
    }

    // A gather does no harm wherever it is aimed.
    __device__ void gather(int channel, float4 (&quads)[count][quad_count]) const {
        Slab slab = slab_for(job, lowest_row, channel, first.item);
        FOR(i, count) {
            float x = float(cell[i][X]), row = float(int(unsigned(row_of(i)) + unsigned(slab.first_row)));
            FOR(n, quad_count) {
                Corner step = step_to(n);
                uint4 bits = tp_tex2Dgather_uint4(slab.texture, x + float(step.x + 1),
                                                  row + float(step.y + 1 + step.z * job.rows[Z]), 0);
                quads[i][n] = {__uint_as_float(bits.x), __uint_as_float(bits.y), __uint_as_float(bits.z),
                               __uint_as_float(bits.w)};
            }
        }
    }

    __device__ void load_quads(int channel, float4 (&quads)[count][quad_count]) const {
        const Walk &image = job.walk.image;
        char *start = start_of(image, channel, first.item);
        FOR(i, count) {
            Corner at = {cell[i][X] - reach, cell[i][Y] - reach, cell[i][axes - 1]};
            unsigned lowest = inner >> i & 1 ? short_offset<axes>(image, at) : 0;
            FOR(n, quad_count) {
                Corner step = step_to(n);
                unsigned row = lowest + short_offset<axes>(image, {0, step.y + reach, step.z});
                auto low = reinterpret_cast<float *>(start + row) + step.x + reach;
                auto high = reinterpret_cast<float *>(start + (row + image.y)) + step.x + reach;
                quads[i][n] = {__ldg(high), __ldg(high + 1), __ldg(low + 1), __ldg(low)};
            }
        }
    }

    __device__ void blend(int channel, tp_filtered (&sums)[count]) {
        float4 quads[count][quad_count];
        FOR(i, axes == 2 ? count : 0) // as Points::forget
            FOR(a, axes) asm volatile("" : "+r"(cell[i][a]), "+f"(t[i][a]));
        if (job.reader == READ_SLABS)
            gather(channel, quads);
        else
            load_quads(channel, quads);
        FOR(i, count) {
            sums[i] = {};
            FOR(k, planes) {
                tp_filtered plane = {};
                FOR(n, side * side)
                    tp_add_quad(&plane, quads[i][k * side * side + n], weights(i, X, n % side * 2),
                                weights(i, Y, n / side * 2));
                if constexpr (axes == 3)
                    tp_add_plane(&sums[i], plane, weights(i, Z, k), k);
                else
                    sums[i] = plane;
            }
        }
    }

    // Calls `sample` with a Feature for each point that the warp has left over.
    template <class Sample> __device__ void finish(Sample sample) const {
        __shared__ unsigned char queues[block_threads * count];
        unsigned left_over = wanted & ~inner, lane = threadIdx.x % 32;
        if (!__any_sync(~0U, left_over != 0)) return;
        unsigned char *queue = queues + thread_number() / 32 * 32 * count;
        int length = 0;
        FOR(i, count) {
            unsigned lanes = __ballot_sync(~0U, int(left_over >> i & 1));
            if (left_over >> i & 1)
                queue[length + __popc(lanes & ((1U << lane) - 1))] = uint8_t(32 * i + lane);
            length += __popc(lanes);
        }
        __syncwarp();
        ROLLED for (int next = int(lane); next < length; next += 32) {
            Point point = {first.x - int(lane) + queue[next] % 32, first.y + queue[next] / 32, first.z,
                           first.item};
            sample(Feature<axes, taps, true>(job, point));
        }
    }
};

template <int axes, int taps>
__global__ REGISTERS(axes == 2 && taps == 2 ? 48
                                            : 64) void forward_dense(const __grid_constant__ WarpJob job) {
    Dense<axes, taps> points(job);
    constexpr int count = points.count;
    points.locate();
    ROLLED for (int channel = 0; channel < points.channels(); channel++) {
        tp_filtered sums[count];
        float values[count];
        points.blend(channel, sums);
        FOR(i, count) values[i] = sums[i].value;
        points.store(job.walk.out, channel, values);
    }
    points.finish([&](const auto &feature) {
        ROLLED for (int channel = 0; channel < points.channels(); channel++)
            feature.template forward<1>(channel);
    });
}

template <int axes, bool by_texel>
__global__ REGISTERS(64) void backward_dense(const __grid_constant__ WarpJob job) {
    Dense<axes, 2> points(job);
    constexpr int count = points.count;
    float amounts[count], gradients[3][count] = {};
    bool by_coords = !by_texel || job.by_coords.data;
    points.load(job.walk.out, 0, amounts); // while the coordinates are on their way too
    points.locate();
    Scatter<axes, 2, Dense<axes, 2>> scatter(points, by_texel);
    ROLLED for (int channel = 0; channel < points.channels(); channel++) {
        if (channel > 0) points.load(job.walk.out, channel, amounts);
        if (by_texel) scatter.add(channel, amounts);
        if (by_coords) {
            tp_filtered sums[count];
            points.blend(channel, sums);
            FOR(i, count) {
                gradients[X][i] += amounts[i] * sums[i].by_x, gradients[Y][i] += amounts[i] * sums[i].by_y;
                gradients[Z][i] += amounts[i] * sums[i].by_z;
            }
        }
    }
    FOR(a, axes)
        FOR(i, count) gradients[a][i] *= job.axis[a].scale_float;
    if (axes == 2 && job.walk.by_coords.packed) {
        float2 pairs[count];
        FOR(i, count) pairs[i] = {gradients[X][i], gradients[Y][i]};
        points.store(job.walk.by_coords, 0, pairs);
    } else if (axes == 3 && job.walk.by_coords.packed) {
        points.store_triples(job.walk.by_coords, gradients);
    } else if (by_coords) {
        FOR(a, axes) points.store(job.walk.by_coords, a, gradients[a]);
    }
    points.finish([&](const auto &feature) {
        float gradient[3] = {};
        ROLLED for (int channel = 0; channel < points.channels(); channel++) {
            feature.template backward<1>(channel, gradient, [&](int, float amount) {
                FOR(row, by_texel ? feature.rows : 0) {
                    float shares[2];
                    feature.share(row, amount, shares);
                    FOR(tap, 2) feature.add_to_tap(channel, 2 * row + tap, shares[tap]);
                }
            });
        }
        if (by_coords) feature.store_gradient(gradient);
    });
}

} // namespace

#endif
