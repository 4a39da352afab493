#include "driver.h"

#include <pthread.h>

#define WITHOUT_A_GPU " To work without one, set on_cpu in the description."

static tp_status explain_driver(void) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return FAIL(TP_ERROR_NO_DEVICE, "no GPU can be used, because no NVIDIA driver is loaded. Install the "
                                        "driver, or give this container access to the GPU." WITHOUT_A_GPU);
    return FAIL(TP_ERROR_NO_DEVICE,
                "no GPU can be used, because the driver supports CUDA %d.%d and libtexprobe was built with "
                "CUDA %d.%d. Update the driver, or build with an older toolkit." WITHOUT_A_GPU,
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

tp_status tp_cuda(cudaError_t error, const char *action) {
    if (succeeded(error)) return TP_OK;
    switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary: return explain_driver();
    case cudaErrorNoDevice:
    case cudaErrorDevicesUnavailable:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
    case cudaErrorSystemNotReady:
        return FAIL(TP_ERROR_NO_DEVICE,
                    "no GPU can be used: %s. Check nvidia-smi and CUDA_VISIBLE_DEVICES." WITHOUT_A_GPU,
                    cudaGetErrorString(error));
    case cudaErrorMemoryAllocation:
        return FAIL(TP_ERROR_OUT_OF_MEMORY,
                    "cannot %s: the device is out of memory. Free some, or use a smaller size or format.",
                    action);
    default:
        return FAIL(TP_ERROR_CUDA, "cannot %s: %s (%s).", action, cudaGetErrorString(error),
                    cudaGetErrorName(error));
    }
}

static GpuDriver driver;
static cudaError_t load_error;

static void find_function(const char *name, void **function) {
    enum { VERSION = 12000 };
    if (load_error != cudaSuccess) return;
#if CUDART_VERSION >= 12050
    load_error = cudaGetDriverEntryPointByVersion(name, function, VERSION, cudaEnableLegacyStream, NULL);
#else
    load_error = cudaGetDriverEntryPoint(name, function, cudaEnableLegacyStream, NULL);
#endif
    if (load_error == cudaSuccess && !*function) load_error = cudaErrorInsufficientDriver;
}

static void load(void) {
    int devices;
    load_error = cudaGetDeviceCount(&devices);
#define X(name) find_function(#name, (void **)&driver.name);
    DRIVER_FUNCTIONS(X)
#undef X
}

tp_status tp_gpu_load_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return tp_cuda(load_error, "load the driver");
}

const GpuDriver *tp_gpu_driver(void) {
    return &driver;
}
