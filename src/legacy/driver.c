#include "driver.h"

#include <dlfcn.h>
#include <pthread.h>

Driver tp_driver;
static const char *missing = "libcuda.so.1";

static void load(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) return;
    missing = NULL;
#define X(name)                                                                                              \
    *(void **)&tp_driver.name = dlsym(library, #name);                                                       \
    if (!tp_driver.name) missing = #name;
    DRIVER_CALLS(X)
#undef X
}

cudaError_t tp_driver_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!missing) return cudaSuccess;
    return FAIL(cudaErrorNotSupported,
                "this NVIDIA driver lacks %s, which references need. Use a driver that has it, or move to "
                "texture objects.",
                missing);
}

cudaError_t tp_driver_result(CUresult result, const char *name) {
    if (result == CUDA_SUCCESS) return cudaSuccess;
    cudaError_t error = (cudaError_t)result; /* the two number their errors alike */
    return FAIL(error, "the driver refused %s: %s.", name, cudaGetErrorString(error));
}
