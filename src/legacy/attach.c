#include "attach.h"

#include "registry.h"

static cudaError_t read_format(const Reference *reference, const Memory *memory, Format *format) {
    const struct textureReference *fields = reference->host;
    Format declared;
    TRY(tp_format_read(memory->format, "the channel description", format));
    TRY(tp_format_read(&fields->channelDesc, "the reference's channelDesc", &declared));
    return tp_format_match(format, &declared);
}

static cudaError_t find_offset(const Binding *binding, const Memory *memory, size_t *offset) {
    *offset = memory->pointer & (binding->limits.alignment - 1);
    if (*offset && !memory->offset)
        return FAIL(
            cudaErrorInvalidValue,
            "the pointer lies %zu bytes past a multiple of %zu, the alignment that textures need. Pass an "
            "offset argument and add it to each fetch, or bind a pointer from cudaMalloc.",
            *offset, binding->limits.alignment);
    if (memory->offset) *memory->offset = *offset;
    return cudaSuccess;
}

/* Ends a bind, once the driver has the memory. CUDA 11 took any fields here and failed the launch. We cannot
 * fail a launch, so the bind reports them; the memory stays bound in case they are mended. */
static cudaError_t finish(const Reference *reference, Binding *binding, const Format *format,
                          const size_t *offset) {
    binding->is_bound = true;
    binding->format = *format;
    binding->has_offset = offset != NULL;
    binding->offset = offset ? *offset : 0;
    binding->refusal = tp_binding_apply_fields(reference, binding);
    return binding->refusal;
}

/* How many bytes of its allocation lie at and after `pointer`. */
static cudaError_t measure_rest(CUdeviceptr pointer, size_t *rest) {
    CUdeviceptr base = 0;
    size_t allocated = 0;
    CUresult result = tp_driver.cuMemGetAddressRange_v2(&base, &allocated, pointer);
    if (result == CUDA_ERROR_NOT_FOUND) /* an odd code for it, but the one that CUDA 11 passed on */
        return FAIL(cudaErrorSymbolNotFound,
                    "the address %#llx is not device memory. Bind a pointer from cudaMalloc.", pointer);
    *rest = allocated - (pointer - base);
    return tp_driver_result(result, "cuMemGetAddressRange");
}

cudaError_t tp_attach_linear(const Reference *reference, Binding *binding, const Memory *memory) {
    size_t size = 0, offset = 0, ignored = 0;
    Format format;
    TRY(measure_rest(memory->pointer, &size));
    if (memory->size < size) size = memory->size;
    TRY(find_offset(binding, memory, &offset));
    TRY(read_format(reference, memory, &format));
    if (binding->texture) {
        binding->is_bound = false; /* a failure leaves the driver with half of each binding */
        TRY(DRIVER(cuTexRefSetFormat, binding->texture, format.channel, (int)format.channels));
        TRY(DRIVER(cuTexRefSetAddress_v2, &ignored, binding->texture, memory->pointer, size));
    }
    return finish(reference, binding, &format, &offset);
}

static cudaError_t check_rows(const Limits *limits, const Memory *memory, const Format *format) {
    size_t excess = memory->pitch % limits->pitch_alignment;
    if (memory->width == 0 || memory->width > limits->pitched_width || memory->height == 0 ||
        memory->height > limits->pitched_height)
        return FAIL(cudaErrorInvalidValue,
                    "the size is %zu x %zu texels, and this device takes 1 x 1 to %zu x %zu.", memory->width,
                    memory->height, limits->pitched_width, limits->pitched_height);
    if (excess && memory->height != 1)
        return FAIL(cudaErrorInvalidValue,
                    "the pitch is %zu, and this device needs a multiple of %zu. Use %zu, or cudaMallocPitch.",
                    memory->pitch, limits->pitch_alignment, memory->pitch - excess + limits->pitch_alignment);
    size_t row = memory->width * format->channels * format->bits / 8;
    if (memory->pitch < row || memory->pitch > limits->pitch)
        return FAIL(cudaErrorInvalidValue,
                    "the pitch is %zu, and must be from %zu, one row, to %zu. The pitch is in bytes, and the "
                    "width in texels.",
                    memory->pitch, row, limits->pitch);
    return cudaSuccess;
}

/* As in CUDA 11, the width counts from the aligned address, so it has to include the offset. */
cudaError_t tp_attach_pitched(const Reference *reference, Binding *binding, const Memory *memory) {
    size_t ignored = 0, offset = 0;
    Format format;
    TRY(measure_rest(memory->pointer, &ignored));
    TRY(find_offset(binding, memory, &offset));
    TRY(read_format(reference, memory, &format));
    TRY(check_rows(&binding->limits, memory, &format));
    CUDA_ARRAY_DESCRIPTOR shape = {memory->width, memory->height, format.channel, format.channels};
    if (binding->texture)
        TRY(DRIVER(cuTexRefSetAddress2D_v3, binding->texture, &shape, memory->pointer - offset,
                   memory->pitch));
    return finish(reference, binding, &format, &offset);
}

static cudaError_t describe_array(CUarray array, CUDA_ARRAY3D_DESCRIPTOR *description) {
    if (!array)
        return FAIL(cudaErrorInvalidResourceHandle, "the array is NULL. Make one with cudaMallocArray.");
    return DRIVER(cuArray3DGetDescriptor_v2, description, array);
}

static cudaError_t read_array_format(const Reference *reference, const Memory *memory, CUarray array,
                                     Format *format) {
    CUDA_ARRAY3D_DESCRIPTOR description;
    TRY(describe_array(array, &description));
    TRY(read_format(reference, memory, format));
    return tp_format_match_array(format, &description);
}

cudaError_t tp_attach_array(const Reference *reference, Binding *binding, const Memory *memory) {
    Format format;
    TRY(read_array_format(reference, memory, memory->array, &format));
    if (binding->texture)
        TRY(DRIVER(cuTexRefSetArray, binding->texture, memory->array, CU_TRSA_OVERRIDE_FORMAT));
    return finish(reference, binding, &format, NULL);
}

cudaError_t tp_attach_mipmap(const Reference *reference, Binding *binding, const Memory *memory) {
    Format format;
    CUarray level = NULL;
    if (memory->mipmap) TRY(DRIVER(cuMipmappedArrayGetLevel, &level, memory->mipmap, 0));
    TRY(read_array_format(reference, memory, level, &format));
    if (binding->texture)
        TRY(DRIVER(cuTexRefSetMipmappedArray, binding->texture, memory->mipmap, CU_TRSA_OVERRIDE_FORMAT));
    return finish(reference, binding, &format, NULL);
}

cudaError_t tp_attach_surface(const Reference *reference, Binding *binding, const Memory *memory) {
    (void)reference;
    CUDA_ARRAY3D_DESCRIPTOR description;
    TRY(describe_array(memory->array, &description));
    if (!(description.Flags & CUDA_ARRAY3D_SURFACE_LDST))
        return FAIL(cudaErrorInvalidValue,
                    "the array was made without cudaArraySurfaceLoadStore. Add that flag.");
    return binding->surface ? DRIVER(cuSurfRefSetArray, binding->surface, memory->array, 0) : cudaSuccess;
}

cudaError_t tp_attach_nothing(const Reference *reference, Binding *binding, const Memory *memory) {
    (void)reference;
    (void)memory;
    size_t ignored = 0;
    binding->is_bound = false;
    return binding->texture ? DRIVER(cuTexRefSetAddress_v2, &ignored, binding->texture, 0, 0) : cudaSuccess;
}
