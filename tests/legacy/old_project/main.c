/* A header in front of this line would make it count for nothing, and leave memrchr undeclared. */
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <stdio.h>
#include <string.h>

#include <cuda_runtime_api.h>

int has_reference(void);
void sample(float *results, size_t count);

int main(void) {
    struct cudaDeviceProp device;
    float results[3] = {0};
    (void)memrchr;
    if (!has_reference()) return 1;
    if (cudaGetDeviceProperties(&device, 0) != cudaSuccess) return 77;
    if (device.computeMode == cudaComputeModeProhibited || device.clockRate <= 0) return 1;
    sample(results, 3);
    printf("%g %g %g\n", results[0], results[1], results[2]);
    return fflush(stdout);
}
