#include "registry.h"

#include <stdlib.h>

/* Asking a destroyed context for its identity would do, but compute-sanitizer would report that as an error.
 */
static bool is_primary_active(CUdevice device) {
    unsigned flags = 0;
    int active = 0;
    return tp_driver.cuDevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active;
}

bool tp_binding_is_alive(const Binding *binding) {
    unsigned long long identity = 0;
    if (tp_driver_load() != cudaSuccess || (binding->is_primary && !is_primary_active(binding->device)))
        return false;
    return tp_driver.cuCtxGetId(binding->context, &identity) == CUDA_SUCCESS && identity == binding->identity;
}

void tp_binding_free_all(Reference *reference) {
    while (reference->bindings) {
        Binding *binding = reference->bindings;
        reference->bindings = binding->next;
        free(binding);
    }
}

static cudaError_t read_limits(CUdevice device, Limits *limits) {
    const struct {
        size_t *limit;
        CUdevice_attribute attribute;
    } wanted[] = {
        {&limits->alignment, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT},
        {&limits->pitch_alignment, CU_DEVICE_ATTRIBUTE_TEXTURE_PITCH_ALIGNMENT},
        {&limits->pitched_width, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_WIDTH},
        {&limits->pitched_height, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_HEIGHT},
        {&limits->pitch, CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LINEAR_PITCH},
    };
    for (size_t index = 0; index < sizeof wanted / sizeof *wanted; index++) {
        int value = 0;
        TRY(DRIVER(cuDeviceGetAttribute, &value, wanted[index].attribute, device));
        *wanted[index].limit = (size_t)value;
    }
    return cudaSuccess;
}

static cudaError_t describe_device(Binding *binding) {
    TRY(DRIVER(cuCtxGetDevice, &binding->device));
    if (is_primary_active(binding->device)) {
        CUcontext primary = NULL;
        TRY(DRIVER(cuDevicePrimaryCtxRetain, &primary, binding->device));
        TRY(DRIVER(cuDevicePrimaryCtxRelease_v2, binding->device));
        binding->is_primary = primary == binding->context;
    }
    return read_limits(binding->device, &binding->limits);
}

static cudaError_t find_handle(const Reference *reference, CUfunction kernel, Binding *binding) {
    CUmodule module = NULL;
    TRY(DRIVER(cuFuncGetModule, &module, kernel));
    CUresult result = reference->is_surface
                          ? tp_driver.cuModuleGetSurfRef(&binding->surface, module, reference->symbol)
                          : tp_driver.cuModuleGetTexRef(&binding->texture, module, reference->symbol);
    if (result != CUDA_ERROR_NOT_FOUND) return tp_driver_result(result, "to look the reference up");
    binding->texture = NULL;
    binding->surface = NULL;
    return cudaSuccess;
}

cudaError_t tp_binding_open(Reference *reference, Binding **binding) {
    cudaFunction_t kernel = NULL;
    cudaError_t error = reference->find_kernel(&kernel, reference->anchor);
    if (error != cudaSuccess)
        return FAIL(error, "its kernels cannot be loaded on a GPU: %s.", cudaGetErrorString(error));
    CUcontext context = NULL;
    unsigned long long identity = 0;
    TRY(tp_driver_load());
    TRY(DRIVER(cuCtxGetCurrent, &context));
    TRY(DRIVER(cuCtxGetId, context, &identity));

    Binding **link = &reference->bindings;
    while (*link && (*link)->context != context) link = &(*link)->next;
    if (!*link || (*link)->identity != identity) {
        Binding made = {.next = *link ? (*link)->next : NULL, .context = context, .identity = identity};
        TRY(describe_device(&made));
        TRY(find_handle(reference, kernel, &made));
        if (!*link) *link = malloc(sizeof made);
        if (!*link) return FAIL(cudaErrorMemoryAllocation, "the host is out of memory.");
        **link = made;
    }
    *binding = *link;
    return cudaSuccess;
}
