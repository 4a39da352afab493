// texprobe generate --out wrappers --probe my_instructions.cu

// Inline asm becomes tp_byte_permute.
__device__ unsigned byte_permute(unsigned low, unsigned high, unsigned pattern) {
    unsigned permuted;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(permuted) : "r"(low), "r"(high), "r"(pattern));
    return permuted;
}

// So does an nvvm intrinsic, here llvm.nvvm.read.ptx.sreg.tid.x.
__device__ unsigned thread_x() {
    return threadIdx.x;
}

// The guard becomes the wrapper's min_arch.
#if __CUDA_ARCH__ >= 750
__device__ float fast_tanh(float x) {
    float y;
    asm("tanh.approx.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}
#endif
