// Launch one thread, with *out = 0. nvcc leaves 0, and clang minus infinity.
extern "C" __global__ void reproduce(double *out) {
    *out = scalbln(*out, 1L << 40);
}
