/* The calls of legacy/references.h: find the reference, do the work in each of its modules, report. */
#include "attach.h"
#include "registry.h"

static cudaError_t attach_all(const Variable *variable, Attach *attach, const Memory *memory) {
    cudaError_t error = cudaSuccess;
    for (Reference *reference = variable->first; reference < variable->end; reference++) {
        Instance *instance = NULL;
        TRY(tp_instance_open(reference, &instance));
        /* Carries on, because a bind whose fields are refused still binds, and must in every module. */
        cudaError_t attached = attach(reference, instance, memory);
        if (attached != cudaSuccess) error = attached;
    }
    return error;
}

static cudaError_t finish_call(const char *call, const Variable *variable, cudaError_t error) {
    const char *name = variable->first->name;
    tp_registry_release(variable);
    return tp_failure_report(call, name, error);
}

static cudaError_t bind(const char *call, const void *reference, Attach *attach, const Memory *memory) {
    Variable variable;
    cudaError_t error = tp_registry_acquire_argument(reference, attach == tp_attach_surface, &variable);
    if (error != cudaSuccess) return tp_failure_report(call, NULL, error);
    return finish_call(call, &variable, attach_all(&variable, attach, memory));
}

cudaError_t tp_legacy_bind_linear(size_t *offset, const struct textureReference *reference,
                                  const void *pointer, const struct cudaChannelFormatDesc *format,
                                  size_t size) {
    Memory memory = {.format = format, .offset = offset, .pointer = (CUdeviceptr)pointer, .size = size};
    return bind("cudaBindTexture", reference, tp_attach_linear, &memory);
}

cudaError_t tp_legacy_bind_pitched(size_t *offset, const struct textureReference *reference,
                                   const void *pointer, const struct cudaChannelFormatDesc *format,
                                   size_t width, size_t height, size_t pitch) {
    Memory memory = {.format = format,
                     .offset = offset,
                     .pointer = (CUdeviceptr)pointer,
                     .width = width,
                     .height = height,
                     .pitch = pitch};
    return bind("cudaBindTexture2D", reference, tp_attach_pitched, &memory);
}

cudaError_t tp_legacy_bind_array(const struct textureReference *reference, cudaArray_const_t array,
                                 const struct cudaChannelFormatDesc *format) {
    Memory memory = {.format = format, .array = (CUarray)array};
    return bind("cudaBindTextureToArray", reference, tp_attach_array, &memory);
}

cudaError_t tp_legacy_bind_mipmap(const struct textureReference *reference, cudaMipmappedArray_const_t mipmap,
                                  const struct cudaChannelFormatDesc *format) {
    Memory memory = {.format = format, .mipmap = (CUmipmappedArray)mipmap};
    return bind("cudaBindTextureToMipmappedArray", reference, tp_attach_mipmap, &memory);
}

cudaError_t tp_legacy_bind_surface(const struct surfaceReference *reference, cudaArray_const_t array,
                                   const struct cudaChannelFormatDesc *format) {
    Memory memory = {.format = format, .array = (CUarray)array};
    return bind("cudaBindSurfaceToArray", reference, tp_attach_surface, &memory);
}

cudaError_t tp_legacy_unbind(const struct textureReference *reference) {
    return bind("cudaUnbindTexture", reference, tp_attach_nothing, NULL);
}

static cudaError_t read_offset(Reference *reference, size_t *offset) {
    if (!offset) return FAIL(cudaErrorInvalidValue, "the offset argument is NULL.");
    Instance *instance = NULL;
    TRY(tp_instance_open(reference, &instance));
    if (!instance->is_bound || !instance->has_offset)
        return FAIL(cudaErrorInvalidTextureBinding,
                    "it is not bound to linear or pitched memory on the current device.");
    *offset = instance->offset;
    return cudaSuccess;
}

cudaError_t tp_legacy_offset(size_t *offset, const struct textureReference *reference) {
    const char *call = "cudaGetTextureAlignmentOffset";
    Variable variable;
    cudaError_t error = tp_registry_acquire_argument(reference, false, &variable);
    if (error != cudaSuccess) return tp_failure_report(call, NULL, error);
    return finish_call(call, &variable, read_offset(variable.first, offset));
}

static cudaError_t check_symbol(const void *result, const void *symbol, bool is_surface) {
    Variable variable;
    TRY(tp_registry_acquire_argument(symbol, is_surface, &variable));
    tp_registry_release(&variable);
    return result ? cudaSuccess : FAIL(cudaErrorInvalidValue, "the first argument is NULL.");
}

cudaError_t tp_legacy_find_texture(const struct textureReference **reference, const void *symbol) {
    cudaError_t error = check_symbol(reference, symbol, false);
    if (error == cudaSuccess) *reference = symbol;
    return tp_failure_describe("cudaGetTextureReference", NULL, error);
}

cudaError_t tp_legacy_find_surface(const struct surfaceReference **reference, const void *symbol) {
    cudaError_t error = check_symbol(reference, symbol, true);
    if (error == cudaSuccess) *reference = symbol;
    return tp_failure_describe("cudaGetSurfaceReference", NULL, error);
}

static cudaError_t report_array(const char *call, cudaError_t error) {
    if (error != cudaSuccess) tp_failure_explain("the array cannot be read: %s.", cudaGetErrorString(error));
    return tp_failure_report(call, NULL, error);
}

cudaError_t tp_legacy_array_format(const char *call, struct cudaChannelFormatDesc *format,
                                   cudaArray_const_t array) {
    return report_array(call, cudaGetChannelDesc(format, array));
}

cudaError_t tp_legacy_mipmap_format(struct cudaChannelFormatDesc *format, cudaMipmappedArray_const_t mipmap) {
    cudaArray_t level = NULL;
    cudaError_t error = cudaGetMipmappedArrayLevel(&level, mipmap, 0);
    if (error == cudaSuccess) error = cudaGetChannelDesc(format, level);
    return report_array("cudaBindTextureToMipmappedArray", error);
}
