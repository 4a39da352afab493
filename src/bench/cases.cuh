// What texprobe-bench times. A case is a Pattern, which says where each thread reads, and a Reader, which
// says how. Each thread stores the sum of its reads, so that none can be optimized away and the host can
// check them.
#ifndef TEXPROBE_BENCH_CASES_CUH
#define TEXPROBE_BENCH_CASES_CUH

#include <texprobe/device.h>

#define BOTH static __host__ __device__

// The image is larger than any GPU's cache, and a kernel's reads from the stack fit in the smallest.
constexpr unsigned image_size = 8192, stack_size = 256, stack_layers = 16, table_size = 256;
constexpr unsigned block_width = 32, block_height = 8, grid_width = image_size, grid_height = 512;

struct Inputs {
    const float *image_memory, *stack_memory; // the table is the image's first texels
    tp_handle image, table;
    tp_handle layered, layered_linear, volume_linear; // the stack
    tp_handle layers[stack_layers];                   // the stack again, a 2D texture for each layer
    float fraction;                                   // an argument, so that the weights are not constants
};

struct Place {
    unsigned x, y, layer;
};

BOTH unsigned scramble(unsigned bits) {
    bits *= 0x9e3779b1U;
    return (bits ^ bits >> 15) * 0x85ebca6bU;
}

// Small whole numbers, so that sums and weights of a quarter are exact.
BOTH float texel(unsigned x, unsigned y, unsigned layer) {
    return float(scramble(x + image_size * (y + image_size * layer)) >> 26);
}

// Patterns. `memory_bytes` is the least that a read must bring from memory.

struct Rows {
    static constexpr unsigned reads = image_size / grid_height, memory_bytes = 4;
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        return {x, (y / block_height * reads + read) * block_height + y % block_height, 0};
    }
};

struct Columns : Rows {
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        return {Rows::at(x, y, read).y, x, 0};
    }
};

struct Scattered {
    static constexpr unsigned reads = 16, memory_bytes = 32; // a sector
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        unsigned index = scramble((y * grid_width + x) * reads + read) >> 6;
        return {index % image_size, index / image_size, 0};
    }
};

struct Cached {
    static constexpr unsigned reads = 64, memory_bytes = 0;
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        return {x % 32 + 2 * read, y % 8, y / 8 % 2};
    }
};

struct Lookups : Cached {
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        return {(scramble(y * grid_width + x) * (2 * read + 1)) >> 24, 0, 0};
    }
};

struct LayerPerFetch : Cached {
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        return {x % 32 + read / stack_layers, y % 8, read % stack_layers};
    }
};

struct LayerPerThread : Cached {
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        return {x / stack_layers % 2 + read, y % 8, x % stack_layers};
    }
};

// What a read must return.

struct OneTexel {
    static float expected(Place at, float) {
        return texel(at.x, at.y, at.layer);
    }
};

struct FourTexels {
    static float expected(Place at, float) {
        return texel(at.x, at.y, at.layer) + texel(at.x + 1, at.y, at.layer) +
               texel(at.x, at.y + 1, at.layer) + texel(at.x + 1, at.y + 1, at.layer);
    }
};

BOTH float blend(float from, float to, float fraction) {
    return from + (to - from) * fraction;
}

struct Bilinear {
    static float expected(Place at, float fraction) {
        return blend(blend(texel(at.x, at.y, at.layer), texel(at.x + 1, at.y, at.layer), fraction),
                     blend(texel(at.x, at.y + 1, at.layer), texel(at.x + 1, at.y + 1, at.layer), fraction),
                     fraction);
    }
};

// Readers. `fetches` and `loads` count what one read asks of the texture units and of the load units.

template <class Result, int fetch_count, int load_count = 0> struct Reader : Result {
    static constexpr int fetches = fetch_count, loads = load_count;
};

#define READ static __device__ float read(const Inputs &in, Place at)

struct ImageLoad : Reader<OneTexel, 0, 1> {
    READ {
        return __ldg(in.image_memory + (at.y * image_size + at.x));
    }
};

struct ImageFetch : Reader<OneTexel, 1> {
    READ {
        return tp_tex2D_float(in.image, float(at.x), float(at.y));
    }
};

struct TableFetch : Reader<OneTexel, 1> {
    READ {
        return tp_tex1Dfetch_float(in.table, int(at.x));
    }
};

// Adding to a float costs less than converting each sum, which would be as slow as the fetch.
static __device__ float2 coordinates(Place at, float offset) {
    constexpr unsigned two_to_the_23 = 0x4b000000;
    return {__uint_as_float(two_to_the_23 + at.x) - 0x1p23F + offset, float(at.y) + offset};
}

struct LayeredFetch : Reader<OneTexel, 1> {
    READ {
        float2 point = coordinates(at, 0.5F);
        return tp_tex2DLayered_float(in.layered, point.x, point.y, int(at.layer));
    }
};

struct SeparateFetch : Reader<OneTexel, 1> {
    READ {
        float2 point = coordinates(at, 0.5F);
        return tp_tex2D_float(in.layers[at.layer], point.x, point.y);
    }
};

