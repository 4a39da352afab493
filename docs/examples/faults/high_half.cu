// The high half of a widened 16-bit number is 0.
extern "C" __global__ void high_half(const unsigned short *in, float *out) {
    unsigned short high;
    asm("{ .reg .b16 low; mov.b32 {low, %0}, %1; }" : "=h"(high) : "r"(static_cast<unsigned>(*in)));
    *out = high;
}
