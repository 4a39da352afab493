// Launch one thread. It waits until the clock has passed 32 bits. nvcc stores 1, and clang 0.
extern "C" __global__ void reproduce(int *out) {
    while (clock64() >> 32 == 0) continue;
    long long now = clock();
    *out = now >> 32 > 0;
}