struct LayeredBilinear : Reader<Bilinear, 1> {
    READ {
        float2 point = coordinates(at, 0.5F + in.fraction);
        return tp_tex2DLayered_float(in.layered_linear, point.x, point.y, int(at.layer));
    }
};

struct VolumeTrilinear : Reader<Bilinear, 2> {
    READ {
        float2 point = coordinates(at, 0.5F + in.fraction);
        return tp_tex3D_float(in.volume_linear, point.x, point.y, float(at.layer) + 0.5F);
    }
};

struct SoftwareBilinear : Reader<Bilinear, 0, 4> {
    READ {
        float2 point = coordinates(at, in.fraction), corner = {floorf(point.x), floorf(point.y)};
        const float *top = in.stack_memory +
                           ((at.layer * stack_size + unsigned(corner.y)) * stack_size + unsigned(corner.x));
        const float *bottom = top + stack_size;
        return blend(blend(__ldg(top), __ldg(top + 1), point.x - corner.x),
                     blend(__ldg(bottom), __ldg(bottom + 1), point.x - corner.x), point.y - corner.y);
    }
};

// The same reads, in the first layer alone.
template <class Pattern> struct Flat : Pattern {
    BOTH Place at(unsigned x, unsigned y, unsigned read) {
        Place place = Pattern::at(x, y, read);
        return {place.x, place.y, 0};
    }
};

template <class Fetch> struct Four : Reader<FourTexels, 4> {
    READ {
        return Fetch::read(in, at) + Fetch::read(in, {at.x + 1, at.y, at.layer}) +
               Fetch::read(in, {at.x, at.y + 1, at.layer}) + Fetch::read(in, {at.x + 1, at.y + 1, at.layer});
    }
};

static __device__ float sum_of(float4 texels) {
    return texels.x + texels.y + texels.z + texels.w;
}

// A gather returns four registers, which takes a texture unit as long as two fetches of one.
struct Gather : Reader<FourTexels, 2> {
    READ {
        float2 point = coordinates(at, 1);
        return sum_of(tp_tex2Dgather_float4(in.layers[at.layer], point.x, point.y, 0));
    }
};

struct LayeredGather : Reader<FourTexels, 2> {
    READ {
        float2 point = coordinates(at, 1);
        return sum_of(tp_tex2DLayeredGather_float4(in.layered, point.x, point.y, int(at.layer), 0));
    }
};

template <class Pattern, class Method>
__global__ void sum_reads(const __grid_constant__ Inputs in, float *sums) {
    unsigned x = blockIdx.x * block_width + threadIdx.x, y = blockIdx.y * block_height + threadIdx.y;
    float sum = 0;
#pragma unroll 16
    for (unsigned read = 0; read < Pattern::reads; read++) sum += Method::read(in, Pattern::at(x, y, read));
    sums[y * grid_width + x] = sum;
}

struct Case {
    const char *group, *name;
    void (*kernel)(Inputs, float *);
    Place (*at)(unsigned x, unsigned y, unsigned read);
    float (*expected)(Place at, float fraction);
    unsigned reads, memory_bytes;
    int fetches, loads;
};

template <class Pattern, class Method>
constexpr Case make_case(const char *group, const char *name) noexcept {
    return {group,
            name,
            sum_reads<Pattern, Method>,
            Pattern::at,
            Method::expected,
            Pattern::reads,
            Pattern::memory_bytes,
            Method::fetches,
            Method::loads};
}

static const Case cases[] = {
    make_case<Rows, ImageLoad>("coherent reads", "global load"),
    make_case<Rows, ImageFetch>("coherent reads", "texture"),
    make_case<Columns, ImageLoad>("strided reads", "global load"),
    make_case<Columns, ImageFetch>("strided reads", "texture"),
    make_case<Scattered, ImageLoad>("random reads", "global load"),
    make_case<Scattered, ImageFetch>("random reads", "texture"),
    make_case<Lookups, ImageLoad>("tiny table", "global load"),
    make_case<Lookups, TableFetch>("tiny table", "texture"),
    make_case<Cached, VolumeTrilinear>("layered against 3D", "3D, trilinear"),
    make_case<Cached, LayeredBilinear>("layered against 3D", "layered, bilinear"),
    make_case<Cached, SoftwareBilinear>("bilinear filtering", "software, four loads"),
    make_case<Cached, LayeredBilinear>("bilinear filtering", "hardware"),
    make_case<Flat<Cached>, Four<SeparateFetch>>("2D gather", "four point fetches"),
    make_case<Flat<Cached>, Gather>("2D gather", "gather"),
    make_case<Cached, Four<LayeredFetch>>("layered gather", "four point fetches"),
    make_case<Cached, LayeredGather>("layered gather", "gather"),
    make_case<LayerPerFetch, LayeredFetch>("switching at each fetch", "layers of one texture"),
    make_case<LayerPerFetch, SeparateFetch>("switching at each fetch", "16 textures"),
    make_case<LayerPerThread, LayeredFetch>("switching within a warp", "layers of one texture"),
    make_case<LayerPerThread, SeparateFetch>("switching within a warp", "16 textures"),
};

#endif
