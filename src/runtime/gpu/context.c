#include "context.h"

/* The runtime's function for this may start a device, in a thread that has no context. */
static CUstreamCaptureMode swap_capture_mode(CUstreamCaptureMode mode) {
    (void)DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
    return mode;
}

bool tp_gpu_current_context(Context *context) {
    return DRIVER(cuCtxGetCurrent, &context->handle) == cudaSuccess && context->handle &&
           DRIVER(cuCtxGetId, context->handle, &context->id) == cudaSuccess &&
           DRIVER(cuCtxGetDevice, &context->device) == cudaSuccess;
}

tp_status tp_gpu_choose_device(const tp_texture_desc *desc, int *device) {
    int count = 0;
    if (!desc->has_device) return tp_cuda(cudaGetDevice(device), "find the current device");
    TRY(tp_cuda(cudaGetDeviceCount(&count), "count the devices"));
    if (desc->device >= count)
        return INVALID(
            "device is %d, and the GPUs are 0 to %d. Use one of those, or check CUDA_VISIBLE_DEVICES.",
            desc->device, count - 1);
    *device = desc->device;
    return TP_OK;
}

/* Retaining it starts it if need be. Like CUDA's runtime, we keep one reference to it for good. */
static tp_status find_primary_context(int device, Context *context) {
    static atomic_ullong retained; /* a bit for each device */
    unsigned long long bit = device < 64 ? 1ULL << device : 0;
    context->device = device;
    TRY(tp_cuda(DRIVER(cuDevicePrimaryCtxRetain, &context->handle, device), "start the device"));
    if (atomic_fetch_or(&retained, bit) & bit) (void)DRIVER(cuDevicePrimaryCtxRelease, device);
    return tp_cuda(DRIVER(cuCtxGetId, context->handle, &context->id), "find the device's context");
}

/* Freeing nothing starts the device as any other call would. It fails if another process has it to itself. */
static tp_status start_current_context(Context *context) {
    TRY(tp_cuda(cudaFree(NULL), "start the device"));
    return tp_cuda(tp_gpu_current_context(context) ? cudaSuccess : cudaErrorDeviceUninitialized,
                   "start the device");
}

tp_status tp_gpu_choose_context(const tp_texture_desc *desc, Context *context) {
    int device;
    TRY(tp_gpu_choose_device(desc, &device));
    TRY(tp_gpu_load_driver());
    if (tp_gpu_current_context(context) && context->device == device) return TP_OK;
    CUstreamCaptureMode mode = swap_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    tp_status status =
        desc->has_device ? find_primary_context(device, context) : start_current_context(context);
    swap_capture_mode(mode);
    return status;
}

tp_status tp_gpu_enter(const Context *context, Visit *visit) {
    unsigned long long id = 0;
    cudaError_t error = DRIVER(cuCtxGetId, context->handle, &id);
    if (error == cudaErrorInitializationError)
        return INVALID(
            "the texture was made before this process forked, and CUDA does not work in the child. "
            "Use it in the parent, or start the child afresh and create the texture there.");
    if (error != cudaSuccess || id != context->id)
        return INVALID(
            "the texture's CUDA context was destroyed or reset, and its texels with it. Create the "
            "texture again.");
    TRY(tp_cuda(DRIVER(cuCtxGetCurrent, &visit->callers), "find the current context"));
    visit->pushed = visit->callers != context->handle;
    if (visit->pushed) TRY(tp_cuda(DRIVER(cuCtxPushCurrent, context->handle), "enter the texture's context"));
    visit->mode = swap_capture_mode(CU_STREAM_CAPTURE_MODE_RELAXED);
    return TP_OK;
}

tp_status tp_gpu_leave(Visit *visit, tp_status status) {
    CUcontext left;
    swap_capture_mode(visit->mode);
    cudaError_t error = visit->pushed ? DRIVER(cuCtxPopCurrent, &left) : cudaSuccess;
    return status == TP_OK ? tp_cuda(error, "return to the caller's context") : status;
}

static tp_status check_device(void) {
    Context context;
    Visit visit;
    TRY(tp_gpu_choose_context(&(tp_texture_desc){0}, &context));
    TRY(tp_gpu_enter(&context, &visit));
    return tp_gpu_leave(&visit, tp_cuda(cudaFree(NULL), "start the device"));
}

tp_status tp_device_check(void) {
    return tp_report("tp_device_check", check_device());
}
