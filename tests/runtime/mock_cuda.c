#include "mock_cuda.h"

#include "gpu/driver.h"
#include "gpu/kernels.h"
#include "support/suite.h"

#include <stdlib.h>

/* The functions have CUDA's signatures, and most ignore most of them. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
 */

MockDevice mock_devices[MOCK_DEVICES];
static MockDevice *stack[8], **current = stack; /* a context is the address of its device */

int mock_current_device(void) {
    return *current ? (int)(*current - mock_devices) : NO_DEVICE;
}

void mock_set_device(int device) {
    *current = &mock_devices[device];
    (*current)->started = true;
}

cudaStream_t mock_stream(int device) {
    return (cudaStream_t)&mock_devices[device];
}

/* As in CUDA, a call that needs a context starts device 0 if the thread has none. */
static MockDevice *here(void) {
    if (!*current) mock_set_device(0);
    return *current;
}

static MockDevice *on(cudaStream_t stream) {
    bool is_default = !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
    ck_assert_msg(is_default || (MockDevice *)stream == here(), "a stream was used outside its context");
    return here();
}

/* An array, an event or a handle is the address of a pointer to its device. */
static void *make(int *count) {
    MockDevice **object = malloc(sizeof *object);
    *object = here();
    ++*count;
    return object;
}

static MockDevice *owner(const void *object) {
    return *(MockDevice *const *)object;
}

static void *from_handle(unsigned long long handle) {
    return (void *)handle; /* NOLINT(performance-no-int-to-ptr) */
}

static cudaError_t use(const void *object, int *count) {
    ck_assert_msg(owner(object) == here(), "an object was used outside its context");
    ++*count;
    return cudaSuccess;
}

static cudaError_t destroy(void *object, int *count) {
    ck_assert_msg(owner(object) == here(), "an object was destroyed outside its context");
    --*count;
    free(object);
    return cudaSuccess;
}

/* Each line is one function: its name and parameters, and what it does before it succeeds. */
#define RUNTIME(name, parameters, ...)                                                                       \
    cudaError_t name parameters {                                                                            \
        __VA_ARGS__;                                                                                         \
        return cudaSuccess;                                                                                  \
    }
#define DRIVER_API(name, parameters, ...)                                                                    \
    CUresult name parameters {                                                                               \
        __VA_ARGS__;                                                                                         \
        return CUDA_SUCCESS;                                                                                 \
    }

/* clang-format off */
DRIVER_API(cuCtxGetCurrent, (CUcontext *context), *context = (CUcontext)*current)
DRIVER_API(cuCtxGetDevice, (CUdevice *device), *device = mock_current_device())
DRIVER_API(cuCtxGetId, (CUcontext context, unsigned long long *id), *id = (uintptr_t)context)
DRIVER_API(cuCtxPushCurrent, (CUcontext context), *++current = (MockDevice *)context)
DRIVER_API(cuCtxPopCurrent, (CUcontext *context), *context = (CUcontext)*current--)
DRIVER_API(cuDevicePrimaryCtxRetain, (CUcontext *context, CUdevice device),
           *context = (CUcontext)&mock_devices[device]; mock_devices[device].started = true)
DRIVER_API(cuDevicePrimaryCtxRelease, (CUdevice device), ck_assert(mock_devices[device].started))
DRIVER_API(cuDeviceTotalMem, (size_t *bytes, CUdevice device), *bytes = (size_t)16 * 8 << 20)
DRIVER_API(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *mode), )
DRIVER_API(cuStreamGetCtx, (CUstream stream, CUcontext *context), *context = (CUcontext)stream)
DRIVER_API(cuMemcpy3DAsync, (const CUDA_MEMCPY3D *copy, CUstream stream),
           use(copy->dstArray ? copy->dstArray : copy->srcArray, &on(stream)->engine_copies))

RUNTIME(cudaGetLastError, (void), )
RUNTIME(cudaGetDeviceCount, (int *count), *count = MOCK_DEVICES)
RUNTIME(cudaGetDevice, (int *device), *device = *current ? mock_current_device() : 0)
RUNTIME(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr name, int device),
        *value = name == cudaDevAttrTextureAlignment || name == cudaDevAttrTexturePitchAlignment ? 32 : 1024 << device)
RUNTIME(cudaFree, (void *memory), here())
RUNTIME(cudaMalloc3DArray, (cudaArray_t *array, const struct cudaChannelFormatDesc *channels, struct cudaExtent extent, unsigned flags),
        if (here()->most_arrays && here()->arrays == here()->most_arrays) return cudaErrorMemoryAllocation;
        *array = make(&here()->arrays))
