#include "pointer.h"

#include "driver.h"

tp_status tp_gpu_find_memory(const void *pointer, Memory *memory) {
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_ACCESS_FLAGS};
    unsigned type = 0, managed = 0, access = 0;
    int device = -1;
    void *values[] = {&type, &managed, &device, &access};
    TRY(tp_cuda(
        DRIVER(cuPointerGetAttributes, sizeof names / sizeof *names, names, values, (uintptr_t)pointer),
        "look up a pointer"));
    bool on_device = type == CU_MEMORYTYPE_DEVICE;
    *memory = (Memory){SHARED, on_device ? device : -1, access == CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ};
    if (!type) memory->residence = PAGEABLE;
    if (on_device && !managed) memory->residence = ON_DEVICE;
    return TP_OK;
}

bool tp_gpu_is_out_of_reach(const Memory *memory, tp_stream stream) {
    enum cudaStreamCaptureStatus status;
    return memory->residence == PAGEABLE &&
           !(succeeded(cudaStreamIsCapturing(stream, &status)) && status == cudaStreamCaptureStatusActive);
}

tp_status tp_gpu_check_pointer(int device, tp_stream stream, const char *field, const void *pointer,
                               bool written) {
    Memory memory;
    TRY(tp_gpu_find_memory(pointer, &memory));
    if (tp_gpu_is_out_of_reach(&memory, stream))
        return INVALID("%s is %p, which is not device memory. Copy the data to memory from cudaMalloc.",
                       field, pointer);
    if (memory.residence == ON_DEVICE && memory.device != device)
        return INVALID("%s is on device %d, and the texture is on device %d. Keep both on one device.", field,
                       memory.device, device);
    if (written && memory.read_only)
        return INVALID("%s is %p, which is mapped read-only. Use memory that the device may write.", field,
                       pointer);
    return TP_OK;
}

static tp_status find_device(const void *pointer, int *device) {
    Memory memory;
    if (!device) return INVALID("device is NULL. Pass the address of an int.");
    *device = -1;
    TRY(tp_gpu_load_driver());
    TRY(tp_gpu_find_memory(pointer, &memory));
    *device = memory.device;
    return TP_OK;
}

tp_status tp_pointer_device(const void *pointer, int *device) {
    return tp_report("tp_pointer_device", find_device(pointer, device));
}
