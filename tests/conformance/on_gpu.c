#include "gpu.h"
#include "target.h"

const bool target_has_builtins = true;

static Gpu gpu;
static const Allocation *allocation;
static uint64_t handle;

const char *target_open(void) {
    return gpu_open(&gpu);
}

void target_close(void) {
    gpu_close(&gpu);
}

const char *target_name(void) {
    return format(&gpu.arena, "%s, sm_%d", gpu.properties.name, gpu.arch);
}

bool target_can_run(const Function *function) {
    return function->min_arch <= gpu.arch && function->ptx_version <= PTX_VERSION &&
           (!function->is_sparse || gpu.properties.sparseCudaArraySupported);
}

uint64_t target_bind(Setup *setup) {
    allocation = gpu_allocation(&gpu, &setup->image);
    setup->image = allocation->image;
    return handle = gpu_create_handle(allocation, setup);
}

void target_unbind(void) {
    gpu_destroy_handle(allocation, handle);
}

void target_upload(void *texels) {
    gpu_copy(allocation, (Texel){0}, allocation->image.size, texels, cudaMemcpyHostToDevice);
}

void target_download(void *texels) {
    gpu_copy(allocation, (Texel){0}, allocation->image.size, texels, cudaMemcpyDeviceToHost);
}

void target_launch(const Function *function, int variant, Call calls[POINTS]) {
    gpu_launch(&gpu, function, variant, calls);
}
