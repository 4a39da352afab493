#include "instance.h"

#include <stdlib.h>

/* Asking a destroyed context for its identity would do, but compute-sanitizer would report that as an error.
 */
static bool is_primary_active(CUdevice device) {
    unsigned flags = 0;
    int active = 0;
    return tp_driver.cuDevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active;
}

bool tp_instance_is_alive(const Instance *instance) {
    unsigned long long identity = 0;
    if (tp_driver_load() != cudaSuccess || (instance->is_primary && !is_primary_active(instance->device)))
        return false;
    return tp_driver.cuCtxGetId(instance->context, &identity) == CUDA_SUCCESS &&
           identity == instance->identity;
}

void tp_instance_free_all(Reference *reference) {
    while (reference->instances) {
        Instance *instance = reference->instances;
        reference->instances = instance->next;
        free(instance);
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

static cudaError_t describe_device(Instance *instance) {
    TRY(DRIVER(cuCtxGetDevice, &instance->device));
    if (is_primary_active(instance->device)) {
        CUcontext primary = NULL;
        TRY(DRIVER(cuDevicePrimaryCtxRetain, &primary, instance->device));
        TRY(DRIVER(cuDevicePrimaryCtxRelease_v2, instance->device));
        instance->is_primary = primary == instance->context;
    }
    return read_limits(instance->device, &instance->limits);
}

static cudaError_t find_handle(const Reference *reference, CUfunction kernel, Instance *instance) {
    CUmodule module = NULL;
    TRY(DRIVER(cuFuncGetModule, &module, kernel));
    CUresult result = reference->is_surface
                          ? tp_driver.cuModuleGetSurfRef(&instance->surface, module, reference->symbol)
                          : tp_driver.cuModuleGetTexRef(&instance->texture, module, reference->symbol);
    if (result != CUDA_ERROR_NOT_FOUND) return tp_driver_result(result, "to look the reference up");
    instance->texture = NULL;
    instance->surface = NULL;
    return cudaSuccess;
}

cudaError_t tp_instance_open(Reference *reference, Instance **instance) {
    cudaFunction_t kernel = NULL;
    cudaError_t error = reference->find_kernel(&kernel, reference->anchor);
    if (error != cudaSuccess)
        return FAIL(error, "its kernels cannot be loaded on a GPU: %s.", cudaGetErrorString(error));
    CUcontext context = NULL;
    unsigned long long identity = 0;
    TRY(tp_driver_load());
    TRY(DRIVER(cuCtxGetCurrent, &context));
    TRY(DRIVER(cuCtxGetId, context, &identity));

    Instance **link = &reference->instances;
    while (*link && (*link)->context != context) link = &(*link)->next;
    if (!*link || (*link)->identity != identity) {
        Instance made = {.next = *link ? (*link)->next : NULL, .context = context, .identity = identity};
        TRY(describe_device(&made));
        TRY(find_handle(reference, kernel, &made));
        if (!*link) *link = malloc(sizeof made);
        if (!*link) return FAIL(cudaErrorMemoryAllocation, "the host is out of memory.");
        **link = made;
    }
    *instance = *link;
    return cudaSuccess;
}
