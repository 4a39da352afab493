#include "counted.h"

#include <cuda_runtime_api.h>
#include <malloc.h>

atomic_long live_objects;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses,misc-use-internal-linkage)
 */
#define COUNTED(name, change, parameters, arguments)                                                         \
    cudaError_t __real_##name parameters;                                                                    \
    cudaError_t __wrap_##name parameters {                                                                   \
        cudaError_t error = __real_##name arguments;                                                         \
        if (error == cudaSuccess) live_objects += (change);                                                  \
        return error;                                                                                        \
    }
/* clang-format off */
COUNTED(cudaMalloc3DArray, 1, (void *a, void *b, struct cudaExtent c, unsigned d), (a, b, c, d))
COUNTED(cudaMallocArray, 1, (void *a, void *b, size_t c, size_t d, unsigned e), (a, b, c, d, e))
COUNTED(cudaMallocMipmappedArray, 1, (void *a, void *b, struct cudaExtent c, unsigned d, unsigned e), (a, b, c, d, e))
COUNTED(cudaCreateTextureObject, 1, (void *a, void *b, void *c, void *d), (a, b, c, d))
COUNTED(cudaCreateSurfaceObject, 1, (void *a, void *b), (a, b))
COUNTED(cudaEventCreateWithFlags, 1, (void *a, unsigned b), (a, b))
COUNTED(cudaFreeArray, -1, (void *a), (a))
COUNTED(cudaFreeMipmappedArray, -1, (void *a), (a))
COUNTED(cudaDestroyTextureObject, -1, (cudaTextureObject_t a), (a))
COUNTED(cudaDestroySurfaceObject, -1, (cudaSurfaceObject_t a), (a))
COUNTED(cudaEventDestroy, -1, (void *a), (a))
/* clang-format on */
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses,misc-use-internal-linkage)
 */

long host_bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}