RUNTIME(cudaMallocArray, (cudaArray_t *array, const struct cudaChannelFormatDesc *channels, size_t width, size_t height, unsigned flags),
        *array = make(&here()->arrays))
RUNTIME(cudaFreeArray, (cudaArray_t array), here()->stalls += here()->busy; here()->busy = false; destroy(array, &here()->arrays))
RUNTIME(cudaCreateTextureObject, (cudaTextureObject_t *handle, const struct cudaResourceDesc *resource, const struct cudaTextureDesc *sampler, const struct cudaResourceViewDesc *view),
        *handle = (uintptr_t)make(&here()->objects))
RUNTIME(cudaDestroyTextureObject, (cudaTextureObject_t handle),
        ck_assert_msg(!here()->busy, "a texture object was destroyed while work may use it"); destroy(from_handle(handle), &here()->objects))
RUNTIME(cudaCreateSurfaceObject, (cudaSurfaceObject_t *handle, const struct cudaResourceDesc *resource), *handle = (uintptr_t)make(&here()->objects))
RUNTIME(cudaDestroySurfaceObject, (cudaSurfaceObject_t handle), destroy(from_handle(handle), &here()->objects))
RUNTIME(cudaEventCreateWithFlags, (cudaEvent_t *event, unsigned flags), *event = make(&here()->objects))
RUNTIME(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), ck_assert_ptr_eq(owner(event), on(stream)))
RUNTIME(cudaEventQuery, (cudaEvent_t event), if (owner(event)->busy) return cudaErrorNotReady)
RUNTIME(cudaEventDestroy, (cudaEvent_t event), owner(event)->objects--; free(event))
RUNTIME(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags), on(stream)->event_waits++)
RUNTIME(cudaStreamSynchronize, (cudaStream_t stream), on(stream))
RUNTIME(cudaStreamIsCapturing, (cudaStream_t stream, enum cudaStreamCaptureStatus *status), *status = cudaStreamCaptureStatusNone)
#if CUDART_VERSION >= 13000
RUNTIME(cudaStreamGetCaptureInfo, (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **nodes, const cudaGraphEdgeData **edges, size_t *count),
        *status = cudaStreamCaptureStatusNone)
#else
RUNTIME(cudaStreamGetCaptureInfo, (cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id, cudaGraph_t *graph, const cudaGraphNode_t **nodes, size_t *count),
        *status = cudaStreamCaptureStatusNone)
#endif

RUNTIME(tp_launch_sample, (const FetchKey *key, const SampleJob *job, tp_stream stream), use(from_handle(job->texture), &on(stream)->launches))
RUNTIME(tp_launch_resample, (const FetchKey *key, const ResampleJob *job, tp_stream stream), use(from_handle(job->texture), &on(stream)->launches))
RUNTIME(tp_launch_copy, (unsigned long long surface, tp_shape shape, size_t bytes, const CopyJob *job, tp_stream stream),
        use(from_handle(surface), &on(stream)->kernel_copies))
/* clang-format on */

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **values,
                                CUdeviceptr pointer) {
    for (int device = 0; device < MOCK_DEVICES; device++) {
        if (pointer - (uintptr_t)mock_devices[device].memory >= sizeof mock_devices[device].memory) continue;
        for (unsigned i = 0; i < count; i++) {
            if (names[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE) *(unsigned *)values[i] = CU_MEMORYTYPE_DEVICE;
            if (names[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL) *(int *)values[i] = device;
        }
    }
    return CUDA_SUCCESS;
}

DRIVER_API(cuArray3DGetDescriptor, (CUDA_ARRAY3D_DESCRIPTOR * found, CUarray array), abort())

static void *find_function(const char *wanted) {
#define X(name)                                                                                              \
    if (strcmp(wanted, #name) == 0) return name;
    DRIVER_FUNCTIONS(X)
#undef X
    return NULL;
}

/* clang-format off */
#if CUDART_VERSION >= 12050
RUNTIME(cudaGetDriverEntryPointByVersion, (const char *name, void **function, unsigned version, unsigned long long flags, enum cudaDriverEntryPointQueryResult *result),
        *function = find_function(name))
#else
RUNTIME(cudaGetDriverEntryPoint, (const char *name, void **function, unsigned long long flags, enum cudaDriverEntryPointQueryResult *result),
        *function = find_function(name))
#endif
/* clang-format on */

const char *cudaGetErrorString(cudaError_t error) {
    return "mocked";
}
/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,readability-non-const-parameter)
 */
