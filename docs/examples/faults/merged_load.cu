// Launch one thread, with out[0] = 5. nvcc stores 5 and 6 after it, and clang 5 and 5.
extern "C" __global__ void reproduce(int *out) {
    int before = __ldcg(out);
    *out = before + 1;
    int after = __ldcg(out);
    out[1] = before;
    out[2] = after;
}
