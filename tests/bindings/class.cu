// Every shape of asm that a wrapper can have. The file's name, and so the family's, is a keyword of Python.
#include <vector_types.h>

enum Rounding { RoundDown = -1, RoundUp = 4, RoundNearest = 9 };

__device__ int two_steps(int a, int b) {
    int product, sum;
    asm("mul.lo.s32 %0, %1, %2;" : "=r"(product) : "r"(a), "r"(b));
    asm("sub.s32 %0, %1, %2;" : "=r"(sum) : "r"(product), "r"(1000));
    return sum;
}

__device__ unsigned shift_three(unsigned a) {
    asm("shl.b32 %0, %0, %1;" : "+r"(a) : "n"(3));
    return a;
}

__device__ uint2 shift_five(unsigned a, unsigned b) {
    asm("shl.b32 %0, %0, %1;" : "+r"(a) : "n"(5));
    asm("{ add.s32 %0, %0, %2; xor.b32 %1, %1, %3; }" : "+r"(a), "+r"(b) : "n"(-5), "r"(0xf0f0f0f0));
    return {a, b};
}

__device__ double mixed(float a, double b, unsigned short c, unsigned short *low, float *single) {
    double sum;
    float twice;
    unsigned short inverted;
    asm("add.f64 %0, %3, %4; add.f32 %1, %5, %5; not.b16 %2, %6;"
        : "=d"(sum), "=f"(twice), "=h"(inverted)
        : "d"(b), "d"(0.3), "f"(a), "h"(c));
    *low = inverted;
    *single = twice;
    return sum;
}

// NOLINTBEGIN(bugprone-branch-clone): the check does not compare the text of an asm
__device__ int rounded(float a, Rounding mode = RoundUp) {
    float scaled;
    int whole;
    asm("mul.rn.f32 %0, %1, %2;" : "=f"(scaled) : "f"(a), "f"(1.5F));
    switch (mode) {
    case RoundDown: asm("cvt.rmi.s32.f32 %0, %1;" : "=r"(whole) : "f"(scaled)); break;
    case RoundUp: asm("cvt.rpi.s32.f32 %0, %1;" : "=r"(whole) : "f"(scaled)); break;
    default: asm("cvt.rni.s32.f32 %0, %1;" : "=r"(whole) : "f"(scaled));
    }
    return whole;
}

__device__ void write_bits(unsigned *target, unsigned a, bool inverts = true) {
    if (inverts)
        asm volatile("{ .reg .b32 t; not.b32 t, %1; st.b32 [%0], t; }" ::"l"(target), "r"(a) : "memory");
    else
        asm volatile("st.b32 [%0], %1;" ::"l"(target), "r"(a) : "memory");
}
// NOLINTEND(bugprone-branch-clone)

__device__ unsigned swap_halves(ushort2 *pair) {
    unsigned short low, high;
    asm volatile("ld.v2.b16 {%0, %1}, [%2];" : "=h"(low), "=h"(high) : "l"(pair) : "memory");
    *pair = {high, low};
    return low;
}

__device__ unsigned quoted(unsigned laneid) {
    unsigned result;
    asm("{\n\t.reg .b32 $t; // \"$(1)\" ${x} \\ \"\"\" ?\?\? 100%%\n\tmov.u32 $t, %%laneid;\n\tsub.u32 %0, "
        "%1, $t;\n}"
        : "=r"(result)
        : "r"(laneid));
    return result;
}

__device__ void nothing() {
    asm volatile("membar.cta;" ::: "memory");
}

#ifdef __clang__
__device__ unsigned permute(unsigned a, unsigned b) {
    return __nvvm_prmt(a, b, 0x5140);
}
#else
__device__ unsigned permute(unsigned a, unsigned b) {
    return __byte_perm(a, b, 0x5140);
}
#endif
