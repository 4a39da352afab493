// Launch one thread, with *out = 5. nvcc leaves 5, and clang 0x80000000.
extern "C" __global__ void reproduce(unsigned *out) {
    atomicMin_block(out, 0x80000000u);
}
