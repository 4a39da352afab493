// Functions whose meaning a wrapper could easily lose. cases.py says what each must give.
#include <cuda_fp16.h>

// clang prints this immediate as -1, and nvcc as 1.
template <bool B> static __device__ int add_flag(int x) {
    int r;
    asm("add.s32 %0, %1, %2;" : "=r"(r) : "r"(x), "n"(B));
    return r;
}

__device__ int add_true(int x) {
    return add_flag<true>(x);
}

__device__ void no_operands() {
    asm volatile("{ .reg .u32 t; mov.u32 t, %laneid; }");
}

__device__ int unique_label(int x) {
    int r;
    asm("{ mov.b32 %0, %1; bra D%=;\nD%=: }" : "=r"(r) : "r"(x));
    return r;
}

// Without the "&", a loop that feeds the result back gives r the register of x.
__device__ unsigned step(unsigned x, unsigned y) {
    unsigned r;
    asm("mov.b32 %0, 1; add.s32 %0, %0, %1; mul.lo.s32 %0, %0, %2;" : "=&r"(r) : "r"(x), "r"(y));
    return r;
}

// NVIDIA's header makes this load volatile, and clang's does not.
__device__ int streaming(const int *p) {
    return __ldcs(p);
}

__device__ void publish(volatile int *flag) {
    int lane;
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(lane));
    *flag = lane;
}

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone): the checks do not read asm
#define ADD(r, x, k) asm("add.s32 %0, %1, " #k ";" : "=r"(r) : "r"(x))

__device__ void two_stores(int *a, int *b, int x) {
    int p, q;
    ADD(p, x, 1);
    ADD(q, x, 2);
    *b = q;
    *a = p;
}

__device__ int two_switches(int m, int x) {
    int r, s;
    switch (m) {
    case 0: ADD(r, x, 100); break;
    default: ADD(r, x, 2000);
    }
    switch (m) {
    case 2: ADD(s, r, 30000); break;
    default: ADD(s, r, 100);
    }
    return s;
}

__device__ int cast_selector(signed char m, int x) {
    int r;
    switch ((unsigned char)m) {
    case 200: ADD(r, x, 100); break;
    case 1: ADD(r, x, 2000); break;
    default: ADD(r, x, 30000);
    }
    return r;
}

// The selector is an operand too, so no one value can stand for the others.
__device__ int own_operand(int m) {
    int r;
    if (m)
        ADD(r, m, 10);
    else
        ADD(r, m, 20);
    return r;
}

__device__ void only_some(int *p, int m) {
    switch (m) {
    case 1: asm volatile("red.add.s32 [%0], 1;" ::"l"(p) : "memory"); break;
    case 2: asm volatile("red.add.s32 [%0], 2;" ::"l"(p) : "memory"); break;
    default: break;
    }
}
// NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone)

__device__ float load_cached(const float *p) {
    return __ldg(p);
}

__device__ float add(float *p, float v) {
    return atomicAdd(p, v);
}

// clang has libdevice for the first, and a stronger atomic than nvcc for the second.
__device__ int ones(unsigned x) {
    return __popc(x);
}

__device__ int exchange(int *p, int old, int wanted) {
    return atomicCAS(p, old, wanted);
}

__device__ __half2 fused(__half2 a, __half2 b, __half2 c) {
    return __hfma2(a, b, c); // NOLINT(performance-unnecessary-value-param): it is one register
}

__device__ unsigned shared_address(const void *p) {
    return __cvta_generic_to_shared(p);
}

enum class Small : unsigned char { a, b };

__device__ int small_enum(Small m) {
    int r;
    asm("mov.b32 %0, %1;" : "=r"(r) : "r"((int)m));
    return r;
}

__device__ int eleven(int x) {
    int a[11], last = 10;
    for (int &each : a) each = x;
    asm("add.s32 %10, %9, %0;"
        : "+r"(a[0]), "+r"(a[1]), "+r"(a[2]), "+r"(a[3]), "+r"(a[4]), "+r"(a[5]), "+r"(a[6]), "+r"(a[7]),
          "+r"(a[8]), "+r"(a[9]), "+r"(a[10]));
    return a[last / 2 + last % 6 + 1];
}

__device__ void accumulate(int &sum, const int &x) {
    asm("add.s32 %0, %0, %1;" : "+r"(sum) : "r"(x));
}

__device__ int second(int (&pair)[2], int x) {
    asm("add.s32 %0, %2, 1; add.s32 %1, %2, 2;" : "=&r"(pair[0]), "=r"(pair[1]) : "r"(x));
    return pair[1];
}

__device__ int larger(int a, int b) {
    asm("max.s32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

__device__ unsigned larger(unsigned a, unsigned b) {
    asm("max.u32 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

__device__ int parts(int a, int b, int c) {
    asm("vmad.s32.s32.s32 %0, -%1.b1, %2.h1, %0;" : "+r"(c) : "r"(a), "r"(b));
    return c;
}

// Built by LLVM, the store would be of the number 3 and not of its low byte.
__device__ void low_byte(unsigned char *byte, float x) {
    asm("add.f32 %0, %0, %0;" : "+f"(x));
    *byte = (unsigned char)__float_as_uint(x);
}

struct Counter {
    int step, total;
};

__device__ int count(Counter *counter, int x) {
    counter->total = x;
    asm volatile("red.add.s32 [%0+4], %1;" : : "l"(counter), "r"(counter->step) : "memory");
    return counter->total;
}

__device__ int stepped(const Counter &counter, int x) {
    asm("add.s32 %0, %0, %1;" : "+r"(x) : "r"(counter.step));
    return x;
}

// `to` may be `x`, so a wrapper that took x by value would return the old one.
__device__ int read_again(int &to, const int &x) {
    asm("add.s32 %0, %1, 1;" : "=r"(to) : "r"(x));
    return x;
}

__device__ int peek(const int &flag) {
    int value;
    asm volatile("ld.volatile.b32 %0, [%1];" : "=r"(value) : "l"(&flag));
    return value;
}

// Only nvcc takes a register's name after one percent sign.
#if !defined(__clang_analyzer__)
__device__ int bare_names(int x) {
    asm("{ .reg .b32 %lane, %%twice; mov.u32 %lane, %laneid;"
        R"(add.s32 %twice, %0, %0; add.s32 %0, %%twice, %lane; })"
        : "+r"(x));
    return x;
}
#endif

// clang by itself does not define the macro.
#if __CUDACC_VER_MAJOR__ >= 11
__device__ int recent(int x) {
    asm("add.s32 %0, %0, 11;" : "+r"(x));
    return x;
}
#endif
