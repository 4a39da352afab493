// Every conversion, in probes whose asm is empty, so that they also run on a CPU.
#include <vector_types.h>

static __device__ unsigned pass(unsigned value) {
    asm("" : "+r"(value));
    return value;
}

__device__ longlong3 extend(signed char a, unsigned char b, short c, bool d, unsigned *flag) {
    *flag = pass(d);
    return {int(pass(a)), pass(b), short(pass(c))};
}

__device__ char3 narrow(long long a, ushort2 b) {
    return {static_cast<signed char>(pass(a)), static_cast<signed char>(pass(b.y)), -7};
}

__device__ float4 to_floats(int a, unsigned b, double c) {
    return {float(int(pass(a))), float(pass(b)), float(c), float(static_cast<signed char>(pass(b)))};
}

__device__ double2 to_doubles(float a, unsigned long long b, unsigned c) {
    pass(c);
    return {a, double(b)};
}

__device__ int2 from_floats(float a, double positive) {
    return {int(pass(short(a))), int(pass(unsigned(positive)))};
}

__device__ float bits(float a, double b, unsigned long long *wide, float2 *constants) {
    unsigned result = pass(__builtin_bit_cast(unsigned, a));
    *wide = __builtin_bit_cast(unsigned long long, b);
    *constants = {0.1F, -__builtin_huge_valf()};
    return __builtin_bit_cast(float, result);
}

__device__ bool is_set(unsigned char a, bool b, bool *other, double *as_double) {
    bool set = pass(a), flag = pass(b);
    *other = flag;
    *as_double = flag;
    return set;
}

// Both are Int8 in Julia.
__device__ unsigned pick_char(unsigned a, unsigned) {
    return pass(a);
}

__device__ unsigned pick_schar(unsigned, unsigned b) {
    return pass(b);
}

// Names that Julia, Python or PTX keep for themselves.
__device__ uint4 end(unsigned function, unsigned lambda, unsigned lambda_, unsigned _, unsigned UInt32) {
    pass(UInt32);
    return {pass(function), pass(lambda), pass(lambda_), pass(_)};
}

__device__ uint2 lambda(unsigned in, unsigned None) {
    return {pass(None), pass(in)};
}

__device__ unsigned clamp(unsigned reinterpret) {
    return pass(reinterpret);
}
