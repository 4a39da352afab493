// Shapes that the toolkit's calls lack: tied and immediate operands, predicates, conversions, two steps.
__device__ int add_in_place(int total, int step) {
    asm("add.s32 %0, %0, %1;" : "+r"(total) : "r"(step));
    return total;
}

__device__ unsigned blend(unsigned a, unsigned b, unsigned c) {
    unsigned mixed;
    asm("lop3.b32 %0, %1, %2, %3, %4;" : "=r"(mixed) : "r"(a), "r"(b), "r"(c), "n"(0xca));
    return mixed;
}

__device__ int pick(bool first, short a, signed char b) {
    int picked;
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; mov.b32 %0, %3; @p mov.b32 %0, %2; }"
        : "=r"(picked)
        : "r"((int)first), "r"((int)a), "r"((int)b));
    return picked;
}

__device__ float2 lookup_twice(cudaTextureObject_t texture, int x, float *middle) {
    float a, b, c, d, e, f, g, h;
    asm("tex.1d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5}];"
        : "=f"(a), "=f"(b), "=f"(c), "=f"(d)
        : "l"(texture), "f"((float)x));
    asm("tex.1d.v4.f32.f32 {%0, %1, %2, %3}, [%4, {%5}];"
        : "=f"(e), "=f"(f), "=f"(g), "=f"(h)
        : "l"(texture), "f"(b));
    *middle = a;
    return {h, e};
}

__device__ unsigned with_carry(unsigned x) {
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(x));
    return x;
}

__device__ unsigned warp_sum(unsigned value) {
    unsigned sum;
    asm volatile("redux.sync.add.u32 %0, %1, 0xffffffff;" : "=r"(sum) : "r"(value));
    return sum;
}
