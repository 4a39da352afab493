// Reads quads that lie wholly inside the image, several at a time.
//
// The reader and the type are chosen at run time, which keeps the kernels few. Each choice is made once for
// all of a thread's quads, and outside the loop over them, so that every read is under way before the first
// is needed.
#ifndef TEXPROBE_RUNTIME_FILTER_QUADS_CUH
#define TEXPROBE_RUNTIME_FILTER_QUADS_CUH

#include "element.h"

#include <texprobe/device/integer.h>

// NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared
#define FOR(index, count) TP_UNROLL for (int index = 0; index < (count); index++)

namespace {

constexpr int block_threads = 256;

__device__ int thread_number() {
    return int((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x);
}

// The lowest texel of a quad.
struct Corner {
    int x, y, z;
};

template <int value> struct Constant {
    static constexpr int constant = value;
    __device__ constexpr operator int() const {
        return value;
    }
};

// A gather's channel is part of the instruction.
template <class Read> __device__ void with_constant(int channel, Read read) {
    if (channel == 0)
        read(Constant<0>());
    else if (channel == 1)
        read(Constant<1>());
    else if (channel == 2)
        read(Constant<2>());
    else
        read(Constant<3>());
}

template <class Element = char> __device__ Element *advance(char *address, int count, unsigned bytes) {
    return reinterpret_cast<Element *>(address + size_t(unsigned(count)) * bytes);
}

// nvcc cannot see that a pointer in the job is to global memory. clang has no __stwb.
template <class Element> __device__ void store_global(Element *address, Element value) {
#ifdef __NVCC__
    __stwb(address, value);
#else
    *address = value;
#endif
}

__device__ char *start_of(const Walk &walk, int channel, int item) {
    return walk.data + channel * walk.channel + item * walk.item;
}

template <class Element, int axes> __device__ Element *texel_at(char *start, const Walk &walk, Corner at) {
    return advance<Element>(advance(axes == 3 ? advance(start, at.z, walk.z) : start, at.y, walk.y), at.x,
                            walk.x);
}

// In bytes, for an array whose channel spans less than 4 GiB.
template <int axes> __device__ unsigned short_offset(const Walk &walk, Corner at) {
    return unsigned(at.x) * walk.x + unsigned(at.y) * walk.y + (axes == 3 ? unsigned(at.z) * walk.z : 0);
}

template <class Element, int axes, int count>
__device__ void load_quads(const Walk &image, const Corner (&at)[count], int channel, int item,
                           uint4 (&bits)[count]) {
    char *plane = start_of(image, channel, item);
    FOR(i, count) {
        char *lower = texel_at<char, axes>(plane, image, at[i]);
        char *upper = lower + image.y;
        auto load = [&](char *row, int right) { return __ldg(advance<Element>(row, right, image.x)); };
        bits[i] = {load(upper, 0), load(upper, 1), load(lower, 1), load(lower, 0)};
    }
}

// The rows that a warp reads, counted from the first of a channel. Unless they are scattered, the slab that
// starts just before the lowest holds them all.
struct Rows {
    int lowest;
    bool scattered;
};

constexpr int most_apart = (SLAB_ROWS - SLAB_STEP) / 2 - 1; // from the middle of a warp's rows

// The slab that starts just before row `lowest` of a channel, and where row 0 of that channel lies in it.
struct Slab {
    tp_handle texture;
    int first_row;
};

__device__ Slab slab_for(const WarpJob &job, int lowest, int channel, int item) {
    int first = channel * job.rows[CHANNEL] + item * job.rows[ITEM];
    int slab = min(int(unsigned(first + lowest) / SLAB_STEP), job.slab_count - 1);
    return {job.handles[slab], first - slab * SLAB_STEP};
}

// False if no slab holds all the warp's rows. One handle for each lane would take a turn for each.
template <int axes, int count>
__device__ bool gather_slab(const WarpJob &job, const Corner (&at)[count], Rows rows, int channel, int item,
                            uint4 (&bits)[count]) {
    if (rows.scattered) return false;
    auto [texture, first] = slab_for(job, rows.lowest, channel, item);
    FOR(i, count) {
        int row = first + 1 + at[i].y + (axes == 3 ? at[i].z * job.rows[Z] : 0);
        bits[i] = tp_tex2Dgather_uint4(texture, float(at[i].x + 1), float(row), 0);
    }
    return true;
}

template <int count>
__device__ void gather_texture(const WarpJob &job, const Corner (&at)[count], int channel,
                               uint4 (&bits)[count]) {
    float x[count], y[count];
    FOR(i, count) {
        x[i] = float(at[i].x + 1) * job.axis[X].texel_size;
        y[i] = float(at[i].y + 1) * job.axis[Y].texel_size;
    }
    with_constant(channel, [&](auto constant) {
        if (job.reader == READ_LAYERS)
            FOR(i, count)
                bits[i] = tp_tex2DLayeredGather_uint4(job.handles[0], x[i], y[i], job.layer, constant);
        else
            FOR(i, count) bits[i] = tp_tex2Dgather_uint4(job.handles[0], x[i], y[i], constant);
    });
}

// Only from a texture of one channel, which spares three copies of these many fetches.
template <int count>
__device__ void fetch_quads(const WarpJob &job, const Corner (&at)[count], uint4 (&bits)[count]) {
    FOR(i, count) {
        auto fetch = [&](int right, int up) {
            return tp_tex3Dfetch_uint4(job.handles[0], at[i].x + right, at[i].y + up, at[i].z).x;
        };
        bits[i] = {fetch(0, 1), fetch(1, 1), fetch(1, 0), fetch(0, 0)};
    }
}

// Calls `use` with a function that turns the bits of a type of up to 4 bytes into a float.
template <class Use> __device__ void with_decoder(tp_type type, Use use) {
    if (type == TP_TYPE_F32)
        use([](unsigned bits) { return __uint_as_float(bits); });
    else if (type == TP_TYPE_F16)
        use([](unsigned bits) { return from_half(bits); });
    else if (type == TP_TYPE_BF16)
        use([](unsigned bits) { return __uint_as_float(bits << 16); });
    else if (IS_SIGNED(type))
        use([unused = 32 - 8 * width_of(type)](unsigned bits) {
            return float(int(bits << unused) >> unused);
        });
    else
        use([](unsigned bits) { return float(bits); });
}

template <int axes, int count>
__device__ void read_raw(const WarpJob &job, const Corner (&at)[count], Rows rows, int channel, int item,
                         uint4 (&bits)[count]) {
    if (job.reader == READ_SLABS && gather_slab<axes>(job, at, rows, channel, item, bits)) return;
    if (job.reader > READ_SLABS) {
        if constexpr (axes == 3)
            fetch_quads(job, at, bits);
        else
            gather_texture(job, at, channel, bits);
    } else if (width_of(job.image.type) == 4) {
        load_quads<unsigned, axes>(job.walk.image, at, channel, item, bits);
    } else if (width_of(job.image.type) == 2) {
        load_quads<unsigned short, axes>(job.walk.image, at, channel, item, bits);
    } else {
        load_quads<unsigned char, axes>(job.walk.image, at, channel, item, bits);
    }
}

template <int axes, int count>
__device__ void read_quads(const WarpJob &job, const Corner (&at)[count], Rows rows, int channel, int item,
                           float4 (&quads)[count]) {
    uint4 bits[count];
    read_raw<axes>(job, at, rows, channel, item, bits);
    with_decoder(job.image.type, [&](auto decoder) {
        FOR(i, count)
            quads[i] = {decoder(bits[i].x), decoder(bits[i].y), decoder(bits[i].z), decoder(bits[i].w)};
    });
}

} // namespace

#endif
