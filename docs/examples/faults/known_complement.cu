// For *in = 1 this must store 254.
extern "C" __global__ void known_complement(const long long *in, float *out) {
    const long long m = *in;
    unsigned bits = static_cast<unsigned>(m);
    asm volatile("" : : "r"(bits));
    if (m != 1) return;
    asm("not.b32 %0, %0;" : "+r"(bits));
    *out = static_cast<unsigned char>(bits);
}
