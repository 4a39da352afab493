// Functions that depend on the GPU, each in its own way. cases.py says what each must give.

__device__ int either(int x) {
    int r;
#if __CUDA_ARCH__ >= 800
    asm("add.s32 %0, %1, 80;" : "=r"(r) : "r"(x));
#else
    asm("add.s32 %0, %1, 70;" : "=r"(r) : "r"(x));
#endif
    return r;
}

// There is no sm_76.
#if __CUDA_ARCH__ > 750
__device__ unsigned total(unsigned x) {
    return __reduce_add_sync(~0U, x);
}
#endif

// Only ptxas knows that this needs sm_61.
__device__ int dot(int a, int b) {
    int r;
    asm("dp4a.s32.s32 %0, %1, %2, 0;" : "=r"(r) : "r"(a), "r"(b));
    return r;
}

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
__device__ void fence() {
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}
#endif
