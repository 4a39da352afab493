// Launch one thread, with *out = (0, 0). nvcc leaves (2, 2), and clang (0, 0). It needs sm_90.
extern "C" __global__ void reproduce(float2 *out) {
    atomicAdd(out, make_float2(1, 1));
    atomicAdd(out, make_float2(1, 1));
}
