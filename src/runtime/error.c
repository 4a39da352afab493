#include "error.h"

#include <stdarg.h>
#include <stdio.h>

void tp_format_error(const char *format, ...) {
    char message[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    tp_set_last_error(message);
}

tp_status tp_report(const char *function, tp_status status) {
    if (status != TP_OK) tp_format_error("%s: %s", function, tp_last_error());
    return status;
}

static tp_status explain_driver(void) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return FAIL(TP_ERROR_NO_DEVICE, "no GPU can be used, because no NVIDIA driver is loaded. Install the "
                                        "driver, or give this container access to the GPU.");
    return FAIL(TP_ERROR_NO_DEVICE,
                "no GPU can be used, because the driver supports CUDA %d.%d and libtexprobe was built with "
                "CUDA %d.%d. Update the driver, or build with an older toolkit.",
                driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

tp_status tp_cuda(cudaError_t error, const char *action) {
    if (error == cudaSuccess) return TP_OK;
    /* Linked statically we share the program's CUDA runtime, and its next launch must not get the blame. */
    (void)cudaGetLastError();
    switch (error) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary: return explain_driver();
    case cudaErrorNoDevice:
    case cudaErrorDevicesUnavailable:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorCompatNotSupportedOnDevice:
    case cudaErrorSystemNotReady:
        return FAIL(TP_ERROR_NO_DEVICE, "no GPU can be used: %s. Check nvidia-smi and CUDA_VISIBLE_DEVICES.",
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
