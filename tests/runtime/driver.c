#include "driver.h"

#include <dlfcn.h>

void *driver_function(const char *name) {
    void *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW), name);
    EXPECT_THAT(function, "the driver has no %s", name);
    return function;
}

CUcontext push_new_context(void) {
    /* What cuCtxCreate takes depends on the toolkit. This version is in every driver. */
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = driver_function("cuCtxCreate_v2");
    CUcontext context;
    EXPECT(create(&context, 0, 0) == CUDA_SUCCESS);
    return context;
}

CUcontext current_context(void) {
    CUcontext context = NULL;
    DRIVER_FUNCTION(cuCtxGetCurrent)(&context);
    return context;
}
