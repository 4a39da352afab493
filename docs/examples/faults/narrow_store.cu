// Stores the low byte of a half's bits. For 1.5 the sum is 0x4200, so that byte is 0.
#include <cuda_fp16.h>

extern "C" __global__ void narrow_store(const __half *in, unsigned char *out) {
    unsigned short bits = __half_as_ushort(__hadd(*in, *in));
#ifdef MOVE
    asm("mov.b16 %0, %0;" : "+h"(bits));
#endif
    *out = static_cast<unsigned char>(bits);
}
