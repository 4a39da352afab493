// A function for each shape that a wrapper can have. test_probes.py compiles each against its wrapper.

static __device__ unsigned reverse(unsigned x) {
    asm("brev.b32 %0, %0;" : "+r"(x));
    return x;
}

__device__ unsigned declared_first(unsigned x);
__device__ unsigned declared_first(unsigned x) {
    for (int i = 0; i < 3; i++) x = reverse(x);
    return x;
}

__device__ double conversions(signed char small, unsigned short middle, float real) {
    long long sum;
    asm("mad.lo.s64 %0, %1, %2, %3;"
        : "=l"(sum)
        : "l"((long long)small), "l"((long long)middle), "l"((long long)real));
    return (short)sum;
}

__device__ float constants(float x) {
    float y;
    asm("{ .reg .b32 t; shl.b32 t, %2, %3; mov.b32 %0, t; fma.rn.f32 %0, %0, %1, %4; }"
        : "=f"(y)
        : "f"(x), "r"(-7), "n"(3), "f"(0.5f));
    return y;
}

__device__ void pointers(const float *from, float2 *to) {
    float2 pair;
    asm volatile("ld.v2.f32 {%0, %1}, [%2];" : "=f"(pair.y), "=f"(pair.x) : "l"(from) : "memory");
    *to = pair;
}

__device__ float4 padded(float x, int unused) {
    (void)unused;
    float4 all = {};
    asm("ex2.approx.f32 %0, %1;" : "=f"(all.z) : "f"(x));
    return all;
}

__device__ int selected(float x, int mode) {
    int y;
    switch (mode) {
    // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read asm strings
    case 5: asm("cvt.rzi.s32.f32 %0, %1;" : "=r"(y) : "f"(x)); break;
    case -1: asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(y) : "f"(x)); break;
    default: asm("cvt.rni.s32.f32 %0, %1;" : "=r"(y) : "f"(x));
    }
    return y;
}

enum class Round { down, up };
enum class Scale { up, down };

// NOLINTBEGIN(bugprone-branch-clone): the check does not read asm strings
__device__ int rounded(float x, Round way) {
    int y;
    switch (way) {
    case Round::down: asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(y) : "f"(x)); break;
    case Round::up: asm("cvt.rpi.s32.f32 %0, %1;" : "=r"(y) : "f"(x)); break;
    }
    return y;
}

__device__ float scaled(float x, Scale way) {
    unsigned bits = __float_as_uint(x);
    switch (way) {
    case Scale::up: asm("add.u32 %0, %0, 0x800000;" : "+r"(bits)); break;
    case Scale::down: asm("sub.u32 %0, %0, 0x800000;" : "+r"(bits)); break;
    default: __builtin_unreachable();
    }
    return __uint_as_float(bits);
}
// NOLINTEND(bugprone-branch-clone)

__device__ int shuffled(int result, int r0) {
    return __shfl_xor_sync(0xffffffffu, result, r0);
}

__device__ float composed(cudaTextureObject_t image, float2 at) {
    float2 moved = tex2D<float2>(image, at.x, at.y);
    return tex2D<float>(image, moved.y, moved.x);
}

namespace quoted {
__device__ unsigned text() {
    unsigned lane;
    asm("mov.u32 %0, %%laneid; /* \"$5\" \\ ?\?/ */" : "=r"(lane));
    return lane;
}
} // namespace quoted

// A probe may be a whole program.
__global__ void kernel_of_its_own() {}

void launch() {
    kernel_of_its_own<<<1, 1>>>();
}
