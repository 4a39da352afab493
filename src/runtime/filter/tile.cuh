// The way for most jobs: a block samples a tile of the output, and each thread a few points along x.
//
// Speed here is the number of reads under way, so a thread takes all its points through each step together,
// with no branch between them: coordinates, then quads, then results.
//
// An edge folds the two taps of a linear filter to one texel, to two neighbours or to the fill value. So such
// a point still reads one quad inside the image, and each tap "picks" from that. Any other point with a tap
// outside reads a harmless cell, and its result is dropped. The block collects those points, and gives them
// to point.h afterwards, packed into full warps.
#ifndef TEXPROBE_RUNTIME_FILTER_TILE_CUH
#define TEXPROBE_RUNTIME_FILTER_TILE_CUH

#include "point.h"
#include "quads.cuh"
#include "spot.cuh"

namespace {

// As many as leave their texels in registers.
__host__ __device__ constexpr int points_per_thread(int axes, int taps) {
    return taps == 1 ? 4 : (taps == 2 ? 4 : 2) / (axes - 1);
}

// The block's first point. The grid's z counts the tiles along z of one item, and then those of the next.
__device__ Point tile_origin(const WarpJob &job, int points) {
    unsigned tiles = job.planes, tile = blockIdx.z + unsigned(job.origin[Z]);
    unsigned item = tiles == 1 ? tile : tile < tiles ? 0 : tile / tiles;
    return {int(blockIdx.x * blockDim.x) * points, int((blockIdx.y + unsigned(job.origin[Y])) * blockDim.y),
            int((tile - item * tiles) * blockDim.z), int(item) + job.origin[ITEM]};
}

__device__ Point own_point(const WarpJob &job, int points) {
    Point origin = tile_origin(job, points);
    return {origin.x + int(threadIdx.x), origin.y + int(threadIdx.y), origin.z + int(threadIdx.z),
            origin.item};
}

__device__ bool in_output(const WarpJob &job, Point point) {
    return point.x < job.extent[X] && point.y < job.extent[Y] && point.z < job.extent[Z];
}

template <int axes, int taps> struct Points {
    static constexpr int count = points_per_thread(axes, taps), reach = taps == 4;
    static constexpr bool is_dense = false;
    static constexpr unsigned all = (1U << count) - 1;

    const WarpJob &job;
    Point first; // the others follow along x, a block's width apart
    int cell[count][axes];
    float t[count][axes];
    Rows rows = {0, false};

    // A bit for each point: it is part of the output; it is blended here; it is that, or all fill.
    unsigned wanted = all, inner = all, done = all;

    // Two bits for each point, axis and tap.
    enum Pick { OWN_TEXEL, OTHER_TEXEL, FILL };
    unsigned picks = 0;

    __device__ unsigned pick_of(int i, int axis, int tap) const {
        return picks >> 2 * ((i * axes + axis) * 2 + tap) & 3;
    }

    __device__ explicit Points(const WarpJob &job) : job(job), first(own_point(job, count)) {
        if (!in_output(job, point(count - 1))) {
            wanted = 0;
            FOR(i, count) wanted |= unsigned(in_output(job, point(i))) << i;
        }
    }

    __device__ void locate() {
        if (job.coords.type != TP_TYPE_F64)
            locate_floats();
        else
            locate_doubles();
        if (taps == 1 && job.convention == TP_CONVENTION_TORCH) // ties go to the even texel
            FOR(i, count)
                FOR(a, axes) cell[i][a] &= ~int(t[i][a] == 0);
        bool plain = wanted == all;
        FOR(i, count) plain &= is_inner(i);
        if (!plain) classify();
        if (taps > 1 && job.slab_count > 1) find_rows();
    }

    __device__ Point point(int i) const {
        return {first.x + i * int(blockDim.x), first.y, first.z, first.item};
    }

    // Nearest, whose cell is the floor of the position plus a half. The texel's bits go to the output
    // unchanged.
    template <class Element> __device__ void copy_nearest(int channel) const {
        Element texels[count];
        char *start = start_of(job.walk.image, channel, first.item);
        FOR(i, count) {
            Corner at = {cell[i][X], cell[i][Y], cell[i][axes - 1]};
            texels[i] = inner >> i & 1 ? __ldg(texel_at<Element, axes>(start, job.walk.image, at))
                                       : Element(job.fill_bits[channel & 3]);
        }
        store(job.walk.out, channel, texels);
    }

    // Where the first point's element lies, in an array that has the output's sizes.
    __device__ char *address(const Walk &walk, int channel) const {
        return advance(
            advance(advance(start_of(walk, channel, first.item), first.z, walk.z), first.y, walk.y), first.x,
            walk.x);
    }

    template <class Element>
    __device__ void load(const Walk &walk, int channel, Element (&values)[count]) const {
        char *start = address(walk, channel);
        FOR(i, count) values[i] = wanted >> i & 1 ? __ldg(advance<Element>(start, i, walk.next)) : Element{};
    }

    template <class Element>
    __device__ void store(const Walk &walk, int channel, const Element (&values)[count]) const {
        char *start = address(walk, channel);
        FOR(i, count)
            if (done >> i & 1) store_global(advance<Element>(start, i, walk.next), values[i]);
    }

    // Packed points of three floats. Stored lane by lane, each instruction would write a third of every
    // sector, so the lanes of a row trade values first. What this writes for a point that is left over is
    // replaced later.
    __device__ void store_triples(const Walk &walk, const float (&values)[3][count]) const {
        __shared__ float traded[3 * block_threads];
        int width = int(min(blockDim.x, 32U)), lane = int(threadIdx.x) & (width - 1),
            thread = thread_number();
        char *start = address(walk, 0) - lane * 2 * sizeof(float);
        int remaining = first.y < job.extent[Y] && first.z < job.extent[Z]
                            ? 3 * min(job.extent[X] - first.x + lane, block_threads * count) - lane
                            : 0;
        FOR(i, count) {
            __syncwarp();
            FOR(a, 3) traded[3 * thread + a] = values[a][i];
            __syncwarp();
            FOR(k, 3)
                if (k * width + 3 * i * int(blockDim.x) < remaining)
                    store_global(advance<float>(start, i, walk.next) + k * width,
                                 traded[3 * thread - 2 * lane + k * width]);
        }
    }

    // From a floating type of 2 or 4 bytes.
    __device__ void load_floats(const Walk &walk, int channel, float (&values)[count]) const {
        if (walk.type == TP_TYPE_F32) return load(walk, channel, values);
        unsigned short bits[count];
        load(walk, channel, bits);
        FOR(i, count)
            values[i] =
                walk.type == TP_TYPE_F16 ? from_half(bits[i]) : __uint_as_float(unsigned(bits[i]) << 16);
    }

    // To a floating type of 2 or 4 bytes, or an integer type of 1 or 2.
    __device__ void store_floats(const Walk &walk, int channel, const float (&values)[count]) const {
        if (walk.type == TP_TYPE_F32) return store(walk, channel, values);
        unsigned short bits[count];
        if (walk.type == TP_TYPE_F16) {
            FOR(i, count) bits[i] = uint16_t(to_half(values[i]));
        } else if (walk.type == TP_TYPE_BF16) {
            FOR(i, count) bits[i] = uint16_t(to_bfloat(values[i]));
        } else {
            int most = (1 << (8 * width_of(walk.type) - IS_SIGNED(walk.type))) - 1,
                least = IS_SIGNED(walk.type) ? ~most : 0;
            FOR(i, count)
                bits[i] = uint16_t(
                    max(least, min(most, __float2int_rz(__fadd_rz(values[i], copysignf(0.5F, values[i]))))));
        }
        if (width_of(walk.type) == 2) return store(walk, channel, bits);
        unsigned char bytes[count];
        FOR(i, count) bytes[i] = uint8_t(bits[i]);
        store(walk, channel, bytes);
    }

    __device__ void locate_floats() {
        float coordinates[axes][count];
        if (axes == 2 && job.walk.coords.packed) {
            float2 pairs[count];
            load(job.walk.coords, 0, pairs);
            FOR(i, count) coordinates[X][i] = pairs[i].x, coordinates[Y][i] = pairs[i].y;
        } else if (job.coords.type == TP_TYPE_F32) {
            FOR(a, axes) load(job.walk.coords, a, coordinates[a]);
        } else {
            FOR(a, axes) load_floats(job.walk.coords, a, coordinates[a]);
        }
        FOR(i, count)
            FOR(a, axes) {
                Spot spot = spot_of(job.axis[a], coordinates[a][i], taps == 1 ? 0.5F : 0);
                cell[i][a] = spot.cell(), t[i][a] = spot.t;
            }
    }

    __device__ void locate_doubles() {
        constexpr double whole = 0x1.8p52;
        FOR(a, axes) {
            double coordinates[count];
            if (job.coords.data)
                load(job.walk.coords, a, coordinates);
            else
                FOR(i, count) coordinates[i] = transform(&job, point(i), a);
            FOR(i, count) {
                double position = coordinates[i] * job.axis[a].scale + job.axis[a].shift;
                if (taps == 1) position += 0.5;
                double floored = __dadd_rd(position, whole);
                cell[i][a] = fabs(position) < 0x1p30 ? __double2loint(floored) : INT32_MAX;
                t[i][a] = float(position - (floored - whole));
            }
        }
    }

    __device__ bool is_inner(int i) const {
        bool inside = true;
        FOR(a, axes) inside &= is_inner_cell(job.axis[a], cell[i][a]);
        return inside;
    }

    // Moves the cell to the quad that holds both taps along an axis. False if there is none.
    __device__ bool fold(int i, int a) {
        const Axis &axis = job.axis[a];
        if (is_inner_cell(axis, cell[i][a])) return true;
        if (is_kink(job, axis, t[i][a])) return false;
        int texel[2] = {fold_once(axis, cell[i][a]), fold_once(axis, cell[i][a] + 1)};
        int low = min(texel[0], texel[1]), high = max(texel[0], texel[1]);
        if (axis.edge != TP_EDGE_BORDER && (low < 0 || high >= axis.size || high - low > 1)) return false;
        cell[i][a] = max(high - 1, 0);
        if (low == high) t[i][a] = 0.5F; // which gives that very texel, even an infinite one
        FOR(tap, 2)
            picks |= unsigned(texel[tap] < 0 ? FILL : (texel[tap] - cell[i][a]) ^ tap)
                     << 2 * ((i * axes + a) * 2 + tap);
        return true;
    }

    __device__ void classify() {
        inner = done = wanted;
        FOR(i, count) {
            if (is_inner(i)) continue;
            bool filled = false, finite = true;
            FOR(a, axes) {
                filled |= is_filled(job.axis[a], taps, cell[i][a], t[i][a]);
                finite &= is_exact(cell[i][a]);
            }
            bool folded = taps == 2 && finite && !filled;
            if constexpr (taps == 2)
                FOR(a, axes) folded = folded && fold(i, a);
            if (folded) continue;
            FOR(a, axes) cell[i][a] = reach;
            inner &= ~(1U << i);
            if (!(filled && finite)) done &= ~(1U << i);
        }
    }

    // Gives each tap what it has picked. A volume has two quads for each point.
    __device__ void apply_picks(float4 (&quads)[count * (axes - 1)], float fill) const {
        FOR(i, count) {
            if (!(picks >> 4 * axes * i & ((1U << 4 * axes) - 1))) continue;
            auto along = [&](int axis, float &first, float &second) {
                unsigned one = pick_of(i, axis, 0), other = pick_of(i, axis, 1);
                float kept = first;
                first = one & FILL ? fill : one & OTHER_TEXEL ? second : first;
                second = other & FILL ? fill : other & OTHER_TEXEL ? kept : second;
            };
            float4 *own = quads + i * (axes - 1);
            FOR(k, axes - 1) {
                along(X, own[k].w, own[k].z), along(X, own[k].x, own[k].y);
                along(Y, own[k].w, own[k].x), along(Y, own[k].z, own[k].y);
            }
            if constexpr (axes == 3) {
                along(Z, own[0].x, own[1].x), along(Z, own[0].y, own[1].y);
                along(Z, own[0].z, own[1].z), along(Z, own[0].w, own[1].w);
            }
        }
    }

    __device__ int item() const {
        return first.item;
    }

    // The transpose of that: the weights that the quad's own two texels get along an axis.
    __device__ float2 picked_weights(int i, int axis) const {
        tp_pair pair = weights(i, axis, 0);
        if (!picks) return {pair.first, pair.second};
        unsigned one = pick_of(i, axis, 0), other = pick_of(i, axis, 1);
        return {(one == OWN_TEXEL ? pair.first : 0) + (other == OTHER_TEXEL ? pair.second : 0),
                (other == OWN_TEXEL ? pair.second : 0) + (one == OTHER_TEXEL ? pair.first : 0)};
    }

    // The warp's rows are taken to be those around one lane's. If any lies further off, no slab holds them.
    __device__ void find_rows() {
        int per_plane = axes == 3 ? job.rows[Z] : 0, allowed = most_apart - taps / 2 * (1 + per_plane);
        int own[count], any = 0;
        FOR(i, count) {
            own[i] = cell[i][Y] + cell[i][axes - 1] * per_plane;
            if (inner >> i & 1) any = own[i];
        }
        int middle = __shfl_sync(~0U, any, __ffs(int(__ballot_sync(~0U, inner != 0))) - 1);
        bool near = true;
        FOR(i, count) near &= !(inner >> i & 1) || abs(own[i] - middle) <= allowed;
        rows = {max(middle - most_apart, 0), !__all_sync(~0U, near)};
    }

    __device__ tp_pair weights(int i, int axis, int tap) const {
        return tp_pair_of(t[i][axis], taps, tp_cubic(job.cubic), tap);
    }

    // Reads and blends the planes from number `plane` on: both of a linear filter at once, a cubic's one by
    // one.
    __device__ void add_planes(int plane, int channel, tp_filtered (&sums)[count]) const {
        constexpr int side = taps / 2, planes = axes == 3 && taps == 2 ? 2 : 1;
        constexpr int quad_count = count * planes * side * side;
        Corner corners[quad_count];
        float4 quads[quad_count];
        auto number = [](int i, int k, int up, int right) {
            return ((i * planes + k) * side + up) * side + right;
        };
        FOR(i, count)
            FOR(k, planes)
                FOR(up, side)
                    FOR(right, side) {
                        corners[number(i, k, up, right)] = {cell[i][X] - reach + 2 * right,
                                                            cell[i][Y] - reach + 2 * up,
                                                            cell[i][axes - 1] - reach + plane + k};
                    }
        read_quads<axes>(job, corners, rows, channel, first.item, quads);
        if constexpr (taps == 2)
            if (picks) apply_picks(quads, job.fill[channel & 3]);
        FOR(i, count)
            FOR(k, planes) {
                tp_filtered sum = {};
                FOR(up, side)
                    FOR(right, side)
                        tp_add_quad(&sum, quads[number(i, k, up, right)], weights(i, X, 2 * right),
                                    weights(i, Y, 2 * up));
                if constexpr (axes == 3)
                    tp_add_plane(&sums[i], sum, weights(i, Z, plane + k), plane + k);
                else
                    sums[i] = sum;
            }
    }

    // Call at the top of a loop. The compiler would otherwise compute every reader's addresses and all the
    // weights before it, and run out of registers.
    __device__ void forget() {
        if (taps == 2) asm volatile("" : "+r"(picks));
        FOR(i, count) {
            FOR(a, axes) asm volatile("" : "+r"(cell[i][a]));
            if (taps > 1)
                FOR(a, axes) asm volatile("" : "+f"(t[i][a]));
        }
    }

    __device__ void blend(int channel, tp_filtered (&sums)[count]) {
        FOR(i, count) sums[i] = {};
        ROLLED for (int plane = 0; plane < (axes == 3 && taps == 4 ? 4 : 1); plane++) {
            forget();
            add_planes(plane, channel, sums);
        }
    }

    // Calls `sample` on each point that the block has left over. All its threads must come here.
    template <class Sample> __device__ void finish(Sample sample) const {
        __shared__ uchar4 queue[block_threads * count]; // a thread's indices, and which of its points
        __shared__ int length;
        unsigned left_over = wanted & ~done;
        if (thread_number() == 0) length = 0;
        if (!__syncthreads_or(int(left_over))) return;
        FOR(i, count)
            if (left_over >> i & 1)
                queue[atomicAdd(&length, 1)] =
                    make_uchar4(uint8_t(threadIdx.x), uint8_t(threadIdx.y), uint8_t(threadIdx.z), uint8_t(i));
        __syncthreads();
        ROLLED for (int next = thread_number(); next < length; next += block_threads) {
            Point origin = tile_origin(job, count);
            uchar4 own = queue[next]; // NOLINT(clang-analyzer-security.ArrayBound): one entry for each point
            sample(Point{origin.x + own.x + own.w * int(blockDim.x), origin.y + own.y, origin.z + own.z,
                         origin.item});
        }
    }
};

} // namespace

#endif
